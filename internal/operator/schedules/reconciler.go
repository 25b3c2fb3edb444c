// Package schedules keeps the statuses of Schedules and ClusterSchedules up to date.
package schedules

import (
	"context"
	"time"

	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

// Reconciler writes a status when a target reports, and when a window opens or closes.
type Reconciler struct {
	cache    *cache.Cache
	statuses *status.Writer
	clock    clock.PassiveClock
	gate     *queue.Gate
	alarm    *queue.Alarm[source.Key]
	// Dense Schedules have a queue of their own, so that they delay no other.
	queue, dense *queue.Queue[source.Key]
}

// New returns a reconciler that gives way while the gate is closed.
func New(c *cache.Cache, statuses *status.Writer, clock clock.PassiveClock, gate *queue.Gate) *Reconciler {
	r := &Reconciler{cache: c, statuses: statuses, clock: clock, gate: gate}
	r.queue = queue.New("statuses", queue.BookkeepingWorkers, r.reconcile)
	r.dense = queue.New("dense-statuses", 1, queue.HalfTheTime(r.writeStatus))
	r.alarm = queue.NewAlarm(clock, r.queue.Enqueue, r.resync)
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	r.statuses.Watch(r.queue, v1alpha1.KindSchedule, v1alpha1.KindClusterSchedule)
	r.resync()
	return queue.Run(ctx, r.alarm, r.queue, r.dense)
}

func (r *Reconciler) resync() {
	for _, s := range r.cache.Sources(func(s *source.Source) bool { return !s.Override }) {
		r.queue.Add(s.Key)
	}
}

func (r *Reconciler) reconcile(ctx context.Context, key source.Key) error {
	switch s, exists := r.cache.Source(key); {
	case !exists:
		r.alarm.Set(key, time.Time{})
		r.statuses.ForgetSource(key)
	case s.Dense():
		r.dense.Add(key)
	default:
		return queue.Behind(r.gate, r.writeStatus)(ctx, key)
	}
	return nil
}

func (r *Reconciler) writeStatus(ctx context.Context, key source.Key) error {
	sum, _ := r.statuses.Summarize(key, time.Time{})
	if sum == nil {
		return nil
	}
	next, requeueAt := statusOf(sum, r.clock.Now())
	r.alarm.Set(key, requeueAt)
	return status.Write(ctx, r.statuses, sum, &sum.Schedule().Status, next)
}
