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
)

const (
	idlePoll     = time.Minute // Cloud Monitoring samples no faster
	resizePoll   = 10 * time.Second
	firstRetry   = 10 * time.Second
	slowestRetry = 5 * time.Minute
	// conflictTries is how often a pass is redone at once because its object changed under it.
	conflictTries = 4
)

type reconciler struct {
	cached    client.Client // for SpannerAutoscalers only: reading any other kind would start a watch
	live      client.Reader
	events    events.EventRecorder
	clock     clock.PassiveClock
	calendars func(string) window.Calendar
	grants    []Grant
	google    *google
	backoff   workqueue.TypedRateLimiter[reconcile.Request]
}

// Reconcile makes one pass over an object. It returns no error, which would discard the time of the next pass.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	next, err := r.reconcile(ctx, r.cached, request)
	for try := 0; apierrors.IsConflict(err) && try < conflictTries; try++ {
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

// reconcile returns the time of the next pass. Its errors are the API server's; Google's go into the conditions.
func (r *reconciler) reconcile(ctx context.Context, reader client.Reader, request reconcile.Request) (time.Time, error) {
	object := &v1alpha1.SpannerAutoscaler{}
	if err := reader.Get(ctx, request.NamespacedName, object); err != nil {
		return time.Time{}, err
	}
	p := &pass{reconciler: r, object: object, stored: object.DeepCopy(), now: r.clock.Now()}
	if object.DeletionTimestamp != nil {
		return p.now.Add(slowestRetry), nil
	}
	err := p.run(ctx)
	if apierrors.IsConflict(err) || ctx.Err() == context.Canceled {
		return time.Time{}, err
	}
	p.conclude(err)
	if err := p.store(ctx); err != nil {
		return time.Time{}, err
	}
	return p.next(request, err), nil
}

func (p *pass) next(request reconcile.Request, err error) time.Time {
	resizing := p.object.Status.Resize != nil
	answerLost := resizing && p.sent // its operation is looked for soon, whatever the error
	switch {
	case err != nil && !answerLost:
		return p.now.Add(p.backoff.When(request))
	case resizing:
		// The backoff is kept, so that operations which keep failing are started ever more slowly.
		return p.now.Add(resizePoll)
	}
	p.backoff.Forget(request)
	next := p.now.Add(idlePoll)
	if p.belowMin() {
		next = p.now.Add(resizePoll)
	}
	if until := p.decision.Until; !until.IsZero() && until.Before(next) {
		return until
	}
	return next
}
