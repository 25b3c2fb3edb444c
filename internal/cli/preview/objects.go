package preview

import (
	"cmp"
	"sync"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/parallel"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// readTargets adds the documents that may be scheduled, and those of the kinds that the caller wants.
func (p *Preview) readTargets(docs []*manifest.Document) {
	autoscalerKinds := p.autoscalerKinds()
	autoscalers := p.putDocuments(docs, func(gvk schema.GroupVersionKind) *object.Kind {
		if !autoscalerKinds.Has(gvk.GroupKind()) {
			return nil
		}
		return p.Kinds().Get(gvk.GroupKind())
	})
	others, crds := p.otherKinds(autoscalers), sync.OnceValue(func() map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition { return crdsAmong(docs) })
	kindOf := map[schema.GroupVersionKind]*object.Kind{}
	for _, gvk := range lo.UniqMap(docs, func(doc *manifest.Document, _ int) schema.GroupVersionKind { return doc.GVK }) {
		switch known, inUse := p.Kinds().Get(gvk.GroupKind()), others.Has(gvk.GroupKind()); {
		case known == nil && inUse:
			kindOf[gvk] = kinds.Scalable(gvk, "", crds()[gvk.GroupKind()])
		case known != nil && !known.Autoscaler && (inUse || len(p.wanted(known)) > 0):
			kindOf[gvk] = known
		}
	}
	p.putDocuments(docs, func(gvk schema.GroupVersionKind) *object.Kind { return kindOf[gvk] })
}

func (p *Preview) wanted(kind *object.Kind) []string {
	if p.options.Wanted == nil {
		return nil
	}
	return p.options.Wanted(kind)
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
func kindsAmong(docs []*manifest.Document) func(schema.GroupKind) (bool, error) {
	given := sync.OnceValue(func() sets.Set[schema.GroupKind] {
		given := sets.KeySet(crdsAmong(docs))
		for _, doc := range docs {
			given.Insert(doc.GVK.GroupKind())
		}
		return given
	})
	return func(gk schema.GroupKind) (bool, error) { return given().Has(gk), nil }
}

// putDocuments adds the documents for which kindOf returns a kind, and returns their objects.
func (p *Preview) putDocuments(docs []*manifest.Document, kindOf func(schema.GroupVersionKind) *object.Kind) []*object.Object {
	objects, errs := make([]*object.Object, len(docs)), make([]error, len(docs))
	parallel.For(len(docs), func(i int) {
		if kind := kindOf(docs[i].GVK); kind != nil {
			objects[i], errs[i] = kind.Decode(docs[i].JSON, p.options.Namespace)
		}
	})
	for i, o := range objects {
		if errs[i] != nil {
			p.reportUnreadable(docs[i], kindOf(docs[i].GVK), errs[i])
		}
		if o != nil {
			p.put(o)
		}
	}
	return lo.Compact(objects)
}

func (p *Preview) put(o *object.Object) {
	p.namespaces[o.Namespace] = true
	p.inventory.PutObject(o)
}

// reportUnreadable refuses an object that may be scheduled. An unrelated one, perhaps a template, is ignored.
func (p *Preview) reportUnreadable(doc *manifest.Document, kind *object.Kind, err error) {
	if kind.Group == v1alpha1.GroupVersion.Group {
		return // readTidetableObjects has reported it
	}
	if p.mayBeScheduled(doc, kind) {
		problems := doc.Decode(kind.New())
		if !problems.Refused() {
			problems = problem.List{{Message: err.Error()}}
		}
		p.report(doc, problems)
	}
}

// mayBeScheduled reports whether a source could select an object, whatever its labels are and whatever it scales.
func (p *Preview) mayBeScheduled(doc *manifest.Document, kind *object.Kind) bool {
	for _, s := range p.sources {
		if (kind.ClusterScoped || s.reaches(cmp.Or(doc.Namespace, p.options.Namespace))) && (kind.Autoscaler || s.TargetName == "" || s.TargetName == doc.Name) {
			return true
		}
	}
	return false
}

// readNamespaces adds the Namespaces. One that is only mentioned has the one label that the API server would give it.
func (p *Preview) readNamespaces(docs []*manifest.Document) {
	for name := range p.namespaces {
		p.inventory.PutNamespace(name, map[string]string{corev1.LabelMetadataName: name})
	}
	for _, doc := range docs {
		if doc.GVK == kube.NamespaceKind {
			var namespace metav1.PartialObjectMetadata
			p.report(doc, doc.Decode(&namespace))
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, corev1.LabelMetadataName, doc.Name)
			p.inventory.PutNamespace(doc.Name, namespace.Labels)
		}
	}
}
