package importer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// downscaleAction is what a downscaler does to an object during its downtime.
type downscaleAction int

const (
	lowerReplicas downscaleAction = iota
	lowerMin
	pauseAtCount
	suspendJobs
	unsupported // something that Tidetable cannot do
)

// downscalerKind is how a downscaler treats one kind.
type downscalerKind struct {
	schema.GroupVersionKind
	action downscaleAction
	// byDefault is true if --include-resources need not name the kind.
	byDefault bool
	// inheritsAnnotations is true if an object's controller copies its own annotations to it, as KEDA does to its HPA.
	inheritsAnnotations bool
	// An autoscaler and its workload are one target, so priorities decide between their rules: a workload at zero
	// switches its HPA off, and a paused ScaledObject its cron triggers.
	// priority is added to every rule, and namedPriority to the downtime of an object that has its own Schedule.
	priority, namedPriority int32
	// replacement, if set, returns what to schedule in place of an object that the import drops.
	replacement func(*manifest.Document) (v1alpha1.Target, bool)
}

// downscalerKinds are those that Tidetable can put to sleep too, and unsupportedKinds are the others.
var downscalerKinds, unsupportedKinds = lo.FilterReject([]*downscalerKind{
	{GroupVersionKind: builtinKind("CronJob"), action: suspendJobs},
	{GroupVersionKind: builtinKind("Deployment"), action: lowerReplicas, byDefault: true},
	{GroupVersionKind: builtinKind("HorizontalPodAutoscaler"), action: lowerMin, inheritsAnnotations: true, priority: selectorPriority - 1},
	{GroupVersionKind: schema.FromAPIVersionAndKind("argoproj.io/v1alpha1", "Rollout"), action: lowerReplicas},
	{GroupVersionKind: scaledObjectKind, action: pauseAtCount, namedPriority: 1, replacement: workloadIfDropped},
	{GroupVersionKind: builtinKind("StatefulSet"), action: lowerReplicas},
	{GroupVersionKind: schema.FromAPIVersionAndKind("apps/v1", "DaemonSet"), action: unsupported},
	{GroupVersionKind: schema.FromAPIVersionAndKind("batch/v1", "Job"), action: unsupported},
	{GroupVersionKind: schema.FromAPIVersionAndKind("policy/v1", "PodDisruptionBudget"), action: unsupported},
	{GroupVersionKind: schema.FromAPIVersionAndKind("zalando.org/v1", "Stack"), action: unsupported},
	{GroupVersionKind: schema.FromAPIVersionAndKind("monitoring.coreos.com/v1", "Prometheus"), action: unsupported},
	{GroupVersionKind: schema.FromAPIVersionAndKind("keda.sh/v1alpha1", "ScaledJob"), action: unsupported},
}, func(kind *downscalerKind, _ int) bool { return kind.action != unsupported })

// annotated is a workload or a Namespace, as a downscaler sees it.
type annotated kubeObject[struct {
	Replicas    *int32 `json:"replicas"`
	MinReplicas *int32 `json:"minReplicas"`
}]

// original is the count, or an HPA's min, while awake.
func (a *annotated) original() int32 {
	if saved, err := strconv.ParseUint(a.Metadata.Annotations[downscalerPrefix+keyOriginal], 10, 31); err == nil {
		return int32(saved)
	}
	return *cmp.Or(a.Spec.Replicas, a.Spec.MinReplicas, new(int32(1)))
}

func fromDownscaler(in *input) []*conversion {
	var docs []*manifest.Document
	kindOf := map[string]*downscalerKind{}
	for _, kind := range downscalerKinds {
		docs = append(docs, in.all(kind.GroupVersionKind)...)
		kindOf[kind.Kind] = kind
	}
	defaults := in.downscalerDefaults()
	namespaces := map[string]*downscaledNamespace{}
	var inOrder []*downscaledNamespace
	readNamespace := func(doc *manifest.Document) {
		if namespaces[doc.Name] == nil && (len(defaults) > 0 || mentions(doc, downscalerPrefix)) {
			namespaces[doc.Name] = in.readNamespace(doc, defaults)
			inOrder = append(inOrder, namespaces[doc.Name])
		}
	}
	for _, doc := range in.all(namespaceKind) {
		readNamespace(doc)
	}
	for i := 0; len(defaults) > 0 && i < len(docs); i++ {
		readNamespace(&manifest.Document{File: docs[i].File, GVK: namespaceKind, Name: in.keyOf(docs[i]).namespace, JSON: []byte("{}")})
	}

	docs = slices.DeleteFunc(docs, func(doc *manifest.Document) bool {
		return !mentions(doc, downscalerPrefix) && namespaces[in.keyOf(doc).namespace] == nil
	})
	conversions := convertEach(in, docs, func(c *conversion, doc *manifest.Document) {
		c.downscaledWorkload(doc, kindOf[doc.GVK.Kind], cmp.Or(namespaces[in.keyOf(doc).namespace], &downscaledNamespace{conversion: &conversion{}}))
	})
	// Namespaces come last, so that nothing sleeps before its exemption is applied.
	for i, c := range conversions {
		if ns := namespaces[in.keyOf(docs[i]).namespace]; ns != nil && c.refused() && ns.selectors[docs[i].GVK.Kind] != nil {
			delete(ns.selectors, docs[i].GVK.Kind)
			ns.refuse(fieldRef{doc: docs[i]}, "until this is fixed, its namespace cannot be imported either")
		}
	}
	for _, ns := range inOrder {
		conversions = append(conversions, ns.finish())
	}
	return append(conversions, in.unsupportedDownscaling()...)
}

// handledKinds are those that the user's downscaler puts to sleep.
func (in *input) handledKinds() []*downscalerKind {
	if len(in.includedKinds) > 0 {
		return in.includedKinds
	}
	return lo.Filter(downscalerKinds, func(kind *downscalerKind, _ int) bool { return kind.byDefault })
}

// readAnnotations returns an object and its own settings.
func (c *conversion) readAnnotations(doc *manifest.Document) (*annotated, scope) {
	var object annotated
	for _, p := range doc.Decode(&object) {
		if strings.Contains(p.Field, downscalerPrefix) {
			c.findings = append(c.findings, manifest.Finding{Document: doc, Problem: p})
		}
	}
	settings := scope{}
	for _, annotation := range slices.Sorted(maps.Keys(object.Metadata.Annotations)) {
		name, ok := strings.CutPrefix(annotation, downscalerPrefix)
		if !ok {
			continue
		}
		s := setting{strings.TrimSpace(object.Metadata.Annotations[annotation]), fieldRef{doc, annotationsPath.Key(annotation)}}
		switch {
		case strings.Count(s.value, ",") >= maxSpans:
			c.refuse(s.at, "lists more than %d time spans; move dates into a Calendar", maxSpans)
		case slices.Contains(readKeys, name):
			settings[name] = s
		case name == "grace-period":
			c.warn(s.at, "not imported: a new workload follows its Schedule at once; `tidetable wake` keeps it up for a while")
		case problem.Closest(name, readKeys) != "":
			c.warn(s.at, "not imported: no downscaler reads it; did you mean %s%s?", downscalerPrefix, problem.Closest(name, readKeys))
		default:
			c.warn(s.at, "not imported: a Schedule has nothing like it")
		}
	}
	return &object, settings
}

func (c *conversion) downscaledWorkload(doc *manifest.Document, kind *downscalerKind, ns *downscaledNamespace) {
	if c.imported(doc) || ns.refused() {
		return
	}
	object, settings := c.readAnnotations(doc)
	saved, at := settings[keyOriginal], fieldRef{doc, annotationsPath}
	delete(settings, keyOriginal)
	// An object that is asleep shows that the downscaler handles its kind.
	handled := slices.Contains(c.handledKinds(), kind) || saved.given()
	controlled := metav1.GetControllerOfNoCopy(&object.Metadata) != nil
	if controlled && kind.inheritsAnnotations {
		c.findings = nil
		return
	}
	if len(settings) == 0 && (ns.done || !handled) {
		return
	}
	if !handled && len(c.includedKinds) > 0 {
		c.warn(at, "not imported: %s is not among --downscaler-kinds", kind.Kind)
		return
	}

	down := ns.downtime
	if len(settings) > 0 {
		down = c.downtimeOf(at, append([]scope{settings}, ns.scopes...)...)
	}
	selected := ns.selectors[kind.Kind] != nil && object.Metadata.Labels[v1alpha1.ExcludeLabel] != "true" && !controlled
	if len(down.windows) == 0 {
		c.warnIfNeverAsleep(settings)
		if saved.given() && !c.alreadySelected(doc, object.Metadata.Labels) {
			c.warn(saved.at, "a downscaler has put this to sleep, but no schedule in the input covers it; "+
				"add its Namespace or --downscaler-default, or wake it by hand")
		}
		if !selected {
			return
		}
	}
	c.addDownscalerSteps(doc, object)
	if selected && reflect.DeepEqual(down, ns.downtime) {
		return
	}

	sb := newSchedule(doc, targetRef{doc.GVK.GroupVersion().String(), kind.Kind, doc.Name}.target())
	if len(down.windows) > 0 {
		if !handled {
			c.warn(at, "a downscaler handles a %s only if its --include-resources says so, and the import assumes that; confirm it with --downscaler-kinds", kind.Kind)
		}
		set, _ := c.sleepSettings(at, kind.action, down, object)
		sb.addDowntime(at, down, set, kind.namedPriority+kind.priority)
	}
	if kind.replacement != nil {
		if target, dropped := kind.replacement(doc); dropped {
			sb.Target = target
		}
	}
	if selected {
		sb.exempt(at, exemptPriority+kind.priority)
	}
	c.addSchedule(sb)
}

// warnIfNeverAsleep warns of time spans that put nothing to sleep, unless another finding says why.
func (c *conversion) warnIfNeverAsleep(settings scope) {
	s := firstGiven(settings[keyUptime], settings[keyDowntime], settings[keyDownPeriod], settings[keyUpPeriod])
	if len(c.findings) == 0 && strings.Contains(s.value, ":") {
		c.warn(s.at, "not imported: an exclusion or force-uptime keeps this up at all times")
	}
}

func (sb *scheduleBuilder) addDowntime(at fieldRef, down downtime, set v1alpha1.Settings, priority int32) {
	for _, w := range down.windows {
		sb.addRule(at, v1alpha1.Rule{Name: "downtime", When: w, Set: set, Priority: priority})
	}
}

// sleepSettings returns the settings that match an action. It fails if they depend on a workload and none is given.
func (c *conversion) sleepSettings(at fieldRef, action downscaleAction, down downtime, workload *annotated) (v1alpha1.Settings, bool) {
	count := down.replicas
	switch {
	case action == suspendJobs:
		return v1alpha1.Settings{SuspendJobs: new(true)}, true
	case workload == nil && (down.percent || action == lowerMin && count > 1):
		return v1alpha1.Settings{}, false
	case down.percent:
		count = int32((int64(workload.original())*int64(count) + 99) / 100)
	}
	switch {
	case action == lowerMin && count > 1:
		return v1alpha1.Settings{Min: new(min(count, workload.original()))}, true
	case action == lowerMin:
		if count == 0 {
			c.warn(at, "a downscaler only lowers an HPA's minReplicas, which cannot be 0; imported as min: 1. For sleep, write replicas: 0")
		}
		return v1alpha1.Settings{Min: new(int32(1))}, true
	case action == pauseAtCount || count == 0:
		return v1alpha1.Settings{Replicas: &count}, true
	}
	return v1alpha1.Settings{Max: &count}, true // a downscaler never raises the count
}

// addDownscalerSteps adds the steps that stop the downscaler and remove its annotations. They stay in Result.Documents,
// since the plan, like the operator, reads the original from original-replicas.
func (c *conversion) addDownscalerSteps(doc *manifest.Document, object *annotated) {
	c.addStep(stopOld, "Stop the downscaler by scaling its own Deployment to 0. Leave every annotation in place: "+
		"downscaler/original-replicas is the only record of a sleeping workload's count.")
	var removals []string
	for _, name := range slices.Sorted(maps.Keys(object.Metadata.Annotations)) {
		if strings.HasPrefix(name, downscalerPrefix) {
			removals = append(removals, name+"-")
		}
	}
	if len(removals) > 0 {
		c.addStep(removeOld, "Remove from Git and from the cluster: %s", c.kubectl("annotate", doc, removals...))
	}
	c.addStep(finish, "Uninstall the downscaler.")
}

func (in *input) unsupportedDownscaling() []*conversion {
	var docs []*manifest.Document
	for _, kind := range unsupportedKinds {
		docs = append(docs, in.pending(kind.GroupVersionKind, downscalerPrefix)...)
	}
	return convertEach(in, docs, func(c *conversion, doc *manifest.Document) {
		object, settings := (&conversion{input: in}).readAnnotations(doc)
		delete(settings, keyExclude)
		if len(settings) > 0 && metav1.GetControllerOfNoCopy(&object.Metadata) == nil {
			c.warn(fieldRef{doc, annotationsPath}, "not imported: Tidetable cannot put a %s to sleep; see that it is awake before the downscaler is stopped", doc.GVK.Kind)
		}
	})
}
