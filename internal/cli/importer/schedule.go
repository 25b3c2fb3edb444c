package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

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

const (
	kindDeployment   = "Deployment"
	kindStatefulSet  = "StatefulSet"
	kindCronJob      = "CronJob"
	kindHPA          = "HorizontalPodAutoscaler"
	kindFederatedHPA = "FederatedHPA"
	kindScaledObject = "ScaledObject"
	kindRollout      = "Rollout"
)

// scaledKinds are those that both a downscaler and Tidetable can put to sleep.
var scaledKinds = map[string]schema.GroupVersionKind{
	kindDeployment:   {Group: "apps", Version: "v1", Kind: kindDeployment},
	kindStatefulSet:  {Group: "apps", Version: "v1", Kind: kindStatefulSet},
	kindCronJob:      {Group: "batch", Version: "v1", Kind: kindCronJob},
	kindHPA:          {Group: "autoscaling", Version: "v2", Kind: kindHPA},
	kindScaledObject: {Group: "keda.sh", Version: "v1alpha1", Kind: kindScaledObject},
	kindRollout:      {Group: "argoproj.io", Version: "v1alpha1", Kind: kindRollout},
}

// targetRef is how the other tools name a target.
type targetRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// target leaves out the apiVersion of a kind that Tidetable knows.
func (r targetRef) target() v1alpha1.Target {
	t := v1alpha1.Target{APIVersion: r.APIVersion, Kind: cmp.Or(r.Kind, kindDeployment), Name: r.Name}
	group, _, _ := strings.Cut(r.APIVersion, "/")
	known, ok := scaledKinds[t.Kind]
	if ok && t.Kind != kindRollout && (group == known.Group || group == "extensions") || t.Kind == kindFederatedHPA {
		t.APIVersion = ""
	}
	return t
}

// draft is a Schedule in the making. Each of its windows names its own zone.
type draft struct {
	v1alpha1.ScheduleSpec
	name, namespace string
	sources         []*manifest.Document
	subject         *v1alpha1.Target // the workload behind Target, if that is an autoscaler
	origins         []place          // of each rule
}

func newDraft(source *manifest.Document, aim v1alpha1.Target) *draft {
	return &draft{
		ScheduleSpec: v1alpha1.ScheduleSpec{Target: aim},
		name:         source.Name, namespace: source.Namespace, sources: []*manifest.Document{source},
	}
}

// rule adds a rule, under a name that is still free.
func (d *draft) rule(origin place, rule v1alpha1.Rule) {
	base := rule.Name
	named := func(r v1alpha1.Rule) bool { return r.Name == rule.Name }
	// A draft with too many rules is refused, so their names are not worth a search.
	for n := 2; len(d.Rules) <= maxRules && (rule.Name == plan.DefaultName || slices.ContainsFunc(d.Rules, named)); n++ {
		rule.Name = fmt.Sprintf("%s-%d", base, n)
	}
	d.Rules, d.origins = append(d.Rules, rule), append(d.origins, origin)
}

// exempt keeps the draft's target out of a selector's rules.
func (d *draft) exempt(origin place) {
	d.Rules = slices.Insert(d.Rules, 0, v1alpha1.Rule{Name: "exempt", Set: v1alpha1.Settings{Original: true}, Priority: exemptPriority})
	d.origins = slices.Insert(d.origins, 0, origin)
}

// yield lets other Schedules exempt their targets from the draft.
func (d *draft) yield() {
	for i := range d.Rules {
		d.Rules[i].Priority = selectorPriority
	}
}

// schedule adds a draft, unless Tidetable would refuse it. A refusal names the old tool's field.
func (c *change) schedule(d *draft) {
	if c.refused() {
		return
	}
	d.shareZone()
	o := &object{
		kind: v1alpha1.KindSchedule, namespace: d.namespace, name: d.name, sources: d.sources,
		schedule: &d.ScheduleSpec, subject: *cmp.Or(d.subject, &d.Target),
	}
	if d.Target.Kind == nodePoolKind.Kind {
		o.kind, o.namespace = v1alpha1.KindClusterSchedule, ""
	}
	if c.add(o, o.schedule); c.refused() {
		return
	}
	if d.Target.Name == "" && d.Target.Selector == nil {
		c.refuse(specOf(d.sources[0]), "names no target; give the name of what it scales")
		return
	}
	key := source.Key{Kind: o.kind, Namespace: c.key(o.kind, o.namespace, "").namespace, Name: o.name}
	for _, p := range source.CompileSchedule(key, o.schedule, source.Env{Kinds: kinds.Builtin}).Problems {
		if p.Warning {
			continue
		}
		at, i := place{doc: d.sources[0]}, 0
		if _, err := fmt.Sscanf(p.Field, "spec.rules[%d]", &i); err == nil {
			at = d.origins[i]
		}
		_, inRule, _ := strings.Cut(p.Field, "].")
		c.refuse(at, "cannot be imported as %s: %s", cmp.Or(inRule, p.Field), p.Message)
	}
}

// shareZone names a zone once, if all windows have the same.
func (d *draft) shareZone() {
	var spans []*v1alpha1.Span
	for i, rule := range d.Rules {
		if rule.When == nil {
			continue
		}
		when := rule.When.DeepCopy() // drafts may share windows
		d.Rules[i].When = when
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
		d.TimeZone = zone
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
