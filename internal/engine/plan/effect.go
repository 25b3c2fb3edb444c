package plan

import "slices"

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
