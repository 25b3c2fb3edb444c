package kinds

import (
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const (
	minReplicaCount = "minReplicaCount"
	maxReplicaCount = "maxReplicaCount"
	idleReplicas    = "idleReplicaCount"
	pausedReplicas  = "autoscaling.keda.sh/paused-replicas"
	paused          = "autoscaling.keda.sh/paused"
	kedaDefaultMax  = 100
)

// scaledObject has its bounds moved, and sleeps through KEDA's pause annotation. The HPA that it owns is never written.
var scaledObject = &object.Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"},
	Resource:         "scaledobjects", ShortName: "so", Shape: plan.Bounds, Autoscaler: true,
	Path: func(field string) []string {
		if field == pausedReplicas {
			return []string{"metadata", "annotations", field}
		}
		return inSpec(field)
	},
	Accepts: func(f object.Field) bool {
		return counts(minReplicaCount, maxReplicaCount)(f) || f.Name == pausedReplicas && (f.Value == "" || f.Value[0] == '"')
	},
	ReadFields: func(o *object.Object, raw object.Raw) {
		readFields(o, raw, minReplicaCount, maxReplicaCount, pausedReplicas)
		o.ScaleTarget = scaleTargetRef(raw)
		if n, ok := downscalerOriginal(raw); ok && o.Fields[2].Value != "" {
			pausedAt, _ := strconv.ParseInt(raw.GetAnnotations()[pausedReplicas], 10, 32)
			o.Downscaler = &object.DownscalerState{Field: pausedReplicas, Count: int32(pausedAt), Asleep: int32(pausedAt) == downtimeCount(raw, n)}
			if n >= 0 {
				o.Downscaler.Original = strconv.Quote(strconv.Itoa(int(n)))
			}
		}
		if _, ok, _ := unstructured.NestedInt64(content(raw), "spec", idleReplicas); ok {
			o.Detail = idleReplicas
		}
		if text, ok := raw.GetAnnotations()[paused]; ok {
			if on, err := strconv.ParseBool(text); on || err != nil { // as KEDA reads it
				o.Detail = paused
			}
		}
	},
	Values: func(f object.Fields) plan.Values {
		return plan.Values{Min: f.Int(minReplicaCount, 0), Max: f.Int(maxReplicaCount, kedaDefaultMax)}
	},
	Fields: func(v plan.Values, original object.Fields) object.Fields {
		if v.Max == 0 {
			return object.Fields{original.Get(minReplicaCount), original.Get(maxReplicaCount), {Name: pausedReplicas, Value: `"0"`}}
		}
		return object.Fields{intOrOriginal(original, minReplicaCount, v.Min, 0), intOrOriginal(original, maxReplicaCount, v.Max, kedaDefaultMax), original.Get(pausedReplicas)}
	},
	Obstacles: func(o *object.Object, original object.Fields) object.Obstacles {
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
	},
}
