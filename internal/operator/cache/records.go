package cache

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/shrink"
)

// record is the latest that is known of a target's record.
type record struct {
	// stored is nil after a deletion. The version is kept, so that a late watch event or answer cannot undo that.
	stored  *v1alpha1.ScheduledTarget
	version string
}

// Record returns a target's record, or nil.
func (c *Cache) Record(key object.Ref) *v1alpha1.ScheduledTarget {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.records[key].stored
}

// ForgetDeletedRecord drops what is left of a deleted record. It returns false if the target has a record.
func (c *Cache) ForgetDeletedRecord(key object.Ref) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.records[key].stored != nil {
		return false
	}
	shrink.Delete(&c.records, key)
	return true
}

func (c *Cache) recordWatcher() *kube.Watcher {
	keys := map[client.ObjectKey]object.Ref{}
	update := func(key object.Ref, r record) {
		if c.putWatchedRecord(key, r) {
			c.OnTargets.Notify([]object.Ref{key})
		}
	}
	return &kube.Watcher{
		List: &v1alpha1.ScheduledTargetList{},
		Put: func(obj client.Object) {
			stored := obj.(*v1alpha1.ScheduledTarget)
			stored.ManagedFields = nil
			if key, ok := ledger.KeyOf(c.inventory, stored); ok {
				keys[client.ObjectKeyFromObject(obj)] = key
				update(key, record{stored, stored.ResourceVersion})
			}
		},
		Remove: func(name client.ObjectKey, version string) {
			if key, ok := keys[name]; ok {
				shrink.Delete(&keys, name)
				update(key, record{nil, version})
			}
		},
	}
}

// putWatchedRecord reports whether a watch event is news, and not the echo of the operator's own write.
func (c *Cache) putWatchedRecord(key object.Ref, r record) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.records[key]
	if r.stored != nil && r.version == known.version || object.Older(r.version, known.version) {
		return false
	}
	if c.records[key] = r; r.stored == nil && !c.watched() {
		shrink.Delete(&c.records, key) // a standby makes no request whose answer could be late
	}
	return true
}

// putAnsweredRecord takes in what a request showed, unless the watch has since brought something newer than seen.
// Otherwise the answer counts even if its version is older, as it is after etcd was restored.
func (c *Cache) putAnsweredRecord(key object.Ref, answer, seen *v1alpha1.ScheduledTarget) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch known := c.records[key]; {
	case answer == nil:
		c.records[key] = record{nil, known.version}
	case known.stored == seen || !object.Older(answer.ResourceVersion, known.version):
		c.records[key] = record{answer, answer.ResourceVersion}
	}
}
