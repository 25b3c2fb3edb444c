package kinds

import (
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const (
	idleReplicas   = "idleReplicaCount"
	pausedReplicas = "autoscaling.keda.sh/paused-replicas"
	paused         = "autoscaling.keda.sh/paused"
)

// scaledObject sleeps through KEDA's pause annotation. Someone else's pause is an obstacle, and no rule ends it.
var scaledObject = addition{
	kind: schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}, fixed: true,
	storedNames: map[string]string{
		"spec.minReplicaCount": "minReplicaCount", "spec.maxReplicaCount": "maxReplicaCount", "metadata.annotations[" + pausedReplicas + "]": pausedReplicas,
	},
	complete: func(kind *object.Kind) {
		makeAutoscaler(kind)
		alsoRead(kind, readKEDADetail)
		kind.Obstacles = kedaObstacles
		read, write, unpaused := kind.Values, kind.Fields, object.Field{Name: pausedReplicas}
		kind.Values = func(f object.Fields) plan.Values { return read(f.With(unpaused)) }
		kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
			fields := write(v, original.With(unpaused))
			if v.Max > 0 {
				return fields.With(original.Get(pausedReplicas))
			}
			return fields
		}
	},
}

func readKEDADetail(o *object.Object, raw object.Raw) {
	if object.PathOf("spec", idleReplicas).Read(object.Content(raw)) != "" {
		o.Detail = idleReplicas
	}
	if text, ok := raw.GetAnnotations()[paused]; ok {
		if on, err := strconv.ParseBool(text); on || err != nil { // as KEDA reads it
			o.Detail = paused
		}
	}
}

func kedaObstacles(o *object.Object, original object.Fields) object.Obstacles {
	pausedBy := func(annotation string) object.Obstacles {
		message := "someone paused it, so its bounds do nothing; remove the annotation " + annotation
		return object.Obstacles{Sleep: message, Min: message}
	}
	switch {
	case original.Get(pausedReplicas).Value != "":
		return pausedBy(pausedReplicas)
	case o.Detail == paused:
		return pausedBy(paused)
	case o.Detail == idleReplicas:
		return object.Obstacles{Min: "while no trigger is active KEDA keeps the workload at idleReplicaCount, below any min; remove spec.idleReplicaCount"}
	}
	return object.Obstacles{}
}
