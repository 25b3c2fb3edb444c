package main

import (
	"context"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

// contender is one way to raise a Deployment for a window. Its Deployments are in a namespace of their own.
type contender struct {
	name, namespace string
	start           func(*trial, context.Context) error
	// manifest raises a Deployment from one cron's firing to the other's.
	manifest func(deployment, start, end string) *unstructured.Unstructured
}

var (
	autoLead = tidetableWithLead("Tidetable, `lead: auto`", "auto-lead", "auto")
	noLead   = tidetableWithLead("Tidetable, no lead", "no-lead", "")

	karmadaCron = contender{
		name: "Karmada", namespace: "karmada-cron",
		start: func(t *trial, ctx context.Context) error {
			_, err := peers.StartKarmadaCron(ctx, t.cluster.ControlPlane)
			return err
		},
		manifest: func(deployment, start, end string) *unstructured.Unstructured {
			type rule struct {
				Name     string `json:"name"`
				TimeZone string `json:"timeZone"`
				Schedule string `json:"schedule"`
				Replicas int    `json:"targetReplicas"`
			}
			return build.Custom("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", deployment).
				Field("spec.scaleTargetRef", map[string]string{"apiVersion": "apps/v1", "kind": "Deployment", "name": deployment}).
				Field("spec.rules", []rule{{"up", "UTC", start, raisedReplicas}, {"down", "UTC", end, 1}}).Manifest()
		},
	}

	kedaCron = contender{
		name: "KEDA", namespace: "keda-cron",
		start: func(t *trial, ctx context.Context) error {
			_, err := peers.StartKEDA(ctx, t.cluster.ControlPlane, peers.KEDASettings{})
			return err
		},
		manifest: func(deployment, start, end string) *unstructured.Unstructured {
			return build.ScaledObject(deployment).Min(1).
				Trigger("cron", map[string]string{"timezone": "UTC", "start": start, "end": end, "desiredReplicas": strconv.Itoa(raisedReplicas)}).
				// By default the count would stay up for five minutes, and so into the next window.
				Field("spec.advanced.horizontalPodAutoscalerConfig.behavior.scaleDown.stabilizationWindowSeconds", 0).Manifest()
		},
	}
)

func tidetableWithLead(name, namespace, lead string) contender {
	return contender{
		name: name, namespace: namespace,
		start: func(t *trial, ctx context.Context) (err error) {
			if t.operator != nil {
				return nil
			}
			if _, err := t.cluster.StartOperatorWithWebhooks(ctx, t.replicaArgs()...); err != nil {
				return err
			}
			t.operator, err = t.cluster.watchTraffic(t.cluster.account.Name)
			return err
		},
		manifest: func(deployment, start, end string) *unstructured.Unstructured {
			return raisingSchedule(deployment, build.When(v1alpha1.Span{Start: start, End: end})).Lead(lead).Manifest()
		},
	}
}

func raisingSchedule(deployment string, window *v1alpha1.Window) *build.ScheduleBuilder {
	return build.Schedule(deployment).Target("Deployment", deployment).TimeZone("UTC").Rule("measured", window, build.Replicas(raisedReplicas))
}
