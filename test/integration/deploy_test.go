package integration

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// export is `kubectl get -o yaml`, without what ties it to one version.
func (c cluster) export(ref string) string {
	o := c.Object(ref)
	unstructured.RemoveNestedField(o.Object, "status")
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", "deployment.kubernetes.io/revision")
	o.SetManagedFields(nil)
	o.SetResourceVersion("")
	o.SetUID("")
	return string(framework.Must(o.MarshalJSON())(c.T))
}

// deployUnder has a manager deploy two replicas of web at noon, and then applies a Schedule.
func (c cluster) deployUnder(manager string, office *build.ScheduleBuilder) {
	c.T.Helper()
	c.at(12)
	c.Deploy(manager, web(2))
	c.Apply(office)
	c.AwaitReady(officeRef)
}

// deployUnderFloor has each manager deploy web and its HPA, whose min the office then holds at 10.
func (c cluster) deployUnderFloor(managers ...string) {
	c.T.Helper()
	c.at(12)
	for _, manager := range managers {
		c.Deploy(manager, web(3), hpa(3, 30))
	}
	c.Apply(office(build.Min(10)))
	c.AwaitRecord(webRef, "min=3 max=30", "min=10 max=30")
}

func TestDeploys(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{Controllers: []string{"deployment"}, Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter, controlplane.Karmada}})
	const conditions = "{.status.conditions[*].type}"

	c.run("the reply says what stays and what comes back", func(c cluster) {
		c.deployUnder("helm", office(build.Replicas(40)).TimeZone("Europe/Berlin"))
		const warning = "Warning: replicas stays at 40 until 17:00 (Schedule/office/day); 5 comes back then\n"
		framework.Contains(c.T, c.Deploy("helm", web(5)), warning)
		framework.Contains(c.T, framework.RepositoryFile(c.T, "docs/gitops.md"), warning)
		c.awaitCounts(5, 40)
		c.Stays(officeRef, conditions, "Ready CapacityReady")
	})

	c.run("a floor that the original satisfies", func(c cluster) {
		c.deployUnder("helm", office(build.Min(10)))
		counts := c.Follow(webRef, framework.Replicas)
		c.Deploy("helm", web(12))
		c.awaitCounts(12, 12)
		c.Deploy("helm", web(5))
		c.awaitCounts(5, 10)
		counts.Were("10", "12", "10")
	})

	c.run("an addition follows the new original", func(c cluster) {
		c.deployUnder("helm", office(build.Add(10)))
		counts := c.Follow(webRef, framework.Replicas)
		c.Deploy("helm", web(5))
		c.awaitCounts(5, 15)
		c.closeOffice()
		c.AwaitReplicas("web", 5)
		counts.Were("12", "15", "5")
	})

	c.run("a declared max below the held min", func(c cluster) {
		c.deployUnderFloor("helm")
		bounds := c.Follow(hpaRef, framework.Bounds)
		c.Deploy("helm", hpa(2, 8))
		c.AwaitRecord(webRef, "min=2 max=8", "min=10 max=10")
		c.closeOffice()
		c.Await(hpaRef, framework.Bounds, "2-8")
		bounds.Were("10-30", "10-10", "2-8")
	})

	for _, kind := range []struct {
		name, field string
		declaring   func(n int) build.Builder
	}{
		{"StatefulSet", framework.Replicas, func(n int) build.Builder { return build.StatefulSet("web").Replicas(n) }},
		{"FederatedHPA", "{.spec.minReplicas}", func(n int) build.Builder { return build.FederatedHPA("web").Min(n).Max(900) }},
		{"SpannerAutoscaler", "{.spec.processingUnits.min}", func(n int) build.Builder { return build.SpannerAutoscaler("web").Units(n, 900).HighPriorityCPU(60) }},
	} {
		c.run("a "+kind.name, func(c cluster) {
			ref := kind.name + "/web"
			c.at(12)
			c.Deploy("helm", kind.declaring(100))
			c.Apply(office(build.Min(500)).Target(kind.name, "web"))
			c.Await(ref, kind.field, "500")
			c.AwaitDisowned(ref)
			values := c.Follow(ref, kind.field)
			c.Deploy("helm", kind.declaring(200))
			c.Stays(ref, kind.field, "500")
			c.closeOffice()
			c.Await(ref, kind.field, "200")
			values.Were("500", "200")
		})
	}

	c.run("Keep lets a deploy stand", func(c cluster) {
		c.deployUnder("helm", office(build.Replicas(10)).KeepDrift())
		c.Deploy("helm", web(5))
		c.awaitCounts(5, 10)
		c.Stays(webRef, framework.Replicas, "5")
	})

	c.run("a broken Schedule still holds", func(c cluster) {
		c.deployUnder("helm", office(build.Replicas(10)))
		c.Apply(schedule("office").Rule("day", build.OnDatesOf("missing"), build.Replicas(10)))
		c.AwaitCondition(officeRef, "Stalled", "True CalendarMissing")
		c.Deploy("helm", web(5))
		c.Stays(webRef, framework.Replicas, "10")
		c.Delete(officeRef)
		c.AwaitReplicas("web", 5)
	})

	for _, webhookDown := range []bool{false, true} {
		c.run(fmt.Sprint("a dropped field with the webhook down ", webhookDown), func(c cluster) {
			const scaled = "ScaledObject/web"
			c.at(12)
			c.Deploy("helm", web(3), build.ScaledObject("web").Min(3).Max(30))
			c.Apply(office(build.Min(10), build.Max(40)))
			c.AwaitRecord(webRef, "min=3 max=30", "min=10 max=40")
			if webhookDown {
				c.operator.stop()
			}
			c.Deploy("helm", build.ScaledObject("web").Max(30))
			c.operator.start()
			c.AwaitRecord(webRef, "min=0 max=30", "min=10 max=40")
			c.closeOffice()
			c.Await(scaled, framework.KEDABounds, "-30")

			c.Delete(officeRef)
			c.AwaitNoTrace(scaled)
			c.Deploy("helm", build.ScaledObject("web"))
			c.Await(scaled, framework.KEDABounds, "-")
		})
	}

	c.run("a deploy after kubectl scale", func(c cluster) {
		c.deployUnder("helm", office(build.Replicas(10)))
		c.Kubectl("scale", "deployment/web", "--replicas=7")
		c.AwaitReplicas("web", 10)
		c.Deploy("helm", web(2))
		c.closeOffice()
		c.AwaitReplicas("web", 2)
		c.awaitCounts(2, 2)
		c.Kubectl("scale", "deployment/web", "--replicas=0")
		c.awaitCounts(0, 0)
		c.Deploy("helm", web(4))
		c.awaitCounts(4, 4)
	})

	for name, serverSide := range map[string]string{"server-side": "true", "client-side": "false"} {
		c.run("the held value declared "+name, func(c cluster) {
			apply := func(replicas int, suspend bool) {
				c.KubectlOn(web(replicas), "apply", "--server-side="+serverSide)
				c.KubectlOn(build.CronJob("report").Suspend(suspend), "apply", "--server-side="+serverSide)
			}
			c.at(12)
			apply(2, false)
			c.Apply(office(build.Replicas(10)), build.Schedule("jobs").Target("CronJob", "report").Default(build.SuspendJobs(true)))
			c.awaitCounts(2, 10)
			c.AwaitRecord("CronJob/report", "suspendJobs=false", "suspendJobs=true")
			c.Kubectl("label", "deployment/web", "cronjob/report", "touched=yes")
			c.Stays(framework.Record("CronJob/report"), "{.spec.original}", "suspendJobs=false")
			apply(10, true)
			c.awaitCounts(10, 10)
			c.AwaitRecord("CronJob/report", "suspendJobs=true", "suspendJobs=true")
		})

		c.run("an exported manifest applied "+name, func(c cluster) {
			c.hold(3, 0)
			exported := framework.YAML(strings.ReplaceAll(c.export(webRef), "invalid/app", "invalid/next"))
			c.KubectlOn(exported, "apply", "--server-side="+serverSide, "--force-conflicts="+serverSide)
			c.closeOffice()
			c.AwaitReplicas("web", 3)
			c.Deploy("helm", build.Custom("apps/v1", "Deployment", "web").Field("spec.replicas", 4))
			c.awaitCounts(4, 4)
			framework.Contains(c.T, c.KubectlOn(exported, "apply", "--server-side="+serverSide), "was held at 0 when this manifest was exported")
			c.awaitCounts(3, 3)
			c.Stays(webRef, framework.Replicas, "3")
		})
	}

	c.run("Argo CD told to ignore the count sends the held one", func(c cluster) {
		c.deployUnder("argocd-controller", office(build.Replicas(0)))
		const options = "argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true"
		c.AwaitCondition(officeRef, "Contested", "False GitOpsOwner: .*"+options)
		framework.Contains(c.T, framework.RepositoryFile(c.T, "docs/gitops.md"), options)
		c.Deploy("argocd-controller", web(0))
		c.closeOffice()
		c.AwaitReplicas("web", 2)
		c.Deploy("argocd-controller", build.Deployment("web"))
		c.Await(officeRef, conditions, "Ready CapacityReady")
	})

	c.run("Flux needs nothing", func(c cluster) {
		c.deployUnder("kustomize-controller", office(build.Replicas(0)))
		c.Stays(officeRef, conditions, "Ready CapacityReady")
	})

	c.run("two owners of one value", func(c cluster) {
		c.deployUnderFloor("first", "second")
		bounds := c.Follow(hpaRef, framework.Bounds)
		for _, manager := range []string{"first", "second", "first"} {
			c.Deploy(manager, web(3), hpa(3, 30))
		}
		c.closeOffice()
		c.Await(hpaRef, framework.Bounds, "3-30")
		bounds.Were("10-30", "3-30")
		c.AwaitDisowned(hpaRef)
		c.Deploy("first", build.HPA("web").Max(30))
		c.Stays(hpaRef, framework.Bounds, "3-30") // the second still declares it
	})

	c.run("the same deploy again changes nothing", func(c cluster) {
		c.deployUnderFloor("helm")
		for _, ref := range []string{webRef, hpaRef} {
			c.Deploy("helm", web(4), hpa(4, 30))
			c.AwaitRecord(webRef, "min=4 max=30", "min=10 max=30")
			const everything = "{.metadata.generation} {.spec} " + framework.Originals
			before := c.Get(ref, everything)
			c.Deploy("helm", web(4), hpa(4, 30))
			c.Stays(ref, everything, before)
		}
	})

	c.run("rollout undo with the webhook down", func(c cluster) {
		revise := func(revision string, replicas int) {
			c.KubectlOn(web(replicas).Tag(revision), "apply")
			c.Await(webRef, rolloutRevision, revision)
		}
		undo := func(revision string) {
			c.operator.stop()
			c.Kubectl("rollout", "undo", "deployment/web", "--to-revision="+revision)
			c.operator.start()
		}
		c.at(12)
		revise("1", 2)
		revise("2", 2)
		c.Apply(office(build.Replicas(0)))
		c.awaitCounts(2, 0)
		revise("3", 3)
		revise("4", 4)
		revise("5", 5)
		for _, revision := range []string{"1", "3"} { // one drops the annotation, and one revives an old original
			undo(revision)
			c.AwaitMatch(webRef, framework.Originals, `.*"original":5,.*`)
		}
		c.Delete(officeRef)
		c.AwaitReplicas("web", 5)
		c.AwaitNoTrace(webRef)

		c.Kubectl("scale", "deployment/web", "--replicas=0")
		undo("4")
		c.AwaitNoTrace(webRef)
		c.Stays(webRef, framework.Replicas, "0")
	})

	c.run("deleted and created from the manifest", func(c cluster) {
		c.hold(3, 0)
		c.KubectlOn(web(5), "replace", "--force")
		c.awaitCounts(5, 0)
		c.closeOffice()
		c.AwaitReplicas("web", 5)
	})

	c.run("a copy of the annotation is nobody's original", func(c cluster) {
		c.hold(3, 0)
		originals, member := c.Get(webRef, framework.Originals), c.NewNamespace("karmada-member")
		propagated := web(0).Label("karmada.io/managed", "true").Annotation(v1alpha1.OriginalsAnnotation, originals)
		member.Apply(propagated)
		c.Apply(build.Deployment("made-by-a-controller").Replicas(0).Annotation(v1alpha1.OriginalsAnnotation, originals))
		member.Stays(webRef, framework.Replicas, "0")
		c.Stays("Deployment/made-by-a-controller", framework.Replicas, "0")
		member.Apply(propagated.Replicas(2))
		member.Stays(webRef, framework.Replicas+framework.Originals, "2"+originals)
	})

	c.run("an edit of written budgets", func(c cluster) {
		const nodes = "{.spec.disruption.budgets[*].nodes}"
		c.at(12)
		c.Deploy("helm", nodePool("general"))
		c.Apply(build.ClusterSchedule("freeze").Target("NodePool", "general").Rule("day", officeHours, build.Disruption("0")))
		c.AwaitReady("ClusterSchedule/freeze")
		c.appendBudget("general")
		c.AwaitMatch("NodePool/general", nodes, "20% 1 3 0.*")
		c.Delete("ClusterSchedule/freeze")
		c.Await("NodePool/general", nodes, "20% 1 3")
	})
}
