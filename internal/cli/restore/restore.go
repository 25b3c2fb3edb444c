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
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// Restorer finds and releases targets. It is safe for concurrent use.
type Restorer struct {
	Client *kube.Client
	Kinds  kinds.Table
	// Namespaces are those to restore, where "" is all. NodePools belong to the operator's.
	Namespaces        []string
	OperatorNamespace string
	// DryRun reads, but writes nothing.
	DryRun bool
}

// Release restores one target, and removes its record and its annotations. It returns the writes, such as "Deployment/web replicas=2".
func (r *Restorer) Release(ctx context.Context, t Target) ([]string, error) {
	if t.unreadable != nil {
		return nil, t.unreadable
	}
	c := &releaseClient{Client: r.Client, dryRun: r.DryRun, inventory: target.NewInventory(r.Kinds, r.OperatorNamespace)}
	for _, o := range t.objects {
		c.inventory.PutObject(o)
	}
	entry := ledger.Open(t.Key, t.record)
	if r.DryRun {
		_, err := entry.Apply(ctx, c)
		return c.writes, err
	}
	result, err := entry.ApplyAndAnnotate(ctx, c)
	switch {
	case err != nil:
		return c.writes, err
	case result.Blocked != "":
		return c.writes, errors.New(result.Blocked)
	case result.Guard().Message != "" && entry.Holds():
		return c.writes, errors.New(cmp.Or(result.WhyGuarded(entry.Records()), result.Guard().Message))
	case entry.Stored() != nil: // the annotations are removed only after the record
		if err := c.DeleteRecord(ctx, entry.Stored()); client.IgnoreNotFound(err) != nil {
			return c.writes, err
		}
		result, err = ledger.Open(t.Key, nil).ApplyAndAnnotate(ctx, c)
	}
	if err == nil && slices.ContainsFunc(result.Objects(), (*object.Object).Annotated) {
		err = errors.New(cmp.Or(result.Unannotated, "its annotation has the original of a field that no TargetKind describes, and anyone could have written that; give its TargetKind with -f"))
	}
	return c.writes, err
}

// releaseClient shows the ledger one target's objects and no source, so that it releases them.
type releaseClient struct {
	*kube.Client
	dryRun    bool
	inventory *target.Inventory
	writes    []string
}

func (c *releaseClient) Now() time.Time { return time.Now() }

func (c *releaseClient) Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Observed {
	return ledger.Observe(c.inventory, key, record)
}

func (c *releaseClient) Patch(ctx context.Context, patch object.Patch) (err error) {
	o := patch.Result(patch.Object.ResourceVersion)
	if !c.dryRun {
		if o, err = c.PatchObject(ctx, patch); err != nil {
			return err
		}
	}
	c.inventory.PutObject(o)
	for _, field := range patch.Fields {
		c.writes = append(c.writes, fmt.Sprintf("%s %s=%s", o.Ref().Qualified(), field.Name, cmp.Or(field.Value, "(absent)")))
	}
	if !c.dryRun && patch.Scales() && (!o.Kind.UsesScale() || o.Fields[0].Writer == object.Tidetable) { // giving up the field needs the whole object's managedFields
		return c.Refresh(ctx, o)
	}
	return nil
}

func (c *releaseClient) Refresh(ctx context.Context, seen *object.Object) error {
	o, err := c.GetObject(ctx, seen.Kind, seen.Namespace, seen.Name)
	c.inventory.RemoveObject(seen.Ref())
	if o != nil {
		c.inventory.PutObject(o)
	}
	return err
}
