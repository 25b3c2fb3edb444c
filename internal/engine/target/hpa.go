package target

import (
	"cmp"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const minReplicas, maxReplicas = "minReplicas", "maxReplicas"

// HPA has its bounds moved. It cannot sleep itself, but stays off while its workload is at zero.
var HPA = horizontal(autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"), "horizontalpodautoscalers",
	func() Raw { return &autoscalingv2.HorizontalPodAutoscaler{} },
	func(o *Object, raw Raw) {
		spec := &raw.(*autoscalingv2.HorizontalPodAutoscaler).Spec
		o.Fields = Fields{numberField(minReplicas, spec.MinReplicas), numberField(maxReplicas, &spec.MaxReplicas)}
		o.Governs = governed(spec.ScaleTargetRef.APIVersion, spec.ScaleTargetRef.Kind, spec.ScaleTargetRef.Name)
		if o.Labels["app.kubernetes.io/managed-by"] == "keda-operator" { // a restored backup has no ownerReferences
			o.Controller = ScaledObject.Kind
		}
		o.readSavedCount(raw, 1)
	})

// FederatedHPA is Karmada's HPA.
var FederatedHPA = horizontal(schema.GroupVersionKind{Group: "autoscaling.karmada.io", Version: "v1alpha1", Kind: "FederatedHPA"}, "federatedhpas",
	nil,
	func(o *Object, raw Raw) {
		o.readFields(raw, minReplicas, maxReplicas)
		o.Governs = scaleTargetRef(raw)
	})

func horizontal(gvk schema.GroupVersionKind, resource string, typed func() Raw, read func(*Object, Raw)) *Kind {
	return &Kind{
		GroupVersionKind: gvk, Resource: resource, Shape: plan.Bounds, Autoscaler: true,
		typed: typed, read: read, paths: inSpec, accepts: counts(minReplicas, maxReplicas), offAtZero: true,
		values: func(f Fields) plan.Values {
			return plan.Values{Min: f.number(minReplicas, 1), Max: f.number(maxReplicas, 1)}
		},
		fields: func(v plan.Values, original Fields) Fields {
			if v.Max == 0 {
				return original
			}
			return Fields{original.spell(minReplicas, v.Min, 1), original.spell(maxReplicas, v.Max, 1)}
		},
		legal: func(v, original plan.Values) plan.Values {
			if v.Max > 0 && v.Min == 0 { // only an HPA that already scales to zero may do so
				v.Min = min(1, original.Min)
			}
			return v
		},
	}
}

func scaleTargetRef(raw Raw) *v1alpha1.ObjectRef {
	text := func(key string) string {
		s, _, _ := unstructured.NestedString(content(raw), "spec", "scaleTargetRef", key)
		return s
	}
	return governed(text("apiVersion"), text("kind"), text("name"))
}

func governed(apiVersion, kind, name string) *v1alpha1.ObjectRef {
	return &v1alpha1.ObjectRef{APIVersion: cmp.Or(apiVersion, "apps/v1"), Kind: cmp.Or(kind, "Deployment"), Name: name}
}
