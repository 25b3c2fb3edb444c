// Package spanner keeps Cloud Spanner instances within their SpannerAutoscalers' bounds.
package spanner

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// workers is enough that a few instances whose calls time out do not delay the others.
const workers = 16

// Setup adds the SpannerAutoscaler controller to a manager. Until there is a SpannerAutoscaler it only watches for one.
func Setup(mgr manager.Manager, clock clock.WithTicker, calendars func(string) window.Calendar, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	r := newReconciler(mgr.GetClient(), mgr.GetAPIReader(), clock, calendars, o)
	r.events = mgr.GetEventRecorder(v1alpha1.FieldManager)
	err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		return r.google.close()
	}))
	if err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.SpannerAutoscaler{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.SpannerAutoscaler{}, handler.EnqueueRequestsFromMapFunc(r.requestsForDuplicates), builder.WithPredicates(eligibilityChanged)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			ReconciliationTimeout:   10 * callTimeout,
			SkipNameValidation:      new(true), // one process may run one manager after another
			// The default queue ignores injected clocks.
			NewQueue: func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return workqueue.NewTypedRateLimitingQueueWithConfig(limiter,
					workqueue.TypedRateLimitingQueueConfig[reconcile.Request]{Name: name, Clock: clock})
			},
		}).
		Complete(r)
}

func newReconciler(cached client.Client, live client.Reader, clock clock.PassiveClock, calendars func(string) window.Calendar, o Options) *reconciler {
	return &reconciler{
		cached: client.WithFieldOwner(cached, v1alpha1.FieldManager), live: live,
		clock: clock, calendars: calendars, grants: o.Grants, google: newGoogle(o), dryRun: o.DryRun,
		backoff: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, slowestRetry),
	}
}
