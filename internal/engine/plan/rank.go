package plan

import (
	"cmp"
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
)

// apply lays the active rules, sorted by rank, over an answer.
func (s *Subject) apply(base *Answer, rules []*Rule) *Answer {
	a := *base
	for len(rules) > 0 {
		n := 1
		for n < len(rules) && rules[n].rank == rules[0].rank {
			n++
		}
		switch rank := rules[:n]; s.Shape {
		case Count:
			s.applyCount(&a, rank)
		case Bounds:
			s.applyBounds(&a, rank)
		case Jobs:
			s.applyJobs(&a, rank)
		case Pool:
			s.applyDisruption(&a, rank)
			s.applyLimits(&a, rank)
		}
		rules = rules[n:]
	}
	return &a
}

// bid is the largest value that the rules of a rank ask for.
type bid struct {
	value int32
	by    []*Rule // nil while none has asked
}

func (b *bid) offer(value *int32, rule *Rule) {
	if value != nil && (b.by == nil || *value > b.value) {
		*b = bid{*value, []*Rule{rule}}
	}
}

// demand is one rank's safest wish for a count or for bounds.
type demand struct {
	min, max           bid // these replace
	raiseMin, raiseMax bid // these come from Overrides, and only ever raise
	add                int64
	adders             []*Rule
	holds, floor       bool
}

func (s *Subject) demandOf(rank []*Rule) demand {
	var d demand
	for _, rule := range rank {
		set := rule.Set
		floor, originalMax := &d.min, &d.max
		if rule.rank == overrideRank {
			floor, originalMax = &d.raiseMin, &d.raiseMax
		}
		floor.offer(set.Min, rule)
		d.min.offer(set.Replicas, rule)
		d.max.offer(cmp.Or(set.Replicas, set.Max), rule)
		if set.Original {
			floor.offer(&s.Original.Min, rule)
			originalMax.offer(&s.Original.Max, rule)
		}
		if set.Add != nil {
			d.add += int64(*set.Add)
			d.adders = append(d.adders, rule)
		}
		d.holds = d.holds || cmp.Or(set.Replicas, set.Min, set.Max, set.Add) != nil
		d.floor = d.floor || rule.Raises()
	}
	return d
}

func (s *Subject) applyCount(a *Answer, rank []*Rule) {
	d := s.demandOf(rank)
	count := bid{a.Min, a.by[minAspect]}
	if d.max.by != nil && count.value >= d.max.value {
		count = d.max
	}
	for _, floor := range []bid{d.min, d.raiseMin} {
		if floor.by != nil && count.value <= floor.value {
			count = floor
		}
	}
	s.settle(a, d, count, count)
}

func (s *Subject) applyBounds(a *Answer, rank []*Rule) {
	d := s.demandOf(rank)
	lower, upper := bid{a.Min, a.by[minAspect]}, bid{a.Max, a.by[maxAspect]}
	if d.max.by != nil {
		upper = d.max
		if lower.value > upper.value {
			lower = upper
		}
	}
	if d.min.by != nil {
		lower = d.min
	}
	if d.raiseMin.by != nil && d.raiseMin.value >= lower.value {
		lower = d.raiseMin
	}
	if d.raiseMax.by != nil && d.raiseMax.value > upper.value {
		upper = d.raiseMax
	}
	if upper.value == 0 && lower.value > 0 {
		upper = bid{value: s.Original.Max}
	}
	if lower.value > upper.value {
		upper = lower
	}
	s.settle(a, d, lower, upper)
}

// settle adds the rank's additions and stores the result.
func (s *Subject) settle(a *Answer, d demand, lower, upper bid) {
	a.Min, a.by[minAspect] = int32(min(int64(lower.value)+d.add, math.MaxInt32)), join(lower.by, d.adders...)
	a.Max, a.by[maxAspect] = int32(min(int64(upper.value)+d.add, math.MaxInt32)), join(upper.by, d.adders...)
	switch {
	case d.holds:
		a.Held, a.Floor = true, (a.Floor || d.floor) && a.Min > 0
	case (d.min.by != nil || d.raiseMin.by != nil) && a.Min == s.Original.Min && a.Max == s.Original.Max:
		// `original` alone hands the target back: a team that woke its environment may scale it by hand.
		a.Held, a.Floor = false, false
	}
}

func (s *Subject) applyJobs(a *Answer, rank []*Rule) {
	decided := false
	offer := func(suspend bool, rule *Rule) {
		if !decided || a.Suspended && !suspend {
			a.Suspended, a.by[jobsAspect], decided = suspend, []*Rule{rule}, true
		}
	}
	before := a.Suspended
	for _, rule := range rank {
		if rule.Set.SuspendJobs != nil {
			offer(*rule.Set.SuspendJobs, rule)
		}
		if rule.Set.Original {
			offer(s.Original.Suspended && (before || rule.rank != overrideRank), rule)
		}
	}
}

func (s *Subject) applyDisruption(a *Answer, rank []*Rule) {
	for i, before := range a.Disruption {
		decided := rank[0].rank == ceilingRank // a ceiling replaces nothing
		offer := func(allowance Allowance, rule *Rule) {
			if decided {
				a.restrict(i, allowance, rule)
			} else {
				a.Disruption[i], a.by[reasonAspect+i], decided = allowance, []*Rule{rule}, true
			}
		}
		for _, rule := range rank {
			if rule.covers[i] || rule.rank == ceilingRank {
				offer(rule.disruption[i], rule)
			}
			if rule.Set.Original && rule.rank == overrideRank {
				offer(s.Original.Disruption[i].Looser(before), rule)
			} else if rule.Set.Original {
				offer(s.Original.Disruption[i], rule)
			}
		}
	}
}

func (s *Subject) applyLimits(a *Answer, rank []*Rule) {
	asked := corev1.ResourceList{}
	var by []*Rule
	var original *Rule
	for _, rule := range rank {
		for name, limit := range rule.Set.Limits {
			if other, ok := asked[name]; !ok || limit.Cmp(other) > 0 {
				asked[name], by = limit, join(by, rule)
			}
		}
		if rule.Set.Original {
			original = rule
		}
	}
	base, baseBy := a.Limits, a.by[limitsAspect]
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
			baseBy = nil
		}
		base = limits
	}
	a.Limits, a.by[limitsAspect] = base, join(baseBy, by...)
}
