// Package plan answers what a target should be at any instant, and why. It does no I/O and reads no clock.
package plan

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Subject is what the plan must know about a target.
type Subject struct {
	Shape    Shape
	Original Values
	// Normalize, if set, turns the final values into ones that the kind accepts.
	Normalize func(Values) Values
	// Ceilings are the target's own scheduled budgets.
	Ceilings []*Rule
	Guard    Guard
	// AutoLead is what `lead: auto` has learnt of the target; zero if nothing.
	AutoLead v1alpha1.AutoLead
}

// Plan is the one answer of all the sources that select a target.
type Plan struct {
	Subject
	Lead, Linger time.Duration
	Auto         bool // a Schedule says lead: auto
	Ramp         bool
	KeepDrift    bool // every Schedule says onDrift: Keep

	scheduled []*Rule // by rank; lead and linger shift these
	unshifted []*Rule // Overrides, then a pause, then ceilings

	// These are what a pause keeps, and the budgets that go on meanwhile.
	paused  Values
	written []*Rule
}

// Step is an answer that holds from an instant until the next step.
type Step struct {
	At time.Time
	*Answer
}

// New combines sources. Their order does not matter.
func New(subject Subject, ruleSets []*RuleSet) *Plan {
	p := &Plan{Subject: subject}
	schedules, keeping := 0, 0
	for _, set := range slices.SortedFunc(slices.Values(ruleSets), func(a, b *RuleSet) int { return cmp.Compare(a.ID, b.ID) }) {
		rules := &p.unshifted
		if !set.Override {
			rules = &p.scheduled
			p.Lead, p.Linger = max(p.Lead, set.Lead), max(p.Linger, set.Linger)
			p.Auto, p.Ramp = p.Auto || set.AutoLead, p.Ramp || set.Ramp
			schedules++
			if set.KeepDrift {
				keeping++
			}
		}
		for _, rule := range set.Rules {
			if subject.Shape.Supports(rule.Set) && !subject.Guard.AllowsNothing() {
				*rules = append(*rules, rule)
			}
		}
	}
	p.KeepDrift = schedules > 0 && keeping == schedules
	slices.SortStableFunc(p.scheduled, byRank)
	p.unshifted = append(p.unshifted, subject.Ceilings...)
	return p
}

// Rules lists the rules that apply to the target, lowest rank first.
func (p *Plan) Rules() []*Rule { return slices.Concat(p.scheduled, p.unshifted) }

// At returns the answer at one instant.
func (p *Plan) At(t time.Time) *Answer { return p.Steps(t, t.Add(time.Nanosecond))[0].Answer }

// Steps returns a step at from, then one for each change of values or of reasons before until.
func (p *Plan) Steps(from, until time.Time) []Step {
	from, until = from.UTC(), until.UTC()
	scheduled := p.Scheduled(from, until)
	// For each set of unshifted rules, a cache from the Schedules' answer to the final one.
	segments := segmentsOf(append(slices.Clip(p.unshifted), p.written...), from, until, func([]*Rule) map[*Answer]*Answer { return map[*Answer]*Answer{} })

	steps := make([]Step, 0, len(scheduled))
	for at := from; ; {
		base, unshifted := scheduled[0].Answer, &segments[0]
		answer := unshifted.value[base]
		if answer == nil {
			answer = p.answerWith(base, unshifted.active)
			unshifted.value[base] = answer
		}
		if len(steps) == 0 || !answer.same(steps[len(steps)-1].Answer) {
			steps = append(steps, Step{at, answer})
		}

		// Move on to whichever changes next, or to both.
		switch {
		case len(scheduled) == 1 && len(segments) == 1:
			return steps
		case len(segments) == 1 || len(scheduled) > 1 && scheduled[1].At.Before(segments[1].at):
			at, scheduled = scheduled[1].At, scheduled[1:]
		default:
			at, segments = segments[1].at, segments[1:]
			scheduled = StepsFrom(scheduled, at)
		}
	}
}

// Scheduled is what the Schedules alone give, with lead and linger. Overrides, Ceilings, the Guard and Normalize are not applied.
func (p *Plan) Scheduled(from, until time.Time) []Step {
	original := &Answer{Values: p.Original}
	answerOf := func(active []*Rule) *Answer { return p.apply(original, active) }
	segments := segmentsOf(p.scheduled, from.Add(-p.Linger), until.Add(p.LongestLead()), answerOf)
	steps := make([]Step, len(segments))
	for i, s := range segments {
		steps[i] = Step{s.at, s.value}
	}
	if p.Shifted() {
		return p.shift(steps, from, until)
	}
	return steps
}

// finalAnswer applies the active rules to base, and makes the values legal for the kind.
func (p *Plan) finalAnswer(base *Answer, active []*Rule) *Answer {
	a := p.apply(base, active)
	if allowed := p.Guard.Limit(a.Values, p.Original); !allowed.Equal(a.Values) {
		if a.Values = allowed; allowed.Equal(p.Original) {
			a = &Answer{Values: allowed} // no rule decides it
		}
	}
	if p.Normalize != nil {
		a.Values = p.Normalize(a.Values)
	}
	a.fillBecause()
	return a
}

// Changes keeps the first step and those that change the values.
func Changes(steps []Step) []Step {
	return slices.CompactFunc(slices.Clone(steps), func(a, b Step) bool { return a.Equal(b.Values) })
}

// Upcoming returns a step at from, up to n later ones, and the instant before which there is no other.
// It looks as far as window.Horizon, or less if the rules have very many edges.
func (p *Plan) Upcoming(from time.Time, n int) (steps []Step, through time.Time) {
	const day, maxEdges = 24 * time.Hour, 20_000
	density := density(p.Rules())
	farthest := min(window.Horizon, day*maxEdges/time.Duration(density))
	likely := day*time.Duration(8*n)/time.Duration(density) + time.Minute
	for span := min(farthest, likely); ; span = min(farthest, span*8) {
		through = from.Add(span)
		steps = p.Steps(from, through)
		if len(steps) > n+1 {
			return slices.Clone(steps[:n+1]), steps[n+1].At
		}
		if span == farthest {
			return slices.Clone(steps), through
		}
	}
}

// StepsFrom drops the steps that have ended by t.
func StepsFrom(steps []Step, t time.Time) []Step {
	firstLater := sort.Search(len(steps), func(i int) bool { return steps[i].At.After(t) })
	return steps[max(0, firstLater-1):]
}

// Effect returns the values that the defaults give without a rule, and with it.
func (p *Plan) Effect(rule *Rule) (without, with Values) { return p.effect(rule, nil) }

// HasNoEffect reports whether a Schedule's rule changes nothing, whether alone or over any one other rule.
func (p *Plan) HasNoEffect(rule *Rule) bool {
	if rule.IsDefault() || rule.isAtRule || rule.rank == overrideRank {
		return false
	}
	// A nil other tries the rule alone.
	for _, other := range append([]*Rule{nil}, p.scheduled...) {
		if without, with := p.effect(rule, other); !without.Equal(with) {
			return false
		}
	}
	return true
}

// effect evaluates the defaults and one other rule, without the rule and with it.
func (p *Plan) effect(rule, other *Rule) (without, with Values) {
	active := slices.DeleteFunc(p.Rules(), func(r *Rule) bool { return r != rule && r != other && !r.IsDefault() })
	with = p.finalAnswer(&Answer{Values: p.Original}, active).Values
	without = p.finalAnswer(&Answer{Values: p.Original}, slices.DeleteFunc(active, func(r *Rule) bool { return r == rule })).Values
	return without, with
}
