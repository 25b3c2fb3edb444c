// Package queue has what every reconciler is built from: a work queue, an alarm that follows the wall clock, and a gate
// that holds bookkeeping back while targets are written.
package queue

import (
	"context"
	"errors"
	"time"
	"unique"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Priority orders the keys of one queue.
type Priority int

// The priorities, from the highest.
const (
	Edge   Priority = 100
	Edit   Priority = 0
	Resync Priority = -50
	retry  Priority = -100
)

// BookkeepingWorkers is enough for a queue of records or statuses.
const BookkeepingWorkers = 8

const firstRetry, slowestRetry = 100 * time.Millisecond, 30 * time.Second

// Queue is controller-runtime's priority queue with its workers. A key whose reconcile fails is retried with a backoff.
type Queue[K comparable] struct {
	// keys holds handles, since its several maps never shrink from the size of the largest edge.
	keys      priorityqueue.PriorityQueue[unique.Handle[K]]
	name      string
	workers   int
	backoff   workqueue.TypedRateLimiter[unique.Handle[K]]
	reconcile func(context.Context, K) error
}

// New returns a queue that takes keys at once, and works on them after Start.
func New[K comparable](name string, workers int, reconcile func(context.Context, K) error) *Queue[K] {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[unique.Handle[K]](firstRetry, slowestRetry)
	keys := priorityqueue.New(name, func(o *priorityqueue.Opts[unique.Handle[K]]) { o.RateLimiter = unforgetting[unique.Handle[K]]{backoff} })
	return &Queue[K]{keys, name, workers, backoff, reconcile}
}

// unforgetting leaves it to the queue to end a backoff. controller-runtime would end that of a key that has only waited.
type unforgetting[K comparable] struct{ workqueue.TypedRateLimiter[K] }

func (unforgetting[K]) Forget(K) {}

// Enqueue adds keys.
func (q *Queue[K]) Enqueue(priority Priority, keys ...K) {
	if len(keys) > 0 {
		q.keys.AddWithOpts(priorityqueue.AddOpts{Priority: new(int(priority))}, lo.Map(keys, func(key K, _ int) unique.Handle[K] { return unique.Make(key) })...)
	}
}

// Add adds a key as an Edit.
func (q *Queue[K]) Add(key K) { q.keys.Add(unique.Make(key)) }

// AddAfter adds a key after a delay.
func (q *Queue[K]) AddAfter(key K, delay time.Duration) { q.keys.AddAfter(unique.Make(key), delay) }

// AddRateLimited adds a key after its backoff.
func (q *Queue[K]) AddRateLimited(key K) { q.keys.AddRateLimited(unique.Make(key)) }

// Len counts the keys that are due.
func (q *Queue[K]) Len() int { return q.keys.Len() }

// Start runs the workers until the context ends.
func (q *Queue[K]) Start(ctx context.Context) error {
	logger := log.FromContext(ctx).WithValues("controller", q.name)
	workers, err := controller.NewTypedUnmanaged(q.name, controller.TypedOptions[unique.Handle[K]]{
		MaxConcurrentReconciles: q.workers,
		SkipNameValidation:      new(true), // one process may run one manager after another
		NewQueue: func(string, workqueue.TypedRateLimiter[unique.Handle[K]]) workqueue.TypedRateLimitingInterface[unique.Handle[K]] {
			return q.keys
		},
		LogConstructor: func(*unique.Handle[K]) logr.Logger { return logger },
		Reconciler: reconcile.TypedFunc[unique.Handle[K]](func(ctx context.Context, key unique.Handle[K]) (reconcile.Result, error) {
			switch err := q.reconcile(ctx, key.Value()); {
			case err == nil:
				q.backoff.Forget(key)
			case ctx.Err() == nil && !errors.Is(err, errWaiting):
				return reconcile.Result{Priority: new(int(retry))}, err
			}
			return reconcile.Result{}, nil
		}),
	})
	if err != nil {
		return err
	}
	return workers.Start(ctx)
}

// Run runs a reconciler's queues and alarms until the context ends.
func Run(ctx context.Context, parts ...manager.Runnable) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range parts {
		group.Go(func() error { return part.Start(ctx) })
	}
	return group.Wait()
}

// HalfTheTime rests after a slow reconcile for as long as it took, which leaves the processor to others.
func HalfTheTime[K any](reconcile func(context.Context, K) error) func(context.Context, K) error {
	const slow = 250 * time.Millisecond
	return func(ctx context.Context, key K) error {
		start := time.Now()
		err := reconcile(ctx, key)
		if took := time.Since(start); took > slow {
			select {
			case <-ctx.Done():
			case <-time.After(took):
			}
		}
		return err
	}
}
