package target

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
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

// Originals returns an object's original fields. The object must have a record.
func (r Records) Originals(o *object.Object) object.Fields {
	return lo.Map(r.Object(o).Fields, func(field v1alpha1.FieldRecord, _ int) object.Field {
		return object.Field{Name: field.Name, Value: field.Original}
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
	if t.Autoscaler != nil && t.Main != nil && records.Field(t.Main, object.Replicas).Applied == "0" {
		return &plan.Values{}
	}
	o := t.Settable()
	fields, held := records.Originals(o), false
	for i, record := range records.Object(o).Fields {
		if record.Held {
			fields[i].Value, held = cmp.Or(record.Applied, o.Fields.Get(record.Name).Value), true
		}
	}
	switch {
	case !held:
		return nil
	case o.Kind.Ahead != nil:
		return new(o.Kind.Ahead.Strictest(fields))
	}
	return new(o.Kind.Values(fields))
}

// FirstOriginal is the original of a field that has no record yet: its value, unless a kube-downscaler has put it to sleep.
// That sleep's count may also come from the downscaler's flags or from the Namespace, which an import turns into a rule.
func (t Target) FirstOriginal(o *object.Object, live object.Field) string {
	downscaler := o.Downscaler
	if downscaler == nil || downscaler.Field != live.Name || live.Writer == object.Tidetable {
		return live.Value
	}
	lowersToCount := func(rule *plan.Rule) bool {
		lowered := []*int32{rule.Set.Replicas, rule.Set.Max}
		if o.Kind.Shape == plan.Bounds {
			lowered = []*int32{rule.Set.Replicas, rule.Set.Min}
		}
		return slices.ContainsFunc(lowered, func(n *int32) bool { return n != nil && *n == downscaler.Count })
	}
	if downscaler.Asleep || t.anyRule(lowersToCount) {
		return downscaler.Original
	}
	return live.Value
}
