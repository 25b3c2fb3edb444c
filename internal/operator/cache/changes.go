package cache

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Changes are what a reconciler can ask to be told of. It adds its handlers when it starts, and then enqueues
// everything once, so a standby tells nobody.
type Changes struct {
	// OnTargets gets the targets whose objects, sources or records changed.
	OnTargets Handlers[[]object.Ref]
	// OnRecheck gets a filter for the targets that may have waited for a kind or for an unknown source, or whose pause changed.
	OnRecheck Handlers[func(object.Ref) bool]
	// OnReadiness gets a target whose ready replicas changed.
	OnReadiness Handlers[object.Ref]
	// OnSource gets a source that changed or was deleted, one of whose kinds changed its state, or that skips an object that changed.
	OnSource Handlers[source.Key]
	// OnKind gets a kind whose TargetKind or state changed.
	OnKind Handlers[schema.GroupKind]
	// OnCalendar gets the name of a Calendar that changed or was deleted.
	OnCalendar Handlers[string]
}

// Handlers are functions that are told of one sort of change. They must not block.
type Handlers[T any] struct {
	mu   sync.RWMutex
	list []func(T)
}

// Add adds a handler.
func (h *Handlers[T]) Add(handler func(T)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.list = append(h.list, handler)
}

// Notify calls each handler.
func (h *Handlers[T]) Notify(change T) {
	for _, handler := range h.all() {
		handler(change)
	}
}

func (h *Handlers[T]) all() []func(T) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.list
}

// watched is false on a standby, which can then skip the work of finding what a change affects.
func (c *Changes) watched() bool { return len(c.OnTargets.all()) > 0 }
