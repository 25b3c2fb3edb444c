package cache

import (
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
)

// TargetKind is a TargetKind with the kind that it describes.
type TargetKind struct {
	Object   *v1alpha1.TargetKind
	Compiled *object.Kind
}

// Kinds returns the table of known kinds.
func (c *Cache) Kinds() kinds.Table {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.inventory.Kinds()
}

// TargetKinds returns them by name.
func (c *Cache) TargetKinds() map[string]TargetKind {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return maps.Clone(c.targetKinds)
}

// NeedKind returns nil if a kind can be scheduled, and else why not. From then on the kind is tried until it works.
func (c *Cache) NeedKind(gk schema.GroupKind) error { return c.kinds.Need(gk) }

// KindState is NeedKind for one of the table's kinds that nothing depends on.
func (c *Cache) KindState(gk schema.GroupKind) error { return c.kinds.State(gk) }

func (c *Cache) putTargetKind(obj client.Object) {
	trim(obj)
	next, exists := c.TargetKinds()[obj.GetName()]
	sameSpec := exists && sameGeneration(next.Object, obj)
	if next.Object = obj.(*v1alpha1.TargetKind); !sameSpec {
		next.Compiled = kinds.Compile(next.Object)
	}
	c.mu.Lock()
	c.targetKinds[obj.GetName()] = next
	c.mu.Unlock()
	if !sameSpec {
		c.updateKinds()
	}
}

func (c *Cache) removeTargetKind(key client.ObjectKey, _ string) {
	c.mu.Lock()
	delete(c.targetKinds, key.Name)
	c.mu.Unlock()
	c.updateKinds()
}

// updateKinds makes the changed kinds pending before any source sees the new table, so that nothing is written in between.
func (c *Cache) updateKinds() {
	before := c.Kinds()
	table := c.catalogue.With(lo.MapToSlice(c.TargetKinds(), func(_ string, k TargetKind) *object.Kind { return k.Compiled })...)
	changed := lo.Without(slices.Concat(before, table), lo.Intersect(before, table)...)
	if c.started {
		c.kinds.SetKinds(table)
	}
	c.mu.Lock()
	c.inventory.SetKinds(table)
	c.mu.Unlock()
	c.compiler.setKinds(table, func(s *source.Source) bool {
		return s.Wildcard || s.UnknownKind || lo.SomeBy(s.Kinds, func(gvk schema.GroupVersionKind) bool { return len(changed.AllNamed(gvk.Kind)) > 0 })
	})
	for _, kind := range changed {
		c.OnKind.Notify(kind.GroupKind())
	}
}

// kindChanged handles a kind that is now watched, or no longer is.
func (c *Cache) kindChanged(gk schema.GroupKind) {
	table := c.Kinds()
	known := table.Get(gk)
	if known == nil && table.Named(gk.Kind) != nil {
		c.compiler.recompileAmbiguous(gk)
	}
	c.sync.update(func() {})
	// Any tenant can name a kind of its own, so that must cost the others nothing.
	c.OnRecheck.Notify(func(key object.Ref) bool { return known != nil && known.Autoscaler || key.GroupKind == gk })
	for _, s := range c.Sources(func(s *source.Source) bool { return s.HasKind(gk) }) {
		c.OnSource.Notify(s.Key)
	}
	c.OnKind.Notify(gk)
}

// sweepDelay lets one sweep serve many deletions.
const sweepDelay = 2 * time.Second

// sweepKindsSoon drops what is kept for the kinds that nothing refers to any more. Any tenant can invent one.
func (c *Cache) sweepKindsSoon() {
	if c.sweeping.Swap(true) {
		return
	}
	time.AfterFunc(sweepDelay, func() {
		c.sweeping.Store(false)
		// A source asks for its kinds before it is stored, so none may be compiled meanwhile.
		c.compiler.mu.Lock()
		defer c.compiler.mu.Unlock()
		c.mu.RLock()
		defer c.mu.RUnlock()
		inUse := c.inventory.KindsInUse()
		for key := range c.records {
			inUse.Insert(key.GroupKind)
		}
		c.kinds.Retain(inUse)
	})
}
