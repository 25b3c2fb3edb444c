package kinds

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
)

// service sleeps at its default, so a manifest that no longer asks for a load balancer changes nothing that shows.
var service = addition{
	kind:     schema.GroupKind{Kind: "Service"},
	complete: func(kind *object.Kind) { kind.Defaults = object.Fields{{Name: "spec.type", Value: `"ClusterIP"`}} },
}
