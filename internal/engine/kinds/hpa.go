package kinds

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const minReplicas, maxReplicas = "minReplicas", "maxReplicas"

// hpa has its bounds moved. It cannot sleep itself, but stays off while its workload is at zero.
var hpa = withHPABounds(&object.Kind{
	GroupVersionKind: autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"),
	Resource:         "horizontalpodautoscalers", ShortName: "hpa",
	InEveryCluster: true, ManagedBy: scaledObject,
	NewTyped: func() object.Raw { return &autoscalingv2.HorizontalPodAutoscaler{} },
	ReadFields: func(o *object.Object, raw object.Raw) {
		spec := &raw.(*autoscalingv2.HorizontalPodAutoscaler).Spec
		o.Fields = object.Fields{intField(minReplicas, spec.MinReplicas), intField(maxReplicas, &spec.MaxReplicas)}
		o.ScaleTarget = scaleTarget(spec.ScaleTargetRef.APIVersion, spec.ScaleTargetRef.Kind, spec.ScaleTargetRef.Name)
		if o.Labels["app.kubernetes.io/managed-by"] == "keda-operator" { // a restored backup has no ownerReferences
			o.Controller = scaledObject.Kind
		}
		readDownscalerCount(o, raw, 1)
	},
})

// federatedHPA is Karmada's HPA.
var federatedHPA = withHPABounds(&object.Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "autoscaling.karmada.io", Version: "v1alpha1", Kind: "FederatedHPA"},
	Resource:         "federatedhpas", ShortName: "fhpa",
	ReadFields: func(o *object.Object, raw object.Raw) {
		readFields(o, raw, minReplicas, maxReplicas)
		o.ScaleTarget = scaleTargetRef(raw)
	},
})

func withHPABounds(kind *object.Kind) *object.Kind {
	kind.Shape, kind.Autoscaler, kind.OffAtZero = plan.Bounds, true, true
	kind.Path, kind.Accepts = inSpec, counts(minReplicas, maxReplicas)
	kind.Values = func(f object.Fields) plan.Values {
		return plan.Values{Min: f.Int(minReplicas, 1), Max: f.Int(maxReplicas, 1)}
	}
	kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
		if v.Max == 0 {
			return original
		}
		return object.Fields{intOrOriginal(original, minReplicas, v.Min, 1), intOrOriginal(original, maxReplicas, v.Max, 1)}
	}
	kind.Normalize = func(v, original plan.Values) plan.Values {
		if v.Max > 0 && v.Min == 0 { // only an HPA that already scales to zero may do so
			v.Min = min(1, original.Min)
		}
		return v
	}
	return kind
}
