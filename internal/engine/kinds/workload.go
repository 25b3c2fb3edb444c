package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
)

var deployment = addition{
	kind: schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"},
	complete: func(kind *object.Kind) {
		kind.NewTyped = func() object.Raw { return &appsv1.Deployment{} }
		kind.IsOperator = func(o *object.Object) bool {
			return o.Name == "tidetable" || o.Labels["app.kubernetes.io/name"] == "tidetable"
		}
		kind.Defaults = object.Fields{{Name: object.Replicas, Value: "1"}}
	},
}

var statefulSet = addition{
	kind: schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"},
	complete: func(kind *object.Kind) {
		kind.NewTyped = func() object.Raw { return &appsv1.StatefulSet{} }
		kind.AlsoIn = []string{"apps.pingcap.com"}
		kind.Defaults = object.Fields{{Name: object.Replicas, Value: "1"}}
	},
}
