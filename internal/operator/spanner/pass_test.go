package spanner

import (
	"testing"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/fakespanner"
)

const (
	byCPU   = "processingUnits: {min: 1000, max: 10000}, targetCPU: {highPriority: 60}"
	floor4k = "processingUnits: {min: 4000, max: 10000}"
)

func TestFollowsTheBusiestRegionWithoutOvershooting(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 2000, Load: func(time.Time) map[string]fakespanner.Load {
		return map[string]fakespanner.Load{"asia": {High: 900, Low: 900}, "europe": {High: 900}, "us": {High: 1700}} // us is on the last page
	}})
	w.apply(w.orders, byCPU)
	w.pass(w.orders)
	status := w.want(w.orders, true, "Resizing", "3000")
	wantEqual(t, "CPU", *status.CPU.HighPriority, 85)
	wantEqual(t, "size", status.ProcessingUnits, 2000)
	wantEqual(t, "wanted size", status.DesiredProcessingUnits, 3000)

	w.run(6 * time.Minute) // the visible points still say 85%, which of 3000 would call for 5000
	w.want(w.orders, true, "WaitingForMetrics")
	w.run(10 * time.Minute)
	status = w.want(w.orders, true, "Steady")
	wantEqual(t, "CPU", *status.CPU.HighPriority, 57)
	wantEqual(t, "size", status.ProcessingUnits, 3000)
	w.wantSizes(3000)

	before := w.get(w.orders).ResourceVersion
	w.run(10 * time.Minute)
	wantEqual(t, "the version of a steady object", w.get(w.orders).ResourceVersion, before)
}

func TestTotalCPUCountsIfAsked(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 2000, Load: constant(1000, 900)})
	w.apply(w.orders, byCPU)
	w.pass(w.orders)
	w.wantSizes()
	w.apply(w.orders, "processingUnits: {min: 1000, max: 10000}, targetCPU: {highPriority: 60, total: 50}")
	w.pass(w.orders)
	w.wantSizes(4000)
	wantEqual(t, "total CPU", *w.get(w.orders).Status.CPU.Total, 95)
}

func TestShrinksByStepAndIntervalInItsWindowDownToStorage(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 8000, Load: constant(100, 0), Stored: 2100})
	w.apply(w.orders, byCPU+`, scaleDown: {interval: 20m, when: {during: "12:10-18:00"}}`)
	w.pass(w.orders)
	w.want(w.orders, true, "WaitingForWindow", "2027-02-01T12:10:00Z")
	w.run(20 * time.Minute)
	w.want(w.orders, true, "WaitingForInterval", "2027-02-01T12:35:00Z")
	w.restart()
	w.run(80 * time.Minute)
	w.want(w.orders, true, "StorageFloor")
	w.wantSizes(6000, 4000, 3000)
	for i, update := range w.google.Updates("orders") {
		wantEqual(t, "minutes after noon", int(update.At.Sub(noon).Minutes()), 10+25*i)
	}
}

func TestSomeoneElsesResizeStartsTheInterval(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000, Load: constant(100, 0)})
	w.apply(w.orders, byCPU)
	w.pass(w.orders)
	w.google.Edit("orders", func(i *fakespanner.Instance) { i.Size = 5000 })
	w.run(10 * time.Minute)
	w.want(w.orders, true, "WaitingForInterval", "12:55:00Z")

	w.check(w.cluster.Client.Delete(t.Context(), w.get(w.orders))) // as after a restored backup, the status is gone
	w.apply(w.orders, byCPU)
	w.pass(w.orders)
	w.want(w.orders, true, "WaitingForInterval", "12:55:00Z")
}

func TestUnknownNeverShrinksAndTheFloorHolds(t *testing.T) {
	stale := func(at time.Time) map[string]fakespanner.Load {
		if at.After(noon.Add(-8 * time.Minute)) {
			return nil
		}
		return constant(0, 0)(at)
	}
	for name, c := range map[string]struct {
		instance     fakespanner.Instance
		fail         codes.Code
		more, reason string
	}{
		"empty":            {reason: "MetricsUnknown"},
		"stale":            {instance: fakespanner.Instance{Load: stale}, reason: "MetricsUnknown"},
		"partial":          {instance: fakespanner.Instance{Load: constant(0, 0), Partial: true}, reason: "MetricsUnknown"},
		"no storage":       {instance: fakespanner.Instance{Load: constant(0, 0), NoStorageMetric: true}, reason: "MetricsUnknown"},
		"denied":           {fail: codes.PermissionDenied, reason: reasonPermissionDenied},
		"quota":            {fail: codes.ResourceExhausted, reason: reasonQuotaExceeded},
		"down":             {fail: codes.Unavailable, reason: reasonUnavailable},
		"missing calendar": {instance: fakespanner.Instance{Load: constant(0, 0)}, more: ", scaleDown: {when: {except: [{calendar: sales}]}}", reason: "CalendarMissing"},
	} {
		t.Run(name, func(t *testing.T) {
			c.instance.Size = 3000
			w := newWorld(t, c.instance)
			if c.fail != codes.OK {
				w.google.Intercept("ListTimeSeries", fakespanner.Failing(c.fail))
			}
			w.apply(w.orders, byCPU+c.more)
			w.run(3 * time.Minute)
			w.want(w.orders, false, c.reason)
			wantEqual(t, "eligible", eligible(w.get(w.orders)), true)
			w.wantSizes()

			reads := len(w.google.Calls("ListTimeSeries"))
			w.setMin(3500)
			w.pass(w.orders)
			w.wantSizes(4000)
			w.wantCalls("ListTimeSeries", reads)
			wantEqual(t, "a warning about 3500", meta.IsStatusConditionTrue(w.get(w.orders).Status.Conditions, v1alpha1.ConditionWarning), true)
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
		{"UpdateInstance", codes.ResourceExhausted, reasonQuotaExceeded, "quota", false},
		{"UpdateInstance", codes.FailedPrecondition, reasonRejected, "told to fail", false},
	} {
		t.Run(c.method+c.code.String(), func(t *testing.T) {
			w := newWorld(t, fakespanner.Instance{Size: 1000})
			w.google.Intercept(c.method, fakespanner.Failing(c.code))
			w.apply(w.orders, floor4k)
			for _, seconds := range []float64{10, 20, 40, 80, 160, 300, 300} {
				wait := w.pass(w.orders)
				wantEqual(t, "seconds to the retry", wait.Seconds(), seconds)
				w.clock.Step(wait)
			}
			w.wantCalls(c.method, 7)
			status := w.want(w.orders, false, c.reason, c.says)
			wantEqual(t, "Stalled", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled), c.stalled)

			w.google.Intercept(c.method, nil)
			w.run(5 * time.Minute)
			status = w.want(w.orders, true, "Steady")
			wantEqual(t, "Stalled", meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled), nil)
			w.wantSizes(4000)
		})
	}
}

func TestInstancesThatCannotBeResized(t *testing.T) {
	for reason, c := range map[string]struct {
		instance fakespanner.Instance
		more     string
	}{
		reasonFreeInstance:     {instance: fakespanner.Instance{Free: true}},
		reasonCreating:         {instance: fakespanner.Instance{Creating: true}},
		reasonInstanceNotFound: {more: ", instance: {projectId: my-project, instanceId: odrers}"},
		reasonInvalid:          {more: ", scaleDown: {interval: soon}"},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, c.instance)
			w.apply(w.orders, floor4k+c.more)
			w.pass(w.orders)
			w.want(w.orders, false, reason)
			w.wantCalls("UpdateInstance", 0)
		})
	}
}

func TestManagedAutoscalerGetsLimitsAndKeepsItsTargets(t *testing.T) {
	for before, after := range map[string]string{
		"min_nodes: 1 max_nodes: 3":                             "min_nodes: 4 max_nodes: 40",
		"min_processing_units: 1000 max_processing_units: 3000": "min_processing_units: 4000 max_processing_units: 40000",
	} {
		t.Run(before, func(t *testing.T) {
			config := func(limits string) *instancepb.AutoscalingConfig {
				config := &instancepb.AutoscalingConfig{}
				text := "autoscaling_limits {" + limits + "} autoscaling_targets {high_priority_cpu_utilization_percent: 55}"
				return must(config, prototext.Unmarshal([]byte(text), config))(t)
			}
			w := newWorld(t, fakespanner.Instance{Size: 2000, Autoscaling: config(before)})
			w.apply(w.orders, "processingUnits: {min: 4000, max: 50000}, targetCPU: {highPriority: 60}")
			w.run(time.Minute)
			wantEqual(t, "size", w.want(w.orders, false, "Resizing").ProcessingUnits, 2000)
			w.run(5 * time.Minute)
			wantEqual(t, "size", w.want(w.orders, true, "ManagedAutoscaler", "max is held to 40000").ProcessingUnits, 4000)
			if got := w.google.Get("orders").Autoscaling; !proto.Equal(got, config(after)) {
				t.Errorf("got %v, want %s with the targets unchanged", got, after)
			}

			w.google.Edit("orders", func(i *fakespanner.Instance) { i.Size = 9000 })
			w.run(2 * time.Minute)
			wantEqual(t, "the size that Google chose", w.get(w.orders).Status.ProcessingUnits, 9000)
			w.wantCalls("UpdateInstance", 1)
			w.wantCalls("ListTimeSeries", 0)
		})
	}
}

// An Override is ready as soon as status.processingUnits reaches min.
func TestStatusPromisesNoCapacityThatMayBeGone(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 4000})
	w.apply(w.orders, "processingUnits: {min: 1000, max: 10000}")
	w.run(time.Minute)
	w.setMin(4000)
	w.pass(w.orders)
	status := w.want(w.orders, false, "Resizing")
	wantEqual(t, "size during a shrink", status.ProcessingUnits, 2000)
	wantEqual(t, "wanted size", status.DesiredProcessingUnits, 4000)
	w.run(9 * time.Minute)
	wantEqual(t, "size", w.want(w.orders, true, "Steady").ProcessingUnits, 4000)
	w.wantSizes(2000, 4000)

	w.google.Intercept("GetInstance", fakespanner.Failing(codes.Unavailable))
	w.pass(w.orders)
	wantEqual(t, "size of an unreadable instance", w.get(w.orders).Status.ProcessingUnits, 0)
}
