package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

var sleepInfoKind = schema.GroupVersionKind{Group: "kube-green.com", Version: "v1alpha1", Kind: "SleepInfo"}

type sleepInfoSpec struct {
	Weekdays            string        `json:"weekdays"`
	SleepAt             string        `json:"sleepAt"`
	WakeUpAt            string        `json:"wakeUpAt"`
	TimeZone            string        `json:"timeZone"`
	SuspendDeployments  *bool         `json:"suspendDeployments"`
	SuspendStatefulSets *bool         `json:"suspendStatefulSets"`
	SuspendCronJobs     bool          `json:"suspendCronJobs"`
	IncludeRef          []sleepFilter `json:"includeRef"`
	ExcludeRef          []sleepFilter `json:"excludeRef"`
	Patches             []sleepPatch  `json:"patches"`
}

type sleepFilter struct {
	targetRef   `json:",inline"`
	MatchLabels map[string]string `json:"matchLabels"`
}

// kindAmong returns the kind of the object that the filter names, or nil. Of two kinds with one name, the apiVersion decides.
func (f sleepFilter) kindAmong(suspended []*object.Kind) *object.Kind {
	named := lo.Filter(suspended, func(kind *object.Kind, _ int) bool { return f.Name != "" && kind.Kind == f.Kind })
	return lo.FindOrElse(named, lo.FirstOrEmpty(named), func(kind *object.Kind) bool { return strings.HasPrefix(f.APIVersion, kind.Group+"/") })
}

func fromKubeGreen(in *input) []*conversion {
	docs := in.pending(sleepInfoKind, "")
	inNamespace := lo.CountValuesBy(docs, func(doc *manifest.Document) string { return in.keyOf(doc).namespace })
	return convertEach(in, docs, func(c *conversion, doc *manifest.Document) {
		c.kubeGreen(doc, inNamespace[in.keyOf(doc).namespace] == 1)
	})
}

func (c *conversion) kubeGreen(doc *manifest.Document, alone bool) {
	sleepInfo, ok := decode[sleepInfoSpec](c, doc)
	if !ok {
		return
	}
	spec, at := &sleepInfo.Spec, specOf(doc)
	suspended := c.suspendedKinds(at, spec)
	if spec.WakeUpAt == "" {
		c.warn(at.child("wakeUpAt"), "the SleepInfo is not imported: it never wakes, so as a Schedule it would sleep for good; add wakeUpAt, "+
			"or write a Schedule with default: {replicas: 0} and use `tidetable wake`")
		return
	}
	if len(suspended) == 0 {
		c.warn(at, "the SleepInfo is not imported: it suspends no kind as Tidetable would")
		return
	}
	night := c.simplify(v1alpha1.Span{
		Start:    c.sleepCron(at, "sleepAt", spec.SleepAt, spec.Weekdays),
		End:      c.sleepCron(at, "wakeUpAt", spec.WakeUpAt, spec.Weekdays),
		TimeZone: c.zone(at.child("timeZone"), cmp.Or(spec.TimeZone, utc)),
	})
	for _, sb := range c.sleepSchedules(doc, spec, suspended, night, alone) {
		c.addSchedule(sb)
	}
	if doc.Text("status.operation") == "SLEEP" {
		c.warn(at, "its workloads are asleep now, and their counts are in a Secret that Tidetable cannot read; switch once they are awake")
	}
	c.addStep(prepare, "Go on only while kube-green's workloads are awake: Tidetable cannot read the counts in its Secret, and deleting a SleepInfo discards them.")
	c.remove(doc, stopOld)
}

func (c *conversion) sleepCron(spec fieldRef, name, clock, weekdays string) string {
	hour, minute, ok := strings.Cut(strings.TrimSpace(clock), ":")
	if !ok || strings.Contains(minute, ":") {
		c.refuse(spec.child(name), `%q is not a time; write it as in "20:00"`, clock)
	}
	if weekdays == "" {
		c.refuse(spec.child("weekdays"), `is missing; write "1-5" for Monday to Friday, or "*" for every day`)
	}
	return minute + " " + hour + " * * " + weekdays
}

// sleepSchedules returns a Schedule for each workload that is included or excluded by name, and as few as can be for the rest.
func (c *conversion) sleepSchedules(doc *manifest.Document, spec *sleepInfoSpec, suspended []*object.Kind, night v1alpha1.Span, alone bool) []*scheduleBuilder {
	at := specOf(doc)
	named := func(f sleepFilter) *scheduleBuilder {
		sb := newSchedule(doc, targetOf(f.kindAmong(suspended), f.Name))
		sb.name += "-" + f.Name
		return sb
	}
	sleep := func(sb *scheduleBuilder, kinds ...*object.Kind) {
		var set v1alpha1.Settings
		for _, kind := range kinds {
			if kind.Shape.Has(plan.Jobs) {
				set.SuspendJobs = new(true)
			} else {
				set.Replicas = new(int32(0))
			}
		}
		sb.OnDrift = v1alpha1.DriftKeep // kube-green lets a workload be woken by hand
		sb.addRule(at, v1alpha1.Rule{Name: "sleep", When: when(night), Set: set})
	}
	namedKind := func(at fieldRef, f sleepFilter) *object.Kind {
		kind := f.kindAmong(suspended)
		if f.Name != "" && kind == nil {
			c.warn(at, "not imported: it has no effect, since kind %q is not among those that the SleepInfo suspends", f.Kind)
		}
		return kind
	}
	selector := c.sleepSelector(at, spec)
	var schedules []*scheduleBuilder
	rest := slices.Clone(suspended) // those that no name narrows
	for i, f := range spec.IncludeRef {
		at := at.child("includeRef").index(i)
		kind := namedKind(at, f)
		if kind == nil {
			continue
		}
		if !slices.Contains(rest, kind) {
			c.warn(at, "kube-green wants a %s to match every name in includeRef, so none slept; from now on each does", f.Kind)
		}
		if len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
			c.warn(at, "kube-green also checked the labels in includeRef and excludeRef; the Schedule goes by the name alone")
		}
		rest = lo.Without(rest, kind)
		if !slices.ContainsFunc(spec.ExcludeRef, func(e sleepFilter) bool { return e.kindAmong(suspended) == kind && e.Name == f.Name }) {
			schedules = append(schedules, named(f))
			sleep(schedules[len(schedules)-1], kind)
		}
	}
	if len(rest) == 0 {
		return schedules
	}
	if len(rest) < len(suspended) {
		c.warn(at.child("includeRef"), "a name narrows only its own kind, so kube-green also put every %s to sleep; so does the import", strings.Join(kindNames(rest), " and "))
	}

	var priority int32
	for i, f := range spec.ExcludeRef {
		if at := at.child("excludeRef").index(i); slices.Contains(rest, namedKind(at, f)) {
			schedules = append(schedules, named(f))
			schedules[len(schedules)-1].exempt(at, exemptPriority)
			priority = selectorPriority
			if !alone {
				c.warn(at, "%s also stays awake under any other SleepInfo here that excludes by name; check it with `tidetable plan`", f.Name)
			}
		}
	}
	// The selectors come last, so that nothing sleeps before its exemption is applied. A target has only one apiVersion.
	apart, together := lo.FilterReject(rest, func(kind *object.Kind, _ int) bool { return kind.NeedsAPIVersion })
	for _, kinds := range append(lo.Chunk(together, maxKinds), lo.Chunk(apart, 1)...) {
		sb := newSchedule(doc, v1alpha1.Target{APIVersion: targetOf(kinds[0], "").APIVersion, Kinds: kindNames(kinds), Selector: selector})
		sleep(sb, kinds...)
		sb.Rules[0].Priority = priority
		schedules = append(schedules, sb)
	}
	return schedules
}

func kindNames(kinds []*object.Kind) []string {
	return lo.Map(kinds, func(kind *object.Kind, _ int) string { return kind.Kind })
}

// sleepSelector requires every included label, and none of the excluded.
func (c *conversion) sleepSelector(at fieldRef, spec *sleepInfoSpec) *metav1.LabelSelector {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for i, f := range spec.IncludeRef {
		for _, label := range slices.Sorted(maps.Keys(f.MatchLabels)) {
			if other, ok := selector.MatchLabels[label]; ok && other != f.MatchLabels[label] {
				c.refuse(at.child("includeRef").index(i), "kube-green wants every entry to match, and %s cannot be both %q and %q; write a SleepInfo for each",
					label, other, f.MatchLabels[label])
			}
			selector.MatchLabels[label] = f.MatchLabels[label]
		}
	}
	excluded := map[string][]string{}
	for i, f := range spec.ExcludeRef {
		if len(f.MatchLabels) > 1 {
			c.warn(at.child("excludeRef").index(i), "kube-green excludes a workload that has any one of these labels, not only all; so does the import")
		}
		for label, value := range f.MatchLabels {
			excluded[label] = append(excluded[label], value)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(excluded)) {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: label, Operator: metav1.LabelSelectorOpNotIn, Values: excluded[label]})
	}
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		c.refuse(at, "matchLabels: %v", err)
	}
	return selector
}
