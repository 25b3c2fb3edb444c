package kinds

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const deletesVolumes = "scaling it down deletes volumes, since its persistentVolumeClaimRetentionPolicy.whenScaled is Delete; set that to Retain"

var deployment = withReplicas(inSpec(object.Replicas), &object.Kind{
	GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("Deployment"),
	Resource:         "deployments", ShortName: "deploy",
	NewTyped: func() object.Raw { return &appsv1.Deployment{} },
	ReadFields: func(o *object.Object, raw object.Raw) {
		d := raw.(*appsv1.Deployment)
		readReplicas(o, raw, d.Spec.Replicas, d.Status.ReadyReplicas)
	},
	IsOperator: func(o *object.Object) bool {
		return o.Name == "tidetable" || o.Labels["app.kubernetes.io/name"] == "tidetable"
	},
})

var statefulSet = withReplicas(inSpec(object.Replicas), &object.Kind{
	GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("StatefulSet"),
	Resource:         "statefulsets", ShortName: "sts", AlsoIn: []string{"apps.kruise.io", "apps.pingcap.com"},
	NewTyped: func() object.Raw { return &appsv1.StatefulSet{} },
	ReadFields: func(o *object.Object, raw object.Raw) {
		s := raw.(*appsv1.StatefulSet)
		readReplicas(o, raw, s.Spec.Replicas, s.Status.ReadyReplicas)
		if policy := s.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			o.Guard = deletesVolumes
		}
	},
})

func readReplicas(o *object.Object, raw object.Raw, replicas *int32, ready int32) {
	replicas = cmp.Or(replicas, new(int32(1))) // as the API server would default it
	o.Fields, o.Ready = object.Fields{intField(object.Replicas, replicas)}, ready
	readDownscalerCount(o, raw, 0)
}

// Scalable describes any other kind with a /scale subresource. Its CRD, which may be nil, says where the counts are.
func Scalable(gvk schema.GroupVersionKind, resource string, crd *apiextensionsv1.CustomResourceDefinition) *object.Kind {
	replicas, ready := scalePaths(gvk.Version, crd)
	return withReplicas(replicas, &object.Kind{
		GroupVersionKind: gvk, Resource: resource,
		ReadFields: func(o *object.Object, raw object.Raw) {
			readFields(o, raw, object.Replicas)
			n, _, _ := unstructured.NestedInt64(content(raw), ready...)
			o.Ready = int32(n)
			if object.ValueAt(content(raw), "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") == `"Delete"` {
				o.Guard = deletesVolumes // other projects' StatefulSets have the field too
			}
			readDownscalerCount(o, raw, 0)
		},
	})
}

func scalePaths(version string, crd *apiextensionsv1.CustomResourceDefinition) (replicas, ready []string) {
	replicas, ready = inSpec(object.Replicas), []string{"status", "readyReplicas"}
	if crd == nil {
		return replicas, ready
	}
	split := func(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }
	for _, v := range crd.Spec.Versions {
		if v.Name != version || v.Subresources == nil || v.Subresources.Scale == nil {
			continue
		}
		replicas = split(v.Subresources.Scale.SpecReplicasPath)
		if s := v.Schema; s == nil || s.OpenAPIV3Schema == nil || s.OpenAPIV3Schema.Properties["status"].Properties["readyReplicas"].Type == "" {
			ready = split(v.Subresources.Scale.StatusReplicasPath)
		}
	}
	return replicas, ready
}

// withReplicas completes a kind whose one field is the count at a path.
func withReplicas(path []string, kind *object.Kind) *object.Kind {
	kind.Shape = plan.Count
	kind.Path = func(string) []string { return path }
	kind.Accepts = func(f object.Field) bool { return f.Value != "" && counts(object.Replicas)(f) }
	kind.Values = func(f object.Fields) plan.Values {
		n := f.Int(object.Replicas, 1)
		return plan.Values{Min: n, Max: n}
	}
	kind.Fields = func(v plan.Values, _ object.Fields) object.Fields {
		return object.Fields{intField(object.Replicas, &v.Min)}
	}
	return kind
}
