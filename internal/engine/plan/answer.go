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
	// Held is true while a rule sets or bounds the count, even if the original already satisfies it.
	Held bool
	// Floor is true while a rule asks for at least one replica.
	Floor bool

	decidedBy [numFields][]*Rule
}

// Each of these fields of Values is decided on its own.
const (
	minField = iota
	maxField
	suspendedField
	limitsField
	disruptionField // the first of several, one for each of the Reasons
	numFields       = disruptionField + len(DisruptionReasons)
)

// RuleIDs returns the IDs of the rules in Because.
func (a *Answer) RuleIDs() []string {
	var ids []string
	for _, rule := range a.Because {
		ids = append(ids, rule.ID)
	}
	return ids
}

// ReplicasSaved is how many fewer replicas run at a min than at the original one; negative if more.
// A workload that was switched off runs none, unless a rule raises its min.
func ReplicasSaved(original, planned int32, switchedOff bool) int32 {
	switch {
	case !switchedOff:
		return original - planned
	case planned > original:
		return -planned
	}
	return 0
}

func (a *Answer) same(b *Answer) bool {
	if a == b {
		return true
	}
	return a.Equal(b.Values) && a.Held == b.Held && a.Floor == b.Floor && slices.Equal(a.Because, b.Because)
}

func (a *Answer) fillBecause() {
	a.Because = nil
	for _, rules := range a.decidedBy {
		a.Because = appendNew(a.Because, rules...)
	}
	slices.SortStableFunc(a.Because, byRank)
}

func byRank(a, b *Rule) int { return cmp.Compare(a.rank, b.rank) }

// appendNew appends the rules that are not in the list yet. It never writes to the list, which answers share.
func appendNew(list []*Rule, more ...*Rule) []*Rule {
	for _, rule := range more {
		if !slices.Contains(list, rule) {
			list = append(slices.Clip(list), rule)
		}
	}
	return list
}

// safer takes the safer value of each field from two answers. Where they agree, it names a's rules.
func safer(a, b *Answer) *Answer {
	s := *a
	if b.Min > a.Min {
		s.Min, s.decidedBy[minField] = b.Min, b.decidedBy[minField]
		s.Held, s.Floor = b.Held, b.Floor
	}
	if b.Max > a.Max {
		s.Max, s.decidedBy[maxField] = b.Max, b.decidedBy[maxField]
	}
	if a.Suspended && !b.Suspended {
		s.Suspended, s.decidedBy[suspendedField] = false, b.decidedBy[suspendedField]
	}
	if larger := largerLimits(a.Limits, b.Limits); !sameLimits(larger, a.Limits) {
		s.Limits, s.decidedBy[limitsField] = larger, appendNew(a.decidedBy[limitsField], b.decidedBy[limitsField]...)
	}
	for i := range s.Disruption {
		s.restrict(i, b.Disruption[i], b.decidedBy[disruptionField+i]...)
	}
	if s.Equal(a.Values) {
		return a
	}
	return new(s)
}

// restrict lowers the allowance for one reason, and names the rules as its cause if that changes it.
func (a *Answer) restrict(reason int, allowance Allowance, rules ...*Rule) {
	by := &a.decidedBy[disruptionField+reason]
	switch stricter := a.Disruption[reason].Stricter(allowance); stricter {
	case a.Disruption[reason]: // no change
	case allowance:
		a.Disruption[reason], *by = stricter, rules
	default: // one gives the count, and the other the percentage
		a.Disruption[reason], *by = stricter, appendNew(*by, rules...)
	}
}
