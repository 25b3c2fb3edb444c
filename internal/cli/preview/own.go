package preview

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/internal/engine/window"
)

var ownKinds = []string{
	v1alpha1.KindSchedule, v1alpha1.KindClusterSchedule, v1alpha1.KindOverride,
	v1alpha1.KindCalendar, v1alpha1.KindSpannerAutoscaler, v1alpha1.KindScheduledTarget,
}

// source is a claim, with what else a preview shows of its manifest.
type source struct {
	*target.Claim
	doc       *manifest.Document
	order     int
	calendars []calendarUse
}

// calendarUse is one place where a Schedule reads a Calendar.
type calendarUse struct {
	name string
	zone *time.Location
	path *field.Path
}

// own is a document of one of Tidetable's kinds.
type own struct {
	doc      *manifest.Document
	object   target.Raw // nil if it cannot be decoded
	claim    *target.Claim
	problems problem.List
}

// readOwn checks the documents of Tidetable's kinds, and takes in the Calendars, the claims and the records.
func (p *Preview) readOwn(docs []*manifest.Document, serves func(schema.GroupVersionKind) (bool, error)) {
	var all []own
	for _, doc := range docs {
		if doc.GVK.Group == v1alpha1.GroupVersion.Group {
			all = append(all, own{doc: doc})
		}
	}
	p.Checked = len(all)
	compiled := make([]*calendar.Calendar, len(all))
	manifest.Parallel(len(all), func(i int) {
		p.decode(&all[i])
		if c, ok := all[i].object.(*v1alpha1.Calendar); ok {
			compiled[i], _ = calendar.Compile(&c.Spec, p.options.Now) // validate.Object reports the problems
		}
	})
	for i, o := range all {
		if o.doc.GVK.Kind == v1alpha1.KindCalendar {
			p.calendars[o.doc.Name] = compiled[i]
		}
	}

	env := validate.Env{Now: p.options.Now, OperatorNamespace: p.options.OperatorNamespace, Calendars: p.calendar, Serves: serves}
	manifest.Parallel(len(all), func(i int) {
		if o := &all[i]; o.object != nil {
			var found problem.List
			o.claim, found = validate.Object(o.object, env)
			o.problems = append(o.problems, found...)
		}
	})
	earlier := map[target.Ref]*manifest.Document{}
	for i, o := range all {
		p.report(o.doc, o.problems)
		if o.object == nil {
			continue
		}
		ref := target.Ref{GroupKind: o.doc.GVK.GroupKind(), Namespace: o.object.GetNamespace(), Name: o.doc.Name}
		if twin := earlier[ref]; twin != nil && ref.Name != "" && !bytes.Equal(twin.JSON, o.doc.JSON) {
			p.Findings = append(p.Findings, givenTwice(twin, o.doc))
		}
		earlier[ref] = o.doc
		p.take(o, i)
	}
}

func (p *Preview) calendar(name string) window.Calendar {
	if c := p.calendars[name]; c != nil {
		return c
	}
	return nil
}

func (p *Preview) decode(o *own) {
	namespace := cmp.Or(o.doc.Namespace, p.options.Namespace)
	var object target.Raw
	switch kind := o.doc.GVK.Kind; kind {
	case v1alpha1.KindSchedule:
		object = &v1alpha1.Schedule{}
	case v1alpha1.KindOverride:
		object = &v1alpha1.Override{}
	case v1alpha1.KindSpannerAutoscaler:
		object = &v1alpha1.SpannerAutoscaler{}
	case v1alpha1.KindScheduledTarget:
		object = &v1alpha1.ScheduledTarget{}
	case v1alpha1.KindClusterSchedule:
		object, namespace = &v1alpha1.ClusterSchedule{}, metav1.NamespaceNone
	case v1alpha1.KindCalendar:
		object, namespace = &v1alpha1.Calendar{}, metav1.NamespaceNone
	default:
		o.problems.Refuse(field.NewPath("kind"), "%q is not a kind of Tidetable's; write %s", kind, cmp.Or(problem.Closest(kind, ownKinds), v1alpha1.KindSchedule))
		return
	}
	switch {
	case o.doc.GVK.Version != v1alpha1.GroupVersion.Version:
		o.problems.Refuse(field.NewPath("apiVersion"), "there is no version %q; write %s", o.doc.GVK.Version, v1alpha1.GroupVersion)
	case p.live: // the cluster may be newer than this program
		o.problems = o.doc.DecodeForeign(object)
	default:
		o.problems = o.doc.DecodeStrict(object)
	}
	if o.problems.Refused() {
		return
	}
	object.SetNamespace(namespace)
	o.object = object
}

func (p *Preview) take(o own, order int) {
	if record, ok := o.object.(*v1alpha1.ScheduledTarget); ok {
		if key, honoured := ledger.KeyOf(record, p.options.OperatorNamespace); honoured {
			p.records[key] = record
		}
	}
	if o.claim == nil {
		return
	}
	if o.doc.Name == "" && p.sources[o.claim.ClaimKey] != nil { // each use of a generateName is another object
		o.claim.Name += fmt.Sprint(order)
	}
	s := &source{Claim: o.claim, doc: o.doc, order: order}
	switch object := o.object.(type) {
	case *v1alpha1.Schedule:
		s.calendars = calendarUses(&object.Spec)
	case *v1alpha1.ClusterSchedule:
		s.calendars = calendarUses(&object.Spec)
	}
	p.sources[s.ClaimKey] = s
	p.inventory.PutClaim(s.Claim)
}

// sortedSources lists them as they were given.
func (p *Preview) sortedSources() []*source {
	return slices.SortedFunc(maps.Values(p.sources), func(a, b *source) int { return cmp.Compare(a.order, b.order) })
}

func calendarUses(spec *v1alpha1.ScheduleSpec) []calendarUse {
	var uses []calendarUse
	add := func(name, zoneName string, path *field.Path) {
		if zone, err := window.Zone(zoneName); err == nil &&
			!slices.ContainsFunc(uses, func(u calendarUse) bool { return u.name == name && u.zone == zone }) {
			uses = append(uses, calendarUse{name, zone, path.Child("calendar")})
		}
	}
	for i, rule := range spec.Rules {
		if rule.Suspend || len(window.CalendarNames(rule.When)) == 0 {
			continue
		}
		path, zone := field.NewPath("spec", "rules").Index(i).Child("when"), cmp.Or(rule.When.TimeZone, spec.TimeZone)
		if rule.When.Calendar != "" {
			add(rule.When.Calendar, zone, path)
		}
		for j, except := range rule.When.Except {
			if except.Calendar != "" {
				add(except.Calendar, cmp.Or(except.TimeZone, zone), path.Child("except").Index(j))
			}
		}
	}
	return uses
}

func givenTwice(first, second *manifest.Document) manifest.Finding {
	message := fmt.Sprintf("it is also at %s:%d with other content; as with kubectl apply, the later one counts", first.File, first.Line)
	return manifest.Finding{Document: second, Problem: problem.Problem{Message: message, Warning: true}}
}
