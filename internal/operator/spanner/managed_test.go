package spanner

import (
	"fmt"
	"testing"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
)

func autoscalingConfig(t *testing.T, limits, more string) *instancepb.AutoscalingConfig {
	config := &instancepb.AutoscalingConfig{}
	text := "autoscaling_limits {" + limits + "} autoscaling_targets {high_priority_cpu_utilization_percent: 55}" + more
	return framework.Must(config, prototext.Unmarshal([]byte(text), config))(t)
}

func managed(t *testing.T, minNodes, maxNodes int, more string) *instancepb.AutoscalingConfig {
	return autoscalingConfig(t, fmt.Sprintf("min_nodes: %d max_nodes: %d", minNodes, maxNodes), more)
}

func (e *env) wantLimits(least, most int32) {
	e.T.Helper()
	framework.Equal(e.T, "limits", limitsOf(e.google.Get("orders").Autoscaling.GetAutoscalingLimits()), sizing.Limits{Min: least, Max: most})
}

func (e *env) googleScalesTo(size int32) {
	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Size = size })
}

func TestManagedAutoscalerGetsLimitsAndKeepsItsTargets(t *testing.T) {
	for before, after := range map[string]string{
		"min_nodes: 1 max_nodes: 3":                             "min_nodes: 4 max_nodes: 40",
		"min_processing_units: 1000 max_processing_units: 3000": "min_processing_units: 4000 max_processing_units: 40000",
	} {
		t.Run(before, func(t *testing.T) {
			e := newEnv(t, fakespanner.Instance{Size: 2000, Autoscaling: autoscalingConfig(t, before, "")})
			e.Apply(byCPU().Units(4000, 50000))
			e.run(time.Minute)
			framework.Equal(t, "size", e.want(e.orders, false, "Resizing").ProcessingUnits, 2000)
			e.run(5 * time.Minute)
			framework.Equal(t, "size", e.want(e.orders, true, "ManagedAutoscaler", "4000-40000").ProcessingUnits, 4000)
			if got := e.google.Get("orders").Autoscaling; !proto.Equal(got, autoscalingConfig(t, after, "")) {
				t.Errorf("got %v, want %s with the targets unchanged", got, after)
			}

			e.googleScalesTo(9000)
			e.run(2 * time.Minute)
			framework.Equal(t, "the size that Google chose", e.get(e.orders).Status.ProcessingUnits, 9000)
			e.wantCalls("UpdateInstance", 1)
			e.wantCalls("ListTimeSeries", 0)
		})
	}
}

func TestManagedLimitsFollowTheSizeThroughWideBounds(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 12000, Stored: 11000, Autoscaling: managed(t, 2, 20, "")})
	e.Apply(bounded(1000, 20000))
	e.run(10 * time.Minute)
	e.wantLimits(2000, 20000)

	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Size, i.Stored = 2000, 100 })
	e.run(15 * time.Minute)
	e.wantLimits(1000, 10000)

	e.googleScalesTo(6000)
	e.run(5 * time.Minute)
	e.wantLimits(2000, 20000)
	e.wantCalls("UpdateInstance", 2)
}

func TestManagedLimitsAreLoweredOnlyAsFarAsTheDataAllows(t *testing.T) {
	for name, c := range map[string]struct {
		instance    fakespanner.Instance
		fail        codes.Code
		least, most int32
		ready       bool
		reason      string
	}{
		"little data":  {least: 1000, most: 2000, ready: true, reason: "ManagedAutoscaler"},
		"storage":      {instance: fakespanner.Instance{Stored: 4400}, least: 1000, most: 6000, ready: true, reason: "StorageFloor"},
		"disk load":    {instance: fakespanner.Instance{DiskLoad: 2100}, least: 3000, most: 3000, ready: true, reason: "StorageFloor"},
		"no storage":   {instance: fakespanner.Instance{NoStorageMetric: true}, least: 8000, most: 20000, reason: "MetricsUnknown"},
		"no disk load": {instance: fakespanner.Instance{DiskLoad: 1, NoDiskLoadMetric: true}, least: 8000, most: 20000, reason: "MetricsUnknown"},
		"denied":       {fail: codes.PermissionDenied, least: 8000, most: 20000, reason: reasonPermissionDenied},
	} {
		t.Run(name, func(t *testing.T) {
			c.instance.Size, c.instance.Autoscaling = 8000, managed(t, 8, 20, "")
			e := newEnv(t, c.instance)
			if c.fail != codes.OK {
				e.google.Intercept("ListTimeSeries", fakespanner.Failing(c.fail))
			}
			e.Apply(bounded(1000, 2000))
			e.run(15 * time.Minute)
			e.wantLimits(c.least, c.most)
			e.want(e.orders, c.ready, c.reason)

			reads := len(e.google.Calls("ListTimeSeries"))
			e.Apply(bounded(9000, 9000))
			e.reconcile(e.orders)
			e.clock.Step(5 * time.Minute)
			e.wantLimits(9000, max(c.most, 9000))
			e.wantCalls("ListTimeSeries", reads)
		})
	}
}

func TestReplicasWithTheirOwnLimitsAreWarnedOfAndLeftAlone(t *testing.T) {
	const replicas = `
		asymmetric_autoscaling_options {replica_selection {location: "europe-west1"} overrides {autoscaling_limits {min_nodes: 2 max_nodes: 8}}}
		asymmetric_autoscaling_options {replica_selection {location: "asia-east1"} overrides {autoscaling_target_high_priority_cpu_utilization_percent: 40}}`
	e := newEnv(t, fakespanner.Instance{Size: 2000, Autoscaling: managed(t, 2, 10, replicas)})
	e.Apply(bounded(2000, 10000))
	e.reconcile(e.orders)
	e.wantNoCondition(v1alpha1.ConditionWarning)

	e.Apply(bounded(4000, 6000))
	e.reconcile(e.orders)
	e.wantCondition(v1alpha1.ConditionWarning, "processingUnits.min", "processingUnits.max", "europe-west1", "2000-8000")
	e.run(20 * time.Minute)
	e.wantCondition(v1alpha1.ConditionWarning, "europe-west1")
	if got := e.google.Get("orders").Autoscaling; !proto.Equal(got, managed(t, 4, 6, replicas)) {
		t.Errorf("got %v, want 4 to 6 nodes with the replicas unchanged", got)
	}

	// Previews read the reason, so an outage must not take it away.
	e.google.Intercept("GetInstance", fakespanner.Failing(codes.Unavailable))
	e.reconcile(e.orders)
	e.wantCondition(v1alpha1.ConditionManagedAutoscaler, "4000-6000")
	framework.Equal(t, "the reason", meta.FindStatusCondition(e.get(e.orders).Status.Conditions, v1alpha1.ConditionManagedAutoscaler).Reason,
		v1alpha1.ReasonAsymmetricAutoscaling)

	e.google.Intercept("GetInstance", nil)
	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Autoscaling = nil })
	e.reconcile(e.orders)
	e.wantNoCondition(v1alpha1.ConditionWarning)
	e.wantNoCondition(v1alpha1.ConditionManagedAutoscaler)
}
