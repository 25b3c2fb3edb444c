// Package metrics defines the operator's metrics. Only the leader reports them.
package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/status"
)

// otherKind labels every kind that is not in the table, so that users' kinds add no series.
const otherKind = "Other"

var (
	byKind   = []string{"kind"}
	lateness = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "tidetable_edge_lateness_seconds", Help: "Time from a planned edge until its last write to a target was acknowledged.",
		Buckets: []float64{.002, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
	}, byKind)
	readyLateness = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "tidetable_ready_lateness_seconds", Help: "Time from the start of a window until the capacity that was raised for it was ready; negative if before.",
		Buckets: []float64{-600, -120, -30, -10, 0, 10, 30, 60, 120, 300, 600, 1800},
	}, byKind)
	failedWrites = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tidetable_failed_writes_total", Help: "Attempts to write a target or its record that failed.",
	}, byKind)
	reverts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tidetable_reverts_total", Help: "Held values that were put back after someone else changed them.",
	}, byKind)

	fights   = describe("tidetable_fights", "Targets on which reverts are being slowed down.")
	notReady = describe("tidetable_schedules_not_ready", "Schedules and ClusterSchedules whose Ready condition is false.")
	targets  = describe("tidetable_targets", "Targets that a Schedule, a ClusterSchedule or an Override selects.")
	late     = describe("tidetable_targets_not_ready", "Targets that have fewer ready than an open window asks for.")
	held     = describe("tidetable_held_targets", "Targets whose values a rule decides now.")
	horizon  = describe("tidetable_nodepool_horizon_timestamp_seconds", "The earliest instant up to which a NodePool's written budgets are exact.")
	paused   = describe("tidetable_paused_targets", "Targets that stay as they are because of a pause.")
	saved    = describe("tidetable_replica_seconds_saved_total", "Replica-seconds below the original count, or an autoscaler's original min.")
	added    = describe("tidetable_replica_seconds_added_total", "Replica-seconds above the original count, or an autoscaler's original min.")

	requestsSaved = describe("tidetable_request_hours_saved_total", "Core-hours, GiB-hours and GPU-hours that pods did not request, against the originals.", "namespace", "resource")
	requestsAdded = describe("tidetable_request_hours_added_total", "Core-hours, GiB-hours and GPU-hours that pods requested beyond the originals.", "namespace", "resource")
	moneySaved    = describe("tidetable_money_saved_total", "The price of the requests that were saved.", "namespace")
	moneyAdded    = describe("tidetable_money_added_total", "The price of the requests that were added.", "namespace")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Metrics counts writes, and reads the rest from the cache and the tracker when it is scraped.
type Metrics struct {
	Cache   *cache.Cache
	Tracker *status.Tracker
	Prices  savings.Prices
}

// Start reports the metrics until the context ends.
func (m *Metrics) Start(ctx context.Context) error {
	startAtZero(otherKind)
	startKind := func(gk schema.GroupKind) {
		if m.Cache.Kinds().Get(gk) != nil && m.Cache.KindState(gk) == nil {
			startAtZero(gk.Kind)
		}
	}
	m.Cache.OnKind.Add(startKind)
	for _, kind := range m.Cache.Kinds() {
		startKind(kind.GroupKind())
	}
	if metrics.Registry.Register(m) == nil { // it fails only for a second operator in one process
		defer metrics.Registry.Unregister(m)
	}
	<-ctx.Done()
	return nil
}

// startAtZero makes a kind's series, since a counter that starts at 1 shows no increase.
func startAtZero(label string) {
	lateness.WithLabelValues(label)
	readyLateness.WithLabelValues(label)
	failedWrites.WithLabelValues(label)
	reverts.WithLabelValues(label)
}

func label(kind *object.Kind) string { return lo.Ternary(kind.Spec == nil, otherKind, kind.Kind) }

// Written counts a change that was written.
func (m *Metrics) Written(kind *object.Kind, change *ledger.Change) {
	switch {
	case change.Revert:
		reverts.WithLabelValues(label(kind)).Inc()
	case change.Planned && !change.Waited:
		lateness.WithLabelValues(label(kind)).Observe(change.Written.Sub(change.Due).Seconds())
	}
}

// Ready counts a raise whose capacity has become ready.
func (m *Metrics) Ready(kind *object.Kind, raise *v1alpha1.Raise) {
	readyLateness.WithLabelValues(label(kind)).Observe(raise.ReadyTime.Sub(raise.WindowStart.Time).Seconds())
}

// Failed counts a write that failed.
func (m *Metrics) Failed(kind *object.Kind) { failedWrites.WithLabelValues(label(kind)).Inc() }

// Describe implements prometheus.Collector.
func (*Metrics) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{fights, notReady, targets, late, held, horizon, paused, saved, added, requestsSaved, requestsAdded, moneySaved, moneyAdded} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(samples chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int) {
		samples <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
	}
	totals := m.Tracker.Totals()
	gauge(targets, totals.Targets)
	gauge(late, totals.Late)
	gauge(held, totals.Held)
	gauge(fights, totals.Fighting)
	gauge(paused, totals.Paused)
	gauge(notReady, m.schedulesNotReady())
	if !totals.Horizon.IsZero() {
		gauge(horizon, int(totals.Horizon.Unix()))
	}
	counter := func(desc *prometheus.Desc, value float64, labels ...string) {
		samples <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
	}
	counter(saved, totals.Savings.Saved.Replicas*time.Hour.Seconds())
	counter(added, totals.Savings.Added.Replicas*time.Hour.Seconds())
	for namespace, own := range totals.ByNamespace {
		count := func(requests, money *prometheus.Desc, hours savings.Resources) {
			counter(requests, hours.CPU, namespace, "cpu")
			counter(requests, hours.Memory, namespace, "memory")
			counter(requests, hours.GPU, namespace, "gpu")
			counter(money, m.Prices.Of(hours), namespace)
		}
		if namespace != "" {
			count(requestsSaved, moneySaved, own.Saved.Requests)
			count(requestsAdded, moneyAdded, own.Added.Requests)
		}
	}
}

func (m *Metrics) schedulesNotReady() int {
	return lo.CountBy(m.Cache.Sources(func(s *source.Source) bool { return !s.Override }), func(s cache.Source) bool {
		return meta.IsStatusConditionFalse(s.Schedule().Status.Conditions, v1alpha1.ConditionReady)
	})
}
