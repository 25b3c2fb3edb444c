package integration

import (
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// restore creates an object from a backup as Velero does, which patches the managedFields back.
func (c cluster) restore(backup *unstructured.Unstructured, withManagedFields bool) *unstructured.Unstructured {
	c.T.Helper()
	o := build.Custom(backup.GetAPIVersion(), backup.GetKind(), backup.GetName()).Namespace(backup.GetNamespace()).Field("spec", backup.Object["spec"]).Obj()
	o.SetLabels(backup.GetLabels())
	o.SetAnnotations(backup.GetAnnotations())
	c.Check(client.IgnoreAlreadyExists(c.Client.Create(c.T.Context(), o, client.FieldOwner("velero"))))
	if withManagedFields && o.GetUID() != "" {
		created := o.DeepCopy()
		o.SetManagedFields(backup.GetManagedFields())
		c.Check(client.IgnoreNotFound(c.Client.Patch(c.T.Context(), o, client.MergeFrom(created), client.FieldOwner("velero"))))
	}
	return o
}

func TestABackupInAnyOrder(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})
	refs := map[rune][]string{
		'W': {"Deployment/api", webRef, "HorizontalPodAutoscaler/api", "CronJob/report"},
		'R': {framework.Record("Deployment/api"), framework.Record(webRef), framework.Record("CronJob/report")},
		'S': {officeRef, "Schedule/floor"},
	}
	for i, order := range []string{"WRS", "WSR", "RWS", "RSW", "SWR", "SRW"} { // workloads, records and Schedules
		c.run(order, func(c cluster) {
			c.at(12)
			c.Apply(web(3), build.Deployment("api").Replicas(2), build.HPA("api").Min(2).Max(8), build.CronJob("report"),
				build.Schedule("floor").Target("Deployment", "api").Rule("day", officeHours, build.Min(10), build.Max(20)).Priority(1),
				office(build.Replicas(0), build.SuspendJobs(true)).Select("Deployment", "CronJob"))
			awaitHeld := func() {
				c.T.Helper()
				c.awaitCounts(3, 0)
				c.AwaitRecord("Deployment/api", "min=2 max=8", "min=10 max=20")
				c.AwaitRecord("CronJob/report", "suspendJobs=false", "suspendJobs=true")
			}
			awaitHeld()
			c.operator.stop()
			var backup []*unstructured.Unstructured
			for _, kind := range order {
				for _, ref := range refs[kind] {
					backup = append(backup, c.Object(ref))
					c.Delete(ref)
				}
			}
			c.operator.start()
			for _, o := range backup {
				c.restore(o, i%2 == 0)
				time.Sleep(100 * time.Millisecond) // the operator acts on each half-restored state
			}
			awaitHeld()
			c.at(17)
			c.AwaitReplicas("web", 3)
			c.Await("HorizontalPodAutoscaler/api", framework.Bounds, "2-8")
			c.Await("CronJob/report", framework.Suspend, "false")
		})
	}
}

func TestLostRecords(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{Peers: []controlplane.Peer{controlplane.Karpenter}})
	deleteCRDs := func(c cluster) {
		crds := filepath.Join(controlplane.Root, "config", "crd")
		c.Kubectl("delete", "-f", crds)
		c.T.Cleanup(func() {
			c.operator.stop()
			c.Check(c.InstallCRDFiles(t.Context(), crds))
		})
	}

	c.run("the annotation is for people to read", func(c cluster) {
		c.hold(3, 0)
		const want = `{"object":"Deployment/web","fields":{"replicas":{"original":3,"held":[0]}}}`
		framework.Contains(c.T, c.Get(webRef, framework.Originals), want)
		framework.Contains(c.T, framework.RepositoryFile(c.T, "docs/originals.md"), want)
		c.Delete(officeRef)
		c.AwaitReplicas("web", 3)
		c.AwaitNoTrace(webRef)
	})

	c.run("deleted while the operator is down", func(c cluster) {
		c.hold(3, 0)
		c.operator.stop()
		c.Delete(framework.Record(webRef))
		c.operator.start()
		c.awaitCounts(3, 0)
		c.at(17)
		c.AwaitReplicas("web", 3)
	})

	c.run("deleted with its Schedule while the operator is down", func(c cluster) {
		c.hold(3, 0)
		c.operator.stop()
		c.Delete(framework.Record(webRef))
		c.Delete(officeRef)
		c.operator.start()
		c.AwaitReplicas("web", 3)
		c.AwaitNoTrace(webRef)
	})

	c.run("restore beside an operator that holds no Lease", func(c cluster) {
		c.hold(3, 0)
		framework.Contains(c.T, c.Exits(2, "tidetable", "restore"), c.Namespace+"/Deployment/web is still held")
		c.at(17)
		c.AwaitReplicas("web", 3)
	})

	c.run("the CRDs go under a running operator", func(c cluster) {
		c.hold(3, 0)
		deleteCRDs(c)
		c.AwaitReplicas("web", 3)
		c.AwaitNoTrace(webRef)
	})

	c.run("restore needs nothing but the objects", func(c cluster) {
		c.hold(3, 0)
		c.Apply(nodePool("general"),
			build.ClusterSchedule("pool").Target("NodePool", "general").Default(build.Limit("cpu", "0"), build.Limit("memory", "0"), build.Disruption("0")))
		c.Await("NodePool/general", "{.spec.limits.cpu}", "0")
		c.operator.stop()
		deleteCRDs(c)
		framework.Contains(c.T, c.In("default").Exits(0, "tidetable", "restore", "--operator-namespace=gone"), "Targets restored: 2")
		c.AwaitReplicas("web", 3)
		c.Await("NodePool/general", "{.spec.limits} {.spec.disruption.budgets[*].nodes}", `{"cpu":100} 20% 1`)
		c.AwaitNoTrace(webRef)
		c.AwaitNoTrace("NodePool/general")
	})

	c.run("a forged annotation names only scheduled fields", func(c cluster) {
		const forged = `{"object":"CronJob/report","fields":{"schedule":{"original":"@hourly","held":["@daily"]},"suspend":{"original":"no","held":[true]}}}`
		c.Apply(build.CronJob("report").Schedule("@daily").Suspend(true).Annotation(v1alpha1.OriginalsAnnotation, forged))
		c.AwaitNoTrace("CronJob/report")
		c.Stays("CronJob/report", "{.spec.schedule} {.spec.suspend}", "@daily true")
	})
}
