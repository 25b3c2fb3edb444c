package install

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// example returns the first block of YAML in the page on kinds that has all the texts.
func example(t *testing.T, texts ...string) string {
	t.Helper()
	for _, block := range matches("(?s)```yaml\n(.*?)```", framework.RepositoryFile(t, "docs/targets/kinds.md")) {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(block, text) }) {
			return block
		}
	}
	t.Fatalf("no example has %q", texts)
	return ""
}

func TestKindsAreTurnedOnWithoutARestart(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	values := onLoopback()
	c.install(chart, values)
	c.Kubectl("wait", "crd", "--all", "--for=condition=Established")
	c.runPod(c.kubeconfigOf("tidetable"))
	c.Check(c.AwaitWebhooks(t.Context()))
	pods := c.installedOperator(namespace).Generation
	night := func(name string) *build.ScheduleBuilder { return build.Schedule(name).Default(build.Replicas(0)) }

	t.Run("a kind of your own", func(t *testing.T) {
		const cache, off = "Cache.v1.example.com/main", `{.spec.size} {.metadata.annotations.example\.com/off}`
		c := cluster{c.For(t)}
		c.ApplyCRD(build.CRD("example.com", "Cache"))
		c.Apply(build.Custom("example.com/v1", "Cache", "main").Field("spec.size", 3))
		c.Exits(0, "kubectl", "apply", "-f", framework.TempFile(t, example(t, "kind: Cache")+framework.Text(night("caches").Target("Cache", "main"))))
		c.AwaitCondition("TargetKind/caches.example.com", "Stalled", "True KindForbidden")
		c.AwaitCondition("Schedule/caches", "Stalled", "True KindForbidden.*customTargets")
		c.Stays(cache, off, "3 ")

		c.upgrade(0, values+example(t, "resource: caches"))
		c.Await(cache, off, "3 true")
		c.AwaitReady("TargetKind/caches.example.com")
		framework.Contains(t, c.Exits(0, "tidetable", "explain", "cache/main"), "replicas=0", "Schedule/caches/default")
		held := strings.TrimSpace(strings.Split(c.Exits(0, "tidetable", "hold", "cache/main", "--min=5"), "\n")[0])
		c.Await(cache, off, "5 ")
		c.AwaitCondition("Override/"+held[strings.LastIndex(held, "/")+1:], "Ready", "False WaitingForCapacity: 0 of 5")
		c.Patch(cache, `{"status":{"up":5}}`)
		c.AwaitReady("Override/" + held[strings.LastIndex(held, "/")+1:])
		c.Exits(0, "tidetable", "release", "cache/main")
		c.Await(cache, off, "3 true")
		c.Delete("Schedule/caches")
		c.Await(cache, off, "3 ")
		c.AwaitNoTrace(cache)
	})

	t.Run("a quantity in a list", func(t *testing.T) {
		const queue, quotas = "ClusterQueue.v1.kueue.x-k8s.io/gpus", "{.spec.resourceGroups[0].flavors[*].resources[*].nominalQuota}"
		c := cluster{c.For(t)}
		c.ApplyCRD(build.CRD("kueue.x-k8s.io", "ClusterQueue").ClusterScoped())
		gpus := func(quota string) build.Builder {
			return framework.YAML(`{apiVersion: kueue.x-k8s.io/v1, kind: ClusterQueue, metadata: {name: gpus}, spec: {resourceGroups: [{flavors: [
				{name: t4, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]},
				{name: a100, resources: [{name: cpu, nominalQuota: 500m}, {name: nvidia.com/gpu, nominalQuota: ` + quota + `}]}]}]}}`)
		}
		c.Deploy("helm", gpus("4"))
		c.upgrade(0, values+example(t, "resource: clusterqueues"))
		c.Apply(framework.YAML(example(t, "kind: ClusterQueue")), build.ClusterSchedule("gpus").Target("ClusterQueue", "gpus").Default(build.Min(16)))
		c.Await(queue, quotas, "2 500m 16")
		c.AwaitDisowned(queue)
		history := c.Follow(queue, quotas)
		framework.Contains(t, c.Deploy("helm", gpus("6")), "stays at 16")
		history.Were("2 500m 16")
		c.Delete("TargetKind/clusterqueues.kueue.x-k8s.io")
		c.Apply(framework.YAML(example(t, "kind: ClusterQueue")))
		c.Delete("ClusterSchedule/gpus")
		c.Await(queue, quotas, "2 500m 6")
		c.AwaitNoTrace(queue)
	})

	t.Run("every kind", func(t *testing.T) {
		const prometheus = "Prometheus.v1.monitoring.coreos.com/main"
		c := cluster{c.For(t).NewNamespace("dev")}
		c.ApplyCRD(build.CRD("monitoring.coreos.com", "Prometheus").Plural("prometheuses"))
		c.Apply(build.Custom("monitoring.coreos.com/v1", "Prometheus", "main").Field("spec.storage.volumeClaimTemplate", struct{}{}),
			build.Deployment("web").Replicas(2), night("all").Select("*"))
		c.AwaitReplicas("web", 0)
		c.AwaitMatch("Schedule/all", "{.status.skipped.notPermitted}", `.*"Prometheus.monitoring.coreos.com".*"Service".*`)
		c.AwaitReady("Schedule/all")
		framework.Contains(t, c.Exits(0, "tidetable", "explain", "prometheus/main"), "by Schedule/all, since the operator may not write its kind")
		framework.Contains(t, strings.Join(strings.Fields(c.Exits(0, "tidetable", "kinds", "prometheus", "job", "deploy", "rollouts", "--operator-namespace="+namespace)), " "),
			"Prometheus monitoring.coreos.com catalogue yes no", "Job batch catalogue yes no", "Deployment apps catalogue yes yes", "Rollout argoproj.io catalogue no no")

		c.upgrade(0, values+example(t, "Prometheus: true"))
		c.Await(prometheus, framework.Replicas, "0")
		c.AwaitRecord("Deployment/web", "replicas=2", "replicas=0")
		c.Await("Schedule/all", "{.status.targets}", "2")
		framework.Contains(t, c.upgrade(1, values), "dev/Prometheus/main")

		c.Grant("dev", build.Role("dev").Namespace("dev").Allow("list", "tidetable.dev", "schedules", "overrides", "scheduledtargets").Allow("list", "apps", "deployments"))
		c.Grant("dev", build.ClusterRole("dev").Allow("get", "", "namespaces"))
		framework.Contains(t, c.Exits(0, "tidetable", "explain", "deploy/web", "--as=dev"), "Schedule/all/default", "may not list Prometheus")

		c.ApplyCRD(build.CRD("flink.apache.org", "FlinkDeployment")) // in a version that the catalogue does not know
		c.AwaitCondition("Schedule/all", "Warning", "True .*FlinkDeployment is served as v1")
		c.AwaitReady("Schedule/all")

		c.Delete("Schedule/all")
		c.Eventually(func() error {
			return lo.Ternary(c.Kubectl("get", "scheduledtargets", "-o=name") == "", nil, errors.New("records are left"))
		})
		c.upgrade(0, values)
		c.In("default").Apply(night("all").Select("*"))
		c.In("default").AwaitMatch("Schedule/all", "{.status.skipped.notPermitted}", ".*Prometheus.*")
	})

	framework.Equal(t, "the generation of the operator's Deployment", c.installedOperator(namespace).Generation, pods)
}
