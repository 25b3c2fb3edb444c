package cache

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// compiler compiles sources into the cache, again whenever what they depend on changes.
// It has a lock of its own, because compiling is too slow to keep an edge waiting.
type compiler struct {
	cache    *Cache
	expiries *queue.Alarm[string] // of Calendars

	mu  sync.Mutex
	env source.Env
}

func (c *compiler) sourceWatcher(kind string, list client.ObjectList) *kube.Watcher {
	return &kube.Watcher{
		List: list, ClusterScoped: kind == v1alpha1.KindClusterSchedule,
		Put: func(obj client.Object) {
			if public, ok := obj.(*v1alpha1.PublicClusterSchedule); ok {
				obj = (*v1alpha1.ClusterSchedule)(public)
			}
			c.putSource(source.Key{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}, obj)
		},
		Remove: func(name client.ObjectKey, _ string) {
			c.removeSource(source.Key{Kind: kind, Namespace: name.Namespace, Name: name.Name})
		},
	}
}

func (c *compiler) putSource(key source.Key, obj client.Object) {
	trim(obj)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch sameSpec, newer := c.cache.updateSourceObject(key, obj); {
	case !sameSpec:
		c.store(map[source.Key]Source{key: c.compile(obj)})
	case newer:
		c.cache.OnSource.Notify(key)
	}
}

func (c *compiler) removeSource(key source.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(map[source.Key]Source{key: {}})
}

// setCalendar takes nil for a Calendar that is missing or invalid.
func (c *compiler) setCalendar(name string, compiled *calendar.Calendar) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.env.Calendars[name] = compiled; compiled == nil {
		delete(c.env.Calendars, name)
	}
	c.calendarChanged(name)
}

// recheckExpiries is for when a Calendar may have expired, or the clock was set back to before that.
func (c *compiler) recheckExpiries() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, compiled := range c.env.Calendars {
		if !compiled.Expiry().IsZero() {
			c.calendarChanged(name)
		}
	}
}

func (c *compiler) calendarChanged(name string) {
	var expiry time.Time
	if compiled := c.env.Calendars[name]; compiled.KnownAt(c.cache.clock.Now()) {
		expiry = compiled.Expiry()
	}
	c.expiries.Set(name, expiry)
	c.recompile(func(s *source.Source) bool { return s.UsesCalendar(name) })
}

func (c *compiler) setKinds(table kinds.Table, affected func(*source.Source) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.env.Kinds = table
	c.recompile(affected)
}

// recompileAmbiguous is for the sources whose meaning depends on whether a kind exists.
func (c *compiler) recompileAmbiguous(gk schema.GroupKind) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recompile(func(s *source.Source) bool { return slices.Contains(s.Ambiguous, gk) })
}

func (c *compiler) recompile(affected func(*source.Source) bool) {
	compiled := map[source.Key]Source{}
	for _, s := range c.cache.Sources(affected) {
		compiled[s.Key] = c.compile(s.Object)
	}
	c.store(compiled)
}

func (c *compiler) compile(obj client.Object) Source {
	c.env.Now = c.cache.clock.Now()
	s := source.Compile(obj, c.env)
	if s.Reason == "" {
		for _, gvk := range s.ListedKinds() {
			_ = c.cache.NeedKind(gvk.GroupKind()) // its state shows in the status
		}
	}
	return Source{s, obj}
}

// store replaces all the sources before it tells of any, so that a target with several of them is written once.
func (c *compiler) store(sources map[source.Key]Source) {
	var affected []object.Ref
	unknownIn := sets.New[string]()
	for key, s := range sources {
		keys, wasUnknown := c.cache.replaceSource(key, s)
		affected = append(affected, keys...)
		if wasUnknown {
			unknownIn.Insert(key.Namespace)
		}
	}
	c.cache.OnTargets.Notify(affected)
	if unknownIn.Len() > 0 { // only the records know which targets an unknown source had
		c.cache.OnRecheck.Notify(func(key object.Ref) bool { return unknownIn.HasAny("", c.cache.inventory.RecordNamespace(key)) })
	}
	for key := range sources {
		c.cache.OnSource.Notify(key)
	}
}
