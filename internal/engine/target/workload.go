package target

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/plan"
)

// Replicas is a workload's one field.
const Replicas = "replicas"

const deletesVolumes = "scaling it down deletes volumes, since its persistentVolumeClaimRetentionPolicy.whenScaled is Delete; set that to Retain"

// Deployment is scaled through /scale.
var Deployment = builtIn("Deployment", "deployments", func(o *Object, d *appsv1.Deployment) *int32 {
	o.Ready = d.Status.ReadyReplicas
	return d.Spec.Replicas
})

// StatefulSet is scaled through /scale.
var StatefulSet = builtIn("StatefulSet", "statefulsets", func(o *Object, s *appsv1.StatefulSet) *int32 {
	o.Ready = s.Status.ReadyReplicas
	if policy := s.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		o.Guard = deletesVolumes
	}
	return s.Spec.Replicas
})

func builtIn[T any, P interface {
	*T
	Raw
}](name, resource string, read func(*Object, P) (replicas *int32)) *Kind {
	kind := workload(appsv1.SchemeGroupVersion.WithKind(name), resource, inSpec(Replicas))
	kind.typed = func() Raw { return P(new(T)) }
	kind.read = func(o *Object, raw Raw) {
		replicas := cmp.Or(read(o, raw.(P)), new(int32(1))) // as the API server would default it
		o.Fields = Fields{numberField(Replicas, replicas)}
		o.readSavedCount(raw, 0)
	}
	return kind
}

// Scalable is the adapter for any other kind with a /scale subresource. Its CRD, if there is one at hand, says where the counts are.
func Scalable(gvk schema.GroupVersionKind, resource string, crd *apiextensionsv1.CustomResourceDefinition) *Kind {
	wanted, ready := inSpec(Replicas), []string{"status", "readyReplicas"}
	if crd != nil {
		for _, version := range crd.Spec.Versions {
			if version.Name != gvk.Version || version.Subresources == nil || version.Subresources.Scale == nil {
				continue
			}
			split := func(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }
			wanted = split(version.Subresources.Scale.SpecReplicasPath)
			if s := version.Schema; s == nil || s.OpenAPIV3Schema == nil || s.OpenAPIV3Schema.Properties["status"].Properties["readyReplicas"].Type == "" {
				ready = split(version.Subresources.Scale.StatusReplicasPath)
			}
		}
	}
	kind := workload(gvk, resource, wanted)
	kind.read = func(o *Object, raw Raw) {
		o.readFields(raw, Replicas)
		n, _, _ := unstructured.NestedInt64(content(raw), ready...)
		o.Ready = int32(n)
		if valueAt(content(raw), []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}) == `"Delete"` {
			o.Guard = deletesVolumes // other projects' StatefulSets have the field too
		}
		o.readSavedCount(raw, 0)
	}
	return kind
}

func workload(gvk schema.GroupVersionKind, resource string, path []string) *Kind {
	return &Kind{
		GroupVersionKind: gvk, Resource: resource, Shape: plan.Count,
		paths:   func(string) []string { return path },
		accepts: func(f Field) bool { return f.Value != "" && counts(Replicas)(f) },
		values: func(f Fields) plan.Values {
			n := f.number(Replicas, 1)
			return plan.Values{Min: n, Max: n}
		},
		fields: func(v plan.Values, _ Fields) Fields { return Fields{numberField(Replicas, &v.Min)} },
	}
}
