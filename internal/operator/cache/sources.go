package cache

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/shrink"
)

// Source is a Schedule, a ClusterSchedule or an Override, with its compiled spec.
type Source struct {
	*source.Source
	Object client.Object
}

// Schedule returns a Schedule, or a ClusterSchedule as one. It is nil for an Override.
func (s Source) Schedule() *v1alpha1.Schedule {
	if clusterSchedule, ok := s.Object.(*v1alpha1.ClusterSchedule); ok {
		return (*v1alpha1.Schedule)(clusterSchedule)
	}
	schedule, _ := s.Object.(*v1alpha1.Schedule)
	return schedule
}

// Source returns a source, if it exists.
func (c *Cache) Source(key source.Key) (_ Source, exists bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	obj, exists := c.sourceObjects[key]
	return Source{c.inventory.Source(key), obj}, exists
}

// SourceWithTargets returns a source and what it matches. One that is gone is the zero Source.
func (c *Cache) SourceWithTargets(key source.Key) (Source, target.Selection) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := c.inventory.Source(key)
	if s == nil {
		return Source{}, target.Selection{}
	}
	return Source{s, c.sourceObjects[key]}, c.inventory.SelectedBy(s)
}

// Sources returns those that match, in no order.
func (c *Cache) Sources(matches func(*source.Source) bool) []Source {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var sources []Source
	for key, obj := range c.sourceObjects {
		if s := c.inventory.Source(key); matches(s) {
			sources = append(sources, Source{s, obj})
		}
	}
	return sources
}

// PatchStatus replaces the status of a source.
func PatchStatus[S any](ctx context.Context, c *Cache, s Source, status *S) error {
	obj := s.Object.DeepCopyObject().(client.Object)
	if err := kube.PatchStatus(ctx, c.client, obj, status); err != nil {
		return err
	}
	trim(obj)
	c.updateSourceObject(s.Key, obj)
	return nil
}

// updateSourceObject takes in a newer version of a source if its spec is the compiled one.
func (c *Cache) updateSourceObject(key source.Key, obj client.Object) (sameSpec, newer bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.sourceObjects[key]
	sameSpec = sameGeneration(old, obj)
	if newer = sameSpec && object.Older(old.GetResourceVersion(), obj.GetResourceVersion()); newer {
		if schedule := (Source{Object: obj}).Schedule(); schedule != nil {
			schedule.Spec = Source{Object: old}.Schedule().Spec // the compiled rules keep that one anyway
		}
		c.sourceObjects[key] = obj
	}
	return sameSpec, newer
}

func sameGeneration(old, obj client.Object) bool {
	return old != nil && old.GetUID() == obj.GetUID() && old.GetGeneration() == obj.GetGeneration()
}

// replaceSource stores a source, or removes it if next is the zero Source.
// It returns the targets that it selected before or selects now, and whether it was unknown.
func (c *Cache) replaceSource(key source.Key, next Source) (affected []object.Ref, wasUnknown bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	watched := c.watched()
	if old := c.inventory.Source(key); old != nil && (next.Source == nil || !slices.Equal(old.Kinds, next.Kinds)) {
		c.sweepKindsSoon()
	}
	if old := c.inventory.Source(key); old != nil && watched {
		affected, wasUnknown = c.inventory.SelectedBy(old).Keys, old.State == source.Unknown
	}
	if next.Source == nil {
		shrink.Delete(&c.sourceObjects, key)
		c.inventory.RemoveSource(key)
		return affected, wasUnknown
	}
	if !sameGeneration(c.sourceObjects[key], next.Object) { // else it was only compiled again, and its status may be newer by now
		c.sourceObjects[key] = next.Object
	}
	c.inventory.PutSource(next.Source)
	if watched {
		affected = append(affected, c.inventory.SelectedBy(next.Source).Keys...)
	}
	return affected, wasUnknown
}
