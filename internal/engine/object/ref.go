package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Ref names an object.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// Qualified is String with the namespace in front.
func (r Ref) Qualified() string {
	if r.Namespace == "" {
		return r.String()
	}
	return r.Namespace + "/" + r.String()
}

// Compare orders by namespace, kind and name.
func (r Ref) Compare(o Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, o.Namespace), cmp.Compare(r.Kind, o.Kind), cmp.Compare(r.Name, o.Name), cmp.Compare(r.Group, o.Group))
}

// GroupKindOf returns the kind that a record or an autoscaler refers to.
func GroupKindOf(ref v1alpha1.ObjectRef) schema.GroupKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
}

// Older reports whether one resourceVersion of an object is known to precede another.
func Older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
