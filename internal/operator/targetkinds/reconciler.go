// Package targetkinds keeps the statuses of TargetKinds up to date.
package targetkinds

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

// Reconciler writes a status when a TargetKind is edited, and when the state of its kind changes.
type Reconciler struct {
	cache  *cache.Cache
	client *kube.Client
	clock  clock.PassiveClock
	queue  *queue.Queue[string]
}

// New returns a reconciler that gives way while the gate is closed.
func New(c *cache.Cache, client *kube.Client, clock clock.PassiveClock, gate *queue.Gate) *Reconciler {
	r := &Reconciler{cache: c, client: client, clock: clock}
	r.queue = queue.New("target-kinds", 1, queue.Behind(gate, r.reconcile))
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	r.cache.OnKind.Add(func(schema.GroupKind) { r.resync() })
	r.resync()
	return queue.Run(ctx, r.queue)
}

func (r *Reconciler) resync() {
	for name := range r.cache.TargetKinds() {
		r.queue.Add(name)
	}
}

func (r *Reconciler) reconcile(ctx context.Context, name string) error {
	described, exists := r.cache.TargetKinds()[name]
	if !exists {
		return nil
	}
	gk := described.Compiled.GroupKind()
	invalid, state := cmp.Or(described.Compiled.Invalid, r.cache.Kinds().GetOrScalable(gk).Invalid), r.cache.KindState(gk)
	ready := status.Ready{True: true, Reason: "Watched", Message: gk.Kind + " can be scheduled"}
	switch {
	case invalid != nil:
		ready = status.Ready{Stalled: true, Reason: source.ReasonInvalid, Message: invalid.Error()}
	case errors.Is(state, kube.ErrPending):
		return nil // the end of its list brings it back here
	case state != nil:
		ready = *status.KindNotReady(state)
	}
	next := described.Object.Status.DeepCopy()
	next.ObservedGeneration = described.Object.Generation
	status.Conditions{List: &next.Conditions, Generation: next.ObservedGeneration, Now: r.clock.Now()}.SetReady(ready)
	if equality.Semantic.DeepEqual(next, &described.Object.Status) {
		return nil
	}
	return kube.PatchStatus(ctx, r.client, described.Object.DeepCopy(), next)
}
