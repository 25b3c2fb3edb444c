package integration

import (
	"fmt"
	"testing"

	"tidetable.dev/tidetable/test/controlplane"
)

func TestWithTheRealHPAController(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{
		Controllers: []string{"horizontalpodautoscaling"}, ControllerManagerArgs: []string{"--horizontal-pod-autoscaler-sync-period=1s"},
	})

	r.run(t, "a floor and a ceiling", func(s scene) {
		s.apply(deployment("web", 3), hpa("web", "web", 3, 8), office("min: 10, max: 20"))
		s.awaitReady("Schedule/office")
		s.at(9)
		s.await(scaler, bounds, "10-20")
		s.awaitReplicas("web", 10)
		s.at(17)
		s.await(scaler, bounds, "3-8")
		s.awaitReplicas("web", 8) // the HPA's doing
		s.awaitRecord("web", "min=3 max=8", "min=3 max=8")
	})

	r.run(t, "sleep and wake", func(s scene) {
		s.apply(deployment("web", 5), hpa("web", "web", 3, 8), office("replicas: 0"))
		s.at(9)
		s.awaitReplicas("web", 0)
		s.await(scaler, `{.status.conditions[?(@.type=="ScalingActive")].reason}`, "ScalingDisabled")
		s.stays(scaler, bounds, "3-8")
		r.stop()
		s.at(17)
		r.start(t)
		s.awaitReplicas("web", 3)
	})
}

func TestAutoscalers(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karmada}})
	const scaled = "ScaledObject/web"
	const kedaFields = `{.spec.minReplicaCount}-{.spec.maxReplicaCount} {.metadata.annotations.autoscaling\.keda\.sh/paused-replicas}`

	r.run(t, "a floor does not wait for the HPA", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 3), hpa("web", "web", 3, 8), office("min: 10"))
		s.awaitReplicas("web", 10)
		s.await(scaler, bounds, "10-10")
		s.awaitCondition("Schedule/office", "Warning", "True .*moves from 8 to 10")
		s.scale("web", 12)
		s.stays("Deployment/web", "{.spec.replicas}", "12")
	})

	r.run(t, "named either way it is one target", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 3), hpa("web", "web", 3, 30), office("min: 10"),
			own("Schedule", "other", "target: {kind: HorizontalPodAutoscaler, name: web}, rules: [{name: a, set: {min: 5, max: 40}}]"))
		s.await(scaler, bounds, "10-40")
		s.await("ScheduledTarget/deployment-web", "{.spec.sources[*]}", "Schedule/office Schedule/other")
	})

	r.run(t, "an HPA that comes and goes", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("min: 10"))
		s.awaitRecord("web", "replicas=2", "replicas=10")
		s.apply(hpa("web", "web", 3, 30))
		s.awaitRecord("web", "min=3 max=30", "min=10 max=30")
		s.scale("web", 14)
		s.delete(scaler)
		s.awaitReplicas("web", 10)
		s.at(17)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "an HPA that moves to another workload", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 3), deployment("api", 3), hpa("web", "web", 3, 30), office("min: 10"),
			own("Schedule", "api", "target: {kind: Deployment, name: api}, default: {max: 20}"))
		s.awaitRecord("web", "min=3 max=30", "min=10 max=30")
		s.patch(scaler, `{"spec":{"scaleTargetRef":{"name":"api"}}}`)
		s.awaitRecord("api", "min=3 max=30", "min=3 max=20")
	})

	r.run(t, "new bounds declared while held", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 3), hpa("web", "web", 3, 30), office("min: 10"))
		s.await(scaler, bounds, "10-30")
		s.apply(hpa("web", "web", 4, 40))
		s.await(scaler, bounds, "10-40")
		s.at(17)
		s.await(scaler, bounds, "4-40")
	})

	r.run(t, "a parked workload stays parked", func(s scene) {
		s.apply(deployment("web", 3), hpa("web", "web", 3, 8), office("replicas: 0"))
		s.awaitReady("Schedule/office")
		s.scale("web", 0)
		s.await("ScheduledTarget/deployment-web", `{.spec.objects[?(@.kind=="Deployment")].fields[0].original}`, "0")
		s.at(9)
		s.awaitRecord("web", "min=3 max=8", "min=0 max=0")
		s.at(17)
		s.awaitRecord("web", "min=3 max=8", "min=3 max=8")
		s.stays("Deployment/web", "{.spec.replicas}", "0")
	})

	r.run(t, "two autoscalers", func(s scene) {
		s.apply(deployment("web", 3), hpa("web", "web", 3, 30), hpa("web2", "web", 3, 30), office("min: 10"))
		s.awaitCondition("Schedule/office", "Ready", "False Obstructed.*two autoscalers")
	})

	r.run(t, "a ScaledObject", func(s scene) {
		s.apply(deployment("web", 1), scaledObject(""), hpa("keda-hpa-web", "web", 1, 100))
		s.patch("HorizontalPodAutoscaler/keda-hpa-web", fmt.Sprintf(
			`{"metadata":{"ownerReferences":[{"apiVersion":"keda.sh/v1alpha1","kind":"ScaledObject","name":"web","controller":true,"uid":%q}]}}`, s.get(scaled, "{.metadata.uid}")))
		s.apply(own("Schedule", "office", web+`, rules: [{name: day, when: {during: "09:00-17:00"}, set: {min: 5, max: 20}},
			{name: night, when: {during: "20:00-04:00"}, set: {replicas: 0}}]`))
		s.awaitReady("Schedule/office")
		s.at(9)
		s.await(scaled, kedaFields, "5-20 ")
		s.awaitReplicas("web", 5)
		s.at(20)
		s.await(scaled, kedaFields, "- 0")
		s.awaitReplicas("web", 0)
		s.at(28)
		s.await(scaled, kedaFields, "- ")
		s.stays("HorizontalPodAutoscaler/keda-hpa-web", bounds, "1-100")
	})

	r.run(t, "the HPA of KEDA after a restore", func(s scene) {
		s.apply(deployment("web", 1), scaledObject(""), hpa("keda-hpa-web", "web", 1, 100))
		s.kubectl("label", "hpa/keda-hpa-web", "app.kubernetes.io/managed-by=keda-operator")
		s.apply(office("min: 5"))
		s.awaitReady("Schedule/office")
	})

	r.run(t, "an idle count defeats a floor", func(s scene) {
		s.apply(deployment("web", 0), scaledObject("idleReplicaCount: 0, minReplicaCount: 1,"), office("min: 5"))
		s.awaitCondition("Schedule/office", "Ready", "False Obstructed.*idleReplicaCount")
	})

	r.run(t, "a pause of someone else is kept", func(s scene) {
		s.apply(deployment("web", 3), scaledObject(""))
		s.patch(scaled, `{"metadata":{"annotations":{"autoscaling.keda.sh/paused-replicas":"3"}}}`)
		s.at(12)
		s.apply(office("replicas: 0"))
		s.awaitCondition("Schedule/office", "Ready", "False Obstructed.*paused")
		s.stays(scaled, kedaFields, "- 3")
		s.stays("Deployment/web", "{.spec.replicas}", "3")
	})

	r.run(t, "a FederatedHPA", func(s scene) {
		s.apply(deployment("web", 2), `{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, metadata: {name: web},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 10}}`, office("min: 8, max: 40"))
		s.at(9)
		s.await("FederatedHPA/web", bounds, "8-40")
		s.awaitReplicas("web", 8)
		s.at(17)
		s.await("FederatedHPA/web", bounds, "-10")
	})
}

func scaledObject(more string) string {
	return `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {` + more + `
  scaleTargetRef: {name: web}, triggers: [{type: prometheus, metadata: {query: up}}]}}`
}
