package build

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
)

var apiVersion = v1alpha1.GroupVersion.String()

// source has the methods of every builder of a kind that has a spec.target.
type source[B any, O object] struct {
	base[B, O]
	target *v1alpha1.Target
}

// Target selects one object by name.
func (b source[B, O]) Target(kind, name string) B {
	*b.target = v1alpha1.Target{Kind: kind, Name: name}
	return b.self
}

// Select selects every object of some kinds.
func (b source[B, O]) Select(kinds ...string) B {
	*b.target = v1alpha1.Target{Kinds: kinds, Selector: &metav1.LabelSelector{}}
	if len(kinds) == 1 {
		b.target.Kind, b.target.Kinds = kinds[0], nil
	}
	return b.self
}

// Labelled narrows Select to the objects with a label.
func (b source[B, O]) Labelled(key, value string) B {
	b.target.Selector.MatchLabels = withEntry(b.target.Selector.MatchLabels, key, value)
	return b.self
}

// InNamespacesLabelled gives Target or Select a namespaceSelector.
func (b source[B, O]) InNamespacesLabelled(key, value string) B {
	b.target.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	return b.self
}

// OfAPIVersion gives Target or Select an apiVersion.
func (b source[B, O]) OfAPIVersion(apiVersion string) B {
	b.target.APIVersion = apiVersion
	return b.self
}

// schedule has the methods that the builders of Schedules and ClusterSchedules share.
type schedule[B any, O object] struct {
	source[B, O]
	spec *v1alpha1.ScheduleSpec
}

func newSchedule[B any, O object](self B, obj O, spec *v1alpha1.ScheduleSpec, kind, name string) schedule[B, O] {
	return schedule[B, O]{source[B, O]{newBase(self, obj, apiVersion, kind, name), &spec.Target}, spec}
}

// ScheduleBuilder builds a Schedule.
type ScheduleBuilder struct {
	schedule[*ScheduleBuilder, *v1alpha1.Schedule]
}

// Schedule has neither a target nor rules.
func Schedule(name string) *ScheduleBuilder {
	b, o := &ScheduleBuilder{}, &v1alpha1.Schedule{}
	b.schedule = newSchedule(b, o, &o.Spec, v1alpha1.KindSchedule, name)
	return b
}

// ClusterScheduleBuilder builds a ClusterSchedule.
type ClusterScheduleBuilder struct {
	schedule[*ClusterScheduleBuilder, *v1alpha1.ClusterSchedule]
}

// ClusterSchedule has neither a target nor rules.
func ClusterSchedule(name string) *ClusterScheduleBuilder {
	b, o := &ClusterScheduleBuilder{}, &v1alpha1.ClusterSchedule{}
	b.schedule = newSchedule(b, o, &o.Spec, v1alpha1.KindClusterSchedule, name)
	return b
}

// Rule adds a rule.
func (b schedule[B, O]) Rule(name string, when *v1alpha1.Window, set ...Setting) B {
	b.spec.Rules = append(b.spec.Rules, v1alpha1.Rule{Name: name, When: when, Set: Settings(set...)})
	return b.self
}

// Priority sets the priority of the last rule.
func (b schedule[B, O]) Priority(priority int32) B {
	b.spec.Rules[len(b.spec.Rules)-1].Priority = priority
	return b.self
}

// Default sets the default.
func (b schedule[B, O]) Default(set ...Setting) B {
	b.spec.Default = new(Settings(set...))
	return b.self
}

// TimeZone sets timeZone.
func (b schedule[B, O]) TimeZone(name string) B { return b.With(func(O) { b.spec.TimeZone = name }) }

// Lead sets lead.
func (b schedule[B, O]) Lead(duration string) B { return b.With(func(O) { b.spec.Lead = duration }) }

// Linger sets linger.
func (b schedule[B, O]) Linger(duration string) B {
	return b.With(func(O) { b.spec.Linger = duration })
}

// Ramp sets ramp.
func (b schedule[B, O]) Ramp() B { return b.With(func(O) { b.spec.Ramp = true }) }

// Suspend sets suspend.
func (b schedule[B, O]) Suspend() B { return b.With(func(O) { b.spec.Suspend = true }) }

// KeepDrift sets onDrift to Keep.
func (b schedule[B, O]) KeepDrift() B { return b.With(func(O) { b.spec.OnDrift = v1alpha1.DriftKeep }) }

// OverrideBuilder builds an Override.
type OverrideBuilder struct {
	source[*OverrideBuilder, *v1alpha1.Override]
}

// Override has no target, and no end.
func Override(name string, set ...Setting) *OverrideBuilder {
	b, o := &OverrideBuilder{}, &v1alpha1.Override{Spec: v1alpha1.OverrideSpec{Set: Settings(set...)}}
	b.base, b.target = newBase(b, o, apiVersion, v1alpha1.KindOverride, name), &o.Spec.Target
	return b
}

// From sets from.
func (b *OverrideBuilder) From(t time.Time) *OverrideBuilder {
	b.obj.Spec.From = &metav1.Time{Time: t}
	return b
}

// Until sets until.
func (b *OverrideBuilder) Until(t time.Time) *OverrideBuilder {
	b.obj.Spec.Until = &metav1.Time{Time: t}
	return b
}

// For sets for.
func (b *OverrideBuilder) For(duration string) *OverrideBuilder {
	b.obj.Spec.For = duration
	return b
}

// WhileJob sets whileJob.
func (b *OverrideBuilder) WhileJob(name string) *OverrideBuilder {
	b.obj.Spec.WhileJob = name
	return b
}

// TTL sets ttlAfterFinished.
func (b *OverrideBuilder) TTL(duration string) *OverrideBuilder {
	b.obj.Spec.TTLAfterFinished = duration
	return b
}
