package importer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/parallel"
)

var (
	namespaceKind = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	ownKinds      = []schema.GroupVersionKind{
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

	own        func() *ownObjects
	simplified sync.Map // of recurrence to its spelling with `during`
	alternates sync.Map // of recurrence to whether its edges take turns
}

func newInput(docs []*manifest.Document, o Options) *input {
	in := &input{Options: o, docs: docs, byKind: map[schema.GroupKind][]*manifest.Document{}}
	for _, doc := range docs {
		in.byKind[doc.GVK.GroupKind()] = append(in.byKind[doc.GVK.GroupKind()], doc)
	}
	in.own = sync.OnceValue(in.readOwn)
	return in
}

func (in *input) key(kind, namespace, name string) key {
	if kind == namespaceKind.Kind || kind == nodePoolKind.Kind || kind == v1alpha1.KindClusterSchedule {
		return key{kind, "", name}
	}
	return key{kind, cmp.Or(namespace, in.Namespace, metav1.NamespaceDefault), name}
}

func (in *input) keyOf(doc *manifest.Document) key {
	return in.key(doc.GVK.Kind, doc.Namespace, doc.Name)
}

// all returns the documents of a kind, in any version. Of an object that is given twice the last counts, as with kubectl apply.
func (in *input) all(kind schema.GroupVersionKind) []*manifest.Document {
	var docs []*manifest.Document
	for _, same := range groupBy(in.byKind[kind.GroupKind()], in.keyOf) {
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

func (in *input) imported(doc *manifest.Document) bool { return in.own().sources[in.keyOf(doc)] }

// groupBy keeps the order in which groups and their items first appear.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := keyOf(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// ownObjects is what Tidetable's objects in the input say.
type ownObjects struct {
	names     map[key]bool
	sources   map[key]bool              // what they were imported from
	named     map[key]bool              // their targets
	selectors map[key][]labels.Selector // by kind and namespace; no namespace stands for any
}

func (in *input) readOwn() *ownObjects {
	own := &ownObjects{map[key]bool{}, map[key]bool{}, map[key]bool{}, map[key][]labels.Selector{}}
	var docs []*manifest.Document
	for _, kind := range ownKinds {
		docs = append(docs, in.byKind[kind.GroupKind()]...)
	}
	objects := make([]struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Target v1alpha1.Target `json:"target"`
		} `json:"spec"`
	}, len(docs))
	// Their problems are for validation to report.
	parallel.For(len(docs), func(i int) { docs[i].Decode(&objects[i]) })

	for i, doc := range docs {
		self, target := in.keyOf(doc), objects[i].Spec.Target
		own.names[self] = true
		for source := range strings.SplitSeq(objects[i].Metadata.Annotations[SourceAnnotation], ",") {
			if kind, name, ok := strings.Cut(source, "/"); ok {
				own.sources[in.key(kind, doc.Namespace, name)] = true
			}
		}
		if target.Selector == nil {
			own.named[in.key(target.Kind, doc.Namespace, target.Name)] = true
		} else if selector, err := metav1.LabelSelectorAsSelector(target.Selector); err == nil {
			for _, kind := range append(target.Kinds, target.Kind) {
				scope := in.key(kind, doc.Namespace, "")
				if self.namespace == "" {
					scope.namespace = ""
				}
				own.selectors[scope] = append(own.selectors[scope], selector)
			}
		}
	}
	return own
}

// alreadySelected reports whether one of Tidetable's objects in the input may choose an object.
func (in *input) alreadySelected(doc *manifest.Document, set labels.Set) bool {
	own, k := in.own(), in.keyOf(doc)
	selectors := slices.Concat(own.selectors[key{kind: k.kind}], own.selectors[key{k.kind, k.namespace, ""}])
	return own.named[k] || set[v1alpha1.ExcludeLabel] != "true" && slices.ContainsFunc(selectors, func(s labels.Selector) bool { return s.Matches(set) })
}
