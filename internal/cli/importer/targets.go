package importer

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const maxKinds = 16

// defaultKinds are those that the chart lets the operator write unless it is told otherwise.
var defaultKinds = []string{
	"Deployment", "StatefulSet", "HorizontalPodAutoscaler", "FederatedHPA", "ScaledObject", "NodePool", "CronJob", "SpannerAutoscaler",
}

// writtenBesideScale are the kinds of which the catalogue writes the count that /scale writes, but not through /scale.
var writtenBesideScale = []string{"Kibana", "NodePool"}

func onByDefault(kind *object.Kind) bool {
	return !kind.NeedsAPIVersion && slices.Contains(defaultKinds, kind.Kind)
}

var catalogue = sync.OnceValue(kinds.Catalogue)

// chartSwitch is a kind's key under the chart's targets.
func chartSwitch(kind *object.Kind) string {
	described, _ := lo.Find(catalogue(), func(t *v1alpha1.TargetKind) bool { return t.Spec.Group == kind.Group && t.Spec.Kind == kind.Kind })
	return cmp.Or(described.Annotations["tidetable.dev/chart-switch"], kind.Kind)
}

// targetOf names a kind of the catalogue, and one object of it unless the name is empty.
func targetOf(kind *object.Kind, name string) v1alpha1.Target {
	return v1alpha1.Target{APIVersion: lo.Ternary(kind.NeedsAPIVersion, kind.GroupVersion().String(), ""), Kind: kind.Kind, Name: name}
}

// catalogueKinds returns those of a target's kinds that the catalogue has.
func catalogueKinds(t v1alpha1.Target) []*object.Kind {
	return lo.Compact(lo.Map(append([]string{t.Kind}, t.Kinds...), func(name string, _ int) *object.Kind {
		if t.APIVersion == "" {
			return kinds.Builtin.Named(name)
		}
		return kinds.Builtin.Get(object.GroupKindOf(v1alpha1.ObjectRef{APIVersion: t.APIVersion, Kind: name}))
	}))
}

// warnOfKinds says what a target's kinds need from the chart, and which of their objects are left alone.
func (c *conversion) warnOfKinds(at fieldRef, t v1alpha1.Target) {
	for _, kind := range catalogueKinds(t) {
		if onByDefault(kind) {
			continue
		}
		c.warn(at, "the chart leaves the kind %s off; set targets.%s: true in its values", kind.Kind, chartSwitch(kind))
		c.addStep(prepare, "Upgrade Tidetable's chart with targets.%s: true in its values.", chartSwitch(kind))
		checks := append(lo.FilterMap(kind.Spec.Guards, func(g v1alpha1.Guard, _ int) (v1alpha1.Check, bool) { return g.Check, !g.AllowSleep }), kind.Spec.Skip...)
		causes := lo.Map(checks, func(check v1alpha1.Check, _ int) string { return strings.Split(check.Message, "; ")[0] })
		if len(causes) > 0 {
			c.warn(at, "unlike the old tool, Tidetable leaves any %s alone if %s; `tidetable explain` says which", kind.Kind, strings.Join(causes, ", or if "))
		}
	}
}

// warnOfScale is for a tool that writes a target's /scale, whatever its kind.
func (c *conversion) warnOfScale(at fieldRef, t v1alpha1.Target) {
	for _, kind := range catalogueKinds(t) {
		switch {
		case kind.UsesScale() || kind.Autoscaler || slices.Contains(writtenBesideScale, kind.Kind) || !kind.Shape.Has(plan.Sized):
		case kind.Shape.Has(plan.Sleep):
			c.warn(at, "the counts change their meaning: the old tool wrote them to the %s's /scale, but Tidetable only puts it to sleep at 0, "+
				"through %s, and wakes it at any other count", kind.Kind, kind.Writes[0])
		default:
			c.warn(at, "the counts change their meaning: the old tool wrote them to the %s's /scale, but Tidetable writes them to %s; check each",
				kind.Kind, kind.Writes[0])
		}
	}
}
