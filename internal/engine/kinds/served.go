package kinds

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Served is a kind as an API server has it.
type Served struct {
	schema.GroupVersionKind
	Resource                string
	ClusterScoped, HasScale bool
	// CRD says where /scale writes. It may be nil.
	CRD *apiextensionsv1.CustomResourceDefinition
}

// Complete adds to a kind of the table what only the API server knows, or says how the two disagree.
func (s Served) Complete(known *object.Kind) (*object.Kind, error) {
	kind := *known
	kind.Version, kind.Resource = s.Version, s.Resource
	if s.HasScale {
		kind.ScalePath, _ = scalePaths(s.Version, s.CRD)
	}
	switch {
	case s.ClusterScoped && !known.ClusterScoped:
		return nil, fmt.Errorf("it is in no namespace, so its TargetKind needs scope: %s", apiextensionsv1.ClusterScoped)
	case !s.ClusterScoped && known.ClusterScoped:
		return nil, fmt.Errorf("it is in a namespace, so its TargetKind needs scope: %s", apiextensionsv1.NamespaceScoped)
	case known.UsesScale() && (!s.HasScale || s.CRD != nil && !slices.Equal(kind.ScalePath, known.ScalePath)):
		return nil, fmt.Errorf("it has no /scale that writes %s; describe it in a TargetKind without count.scale", known.ScalePath)
	}
	return &kind, nil
}

// Scalable describes a kind that is not in the table, and has a /scale subresource. Its CRD may be nil.
func Scalable(gvk schema.GroupVersionKind, resource string, crd *apiextensionsv1.CustomResourceDefinition) *object.Kind {
	replicas, ready := scalePaths(gvk.Version, crd)
	kind := describe(&v1alpha1.TargetKindSpec{
		Count: &v1alpha1.CountField{Field: replicas.String(), Scale: true}, ReadyCount: ready.String(),
		Guards: Builtin.Get(statefulSet.kind).Spec.Guards, // other projects' StatefulSets have the same field
	})
	kind.GroupVersionKind, kind.Resource, kind.Spec = gvk, resource, nil
	return kind
}

func scalePaths(version string, crd *apiextensionsv1.CustomResourceDefinition) (replicas, ready object.Path) {
	replicas, ready = object.PathOf("spec", "replicas"), object.PathOf("status", "readyReplicas")
	if crd == nil {
		return replicas, ready
	}
	parse := func(text string, otherwise object.Path) object.Path {
		if path, err := object.ParsePath(text); err == nil {
			return path
		}
		return otherwise
	}
	for _, v := range crd.Spec.Versions {
		if v.Name != version || v.Subresources == nil || v.Subresources.Scale == nil {
			continue
		}
		replicas = parse(v.Subresources.Scale.SpecReplicasPath, replicas)
		if s := v.Schema; s == nil || s.OpenAPIV3Schema == nil || s.OpenAPIV3Schema.Properties["status"].Properties["readyReplicas"].Type == "" {
			ready = parse(v.Subresources.Scale.StatusReplicasPath, ready)
		}
	}
	return replicas, ready
}

// Undescribed is a kind whose TargetKind is gone. It has no field, and its objects are read only to be released.
func Undescribed(s Served) *object.Kind {
	kind := describe(&v1alpha1.TargetKindSpec{})
	kind.GroupVersionKind, kind.Resource, kind.ClusterScoped, kind.Spec = s.GroupVersionKind, s.Resource, s.ClusterScoped, nil
	alsoRead(kind, func(o *object.Object, _ object.Raw) { o.Skip = "no TargetKind describes its kind" })
	return kind
}
