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
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// Target is one that has a record, or an object that carries something of Tidetable's.
type Target struct {
	Key target.Ref

	record     *v1alpha1.ScheduledTarget
	objects    []*target.Object
	unreadable error
}

// Chosen reports whether the target has a record or an annotation, and not merely a trace in its managedFields.
func (t Target) Chosen() bool {
	return t.record != nil || slices.ContainsFunc(t.objects, annotated)
}

func annotated(o *target.Object) bool { return o.Annotation.Text != "" }

// Find lists the targets, from the objects and from whatever records are left. It also returns the kinds that Tidetable
// knows and that the caller may not list.
func (r *Restorer) Find(ctx context.Context) (targets []Target, forbidden []string, err error) {
	found, err := r.recorded(ctx)
	if err != nil {
		return nil, nil, err
	}
	kinds, err := r.Client.ScalableKinds(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, kind := range target.Kinds {
		kinds.Insert(kind.GroupKind())
	}
	for _, t := range found {
		kinds.Insert(t.recordedKinds()...)
	}

	inventory, failures := target.NewInventory(r.OperatorNamespace), map[schema.GroupKind]error{}
	for kind := range kinds {
		switch err := r.read(ctx, kind, inventory); {
		case err == nil || errors.Is(err, kube.ErrAbsent):
		case !apierrors.IsForbidden(err):
			return nil, nil, fmt.Errorf("reading %s: %w", kind, err)
		case target.Known(kind) != nil:
			forbidden = append(forbidden, kind.Kind)
			fallthrough
		default:
			failures[kind] = err
		}
	}
	for _, key := range inventory.Marked() {
		if _, ok := found[key]; !ok {
			found[key] = Target{Key: key}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(found), func(a, b target.Ref) int { return cmp.Compare(a.Qualified(), b.Qualified()) }) {
		t, parts := found[key], inventory.Target(key)
		t.objects = slices.DeleteFunc(slices.Concat(parts.Objects(), parts.Rivals, []*target.Object{parts.Delegate}), func(o *target.Object) bool { return o == nil })
		for _, kind := range t.recordedKinds() {
			t.unreadable = cmp.Or(t.unreadable, failures[kind])
		}
		targets = append(targets, t)
	}
	slices.Sort(forbidden)
	return targets, forbidden, nil
}

// recorded returns the targets that have a record. There are none once the CRDs are gone.
func (r *Restorer) recorded(ctx context.Context) (map[target.Ref]Target, error) {
	found := map[target.Ref]Target{}
	_, err := r.Client.Each(ctx, &v1alpha1.ScheduledTargetList{}, r.Namespace, func(o client.Object) {
		record := o.(*v1alpha1.ScheduledTarget)
		if key, ok := ledger.KeyOf(record, r.OperatorNamespace); ok {
			found[key] = Target{Key: key, record: record}
			return
		}
		key := target.Ref{GroupKind: v1alpha1.GroupVersion.WithKind(v1alpha1.KindScheduledTarget).GroupKind(), Namespace: record.Namespace, Name: record.Name}
		found[key] = Target{Key: key, unreadable: fmt.Errorf("it is not where the record of %s/%s belongs; "+
			"if the operator ran in that namespace, pass --operator-namespace %s", record.Spec.Target.Kind, record.Spec.Target.Name, record.Namespace)}
	})
	if meta.IsNoMatchError(err) {
		err = nil
	}
	return found, client.IgnoreNotFound(err)
}

func (t Target) recordedKinds() []schema.GroupKind {
	var kinds []schema.GroupKind
	for i := 0; t.record != nil && i < len(t.record.Spec.Objects); i++ {
		kinds = append(kinds, target.RefTo(t.Key.Namespace, t.record.Spec.Objects[i].ObjectRef).GroupKind)
	}
	return kinds
}

func (r *Restorer) read(ctx context.Context, gk schema.GroupKind, inventory *target.Inventory) error {
	kind, err := r.Client.Resolve(ctx, gk)
	if err != nil || kind.ClusterScoped && r.Namespace != "" && r.Namespace != r.OperatorNamespace {
		return err
	}
	objects, err := r.Client.Objects(ctx, kind, r.Namespace)
	for _, o := range objects {
		inventory.Put(o)
	}
	return err
}
