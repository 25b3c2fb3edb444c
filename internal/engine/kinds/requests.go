package kinds

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/savings"
)

var podSpecPath = object.PathOf("spec", "template", "spec")

// requestsOf returns what each replica of an object requests, or nil if it has no count or no pod template.
func requestsOf(o *object.Object, raw object.Raw) *savings.Resources {
	spec := &corev1.PodSpec{}
	switch workload := raw.(type) {
	case *appsv1.Deployment:
		spec = &workload.Spec.Template.Spec
	case *appsv1.StatefulSet:
		spec = &workload.Spec.Template.Spec
	default:
		if !o.Shape.Has(plan.Count) || json.Unmarshal([]byte(podSpecPath.Read(object.Content(raw))), spec) != nil {
			return nil
		}
	}
	if len(spec.Containers) == 0 {
		return nil
	}
	return new(savings.Requests(spec))
}
