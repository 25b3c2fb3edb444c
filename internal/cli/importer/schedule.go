package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
)

const (
	utc      = "UTC"
	maxRules = 100
)

// A selector cannot leave out a workload by name. So its rules rank low, and a rule just above them
// gives that workload its original values. Both stay beneath rules of the usual priority.
const (
	selectorPriority = -2
	exemptPriority   = -1
)

func clusterScoped(name string) bool {
	kind := kinds.Builtin.Named(name)
	return kind != nil && kind.ClusterScoped
}

// targetRef is how the other tools name a target.
type targetRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// target leaves out the apiVersion of a kind that Tidetable knows.
func (r targetRef) target() v1alpha1.Target {
	group, _, _ := strings.Cut(r.APIVersion, "/")
	t := v1alpha1.Target{APIVersion: r.APIVersion, Kind: kinds.Builtin.Spelling(group, cmp.Or(r.Kind, kedaDefaultKind)), Name: r.Name}
	if known := kinds.Builtin.Named(t.Kind); known != nil && (group == known.Group || group == "extensions") {
		t.APIVersion = ""
	}
	return t
}

// scheduleBuilder collects the rules of a new Schedule. Each of its windows names its own zone.
type scheduleBuilder struct {
	v1alpha1.ScheduleSpec
	name, namespace string
	importedFrom    []*manifest.Document
	workload        *v1alpha1.Target // the workload behind Target, if that is an autoscaler
	origins         []fieldRef       // of each rule
}

func newSchedule(doc *manifest.Document, target v1alpha1.Target) *scheduleBuilder {
	return &scheduleBuilder{
		ScheduleSpec: v1alpha1.ScheduleSpec{Target: target},
		name:         doc.Name, namespace: doc.Namespace, importedFrom: []*manifest.Document{doc},
	}
}

// addRule adds a rule, under a name that is still free.
func (sb *scheduleBuilder) addRule(origin fieldRef, rule v1alpha1.Rule) {
	base := rule.Name
	named := func(r v1alpha1.Rule) bool { return r.Name == rule.Name }
	// A Schedule with too many rules is refused, so their names are not worth a search.
	for n := 2; len(sb.Rules) <= maxRules && (rule.Name == plan.DefaultName || slices.ContainsFunc(sb.Rules, named)); n++ {
		rule.Name = fmt.Sprintf("%s-%d", base, n)
	}
	sb.Rules, sb.origins = append(sb.Rules, rule), append(sb.origins, origin)
}

// exempt keeps the Schedule's target out of a selector's rules.
func (sb *scheduleBuilder) exempt(origin fieldRef, priority int32) {
	sb.Rules = slices.Insert(sb.Rules, 0, v1alpha1.Rule{Name: "exempt", Set: v1alpha1.Settings{Original: true}, Priority: priority})
	sb.origins = slices.Insert(sb.origins, 0, origin)
}

// addSchedule adds a Schedule, unless Tidetable would refuse it. A refusal names the old tool's field.
func (c *conversion) addSchedule(sb *scheduleBuilder) {
	if c.refused() {
		return
	}
	sb.hoistZone()
	o := &newObject{
		kind: v1alpha1.KindSchedule, namespace: sb.namespace, name: sb.name, importedFrom: sb.importedFrom,
		schedule: &sb.ScheduleSpec, workload: *cmp.Or(sb.workload, &sb.Target),
	}
	if clusterScoped(sb.Target.Kind) {
		o.kind, o.namespace = v1alpha1.KindClusterSchedule, ""
	}
	if c.add(o, o.schedule); c.refused() {
		return
	}
	if sb.Target.Name == "" && sb.Target.Selector == nil {
		c.refuse(specOf(sb.importedFrom[0]), "names no target; give the name of what it scales")
		return
	}
	c.warnOfKinds(fieldRef{doc: sb.importedFrom[0]}, o.workload)
	key := source.Key{Kind: o.kind, Namespace: c.key(o.kind, o.namespace, "").namespace, Name: o.name}
	for _, p := range source.CompileSchedule(key, o.schedule, source.Env{Kinds: kinds.Builtin}).Problems {
		if p.Warning {
			continue
		}
		at, i := fieldRef{doc: sb.importedFrom[0]}, 0
		if _, err := fmt.Sscanf(p.Field, "spec.rules[%d]", &i); err == nil {
			at = sb.origins[i]
		}
		_, inRule, _ := strings.Cut(p.Field, "].")
		c.refuse(at, "cannot be imported as %s: %s", cmp.Or(inRule, p.Field), p.Message)
	}
}

// hoistZone names a zone once, if all windows have the same.
func (sb *scheduleBuilder) hoistZone() {
	var spans []*v1alpha1.Span
	for i, rule := range sb.Rules {
		if rule.When == nil {
			continue
		}
		when := rule.When.DeepCopy() // Schedules may share windows
		sb.Rules[i].When = when
		spans = append(spans, &when.Span)
		for j := range when.Except {
			spans = append(spans, &when.Except[j])
		}
	}
	spans = slices.DeleteFunc(spans, func(s *v1alpha1.Span) bool { return s.TimeZone == "" })
	if len(spans) == 0 || slices.ContainsFunc(spans, func(s *v1alpha1.Span) bool { return s.TimeZone != spans[0].TimeZone }) {
		return
	}
	if zone := spans[0].TimeZone; zone != utc {
		sb.TimeZone = zone
	}
	for _, s := range spans {
		s.TimeZone = ""
	}
}

func when(span v1alpha1.Span) *v1alpha1.Window { return &v1alpha1.Window{Span: span} }

// outside returns the time that none of some spans covers.
func outside(spans []v1alpha1.Span) *v1alpha1.Window {
	if len(spans) == 1 && spans[0].From == "" && spans[0].Until == "" { // bounds are not inverted
		inverted := spans[0]
		inverted.Invert = !inverted.Invert
		return when(inverted)
	}
	return &v1alpha1.Window{Except: spans}
}
