package kube

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/shrink"
)

// ErrPending is the state of a kind until its first list has ended.
var ErrPending = errors.New("is still being read")

// KindWatcher watches each kind of target on its own, so that one that is absent or forbidden stalls no other.
// A kind's state is nil while it is watched and can be scheduled, and otherwise says why not.
type KindWatcher struct {
	Client *Client
	Put    func(o *object.Object)
	Remove func(ref object.Ref, version string)
	// StateChanged is told when a kind's state changes.
	StateChanged func(schema.GroupKind)

	ctx     context.Context // that of Start, for the kinds that are needed later
	mu      sync.RWMutex
	table   kinds.Table
	watches map[schema.GroupKind]*kindWatch
}

// Start watches the table's kinds, the CRDs and the operator's roles, until the context ends. It must be called first.
func (w *KindWatcher) Start(ctx context.Context, table kinds.Table) {
	w.ctx = ctx
	w.SetKinds(table)
	w.watchCRDsAndRoles()
}

// Retain stops asking for every kind that is not in use, and forgets those that are neither served nor in the table.
func (w *KindWatcher) Retain(inUse sets.Set[schema.GroupKind]) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for gk, k := range w.watches {
		if inUse.Has(gk) || k.listed {
			continue
		}
		if k.need = unneeded; !k.running && w.table.Get(gk) == nil && k.watcher.known.Len() == 0 {
			shrink.Delete(&w.watches, gk)
		}
	}
}

// SetKinds replaces the table. A kind whose description changed is pending until its objects have been read again.
func (w *KindWatcher) SetKinds(table kinds.Table) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for gk, k := range w.watches {
		if w.table.Get(gk) != table.Get(gk) {
			w.restart(k)
		}
	}
	w.table = table
	for _, kind := range table {
		w.watch(kind.GroupKind())
	}
}

func (w *KindWatcher) watch(gk schema.GroupKind) *kindWatch {
	if w.watches == nil {
		w.watches = map[schema.GroupKind]*kindWatch{}
	}
	if w.watches[gk] == nil {
		w.watches[gk] = w.newWatch(gk)
		w.retryNow(w.watches[gk], 0)
	}
	return w.watches[gk]
}

func pending(gk schema.GroupKind) error { return fmt.Errorf("%s %w", gk.Kind, ErrPending) }

// Need returns a kind's state. From then on the kind is tried until it works.
func (w *KindWatcher) Need(gk schema.GroupKind) error { return w.need(gk, scheduling).state }

// NeedObjects is Need for objects that are held. It returns nil once they are watched, even if they can only be released.
func (w *KindWatcher) NeedObjects(gk schema.GroupKind) error {
	if k := w.need(gk, releasing); !k.listed {
		return k.state
	}
	return nil
}

func (w *KindWatcher) need(gk schema.GroupKind, purpose need) kindWatch {
	if k := w.lookup(gk); k.need >= purpose {
		return k
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	k := w.watch(gk)
	unnoticed := errors.Is(k.state, ErrAbsent) && w.Client.Namespaced()
	if k.need < purpose && (apierrors.IsForbidden(k.state) || unnoticed || purpose == releasing && errors.Is(k.state, ErrUndescribed)) {
		w.retryNow(k, 0)
	}
	k.need = max(k.need, purpose)
	return *k
}

// State returns the state of one of the table's kinds, and asks for nothing.
func (w *KindWatcher) State(gk schema.GroupKind) error { return w.lookup(gk).state }

func (w *KindWatcher) lookup(gk schema.GroupKind) kindWatch {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if k := w.watches[gk]; k != nil {
		return *k
	}
	return kindWatch{state: ErrPending}
}
