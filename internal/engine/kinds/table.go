// Package kinds is the table of the kinds that can be scheduled, each in a file of its own.
// The kinds are not exported, so that other code must ask a kind what to do and cannot test which one it is.
package kinds

import (
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Table lists known kinds. Of several autoscalers on one workload, the one whose kind comes first is written.
type Table []*object.Kind

// Builtin are the kinds that Tidetable ships with.
var Builtin = Table{deployment, statefulSet, scaledObject, federatedHPA, hpa, cronJob, nodePool, spannerAutoscaler}

// Get returns a kind, or nil if it is not in the table.
func (t Table) Get(gk schema.GroupKind) *object.Kind {
	return lo.FindOrElse(t, nil, func(k *object.Kind) bool { return k.Kind == gk.Kind && k.Group == gk.Group })
}

// Named returns the kind of that name, in whichever group, or nil.
func (t Table) Named(name string) *object.Kind {
	return lo.FindOrElse(t, nil, func(k *object.Kind) bool { return k.Kind == name })
}

// ShortNamed returns the kind that kubectl knows by that short name, or nil.
func (t Table) ShortNamed(name string) *object.Kind {
	return lo.FindOrElse(t, nil, func(k *object.Kind) bool { return name != "" && k.ShortName == name })
}

// GetOrScalable is Get, but takes a kind that is not in the table for a workload with a /scale subresource.
func (t Table) GetOrScalable(gk schema.GroupKind) *object.Kind {
	if kind := t.Get(gk); kind != nil {
		return kind
	}
	return Scalable(gk.WithVersion(""), "", nil)
}

// ClusterScoped reports whether a kind is in the table, and in no namespace.
func (t Table) ClusterScoped(gk schema.GroupKind) bool {
	kind := t.Get(gk)
	return kind != nil && kind.ClusterScoped
}

// Ref names the object that a record or a source in the namespace refers to.
func (t Table) Ref(namespace string, ref v1alpha1.ObjectRef) object.Ref {
	gk := object.GroupKindOf(ref)
	if t.ClusterScoped(gk) {
		namespace = ""
	}
	return object.Ref{GroupKind: gk, Namespace: namespace, Name: ref.Name}
}
