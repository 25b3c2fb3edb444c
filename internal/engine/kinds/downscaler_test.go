package kinds_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/kinds"
)

func TestOriginalThatADownscalerSaved(t *testing.T) {
	for _, c := range []struct{ kind, spec, saved, downtime, want string }{
		{"Rollout.argoproj.io", `"replicas":0`, "3", "", "spec.replicas=3"},
		{"Stack.zalando.org", `"replicas":0`, "3", "", "spec.replicas=3"},
		{"Prometheus.monitoring.coreos.com", `"replicas":1,"shards":4`, "2", "1", "spec.replicas=2"},
		{"KafkaBridge.kafka.strimzi.io", `"replicas":0`, "3", "", "spec.replicas=3"},
		{"KafkaConnect.kafka.strimzi.io", `"replicas":0`, "3", "", "spec.replicas=3"},
		{"KafkaMirrorMaker2.kafka.strimzi.io", `"replicas":0`, "3", "", "spec.replicas=3"},
		{"postgresql.acid.zalan.do", `"numberOfInstances":0`, "2", "", "spec.numberOfInstances=2"},
		{"AutoscalingRunnerSet.actions.github.com", `"minRunners":0,"maxRunners":9`, "2", "", "spec.minRunners=2"},
		{"AutoscalingRunnerSet.actions.github.com", `"maxRunners":0`, "2", "", ""},
		{"Job.batch", `"suspend":true`, "1", "", "spec.suspend=false"},
		{"Job.batch", `"suspend":true`, "false", "", "spec.suspend=false"},
		{"Job.batch", `"suspend":true`, "true", "", ""},
		{"Job.batch", `"suspend":false`, "false", "", ""},
		{"PodDisruptionBudget.policy", `"minAvailable":0`, "2", "", "spec.minAvailable=2"},
		{"PodDisruptionBudget.policy", `"minAvailable":1`, "50%", "", `spec.minAvailable="50%"`},
		{"PodDisruptionBudget.policy", `"maxUnavailable":0`, "25%", "", `spec.maxUnavailable="25%"`},
		{"PodDisruptionBudget.policy", `"maxUnavailable":"100%"`, "1", "", "spec.maxUnavailable=1"},
		{"PodDisruptionBudget.policy", `"maxUnavailable":"50%"`, "1", "50%", "spec.maxUnavailable=1"},
		{"PodDisruptionBudget.policy", `"minAvailable":3`, "2", "", ""},
		{"PodDisruptionBudget.policy", `"minAvailable":2`, "3", "1", ""},
		{"PodDisruptionBudget.policy", `"minAvailable":0`, "many", "", ""},
		{"Service", `"type":"ClusterIP"`, "LoadBalancer", "", `spec.type="LoadBalancer"`},
		{"Service", `"type":"NodePort"`, "LoadBalancer", "", ""},
		{"Service", `"type":"ClusterIP"`, "3", "", ""},
		{"Ingress.networking.k8s.io", `"ingressClassName":"kube-downscaler-ingress-class"`, "nginx-2", "", `spec.ingressClassName="nginx-2"`},
		{"Ingress.networking.k8s.io", `"ingressClassName":"traefik"`, "nginx", "", ""},
		{"Gateway.gateway.networking.k8s.io", `"gatewayClassName":"kube-downscaler-gateway-class"`, "istio", "", `spec.gatewayClassName="istio"`},
		// No downscaler writes these fields.
		{"DaemonSet.apps", `"template":{"spec":{"nodeSelector":{"tidetable.dev/asleep":"true"}}}`, "1", "", ""},
		{"Alertmanager.monitoring.coreos.com", `"replicas":0`, "3", "", ""},
		{"StatefulSet.apps.kruise.io", `"replicas":0`, "3", "", ""},
		{"ScaledJob.keda.sh", `"minReplicaCount":0`, "3", "", ""},
		{"CronWorkflow.argoproj.io", `"suspend":true`, "1", "", ""},
		{"Fleet.example.com", `"replicas":0`, "3", "", ""},
	} {
		kind := kinds.Builtin.GetOrScalable(schema.ParseGroupKind(c.kind))
		o, err := kind.Decode(fmt.Appendf(nil, `{"kind":%q,"metadata":{"annotations":{"downscaler/original-replicas":%q,"downscaler/downscale-replicas":%q}},"spec":{%s}}`,
			kind.Kind, c.saved, c.downtime, c.spec), "shop")
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if d := o.Downscaler; d != nil {
			got = kind.Path(d.Field).String() + "=" + d.Original
		}
		if got != c.want || got != "" && !o.Downscaler.Asleep {
			t.Errorf("%s {%s} with %s saved: got %+v, want %q", c.kind, c.spec, c.saved, o.Downscaler, c.want)
		}
	}
}
