package target

import (
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

// ScaledObject has its bounds moved, and sleeps through KEDA's pause annotation. The HPA that it owns is never written.
var ScaledObject = &Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"},
	Resource:         "scaledobjects", Shape: plan.Bounds, Autoscaler: true,
	paths: func(field string) []string {
		if field == pausedReplicas {
			return []string{"metadata", "annotations", field}
		}
		return inSpec(field)
	},
	accepts: func(f Field) bool {
		return counts(minReplicaCount, maxReplicaCount)(f) || f.Name == pausedReplicas && (f.Value == "" || f.Value[0] == '"')
	},
	read: func(o *Object, raw Raw) {
		o.readFields(raw, minReplicaCount, maxReplicaCount, pausedReplicas)
		o.Governs = scaleTargetRef(raw)
		if n, ok := savedCount(raw); ok && o.Fields[2].Value != "" {
			pausedAt, _ := strconv.ParseInt(raw.GetAnnotations()[pausedReplicas], 10, 32)
			o.Saved = &Saved{Field: pausedReplicas, Count: int32(pausedAt), InForce: int32(pausedAt) == downtimeCount(raw, n)}
			if n >= 0 {
				o.Saved.Original = strconv.Quote(strconv.Itoa(int(n)))
			}
		}
		if _, ok, _ := unstructured.NestedInt64(content(raw), "spec", idleReplicas); ok {
			o.Caveat = idleReplicas
		}
		if text, ok := raw.GetAnnotations()[paused]; ok {
			if on, err := strconv.ParseBool(text); on || err != nil { // as KEDA reads it
				o.Caveat = paused
			}
		}
	},
	values: func(f Fields) plan.Values {
		return plan.Values{Min: f.number(minReplicaCount, 0), Max: f.number(maxReplicaCount, kedaDefaultMax)}
	},
	fields: func(v plan.Values, original Fields) Fields {
		if v.Max == 0 {
			return Fields{original.Get(minReplicaCount), original.Get(maxReplicaCount), {Name: pausedReplicas, Value: `"0"`}}
		}
		return Fields{original.spell(minReplicaCount, v.Min, 0), original.spell(maxReplicaCount, v.Max, kedaDefaultMax), original.Get(pausedReplicas)}
	},
	hindrances: func(o *Object, original Fields) (sleep, floor string) {
		pause := func(annotation string) string {
			return "someone paused it, so its bounds do nothing; remove the annotation " + annotation
		}
		switch {
		case original.Get(pausedReplicas).Value != "":
			return pause(pausedReplicas), pause(pausedReplicas)
		case o.Caveat == paused:
			return pause(paused), pause(paused)
		case o.Caveat == idleReplicas:
			return "", "while no trigger is active KEDA keeps the workload at idleReplicaCount, below any min; remove spec.idleReplicaCount"
		}
		return "", ""
	},
}
