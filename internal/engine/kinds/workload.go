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
		defaultTo(kind, object.Field{Name: object.Replicas, Value: "1"})
	},
}

var statefulSet = addition{
	kind: schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"},
	complete: func(kind *object.Kind) {
		kind.NewTyped = func() object.Raw { return &appsv1.StatefulSet{} }
		kind.AlsoIn = []string{"apps.pingcap.com"}
		defaultTo(kind, object.Field{Name: object.Replicas, Value: "1"})
	},
}

// defaultTo reads a manifest that leaves a field out as the API server would default it.
func defaultTo(kind *object.Kind, field object.Field) {
	alsoRead(kind, func(o *object.Object, _ object.Raw) {
		if o.Fields.Has(field.Name) && o.Fields.Get(field.Name).Value == "" {
			o.Fields = o.Fields.With(field)
		}
	})
}
