package plan

import (
	"cmp"
	"slices"
)

// Answer is what a target should be, and why. Answers are shared, and never modified.
type Answer struct {
	Values
	// Because lists the rules that decide the values, lowest rank first. It is empty for the originals.
	Because []*Rule
	// Held is true while a rule has a say over the count, even one that the original satisfies.
	Held bool
	// Floor is true while a rule asks for at least one replica.
	Floor bool

	by [aspects][]*Rule
}

// An aspect is a part of Values that is decided on its own.
const (
	minAspect = iota
	maxAspect
	jobsAspect
	limitsAspect
	reasonAspect // the first of one for each reason
	aspects      = reasonAspect + len(Reasons)
)

// Reasons returns the IDs of the rules in Because.
func (a *Answer) Reasons() []string {
	var ids []string
	for _, rule := range a.Because {
		ids = append(ids, rule.ID)
	}
	return ids
}

func (a *Answer) same(b *Answer) bool {
	return a == b || a.Equal(b.Values) && a.Held == b.Held && a.Floor == b.Floor && slices.Equal(a.Because, b.Because)
}

func (a *Answer) collectReasons() {
	a.Because = nil
	for _, rules := range a.by {
		a.Because = join(a.Because, rules...)
	}
	slices.SortStableFunc(a.Because, byRank)
}

func byRank(a, b *Rule) int { return cmp.Compare(a.rank, b.rank) }

// join appends the rules that are not there yet, and leaves the list that it was given alone.
func join(list []*Rule, more ...*Rule) []*Rule {
	for _, rule := range more {
		if !slices.Contains(list, rule) {
			list = append(slices.Clip(list), rule)
		}
	}
	return list
}

// safer returns the safest of two answers, aspect by aspect. Where they agree, a's reasons stand.
func safer(a, b *Answer) *Answer {
	s := *a
	if b.Min > a.Min {
		s.Min, s.by[minAspect], s.Held, s.Floor = b.Min, b.by[minAspect], b.Held, b.Floor
	}
	if b.Max > a.Max {
		s.Max, s.by[maxAspect] = b.Max, b.by[maxAspect]
	}
	if a.Suspended && !b.Suspended {
		s.Suspended, s.by[jobsAspect] = false, b.by[jobsAspect]
	}
	if larger := largerLimits(a.Limits, b.Limits); !sameLimits(larger, a.Limits) {
		s.Limits, s.by[limitsAspect] = larger, join(a.by[limitsAspect], b.by[limitsAspect]...)
	}
	for i := range s.Disruption {
		s.restrict(i, b.Disruption[i], b.by[reasonAspect+i]...)
	}
	if s.Equal(a.Values) {
		return a
	}
	return new(s)
}

// restrict lowers the allowance for one reason, and credits the rules if that changes it.
func (a *Answer) restrict(reason int, allowance Allowance, rules ...*Rule) {
	by := &a.by[reasonAspect+reason]
	switch stricter := a.Disruption[reason].Stricter(allowance); stricter {
	case a.Disruption[reason]:
	case allowance:
		a.Disruption[reason], *by = stricter, rules
	default:
		a.Disruption[reason], *by = stricter, join(*by, rules...)
	}
}
