package plan

// Guard says which changes would lose data. The zero value allows all.
type Guard struct{ NoLowering, NoRaising, NoSleep bool }

// AllowsNothing reports whether the target is left as it is, whatever the rules say.
func (g Guard) AllowsNothing() bool { return g.NoLowering && g.NoRaising && g.NoSleep }

// And forbids what either guard forbids.
func (g Guard) And(o Guard) Guard {
	return Guard{g.NoLowering || o.NoLowering, g.NoRaising || o.NoRaising, g.NoSleep || o.NoSleep}
}

// Limit returns values without the changes from base that the guard forbids.
func (g Guard) Limit(v, base Values) Values {
	if g.NoSleep {
		v.Suspended = v.Suspended && base.Suspended
	} else if v.Max == 0 {
		return v
	}
	if g.NoLowering {
		v.Min, v.Max = max(v.Min, base.Min), max(v.Max, base.Max)
	}
	if g.NoRaising {
		v.Min, v.Max = min(v.Min, base.Min), min(v.Max, base.Max)
	}
	return v
}

// Forbids reports whether the subject's guard keeps a rule from having its effect.
func (s *Subject) Forbids(rule *Rule) bool {
	asked := s.apply(&Answer{Values: s.Original}, []*Rule{rule}).Values
	return !s.Guard.Limit(asked, s.Original).Equal(asked)
}
