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

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// annotated is a workload or a Namespace, as a downscaler sees it.
type annotated kubeObject[struct {
	Replicas          *int32 `json:"replicas"`
	NumberOfInstances *int32 `json:"numberOfInstances"`
	MinReplicas       *int32 `json:"minReplicas"`
	MinRunners        *int32 `json:"minRunners"`
}]

// original is the count, or the min, while awake.
func (a *annotated) original(whenAbsent int32) int32 {
	if saved, err := strconv.ParseUint(a.Metadata.Annotations[downscalerPrefix+keyOriginal], 10, 31); err == nil {
		return int32(saved)
	}
	return *cmp.Or(a.Spec.Replicas, a.Spec.NumberOfInstances, a.Spec.MinReplicas, a.Spec.MinRunners, &whenAbsent)
}

func fromDownscaler(in *input) []*conversion {
	var docs []*manifest.Document
	for _, kind := range downscalerKinds {
		docs = append(docs, in.all(kind.GroupVersionKind)...)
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
		c.downscaledWorkload(doc, findDownscalerKind(doc.GVK.GroupKind()), cmp.Or(namespaces[in.keyOf(doc).namespace], &downscaledNamespace{conversion: &conversion{}}))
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

// readAnnotations returns an object and its own settings.
func (c *conversion) readAnnotations(doc *manifest.Document) (*annotated, scope) {
	var object annotated
	for _, p := range doc.Decode(&object) {
		if strings.Contains(p.Field, downscalerPrefix) {
			c.findings = append(c.findings, manifest.Finding{Document: doc, Problem: p})
		}
	}
	settings := scope{}
	c.warnOfUnknownAnnotations(doc, object.Metadata.Annotations, strings.TrimSuffix(downscalerPrefix, "/"), downscalerAnnotations)
	for _, annotation := range downscalerAnnotations {
		value, given := object.Metadata.Annotations[annotation]
		if !given {
			continue
		}
		s := setting{strings.TrimSpace(value), annotationOf(doc, annotation)}
		switch name := strings.TrimPrefix(annotation, downscalerPrefix); {
		case strings.Count(s.value, ",") >= maxSpans:
			c.refuse(s.at, "lists more than %d time spans; move dates into a Calendar", maxSpans)
		case name == keyGracePeriod:
			c.warn(s.at, "not imported: a new workload follows its Schedule at once; `tidetable wake` keeps it up for a while")
		case name == keyScaleChildren:
			c.warn(s.at, "not imported: a Schedule changes only its target, so what that owns, such as a CronJob's running Jobs, follows its controller")
		case name != keyOriginalPause:
			settings[name] = s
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
	handled := c.handles(kind, object.Metadata.Annotations) || saved.given()
	controller := metav1.GetControllerOfNoCopy(&object.Metadata)
	if controller != nil && slices.Contains(kind.inheritsFrom, controller.Kind) {
		c.findings = nil
		return
	}
	if len(settings) == 0 && (ns.done || !handled) {
		return
	}
	if !handled && len(c.included) > 0 {
		c.warn(at, "not imported: --downscaler-kinds does not cover this %s", doc.GVK.Kind)
		return
	}
	if len(settings) > 0 && c.followsScaledObject(doc) {
		return
	}

	down := ns.downtime
	if len(settings) > 0 {
		down = c.downtimeOf(at, append([]scope{settings}, ns.scopes...)...)
	}
	if len(down.windows) > 0 && c.leftAlone(doc, kind, object, settings) {
		down = downtime{}
	}
	down = c.downtimeFor(at, kind, down)
	selected := ns.selectors[doc.GVK.Kind] != nil && object.Metadata.Labels[v1alpha1.ExcludeLabel] != "true" && controller == nil
	c.warnIfCannotWake(doc, kind, saved)
	if len(down.windows) == 0 {
		c.warnIfNeverAsleep(settings)
		if !c.alreadySelected(doc, object.Metadata.Labels) {
			c.warnIfLeftAsleep(saved)
		}
		if !selected {
			return
		}
	}
	c.addDownscalerSteps(doc, object)
	if selected && reflect.DeepEqual(down, ns.downtime) {
		return
	}

	sb := newSchedule(doc, targetOf(kind.Kind, doc.Name))
	if len(down.windows) > 0 {
		if !handled {
			c.warn(at, "a downscaler handles a %s only if its --include-resources says so, and the import assumes that; confirm it with --downscaler-kinds", doc.GVK.Kind)
		}
		set, _ := c.sleepSettings(at, kind, down, object)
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

// downtimeFor returns no downtime where the user's downscaler leaves a kind awake, and warns of a count that the kind cannot take.
func (c *conversion) downtimeFor(at fieldRef, kind *downscalerKind, down downtime) downtime {
	switch name := kind.Kind.Kind; {
	case len(down.windows) == 0:
	case kind.goOnly && c.Downscaler == Python:
		c.warn(at, "not imported: %s handles no %s; if you run %s, pass --downscaler go", Python.tool(), name, Go.tool())
		return downtime{}
	case down.replicas == 0 || kind.Shape.Has(plan.Count|plan.Bounds):
	case kind.action == switchOff && c.Downscaler == Python:
		c.warn(at, "not imported: %s leaves every %s awake unless the count while asleep is 0", Python.tool(), name)
		return downtime{}
	case kind.action == switchOff && c.Downscaler == "" && !kind.goOnly:
		c.warn(at, "the kind %s takes no count, so it sleeps, as with %s; %s left it awake, so pass --downscaler python if you run that", name, Go.tool(), Python.tool())
	default:
		c.warn(at, "the kind %s takes no count, so the count while asleep is not imported, and it sleeps as it does at 0", name)
	}
	return down
}

func (c *conversion) warnIfLeftAsleep(saved setting) {
	if saved.given() {
		c.warn(saved.at, "a downscaler has put this to sleep, but no schedule in the input covers it; "+
			"add its Namespace or --downscaler-default, or wake it by hand")
	}
}

// warnIfCannotWake warns of a downscaler's sleep that the operator will not undo.
func (c *conversion) warnIfCannotWake(doc *manifest.Document, kind *downscalerKind, saved setting) {
	for _, key := range kind.nodeSelectorKeys {
		if doc.Text("spec.template.spec.nodeSelector."+key) != "" {
			command := c.kubectl("patch", doc, "--type=merge", "--patch", `{"spec":{"template":{"spec":{"nodeSelector":{"`+key+`":null}}}}}`)
			c.warn(specOf(doc).child("template", "spec", "nodeSelector"), "a downscaler has put this to sleep by a key that Tidetable does not write; "+
				"once the downscaler is stopped, wake it with: %s", command)
			c.addStep(wakeOld, "Wake what Tidetable cannot: %s", command)
		}
	}
	if !saved.given() {
		return
	}
	switch o, err := kind.Decode(doc.JSON, ""); {
	case err != nil:
	case o.Downscaler != nil && o.Skip != "":
		c.warn(saved.at, "Tidetable skips it (%s), so it stays asleep; once the downscaler is stopped, set its %s to %s",
			o.Skip, o.Kind.Path(o.Downscaler.Field), o.Downscaler.Original)
	case o.Downscaler == nil && kind.action == writeBudget:
		c.warn(saved.at, "its budget does not look asleep, so its present value becomes the original; if it is asleep, put %s back once the downscaler is stopped", saved.value)
	}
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
func (c *conversion) sleepSettings(at fieldRef, kind *downscalerKind, down downtime, workload *annotated) (v1alpha1.Settings, bool) {
	if kind.difference != "" {
		c.warn(at, "%s", kind.difference)
	}
	action, count, lowestMin := kind.action, down.replicas, lo.Ternary[int32](kind.OffAtZero, 1, 0)
	switch {
	case kind.Shape.Has(plan.Jobs):
		return v1alpha1.Settings{SuspendJobs: new(true)}, true
	case kind.Shape.Has(plan.Sleep):
		count = 0
	case workload == nil && (down.percent || action == lowerMin && count > lowestMin):
		return v1alpha1.Settings{}, false
	case down.percent:
		count = int32((int64(workload.original(1))*int64(count) + 99) / 100)
	}
	switch {
	case action == lowerMin && count > lowestMin:
		return v1alpha1.Settings{Min: new(min(count, workload.original(lowestMin)))}, true
	case action == lowerMin:
		if count < lowestMin {
			c.warn(at, "a downscaler only lowers an HPA's minReplicas, which cannot be 0; imported as min: 1. For sleep, write replicas: 0")
		}
		return v1alpha1.Settings{Min: &lowestMin}, true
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

// unsupportedDownscaling warns of annotations on the kinds that no downscaler handles.
func (in *input) unsupportedDownscaling() []*conversion {
	docs := lo.Filter(in.docs, func(doc *manifest.Document, _ int) bool {
		kind := doc.GVK.GroupKind()
		return mentions(doc, downscalerPrefix) && kind != namespaceKind.GroupKind() && findDownscalerKind(kind) == nil && !hasController(doc)
	})
	return convertEach(in, docs, func(c *conversion, doc *manifest.Document) {
		var object metav1.PartialObjectMetadata
		doc.Decode(&object)
		for _, name := range slices.Sorted(maps.Keys(object.Annotations)) {
			switch key, ok := strings.CutPrefix(name, downscalerPrefix); {
			case !ok || key == keyOriginal || key == keyExclude:
			case key == keyForceUp && doc.GVK.Kind == "Pod":
				c.warn(annotationOf(doc, name), "not imported: %s", podKeepsAllUp)
			default:
				c.warn(annotationOf(doc, name), "not imported: neither downscaler handles the kind %s, so this did nothing; to schedule it, write a Schedule", doc.GVK.GroupKind())
			}
		}
	})
}

const podKeepsAllUp = "py-kube-downscaler keeps every workload up while a Pod with downscaler/force-uptime runs; use `tidetable wake`, or an Override with whileJob"
