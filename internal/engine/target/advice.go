package target

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Advise warns of what a source probably does not mean, given this target. It must have a settable object.
func (t Target) Advise(s *source.Source, records Records) problem.List {
	var problems problem.List
	o, subject := t.Settable(), t.Subject(records)
	planned := sync.OnceValue(func() *plan.Plan { return plan.New(subject, t.RuleSets()) }) // most rules under a selector need none
	_, named := s.Named()
	for _, rule := range s.Rules {
		if !subject.Shape.Supports(rule.Set) || subject.Guard.AllowsNothing() || subject.Forbids(rule) {
			continue
		}
		aboveMax := subject.Shape.Has(plan.Bounds) && rule.Set.Min != nil && rule.Set.Max == nil && *rule.Set.Min > subject.Original.Max
		if !aboveMax && !named {
			continue
		}
		without, with := planned().Effect(rule)
		if aboveMax && *rule.Set.Min > without.Max {
			problems.Warn(rule.SetPath().Child("min"), "%d is above the max of %s, which moves from %d to %d and leaves no room to scale; set max too",
				*rule.Set.Min, o.Ref().Qualified(), max(without.Max, subject.Original.Max), with.Max)
		}
		// Under a selector a rule may well suit only some of the targets, and an obstacle is told by itself.
		if !named || t.obstacles(records.Originals(o)).Sleep != "" || !planned().HasNoEffect(rule) {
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
	for _, o := range t.Objects() {
		if o.InvalidWave != "" {
			problems.Warn(field.NewPath("spec", "target"), `%s has %s: %s, which is not a whole number, so it is in wave %d; write for example "-1"`,
				o.Ref().Qualified(), v1alpha1.WaveAnnotation, o.InvalidWave, t.Wave())
		}
	}
	if o.Kind.Advise != nil {
		o.Kind.Advise(o, records.Originals(o), s.Rules, &problems)
	}
	return problems
}

// Obstacle says what keeps the sources' settings from working on this target, or is "". It must have a settable object.
func (t Target) Obstacle(records Records) string {
	o := t.Settable()
	if len(t.OtherAutoscalers) > 0 {
		return fmt.Sprintf("%s has two autoscalers, %s and %s, and only the first is scheduled; delete one", t.Key.Qualified(), o.Ref(), t.OtherAutoscalers[0].Ref())
	}
	if t.Main == nil && t.anyRule((*plan.Rule).Sleeps) {
		return fmt.Sprintf("%s scales %s, which is missing or cannot be read, so it cannot sleep or wake", o.Ref().Qualified(), t.Key)
	}
	switch obstacles := t.obstacles(records.Originals(o)); {
	case obstacles.Sleep != "":
		return o.Ref().Qualified() + ": " + obstacles.Sleep
	case obstacles.Min != "" && t.anyRule((*plan.Rule).Raises):
		return o.Ref().Qualified() + ": " + obstacles.Min
	case obstacles.Count != "" && slices.ContainsFunc(t.Sources, setsCountByName):
		return o.Ref().Qualified() + ": " + obstacles.Count
	}
	return ""
}

// setsCountByName is false under a selector, where a rule may well suit only some of the targets.
func setsCountByName(s *source.Source) bool {
	return s.TargetName != "" && slices.ContainsFunc(s.Rules, (*plan.Rule).SetsCount)
}

// WhyGuarded says why a guard keeps the target from following its rules, or is "". It must have a settable object.
func (t Target) WhyGuarded(records Records) string {
	guard := t.Guard()
	if guard.Message == "" {
		return ""
	}
	o, subject := t.Settable(), t.Subject(records)
	stuck := !guard.Live.Limit(subject.Original, o.Kind.Values(o.Fields)).Equal(subject.Original)
	if !guard.Original.AllowsNothing() && !stuck && !t.anyRule(subject.Forbids) {
		return ""
	}
	return fmt.Sprintf(`%s is left as it is: %s, or annotate it with %s: "true"`, t.Key.Qualified(), guard.Message, v1alpha1.AllowDataLossAnnotation)
}

// GitOpsAdvice names a GitOps controller that needs a setting for a field that is held or soon will be, or is "".
// With webhook, deploys of annotated objects go through Tidetable's.
func (t Target) GitOpsAdvice(records Records, webhook bool) string {
	for _, o := range t.Objects() {
		for _, field := range records.Object(o).Fields {
			written := field.Applied != "" || slices.ContainsFunc(field.Announced, func(a v1alpha1.Announcement) bool { return a.Value != "" })
			if advice := o.GitOpsAdvice(field.Name, webhook && o.Annotated()); written && advice != "" {
				return advice
			}
		}
	}
	return ""
}
