package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/parallel"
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

// sleepInfo is a SleepInfo that has been read, with its conversion.
type sleepInfo struct {
	*conversion
	doc  *manifest.Document
	spec *sleepInfoSpec
	// suspended are the kinds that it puts to sleep, and selected those of them that no name in includeRef narrows.
	suspended, selected []*object.Kind
	selector            *metav1.LabelSelector
	night               v1alpha1.Span
}

// fromKubeGreen reads all SleepInfos before it converts any, since an exemption depends on the others of its namespace.
func fromKubeGreen(in *input) []*conversion {
	all := lo.Map(in.pending(sleepInfoKind, ""), func(doc *manifest.Document, _ int) *sleepInfo { return &sleepInfo{doc: doc} })
	read := make([]bool, len(all))
	conversions := convertEach(in, lo.Range(len(all)), func(c *conversion, i int) { read[i] = all[i].read(c) })
	all = lo.Filter(all, func(_ *sleepInfo, i int) bool { return read[i] })

	namespaceOf := func(s *sleepInfo) string { return in.keyOf(s.doc).namespace }
	excluding := lo.GroupBy(lo.Filter(all, func(s *sleepInfo, _ int) bool { return s.excludesByName() }), namespaceOf)
	parallel.For(len(all), func(i int) { all[i].convert(excluding[namespaceOf(all[i])]) })
	return conversions
}

// read reports whether the SleepInfo can be imported.
func (s *sleepInfo) read(c *conversion) bool {
	decoded, ok := decode[sleepInfoSpec](c, s.doc)
	s.conversion, s.spec = c, &decoded.Spec
	if !ok {
		return false
	}
	at := specOf(s.doc)
	s.suspended = c.suspendedKinds(at, s.spec)
	if s.spec.WakeUpAt == "" {
		c.warn(at.child("wakeUpAt"), "the SleepInfo is not imported: it never wakes, so as a Schedule it would sleep for good; add wakeUpAt, "+
			"or write a Schedule with default: {replicas: 0} and use `tidetable wake`")
		return false
	}
	if len(s.suspended) == 0 {
		c.warn(at, "the SleepInfo is not imported: it suspends no kind as Tidetable would")
		return false
	}
	s.night = c.sleepSpan(at, s.spec)
	s.checkFilters(at.child("includeRef"), s.spec.IncludeRef)
	s.checkFilters(at.child("excludeRef"), s.spec.ExcludeRef)
	s.selector = c.sleepSelector(at, s.spec)
	s.selected = lo.Without(s.suspended, lo.Map(s.spec.IncludeRef, func(f sleepFilter, _ int) *object.Kind { return f.kindAmong(s.suspended) })...)
	return !c.refused()
}

// sleepSpan checks each field before it joins them, so that a refusal names the one at fault.
func (c *conversion) sleepSpan(at fieldRef, spec *sleepInfoSpec) v1alpha1.Span {
	if len(strings.Fields(spec.Weekdays)) != 1 {
		c.refuse(at.child("weekdays"), `%q is not a list of days; write "1-5" for Monday to Friday, "0,6" for the weekend or "*" for every day`, spec.Weekdays)
	} else if _, err := parseRobfigCron("0 0 * * " + spec.Weekdays); err != nil {
		c.checkCron(at.child("weekdays"), "0 0 * * "+spec.Weekdays)
		c.warn(at.child("weekdays"), "kube-green cannot read %q, so the SleepInfo never worked; from now on it does", spec.Weekdays)
	}
	cron := func(name, clock string) string {
		hour, minute, _ := strings.Cut(clock, ":")
		daily := minute + " " + hour + " * * "
		if len(strings.Fields(hour)) != 1 || len(strings.Fields(minute)) != 1 || strings.Contains(minute, ":") {
			c.refuse(at.child(name), `%q is not a time; write it as in "20:00"`, clock)
		} else {
			c.checkCron(at.child(name), daily+"*")
		}
		return strings.Join(strings.Fields(daily+spec.Weekdays), " ")
	}
	span := v1alpha1.Span{Start: cron("sleepAt", spec.SleepAt), End: cron("wakeUpAt", spec.WakeUpAt), TimeZone: c.zone(at.child("timeZone"), cmp.Or(spec.TimeZone, utc))}
	if !c.refused() {
		c.compile(at.child("wakeUpAt"), span)
	}
	return c.simplify(span)
}

// convert adds a Schedule for each workload that is included or excluded by name, and as few as can be for the rest.
func (s *sleepInfo) convert(excluding []*sleepInfo) {
	at := specOf(s.doc)
	s.addIncluded()
	if len(s.selected) > 0 && len(s.selected) < len(s.suspended) {
		s.warn(at.child("includeRef"), "a name narrows only its own kind, so kube-green also put every %s to sleep; so does the import", strings.Join(kindNames(s.selected), " and "))
	}
	for i, f := range s.spec.ExcludeRef {
		if slices.Contains(s.selected, f.kindAmong(s.suspended)) {
			s.addSchedule(s.exemption(at.child("excludeRef").index(i), f, excluding))
		}
	}
	// The selectors come last, so that nothing sleeps before its exemption is applied. A target has only one apiVersion.
	apart, together := lo.FilterReject(s.selected, func(kind *object.Kind, _ int) bool { return kind.NeedsAPIVersion })
	for _, kinds := range append(lo.Chunk(together, maxKinds), lo.Chunk(apart, 1)...) {
		sb := newSchedule(s.doc, v1alpha1.Target{APIVersion: targetOf(kinds[0], "").APIVersion, Kinds: kindNames(kinds), Selector: s.selector})
		s.addSleep(sb, lo.Ternary[int32](s.excludesByName(), selectorPriority, 0), kinds...)
	}
	if s.doc.Text("status.operation") == "SLEEP" {
		s.warn(at, "its workloads are asleep now, and their counts are in a Secret that Tidetable cannot read; switch once they are awake")
	}
	s.addStep(prepare, "Go on only while kube-green's workloads are awake: Tidetable cannot read the counts in its Secret, and deleting a SleepInfo discards them.")
	s.remove(s.doc, stopOld)
}

// addIncluded adds a Schedule for each name in includeRef that kube-green did not skip.
func (s *sleepInfo) addIncluded() {
	names := map[*object.Kind]string{}
	for i, f := range s.spec.IncludeRef {
		at, kind := specOf(s.doc).child("includeRef").index(i), f.kindAmong(s.suspended)
		if kind == nil || names[kind] == f.Name || s.excludes(kind, f.Name) {
			continue
		}
		if names[kind] != "" {
			s.warn(at, "kube-green wants a %s to match every name in includeRef, so none slept; from now on each does", f.Kind)
		}
		names[kind] = f.Name
		switch workload := s.workload(kind, f.Name); {
		case workload == nil && s.goesByLabels():
			s.warn(at, "kube-green also checked the labels in includeRef and excludeRef; the Schedule goes by the name alone")
		case workload == nil:
		case !s.matches(workload):
			s.warn(at, "not imported: kube-green skips it, since its labels do not match includeRef and excludeRef")
			continue
		case metav1.GetControllerOfNoCopy(workload) != nil:
			s.warn(at, "not imported: kube-green skips it, since a controller owns it; schedule its owner instead")
			continue
		}
		s.addSleep(s.scheduleFor(f), 0, kind)
	}
}

func (s *sleepInfo) scheduleFor(f sleepFilter) *scheduleBuilder {
	sb := newSchedule(s.doc, targetOf(f.kindAmong(s.suspended), f.Name))
	sb.name += "-" + f.Name
	return sb
}

func (s *sleepInfo) addSleep(sb *scheduleBuilder, priority int32, kinds ...*object.Kind) {
	var set v1alpha1.Settings
	for _, kind := range kinds {
		if kind.Shape.Has(plan.Jobs) {
			set.SuspendJobs = new(true)
		} else {
			set.Replicas = new(int32(0))
		}
	}
	sb.OnDrift = v1alpha1.DriftKeep // kube-green lets a workload be woken by hand
	sb.addRule(specOf(s.doc), v1alpha1.Rule{Name: "sleep", When: when(s.night), Set: set, Priority: priority})
	s.addSchedule(sb)
}

func kindNames(kinds []*object.Kind) []string {
	return lo.Map(kinds, func(kind *object.Kind, _ int) string { return kind.Kind })
}
