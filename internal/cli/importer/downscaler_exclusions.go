package importer

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
)

// every returns a setting from each scope that has it, the innermost first.
func (r *dialectReader) every(key string) []setting {
	return lo.FilterMap(r.scopes, func(s scope, _ int) (setting, bool) { return s[key], s[key].given() })
}

// excluded returns when a downscaler keeps its hands off.
func (r *dialectReader) excluded() times {
	if r.dialect == Go {
		return r.excludedByGo().or(r.excludedUntil())
	}
	return times{always: r.excludedByPython()}.or(r.excludedUntil())
}

// excludedByGo goes by the innermost exclude alone.
func (r *dialectReader) excludedByGo() times {
	s := r.get(keyExclude)
	t := r.times(s)
	wakes := slices.ContainsFunc(r.every(keyUpscaleExcluded), func(s setting) bool {
		on, _ := strconv.ParseBool(s.value)
		return on
	})
	if !wakes && !t.always && len(t.spans) > 0 {
		r.warn(s.at, "without %s%s, %s left a sleeping workload asleep when this began; now it is awake throughout", downscalerPrefix, keyUpscaleExcluded, Go.tool())
	}
	return t
}

// excludedByPython lets a namespace's exclude hold whatever its workloads say.
func (r *dialectReader) excludedByPython() bool {
	excluded := false
	for i, s := range r.every(keyExclude) {
		if strings.EqualFold(s.value, "false") || i > 0 && s.isDefault() {
			continue
		}
		if excluded = true; !strings.EqualFold(s.value, "true") {
			r.warn(s.at, "%s takes no time span here; the import excludes the workload at all times", Python.tool())
		}
	}
	return excluded
}

// excludedUntil lasts until the latest exclude-until, since in both downscalers one that has passed cancels no other.
func (r *dialectReader) excludedUntil() times {
	var latest time.Time
	for _, s := range r.every(keyExcludeUntil) {
		until := r.instant(s.at, s.value, time.RFC3339, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly)
		switch _, err := time.Parse(time.RFC3339, s.value); {
		case until.IsZero():
		case r.dialect == Go && err != nil:
			r.warn(s.at, "%s cannot read %q, and would leave the workload alone; the import does what was written", Go.tool(), s.value)
		case r.dialect == Python && err == nil && s.value != until.UTC().Format(time.RFC3339):
			r.warn(s.at, "%s cannot read %q, and would exclude nothing; the import does what was written", Python.tool(), s.value)
		}
		if until.After(latest) {
			latest = until
		}
	}
	if latest.IsZero() {
		return times{}
	}
	return times{spans: []v1alpha1.Span{{Until: latest.Format(instantLayout)}}}
}

// skippedOwner returns the owner for whose sake a downscaler leaves an object alone, or nil.
func (kind *downscalerKind) skippedOwner(dialect Dialect, object *metav1.ObjectMeta) *metav1.OwnerReference {
	if dialect == Go || kind.goOnly {
		return metav1.GetControllerOfNoCopy(object)
	}
	if i := slices.IndexFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return kind.pythonSkips != nil && kind.pythonSkips(owner)
	}); i >= 0 {
		return &object.OwnerReferences[i]
	}
	return nil
}

// leftAlone reports whether the user's downscaler skips an object that its settings would put to sleep.
// Without --downscaler it refuses one that only one of them skips.
func (c *conversion) leftAlone(doc *manifest.Document, kind *downscalerKind, object *annotated, settings scope) bool {
	at := fieldRef{doc, ownersPath}
	python, golang := kind.skippedOwner(Python, &object.Metadata), kind.skippedOwner(Go, &object.Metadata)
	owner := lo.Ternary(c.Downscaler == Go, golang, python)
	switch {
	case c.keyOf(doc).namespace == metav1.NamespaceSystem && object.Metadata.Annotations[downscalerPrefix+keyOriginal] == "":
		c.warn(fieldRef{doc, annotationsPath}, "not imported: by default both downscalers skip %s; if yours does not, write a Schedule", metav1.NamespaceSystem)
		return true
	case c.Downscaler == "" && (python == nil) != (golang == nil):
		owner = lo.CoalesceOrEmpty(python, golang)
		c.refuseDifference(at, owner.Kind+"/"+owner.Name+" owns it, so only "+lo.Ternary(python == nil, Python, Go).tool()+" puts it to sleep")
		return true
	case owner != nil && len(settings) > 0:
		c.warn(fieldRef{doc, annotationsPath}, "not imported: the downscaler skips it, since %s/%s owns it; schedule its owner instead", owner.Kind, owner.Name)
	case owner == nil && golang != nil:
		c.warn(at, "it sleeps, as with %s, but %s/%s owns it and may undo that; if so, schedule its owner instead", Python.tool(), golang.Kind, golang.Name)
	}
	return owner != nil
}

// followsScaledObject reports whether a workload's own annotations count for nothing, since the downscaler pauses its ScaledObject instead.
func (c *conversion) followsScaledObject(doc *manifest.Document) bool {
	if !c.handlesAll(findDownscalerKind(scaledObjectKind.GroupKind())) {
		return false
	}
	at, scaledObject := fieldRef{doc, annotationsPath}, c.scaledBy()[c.keyOf(doc)]
	switch {
	case scaledObject == nil:
		return false
	case c.Downscaler == Go:
		c.warn(at, "not imported: %s skips a workload that %s scales, and goes by that object's annotations", Go.tool(), scaledObject)
		return true
	}
	c.warn(at, "a downscaler pauses %s whatever these say; Tidetable gives one answer for both, so check it with `tidetable plan`", scaledObject)
	return false
}
