package targets

import (
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// readinessChanged reconciles a target only when all its capacity has come or some has gone, and not for each pod.
func (r *Reconciler) readinessChanged(key object.Ref) {
	s, main := r.states.get(key), r.Cache.Object(key)
	if s == nil || main == nil {
		return
	}
	if main.Ready == 0 {
		r.resumeWaiting(key)
	}
	r.checkReadiness(s, main)
}

// watchReadiness counts a raise that is ready, and says what to look out for, which may have happened just now.
func (r *Reconciler) watchReadiness(s *state, result *ledger.Result) {
	if result.Ready != nil && result.Settable() != nil {
		r.Metrics.Ready(result.Settable().Kind, result.Ready)
	}
	if result.Capacity.Wanted == 0 {
		s.capacity.Store(nil)
		return
	}
	s.capacity.Store(new(result.Capacity))
	r.checkReadiness(s, r.Cache.Object(result.Key))
}

func (r *Reconciler) checkReadiness(s *state, main *object.Object) {
	if capacity := s.capacity.Load(); capacity != nil && main != nil && capacity.ChangesAt(main.Ready) {
		r.edges.Enqueue(queue.Edge, main.Ref()) // the time of that reconcile is the ready time
	}
}
