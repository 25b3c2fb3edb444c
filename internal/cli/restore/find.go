package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// Target is one that has a record, or an object with Tidetable's annotation or managedFields entry.
type Target struct {
	Key object.Ref

	record        *v1alpha1.ScheduledTarget
	recordedKinds []schema.GroupKind
	objects       []*object.Object
	unreadable    error
}

// Chosen reports whether the target has a record or an annotation, and not only an entry in its managedFields.
func (t Target) Chosen() bool {
	return t.record != nil || slices.ContainsFunc(t.objects, (*object.Object).Annotated)
}

// Find lists the targets, from the objects and from whatever records are left. It also returns the kinds that Tidetable
// knows and that the caller may not list.
func (r *Restorer) Find(ctx context.Context) (targets []Target, forbidden []string, err error) {
	for _, namespace := range lo.Uniq(r.Namespaces) {
		found, refused, err := r.findIn(ctx, namespace)
		if err != nil {
			return nil, nil, err
		}
		targets, forbidden = append(targets, found...), lo.Union(forbidden, refused)
	}
	return targets, forbidden, nil
}

func (r *Restorer) findIn(ctx context.Context, namespace string) (targets []Target, forbidden []string, err error) {
	inventory := target.NewInventory(r.Kinds, r.OperatorNamespace)
	found, err := r.recorded(ctx, namespace, inventory)
	if err != nil {
		return nil, nil, err
	}
	recordedKinds := sets.New[schema.GroupKind]()
	for _, t := range found {
		recordedKinds.Insert(t.recordedKinds...)
	}
	failures, err := r.readObjects(ctx, namespace, inventory, recordedKinds)
	if err != nil {
		return nil, nil, err
	}
	for gk := range failures {
		if r.Kinds.Get(gk) != nil {
			forbidden = append(forbidden, gk.Kind)
		}
	}
	for _, key := range inventory.MarkedKeys() {
		if _, ok := found[key]; !ok {
			found[key] = Target{Key: key}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(found), object.Ref.Compare) {
		t, parts := found[key], inventory.Target(key)
		t.objects = append(parts.Objects(), parts.UnwrittenAutoscalers()...)
		for _, gk := range t.recordedKinds {
			t.unreadable = cmp.Or(t.unreadable, failures[gk])
		}
		targets = append(targets, t)
	}
	slices.Sort(forbidden)
	return targets, forbidden, nil
}

// readObjects fills the inventory, and returns the error of each kind that the caller may not list.
func (r *Restorer) readObjects(ctx context.Context, namespace string, inventory *target.Inventory, recorded sets.Set[schema.GroupKind]) (map[schema.GroupKind]error, error) {
	served, err := r.Client.ServedKinds(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	forbidden := map[schema.GroupKind]error{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kube.Concurrency)
	// A kind that is known or recorded is asked for even if discovery left its group out, so that its failure shows.
	for gk := range sets.KeySet(served).Union(recorded).Insert(lo.Map(r.Kinds, func(k *object.Kind, _ int) schema.GroupKind { return k.GroupKind() })...) {
		expected := r.Kinds.Get(gk) != nil || recorded.Has(gk) || served[gk].HasScale
		if !expected && !isCustom(gk) {
			continue
		}
		group.Go(func() error {
			objects, err := r.list(ctx, namespace, gk, served[gk], expected)
			mu.Lock()
			defer mu.Unlock()
			for _, o := range objects {
				if expected || o.Annotated() {
					inventory.PutObject(o)
				}
			}
			if apierrors.IsForbidden(err) {
				forbidden[gk] = err
			} else if err != nil && expected && !errors.Is(err, kube.ErrAbsent) {
				return fmt.Errorf("reading %s: %w", gk, err)
			}
			return nil
		})
	}
	return forbidden, group.Wait()
}

// isCustom reports whether a kind is another project's. A TargetKind that is gone may have described it.
func isCustom(gk schema.GroupKind) bool {
	return strings.Contains(gk.Group, ".") && !strings.HasSuffix(gk.Group, ".k8s.io") && gk.Group != v1alpha1.GroupVersion.Group
}

// list reads a kind that cannot be scheduled as one without fields, so that its records can still be given back.
func (r *Restorer) list(ctx context.Context, namespace string, gk schema.GroupKind, served kinds.Served, resolve bool) ([]*object.Object, error) {
	kind := kinds.Undescribed(served)
	if resolve {
		resolved, err := r.Client.Resolve(ctx, r.Kinds, gk)
		if err != nil && (!errors.Is(err, kube.ErrUnschedulable) || served.Empty()) {
			return nil, lo.Ternary(errors.Is(err, kube.ErrUnschedulable), kube.ErrAbsent, err)
		}
		kind = cmp.Or(resolved, kind)
	}
	return r.Client.ListObjects(ctx, kind, kube.Scope{Namespace: namespace, ClusterScoped: namespace == "" || namespace == r.OperatorNamespace})
}

// recorded returns the targets that have a record. There are none once the CRDs are gone.
func (r *Restorer) recorded(ctx context.Context, namespace string, inventory *target.Inventory) (map[object.Ref]Target, error) {
	found := map[object.Ref]Target{}
	_, err := r.Client.Each(ctx, &v1alpha1.ScheduledTargetList{}, namespace, func(o client.Object) {
		record := o.(*v1alpha1.ScheduledTarget)
		if key, ok := ledger.KeyOf(inventory, record); ok {
			found[key] = Target{Key: key, record: record, recordedKinds: target.Records(record.Spec.Objects).Kinds()}
			return
		}
		key := object.Ref{GroupKind: v1alpha1.GroupVersion.WithKind(v1alpha1.KindScheduledTarget).GroupKind(), Namespace: record.Namespace, Name: record.Name}
		found[key] = Target{Key: key, unreadable: fmt.Errorf("it is not where the record of %s/%s belongs; "+
			"if the operator ran in that namespace, pass --operator-namespace %s", record.Spec.Target.Kind, record.Spec.Target.Name, record.Namespace)}
	})
	if meta.IsNoMatchError(err) {
		err = nil
	}
	return found, client.IgnoreNotFound(err)
}
