package spanner

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestFollowsTheBusiestRegionWithoutOvershooting(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 2000, Load: func(time.Time) map[string]fakespanner.Load {
		return map[string]fakespanner.Load{"asia": {High: 900, Low: 900}, "europe": {High: 900}, "us": {High: 1700}} // us is on the last page
	}})
	e.Apply(byCPU())
	e.reconcile(e.orders)
	status := e.want(e.orders, true, "Resizing", "3000")
	framework.Equal(t, "CPU", *status.CPU.HighPriority, 85)
	framework.Equal(t, "size", status.ProcessingUnits, 2000)
	framework.Equal(t, "wanted size", status.DesiredProcessingUnits, 3000)

	e.run(6 * time.Minute) // the visible points still say 85%, which of 3000 would call for 5000
	e.want(e.orders, true, "WaitingForMetrics")
	e.run(10 * time.Minute)
	status = e.want(e.orders, true, "Steady")
	framework.Equal(t, "CPU", *status.CPU.HighPriority, 57)
	framework.Equal(t, "size", status.ProcessingUnits, 3000)
	e.wantSizes(3000)

	before := e.get(e.orders).ResourceVersion
	e.run(10 * time.Minute)
	framework.Equal(t, "the version of a steady object", e.get(e.orders).ResourceVersion, before)
}

func TestTotalCPUCountsIfAsked(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 2000, Load: constant(1000, 900)})
	e.Apply(byCPU())
	e.reconcile(e.orders)
	e.wantSizes()
	e.Apply(byCPU().TotalCPU(50))
	e.reconcile(e.orders)
	e.wantSizes(4000)
	framework.Equal(t, "total CPU", *e.get(e.orders).Status.CPU.Total, 95)
}

func TestShrinksByStepAndIntervalInItsWindowDownToStorage(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 8000, Load: constant(100, 0), Stored: 2100})
	e.Apply(byCPU().ScaleDown("20m", build.During("12:10-18:00")))
	e.reconcile(e.orders)
	e.want(e.orders, true, "WaitingForWindow", "2027-02-01T12:10:00Z")
	e.run(20 * time.Minute)
	e.want(e.orders, true, "WaitingForInterval", "2027-02-01T12:35:00Z")
	e.restart()
	e.run(80 * time.Minute)
	e.want(e.orders, true, "StorageFloor")
	e.wantSizes(6000, 4000, 3000)
	for i, update := range e.google.Updates("orders") {
		framework.Equal(t, "minutes after noon", int(update.At.Sub(noon).Minutes()), 10+25*i)
	}
}

func TestDiskLoadStopsAShrink(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 4000, Load: constant(100, 0), DiskLoad: 2100})
	e.Apply(byCPU().ScaleDown("1m", nil))
	e.run(15 * time.Minute)
	e.wantSizes(3000)
	e.want(e.orders, true, "StorageFloor", "disk load")
}

func TestSomeoneElsesResizeStartsTheInterval(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Load: constant(100, 0)})
	e.Apply(byCPU())
	e.reconcile(e.orders)
	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Size = 5000 })
	e.run(10 * time.Minute)
	e.want(e.orders, true, "WaitingForInterval", "12:55:00Z")

	e.Delete(ordersRef) // as after a restored backup, the status is gone
	e.Apply(byCPU())
	e.reconcile(e.orders)
	e.want(e.orders, true, "WaitingForInterval", "12:55:00Z")
}

func TestUnknownNeverShrinksAndTheFloorHolds(t *testing.T) {
	stale := func(at time.Time) map[string]fakespanner.Load {
		if at.After(noon.Add(-8 * time.Minute)) {
			return nil
		}
		return constant(0, 0)(at)
	}
	for name, c := range map[string]struct {
		instance fakespanner.Instance
		fail     codes.Code
		reason   string
		when     *v1alpha1.Window
	}{
		"empty":            {reason: "MetricsUnknown"},
		"stale":            {instance: fakespanner.Instance{Load: stale}, reason: "MetricsUnknown"},
		"partial":          {instance: fakespanner.Instance{Load: constant(0, 0), Partial: true}, reason: "MetricsUnknown"},
		"no storage":       {instance: fakespanner.Instance{Load: constant(0, 0), NoStorageMetric: true}, reason: "MetricsUnknown"},
		"no disk load":     {instance: fakespanner.Instance{Load: constant(0, 0), DiskLoad: 1, NoDiskLoadMetric: true}, reason: "MetricsUnknown"},
		"denied":           {fail: codes.PermissionDenied, reason: reasonPermissionDenied},
		"quota":            {fail: codes.ResourceExhausted, reason: reasonQuotaExceeded},
		"down":             {fail: codes.Unavailable, reason: reasonUnavailable},
		"missing calendar": {instance: fakespanner.Instance{Load: constant(0, 0)}, when: build.When(v1alpha1.Span{}, v1alpha1.Span{Calendar: "sales"}), reason: "CalendarMissing"},
	} {
		t.Run(name, func(t *testing.T) {
			c.instance.Size = 3000
			e := newEnv(t, c.instance)
			if c.fail != codes.OK {
				e.google.Intercept("ListTimeSeries", fakespanner.Failing(c.fail))
			}
			e.Apply(byCPU().ScaleDown("", c.when))
			e.run(3 * time.Minute)
			e.want(e.orders, false, c.reason)
			framework.Equal(t, "eligible", eligible(e.get(e.orders)), true)
			e.wantSizes()

			reads := len(e.google.Calls("ListTimeSeries"))
			e.setMin(3500)
			e.reconcile(e.orders)
			e.wantSizes(4000)
			e.wantCalls("ListTimeSeries", reads)
			framework.Equal(t, "a warning about 3500", meta.IsStatusConditionTrue(e.get(e.orders).Status.Conditions, v1alpha1.ConditionWarning), true)
		})
	}
}

func TestErrorsShowAndBackOff(t *testing.T) {
	for _, c := range []struct {
		method       string
		code         codes.Code
		reason, says string
		stalled      bool
	}{
		{"GetInstance", codes.PermissionDenied, reasonPermissionDenied, permissionGet, true},
		{"GetInstance", codes.Unavailable, reasonUnavailable, permissionGet, false},
		{"UpdateInstance", codes.PermissionDenied, reasonPermissionDenied, permissionUpdate, true},
		{"UpdateInstance", codes.FailedPrecondition, reasonRejected, "told to fail", false},
	} {
		t.Run(c.method+c.code.String(), func(t *testing.T) {
			e := newEnv(t, fakespanner.Instance{Size: 1000})
			e.google.Intercept(c.method, fakespanner.Failing(c.code))
			e.Apply(floor4k())
			for _, seconds := range []float64{10, 20, 40, 80, 160, 300, 300} {
				wait := e.reconcile(e.orders)
				framework.Equal(t, "seconds to the retry", wait.Seconds(), seconds)
				e.clock.Step(wait)
			}
			e.wantCalls(c.method, 7)
			status := e.want(e.orders, false, c.reason, c.says)
			framework.Equal(t, "Stalled", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled), c.stalled)

			e.google.Intercept(c.method, nil)
			e.run(5 * time.Minute)
			status = e.want(e.orders, true, "Steady")
			framework.Equal(t, "Stalled", meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled), nil)
			e.wantSizes(4000)
		})
	}
}

func TestInstancesThatCannotBeResized(t *testing.T) {
	for reason, c := range map[string]struct {
		instance fakespanner.Instance
		object   autoscaler
	}{
		reasonFreeInstance:     {instance: fakespanner.Instance{Free: true}, object: floor4k()},
		reasonCreating:         {instance: fakespanner.Instance{Creating: true}, object: floor4k()},
		reasonInstanceNotFound: {object: floor4k().Instance("my-project", "odrers")},
		reasonInvalid:          {object: floor4k().ScaleDown("soon", nil)},
	} {
		t.Run(reason, func(t *testing.T) {
			e := newEnv(t, c.instance)
			e.Apply(c.object)
			e.reconcile(e.orders)
			e.want(e.orders, false, reason)
			e.wantCalls("UpdateInstance", 0)
		})
	}
}

// An Override is ready as soon as status.processingUnits reaches min.
func TestStatusPromisesNoCapacityThatMayBeGone(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 4000})
	e.Apply(bounded(1000, 10000))
	e.run(time.Minute)
	e.setMin(4000)
	e.reconcile(e.orders)
	status := e.want(e.orders, false, "Resizing")
	framework.Equal(t, "size during a shrink", status.ProcessingUnits, 2000)
	framework.Equal(t, "wanted size", status.DesiredProcessingUnits, 4000)
	e.run(9 * time.Minute)
	framework.Equal(t, "size", e.want(e.orders, true, "Steady").ProcessingUnits, 4000)
	e.wantSizes(2000, 4000)

	e.google.Intercept("GetInstance", fakespanner.Failing(codes.Unavailable))
	e.reconcile(e.orders)
	framework.Equal(t, "size of an unreadable instance", e.get(e.orders).Status.ProcessingUnits, 0)
}
