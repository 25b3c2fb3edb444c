package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
)

const (
	kedaDefaultMax  = 100
	kedaDefaultKind = "Deployment"
)

var scaledObjectKind = kinds.Builtin.Named("ScaledObject").GroupVersionKind

type scaledObjectSpec struct {
	ScaleTargetRef struct {
		targetRef              `json:",inline"`
		EnvSourceContainerName string `json:"envSourceContainerName"` // means nothing to a cron trigger
	} `json:"scaleTargetRef"`
	IdleReplicaCount      *int32          `json:"idleReplicaCount"`
	MinReplicaCount       int32           `json:"minReplicaCount"`
	MaxReplicaCount       *int32          `json:"maxReplicaCount"`
	PollingInterval       *int32          `json:"pollingInterval"`
	CooldownPeriod        *int32          `json:"cooldownPeriod"`
	InitialCooldownPeriod *int32          `json:"initialCooldownPeriod"`
	Advanced              kedaAdvanced    `json:"advanced"`
	Fallback              json.RawMessage `json:"fallback"`
	Triggers              []kedaTrigger   `json:"triggers"`
}

type kedaAdvanced struct {
	HPAConfig *struct {
		Name     string `json:"name"`
		Behavior struct {
			ScaleUp   autoscalingv2.HPAScalingRules `json:"scaleUp"`
			ScaleDown autoscalingv2.HPAScalingRules `json:"scaleDown"`
		} `json:"behavior"`
	} `json:"horizontalPodAutoscalerConfig"`
	RestoreToOriginalReplicaCount *bool                      `json:"restoreToOriginalReplicaCount"`
	ScalingModifiers              map[string]json.RawMessage `json:"scalingModifiers"`
}

type kedaTrigger struct {
	Type              string                     `json:"type"`
	Name              string                     `json:"name"`
	Metadata          map[string]json.RawMessage `json:"metadata"`
	MetricType        string                     `json:"metricType"`
	UseCachedMetrics  bool                       `json:"useCachedMetrics"`
	AuthenticationRef json.RawMessage            `json:"authenticationRef"`
}

func (t kedaTrigger) isCron() bool { return t.Type == "cron" }

// value returns a metadata entry, also a number that was written without its quotes.
func (t kedaTrigger) value(name string) string {
	var text string
	if json.Unmarshal(t.Metadata[name], &text) != nil {
		text = string(t.Metadata[name])
	}
	return strings.TrimSpace(text)
}

// onlyCron reports whether the ScaledObject does nothing more once its cron triggers are imported.
func (s *scaledObjectSpec) onlyCron() bool {
	return len(s.Triggers) > 0 && len(s.Advanced.ScalingModifiers) == 0 && lo.EveryBy(s.Triggers, kedaTrigger.isCron)
}

// onlyResources reports whether only a cron trigger can wake the workload, since cpu and memory cannot.
func (s *scaledObjectSpec) onlyResources() bool {
	return lo.EveryBy(s.Triggers, func(t kedaTrigger) bool { return t.isCron() || t.Type == "cpu" || t.Type == "memory" })
}

// settings give a count to the workload, or a floor to a ScaledObject that stays.
func (s *scaledObjectSpec) settings(count int32) v1alpha1.Settings {
	if s.onlyCron() {
		return v1alpha1.Settings{Replicas: &count}
	}
	return v1alpha1.Settings{Min: &count}
}

// base is the count while no trigger is active.
func (s *scaledObjectSpec) base() int32 { return *cmp.Or(s.IdleReplicaCount, &s.MinReplicaCount) }

// workloadIfDropped returns a ScaledObject's workload, and whether the import drops the ScaledObject.
func workloadIfDropped(doc *manifest.Document) (v1alpha1.Target, bool) {
	var object kubeObject[scaledObjectSpec]
	doc.Decode(&object)
	return object.Spec.ScaleTargetRef.target(), object.Spec.onlyCron() && pausedOneWay(object.Metadata.Annotations) == ""
}

func fromKEDA(in *input) []*conversion {
	return convertEach(in, in.pending(scaledObjectKind, `"cron"`), (*conversion).keda)
}

func (c *conversion) keda(doc *manifest.Document) {
	object, ok := decode[scaledObjectSpec](c, doc, kedaAnnotations...)
	spec := &object.Spec
	if !slices.ContainsFunc(spec.Triggers, kedaTrigger.isCron) {
		c.findings = nil
		return
	}
	if !ok {
		return
	}
	if len(spec.Advanced.ScalingModifiers) > 0 {
		c.warn(specOf(doc).child("advanced", "scalingModifiers"), "the ScaledObject is not imported: its formula decides what a cron trigger means; "+
			"take the trigger out of the formula, and write a Schedule for it")
		return
	}
	if name := pausedOneWay(object.Metadata.Annotations); name != "" {
		c.warn(annotationOf(doc, name), "the ScaledObject is not imported: a Schedule would scale both ways, and so end this pause; "+
			"import it once the annotation is removed")
		return
	}

	workload := spec.ScaleTargetRef.target()
	sb := newSchedule(doc, workload)
	var windows []cronWindow
	for i, trigger := range spec.Triggers {
		if trigger.isCron() {
			w := c.cronTrigger(specOf(doc).child("triggers").index(i), trigger, spec)
			sb.addRule(w.origin, v1alpha1.Rule{Name: cmp.Or(trigger.Name, "cron"), When: when(c.simplify(w.span)), Set: spec.settings(w.count)})
			windows = append(windows, w)
		}
	}
	c.bridgeGaps(sb, spec, windows)
	c.warnOfCooldown(specOf(doc), spec)
	if spec.onlyCron() {
		sb.Default = &v1alpha1.Settings{Replicas: new(spec.base())}
		c.warnOfScale(specOf(doc).child("scaleTargetRef"), workload)
		c.dropScaledObject(doc, spec)
	} else {
		sb.Target, sb.workload = v1alpha1.Target{Kind: scaledObjectKind.Kind, Name: doc.Name}, &workload
		c.keepScaledObject(sb, spec)
	}
	c.keepPause(sb, object)
	c.addSchedule(sb)
}

func (c *conversion) cronTrigger(at fieldRef, trigger kedaTrigger, spec *scaledObjectSpec) cronWindow {
	if trigger.MetricType != "" && trigger.MetricType != "AverageValue" {
		c.warn(at.child("metricType"), "not imported: desiredReplicas is read as a count of replicas")
	}
	at = at.child("metadata")
	keys := []string{"timezone", "start", "end", "desiredReplicas"}
	for _, name := range slices.Sorted(maps.Keys(trigger.Metadata)) {
		if !slices.Contains(keys, name) {
			c.warn(at.child(name), "not imported: a cron trigger has only %s", strings.Join(keys, ", "))
		}
	}
	if i := slices.IndexFunc(keys, func(name string) bool { return trigger.value(name) == "" }); i >= 0 {
		c.refuse(at.child(keys[i]), `is missing; a cron trigger is written {timezone: UTC, start: "0 8 * * *", end: "0 18 * * *", desiredReplicas: "3"}`)
		return cronWindow{origin: at}
	}
	desired, err := strconv.ParseInt(trigger.value("desiredReplicas"), 10, 32)
	if err != nil || desired < 1 {
		c.refuse(at.child("desiredReplicas"), `KEDA refuses %q; write a count from "1" up, and minReplicaCount: 0 for the time outside`, trigger.value("desiredReplicas"))
		return cronWindow{origin: at}
	}
	count := min(max(int32(desired), spec.MinReplicaCount), *cmp.Or(spec.MaxReplicaCount, new(int32(kedaDefaultMax))))
	if count != int32(desired) {
		c.warn(at.child("desiredReplicas"), "%d lies outside minReplicaCount and maxReplicaCount, so KEDA gave %d; so does the Schedule", desired, count)
	}

	span := v1alpha1.Span{Start: trigger.value("start"), End: trigger.value("end"), TimeZone: c.zone(at.child("timezone"), trigger.value("timezone"))}
	for _, name := range []string{"start", "end"} {
		if _, err := parseRobfigCron(trigger.value(name)); err != nil || strings.HasPrefix(trigger.value(name), "@") {
			c.checkCron(at.child(name), trigger.value(name))
			c.warn(at.child(name), "KEDA cannot read %q, so the trigger never worked; from now on it does", trigger.value(name))
		}
	}
	if !c.cronsAlternate(span.Start, span.End) {
		c.warn(at.child("end"), "start and end do not alternate, so KEDA, which looks at the next of each, was active at other times than written; "+
			"the Schedule runs from each start to the next end")
	}
	return cronWindow{at, span, count}
}

// dropScaledObject warns of each field that goes away with the ScaledObject.
func (c *conversion) dropScaledObject(doc *manifest.Document, spec *scaledObjectSpec) {
	at := specOf(doc)
	if spec.PollingInterval != nil {
		c.warn(at.child("pollingInterval"), "not imported: a window starts on time, without polling")
	}
	if spec.Fallback != nil {
		c.warn(at.child("fallback"), "not imported: a Schedule has no metric that could fail")
	}
	if spec.Advanced.HPAConfig != nil {
		c.warn(at.child("advanced", "horizontalPodAutoscalerConfig"), "not imported: there is no HPA any more; for a gradual change, use lead or linger with ramp: true")
	}
	if restore := spec.Advanced.RestoreToOriginalReplicaCount; restore != nil {
		c.warn(at.child("advanced", "restoreToOriginalReplicaCount"), "not imported: deleting a Schedule always gives back the count that Tidetable first saw")
		if *restore {
			c.addStep(prepare, "Keep KEDA from resetting the count at the switch: %s",
				c.kubectl("patch", doc, "--type=merge", "--patch", `{"spec":{"advanced":{"restoreToOriginalReplicaCount":false}}}`))
		}
	}
	c.remove(doc, removeOld)
}

// keepScaledObject takes the cron triggers out, and the fields that KEDA would then refuse, or that would work against the Schedule.
func (c *conversion) keepScaledObject(sb *scheduleBuilder, spec *scaledObjectSpec) {
	at := specOf(sb.importedFrom[0])
	onlyResources := spec.onlyResources()
	c.edit(at.doc, func(edited map[string]any) {
		triggers, _ := edited["triggers"].([]any)
		edited["triggers"] = slices.DeleteFunc(triggers, func(trigger any) bool { return textAt(trigger, "type") == "cron" })
		delete(edited, "idleReplicaCount")
		switch {
		case onlyResources && spec.base() == 0:
			edited["minReplicaCount"] = spec.lowestActive()
			sb.Default = &v1alpha1.Settings{Replicas: new(int32(0))}
			c.warn(at.child("minReplicaCount"), "KEDA cannot scale to zero on cpu or memory alone, so the ScaledObject gets minReplicaCount: %d "+
				"and no idleReplicaCount, and the Schedule's default puts the workload to sleep", edited["minReplicaCount"])
		case spec.IdleReplicaCount != nil:
			c.warn(at.child("idleReplicaCount"), "removed, since KEDA would keep an idle workload below the Schedule's floor; "+
				"it now idles at minReplicaCount, which you may lower to %d", *spec.IdleReplicaCount)
		}
		if onlyResources && spec.Fallback != nil {
			delete(edited, "fallback")
			c.warn(at.child("fallback"), "removed, since KEDA refuses it with only cpu and memory triggers")
		}
	})
}
