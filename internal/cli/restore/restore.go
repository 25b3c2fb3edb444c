// Package restore gives every target its originals back, with the operator's own ledger and no operator.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// Restorer finds and releases targets. It is safe for concurrent use.
type Restorer struct {
	Client *kube.Client
	// Namespace is the one to restore, or "" for all. NodePools belong to the operator's.
	Namespace, OperatorNamespace string
	// DryRun reads, but writes nothing.
	DryRun bool
}

// Release restores one target, and removes its record and its annotations. It returns the writes, such as "Deployment/web replicas=2".
func (r *Restorer) Release(ctx context.Context, t Target) ([]string, error) {
	if t.unreadable != nil {
		return nil, t.unreadable
	}
	w := &world{Restorer: r, Records: kube.Records{Client: r.Client}, inventory: target.NewInventory(r.OperatorNamespace)}
	for _, o := range t.objects {
		w.inventory.Put(o)
	}
	entry := ledger.Open(t.Key, t.record)
	if r.DryRun {
		_, err := entry.Settle(ctx, w)
		return w.writes, err
	}
	out, err := entry.Annotate(ctx, w)
	switch {
	case err != nil:
		return w.writes, err
	case out.Blocked != "":
		return w.writes, errors.New(out.Blocked)
	case out.Guarded() && entry.Holds():
		return w.writes, errors.New(out.Guard())
	case entry.Stored() != nil: // the annotations outlast it
		if err := w.Delete(ctx, entry.Stored()); client.IgnoreNotFound(err) != nil {
			return w.writes, err
		}
		out, err = ledger.Open(t.Key, nil).Annotate(ctx, w)
	}
	if err == nil && slices.ContainsFunc(out.Objects(), annotated) {
		err = errors.New(out.Unannotated)
	}
	return w.writes, err
}

// world holds one target's objects and no claim, so that the ledger releases it.
type world struct {
	*Restorer
	kube.Records
	inventory *target.Inventory
	writes    []string
}

func (w *world) Now() time.Time { return time.Now() }

func (w *world) Look(key target.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Situation {
	return ledger.Look(w.inventory, key, record)
}

func (w *world) Patch(ctx context.Context, patch target.Patch) (err error) {
	o := patch.Result(patch.Object.ResourceVersion)
	if !w.DryRun {
		if o, err = w.Restorer.Client.Write(ctx, patch); err != nil {
			return err
		}
	}
	w.inventory.Put(o)
	for _, field := range patch.Fields {
		w.writes = append(w.writes, fmt.Sprintf("%s %s=%s", o.Ref().Qualified(), field.Name, cmp.Or(field.Value, "(absent)")))
	}
	if !w.DryRun && patch.Scales() && o.Fields[0].Writer == target.Tidetable { // only the whole object shows how to give that up
		return w.Reread(ctx, o)
	}
	return nil
}

func (w *world) Reread(ctx context.Context, seen *target.Object) error {
	o, err := w.Restorer.Client.Object(ctx, seen.Kind, seen.Namespace, seen.Name)
	if w.inventory.Remove(seen.Ref()); o != nil {
		w.inventory.Put(o)
	}
	return err
}
