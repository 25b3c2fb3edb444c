package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/internal/parallel"
)

var tidetableKinds = []string{
	v1alpha1.KindSchedule, v1alpha1.KindClusterSchedule, v1alpha1.KindOverride,
	v1alpha1.KindCalendar, v1alpha1.KindSpannerAutoscaler, v1alpha1.KindScheduledTarget, v1alpha1.KindTargetKind,
	v1alpha1.KindPause, v1alpha1.KindClusterPause,
}

// sourceDocument is a source, and where it was given.
type sourceDocument struct {
	*source.Source
	doc   *manifest.Document
	order int
}

func (s sourceDocument) reaches(namespace string) bool {
	return s.Key.Namespace == "" || s.Key.Namespace == namespace
}

// tidetableDocument is a document of one of Tidetable's kinds.
type tidetableDocument struct {
	doc      *manifest.Document
	object   object.Raw // nil if it cannot be decoded
	source   *source.Source
	problems problem.List
}

// readTidetableObjects checks the documents of Tidetable's kinds, and adds the TargetKinds, the Calendars, the sources, the pauses and the records.
func (p *Preview) readTidetableObjects(docs []*manifest.Document, serves func(schema.GroupKind) (bool, error)) {
	var all []tidetableDocument
	for _, doc := range docs {
		if doc.GVK.Group == v1alpha1.GroupVersion.Group {
			all = append(all, tidetableDocument{doc: doc})
		}
	}
	p.Checked = len(all)
	compiled := make([]*calendar.Calendar, len(all))
	parallel.For(len(all), func(i int) {
		p.decode(&all[i])
		if c, ok := all[i].object.(*v1alpha1.Calendar); ok {
			compiled[i], _ = calendar.Compile(&c.Spec, p.options.Now) // validate.Object reports the problems
		}
	})
	p.addTargetKinds(all)
	env := source.Env{Now: p.options.Now, OperatorNamespace: p.options.OperatorNamespace, Kinds: p.inventory.Kinds(), Calendars: source.Calendars{}, Serves: serves}
	for i, o := range all {
		if o.doc.GVK.Kind == v1alpha1.KindCalendar {
			env.Calendars[o.doc.Name] = compiled[i]
		}
	}

	parallel.For(len(all), func(i int) {
		if o := &all[i]; o.object != nil {
			var found problem.List
			o.source, found = validate.Object(o.object, env)
			o.problems = append(o.problems, found...)
		}
	})
	for i, o := range all {
		p.report(o.doc, o.problems)
		if o.object != nil {
			p.add(o, i, env)
		}
	}
}

func (p *Preview) addTargetKinds(all []tidetableDocument) {
	compiled := map[string]*object.Kind{}
	for _, o := range all {
		if described, ok := o.object.(*v1alpha1.TargetKind); ok {
			compiled[described.Name] = kinds.Compile(described)
		}
	}
	p.inventory.SetKinds(kinds.Builtin.With(lo.Values(compiled)...))
	for i, o := range all {
		if _, ok := o.object.(*v1alpha1.TargetKind); ok && compiled[o.doc.Name].Invalid == nil {
			if twice := p.Kinds().Get(compiled[o.doc.Name].GroupKind()).Invalid; twice != nil {
				all[i].problems.Refuse(field.NewPath("spec", "kind"), "%v", twice)
			}
		}
	}
}

func (p *Preview) decode(o *tidetableDocument) {
	var obj object.Raw
	switch kind := o.doc.GVK.Kind; kind {
	case v1alpha1.KindSchedule:
		obj = &v1alpha1.Schedule{}
	case v1alpha1.KindOverride:
		obj = &v1alpha1.Override{}
	case v1alpha1.KindSpannerAutoscaler:
		obj = &v1alpha1.SpannerAutoscaler{}
	case v1alpha1.KindScheduledTarget:
		obj = &v1alpha1.ScheduledTarget{}
	case v1alpha1.KindPause:
		obj = &v1alpha1.Pause{}
	case v1alpha1.KindClusterPause:
		obj = &v1alpha1.ClusterPause{}
	case v1alpha1.KindClusterSchedule, v1alpha1.KindPublicClusterSchedule:
		obj = &v1alpha1.ClusterSchedule{}
	case v1alpha1.KindTargetKind:
		obj = &v1alpha1.TargetKind{}
	case v1alpha1.KindCalendar:
		obj = &v1alpha1.Calendar{}
	default:
		o.problems.Refuse(field.NewPath("kind"), "%q is not a kind of Tidetable's; write %s", kind, cmp.Or(problem.Closest(kind, tidetableKinds), v1alpha1.KindSchedule))
		return
	}
	switch {
	case o.doc.GVK.Version != v1alpha1.GroupVersion.Version:
		o.problems.Refuse(field.NewPath("apiVersion"), "there is no version %q; write %s", o.doc.GVK.Version, v1alpha1.GroupVersion)
	case p.live: // the cluster may be newer than this program
		o.problems = o.doc.DecodeLenient(obj)
	default:
		o.problems = o.doc.DecodeStrict(obj)
	}
	if o.problems.Refused() {
		return
	}
	obj.SetNamespace(p.refOf(o.doc).Namespace)
	o.object = obj
}

// add takes in a record, a pause or a source.
func (p *Preview) add(o tidetableDocument, order int, env source.Env) {
	if pause := source.CompilePause(o.object); pause != nil {
		p.inventory.PutPause(pause)
	}
	if override, ok := o.object.(*v1alpha1.Override); ok {
		if ended := source.CompileEnded(override, env); ended != nil {
			p.ended = append(p.ended, sourceDocument{ended, o.doc, order})
		}
	}
	if record, ok := o.object.(*v1alpha1.ScheduledTarget); ok {
		if key, inPlace := ledger.KeyOf(p.inventory, record); inPlace {
			p.records[key] = record
		}
	}
	if o.source == nil {
		return
	}
	for _, kind := range source.NotPermitted(o.object) {
		p.notPermitted.Insert(schema.ParseGroupKind(kind))
	}
	if _, taken := p.sources[o.source.Key]; taken && o.doc.Name == "" { // each use of a generateName is another object
		o.source.Key.Name += fmt.Sprint(order)
	}
	p.sources[o.source.Key] = sourceDocument{o.source, o.doc, order}
	p.inventory.PutSource(o.source)
}

// sortedSources lists them as they were given.
func (p *Preview) sortedSources() []sourceDocument {
	return slices.SortedFunc(maps.Values(p.sources), func(a, b sourceDocument) int { return cmp.Compare(a.order, b.order) })
}
