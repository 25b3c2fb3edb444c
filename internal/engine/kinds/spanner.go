package kinds

import (
	"cmp"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// spannerAutoscaler has its bounds moved. It has no workload, and cannot sleep.
var spannerAutoscaler = &object.Kind{
	GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.KindSpannerAutoscaler),
	Resource:         "spannerautoscalers", Shape: plan.Bounds,
	Unit: "unit", ReadyTimeout: 2 * time.Hour,
	NewTyped: func() object.Raw { return &v1alpha1.SpannerAutoscaler{} },
	Path:     func(field string) []string { return []string{"spec", "processingUnits", field} },
	Accepts:  func(f object.Field) bool { return f.Value != "" && counts("min", "max")(f) },
	ReadFields: func(o *object.Object, raw object.Raw) {
		a := raw.(*v1alpha1.SpannerAutoscaler)
		o.Fields = object.Fields{intField("min", &a.Spec.ProcessingUnits.Min), intField("max", &a.Spec.ProcessingUnits.Max)}
		if a.Status.ObservedGeneration == a.Generation {
			o.Ready = a.Status.ProcessingUnits
		}
	},
	Values: func(f object.Fields) plan.Values { return plan.Values{Min: f.Int("min", 0), Max: f.Int("max", 0)} },
	Fields: func(v plan.Values, original object.Fields) object.Fields {
		size := func(name string, n int32) object.Field {
			if v1alpha1.LegalProcessingUnits(original.Int(name, 0)) == n {
				return original.Get(name)
			}
			return intField(name, &n)
		}
		fields := object.Fields{size("min", v.Min), size("max", v.Max)}
		if fields.Int("min", 0) > fields.Int("max", 0) { // an unrounded original may lie below the other bound
			return object.Fields{intField("min", &v.Min), intField("max", &v.Max)}
		}
		return fields
	},
	Normalize: func(v, _ plan.Values) plan.Values {
		return plan.Values{Min: v1alpha1.LegalProcessingUnits(v.Min), Max: v1alpha1.LegalProcessingUnits(v.Max)}
	},
	CheckRule: func(rule *plan.Rule, problems *problem.List) {
		units := func(name string, n *int32) {
			if n != nil && *n >= 0 && *n < v1alpha1.MinProcessingUnits {
				problems.Refuse(rule.SetPath().Child(name), "%d is below 100 processing units, the smallest size; a node is 1000, so write %d",
					*n, cmp.Or(*n*v1alpha1.NodeProcessingUnits, v1alpha1.MinProcessingUnits))
			}
		}
		units("replicas", rule.Set.Replicas)
		units("min", rule.Set.Min)
		units("max", rule.Set.Max)
		units("add", rule.Set.Add)
	},
}
