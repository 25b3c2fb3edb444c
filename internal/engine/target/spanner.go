package target

import (
	"cmp"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// SpannerAutoscaler has its bounds moved. It has no workload, and cannot sleep.
var SpannerAutoscaler = &Kind{
	GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.KindSpannerAutoscaler),
	Resource:         "spannerautoscalers", Shape: plan.Bounds,
	typed:   func() Raw { return &v1alpha1.SpannerAutoscaler{} },
	paths:   func(field string) []string { return []string{"spec", "processingUnits", field} },
	accepts: func(f Field) bool { return f.Value != "" && counts("min", "max")(f) },
	read: func(o *Object, raw Raw) {
		a := raw.(*v1alpha1.SpannerAutoscaler)
		o.Fields = Fields{numberField("min", &a.Spec.ProcessingUnits.Min), numberField("max", &a.Spec.ProcessingUnits.Max)}
		if a.Status.ObservedGeneration == a.Generation {
			o.Ready = a.Status.ProcessingUnits
		}
	},
	values: func(f Fields) plan.Values { return plan.Values{Min: f.number("min", 0), Max: f.number("max", 0)} },
	fields: func(v plan.Values, original Fields) Fields {
		size := func(name string, n int32) Field {
			if v1alpha1.LegalProcessingUnits(original.number(name, 0)) == n {
				return original.Get(name)
			}
			return numberField(name, &n)
		}
		fields := Fields{size("min", v.Min), size("max", v.Max)}
		if fields.number("min", 0) > fields.number("max", 0) { // an unrounded original may lie below the other bound
			return Fields{numberField("min", &v.Min), numberField("max", &v.Max)}
		}
		return fields
	},
	legal: func(v, _ plan.Values) plan.Values {
		return plan.Values{Min: v1alpha1.LegalProcessingUnits(v.Min), Max: v1alpha1.LegalProcessingUnits(v.Max)}
	},
	check: func(rule *plan.Rule, problems *problem.List) {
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
