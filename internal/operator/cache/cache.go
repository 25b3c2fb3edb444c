// Package cache keeps what the operator knows of the cluster, on the leader and on a standby: trimmed objects, compiled
// sources and Calendars, and records. Watches fill it, and the answer to each write goes into it ahead of the watch.
package cache

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// Cache is safe for concurrent use. Nothing that it returns may be modified.
type Cache struct {
	Changes
	needKind func(schema.GroupKind) error
	client   *kube.Client
	clock    clock.PassiveClock
	kinds    *kube.KindWatcher
	compiler *compiler
	sync     *initialSync

	mu            sync.RWMutex
	inventory     *target.Inventory
	sourceObjects map[source.Key]client.Object
	calendars     map[string]Calendar
	records       map[object.Ref]record
	patches       map[object.Ref]*object.Patch // those that wait for their answers
}

// New returns an empty cache, which Start fills.
func New(kubeClient *kube.Client, clock clock.PassiveClock, table kinds.Table, operatorNamespace string) *Cache {
	c := &Cache{
		client: kubeClient, clock: clock,
		inventory:     target.NewInventory(table, operatorNamespace),
		sourceObjects: map[source.Key]client.Object{},
		calendars:     map[string]Calendar{},
		records:       map[object.Ref]record{},
		patches:       map[object.Ref]*object.Patch{},
	}
	c.kinds = &kube.KindWatcher{Client: kubeClient, Kinds: table, Put: c.putObject, Remove: c.removeObject, StateChanged: c.kindChanged}
	c.needKind = c.kinds.Need
	c.sync = &initialSync{kinds: table, state: c.kinds.State, done: make(chan struct{})}
	c.compiler = &compiler{cache: c, env: source.Env{
		OperatorNamespace: operatorNamespace, Kinds: table, Calendars: source.Calendars{},
		Serves: func(gk schema.GroupKind) (bool, error) { return kube.Serves(c.NeedKind(gk)) },
	}}
	return c
}

// Kinds returns the table of known kinds.
func (c *Cache) Kinds() kinds.Table { return c.kinds.Kinds }

// NeedKind returns nil if a kind is watched, and else why not. From then on the kind is tried until it works.
func (c *Cache) NeedKind(gk schema.GroupKind) error { return c.needKind(gk) }

// Object returns an object, or nil.
func (c *Cache) Object(ref object.Ref) *object.Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.inventory.Object(ref)
}

// Target returns a target's objects and sources.
func (c *Cache) Target(key object.Ref) target.Target {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.inventory.Target(key)
}

// Preview plans a target as the command line does.
func (c *Cache) Preview(key object.Ref) ledger.Planned {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return ledger.Preview(c.inventory, key, c.records[key].stored, c.clock.Now())
}

// Concerns reports whether a target is selected, marked or recorded. The operator has nothing to do with any other.
func (c *Cache) Concerns(key object.Ref) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if _, recorded := c.records[key]; recorded {
		return true
	}
	t := c.inventory.Target(key)
	return len(t.Sources) > 0 || t.Marked()
}

// TargetKeys returns the keys of all the targets that concern the operator.
func (c *Cache) TargetKeys() []object.Ref {
	c.mu.RLock()
	defer c.mu.RUnlock()
	keys := sets.KeySet(c.records).Insert(c.inventory.MarkedKeys()...)
	for key := range c.sourceObjects {
		keys.Insert(c.inventory.SelectedBy(c.inventory.Source(key))...)
	}
	return keys.UnsortedList()
}

func (c *Cache) putObject(o *object.Object) {
	c.mu.Lock()
	old, patch := c.inventory.Object(o.Ref()), c.patches[o.Ref()]
	if old != nil && old.UID == o.UID && object.Older(o.ResourceVersion, old.ResourceVersion) {
		c.mu.Unlock()
		return // the answer to a write got here first
	}
	c.inventory.PutObject(o)
	c.mu.Unlock()

	key := o.TargetKey()
	switch {
	case old == nil:
		c.OnTargets.Notify([]object.Ref{key})
		return
	case old.Equivalent(o) || patch != nil && patch.Result("").Equivalent(o): // no news, or the echo of the operator's own write
	default:
		c.OnTargets.Notify(slices.Compact([]object.Ref{old.TargetKey(), key}))
	}
	if old.Ready != o.Ready {
		c.OnReadiness.Notify(key)
	}
}

func (c *Cache) removeObject(ref object.Ref, version string) {
	c.mu.Lock()
	old := c.inventory.Object(ref)
	gone := old != nil && !object.Older(version, old.ResourceVersion)
	if gone {
		c.inventory.RemoveObject(ref)
	}
	c.mu.Unlock()
	if gone {
		c.OnTargets.Notify([]object.Ref{old.TargetKey(), ref})
	}
}

func (c *Cache) putNamespace(namespace client.Object) {
	var keys []object.Ref
	c.mu.Lock()
	if c.inventory.PutNamespace(namespace.GetName(), namespace.GetLabels()) {
		keys = c.inventory.KeysIn(namespace.GetName())
	}
	c.mu.Unlock()
	c.OnTargets.Notify(keys)
}

func (c *Cache) removeNamespace(key client.ObjectKey, _ string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inventory.RemoveNamespace(key.Name)
}

// trim drops what is large and never read.
func trim(obj client.Object) {
	obj.SetManagedFields(nil)
	obj.SetAnnotations(nil)
	obj.SetLabels(nil)
}
