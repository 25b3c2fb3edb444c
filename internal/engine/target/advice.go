package target

import (
	"fmt"
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// Advise warns of what a claim probably does not mean, given this target. It must have a settable object.
func (t Target) Advise(c *Claim, accounts Accounts) problem.List {
	var problems problem.List
	o, subject := t.Settable(), t.Subject(accounts)
	p := plan.New(subject, t.Sources())
	_, named := c.Named()
	for _, rule := range c.Source.Rules {
		if !subject.Shape.Takes(rule.Set) || subject.Guarded {
			continue
		}
		without, with := p.Effect(rule)
		if subject.Shape == plan.Bounds && rule.Set.Min != nil && rule.Set.Max == nil && *rule.Set.Min > max(without.Max, subject.Original.Max) {
			problems.Warn(rule.SetPath().Child("min"), "%d is above the max of %s, which moves from %d to %d and leaves no room to scale; set max too",
				*rule.Set.Min, o.Ref().Qualified(), max(without.Max, subject.Original.Max), with.Max)
		}
		// Under a selector a rule may well suit only some of the targets.
		if !named || !p.Idle(rule) {
			continue
		}
		if len(rule.Set.Disruption) > 0 {
			problems.Warn(rule.SetPath(), "%s has %s anyway, so the rule changes nothing and forbids nothing outside its window; "+
				"to disrupt only then, add default: {disruption: [{nodes: 0}]}", o.Ref(), without.Disruption)
		} else {
			problems.Warn(rule.SetPath(), "%s has %s anyway, so the rule changes nothing; change the value, or add a default for the other times",
				o.Ref(), subject.Shape.Format(without))
		}
	}
	if o.Kind.advise != nil {
		o.Kind.advise(o, accounts.Originals(o), c.Source, &problems)
	}
	return problems
}

// Obstacle says what defeats the claims' settings on this target, or is "". It must have a settable object.
func (t Target) Obstacle(accounts Accounts) string {
	o := t.Settable()
	if len(t.Rivals) > 0 {
		return fmt.Sprintf("%s has two autoscalers, %s and %s, and only the first is scheduled; delete one", t.Key.Qualified(), o.Ref(), t.Rivals[0].Ref())
	}
	if t.Main == nil && t.anyRule((*plan.Rule).Sleeps) {
		return fmt.Sprintf("%s scales %s, which is missing or cannot be read, so it cannot sleep or wake", o.Ref().Qualified(), t.Key)
	}
	sleep, floor := t.hindrances(accounts.Originals(o))
	switch {
	case sleep != "":
		return o.Ref().Qualified() + ": " + sleep
	case floor != "" && t.anyRule((*plan.Rule).Raises):
		return o.Ref().Qualified() + ": " + floor
	}
	return ""
}

// Guarded reports whether the target is left as it is. It is not raised either, since the way back would lose data.
func (t Target) Guarded() bool { return t.Main != nil && t.Main.Guard != "" }

// Guard says why the target is guarded, or is "".
func (t Target) Guard() string {
	if !t.Guarded() {
		return ""
	}
	return fmt.Sprintf(`%s is left as it is: %s, or annotate it with %s: "true"`, t.Key.Qualified(), t.Main.Guard, v1alpha1.AllowDataLossAnnotation)
}

func (t Target) anyRule(holds func(*plan.Rule) bool) bool {
	return slices.ContainsFunc(t.Claims, func(c *Claim) bool { return slices.ContainsFunc(c.Source.Rules, holds) })
}
