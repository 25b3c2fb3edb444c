package importer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// unsupportedKinds are those that a downscaler can handle and Tidetable cannot.
var unsupportedKinds = []schema.GroupKind{
	{Group: "apps", Kind: "DaemonSet"}, {Group: "batch", Kind: "Job"}, {Group: "policy", Kind: "PodDisruptionBudget"},
	{Group: "zalando.org", Kind: "Stack"}, {Group: "monitoring.coreos.com", Kind: "Prometheus"}, {Group: "keda.sh", Kind: "ScaledJob"},
}

// annotated is a workload or a Namespace, as a downscaler sees it.
type annotated struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas    *int32 `json:"replicas"`
		MinReplicas *int32 `json:"minReplicas"`
	} `json:"spec"`
}

// original is the count, or an HPA's min, while awake.
func (a *annotated) original() int32 {
	if saved, err := strconv.ParseUint(a.Metadata.Annotations[downscalerPrefix+keyOriginal], 10, 31); err == nil {
		return int32(saved)
	}
	return *cmp.Or(a.Spec.Replicas, a.Spec.MinReplicas, new(int32(1)))
}

func fromDownscaler(in *input) []*change {
	var docs []*manifest.Document
	for _, kind := range slices.Sorted(maps.Keys(scaledKinds)) {
		docs = append(docs, in.all(scaledKinds[kind])...)
	}
	defaults := in.downscalerDefaults()
	namespaces := map[string]*sleepyNamespace{}
	var inOrder []*sleepyNamespace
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
	changes := convertEach(in, docs, func(c *change, doc *manifest.Document) {
		c.downscaledWorkload(doc, cmp.Or(namespaces[in.keyOf(doc).namespace], &sleepyNamespace{change: &change{}}))
	})
	// Namespaces come last, so that nothing sleeps before its exemption is applied.
	for i, c := range changes {
		if ns := namespaces[in.keyOf(docs[i]).namespace]; ns != nil && c.refused() && ns.selectors[docs[i].GVK.Kind] != nil {
			delete(ns.selectors, docs[i].GVK.Kind)
			ns.refuse(place{doc: docs[i]}, "until this is fixed, its namespace cannot be imported either")
		}
	}
	for _, ns := range inOrder {
		changes = append(changes, ns.finish())
	}
	return append(changes, in.unsupportedDownscaling()...)
}

func (in *input) downscaledKinds() []string {
	if len(in.DownscalerKinds) == 0 {
		return []string{kindDeployment}
	}
	return distinct(slices.Clone(in.DownscalerKinds))
}

// readAnnotations returns an object and its own settings.
func (c *change) readAnnotations(doc *manifest.Document) (*annotated, scope) {
	var object annotated
	for _, p := range doc.Decode(&object) {
		if strings.Contains(p.Field, downscalerPrefix) {
			c.findings = append(c.findings, manifest.Finding{Document: doc, Problem: p})
		}
	}
	own := scope{}
	for _, annotation := range slices.Sorted(maps.Keys(object.Metadata.Annotations)) {
		name, ok := strings.CutPrefix(annotation, downscalerPrefix)
		if !ok {
			continue
		}
		s := setting{strings.TrimSpace(object.Metadata.Annotations[annotation]), place{doc, annotationsPath.Key(annotation)}}
		switch {
		case strings.Count(s.value, ",") >= maxSpans:
			c.refuse(s.at, "lists more than %d time spans; move dates into a Calendar", maxSpans)
		case slices.Contains(readKeys, name):
			own[name] = s
		case name == "grace-period":
			c.warn(s.at, "not imported: a new workload follows its Schedule at once; `tidetable wake` keeps it up for a while")
		case problem.Closest(name, readKeys) != "":
			c.warn(s.at, "not imported: no downscaler reads it; did you mean %s%s?", downscalerPrefix, problem.Closest(name, readKeys))
		default:
			c.warn(s.at, "not imported: a Schedule has nothing like it")
		}
	}
	return &object, own
}

func (c *change) downscaledWorkload(doc *manifest.Document, ns *sleepyNamespace) {
	if c.imported(doc) || ns.refused() {
		return
	}
	object, own := c.readAnnotations(doc)
	saved, kind, at := own[keyOriginal], doc.GVK.Kind, place{doc, annotationsPath}
	delete(own, keyOriginal)
	handled := slices.Contains(c.downscaledKinds(), kind)
	if metav1.GetControllerOfNoCopy(&object.Metadata) != nil && kind == kindHPA { // KEDA copies annotations to its HPA
		c.findings = nil
		return
	}
	if len(own) == 0 && ns.done || len(own) == 0 && !handled && !saved.given() {
		return
	}

	if !handled && len(c.DownscalerKinds) > 0 && !saved.given() {
		c.warn(at, "not imported: %s is not among --downscaler-kinds", kind)
		return
	}

	down := ns.downtime
	if len(own) > 0 {
		down = c.downtimeOf(at, append([]scope{own}, ns.scopes...)...)
	}
	selected := ns.selectors[kind] != nil && object.Metadata.Labels[v1alpha1.ExcludeLabel] != "true" && metav1.GetControllerOfNoCopy(&object.Metadata) == nil
	if len(down.windows) == 0 {
		c.warnOfIdle(own)
		if saved.given() && !c.alreadySelected(doc, object.Metadata.Labels) {
			c.warn(saved.at, "a downscaler has put this to sleep, but no schedule in the input covers it; "+
				"add its Namespace or --downscaler-default, or wake it by hand")
		}
		if !selected {
			return
		}
	}
	c.retireAnnotations(doc, object)
	if selected && reflect.DeepEqual(down, ns.downtime) {
		return
	}

	d := newDraft(doc, targetRef{doc.GVK.GroupVersion().String(), kind, doc.Name}.target())
	if len(down.windows) > 0 {
		if !handled && !saved.given() {
			c.warn(at, "a downscaler handles a %s only if its --include-resources says so, and the import assumes that; confirm it with --downscaler-kinds", kind)
		}
		set, _ := c.sleepSettings(at, kind, down, object)
		d.sleep(at, down, set)
	}
	if kind == kindScaledObject {
		d.followScaledObject()
	}
	if selected {
		d.exempt(at)
	}
	d.rankKind(kind)
	c.schedule(d)
}

// warnOfIdle accounts for times that put nothing to sleep, unless the cause has been given.
func (c *change) warnOfIdle(own scope) {
	s := firstGiven(own[keyUptime], own[keyDowntime], own[keyDownPeriod], own[keyUpPeriod])
	if len(c.findings) == 0 && strings.Contains(s.value, ":") {
		c.warn(s.at, "not imported: an exclusion or force-uptime keeps this up at all times")
	}
}

func (d *draft) sleep(at place, down downtime, set v1alpha1.Settings) {
	for _, w := range down.windows {
		d.rule(at, v1alpha1.Rule{Name: "downtime", When: w, Set: set})
	}
}

// rankKind keeps apart the rules of an autoscaler and of its workload, which are one target to Tidetable.
// A workload at zero switches its HPA off, and a paused ScaledObject its cron triggers.
func (d *draft) rankKind(kind string) {
	for i := range d.Rules {
		if rule := &d.Rules[i]; kind == kindHPA {
			rule.Priority += selectorPriority - 1
		} else if kind == kindScaledObject && !rule.Set.Original && d.Target.Name != "" {
			rule.Priority++
		}
	}
}

// followScaledObject aims at the workload if the ScaledObject goes away.
func (d *draft) followScaledObject() {
	var object foreign[scaledObjectSpec]
	d.sources[0].Decode(&object)
	if object.Spec.onlyCron() {
		d.Target = object.Spec.ScaleTargetRef.target()
	}
}

// sleepSettings says what a downscaler does to a kind. It fails if that depends on a workload and none is given.
func (c *change) sleepSettings(at place, kind string, down downtime, workload *annotated) (v1alpha1.Settings, bool) {
	count := down.replicas
	switch {
	case kind == kindCronJob:
		return v1alpha1.Settings{SuspendJobs: new(true)}, true
	case workload == nil && (down.percent || kind == kindHPA && count > 1):
		return v1alpha1.Settings{}, false
	case down.percent:
		count = int32((int64(workload.original())*int64(count) + 99) / 100)
	}
	switch {
	case kind == kindHPA && count > 1:
		return v1alpha1.Settings{Min: new(min(count, workload.original()))}, true
	case kind == kindHPA:
		if count == 0 {
			c.warn(at, "a downscaler only lowers an HPA's minReplicas, which cannot be 0; imported as min: 1. For sleep, write replicas: 0")
		}
		return v1alpha1.Settings{Min: new(int32(1))}, true
	case kind == kindScaledObject || count == 0:
		return v1alpha1.Settings{Replicas: &count}, true
	}
	return v1alpha1.Settings{Max: &count}, true // it only ever lowers
}

// retireAnnotations says how to take the downscaler off an object. Its annotations stay in Result.Documents,
// where original-replicas tells the plan what it tells the operator.
func (c *change) retireAnnotations(doc *manifest.Document, object *annotated) {
	c.step(stopOld, "Stop the downscaler by scaling its own Deployment to 0. Leave every annotation in place: "+
		"downscaler/original-replicas is the only record of a sleeping workload's count.")
	var removals []string
	for _, name := range slices.Sorted(maps.Keys(object.Metadata.Annotations)) {
		if strings.HasPrefix(name, downscalerPrefix) {
			removals = append(removals, name+"-")
		}
	}
	if len(removals) > 0 {
		c.step(removeOld, "Remove from Git and from the cluster: %s", c.kubectl("annotate", doc, removals...))
	}
	c.step(finish, "Uninstall the downscaler.")
}

func (in *input) unsupportedDownscaling() []*change {
	var docs []*manifest.Document
	for _, kind := range unsupportedKinds {
		docs = append(docs, in.pending(kind.WithVersion(""), downscalerPrefix)...)
	}
	return convertEach(in, docs, func(c *change, doc *manifest.Document) {
		object, own := (&change{input: in}).readAnnotations(doc)
		delete(own, keyExclude)
		if len(own) > 0 && metav1.GetControllerOfNoCopy(&object.Metadata) == nil {
			c.warn(place{doc, annotationsPath}, "not imported: Tidetable cannot put a %s to sleep; see that it is awake before the downscaler is stopped", doc.GVK.Kind)
		}
	})
}
