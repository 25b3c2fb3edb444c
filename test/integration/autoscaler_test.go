package integration

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestWithTheRealHPAController(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{
		Controllers: []string{"horizontalpodautoscaling"}, ControllerManagerArgs: []string{"--horizontal-pod-autoscaler-sync-period=1s"},
	})

	c.run("a floor and a ceiling", func(c cluster) {
		c.Apply(web(3), hpa(3, 8), office(build.Min(10), build.Max(20)))
		c.AwaitReady(officeRef)
		c.at(9)
		c.Await(hpaRef, framework.Bounds, "10-20")
		c.AwaitReplicas("web", 10)
		c.at(17)
		c.Await(hpaRef, framework.Bounds, "3-8")
		c.AwaitReplicas("web", 8) // the HPA's doing
		c.AwaitRecord(webRef, "min=3 max=8", "min=3 max=8")
	})

	c.run("sleep and wake", func(c cluster) {
		c.Apply(web(5), hpa(3, 8), office(build.Replicas(0)))
		c.at(9)
		c.AwaitReplicas("web", 0)
		c.Await(hpaRef, `{.status.conditions[?(@.type=="ScalingActive")].reason}`, "ScalingDisabled")
		c.Stays(hpaRef, framework.Bounds, "3-8")
		c.operator.stop()
		c.at(17)
		c.operator.start()
		c.AwaitReplicas("web", 3)
	})
}

func TestAutoscalers(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karmada}})
	const scaled, kedaFields = "ScaledObject/web", framework.KEDABounds + " " + framework.KEDAPause

	c.run("a floor does not wait for the HPA", func(c cluster) {
		c.at(12)
		c.Apply(web(3), hpa(3, 8), office(build.Min(10)))
		c.AwaitReplicas("web", 10)
		c.Await(hpaRef, framework.Bounds, "10-10")
		c.AwaitCondition(officeRef, "Warning", "True .*moves from 8 to 10")
		c.Scale("web", 12)
		c.Stays(webRef, framework.Replicas, "12")
	})

	c.run("named either way it is one target", func(c cluster) {
		c.at(12)
		c.Apply(web(3), hpa(3, 30), office(build.Min(10)),
			build.Schedule("other").Target("HorizontalPodAutoscaler", "web").Rule("a", build.Always, build.Min(5), build.Max(40)))
		c.Await(hpaRef, framework.Bounds, "10-40")
		c.Await(framework.Record(webRef), "{.spec.sources[*]}", "Schedule/office Schedule/other")
	})

	c.run("an HPA that comes and goes", func(c cluster) {
		c.at(12)
		c.Apply(web(2), office(build.Min(10)))
		c.awaitCounts(2, 10)
		c.Apply(hpa(3, 30))
		c.AwaitRecord(webRef, "min=3 max=30", "min=10 max=30")
		c.Scale("web", 14)
		c.Delete(hpaRef)
		c.AwaitReplicas("web", 10)
		c.at(17)
		c.AwaitReplicas("web", 2)
	})

	c.run("an HPA that moves to another workload", func(c cluster) {
		c.at(12)
		c.Apply(web(3), build.Deployment("api").Replicas(3), hpa(3, 30), office(build.Min(10)),
			build.Schedule("api").Target("Deployment", "api").Default(build.Max(20)))
		c.AwaitRecord(webRef, "min=3 max=30", "min=10 max=30")
		c.Patch(hpaRef, `{"spec":{"scaleTargetRef":{"name":"api"}}}`)
		c.AwaitRecord("Deployment/api", "min=3 max=30", "min=3 max=20")
	})

	c.run("new bounds declared while held", func(c cluster) {
		c.at(12)
		c.Apply(web(3), hpa(3, 30), office(build.Min(10)))
		c.Await(hpaRef, framework.Bounds, "10-30")
		c.Apply(hpa(4, 40))
		c.Await(hpaRef, framework.Bounds, "10-40")
		c.at(17)
		c.Await(hpaRef, framework.Bounds, "4-40")
	})

	c.run("a parked workload stays parked", func(c cluster) {
		c.Apply(web(3), hpa(3, 8), office(build.Replicas(0)))
		c.AwaitReady(officeRef)
		c.Scale("web", 0)
		c.Await(framework.Record(webRef), `{.spec.objects[?(@.kind=="Deployment")].fields[0].original}`, "0")
		c.at(9)
		c.AwaitRecord(webRef, "min=3 max=8", "min=0 max=0")
		c.at(17)
		c.AwaitRecord(webRef, "min=3 max=8", "min=3 max=8")
		c.Stays(webRef, framework.Replicas, "0")
	})

	c.run("two autoscalers", func(c cluster) {
		c.Apply(web(3), hpa(3, 30), hpa(3, 30).Name("web2"), office(build.Min(10)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed.*two autoscalers")
	})

	c.run("a ScaledObject", func(c cluster) {
		c.Apply(web(1), build.ScaledObject("web"))
		owner := metav1.OwnerReference{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "web", UID: c.Object(scaled).GetUID()}
		c.Apply(hpa(1, 100).Name("keda-hpa-web").ControlledBy(owner),
			office(build.Min(5), build.Max(20)).Rule("night", build.During("20:00-04:00"), build.Replicas(0)))
		c.AwaitReady(officeRef)
		c.at(9)
		c.Await(scaled, kedaFields, "5-20 ")
		c.AwaitReplicas("web", 5)
		c.at(20)
		c.Await(scaled, kedaFields, "- 0")
		c.AwaitReplicas("web", 0)
		c.at(28)
		c.Await(scaled, kedaFields, "- ")
		c.Stays("HorizontalPodAutoscaler/keda-hpa-web", framework.Bounds, "1-100")
	})

	c.run("the HPA of KEDA after a restore", func(c cluster) {
		c.Apply(web(1), build.ScaledObject("web"), hpa(1, 100).Name("keda-hpa-web").Label("app.kubernetes.io/managed-by", "keda-operator"), office(build.Min(5)))
		c.AwaitReady(officeRef)
	})

	c.run("an idle count defeats a floor", func(c cluster) {
		c.Apply(web(0), build.ScaledObject("web").Min(1).Field("spec.idleReplicaCount", 0), office(build.Min(5)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed.*idleReplicaCount")
	})

	c.run("a pause of someone else is kept", func(c cluster) {
		c.at(12)
		c.Apply(web(3), build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused-replicas", "3"), office(build.Replicas(0)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed.*paused")
		c.Stays(scaled, kedaFields, "- 3")
		c.Stays(webRef, framework.Replicas, "3")
	})

	c.run("a FederatedHPA", func(c cluster) {
		c.Apply(web(2), build.FederatedHPA("web").Max(10), office(build.Min(8), build.Max(40)))
		c.at(9)
		c.Await("FederatedHPA/web", framework.Bounds, "8-40")
		c.AwaitReplicas("web", 8)
		c.at(17)
		c.Await("FederatedHPA/web", framework.Bounds, "-10")
	})
}
