package kinds

import (
	"cmp"
	"encoding/json"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

var hpaNames = map[string]string{"spec.minReplicas": "minReplicas", "spec.maxReplicas": "maxReplicas"}

var hpa = addition{
	kind: schema.GroupKind{Group: autoscalingv2.GroupName, Kind: "HorizontalPodAutoscaler"}, storedNames: hpaNames, fixed: true,
	complete: func(kind *object.Kind) {
		completeHPA(kind)
		kind.InEveryCluster, kind.ManagedBy = true, scaledObject.kind
		kind.NewTyped = func() object.Raw { return &autoscalingv2.HorizontalPodAutoscaler{} }
		alsoRead(kind, func(o *object.Object, raw object.Raw) {
			o.ScaledToZero = slices.ContainsFunc(raw.(*autoscalingv2.HorizontalPodAutoscaler).Status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
				return c.Type == autoscalingv2.ScaledToZero && c.Status == corev1.ConditionTrue
			})
			if o.Labels["app.kubernetes.io/managed-by"] == "keda-operator" && !o.Managed() { // a restored backup has no ownerReferences
				o.Controller = &v1alpha1.ObjectRef{Kind: scaledObject.kind.Kind}
			}
		})
	},
}

var federatedHPA = addition{
	kind: schema.GroupKind{Group: "autoscaling.karmada.io", Kind: "FederatedHPA"}, storedNames: hpaNames, fixed: true, complete: completeHPA,
}

// completeHPA is for an autoscaler that cannot sleep itself, but stays off while its workload is at zero.
func completeHPA(kind *object.Kind) {
	makeAutoscaler(kind)
	kind.OffAtZero = true
	write := kind.Fields
	kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
		if v.Max == 0 {
			return original
		}
		return write(v, original)
	}
	kind.Normalize = func(v, original plan.Values) plan.Values {
		if v.Max > 0 && v.Min == 0 { // only an HPA that already scales to zero may do so
			v.Min = min(1, original.Min)
		}
		return v
	}
}

var scaleTargetRef = object.PathOf("spec", "scaleTargetRef")

// makeAutoscaler fills in KEDA's defaults for the workload.
func makeAutoscaler(kind *object.Kind) {
	kind.Autoscaler = true
	alsoRead(kind, func(o *object.Object, raw object.Raw) {
		var ref v1alpha1.ObjectRef
		_ = json.Unmarshal([]byte(scaleTargetRef.Read(object.Content(raw))), &ref) // anything else names no workload
		o.ScaleTarget = &v1alpha1.ObjectRef{APIVersion: cmp.Or(ref.APIVersion, "apps/v1"), Kind: cmp.Or(ref.Kind, deployment.kind.Kind), Name: ref.Name}
	})
}
