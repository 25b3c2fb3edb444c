// Package calendars keeps the statuses of Calendars up to date.
package calendars

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

const shownDates = 5

// Reconciler writes a status when a Calendar is edited, and when one of its dates has passed.
type Reconciler struct {
	cache  *cache.Cache
	client *kube.Client
	clock  clock.PassiveClock
	queue  *queue.Queue[string]
	alarm  *queue.Alarm[string]
}

// New returns a reconciler that gives way while the gate is closed.
func New(c *cache.Cache, client *kube.Client, clock clock.PassiveClock, gate *queue.Gate) *Reconciler {
	r := &Reconciler{cache: c, client: client, clock: clock}
	r.queue = queue.New("calendars", queue.BookkeepingWorkers, queue.Behind(gate, r.reconcile))
	r.alarm = queue.NewAlarm(clock, r.queue.Enqueue, r.resync)
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	r.cache.OnCalendar.Add(r.queue.Add)
	r.resync()
	return queue.Run(ctx, r.alarm, r.queue)
}

func (r *Reconciler) resync() { r.queue.Enqueue(queue.Resync, r.cache.CalendarNames()...) }

func (r *Reconciler) reconcile(ctx context.Context, name string) error {
	calendar, exists := r.cache.Calendar(name)
	if !exists {
		return nil
	}
	now := r.clock.Now()
	r.alarm.Set(name, now.Truncate(time.Hour).Add(time.Hour))
	next := statusOf(calendar, now)
	if equality.Semantic.DeepEqual(next, &calendar.Object.Status) {
		return nil
	}
	return kube.PatchStatus(ctx, r.client, calendar.Object.DeepCopy(), next)
}

func statusOf(calendar cache.Calendar, now time.Time) *v1alpha1.CalendarStatus {
	next := calendar.Object.Status.DeepCopy()
	next.ObservedGeneration, next.Next = calendar.Object.Generation, nil
	conditions := status.Conditions{List: &next.Conditions, Generation: calendar.Object.Generation, Now: now}
	problems := calendar.Problems
	if calendar.Compiled != nil {
		problems = calendar.Compiled.Problems(now)
	}
	if err := problems.Err(); err != nil {
		conditions.SetReady(status.Ready{Stalled: true, Reason: source.ReasonInvalid, Message: err.Error()})
		conditions.SetWarnings(nil)
		return next
	}
	next.Next = calendar.Compiled.Upcoming(now, shownDates)
	conditions.SetReady(status.Ready{True: true, Reason: "Valid", Message: "The dates are in use"})
	conditions.SetWarnings(problems.Warnings())
	return next
}
