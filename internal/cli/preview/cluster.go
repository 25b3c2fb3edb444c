package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
)

// clusterReader fills a preview from a cluster. A team may not be allowed to list every kind: that is an error
// if a source or a record shows that the kind matters, and otherwise a warning.
type clusterReader struct {
	*Preview
	client *kube.Client
}

// Cluster previews a live cluster. The originals come from its records. The extra kinds are read even if no source selects them.
func Cluster(ctx context.Context, c *kube.Client, o Options, extra ...schema.GroupKind) (*Preview, error) {
	r := clusterReader{newPreview(o, true), c}
	if err := r.readSourcesAndRecords(ctx); err != nil {
		return nil, err
	}
	if err := r.listTargets(ctx, extra); err != nil {
		return nil, err
	}
	var namespaces []*manifest.Document
	selectsByLabel := func(s sourceDocument) bool { _, named := s.Named(); return !named }
	if slices.ContainsFunc(slices.Collect(maps.Values(r.sources)), selectsByLabel) {
		var err error
		if namespaces, err = List(ctx, c, kube.NamespaceKind, o.Namespace); err != nil {
			return nil, unreadable(kube.NamespaceKind.Kind, err)
		}
	}
	r.readNamespaces(namespaces)
	r.planTargets()
	return r.Preview, nil
}

func (r clusterReader) readSourcesAndRecords(ctx context.Context) error {
	var docs []*manifest.Document
	forbidden, copied := map[string]error{}, false
	for _, kind := range tidetableKinds {
		gvk := v1alpha1.GroupVersion.WithKind(kind)
		if r.inventory.Kinds().Get(gvk.GroupKind()) != nil {
			continue // read as a target
		}
		listed, err := List(ctx, r.client, gvk, r.options.Namespace)
		if kind == v1alpha1.KindClusterSchedule && apierrors.IsForbidden(err) {
			if listed, copied = r.publicClusterSchedules(ctx); copied {
				err = nil
			}
		}
		switch isPause := kind == v1alpha1.KindPause || kind == v1alpha1.KindClusterPause; {
		case kind == v1alpha1.KindTargetKind && apierrors.IsForbidden(err):
			r.warn("you may not list TargetKinds, so the plan knows only the catalogue")
		case isPause && apierrors.IsForbidden(err):
			r.warn("you may not list %ss, so the plan assumes that there is none", kind)
		case meta.IsNoMatchError(err):
			return errors.New("this cluster does not have Tidetable's CRDs; install Tidetable, or read manifests with -f")
		case apierrors.IsForbidden(err) && (kind == v1alpha1.KindClusterSchedule || kind == v1alpha1.KindCalendar):
			forbidden[kind] = err
		case err != nil:
			return unreadable(kind, err)
		}
		docs = append(docs, listed...)
	}
	r.readTidetableObjects(docs, func(gk schema.GroupKind) (bool, error) {
		_, err := r.client.Resolve(ctx, r.inventory.Kinds(), gk)
		return kube.Serves(err)
	})

	if err := forbidden[v1alpha1.KindCalendar]; err != nil {
		for _, s := range r.sources {
			if s.State != source.Absent && len(s.Calendars) > 0 {
				return unreadable(v1alpha1.KindCalendar, fmt.Errorf("%s reads one: %w", s.ID, err))
			}
		}
	}
	if err := forbidden[v1alpha1.KindClusterSchedule]; err != nil {
		for key, record := range r.records {
			if i := slices.IndexFunc(record.Spec.Sources, func(id string) bool { return source.ParseID("", id).Kind == v1alpha1.KindClusterSchedule }); i >= 0 {
				return unreadable(v1alpha1.KindClusterSchedule, fmt.Errorf("%s has a say over %s: %w", record.Spec.Sources[i], key.Qualified(), err))
			}
		}
		r.warnForbidden(v1alpha1.KindClusterSchedule)
	}
	if copied {
		r.warnOfMissingCopies()
	}
	return nil
}

// publicClusterSchedules returns the operator's copies, if the caller may read them and the labels that they select by.
func (r clusterReader) publicClusterSchedules(ctx context.Context) (_ []*manifest.Document, readable bool) {
	if _, err := List(ctx, r.client, kube.NamespaceKind, r.options.Namespace); err != nil {
		return nil, false
	}
	copies, err := List(ctx, r.client, v1alpha1.GroupVersion.WithKind(v1alpha1.KindPublicClusterSchedule), "")
	return copies, err == nil
}

func (r clusterReader) warnOfMissingCopies() {
	missing := sets.New[string]()
	for _, record := range r.records {
		for _, id := range record.Spec.Sources {
			if key := source.ParseID("", id); key.Kind == v1alpha1.KindClusterSchedule && r.inventory.Source(key) == nil {
				missing.Insert(id)
			}
		}
	}
	for _, id := range sets.List(missing) {
		r.warn("the operator's records mention %s, of which it has made no public copy; unless that was just deleted, the plan is wrong without it", id)
	}
}

func (r clusterReader) listTargets(ctx context.Context, extra []schema.GroupKind) error {
	needed, optional := r.kindsInUse()
	needed.Insert(extra...)
	autoscalers, err := r.listKinds(ctx, r.autoscalerKinds(), needed, len(needed)+len(optional) > 0)
	if err != nil {
		return err
	}
	others := r.otherKinds(autoscalers).Difference(r.notPermitted.Difference(needed)).Insert(extra...).Difference(r.autoscalerKinds())
	workloads, err := r.listKinds(ctx, others, needed, len(optional) > 0)
	for _, o := range slices.Concat(autoscalers, workloads) {
		if r.notPermitted.Has(o.Kind.GroupKind()) {
			o.Skip = "the operator may not write its kind; turn that on in the chart's targets, or list it in customTargets"
		}
		r.put(o)
	}
	return err
}

// listKinds fails if a kind that is needed cannot be read. With warn, it tells of any other that the caller may not list.
func (r clusterReader) listKinds(ctx context.Context, toRead, needed sets.Set[schema.GroupKind], warn bool) ([]*object.Object, error) {
	all := slices.SortedFunc(maps.Keys(toRead), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	objects, errs := make([][]*object.Object, len(all)), make([]error, len(all))
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), kube.Concurrency, len(all), func(i int) {
		kind, err := r.client.Resolve(ctx, r.Kinds(), all[i])
		if err == nil {
			objects[i], err = r.client.ListObjects(ctx, kind, kube.Scope{Namespace: r.options.Namespace, ClusterScoped: r.inScope(r.options.OperatorNamespace)})
		}
		errs[i] = err
	})
	for i, gk := range all {
		switch err := errs[i]; {
		case errors.Is(err, kube.ErrAbsent) || errors.Is(err, kube.ErrUnschedulable):
			if needed.Has(gk) || r.Kinds().Get(gk) != nil && !errors.Is(err, kube.ErrAbsent) {
				r.warn("%v", err)
			}
		case err != nil && (needed.Has(gk) || !apierrors.IsForbidden(err)):
			return nil, unreadable(gk.Kind, err)
		case err != nil && warn && r.autoscalerKinds().Has(gk):
			r.warnForbidden(gk.Kind)
		case err != nil && warn:
			r.warn("you may not list %s, so the plan leaves that kind out", gk)
		}
	}
	return slices.Concat(objects...), nil
}

func (r clusterReader) warnForbidden(kind string) {
	r.warn("you may not list %ss; the operator's records mention none here, so the plan assumes that none applies", kind)
}

func (r clusterReader) warn(format string, args ...any) {
	var problems problem.List
	problems.Warn(nil, format, args...)
	r.report(&manifest.Document{}, problems)
}

func unreadable(kind string, err error) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("you may not read %ss, and a plan without them could be wrong; ask for access, or read manifests with -f: %w", kind, err)
	}
	return fmt.Errorf("reading %ss: %w", kind, err)
}

// List reads a kind in a namespace, or in all for "". Of a cluster-scoped kind it reads all, but of Namespaces only that one.
func List(ctx context.Context, c *kube.Client, gvk schema.GroupVersionKind, namespace string) ([]*manifest.Document, error) {
	var docs []*manifest.Document
	add := func(o client.Object) {
		o.SetManagedFields(nil)
		data, _ := json.Marshal(o) // it was decoded from JSON
		docs = append(docs, manifest.FromJSON(cmp.Or(o.GetNamespace(), "cluster"), data))
	}
	if gvk == kube.NamespaceKind && namespace != "" {
		one := &unstructured.Unstructured{}
		one.SetGroupVersionKind(gvk)
		if err := c.Get(ctx, client.ObjectKey{Name: namespace}, one); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		add(one)
		return docs, nil
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	_, err := c.Each(ctx, list, namespace, add)
	return docs, err
}
