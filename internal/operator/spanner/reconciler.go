package spanner

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
	"tidetable.dev/tidetable/internal/operator/queue"
)

const (
	idlePoll     = time.Minute // Cloud Monitoring samples no faster
	resizePoll   = 10 * time.Second
	firstRetry   = 10 * time.Second
	slowestRetry = 5 * time.Minute
	// conflictRetries is how often a reconciliation is repeated at once because its object changed meanwhile.
	conflictRetries = 4
)

type reconciler struct {
	cached    client.Client // for SpannerAutoscalers only: reading any other kind would start a watch
	live      client.Reader
	events    events.EventRecorder
	clock     clock.PassiveClock
	calendars func(string) window.Calendar
	grants    []Grant
	dryRun    bool
	google    *googleClients
	backoff   workqueue.TypedRateLimiter[reconcile.Request]
}

// Reconcile never returns an error, since controller-runtime would then ignore RequeueAfter.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	next, err := r.reconcile(ctx, r.cached, request)
	for try := 0; apierrors.IsConflict(err) && try < conflictRetries; try++ {
		next, err = r.reconcile(ctx, r.live, request)
	}
	switch {
	case apierrors.IsNotFound(err):
		r.google.forget(request.NamespacedName)
		r.backoff.Forget(request)
		return reconcile.Result{}, nil
	case err != nil && ctx.Err() != context.Canceled:
		log.FromContext(ctx).Error(err, "Cannot store the status")
		return reconcile.Result{RequeueAfter: r.backoff.When(request)}, nil
	}
	return reconcile.Result{RequeueAfter: max(next.Sub(r.clock.Now()), time.Nanosecond)}, nil
}

// reconcile returns when to reconcile again. Its errors are the API server's; Google's go into the conditions.
func (r *reconciler) reconcile(ctx context.Context, reader client.Reader, request reconcile.Request) (time.Time, error) {
	object := &v1alpha1.SpannerAutoscaler{}
	if err := reader.Get(ctx, request.NamespacedName, object); err != nil {
		return time.Time{}, err
	}
	rc := &reconciliation{reconciler: r, object: object, stored: object.DeepCopy(), now: r.clock.Now()}
	if object.DeletionTimestamp != nil {
		return rc.now.Add(slowestRetry), nil
	}
	err := rc.run(ctx)
	if apierrors.IsConflict(err) || ctx.Err() == context.Canceled {
		return time.Time{}, err
	}
	rc.setConditions(err)
	if err := rc.patchStatus(ctx); err != nil {
		return time.Time{}, err
	}
	return rc.requeueAt(request, err), nil
}

func (rc *reconciliation) requeueAt(request reconcile.Request, err error) time.Time {
	resizing := rc.object.Status.Resize != nil
	answerLost := resizing && rc.sent // its operation is looked for soon, whatever the error
	switch {
	case err != nil && !answerLost:
		return rc.now.Add(rc.backoff.When(request))
	case resizing:
		// The backoff is kept, so that operations which keep failing are started ever more slowly.
		return rc.now.Add(resizePoll)
	}
	rc.backoff.Forget(request)
	next := rc.now.Add(idlePoll)
	if rc.belowMin() {
		next = rc.now.Add(resizePoll)
	}
	return queue.Earliest(next, rc.decision.Until)
}
