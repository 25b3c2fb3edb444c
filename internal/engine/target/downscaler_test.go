package target_test

import (
	"fmt"
	"strings"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
)

var deployment, hpa, cronJob, scaledObject = kinds.Builtin.Named("Deployment"), kinds.Builtin.Named("HorizontalPodAutoscaler"), kinds.Builtin.Named("CronJob"), kinds.Builtin.Named("ScaledObject")

func TestWhatADownscalerSavedCountsOnlyWhileItsSleepIsInForce(t *testing.T) {
	const pausedAt0, pausedAt2 = `"autoscaling.keda.sh/paused-replicas":"0",`, `"autoscaling.keda.sh/paused-replicas":"2",`
	runners := kinds.Builtin.Named("AutoscalingRunnerSet")
	sleep, lowerTo3 := v1alpha1.Settings{Replicas: new(int32(0))}, v1alpha1.Settings{Max: new(int32(3))}
	for _, c := range []struct {
		kind                     *object.Kind
		saved, annotations, spec string
		rule                     v1alpha1.Settings
		want                     string
	}{
		{deployment, "6", "", `"replicas":0`, sleep, "6"},
		{deployment, "6", "", `"replicas":8`, sleep, "8"},
		{deployment, "many", "", `"replicas":0`, sleep, "0"},
		{deployment, "10", "", `"replicas":3`, sleep, "3"},
		{deployment, "10", "", `"replicas":3`, v1alpha1.Settings{Min: new(int32(3))}, "3"},
		{deployment, "10", "", `"replicas":3`, lowerTo3, "10"},
		{deployment, "10", `"downscaler/downtime-replicas":"3",`, `"replicas":3`, sleep, "10"},
		{deployment, "10", `"downscaler/downscale-replicas":"25%",`, `"replicas":3`, sleep, "10"},
		{deployment, "10", `"downscaler/downtime-replicas":"1",`, `"replicas":3`, sleep, "3"},
		{hpa, "4", "", `"minReplicas":1,"maxReplicas":9`, sleep, "4 9"},
		{hpa, "4", "", `"minReplicas":2,"maxReplicas":9`, sleep, "2 9"},
		{runners, "4", "", `"minRunners":2,"maxRunners":9`, v1alpha1.Settings{Min: new(int32(2))}, "4 9"},
		{runners, "4", "", `"minRunners":2,"maxRunners":9`, sleep, "2 9"},
		{kinds.Builtin.Named("PodDisruptionBudget"), "25%", "", `"maxUnavailable":0`, sleep, `"25%"`},
		{kinds.Builtin.Named("Service"), "LoadBalancer", "", `"type":"ClusterIP"`, sleep, `"LoadBalancer" true "Cluster"`},
		{kinds.Builtin.Named("Service"), "LoadBalancer", "", `"type":"NodePort"`, sleep, `"NodePort"`},
		{cronJob, "1", "", `"suspend":true`, sleep, "false"},
		{cronJob, "1", "", `"suspend":false`, sleep, "false"},
		{scaledObject, "-1", pausedAt0, `"minReplicaCount":2`, sleep, "2"},
		{scaledObject, "3", pausedAt0, `"minReplicaCount":2`, sleep, `2  "3"`},
		{scaledObject, "-1", pausedAt2, `"minReplicaCount":2`, sleep, `2  "2"`},
	} {
		o, err := c.kind.Decode(fmt.Appendf(nil, `{"kind":%q,"metadata":{"name":"web","annotations":{%s"downscaler/original-replicas":%q}},"spec":{%s}}`,
			c.kind.Kind, c.annotations, c.saved, c.spec), "shop")
		if err != nil {
			t.Fatal(err)
		}
		chosen := target.Target{Sources: []*source.Source{{RuleSet: plan.Constant("Schedule/night", &c.rule)}}}
		var originals []string
		for _, field := range o.Fields {
			originals = append(originals, chosen.FirstOriginal(o, field))
		}
		if got := strings.TrimSpace(strings.Join(originals, " ")); got != c.want {
			t.Errorf("%s {%s} with %s saved, and %s: got %q, want %q", c.kind.Kind, c.spec, c.saved, c.annotations, got, c.want)
		}
	}
}
