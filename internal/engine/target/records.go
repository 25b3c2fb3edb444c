package target

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Records are a ScheduledTarget's spec.objects: the original of each field, and whether it is held.
type Records []v1alpha1.ObjectRecord

// Object returns an object's record, or nil.
func (r Records) Object(o *object.Object) *v1alpha1.ObjectRecord {
	for i := range r {
		if r[i].Name == o.Name && r[i].Kind == o.Kind.Kind {
			return &r[i]
		}
	}
	return nil
}

// Field returns the record of one field, or nil.
func (r Records) Field(o *object.Object, name string) *v1alpha1.FieldRecord {
	if record := r.Object(o); record != nil {
		for i := range record.Fields {
			if record.Fields[i].Name == name {
				return &record.Fields[i]
			}
		}
	}
	return nil
}

// Originals returns an object's original fields, without the former ones. The object must have a record.
func (r Records) Originals(o *object.Object) object.Fields {
	return lo.FilterMap(r.Object(o).Fields, func(field v1alpha1.FieldRecord, _ int) (object.Field, bool) {
		return object.Field{Name: field.Name, Value: field.Original}, o.Kind.Path(field.Name) != nil
	})
}

// Kinds returns the kind of each object.
func (r Records) Kinds() []schema.GroupKind {
	return lo.Map(r, func(record v1alpha1.ObjectRecord, _ int) schema.GroupKind {
		return object.GroupKindOf(record.ObjectRef)
	})
}

// HeldValues returns the values at which the target was last held, or nil if it is not held.
// Of budgets that were written ahead, it returns the strictest.
func (t Target) HeldValues(records Records) *plan.Values {
	if t.Autoscaler != nil && t.Main != nil {
		if fields, held := records.heldFields(t.Main, false); held && t.Main.Kind.Values(fields).Max == 0 {
			return &plan.Values{}
		}
	}
	o := t.Settable()
	fields, held := records.heldFields(o, true)
	if !held {
		return nil
	}
	values := o.Kind.Values(fields)
	if o.Kind.Ahead != nil {
		values.Disruption = o.Kind.Ahead.Strictest(fields)
	}
	return &values
}

// LiveValues are those that the target's objects have now. It must have a settable object.
func (t Target) LiveValues(records Records) plan.Values {
	if t.Autoscaler != nil && t.Main != nil && t.Main.Asleep() {
		if held := t.HeldValues(records); held != nil && held.Max == 0 {
			return *held
		}
	}
	return t.Settable().Kind.Values(t.Settable().Fields)
}

// heldFields returns an object's originals, with the held values in their places. With withLive, a field that is held at no one value has its live one.
func (r Records) heldFields(o *object.Object, withLive bool) (fields object.Fields, held bool) {
	fields = r.Originals(o)
	for i := range fields {
		if record := r.Field(o, fields[i].Name); record.Held && (withLive || record.Applied != "") {
			fields[i].Value, held = cmp.Or(record.Applied, o.Fields.Get(record.Name).Value), true
		}
	}
	return fields, held
}

// FirstOriginal is the original of a field that has no record yet: its value, unless a kube-downscaler has put it to sleep.
// That sleep's count may also come from the downscaler's flags or from the Namespace, which an import turns into a rule.
func (t Target) FirstOriginal(o *object.Object, live object.Field) string {
	downscaler := o.Downscaler
	switch {
	case downscaler == nil || live.Writer == object.Tidetable:
		return live.Value
	case downscaler.Field != live.Name:
		return cmp.Or(live.Value, kinds.DroppedByDownscaler(o, live.Name))
	}
	lowersToCount := func(rule *plan.Rule) bool {
		lowered := []*int32{rule.Set.Replicas, rule.Set.Max}
		if o.Shape.Has(plan.Bounds) {
			lowered = []*int32{rule.Set.Replicas, rule.Set.Min}
		}
		return slices.ContainsFunc(lowered, func(n *int32) bool { return n != nil && *n == downscaler.Count })
	}
	if downscaler.Asleep || t.anyRule(lowersToCount) {
		return downscaler.Original
	}
	return live.Value
}
