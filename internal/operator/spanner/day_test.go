package spanner_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/internal/operator/spanner"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// dayLoad is high-priority CPU in processing units, with a second region at half of it.
func dayLoad(at time.Time) map[string]fakespanner.Load {
	load := 300.0
	switch hour := at.UTC().Hour(); {
	case hour == 2:
		load = 2000
	case hour == 12:
		load = 2900 // more than max allows for
	case hour >= 9 && hour < 18:
		load = 1100
	}
	return map[string]fakespanner.Load{"us-east1": {High: load, Low: 100}, "us-west1": {High: load / 2}}
}

// The whole operator, a real API server and a simulated clock. The expected values are model-labelled.
func TestADayOfCPUWithABatchAndAnOverride(t *testing.T) {
	bounds := map[string]v1alpha1.ProcessingUnits{
		"00:00": {Min: 1000, Max: 4000},
		"01:45": {Min: 4000, Max: 4000},
		"02:30": {Min: 6000, Max: 8000},
		"04:00": {Min: 1000, Max: 4000},
	}
	overrideReady := map[string]bool{"02:35": false, "02:45": true}
	type resize struct {
		At   string
		Size int32
	}
	resizes := []resize{
		{"01:45", 4000}, // the batch's lead
		{"02:30", 6000}, // the Override, which outlasts the batch
		{"04:00", 4000}, // one step down
		{"05:05", 2000}, // 10 minutes to resize, and the interval
		{"06:10", 1000},
		{"09:03", 2000}, // samples show 3 minutes late
		{"12:03", 4000}, // 5000 would meet the target
		{"13:08", 2000},
		{"18:07", 1000}, // a peak counts for 5 minutes
	}

	c := framework.Start(t, controlplane.Options{})
	midnight := time.Now().UTC().Truncate(24 * time.Hour).Add(48 * time.Hour) // after the API server's creation times
	clock := clocktesting.NewFakeClock(midnight)
	google := fakespanner.Start(t, clock)
	google.Add(fakespanner.Instance{Project: "my-project", ID: "orders", Size: 1000, ResizeTime: 10 * time.Minute, Load: dayLoad, Stored: 200})
	var lastRead atomic.Int64
	google.Intercept("GetInstance", func(_ context.Context, serve func() error) error {
		lastRead.Store(clock.Now().Unix())
		return serve()
	})
	c.Apply(build.SpannerAutoscaler("orders").Units(1000, 4000).HighPriorityCPU(60),
		build.Schedule("batch").Target("SpannerAutoscaler", "orders").Lead("15m").Rule("batch", build.During("02:00-03:00"), build.Min(4000)),
		build.Override("reindex", build.Min(6000), build.Max(8000)).Target("SpannerAutoscaler", "orders").
			From(midnight.Add(150*time.Minute)).Until(midnight.Add(4*time.Hour)))
	config, options := c.Operator().Config, operator.Options{Namespace: v1alpha1.DefaultNamespace, Clock: clock, Spanner: spanner.Options{
		Endpoint: google.Address, Insecure: true, Grants: []spanner.Grant{{Namespace: "default", Instance: "my-project/orders"}},
	}}
	framework.Background(t, func(ctx context.Context) error { return operator.Run(ctx, config, options) })

	for minute := range 24 * 60 {
		now := midnight.Add(time.Duration(minute) * time.Minute)
		clock.SetTime(now)
		if want, found := bounds[now.Format("15:04")]; found {
			framework.AwaitThat(c, "SpannerAutoscaler/orders", func(a *v1alpha1.SpannerAutoscaler) bool {
				return a.Spec.ProcessingUnits == want && a.Status.ObservedGeneration == a.Generation
			})
		}
		awaitReconcile(t, &lastRead, now)
		if want, found := overrideReady[now.Format("15:04")]; found {
			framework.AwaitThat(c, "Override/reindex", func(o *v1alpha1.Override) bool {
				return len(o.Status.Conditions) > 0 && meta.IsStatusConditionTrue(o.Status.Conditions, v1alpha1.ConditionReady) == want
			})
		}
	}

	var got []resize
	for _, update := range google.Updates("orders") {
		got = append(got, resize{update.At.Format("15:04"), update.Size})
	}
	if diff := cmp.Diff(resizes, got); diff != "" {
		t.Errorf("resizes (-want +got):\n%s", diff)
	}
	if calls := google.Calls("UpdateInstance"); len(calls) != len(got) {
		t.Errorf("some updates were rejected: %v", calls)
	}
}

// awaitReconcile waits until the controller has read the instance at an instant, and has set its next wake-up.
func awaitReconcile(t *testing.T, lastRead *atomic.Int64, at time.Time) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, controlplane.Patience, true, func(context.Context) (bool, error) {
		if lastRead.Load() != at.Unix() {
			return false, nil
		}
		families, err := metrics.Registry.Gather()
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if family.GetName() == "controller_runtime_active_workers" && metric.GetLabel()[0].GetValue() == "spannerautoscaler" {
					return metric.GetGauge().GetValue() == 0, nil
				}
			}
		}
		return false, err
	})
	if err != nil {
		t.Fatalf("no reconcile at %v: %v", at, err)
	}
}
