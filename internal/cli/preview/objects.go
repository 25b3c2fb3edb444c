package preview

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
)

var (
	namespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")
	crdKind       = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
)

// readTargets takes in the documents that can be scheduled.
func (p *Preview) readTargets(docs []*manifest.Document) {
	known := p.putDocuments(docs, func(gvk schema.GroupVersionKind) *target.Kind { return target.Known(gvk.GroupKind()) })
	custom := p.customKinds(known)
	if len(custom) == 0 {
		return
	}
	crds := crdsAmong(docs)
	kinds := map[schema.GroupVersionKind]*target.Kind{}
	for _, doc := range docs {
		if _, wanted := custom[doc.GVK.GroupKind()]; wanted && kinds[doc.GVK] == nil {
			plural, _ := meta.UnsafeGuessKindToResource(doc.GVK)
			kinds[doc.GVK] = target.Scalable(doc.GVK, plural.Resource, crds[doc.GVK.GroupKind()])
		}
	}
	p.putDocuments(docs, func(gvk schema.GroupVersionKind) *target.Kind { return kinds[gvk] })
}

func crdsAmong(docs []*manifest.Document) map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition {
	crds := map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}
	for _, doc := range docs {
		if crd := new(apiextensionsv1.CustomResourceDefinition); doc.GVK == crdKind && !doc.Decode(crd).Refused() {
			crds[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
		}
	}
	return crds
}

// kindsAmong tells whether the documents show that a kind exists, by an object or by its CRD.
func kindsAmong(docs []*manifest.Document) func(schema.GroupVersionKind) (bool, error) {
	kinds := sync.OnceValue(func() sets.Set[schema.GroupKind] {
		kinds := sets.KeySet(crdsAmong(docs))
		for _, doc := range docs {
			kinds.Insert(doc.GVK.GroupKind())
		}
		return kinds
	})
	return func(gvk schema.GroupVersionKind) (bool, error) { return kinds().Has(gvk.GroupKind()), nil }
}

// customKinds returns the kinds without an adapter that a claim, a record or one of the autoscalers refers to.
func (p *Preview) customKinds(objects []*target.Object) map[schema.GroupKind]schema.GroupVersionKind {
	kinds := p.kindsInUse()
	for _, o := range objects {
		if o.Governs != nil {
			gvk := schema.FromAPIVersionAndKind(o.Governs.APIVersion, o.Governs.Kind)
			kinds[gvk.GroupKind()] = gvk
		}
	}
	maps.DeleteFunc(kinds, func(gk schema.GroupKind, _ schema.GroupVersionKind) bool { return target.Known(gk) != nil })
	return kinds
}

// kindsInUse returns the kinds that a claim or a record refers to.
func (p *Preview) kindsInUse() map[schema.GroupKind]schema.GroupVersionKind {
	kinds := map[schema.GroupKind]schema.GroupVersionKind{}
	for _, record := range p.records {
		for _, o := range record.Spec.Objects {
			gvk := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
			kinds[gvk.GroupKind()] = gvk
		}
	}
	for _, s := range p.sources {
		for _, gvk := range s.Kinds {
			if !s.Absent {
				kinds[gvk.GroupKind()] = gvk
			}
		}
	}
	return kinds
}

// putDocuments takes in the documents for which there is an adapter, and returns their objects.
func (p *Preview) putDocuments(docs []*manifest.Document, adapter func(schema.GroupVersionKind) *target.Kind) []*target.Object {
	objects, errs := make([]*target.Object, len(docs)), make([]error, len(docs))
	manifest.Parallel(len(docs), func(i int) {
		if kind := adapter(docs[i].GVK); kind != nil {
			objects[i], errs[i] = kind.Decode(docs[i].JSON, p.options.Namespace)
		}
	})
	origins := map[target.Ref]*manifest.Document{}
	for i, o := range objects {
		if errs[i] != nil {
			p.reportUnreadable(docs[i], adapter(docs[i].GVK), errs[i])
		}
		if o == nil {
			continue
		}
		if twin := p.inventory.Object(o.Ref()); twin != nil && !twin.Like(o) {
			p.shadowed[o.Ref()] = givenTwice(origins[o.Ref()], docs[i])
		}
		origins[o.Ref()] = docs[i]
		p.put(o)
	}
	return slices.DeleteFunc(objects, func(o *target.Object) bool { return o == nil })
}

func (p *Preview) put(o *target.Object) {
	p.namespaces[o.Namespace] = true
	p.inventory.Put(o)
}

// reportUnreadable refuses an object that may be scheduled. An unrelated one, perhaps a template, is not Tidetable's business.
func (p *Preview) reportUnreadable(doc *manifest.Document, kind *target.Kind, err error) {
	if kind == target.SpannerAutoscaler {
		return // readOwn has said why
	}
	for _, s := range p.sources {
		near := s.Namespace == "" || s.Namespace == cmp.Or(doc.Namespace, p.options.Namespace)
		if near && (kind.Autoscaler || s.TargetName == "" || s.TargetName == doc.Name) {
			problems := doc.Decode(kind.New())
			if !problems.Refused() {
				problems = problem.List{{Message: err.Error()}}
			}
			p.report(doc, problems)
			return
		}
	}
}

// readNamespaces takes in the Namespaces. One that is only mentioned has the one label that the API server would give it.
func (p *Preview) readNamespaces(docs []*manifest.Document) {
	for name := range p.namespaces {
		p.inventory.PutNamespace(name, map[string]string{corev1.LabelMetadataName: name})
	}
	for _, doc := range docs {
		if doc.GVK == namespaceKind {
			var namespace metav1.PartialObjectMetadata
			p.report(doc, doc.Decode(&namespace))
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, corev1.LabelMetadataName, doc.Name)
			p.inventory.PutNamespace(doc.Name, namespace.Labels)
		}
	}
}
