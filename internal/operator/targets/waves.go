package targets

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// gatherLeads lets a namespace's leads be summed once for many that change together.
const gatherLeads = 100 * time.Millisecond

// waiting holds the targets that wait for another wave, by the target that each waits for.
type waiting struct {
	mu        sync.Mutex
	byAwaited map[object.Ref]sets.Set[object.Ref]
}

// add reports whether the target was not waiting for that one already.
func (w *waiting) add(key, awaited object.Ref) (added bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byAwaited[awaited] == nil {
		w.byAwaited[awaited] = sets.New[object.Ref]()
	}
	added = !w.byAwaited[awaited].Has(key)
	w.byAwaited[awaited].Insert(key)
	return added
}

func (w *waiting) take(awaited object.Ref) []object.Ref {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer delete(w.byAwaited, awaited)
	return w.byAwaited[awaited].UnsortedList()
}

// await has a target reconciled again when the one that it waits for moves on, which may have happened just now.
func (r *Reconciler) await(key, awaited object.Ref) {
	if r.waiting.add(key, awaited) {
		r.edges.Enqueue(queue.Edge, key)
	}
}

func (r *Reconciler) resumeWaiting(awaited object.Ref) {
	r.edges.Enqueue(queue.Edge, r.waiting.take(awaited)...)
}

// notePlace has a namespace's leads summed again if a target's part in them has changed. Its record must be stored.
func (r *Reconciler) notePlace(s *state, result *ledger.Result) {
	if place := s.entry.Place(result); place != s.place {
		s.place = place
		r.leads.AddAfter(result.Key.Namespace, gatherLeads)
	}
}

func (r *Reconciler) reconcileLeads(_ context.Context, namespace string) error {
	for _, key := range r.states.keys(func(key object.Ref) bool { return key.Namespace == namespace }) {
		if r.Cache.Target(key).AutoLead() {
			r.records.Add(key)
		}
	}
	return nil
}
