package kinds

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	idleReplicas = "idleReplicaCount"
	// onlyResourceTriggers is the detail of one whose triggers are all cpu or memory.
	onlyResourceTriggers = "triggers"
)

// KEDA's annotations that pause a ScaledObject.
const (
	KEDAPausedReplicas = "autoscaling.keda.sh/paused-replicas"
	KEDAPaused         = "autoscaling.keda.sh/paused"
	KEDAPausedScaleIn  = "autoscaling.keda.sh/paused-scale-in"
	KEDAPausedScaleOut = "autoscaling.keda.sh/paused-scale-out"
)

// KEDASwitchedOn reads an annotation as KEDA does: what is no boolean is true.
func KEDASwitchedOn(annotations map[string]string, name string) bool {
	text, given := annotations[name]
	on, err := strconv.ParseBool(text)
	return given && (on || err != nil)
}

// scaledObject sleeps through KEDA's pause annotation. Someone else's pause is an obstacle, and no rule ends it.
var scaledObject = addition{
	kind: schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}, fixed: true,
	storedNames: map[string]string{
		"spec.minReplicaCount": "minReplicaCount", "spec.maxReplicaCount": "maxReplicaCount", "metadata.annotations[" + KEDAPausedReplicas + "]": KEDAPausedReplicas,
	},
	complete: func(kind *object.Kind) {
		makeAutoscaler(kind)
		alsoRead(kind, readKEDADetails)
		kind.Obstacles, kind.Advise = kedaObstacles, adviseKEDA
		read, write, unpaused := kind.Values, kind.Fields, object.Field{Name: KEDAPausedReplicas}
		kind.Values = func(f object.Fields) plan.Values { return read(f.With(unpaused)) }
		kind.Constrain = constrainKEDA
		kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
			fields := write(v, original.With(unpaused))
			if v.Max > 0 {
				return fields.With(original.Get(KEDAPausedReplicas))
			}
			return fields
		}
	},
}

func readKEDADetails(o *object.Object, raw object.Raw) {
	if idle := object.PathOf("spec", idleReplicas).Read(object.Content(raw)); idle != "" {
		o.Details = append(o.Details, object.Field{Name: idleReplicas, Value: idle})
	}
	if hasOnlyResourceTriggers(raw) {
		o.Details = append(o.Details, object.Field{Name: onlyResourceTriggers})
	}
	annotations := raw.GetAnnotations()
	for _, name := range []string{KEDAPaused, KEDAPausedScaleIn, KEDAPausedScaleOut} {
		if KEDASwitchedOn(annotations, name) {
			o.Details = append(o.Details, object.Field{Name: name})
		}
	}
}

func hasOnlyResourceTriggers(raw object.Raw) bool {
	var triggers []struct{ Type string }
	_ = json.Unmarshal([]byte(object.PathOf("spec", "triggers").Read(object.Content(raw))), &triggers) // anything else is no trigger
	return len(triggers) > 0 && lo.EveryBy(triggers, func(t struct{ Type string }) bool { return t.Type == "cpu" || t.Type == "memory" })
}

func kedaObstacles(o *object.Object, original object.Fields) (obstacles object.Obstacles) {
	const wholly = "it, so its bounds do nothing"
	pausedBy := func(annotation, what string) string {
		return "someone paused " + what + "; remove the annotation " + annotation
	}
	if o.Details.Has(idleReplicas) {
		obstacles.Min = "while no trigger is active KEDA keeps the workload at idleReplicaCount, below any min; remove spec.idleReplicaCount"
	}
	switch {
	case original.Get(KEDAPausedReplicas).Value != "":
		obstacles.Sleep = pausedBy(KEDAPausedReplicas, wholly)
	case o.Details.Has(KEDAPaused):
		obstacles.Sleep = pausedBy(KEDAPaused, wholly)
	case o.Details.Has(KEDAPausedScaleOut):
		obstacles.Sleep = pausedBy(KEDAPausedScaleOut, "its scaling out, so it is neither raised nor put to sleep")
	case o.Details.Has(KEDAPausedScaleIn):
		obstacles.Sleep = pausedBy(KEDAPausedScaleIn, "its scaling in, so it is neither lowered nor put to sleep")
		return obstacles
	}
	obstacles.Min = cmp.Or(obstacles.Sleep, obstacles.Min)
	return obstacles
}

// constrainKEDA keeps the bounds legal. It also keeps them from moving the count in a direction that is paused, as an HPA would let them.
func constrainKEDA(o *object.Object, original object.Fields, v plan.Values) plan.Values {
	own, live := o.Kind.Values(original), o.Kind.Values(o.Fields)
	if v.Max == 0 {
		return lo.Ternary(kedaObstacles(o, original).Sleep == "", v, own)
	}
	if o.Details.Has(KEDAPausedScaleOut) {
		v.Min = min(v.Min, max(own.Min, live.Min))
	}
	if o.Details.Has(KEDAPausedScaleIn) {
		v.Max = max(v.Max, min(own.Max, live.Max))
	}
	least, _ := leastKEDAMin(o, own)
	v.Min, v.Max = max(v.Min, least), max(v.Max, least)
	return v
}

// leastKEDAMin returns the lowest min that KEDA's webhook accepts, and why. An original below that shows that no webhook runs.
func leastKEDAMin(o *object.Object, original plan.Values) (least int32, why string) {
	if idle := o.Details.Int(idleReplicas, 0); idle > 0 {
		least, why = idle+1, "a min must be above idleReplicaCount"
	} else if o.Details.Has(onlyResourceTriggers) {
		least, why = 1, "cpu and memory triggers cannot scale from zero"
	}
	return min(least, original.Min), why
}

func adviseKEDA(o *object.Object, original object.Fields, rules []*plan.Rule, problems *problem.List) {
	least, why := leastKEDAMin(o, o.Kind.Values(original))
	tooLow := func(n *int32) bool { return n != nil && *n < least }
	for _, rule := range rules {
		if !rule.Sleeps() && slices.ContainsFunc([]*int32{rule.Set.Replicas, rule.Set.Min, rule.Set.Max}, tooLow) {
			problems.Warn(rule.SetPath(), "%s keeps a min of %d, since KEDA refuses less: %s; write at least that, or replicas: 0 to sleep",
				o.Ref().Qualified(), least, why)
		}
	}
}
