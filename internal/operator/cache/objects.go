package cache

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
)

func (c *Cache) putObject(o *object.Object) {
	c.mu.Lock()
	old, patch := c.inventory.Object(o.Ref()), c.patches[o.Ref()]
	if old != nil && old.UID == o.UID && object.Older(o.ResourceVersion, old.ResourceVersion) {
		c.mu.Unlock()
		return // the answer to a write got here first
	}
	key, oldKey := c.inventory.KeyOf(o), c.inventory.KeyOf(cmp.Or(old, o))
	news := old == nil || !old.Equivalent(o) && (patch == nil || !patch.Result("").Equivalent(o)) // and not the echo of the operator's own write
	var skipping []*source.Source
	if news {
		skipping = c.changeTargets(func() { c.inventory.PutObject(o) }, key)
	} else {
		c.inventory.PutObject(o)
	}
	c.mu.Unlock()

	c.notifySources(skipping)
	switch {
	case old == nil:
		c.OnTargets.Notify([]object.Ref{key})
		return
	case news:
		c.OnTargets.Notify(slices.Compact([]object.Ref{oldKey, key}))
	}
	if old.Ready != o.Ready {
		c.OnReadiness.Notify(key)
	}
}

func (c *Cache) removeObject(ref object.Ref, version string) {
	c.mu.Lock()
	old := c.inventory.Object(ref)
	gone := old != nil && !object.Older(version, old.ResourceVersion)
	var key object.Ref
	var skipping []*source.Source
	if gone {
		key = c.inventory.KeyOf(old)
		skipping = c.changeTargets(func() { c.inventory.RemoveObject(ref) }, key)
	}
	c.mu.Unlock()
	c.notifySources(skipping)
	if gone && old.ScaleTarget != nil {
		c.sweepKindsSoon()
	}
	if gone {
		c.OnTargets.Notify([]object.Ref{key, ref})
	}
}

func (c *Cache) putNamespace(namespace client.Object) {
	var keys []object.Ref
	c.mu.Lock()
	var skipping []*source.Source
	if name, labels := namespace.GetName(), namespace.GetLabels(); !c.inventory.HasNamespace(name, labels) {
		keys = c.inventory.KeysIn(name)
		skipping = c.changeTargets(func() { c.inventory.PutNamespace(name, labels) }, keys...)
	}
	c.mu.Unlock()
	c.notifySources(skipping)
	c.OnTargets.Notify(keys)
}

// changeTargets makes a change, and returns the sources that skip one of the targets before or after it.
// Such a target reports nothing, so nothing else brings their statuses up to date.
func (c *Cache) changeTargets(change func(), keys ...object.Ref) []*source.Source {
	skipping := func() []*source.Source {
		if !c.watched() {
			return nil
		}
		return lo.FlatMap(keys, func(key object.Ref, _ int) []*source.Source { return c.inventory.Target(key).SkippedBy })
	}
	before := skipping()
	change()
	return lo.Union(before, skipping())
}

func (c *Cache) notifySources(sources []*source.Source) {
	for _, s := range sources {
		c.OnSource.Notify(s.Key)
	}
}

func (c *Cache) removeNamespace(key client.ObjectKey, _ string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inventory.RemoveNamespace(key.Name)
}

// trim drops what is large and never read.
func trim(obj client.Object) {
	author := obj.GetAnnotations()[v1alpha1.AuthorAnnotation]
	obj.SetManagedFields(nil)
	obj.SetAnnotations(lo.Ternary(author == "", nil, map[string]string{v1alpha1.AuthorAnnotation: author}))
	obj.SetLabels(nil)
}
