package importer

import (
	"strconv"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
)

const kedaForceActivation = "autoscaling.keda.sh/force-activation"

// kedaAnnotations also has those that only concern the HPA's owner and labels.
var kedaAnnotations = []string{
	kinds.KEDAPaused, kinds.KEDAPausedReplicas, kinds.KEDAPausedScaleIn, kinds.KEDAPausedScaleOut, kedaForceActivation,
	"scaledobject.keda.sh/transfer-hpa-ownership", "scaledobject.keda.sh/hpa-excluded-labels", "validations.keda.sh/hpa-ownership",
}

// pausedOneWay returns the annotation that lets a count change in one direction only, or "".
func pausedOneWay(annotations map[string]string) string {
	for _, name := range []string{kinds.KEDAPausedScaleIn, kinds.KEDAPausedScaleOut} {
		if kinds.KEDASwitchedOn(annotations, name) {
			return name
		}
	}
	return ""
}

// pausedReplicas returns the count at which someone paused a ScaledObject. A downscaler pauses it too, and saves that count, or -1 for none.
func pausedReplicas(annotations map[string]string) (count string, paused bool) {
	count, paused = annotations[kinds.KEDAPausedReplicas]
	if saved, err := strconv.Atoi(annotations[downscalerPrefix+keyOriginal]); paused && err == nil {
		return strconv.Itoa(saved), saved >= 0
	}
	return count, paused
}

// keepPause carries over what someone set by hand with KEDA's annotations.
func (c *conversion) keepPause(sb *scheduleBuilder, object *kubeObject[scaledObjectSpec]) {
	doc, annotations := sb.importedFrom[0], object.Metadata.Annotations
	if kinds.KEDASwitchedOn(annotations, kedaForceActivation) && sb.Default != nil && object.Spec.cools() {
		at := annotationOf(doc, kedaForceActivation)
		sb.addRule(at, v1alpha1.Rule{Name: "force-activation", Set: object.Spec.settings(object.Spec.lowestActive())})
		c.warn(at, "activation is forced, so the rule force-activation keeps the count at %d or more; delete the rule to end that", object.Spec.lowestActive())
	}

	text, atCount := pausedReplicas(annotations)
	if !atCount && !kinds.KEDASwitchedOn(annotations, kinds.KEDAPaused) {
		return
	}
	at := annotationOf(doc, kinds.KEDAPaused)
	if atCount {
		at = annotationOf(doc, kinds.KEDAPausedReplicas)
	}
	switch count, err := strconv.ParseUint(text, 10, 31); {
	case !object.Spec.onlyCron():
		c.warn(at, "the ScaledObject stays paused, so its Schedule changes no count until you remove this annotation")
	case atCount && err == nil:
		sb.addRule(at, v1alpha1.Rule{Name: "paused", Set: v1alpha1.Settings{Replicas: new(int32(count))}, Priority: 1})
		c.warn(at, "the ScaledObject is paused, so the rule paused holds the count at %d; delete the rule to resume", count)
	default:
		sb.Suspend = true
		c.warn(at, "the ScaledObject is paused, so its Schedule has suspend: true and the count stays as it is")
	}
}
