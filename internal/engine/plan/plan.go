package plan

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"

	"tidetable.dev/tidetable/internal/engine/window"
)

// Subject is what the plan must know about a target.
type Subject struct {
	Shape    Shape
	Original Values
	// Legal, if set, turns the final values into ones that the kind accepts.
	Legal func(Values) Values
	// Ceilings are the target's own scheduled budgets.
	Ceilings []*Rule
	// Guarded is true where scaling would lose data, so that no rule has a say.
	Guarded bool
}

// Plan is the one answer of all the sources that are aimed at a target.
type Plan struct {
	Subject
	Lead, Linger time.Duration
	Ramp         bool
	KeepDrift    bool

	scheduled []*Rule // by rank; lead and linger shift these
	unshifted []*Rule // Overrides, then ceilings
}

// Step is an answer that holds from an instant until the next step.
type Step struct {
	At time.Time
	*Answer
}

// New combines sources. Their order does not matter.
func New(subject Subject, sources []*Source) *Plan {
	p := &Plan{Subject: subject}
	reverts := false
	for _, source := range slices.SortedFunc(slices.Values(sources), func(a, b *Source) int { return cmp.Compare(a.ID, b.ID) }) {
		rules := &p.unshifted
		if !source.Override {
			rules = &p.scheduled
			p.Lead, p.Linger, p.Ramp = max(p.Lead, source.Lead), max(p.Linger, source.Linger), p.Ramp || source.Ramp
			p.KeepDrift, reverts = p.KeepDrift || source.KeepDrift, reverts || !source.KeepDrift
		}
		for _, rule := range source.Rules {
			if subject.Shape.Takes(rule.Set) && !subject.Guarded {
				*rules = append(*rules, rule)
			}
		}
	}
	p.KeepDrift = p.KeepDrift && !reverts
	slices.SortStableFunc(p.scheduled, byRank)
	p.unshifted = append(p.unshifted, subject.Ceilings...)
	return p
}

// Rules lists the rules that have a say, lowest rank first.
func (p *Plan) Rules() []*Rule { return slices.Concat(p.scheduled, p.unshifted) }

// At returns the answer at one instant.
func (p *Plan) At(t time.Time) *Answer { return p.Steps(t, t.Add(time.Nanosecond))[0].Answer }

// Steps returns a step at from, then one for each change of values or of reasons before until.
func (p *Plan) Steps(from, until time.Time) []Step {
	from, until = from.UTC(), until.UTC()
	beneath := p.Scheduled(from, until)
	layers := layers(p.unshifted, from, until, func(active []*Rule) map[*Answer]*Answer { return map[*Answer]*Answer{} })

	steps := make([]Step, 0, len(beneath))
	i := 0
	for n, layer := range layers {
		for at := layer.at; ; at = beneath[i].At {
			for i+1 < len(beneath) && !beneath[i+1].At.After(at) {
				i++
			}
			answer := layer.value[beneath[i].Answer]
			if answer == nil {
				answer = p.finish(beneath[i].Answer, layer.active)
				layer.value[beneath[i].Answer] = answer
			}
			if len(steps) == 0 || !answer.same(steps[len(steps)-1].Answer) {
				steps = append(steps, Step{at, answer})
			}
			if i+1 == len(beneath) || n+1 < len(layers) && !beneath[i+1].At.Before(layers[n+1].at) {
				break
			}
			i++
		}
	}
	return steps
}

// Scheduled is what the Schedules alone give, with lead and linger, before the kind has its say.
func (p *Plan) Scheduled(from, until time.Time) []Step {
	original := &Answer{Values: p.Original}
	layers := layers(p.scheduled, from.Add(-p.Linger), until.Add(p.Lead), func(active []*Rule) *Answer { return p.apply(original, active) })
	steps := make([]Step, len(layers))
	for i, layer := range layers {
		steps[i] = Step{layer.at, layer.value}
	}
	if p.Lead > 0 || p.Linger > 0 {
		return p.shift(steps, from, until)
	}
	return steps
}

func (p *Plan) finish(beneath *Answer, active []*Rule) *Answer {
	a := p.apply(beneath, active)
	if p.Legal != nil {
		a.Values = p.Legal(a.Values)
	}
	a.collectReasons()
	return a
}

// Changes keeps the first step and those that change the values.
func Changes(steps []Step) []Step {
	return slices.CompactFunc(slices.Clone(steps), func(a, b Step) bool { return a.Equal(b.Values) })
}

// Upcoming returns a step at from, up to n later ones, and the instant before which there is no other.
// It looks as far as window.Horizon, but less where the rules are so dense that it would cost much.
func (p *Plan) Upcoming(from time.Time, n int) (steps []Step, through time.Time) {
	const day, workLimit = 24 * time.Hour, 20_000
	density := density(p.Rules())
	farthest := min(window.Horizon, day*workLimit/time.Duration(density))
	for span := min(farthest, day*time.Duration(8*n)/time.Duration(density)+time.Minute); ; span = min(farthest, span*8) {
		through = from.Add(span)
		if steps = p.Steps(from, through); len(steps) > n+1 {
			return slices.Clone(steps[:n+1]), steps[n+1].At
		}
		if span == farthest {
			return slices.Clone(steps), through
		}
	}
}

// From drops the steps that have ended by t.
func From(steps []Step, t time.Time) []Step {
	return steps[max(0, sort.Search(len(steps), func(i int) bool { return steps[i].At.After(t) })-1):]
}

// layer is a stretch of time with one set of active rules, and what they come to.
type layer[T any] struct {
	at     time.Time
	active []*Rule
	value  T
}

// layers evaluates each set of rules that is active between two instants. A year has few distinct ones.
func layers[T any](rules []*Rule, from, until time.Time, evaluate func(active []*Rule) T) []layer[T] {
	intervals, edges := make([][]window.Interval, len(rules)), 1
	for i, rule := range rules {
		intervals[i] = rule.Window.Intervals(from, until)
		edges += 2 * len(intervals[i])
	}
	all := make([]layer[T], 0, edges)
	seen := map[string]layer[T]{}
	for at, open := range sweep(intervals, from, until) {
		l, ok := seen[string(open)]
		if !ok {
			for i, rule := range rules {
				if open[i] == 1 {
					l.active = append(l.active, rule)
				}
			}
			l.value = evaluate(l.active)
			seen[string(open)] = l
		}
		l.at = at
		all = append(all, l)
	}
	return all
}

// sweep yields from, and each later edge, with a 1 for each list that then has an open interval. It uses the lists up.
func sweep(ahead [][]window.Interval, from, until time.Time) iter.Seq2[time.Time, []byte] {
	return func(yield func(time.Time, []byte) bool) {
		open := make([]byte, len(ahead))
		for at := from; ; {
			next := until
			for i := range ahead {
				if len(ahead[i]) > 0 && !ahead[i][0].End.After(at) {
					ahead[i] = ahead[i][1:]
				}
				open[i] = 0
				if len(ahead[i]) == 0 {
					continue
				}
				edge := ahead[i][0].Start
				if !edge.After(at) {
					open[i], edge = 1, ahead[i][0].End
				}
				if edge.Before(next) {
					next = edge
				}
			}
			if !yield(at, open) || !next.Before(until) {
				return
			}
			at = next
		}
	}
}
