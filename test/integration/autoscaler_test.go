package integration

import (
	"testing"

	"github.com/samber/lo"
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

	c.run("a kind in lower case", func(c cluster) {
		c.Apply(web(1), hpa(3, 8).Scales("deployment", "web"), office(build.Min(10), build.Max(20)).Target("deployment", "web"))
		c.AwaitReplicas("web", 3) // the HPA's doing
		c.at(9)
		c.Await(hpaRef, framework.Bounds, "10-20")
		c.AwaitRecord(webRef, "min=3 max=8", "min=10 max=20")
	})

	c.run("a kind in any other case", func(c cluster) {
		c.at(12)
		c.Apply(web(1), hpa(3, 8).Scales("DEPLOYMENT", "web"), office(build.Min(10)))
		c.Await(hpaRef, `{.status.conditions[?(@.type=="AbleToScale")].reason}`, "FailedGetScale")
		c.AwaitRecord(webRef, "replicas=1", "replicas=10")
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

// This version's HPA controller sets no ScaledToZero condition, so the test does.
func TestAnHPAThatScalesToZero(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{APIServerArgs: []string{"--feature-gates=HPAScaleToZero=true"}})
	const originalCount = `{.spec.objects[?(@.kind=="Deployment")].fields[0].original}`
	begin := func(c cluster) {
		c.Apply(web(3), hpa(0, 8).External("queue"), office(build.Replicas(0)))
		c.AwaitReady(officeRef)
	}
	scaledToZero := func(c cluster, status string) {
		c.Kubectl("patch", hpaRef, "--subresource=status", "--type=merge", `--patch={"status":{"conditions":[{"type":"ScaledToZero","status":"`+status+`"}]}}`)
	}
	sleepAndWake := func(c cluster, meanwhile func(), want string) {
		c.at(9)
		c.AwaitRecord(webRef, "min=0 max=8", "min=0 max=0")
		meanwhile()
		c.at(17)
		c.AwaitRecord(webRef, "min=0 max=8", "min=0 max=8")
		c.Stays(webRef, framework.Replicas, want)
	}

	c.run("a zero that is Tidetable's is woken to one", func(c cluster) {
		begin(c)
		sleepAndWake(c, func() {}, "1")
	})

	c.run("a person's zero stays", func(c cluster) {
		begin(c)
		c.Scale("web", 0)
		c.Await(framework.Record(webRef), originalCount, "0")
		sleepAndWake(c, func() {}, "0")
	})

	for name, disowns := range map[string]bool{"its own zero is left to it": false, "a zero that is no longer its own is woken": true} {
		c.run(name, func(c cluster) {
			begin(c)
			c.Scale("web", 0)
			c.Await(framework.Record(webRef), originalCount, "0")
			scaledToZero(c, "True")
			c.Await(framework.Record(webRef), originalCount, "1")
			sleepAndWake(c, func() {
				if disowns { // it wakes the workload, which is put back to sleep
					scaledToZero(c, "False")
					c.Scale("web", 2)
					c.AwaitReplicas("web", 0)
					c.Stays(webRef, framework.Replicas, "0")
				}
			}, lo.Ternary(disowns, "1", "0"))
		})
	}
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

	c.run("a pause of scaling out is respected", func(c cluster) {
		const annotation = "autoscaling.keda.sh/paused-scale-out"
		c.at(12)
		c.Apply(web(3), build.ScaledObject("web").Min(1).Annotation(annotation, "true"), office(build.Min(10)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed.*paused-scale-out")
		c.Stays(scaled, kedaFields, "1- ")
		c.Stays(webRef, framework.Replicas, "3")
		c.Kubectl("annotate", scaled, annotation+"-")
		c.Await(scaled, kedaFields, "10- ")
		c.AwaitReplicas("web", 10)
		c.Kubectl("annotate", scaled, annotation+"=true")
		c.AwaitCondition(officeRef, "Ready", "False Obstructed")
		c.Stays(scaled, kedaFields, "10- ")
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
