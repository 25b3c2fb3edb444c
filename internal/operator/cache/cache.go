// Package cache keeps what the operator knows of the cluster, on the leader and on a standby: trimmed objects, compiled
// sources and Calendars, and records. Watches fill it, and the answer to each write goes into it ahead of the watch.
package cache

import (
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// Cache is safe for concurrent use. Nothing that it returns may be modified.
type Cache struct {
	Changes
	client    *kube.Client
	clock     clock.PassiveClock
	kinds     kindWatcher
	catalogue kinds.Table
	// started is true once the kinds are watched. Only the watch of the TargetKinds uses it.
	started bool
	// sweeping is true while a sweep of the kinds is to come.
	sweeping atomic.Bool
	compiler *compiler
	sync     *initialSync

	mu            sync.RWMutex
	inventory     *target.Inventory
	sourceObjects map[source.Key]client.Object
	calendars     map[string]Calendar
	targetKinds   map[string]TargetKind
	records       map[object.Ref]record
	patches       map[object.Ref]*object.Patch // those that wait for their answers
}

// kindWatcher is a kube.KindWatcher.
type kindWatcher interface {
	Start(context.Context, kinds.Table)
	SetKinds(kinds.Table)
	Need(schema.GroupKind) error
	NeedObjects(schema.GroupKind) error
	State(schema.GroupKind) error
	Retain(sets.Set[schema.GroupKind])
}

// New returns an empty cache, which Start fills.
func New(kubeClient *kube.Client, clock clock.PassiveClock, table kinds.Table, operatorNamespace string) *Cache {
	c := &Cache{
		client: kubeClient, clock: clock, catalogue: table,
		inventory:     target.NewInventory(table, operatorNamespace),
		sourceObjects: map[source.Key]client.Object{},
		calendars:     map[string]Calendar{},
		targetKinds:   map[string]TargetKind{},
		records:       map[object.Ref]record{},
		patches:       map[object.Ref]*object.Patch{},
	}
	c.kinds = &kube.KindWatcher{Client: kubeClient, Put: c.putObject, Remove: c.removeObject, StateChanged: c.kindChanged}
	c.sync = &initialSync{kinds: c.Kinds, state: c.kinds.State, done: make(chan struct{})}
	c.compiler = &compiler{cache: c, env: source.Env{
		OperatorNamespace: operatorNamespace, Kinds: table, Calendars: source.Calendars{},
		Serves: func(gk schema.GroupKind) (bool, error) { return kube.Serves(c.NeedKind(gk)) },
	}}
	recheck := func() { go c.compiler.recheckExpiries() } // the alarm calls it under its lock
	c.compiler.expiries = queue.NewAlarm(clock, func(queue.Priority, ...string) { recheck() }, recheck)
	return c
}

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
	return c.cluster().Preview(key, c.clock.Now())
}

// Timelines prepares targets for a preview. One of which a part cannot be seen is blocked.
func (c *Cache) Timelines(keys []object.Ref) (targets []*timeline.Target) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, key := range keys {
		planned := c.cluster().Preview(key, c.clock.Now())
		var recorded target.Records
		if stored := c.records[key].stored; stored != nil {
			recorded = stored.Spec.Objects
		}
		if err := c.unwatchedKind(&planned.Observed, recorded); err != nil {
			planned.Plan, planned.Blocked = nil, err.Error()
		}
		targets = append(targets, timeline.NewTarget(c.inventory, planned))
	}
	return targets
}

// cluster may be used only under the lock.
func (c *Cache) cluster() ledger.Cluster {
	return ledger.Cluster{Inventory: c.inventory, Record: func(key object.Ref) *v1alpha1.ScheduledTarget { return c.records[key].stored }}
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
		keys.Insert(c.inventory.SelectedBy(c.inventory.Source(key)).Keys...)
	}
	return keys.UnsortedList()
}
