package importer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/parallel"
)

var (
	namespaceKind  = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	tidetableKinds = []schema.GroupVersionKind{
		v1alpha1.GroupVersion.WithKind(v1alpha1.KindSchedule),
		v1alpha1.GroupVersion.WithKind(v1alpha1.KindClusterSchedule),
		v1alpha1.GroupVersion.WithKind(v1alpha1.KindOverride),
		v1alpha1.GroupVersion.WithKind(v1alpha1.KindSpannerAutoscaler),
	}
)

// key names an object. The namespace is empty for a kind that has none.
type key struct{ kind, namespace, name string }

// input is the documents, indexed.
type input struct {
	Options
	docs   []*manifest.Document
	byKind map[schema.GroupKind][]*manifest.Document

	existing func() *existingObjects
	byRef    func() map[object.Ref]*manifest.Document
	// scaledBy has the ScaledObject of each workload that has one.
	scaledBy func() map[key]*manifest.Document
	// Many objects share their crons. These caches save an eighth of the CPU for 10,000 KEDA triggers with 1,200 different times.
	simplified sync.Map // of recurrence to its span with `during`
	alternates sync.Map // of recurrence to whether its start and end alternate
}

func newInput(docs []*manifest.Document, o Options) *input {
	in := &input{Options: o, docs: docs}
	in.byKind = lo.GroupBy(docs, func(doc *manifest.Document) schema.GroupKind { return doc.GVK.GroupKind() })
	in.existing = sync.OnceValue(in.readExisting)
	in.byRef = sync.OnceValue(func() map[object.Ref]*manifest.Document { return lo.KeyBy(docs, in.refOf) })
	in.scaledBy = sync.OnceValue(func() map[key]*manifest.Document { return lo.KeyBy(in.all(scaledObjectKind), in.scaleTargetOf) })
	return in
}

func (in *input) key(kind, namespace, name string) key {
	if kind == namespaceKind.Kind || kind == v1alpha1.KindClusterSchedule || clusterScoped(kind) {
		return key{kind, "", name}
	}
	return key{kind, cmp.Or(namespace, in.Namespace, metav1.NamespaceDefault), name}
}

func (in *input) keyOf(doc *manifest.Document) key {
	return in.key(doc.GVK.Kind, doc.Namespace, doc.Name)
}

// refOf is keyOf with the group, which tells mercari's SpannerAutoscaler from Tidetable's.
func (in *input) refOf(doc *manifest.Document) object.Ref {
	return object.Ref{GroupKind: doc.GVK.GroupKind(), Namespace: in.keyOf(doc).namespace, Name: doc.Name}
}

func (in *input) scaleTargetOf(doc *manifest.Document) key {
	target := targetRef{Kind: doc.Text("spec.scaleTargetRef.kind"), Name: doc.Text("spec.scaleTargetRef.name")}.target()
	return in.key(target.Kind, doc.Namespace, target.Name)
}

// all returns the documents of a kind, in any version. Of an object that is given twice the last counts, as with kubectl apply.
func (in *input) all(kind schema.GroupVersionKind) []*manifest.Document {
	var docs []*manifest.Document
	for _, same := range lo.PartitionBy(in.byKind[kind.GroupKind()], in.keyOf) {
		docs = append(docs, same[len(same)-1])
	}
	return docs
}

// pending returns the documents of a kind that mention a word and have not been imported yet.
func (in *input) pending(kind schema.GroupVersionKind, word string) []*manifest.Document {
	return slices.DeleteFunc(in.all(kind), func(doc *manifest.Document) bool { return !mentions(doc, word) || in.imported(doc) })
}

// mentions is a quick test that spares most documents from being decoded.
func mentions(doc *manifest.Document, word string) bool {
	return bytes.Contains(doc.JSON, []byte(word))
}

func (in *input) imported(doc *manifest.Document) bool {
	return in.existing().importedFrom[in.keyOf(doc)]
}

// existingObjects is what Tidetable's objects in the input say.
type existingObjects struct {
	names        map[key]bool
	importedFrom map[key]bool              // what they were imported from
	named        map[key]bool              // their targets
	selectors    map[key][]labels.Selector // by kind and namespace; an empty namespace means all
}

func (in *input) readExisting() *existingObjects {
	existing := &existingObjects{map[key]bool{}, map[key]bool{}, map[key]bool{}, map[key][]labels.Selector{}}
	var docs []*manifest.Document
	for _, kind := range tidetableKinds {
		docs = append(docs, in.byKind[kind.GroupKind()]...)
	}
	objects := make([]kubeObject[struct {
		Target v1alpha1.Target `json:"target"`
	}], len(docs))
	// Their problems are for validation to report.
	parallel.For(len(docs), func(i int) { docs[i].Decode(&objects[i]) })

	for i, doc := range docs {
		self, target := in.keyOf(doc), objects[i].Spec.Target
		existing.names[self] = true
		for origin := range strings.SplitSeq(objects[i].Metadata.Annotations[importedFromAnnotation], ",") {
			if kind, name, ok := strings.Cut(origin, "/"); ok {
				existing.importedFrom[in.key(kind, doc.Namespace, name)] = true
			}
		}
		if target.Selector == nil {
			existing.named[in.key(target.Kind, doc.Namespace, target.Name)] = true
		} else if selector, err := metav1.LabelSelectorAsSelector(target.Selector); err == nil {
			for _, kind := range append(target.Kinds, target.Kind) {
				scope := in.key(kind, doc.Namespace, "")
				if self.namespace == "" {
					scope.namespace = ""
				}
				existing.selectors[scope] = append(existing.selectors[scope], selector)
			}
		}
	}
	return existing
}

// alreadySelected reports whether one of Tidetable's objects in the input may select an object.
func (in *input) alreadySelected(doc *manifest.Document, set labels.Set) bool {
	existing, k := in.existing(), in.keyOf(doc)
	selectors := slices.Concat(existing.selectors[key{kind: k.kind}], existing.selectors[key{k.kind, k.namespace, ""}])
	return existing.named[k] || set[v1alpha1.ExcludeLabel] != "true" && slices.ContainsFunc(selectors, func(s labels.Selector) bool { return s.Matches(set) })
}
