package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	inventory := target.NewInventory(kinds.Builtin, r.OperatorNamespace)
	found, err := r.recorded(ctx, inventory)
	if err != nil {
		return nil, nil, err
	}
	toRead, err := r.Client.ScalableKinds(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, kind := range inventory.Kinds() {
		toRead.Insert(kind.GroupKind())
	}
	for _, t := range found {
		toRead.Insert(t.recordedKinds...)
	}

	scope := kube.Scope{Namespace: r.Namespace, ClusterScoped: r.Namespace == "" || r.Namespace == r.OperatorNamespace}
	failures := map[schema.GroupKind]error{}
	for gk := range toRead {
		objects, err := r.Client.ListObjects(ctx, inventory.Kinds(), gk, scope)
		switch {
		case apierrors.IsForbidden(err):
			failures[gk] = err
			if inventory.Kinds().Get(gk) != nil {
				forbidden = append(forbidden, gk.Kind)
			}
		case err != nil && !errors.Is(err, kube.ErrAbsent):
			return nil, nil, fmt.Errorf("reading %s: %w", gk, err)
		}
		for _, o := range objects {
			inventory.PutObject(o)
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

// recorded returns the targets that have a record. There are none once the CRDs are gone.
func (r *Restorer) recorded(ctx context.Context, inventory *target.Inventory) (map[object.Ref]Target, error) {
	found := map[object.Ref]Target{}
	_, err := r.Client.Each(ctx, &v1alpha1.ScheduledTargetList{}, r.Namespace, func(o client.Object) {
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
