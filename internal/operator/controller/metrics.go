package controller

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
)

// The only label is the kind of target, of which there are few.
var (
	byKind   = []string{"kind"}
	lateness = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "tidetable_edge_lateness_seconds", Help: "Time from a planned edge until its last write to a target was acknowledged.",
		Buckets: []float64{.002, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
	}, byKind)
	failedWrites = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tidetable_failed_writes_total", Help: "Attempts to write a target or its record that failed.",
	}, byKind)
	reverts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "tidetable_reverts_total", Help: "Held values that were put back after someone else changed them.",
	}, byKind)

	fightsDesc   = describe("tidetable_fights", "Targets on which reverts are being slowed down.")
	notReadyDesc = describe("tidetable_schedules_not_ready", "Schedules and ClusterSchedules whose Ready condition is false.")
	targetsDesc  = describe("tidetable_targets", "Targets that a Schedule, a ClusterSchedule or an Override is aimed at.")
	heldDesc     = describe("tidetable_held_targets", "Targets whose values a rule decides now.")
	horizonDesc  = describe("tidetable_nodepool_horizon_timestamp_seconds", "The earliest instant up to which a NodePool's written budgets are exact.")
	savedDesc    = describe("tidetable_replica_seconds_saved_total", "Replica-seconds below the original count, or an autoscaler's original min.")
	addedDesc    = describe("tidetable_replica_seconds_added_total", "Replica-seconds above the original count, or an autoscaler's original min.")
)

func describe(name, help string) *prometheus.Desc { return prometheus.NewDesc(name, help, nil, nil) }

func observeChange(o *target.Object, change *ledger.Change) {
	switch {
	case o == nil:
	case change.Revert:
		reverts.WithLabelValues(o.Kind.Label()).Inc()
	case change.Planned:
		lateness.WithLabelValues(o.Kind.Label()).Observe(change.Landed.Sub(change.Due).Seconds())
	}
}

// savings integrates the replicas below and above the originals over time.
type savings struct {
	below, above int64
	saved, added float64
	since        time.Time
}

func (s *savings) change(now time.Time, before, after int32) {
	if elapsed := now.Sub(s.since).Seconds(); elapsed > 0 {
		s.saved, s.added = s.saved+float64(s.below)*elapsed, s.added+float64(s.above)*elapsed
	}
	s.since = now
	s.below += int64(max(after, 0) - max(before, 0))
	s.above += int64(max(-after, 0) - max(-before, 0))
}

// exportMetrics serves the leader's metrics, and returns how to stop.
func (c *Controller) exportMetrics() (stop func()) {
	for _, kind := range append([]*target.Kind{{}}, target.Kinds...) { // a counter that starts at 1 shows no increase
		lateness.WithLabelValues(kind.Label())
		failedWrites.WithLabelValues(kind.Label())
		reverts.WithLabelValues(kind.Label())
	}
	if err := metrics.Registry.Register(collector{c}); err != nil {
		c.log.Error(err, "Registering metrics failed")
		return func() {}
	}
	return func() { metrics.Registry.Unregister(collector{c}) }
}

type collector struct{ *Controller }

func (collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{fightsDesc, notReadyDesc, targetsDesc, heldDesc, horizonDesc, savedDesc, addedDesc} {
		descs <- desc
	}
}

func (c collector) Collect(samples chan<- prometheus.Metric) {
	gauges := map[*prometheus.Desc]float64{fightsDesc: 0, notReadyDesc: 0, targetsDesc: 0, heldDesc: 0}
	count := func(desc *prometheus.Desc, holds bool) {
		if holds {
			gauges[desc]++
		}
	}
	var horizon time.Time
	c.mu.RLock()
	for _, t := range c.targets {
		count(targetsDesc, len(t.report.claims) > 0 && !t.report.missing)
		count(heldDesc, t.report.held)
		count(fightsDesc, t.report.fighting)
		horizon = sooner(horizon, t.report.horizon)
	}
	for _, s := range c.sources {
		schedule := s.schedule()
		count(notReadyDesc, schedule != nil && meta.IsStatusConditionFalse(schedule.Status.Conditions, v1alpha1.ConditionReady))
	}
	totals := c.savings
	c.mu.RUnlock()

	if !horizon.IsZero() {
		gauges[horizonDesc] = float64(horizon.Unix())
	}
	for desc, value := range gauges {
		samples <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	totals.change(c.clock.Now(), 0, 0)
	samples <- prometheus.MustNewConstMetric(savedDesc, prometheus.CounterValue, totals.saved)
	samples <- prometheus.MustNewConstMetric(addedDesc, prometheus.CounterValue, totals.added)
}
