package plan

import (
	"cmp"
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
)

// apply applies the active rules to an answer, one rank after another. They must be sorted by rank.
func (s *Subject) apply(base *Answer, rules []*Rule) *Answer {
	a := *base
	for len(rules) > 0 {
		n := 1
		for n < len(rules) && rules[n].rank == rules[0].rank {
			n++
		}
		rank := rules[:n]
		if s.Shape.Has(Count | Sleep) {
			s.applyCount(&a, rank)
		}
		if s.Shape.Has(Bounds) {
			s.applyBounds(&a, rank)
		}
		if s.Shape.Has(Jobs) {
			s.applyJobs(&a, rank)
		}
		if s.Shape.Has(Pool) {
			s.applyDisruption(&a, rank)
			s.applyLimits(&a, rank)
		}
		rules = rules[n:]
	}
	return &a
}

// choice is a value, and the rules that ask for it.
type choice struct {
	value int32
	rules []*Rule
}

// given reports whether any rule asks for the value.
func (c choice) given() bool { return c.rules != nil }

// keepLargest takes a rule's value if it has one, and it is the largest so far.
func (c *choice) keepLargest(value *int32, rule *Rule) {
	if value != nil && (!c.given() || *value > c.value) {
		*c = choice{*value, []*Rule{rule}}
	}
}

// rankSettings are the count settings of the rules of one rank, merged so that the safest wins.
type rankSettings struct {
	min, max           choice // these replace the value of the lower ranks
	raiseMin, raiseMax choice // these come from Overrides, and only ever raise it
	add                int64
	addRules           []*Rule
	held, floor        bool // as in Answer
}

func (s *Subject) mergeRank(rank []*Rule) rankSettings {
	var merged rankSettings
	for _, rule := range rank {
		set := rule.Set
		lower, upper := &merged.min, &merged.max
		if rule.rank == overrideRank { // an Override's min and original only ever raise
			lower, upper = &merged.raiseMin, &merged.raiseMax
		}
		lower.keepLargest(set.Min, rule)
		merged.min.keepLargest(set.Replicas, rule)
		merged.max.keepLargest(cmp.Or(set.Replicas, set.Max), rule)
		if set.Original {
			lower.keepLargest(&s.Original.Min, rule)
			upper.keepLargest(&s.Original.Max, rule)
		}
		if set.Add != nil {
			merged.add += int64(*set.Add)
			merged.addRules = append(merged.addRules, rule)
		}
		merged.held = merged.held || rule.SetsCount()
		merged.floor = merged.floor || rule.Raises()
	}
	return merged
}

// applyCount keeps a workload's count within the rank's bounds. Where they cross, min wins.
func (s *Subject) applyCount(a *Answer, rank []*Rule) {
	set := s.mergeRank(rank)
	count := choice{a.Min, a.decidedBy[minField]}
	if set.max.given() && count.value >= set.max.value {
		count = set.max
	}
	for _, floor := range []choice{set.min, set.raiseMin} {
		if floor.given() && count.value <= floor.value {
			count = floor
		}
	}
	s.setMinMax(a, set, count, count)
}

// applyBounds replaces an autoscaler's bounds. The other bound gives way if it must.
func (s *Subject) applyBounds(a *Answer, rank []*Rule) {
	set := s.mergeRank(rank)
	lower, upper := choice{a.Min, a.decidedBy[minField]}, choice{a.Max, a.decidedBy[maxField]}
	if set.max.given() {
		upper = set.max
		if lower.value > upper.value {
			lower = upper
		}
	}
	if set.min.given() {
		lower = set.min
	}
	if set.raiseMin.given() && set.raiseMin.value >= lower.value {
		lower = set.raiseMin
	}
	if set.raiseMax.given() && set.raiseMax.value > upper.value {
		upper = set.raiseMax
	}
	if upper.value == 0 && lower.value > 0 { // a min that wakes the workload brings the original max back
		upper = choice{value: s.Original.Max}
	}
	if lower.value > upper.value {
		upper = lower
	}
	s.setMinMax(a, set, lower, upper)
}

// setMinMax stores the bounds plus the rank's add, and whether the count is then held.
func (s *Subject) setMinMax(a *Answer, set rankSettings, lower, upper choice) {
	plusAdd := func(c choice) (int32, []*Rule) {
		return int32(min(int64(c.value)+set.add, math.MaxInt32)), appendNew(c.rules, set.addRules...)
	}
	a.Min, a.decidedBy[minField] = plusAdd(lower)
	a.Max, a.decidedBy[maxField] = plusAdd(upper)

	atOriginal := a.Min == s.Original.Min && a.Max == s.Original.Max
	switch {
	case set.held:
		a.Held, a.Floor = true, (a.Floor || set.floor) && a.Min > 0
	case atOriginal && (set.min.given() || set.raiseMin.given()):
		// `original` alone releases the count, so that a team that woke its environment may scale it by hand.
		a.Held, a.Floor = false, false
	}
}

// applyJobs lets the rank replace Suspended. Within the rank, not suspended wins.
func (s *Subject) applyJobs(a *Answer, rank []*Rule) {
	decided := false
	take := func(suspend bool, rule *Rule) {
		if !decided || a.Suspended && !suspend {
			a.Suspended, a.decidedBy[suspendedField], decided = suspend, []*Rule{rule}, true
		}
	}
	before := a.Suspended
	for _, rule := range rank {
		if rule.Set.SuspendJobs != nil {
			take(*rule.Set.SuspendJobs, rule)
		}
		if rule.Set.Original {
			maySuspend := before || rule.rank != overrideRank // an Override's original only ever resumes
			take(s.Original.Suspended && maySuspend, rule)
		}
	}
}

// applyDisruption lets the rank replace the allowance for each reason that it covers. Within the rank, the strictest wins.
func (s *Subject) applyDisruption(a *Answer, rank []*Rule) {
	for i, before := range a.Disruption {
		decided := rank[0].rank == ceilingRank // a ceiling only restricts
		take := func(allowance Allowance, rule *Rule) {
			if decided {
				a.restrict(i, allowance, rule)
			} else {
				a.Disruption[i], a.decidedBy[disruptionField+i], decided = allowance, []*Rule{rule}, true
			}
		}
		for _, rule := range rank {
			if rule.covers[i] || rule.rank == ceilingRank {
				take(rule.disruption[i], rule)
			}
			if rule.Set.Original && rule.rank == overrideRank {
				take(s.Original.Disruption[i].Looser(before), rule)
			} else if rule.Set.Original {
				take(s.Original.Disruption[i], rule)
			}
		}
	}
}

// applyLimits lets the rank replace the limit of each resource that it names. Within the rank, the largest wins.
func (s *Subject) applyLimits(a *Answer, rank []*Rule) {
	asked := corev1.ResourceList{}
	var by []*Rule
	var original *Rule
	for _, rule := range rank {
		for name, limit := range rule.Set.Limits {
			if other, ok := asked[name]; !ok || limit.Cmp(other) > 0 {
				asked[name], by = limit, appendNew(by, rule)
			}
		}
		if rule.Set.Original {
			original = rule
		}
	}
	base, baseBy := a.Limits, a.decidedBy[limitsField]
	if original != nil && len(a.Limits)+len(s.Original.Limits) > 0 {
		base, baseBy = s.Original.Limits, []*Rule{original}
		if original.rank == overrideRank {
			base = largerLimits(base, a.Limits)
		}
	}
	if len(asked) > 0 {
		limits := corev1.ResourceList{}
		maps.Copy(limits, base)
		maps.Copy(limits, asked)
		if original != nil {
			limits = largerLimits(limits, base)
		} else if len(limits) == len(asked) {
			baseBy = nil // every earlier limit is replaced
		}
		base = limits
	}
	a.Limits, a.decidedBy[limitsField] = base, appendNew(baseBy, by...)
}
