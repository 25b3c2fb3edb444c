// Package controller makes the cluster follow the plan.
//
// Watches keep a trimmed picture of the cluster. An alarm puts each target on the edge queue when its answer changes,
// where it costs one request. Records and statuses follow on queues of their own, behind a gate that is closed
// while target writes are due.
package controller

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

const (
	targetWorkers      = 128
	retryWorkers       = 8
	bookkeepingWorkers = 8
	requestTimeout     = 10 * time.Second
	firstRetry         = 100 * time.Millisecond
	slowestRetry       = 30 * time.Second
)

// Controller is the operator's whole state.
type Controller struct {
	client    *kube.Client
	clock     clock.PassiveClock
	namespace string
	webhook   bool // whether deploys go through Admit
	log       logr.Logger
	events    events.EventRecorder
	// notices bounds the Events that only say that all is well.
	notices *rate.Limiter

	kinds   *kube.Kinds
	leading atomic.Bool
	synced  chan struct{}

	edges, records      priorityqueue.PriorityQueue[target.Ref]
	statuses, overrides priorityqueue.PriorityQueue[target.ClaimKey]
	// What is slow has queues of its own, so that it delays no other: targets that fail, and sources that are dense.
	retries, denseTargets priorityqueue.PriorityQueue[target.Ref]
	denseStatuses         priorityqueue.PriorityQueue[target.ClaimKey]
	targetAlarm           *alarm[target.Ref]
	statusAlarm           *alarm[target.ClaimKey]
	gate                  *gate

	// compiling orders the compilation of sources and Calendars, which is too slow to do under mu.
	compiling sync.Mutex
	calendars calendars
	jobs      jobs

	mu        sync.RWMutex
	inventory *target.Inventory
	sources   map[target.ClaimKey]*source
	targets   map[target.Ref]*tracked
	awaited   sets.Set[string] // lists that must arrive before anything is decided
	savings   savings
}

// Setup adds the controller to a manager. A standby watches too, so that it is ready when it takes over.
func Setup(mgr manager.Manager, client *kube.Client, clock clock.PassiveClock, namespace string, webhook bool) (*Controller, error) {
	c := &Controller{
		client: client, clock: clock, namespace: namespace, webhook: webhook, log: mgr.GetLogger(),
		events: mgr.GetEventRecorder(v1alpha1.FieldManager), notices: rate.NewLimiter(1, 100),
		synced:    make(chan struct{}),
		inventory: target.NewInventory(namespace), sources: map[target.ClaimKey]*source{},
		targets:   map[target.Ref]*tracked{},
		calendars: calendars{byName: map[string]compiledCalendar{}},
	}
	c.kinds = &kube.Kinds{Client: client, Put: c.putObject, Remove: c.removeObject, Changed: c.kindChanged}
	c.targetAlarm = newAlarm(clock, func(keys []target.Ref) {
		c.edges.AddWithOpts(priorityqueue.AddOpts{Priority: new(edgePriority)}, keys...)
	})
	c.statusAlarm = newAlarm(clock, func(keys []target.ClaimKey) { c.refresh(keys...) })
	c.gate = newGate(func() bool { return c.edges.Len() > 0 || c.targetAlarm.edgeWithin(quietBeforeEdge) })

	var errs [7]error
	c.edges, errs[0] = addQueue(c, mgr, "edges", targetWorkers, c.reconcileEdge)
	c.records, errs[1] = addQueue(c, mgr, "records", bookkeepingWorkers, c.reconcileRecord)
	c.statuses, errs[2] = addQueue(c, mgr, "statuses", bookkeepingWorkers, c.reconcileStatus)
	c.overrides, errs[3] = addQueue(c, mgr, "overrides", bookkeepingWorkers, c.reconcileOverride)
	c.retries, errs[4] = addQueue(c, mgr, "retries", retryWorkers, c.reconcileTarget)
	c.denseTargets, errs[5] = addQueue(c, mgr, "dense-targets", 1, halfTheTime(c.reconcileDense))
	c.denseStatuses, errs[6] = addQueue(c, mgr, "dense-statuses", 1, halfTheTime(c.updateStatus))
	return c, errors.Join(errors.Join(errs[:]...), mgr.Add(watcher{c}), mgr.Add(manager.RunnableFunc(c.lead)), mgr.AddReadyzCheck("caches", c.ready))
}

// addQueue makes a queue that fills on a standby, and whose workers run on the leader once the picture is whole.
func addQueue[K comparable](c *Controller, mgr manager.Manager, name string, workers int, work func(context.Context, K) error) (priorityqueue.PriorityQueue[K], error) {
	queue := priorityqueue.New(name, func(o *priorityqueue.Opts[K]) {
		o.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, slowestRetry)
	})
	log := c.log.WithValues("controller", name)
	_, err := controller.NewTyped(name, mgr, controller.TypedOptions[K]{
		MaxConcurrentReconciles: workers,
		SkipNameValidation:      new(true), // one process may run one manager after another
		NewQueue:                func(string, workqueue.TypedRateLimiter[K]) workqueue.TypedRateLimitingInterface[K] { return queue },
		LogConstructor:          func(*K) logr.Logger { return log },
		Reconciler: reconcile.TypedFunc[K](func(ctx context.Context, key K) (reconcile.Result, error) {
			select {
			case <-c.synced:
			case <-ctx.Done():
				return reconcile.Result{}, nil
			}
			if err := work(ctx, key); ctx.Err() == nil {
				return reconcile.Result{Priority: new(retryPriority)}, err
			}
			return reconcile.Result{}, nil
		}),
	})
	return queue, err
}

// halfTheTime rests after slow work for as long as it took, which leaves the processor to others.
func halfTheTime[K any](work func(context.Context, K) error) func(context.Context, K) error {
	const slow = 250 * time.Millisecond
	return func(ctx context.Context, key K) error {
		start := time.Now()
		err := work(ctx, key)
		if took := time.Since(start); took > slow {
			select {
			case <-ctx.Done():
			case <-time.After(took):
			}
		}
		return err
	}
}

// lead runs on the leader.
func (c *Controller) lead(ctx context.Context) error {
	c.leading.Store(true)
	defer c.exportMetrics()()
	go c.statusAlarm.run(ctx, func() {})
	c.targetAlarm.run(ctx, c.touchAll)
	return nil
}

func (c *Controller) isSynced() bool {
	select {
	case <-c.synced:
		return true
	default:
		return false
	}
}

func (c *Controller) ready(*http.Request) error {
	if !c.isSynced() {
		return errors.New("the cluster is still being read")
	}
	return nil
}
