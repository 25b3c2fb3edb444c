// Package targets gives each target its values at the edge, and afterwards saves its record and reports its state.
package targets

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/events"
	"tidetable.dev/tidetable/internal/operator/metrics"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

const (
	// A namespace has a share of each queue's workers, since its own admission webhook may hang.
	edgeWorkers, edgeWorkersEach     = 128, 32
	retryWorkers, retryWorkersEach   = 16, 4
	recordWorkers, recordWorkersEach = 2 * queue.BookkeepingWorkers, queue.BookkeepingWorkers
	// quietBeforeEdge lets bookkeeping that is under way end before an edge.
	quietBeforeEdge = 500 * time.Millisecond
	// forgetAfter is how long a target is remembered after its record, so that a late watch event cannot bring that back.
	forgetAfter = 10 * time.Minute
)

// Cache is the part of cache.Cache that the reconciler uses.
type Cache interface {
	Target(object.Ref) target.Target
	Object(object.Ref) *object.Object
	TargetKeys() []object.Ref
	Concerns(object.Ref) bool
	Record(object.Ref) *v1alpha1.ScheduledTarget
	ForgetDeletedRecord(object.Ref) bool
	ClientFor(*ledger.Entry) ledger.Client
}

// Options are what the reconciler works with.
type Options struct {
	Cache   Cache
	Changes *cache.Changes
	Tracker *status.Tracker
	Metrics *metrics.Metrics
	Clock   clock.PassiveClock
	// Webhook is true if deploys go through Tidetable's.
	Webhook bool
	// DryRun is true if no target and no record is written.
	DryRun bool
	// Emit has an Event written.
	Emit func(events.Event)
	// AwaitOutage reports whether an error came of an outage of the API server, and returns once that is over.
	AwaitOutage func(context.Context, error) bool
}

// Reconciler writes targets and their records.
type Reconciler struct {
	Options
	// Gate is closed while a write is due or running.
	Gate    *queue.Gate
	states  states
	waiting waiting
	alarm   *queue.Alarm[object.Ref]
	// Targets that fail, and those of dense sources, have queues of their own, so that they delay no other.
	edges, retries, dense, records *queue.Queue[object.Ref]
	// leads has the namespaces whose waves' leads are to be summed again.
	leads *queue.Queue[string]
}

// New returns a reconciler that works once it is started.
func New(o Options) *Reconciler {
	r := &Reconciler{Options: o, states: states{byKey: map[object.Ref]*state{}}, waiting: waiting{byAwaited: map[object.Ref]sets.Set[object.Ref]{}}}
	r.Gate = queue.NewGate(func() bool { return r.edges.Len() > 0 || r.alarm.EdgeWithin(quietBeforeEdge) })
	namespace := func(key object.Ref) string { return key.Namespace }
	r.edges = queue.New("edges", edgeWorkers, r.reconcileEdge).ShareWorkers(edgeWorkersEach, namespace)
	r.retries = queue.New("retries", retryWorkers, r.reconcileValues).ShareWorkers(retryWorkersEach, namespace)
	r.dense = queue.New("dense-targets", 1, queue.HalfTheTime(r.reconcileDense))
	r.records = queue.New("records", recordWorkers, queue.Behind(r.Gate, r.reconcileRecord)).ShareWorkers(recordWorkersEach, namespace)
	r.leads = queue.New("leads", 1, r.reconcileLeads)
	r.alarm = queue.NewAlarm(o.Clock, r.edges.Enqueue, r.resync)
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	r.Changes.OnTargets.Add(r.Enqueue)
	r.Changes.OnReadiness.Add(r.readinessChanged)
	r.Changes.OnRecheck.Add(func(matches func(object.Ref) bool) { r.edges.Enqueue(queue.Resync, r.states.keys(matches)...) })
	r.resync()
	return queue.Run(ctx, r.alarm, r.edges, r.retries, r.dense, r.records, r.leads)
}

// Enqueue has those targets reconciled that the operator has to do with.
func (r *Reconciler) Enqueue(keys []object.Ref) {
	r.edges.Enqueue(queue.Edit, slices.DeleteFunc(slices.Clone(keys), func(key object.Ref) bool {
		return r.states.get(key) == nil && !r.Cache.Concerns(key)
	})...)
}

// resync has every target reconciled. One that is right costs no request.
func (r *Reconciler) resync() {
	r.edges.Enqueue(queue.Resync, append(r.Cache.TargetKeys(), r.states.keys(func(object.Ref) bool { return true })...)...)
}

// reconcileEdge writes a target at once, unless it belongs on a queue for slow ones.
func (r *Reconciler) reconcileEdge(ctx context.Context, key object.Ref) error {
	if slices.ContainsFunc(r.Cache.Target(key).Sources, (*source.Source).Dense) {
		r.dense.Add(key)
		return nil
	}
	if s := r.states.get(key); s != nil && s.failing.Load() {
		r.retries.Enqueue(queue.Edge, key)
		return nil
	}
	r.Gate.Close()
	defer r.Gate.Open()
	if err := r.reconcileValues(ctx, key); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Writing a target failed", "target", key.Qualified())
		r.retries.AddRateLimited(key)
	}
	return nil
}

func (r *Reconciler) reconcileValues(ctx context.Context, key object.Ref) error {
	err := r.writeValues(ctx, key)
	for err != nil && r.AwaitOutage(ctx, err) {
		err = r.writeValues(ctx, key)
	}
	if err != nil {
		return err
	}
	r.records.Add(key)
	return nil
}

func (r *Reconciler) reconcileDense(ctx context.Context, key object.Ref) error {
	if err := r.writeValues(ctx, key); err != nil {
		return err
	}
	return r.reconcileRecord(ctx, key)
}

func (r *Reconciler) writeValues(ctx context.Context, key object.Ref) error {
	s := r.acquire(key)
	defer s.mu.Unlock()
	r.Tracker.MarkOutdated(key)
	result, err := lo.Ternary(r.DryRun, s.entry.DryRun, s.entry.Apply)(ctx, r.Cache.ClientFor(s.entry))
	r.applied(ctx, s, &result, err)
	s.failing.Store(err != nil)
	if err != nil {
		return r.failed(s, &result, err)
	}
	return nil
}

// reconcileRecord writes a target's annotations and record, and reports its state.
func (r *Reconciler) reconcileRecord(ctx context.Context, key object.Ref) error {
	s := r.acquire(key)
	defer s.mu.Unlock()
	if s.failing.Load() {
		return nil // its retry comes back here
	}
	client, done := r.Cache.ClientFor(s.entry), r.DryRun
	result, err := lo.Ternary(r.DryRun, s.entry.DryRun, s.entry.ApplyAndAnnotate)(ctx, client)
	r.applied(ctx, s, &result, err)
	if err == nil && !done {
		done, err = s.entry.SaveRecord(ctx, client, &result)
	}
	switch {
	case err != nil:
		return r.failed(s, &result, err)
	case !done:
		r.edges.Add(key)
	default:
		r.report(s, &result, "")
		r.notePlace(s, &result)
		r.resumeWaiting(key)
		r.forgetIfIdle(s, &result)
	}
	return nil
}

// acquire locks a target's state, and tells its entry what has happened since it was last used.
func (r *Reconciler) acquire(key object.Ref) *state {
	s := r.states.lock(key, r.alarm.Pauses())
	if record := r.Cache.Record(key); record != s.entry.Stored() {
		s.entry.SetStored(record)
	}
	if pauses := r.alarm.Pauses(); pauses != s.pauses {
		s.pauses = pauses
		s.entry.MarkStale()
	}
	return s
}

// applied arranges for the next reconcile, even after an error, and notes what was written or has become ready.
func (r *Reconciler) applied(ctx context.Context, s *state, result *ledger.Result, err error) {
	key := s.entry.Key()
	r.alarm.SetEdge(key, result.RequeueAt, result.Edge)
	if result.Awaited != nil {
		r.await(key, *result.Awaited)
	}
	r.watchReadiness(s, result)
	if err != nil || result.Change == nil || result.Change.Written.IsZero() {
		return
	}
	s.addChange(result, result.Change.Written, "")
	logChange(ctx, key, result.Change)
	r.Tracker.Written()
	if o := result.Settable(); o != nil && !r.DryRun {
		r.Metrics.Written(o.Kind, result.Change)
	}
}

// failed reports an error at once, and returns it if it is worth a retry.
func (r *Reconciler) failed(s *state, result *ledger.Result, err error) error {
	if errors.Is(err, context.Canceled) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	if o := result.Settable(); o != nil {
		r.Metrics.Failed(o.Kind)
	}
	if result.Change != nil && result.Change != s.lastFailed {
		s.lastFailed = result.Change
		s.addChange(result, r.Clock.Now(), err.Error())
	}
	r.report(s, result, err.Error())
	return err
}

func (r *Reconciler) report(s *state, result *ledger.Result, failure string) {
	r.emitEvents(result, s.changes)
	r.Tracker.Report(s.entry.Key(), reportOf(s.entry, result, failure, r.Webhook), s.changes, r.records.Len() > 0)
	s.changes = nil
}

func (r *Reconciler) forgetIfIdle(s *state, result *ledger.Result) {
	key, now := s.entry.Key(), r.Clock.Now()
	if s.entry.Stored() != nil || len(result.Sources) > 0 {
		s.idleSince = time.Time{}
		return
	}
	if s.idleSince.IsZero() {
		s.idleSince = now.Truncate(time.Second) // so that many share an alarm
	}
	if until := s.idleSince.Add(forgetAfter); now.Before(until) {
		r.alarm.Set(key, until)
	} else if r.Cache.ForgetDeletedRecord(key) {
		r.Tracker.ForgetTarget(key)
		r.alarm.Set(key, time.Time{})
		r.states.remove(key)
	}
}
