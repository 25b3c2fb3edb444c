package plan

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Values are the fields of a target that rules can set. Limits are shared between copies, and never modified.
type Values struct {
	Min, Max   int32
	Suspended  bool
	Disruption Disruption
	Limits     corev1.ResourceList
}

// Equal reports whether both mean the same.
func (v Values) Equal(o Values) bool {
	return v.Min == o.Min && v.Max == o.Max && v.Suspended == o.Suspended && v.Disruption == o.Disruption &&
		sameLimits(v.Limits, o.Limits)
}

func sameLimits(a, b corev1.ResourceList) bool {
	return len(a) == len(b) && (len(a) == 0 || maps.EqualFunc(a, b, resource.Quantity.Equal))
}

// largerLimits keeps the larger limit of each resource. An absent one is unlimited, and so the largest.
func largerLimits(a, b corev1.ResourceList) corev1.ResourceList {
	var larger corev1.ResourceList
	for name, limit := range a {
		other, limited := b[name]
		if !limited {
			continue
		}
		if other.Cmp(limit) > 0 {
			limit = other
		}
		if larger == nil {
			larger = corev1.ResourceList{}
		}
		larger[name] = limit
	}
	return larger
}
