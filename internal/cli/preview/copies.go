package preview

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/kube"
)

// clusterScopedKinds are those that are read and are no targets.
var clusterScopedKinds = sets.New(
	kube.NamespaceKind.GroupKind(), crdKind.GroupKind(),
	tidetableKind(v1alpha1.KindCalendar), tidetableKind(v1alpha1.KindTargetKind), tidetableKind(v1alpha1.KindClusterPause),
	tidetableKind(v1alpha1.KindClusterSchedule), tidetableKind(v1alpha1.KindPublicClusterSchedule),
)

func tidetableKind(kind string) schema.GroupKind {
	return v1alpha1.GroupVersion.WithKind(kind).GroupKind()
}

// refOf names a document's object. One in no namespace may still have one written in it, as kustomize does for a custom kind.
func (p *Preview) refOf(doc *manifest.Document) object.Ref {
	ref := object.Ref{GroupKind: doc.GVK.GroupKind(), Name: doc.Name}
	if !clusterScopedKinds.Has(ref.GroupKind) && !p.Kinds().ClusterScoped(ref.GroupKind) {
		ref.Namespace = cmp.Or(doc.Namespace, p.options.Namespace)
	}
	return ref
}

// withoutImported drops another tool's object if all that import prints for it is given too, its own edited copy included.
func (p *Preview) withoutImported(docs []*manifest.Document, importOptions importer.Options) []*manifest.Document {
	_, differing := manifest.Distinct(docs, p.refOf)
	if len(differing) == 0 {
		return docs
	}
	given, imported := lo.GroupBy(docs, p.refOf), sets.New[*manifest.Document]()
	for _, doc := range slices.Concat(differing...) {
		edited, made := lo.FilterReject(convert(doc, importOptions).Output, func(d *manifest.Document, _ int) bool { return p.refOf(d) == p.refOf(doc) })
		if len(edited) == 1 && !lo.EveryBy(given[p.refOf(doc)], edited[0].Differs) && lo.EveryBy(made, func(d *manifest.Document) bool { return given[p.refOf(d)] != nil }) {
			imported.Insert(doc)
		}
	}
	return slices.DeleteFunc(docs, imported.Has)
}

func convert(doc *manifest.Document, importOptions importer.Options) importer.Result {
	return importer.Convert([]*manifest.Document{doc}, importOptions)
}

// refuseDifferingCopies refuses each object that is given in different ways, if the answer could depend on which counts.
// It follows the plan, since TargetKinds say which kinds have no namespace, and sources which objects matter.
func (p *Preview) refuseDifferingCopies(docs []*manifest.Document, importOptions importer.Options) {
	_, differing := manifest.Distinct(docs, p.refOf)
	if len(differing) == 0 {
		return
	}
	scheduled, inUse := sets.New[object.Ref](), p.otherKinds(nil).Union(p.autoscalerKinds())
	for _, t := range p.Targets {
		for _, ref := range t.Names {
			scheduled.Insert(ref)
			inUse.Insert(ref.GroupKind)
		}
	}
	imported := func(doc *manifest.Document) bool {
		converted := convert(doc, importOptions)
		return len(converted.Output)+len(converted.Findings) > 0
	}
	for _, copies := range differing {
		last := lo.LastOrEmpty(copies)
		if scheduled.Has(p.refOf(last)) || p.mayMatter(last, inUse) || slices.ContainsFunc(copies, imported) {
			other, _ := lo.Find(copies, last.Differs)
			var problems problem.List
			problems.Refuse(nil, "differs from its copy at %s; read one of them, with a narrower -f, or give each its own name or namespace", other.Source())
			p.report(last, problems)
		}
	}
}

// mayMatter reports whether some content of an object would change the answer. inUse are the kinds of the targets.
func (p *Preview) mayMatter(doc *manifest.Document, inUse sets.Set[schema.GroupKind]) bool {
	gk := doc.GVK.GroupKind()
	switch kind := p.Kinds().Get(gk); {
	case gk.Group == v1alpha1.GroupVersion.Group:
		return true
	case gk == kube.NamespaceKind.GroupKind():
		return lo.SomeBy(lo.Values(p.sources), func(s sourceDocument) bool { return s.reaches(doc.Name) })
	case gk == crdKind.GroupKind():
		described := schema.GroupKind{Group: doc.Text("spec.group"), Kind: doc.Text("spec.names.kind")}
		return inUse.Has(described) && p.Kinds().Get(described) == nil
	case kind != nil && slices.Contains(p.wanted(kind), doc.Name):
		return true
	case inUse.Has(gk):
		return p.mayBeScheduled(doc, p.Kinds().GetOrScalable(gk))
	default: // another tool's schedule may need other objects to be converted
		return kind == nil && slices.ContainsFunc(importer.Kinds(), func(k schema.GroupVersionKind) bool { return k.GroupKind() == gk })
	}
}
