package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// operatorRole is added to the operator's own.
func operatorRole(group, resource, verbs string) build.Builder {
	return build.ClusterRole(resource).Label("tidetable.dev/aggregate-to-operator", "true").Allow(verbs, group, resource).Allow("patch", group, resource+"/scale")
}

// appendBudget edits a NodePool's live budgets, and adds one of three nodes.
func (c cluster) appendBudget(pool string) {
	c.T.Helper()
	c.Kubectl("patch", "nodepool/"+pool, "--type=json", `--patch=[{"op":"add","path":"/spec/disruption/budgets/-","value":{"nodes":"3"}}]`)
}

func TestKinds(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{Audit: true, Controllers: []string{"clusterrole-aggregation"}})
	const size = "{.spec.size}"
	asleep := func(name, apiVersion string, kinds ...string) build.Builder {
		return build.Schedule(name).Select(kinds...).OfAPIVersion(apiVersion).Default(build.Replicas(0))
	}

	c.run("a StatefulSet", func(c cluster) {
		c.at(12)
		c.Apply(build.StatefulSet("web").Replicas(2), office(build.Replicas(0)).Target("StatefulSet", "web"))
		c.Await("StatefulSet/web", framework.Replicas, "0")
		c.at(17)
		c.Await("StatefulSet/web", framework.Replicas, "2")
	})

	c.run("a kind of your own", func(c cluster) {
		const fleet = "Fleet.v1.example.com/a"
		c.at(12)
		c.Apply(build.Schedule("fleets").Select("Fleet").OfAPIVersion("example.com/v1").Rule("a", officeHours, build.Replicas(0)))
		c.AwaitCondition("Schedule/fleets", "Stalled", "True KindNotInstalled")
		c.ApplyCRD(build.ScalableCRD("example.com", "Fleet"))
		c.AwaitCondition("Schedule/fleets", "Stalled", "True KindForbidden")
		c.Apply(web(2), office(build.Replicas(10)))
		c.AwaitReplicas("web", 10) // it stalls no other
		c.Apply(build.Custom("example.com/v1", "Fleet", "a").Field("spec.size", 4), operatorRole("example.com", "fleets", "get list watch"))
		c.Await(fleet, size, "0")
		c.AwaitCondition("Schedule/fleets", "Warning", "True .*Fleet/a cannot be annotated.*customTargets") // the role patches only /scale
		c.at(17)
		c.Await(fleet, size, "4")

		c.Apply(build.Custom("example.com/v1", "Fleet", "unset").Field("spec", struct{}{}))
		c.AwaitCondition("Schedule/fleets", "Ready", "False Obstructed.*gives no count")
	})

	c.run("a version without scale blocks nobody", func(c cluster) {
		const ship = "Ship.v1.ships.example.org/a"
		c.Apply(operatorRole("ships.example.org", "ships", "get list watch patch"))
		c.ApplyCRD(build.ScalableCRD("ships.example.org", "Ship").UnscalableVersion("v2"))
		tenant := c.NewNamespace("another-tenant")
		tenant.Apply(asleep("ships", "ships.example.org/v2", "Ship"))
		tenant.Await("Schedule/ships", "{.status.observedGeneration}", "1")
		c.Apply(build.Custom("ships.example.org/v1", "Ship", "a").Field("spec.size", 4), asleep("ships", "ships.example.org/v1", "Ship"))
		c.Await(ship, size, "0")
		c.operator.stop()
		c.Delete("Schedule/ships")
		c.operator.start()
		c.Await(ship, size, "4")
		c.AwaitNoTrace(ship)
	})

	c.run("a known name in a list is the group's kind if it has one", func(c cluster) {
		c.Apply(operatorRole("sets.example.org", "statefulsets", "get list watch patch"))
		c.ApplyCRD(build.ScalableCRD("sets.example.org", "StatefulSet"))
		c.Apply(build.StatefulSet("web").Replicas(3), web(2), build.Custom("sets.example.org/v1", "StatefulSet", "web").Field("spec.size", 4))
		builtIn := c.Follow("StatefulSet/web", framework.Replicas)
		c.Apply(asleep("sets", "sets.example.org/v1", "StatefulSet", "Deployment"), asleep("absent", "apps.kruise.io/v1beta1", "StatefulSet", "CloneSet"))
		c.AwaitReady("Schedule/sets")
		c.AwaitCondition("Schedule/absent", "Stalled", "True KindNotInstalled")
		c.AwaitReplicas("web", 0)
		deployment := c.Follow(webRef, framework.Replicas)
		c.operator.restart()
		c.Stays(webRef, framework.Replicas, "0")
		c.Await("Schedule/sets", "{.status.targets}", "2")
		framework.Equal(c.T, "the group's own StatefulSet", c.Get("StatefulSet.v1.sets.example.org/web", size), "0")
		builtIn.Were("3")
		deployment.Were("0")
		plan := c.Exits(0, "tidetable", "plan", "--output=json")
		framework.Equal(c.T, "StatefulSets in the plan", strings.Count(plan, `"kind": "StatefulSet"`), 1)
	})

	c.run("a kind that cannot scale is never watched", func(c cluster) {
		audit := framework.Must(c.OpenAudit())(c.T)
		c.Apply(asleep("secrets", "v1", "Secret"))
		c.AwaitCondition("Schedule/secrets", "Stalled", "True KindUnavailable.*/scale")
		c.operator.stop() // a watch is logged when it ends
		for _, r := range c.requestsUntilQuiet(audit) {
			if r.Object.Resource == "secrets" {
				c.T.Errorf("the operator asked for %s", r.URI)
			}
		}
	})

	const budgets, theirs = "{.spec.disruption.budgets}", `\[{"nodes":"20%"},{"duration":"10m","nodes":"1","schedule":"@daily"}`
	c.run("a NodePool", func(c cluster) {
		const pool, freeze = "NodePool/general", "ClusterSchedule/freeze"
		c.Apply(build.ClusterSchedule("freeze").Target("NodePool", "general").TimeZone("Europe/Berlin").
			Rule("day", build.During("Mon-Fri 10:00-18:00"), build.Disruption("0"), build.Limit("cpu", "400"), build.Limit("memory", "1Ti")))
		c.AwaitCondition(freeze, "Stalled", "True KindNotInstalled")
		c.Check(c.InstallCRDs(t.Context(), controlplane.Karpenter))
		c.Apply(nodePool("general"))
		c.AwaitMatch(pool, budgets, theirs+`,{"duration":"8h0m0s","nodes":"0","schedule":"0 9 1,2,3,4,5,8,.*`)
		c.Await(freeze, "{.status.horizon}", "2055-05-30T06:00:00Z")
		c.AwaitCondition(freeze, "Warning", "True .*expiry ignores budgets")

		written := c.Get(pool, budgets)
		c.at(9)
		c.Await(pool, "{.spec.limits}", `{"cpu":"400","memory":"1Ti"}`)
		c.at(17)
		c.Await(pool, "{.spec.limits}", `{"cpu":100}`)
		c.operator.restart()
		c.at(24 * 13)
		c.Await(freeze, "{.status.nextTime}", "2055-03-15T09:00:00Z")
		c.Stays(pool, budgets, written)
		c.at(24 * 48)
		c.Await(freeze, "{.status.horizon}", "2055-07-17T00:00:00Z")

		c.appendBudget("general")
		c.AwaitMatch(pool, budgets, theirs+`,{"nodes":"3"},.*`)
		c.Delete(freeze)
		c.AwaitMatch(pool, budgets, theirs+`,{"nodes":"3"}\]`)
	})

	c.run("a static NodePool skips the limits that it refuses", func(c cluster) {
		const pool, fields = "NodePool/static", "{.spec.replicas} {.spec.limits}"
		c.Apply(build.NodePool("static").Field("spec.replicas", 2), build.ClusterSchedule("static").Target("NodePool", "static").
			Rule("day", officeHours, build.Replicas(5), build.Limit("cpu", "400"), build.Limit("nodes", "6"), build.Disruption("0")))
		c.at(9)
		c.Await(pool, fields, `5 {"nodes":"6"}`)
		c.AwaitMatch(pool, budgets, `.*"nodes":"0".*`)
		c.AwaitReady("ClusterSchedule/static")
		c.AwaitCondition("ClusterSchedule/static", "Warning", "True .*limits.cpu: NodePool/static is static")
		c.Delete("ClusterSchedule/static")
		c.AwaitMatch(pool, fields, `2 (\{\})?`)
	})

	c.run("only the operator namespace reaches a NodePool", func(c cluster) {
		c.Check(c.InstallCRDs(t.Context(), controlplane.Karpenter))
		freeze := build.Override("freeze", build.Disruption("0")).Target("NodePool", "batch")
		c.Apply(nodePool("batch"), freeze, framework.YAML(`{apiVersion: tidetable.dev/v1alpha1, kind: ScheduledTarget, metadata: {name: nodepool-batch}, spec: {
			target: {apiVersion: karpenter.sh/v1, kind: NodePool, name: batch},
			objects: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: batch, fields: [{name: limits.cpu, original: "1", held: true, applied: "100"}]}]}}`))
		c.AwaitCondition("Override/freeze", "Stalled", "True Invalid.*operator's namespace")
		c.Stays("NodePool/batch", "{.metadata.generation}", "1")

		home := c.In(v1alpha1.DefaultNamespace)
		home.Apply(freeze)
		c.Await("NodePool/batch", "{.spec.disruption.budgets[*].nodes}", "0 1")
		home.AwaitReady("Override/freeze")
		home.Delete("Override/freeze")
		c.AwaitMatch("NodePool/batch", budgets, theirs+`\]`)
	})
}

func TestClusterSchedule(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	const teams, nights = 200, "ClusterSchedule/nights"
	dev := func(name string) *framework.Cluster {
		c.In(name).Apply(build.Namespace(name).Label("env", "dev"), web(3))
		return c.In(name)
	}
	awaitAsleep := func(want int) {
		t.Helper()
		c.Eventually(func() error {
			var all appsv1.DeploymentList
			c.Check(c.Client.List(t.Context(), &all))
			if asleep := slices.DeleteFunc(all.Items, func(d appsv1.Deployment) bool { return *d.Spec.Replicas > 0 }); len(asleep) != want {
				return fmt.Errorf("%d Deployments are asleep, want %d", len(asleep), want)
			}
			return nil
		})
	}
	for i := range teams {
		dev(fmt.Sprint("team-", i))
	}
	team, system, prod := c.In("team-0"), dev("kube-tools"), c.NewNamespace("prod")
	prod.Apply(web(3))
	team.Apply(build.CronJob("report"),
		build.Deployment("owned").Replicas(3).ControlledBy(metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "Fleet", Name: "a", UID: "1"}))
	c.Apply(build.ClusterSchedule("nights").Select("Deployment", "CronJob").InNamespacesLabelled("env", "dev").
		Rule("night", build.During("20:00-04:00"), build.Replicas(0), build.SuspendJobs(true)))
	c.AwaitReady(nights)
	c.AwaitCondition(nights, "Warning", "True .*last missed run")

	c.at(20)
	awaitAsleep(teams)
	team.Await("CronJob/report", framework.Suspend, "true")
	c.Await(nights, "{.status.targets} {.status.rules[0].successes[*].targets}", "201 201")
	if status := c.Get(nights, "{.status}"); len(status) > 2000 {
		t.Errorf("the status takes %d bytes: %s", len(status), status)
	}
	system.Stays(webRef, framework.Replicas, "3")
	prod.Stays(webRef, framework.Replicas, "3")

	dev("late").AwaitReplicas("web", 0)
	c.Kubectl("label", "namespace", "team-1", "tidetable.dev/exclude=true")
	c.In("team-1").AwaitReplicas("web", 3)

	team.Apply(build.Override("wake", build.Original()).Select().Until(hour(23)))
	team.AwaitReplicas("web", 3)
	team.Await("CronJob/report", framework.Suspend, "false")
	awaitAsleep(teams - 1)
	c.at(23)
	awaitAsleep(teams)

	c.at(28)
	awaitAsleep(0)
	team.Await("CronJob/report", framework.Suspend, "false")
}

// The warning about a resumed CronJob rests on this behaviour of Kubernetes' own controller.
func TestAResumedCronJobStartsItsMissedRun(t *testing.T) {
	t.Parallel()
	c := framework.Start(t, controlplane.Options{Controllers: []string{"cronjob"}})
	missed := time.Now().UTC().Add(-30 * time.Minute)
	hourly := fmt.Sprint(missed.Minute(), " * * * *")
	c.Apply(build.CronJob("late").Schedule(hourly).Suspend(true), build.CronJob("deadline").Schedule(hourly).Suspend(true).StartingDeadline(60))
	for _, ref := range []string{"CronJob/late", "CronJob/deadline"} {
		c.PatchStatus(ref, `{"status":{"lastScheduleTime":%q}}`, missed.Add(-5*time.Hour).Format(time.RFC3339))
		c.Patch(ref, `{"spec":{"suspend":false}}`)
	}
	c.Await("CronJob/late", "{.status.active[*].kind}", "Job")
	c.Stays("CronJob/deadline", "{.status.active}", "")
	framework.Equal(t, "runs that started", len(strings.Fields(c.Kubectl("get", "jobs", "--output=name"))), 1)
}
