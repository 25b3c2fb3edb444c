// Package target pairs workloads with their autoscalers, finds the sources that select each pair, and turns the
// plan's answer into a value for each field.
package target

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Target is a workload with its autoscaler, or an object that stands alone.
type Target struct {
	// Key names Main.
	Key object.Ref
	// Main is the workload or the lone object; nil while it is missing.
	Main *object.Object
	// Autoscaler is nil if there is none.
	Autoscaler *object.Object
	// OtherAutoscalers scale the same workload, and are not written.
	OtherAutoscalers []*object.Object
	// ManagedAutoscaler is one that another autoscaler made, such as KEDA's HPA. It is never written.
	ManagedAutoscaler *object.Object
	// Sources are those in effect that select the target, by ID.
	Sources []*source.Source
	// SkippedBy are those that match it and leave it alone, for the reason in Skip.
	SkippedBy []*source.Source
	Skip      Skip
}

// Settable is the object that takes the settings, or nil.
func (t Target) Settable() *object.Object {
	if t.Autoscaler != nil {
		return t.Autoscaler
	}
	return t.Main
}

// Objects lists those that may be written, in the order of writing: bounds must be wide before a count moves into them.
func (t Target) Objects() []*object.Object { return withoutNil(t.Autoscaler, t.Main) }

// UnwrittenAutoscalers lists the autoscalers that are not among the Objects.
func (t Target) UnwrittenAutoscalers() []*object.Object {
	return append(withoutNil(t.ManagedAutoscaler), t.OtherAutoscalers...)
}

func withoutNil(objects ...*object.Object) []*object.Object {
	return slices.DeleteFunc(objects, func(o *object.Object) bool { return o == nil })
}

// Marked reports whether any of the target's objects carries something of Tidetable's.
func (t Target) Marked() bool {
	return slices.ContainsFunc(append(t.Objects(), t.OtherAutoscalers...), (*object.Object).Marked)
}

// Guard returns what would lose the data of the workload or the lone object.
func (t Target) Guard() object.Guard {
	if t.Main == nil {
		return object.Guard{}
	}
	return t.Main.Guard
}

// Autoscaled reports whether an autoscaler moves the one count that Tidetable writes of the workload.
func (t Target) Autoscaled() bool {
	return t.Autoscaler != nil && t.Main != nil && t.Main.Kind.UsesScale()
}

// OffAtZero reports whether a count of zero under the target's autoscaler is a person's choice, and not the autoscaler's.
func (t Target) OffAtZero() bool {
	return t.Autoscaler.Kind.OffAtZero && !t.Autoscaler.ScaledToZero
}

// StandsAsleep reports whether a target without an autoscaler is asleep now. Under one, a zero may be the autoscaler's own.
func (t Target) StandsAsleep() bool { return t.Autoscaler == nil && t.Main != nil && t.Main.Asleep() }

// MaySleep reports whether a scheduled target is ever asleep, by a rule or by its original.
func (t Target) MaySleep(record *v1alpha1.ScheduledTargetSpec) bool {
	if len(t.Sources) == 0 || t.Main == nil {
		return false
	}
	original := t.Main.Fields
	if records := Records(record.Objects); records.Object(t.Main) != nil {
		original = records.Originals(t.Main)
	}
	suspends := func(r *plan.Rule) bool { return ptr.Deref(r.Set.SuspendJobs, false) }
	return t.Main.Shape.Asleep(t.Main.Kind.Values(original)) || t.anyRule((*plan.Rule).Sleeps) || t.anyRule(suspends)
}

// AutoLead reports whether any of the target's Schedules says `lead: auto`.
func (t Target) AutoLead() bool {
	return slices.ContainsFunc(t.Sources, func(s *source.Source) bool { return s.AutoLead })
}

// Least is the lowest count or min that the target's objects have now.
func (t Target) Least() int32 {
	return lo.Min(lo.Map(t.Objects(), func(o *object.Object, _ int) int32 { return o.Kind.Values(o.Fields).Min }))
}

// Requests returns what each replica of the workload requests, or nil if that is unknown.
func (t Target) Requests() *savings.Resources {
	if t.Main == nil {
		return nil
	}
	return t.Main.Requests
}

// SwitchedOff reports whether a person left the workload at zero under its autoscaler, whose original min then runs nothing.
func (t Target) SwitchedOff(records Records) bool {
	return t.Autoscaled() && t.OffAtZero() && records.Originals(t.Main).Get(object.Replicas).Value == "0"
}

// Promised is how many replicas or units an answer that has been applied will bring up.
func (t Target) Promised(a *plan.Answer) int32 {
	if t.Main == nil || t.Main.Asleep() { // under its autoscaler, someone had switched it off
		return 0
	}
	return a.Min
}

// RuleSets returns the rules of each source.
func (t Target) RuleSets() []*plan.RuleSet {
	return lo.Map(t.Sources, func(s *source.Source, _ int) *plan.RuleSet { return s.RuleSet })
}

func (t Target) anyRule(matches func(*plan.Rule) bool) bool {
	return slices.ContainsFunc(t.Sources, func(s *source.Source) bool { return slices.ContainsFunc(s.Rules, matches) })
}

// Subject describes the target to the plan. It must have a settable object.
func (t Target) Subject(records Records) plan.Subject {
	o := t.Settable()
	original := records.Originals(o)
	subject := o.Kind.Subject(o.Shape, o.Kind.Values(original))
	if o.Kind.Constrain != nil {
		subject.Normalize = func(v plan.Values) plan.Values { return o.Kind.Constrain(o, original, v) }
	}
	subject.Guard = t.Guard().Original
	if subject.Guard.NoSleep && subject.Original.Max == 0 { // the way back would be a sleep
		subject.Guard.NoRaising = true
	}
	if o.Kind.Ahead != nil {
		subject.Ceilings = o.Kind.Ahead.Ceilings(o.Name, original)
	}
	return subject
}
