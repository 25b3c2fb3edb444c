// Package overrides takes each Override from pending to active to finished, and deletes it afterwards.
package overrides

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

// Reconciler does not wait for the gate, since a person or a job is waiting for an Override's status.
type Reconciler struct {
	cache          *cache.Cache
	client         *kube.Client
	statuses       *status.Writer
	clock          clock.PassiveClock
	enqueueTargets func([]object.Ref)
	jobs           *jobs
	queue          *queue.Queue[source.Key]
	alarm          *queue.Alarm[source.Key]
}

// New returns a reconciler that works once it is started.
func New(c *cache.Cache, client *kube.Client, statuses *status.Writer, clock clock.PassiveClock, enqueueTargets func([]object.Ref)) *Reconciler {
	r := &Reconciler{cache: c, client: client, statuses: statuses, clock: clock, enqueueTargets: enqueueTargets}
	r.queue = queue.New("overrides", queue.BookkeepingWorkers, r.reconcile)
	r.alarm = queue.NewAlarm(clock, r.queue.Enqueue, r.resync)
	r.jobs = newJobs(clock, r.all, r.queue.Add)
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	r.statuses.Watch(r.queue, v1alpha1.KindOverride)
	r.cache.OnReadiness.Add(r.statuses.RefreshOverrides)
	r.resync()
	go r.jobs.watch(ctx, r.client)
	return queue.Run(ctx, r.alarm, r.queue)
}

func (r *Reconciler) all() []cache.Source {
	return r.cache.Sources(func(s *source.Source) bool { return s.Override })
}

func (r *Reconciler) resync() {
	for _, s := range r.all() {
		r.queue.Add(s.Key)
	}
}

func (r *Reconciler) reconcile(ctx context.Context, key source.Key) error {
	s, exists := r.cache.Source(key)
	if !exists {
		r.alarm.Set(key, time.Time{})
		r.jobs.forget(key)
		r.statuses.ForgetSource(key)
		return nil
	}
	override, now := s.Object.(*v1alpha1.Override), r.clock.Now()
	job := r.jobs.of(s)
	step := nextStep(override, s.Source, job, now)
	switch {
	case step.delete:
		return client.IgnoreNotFound(r.client.Delete(ctx, override, client.Preconditions{UID: &override.UID}))
	case step.edited != nil:
		return r.patchSpec(ctx, override, step.edited)
	}
	r.alarm.Set(key, step.requeueAt)

	var since time.Time
	if step.status.Phase == v1alpha1.OverrideActive { // a report from before the start is of the capacity without it
		since = s.Lifetime.From
	}
	sum, stale := r.statuses.Summarize(key, since)
	r.enqueueTargets(stale)
	if sum == nil || sum.Source.Source != s.Source {
		return nil
	}
	addTargets(step.status, sum, job, now)
	return status.Write(ctx, r.statuses, sum, &override.Status, step.status)
}

// patchSpec gives up if someone has just extended the Override. Either way the watch enqueues it again.
func (r *Reconciler) patchSpec(ctx context.Context, override, edited *v1alpha1.Override) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	err := r.client.Patch(ctx, edited, client.MergeFromWithOptions(override, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
