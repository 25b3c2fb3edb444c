package kinds

import (
	"cmp"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// spannerAutoscaler has no workload, and cannot sleep.
var spannerAutoscaler = addition{
	kind: v1alpha1.GroupVersion.WithKind(v1alpha1.KindSpannerAutoscaler).GroupKind(), fixed: true,
	storedNames: map[string]string{"spec.processingUnits.min": "min", "spec.processingUnits.max": "max"},
	complete: func(kind *object.Kind) {
		kind.NewTyped = func() object.Raw { return &v1alpha1.SpannerAutoscaler{} }
		kind.ReadyTimeout, kind.CheckRule = 2*time.Hour, checkUnits
		kind.Normalize = func(v, _ plan.Values) plan.Values { return legalUnits(v) }
		kind.Advise = adviseManaged
		alsoRead(kind, func(o *object.Object, raw object.Raw) {
			if managed := meta.FindStatusCondition(raw.(*v1alpha1.SpannerAutoscaler).Status.Conditions, v1alpha1.ConditionManagedAutoscaler); managed != nil {
				o.Details = object.Fields{{Name: managed.Type, Value: managed.Reason}}
			}
		})
		accepts, write := kind.Accepts, kind.Fields
		kind.Accepts = func(f object.Field) bool { return f.Value != "" && accepts(f) }
		kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
			return write(withOriginalUnits(v, kind.Values(original)), original)
		}
	},
}

func legalUnits(v plan.Values) plan.Values {
	return plan.Values{Min: v1alpha1.LegalProcessingUnits(v.Min), Max: v1alpha1.LegalProcessingUnits(v.Max)}
}

// withOriginalUnits keeps an original that rounds to the planned size, unless it lies below the other bound.
func withOriginalUnits(v, original plan.Values) plan.Values {
	rounded := legalUnits(original)
	kept := plan.Values{Min: lo.Ternary(rounded.Min == v.Min, original.Min, v.Min), Max: lo.Ternary(rounded.Max == v.Max, original.Max, v.Max)}
	return lo.Ternary(kept.Min > kept.Max, v, kept)
}

func checkUnits(rule *plan.Rule, problems *problem.List) {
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
}

// adviseManaged warns of the bounds that Google's managed autoscaler will not keep. Only the status tells that it is on.
func adviseManaged(o *object.Object, _ object.Fields, rules []*plan.Rule, problems *problem.List) {
	managed := o.Details.Get(v1alpha1.ConditionManagedAutoscaler).Value
	if managed == "" {
		return
	}
	for _, rule := range rules {
		if most := cmp.Or(rule.Set.Max, rule.Set.Replicas); most != nil && v1alpha1.LegalProcessingUnits(*most) < v1alpha1.NodeProcessingUnits {
			problems.Warn(rule.SetPath(), "the instance of %s has Google's managed autoscaler, which keeps at least 1000 processing units; write 1000, not %d",
				o.Ref().Qualified(), *most)
		}
	}
	if managed == v1alpha1.ReasonAsymmetricAutoscaling && len(rules) > 0 {
		problems.Warn(rules[0].SetPath(), "the instance of %s has read-only replicas with limits of their own, which no rule moves; remove those limits for the replicas to follow",
			o.Ref().Qualified())
	}
}
