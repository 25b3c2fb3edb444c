package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// ClientFor returns the client through which an entry reads the cache and writes the cluster.
func (c *Cache) ClientFor(entry *ledger.Entry) ledger.Client { return entryClient{c, entry} }

type entryClient struct {
	*Cache
	entry *ledger.Entry
}

func (c entryClient) Now() time.Time { return c.clock.Now().UTC() }

func (c entryClient) Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Observed {
	// The kinds' states are read under the same lock, since a kind counts as watched only after its objects are in.
	c.mu.RLock()
	defer c.mu.RUnlock()
	obs := c.cluster().Observe(key, record)
	if err := c.unwatchedKind(&obs, record.Objects); err != nil {
		obs.Blocked = err.Error()
	}
	if c.inventory.HasWaves(key.Namespace) {
		obs.Waves = c
	}
	return obs
}

func (c entryClient) Awaited(t target.Target, waking bool, last object.Ref, now time.Time) (object.Ref, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.cluster().Awaited(t, waking, last, now)
}

func (c entryClient) LeadOfHigherWaves(t target.Target) time.Duration {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.cluster().LeadOfHigherWaves(t)
}

// unwatchedKind says why a part of a target cannot be seen. Such a target is neither held nor released.
func (c *Cache) unwatchedKind(obs *ledger.Observed, records target.Records) error {
	if len(obs.Sources) == 0 && len(records) == 0 && !obs.Marked() {
		return nil
	}
	if err := c.client.Unread(obs.Key.Namespace); err != nil {
		return err
	}
	needed := records.Kinds()
	for _, o := range obs.Objects() {
		needed = append(needed, o.Kind.GroupKind())
	}
	if obs.ManagedAutoscaler != nil {
		needed = append(needed, obs.ManagedAutoscaler.Kind.ManagedBy)
	}
	for _, gk := range needed {
		if err := c.kinds.NeedObjects(gk); err != nil && !errors.Is(err, kube.ErrAbsent) {
			return err
		}
	}
	if obs.Autoscaler == nil {
		return nil
	}
	// Bounds can be moved without seeing the workload, so only its first list is waited for.
	if err := c.NeedKind(obs.Key.GroupKind); errors.Is(err, kube.ErrPending) {
		return err
	}
	return nil
}

func (c entryClient) Patch(ctx context.Context, patch object.Patch) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	ref := patch.Object.Ref()
	c.mu.Lock()
	c.patches[ref] = &patch
	c.mu.Unlock()

	o, err := c.client.PatchObject(ctx, patch)

	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.patches, ref)
	switch old := c.inventory.Object(ref); {
	case err != nil || old == nil || old.Kind != o.Kind: // a kind whose description changed has been read again
	case old.UID == o.UID && old.ResourceVersion != o.ResourceVersion && !object.Older(o.ResourceVersion, old.ResourceVersion):
		c.inventory.PutObject(o)
	case old.ResourceVersion == patch.Object.ResourceVersion:
		return fmt.Errorf("writing %s: %w", ref.Qualified(), ledger.ErrNoEffect)
	}
	return err
}

func (c entryClient) Refresh(ctx context.Context, seen *object.Object) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	live, err := c.client.GetObject(ctx, seen.Kind, seen.Namespace, seen.Name)
	if err != nil {
		return fmt.Errorf("reading %s: %w", seen.Ref().Qualified(), err)
	}
	if key, put := c.putLiveObject(seen, live); put && live.TargetKey() != seen.TargetKey() {
		c.OnTargets.Notify([]object.Ref{key})
	}
	return nil
}

// putLiveObject takes in a read, which is nil if the object is gone, unless the watch has since brought something newer than seen.
func (c *Cache) putLiveObject(seen, live *object.Object) (key object.Ref, put bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.inventory.Object(seen.Ref())
	switch {
	case old == nil || old.Kind != seen.Kind:
	case live == nil && old.ResourceVersion == seen.ResourceVersion:
		c.inventory.RemoveObject(seen.Ref())
	case live != nil && (old.ResourceVersion == seen.ResourceVersion || object.Older(old.ResourceVersion, live.ResourceVersion)):
		c.inventory.PutObject(live)
		return c.inventory.KeyOf(live), true
	}
	return key, false
}

func (c entryClient) GetRecord(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error) {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	record, err := c.client.GetRecord(ctx, namespace, name)
	return record, c.answered(record, err)
}

func (c entryClient) PutRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	return c.answered(record, c.client.PutRecord(ctx, record))
}

func (c entryClient) DeleteRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	return c.answered(nil, c.client.DeleteRecord(ctx, record))
}

func (c entryClient) answered(record *v1alpha1.ScheduledTarget, err error) error {
	if err == nil {
		c.putAnsweredRecord(c.entry.Key(), record, c.entry.Stored())
	}
	return err
}
