package source

import (
	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// NotPermitted returns the kinds that, by a source's status, the operator may not write.
func NotPermitted(obj object.Raw) []string {
	switch s := obj.(type) {
	case *v1alpha1.Schedule:
		return s.Status.Skipped.NotPermitted
	case *v1alpha1.ClusterSchedule:
		return s.Status.Skipped.NotPermitted
	}
	return obj.(*v1alpha1.Override).Status.Skipped.NotPermitted
}
