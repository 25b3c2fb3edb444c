// Package operator wires the cache, the reconcilers and the webhook into one manager.
package operator

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/clock"
	managercache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/calendars"
	"tidetable.dev/tidetable/internal/operator/events"
	"tidetable.dev/tidetable/internal/operator/lease"
	"tidetable.dev/tidetable/internal/operator/metrics"
	"tidetable.dev/tidetable/internal/operator/overrides"
	"tidetable.dev/tidetable/internal/operator/public"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/schedules"
	"tidetable.dev/tidetable/internal/operator/spanner"
	"tidetable.dev/tidetable/internal/operator/status"
	"tidetable.dev/tidetable/internal/operator/targetkinds"
	"tidetable.dev/tidetable/internal/operator/targets"
	"tidetable.dev/tidetable/internal/operator/webhook"
)

const off = "0"

// watchDelay is ample time for a new object to reach the cache.
const watchDelay = 500 * time.Millisecond

// Options configure the operator. An empty address is off.
type Options struct {
	// Namespace is the operator's own: it holds the Lease and the records of NodePools.
	Namespace string
	// WatchNamespaces are those whose targets it writes; with none, the whole cluster's.
	WatchNamespaces []string
	// DryRun keeps it from writing any target or record.
	DryRun         bool
	Prices         savings.Prices
	LeaderElect    bool
	MetricsAddress string
	ProbeAddress   string
	ProfileAddress string
	Spanner        spanner.Options
	Webhook        webhook.Options
	// Clock is the real one if nil.
	Clock clock.WithTicker
}

// AddFlags registers every flag but the namespace, which is one of kubectl's.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.Prices = savings.DefaultPrices
	flags.StringSliceVar(&o.WatchNamespaces, "watch-namespace", nil, "work only in this namespace, for which a Role there is enough (repeatable)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "write no target; the log and the statuses say what would have been written")
	flags.Var(&o.Prices, "price", savings.PricesUsage)
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "act only while holding the Lease, so that several replicas can run")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "127.0.0.1:8080", "address of /metrics; 0 is off")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", "127.0.0.1:8081", "address of /healthz and /readyz; 0 is off")
	flags.StringVar(&o.ProfileAddress, "profile-bind-address", off, "address of /debug/pprof; 0 is off")
	o.Spanner.AddFlags(flags)
	o.Webhook.AddFlags(flags)
}

// Run runs the operator until the context ends, or another takes its Lease.
func Run(ctx context.Context, config *rest.Config, o Options) error {
	if o.Clock == nil {
		o.Clock = clock.RealClock{}
	}
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout = -1, 0 // every queue bounds its own concurrency and requests, and a timeout would end watches
	lock, err := lease.New(config, o.Namespace)
	if err != nil {
		return err
	}
	config.Wrap(lock.Fence)
	client, err := kube.New(config)
	if err != nil {
		return err
	}
	client.Namespaces = lo.Uniq(o.WatchNamespaces)
	mgr, err := manager.New(config, manager.Options{
		Cache:                  managercache.Options{DefaultNamespaces: inEach(client.Namespaces)},
		Scheme:                 client.Scheme(),
		MapperProvider:         func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return client.RESTMapper(), nil },
		Metrics:                server.Options{BindAddress: cmp.Or(o.MetricsAddress, off)},
		HealthProbeBindAddress: o.ProbeAddress,
		PprofBindAddress:       o.ProfileAddress,

		LeaderElection:                      o.LeaderElect,
		LeaderElectionID:                    lease.Name,
		LeaderElectionResourceLockInterface: lo.Ternary[resourcelock.Interface](o.LeaderElect, lock, nil),
		LeaderElectionReleaseOnCancel:       true,
		LeaseDuration:                       new(lease.Duration),
		RenewDeadline:                       new(lease.RenewDeadline),
		RetryPeriod:                         new(lease.RetryPeriod),
	})
	if err != nil {
		return err
	}
	if err := setup(mgr, client, lock, o); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// inEach returns nil, which is all, for no namespace.
func inEach(namespaces []string) map[string]managercache.Config {
	if len(namespaces) == 0 {
		return nil
	}
	return lo.Associate(namespaces, func(name string) (string, managercache.Config) { return name, managercache.Config{} })
}

// setup adds every part to the manager. The cache and the webhook run on every replica, and the rest on the leader.
func setup(mgr manager.Manager, kubeClient *kube.Client, lock *lease.Lock, o Options) error {
	c := cache.New(kubeClient, o.Clock, kinds.Builtin, o.Namespace)
	tracker := status.NewTracker(c, o.Clock)
	tracker.DryRun, o.Spanner.DryRun = o.DryRun, o.DryRun
	counters := &metrics.Metrics{Cache: c, Tracker: tracker, Prices: o.Prices}
	writer := targets.New(targets.Options{
		Cache: c, Changes: &c.Changes, Tracker: tracker, Metrics: counters, Clock: o.Clock, Webhook: o.Webhook.Enabled(), DryRun: o.DryRun,
		AwaitOutage: (&outages{client: kubeClient, lapsed: lock.Lapsed}).await,
	})
	eventWriter := events.NewWriter(kubeClient, o.Clock, writer.Gate)
	writer.Emit = eventWriter.Add
	statuses := status.NewWriter(tracker, c, eventWriter.Add)
	reconcilers := manager.RunnableFunc(func(ctx context.Context) error {
		if !c.WaitForSync(ctx) {
			return nil
		}
		all := []manager.Runnable{writer, eventWriter, schedules.New(c, statuses, o.Clock, writer.Gate), overrides.New(c, kubeClient, statuses, o.Clock, writer.Enqueue)}
		if !kubeClient.Namespaced() {
			all = append(all, calendars.New(c, kubeClient, o.Clock, writer.Gate), targetkinds.New(c, kubeClient, o.Clock, writer.Gate), public.New(c, kubeClient, writer.Gate))
		}
		return queue.Run(ctx, all...)
	})
	admit := webhook.Admitter(c.Admit)
	if o.DryRun {
		admit = nil
	}
	// The webhook's caller may have no right to know of the cluster, so an object is checked by itself.
	check := func(obj client.Object) problem.List {
		env := source.Env{Now: o.Clock.Now(), OperatorNamespace: o.Namespace, Kinds: c.Kinds()}
		compiled, problems := validate.Object(obj, env)
		if compiled != nil && compiled.UnknownKind { // its TargetKind may have come just before it, in the same apply
			time.Sleep(watchDelay)
			env.Kinds = c.Kinds()
			_, problems = validate.Object(obj, env)
		}
		return problems
	}
	return errors.Join(
		mgr.Add(c), mgr.Add(reconcilers), mgr.Add(counters), mgr.Add(gcPacer{writer.Gate}),
		spanner.Setup(mgr, o.Clock, c.ValidCalendar, o.Spanner),
		webhook.Setup(mgr, o.Namespace, check, admit, o.Webhook),
		mgr.AddReadyzCheck("caches", c.Ready), mgr.AddHealthzCheck("ping", healthz.Ping),
	)
}
