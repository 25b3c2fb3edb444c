//go:build unix

package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestLivePlanTakesOriginalsFromRecords(t *testing.T) {
	c := newNamespace(t, "live")
	c.sleep()
	c.Apply(build.Calendar("live").Dates("2099-01-02"), schedule().Rule("sale", build.OnDatesOf("live"), build.Original(), build.Add(5)).Priority(1))
	const days = " --from 2099-01-01 --until 2099-01-03"
	want := `"replicas": 0}, "because": ["ClusterSchedule/live/asleep"]}, {"at": "2099-01-02T00:00:00Z", "values": {"replicas": 7}, "because": ["Schedule/web/sale"]}`
	if plan := c.run(c.User, "plan -o json"+days, 0, want); strings.Count(plan, `"namespace"`) != 1 {
		t.Errorf("other namespaces show: %s", plan)
	}
	c.run(c.User, "plan -A -n default -o json"+days, 0, `"namespace": "live"`, want)
	c.run(c.User, "plan -n kube-public", 0, "Nothing is scheduled in this namespace")
	c.run(c.User, "explain deploy/web", 0, "Values: replicas=0 Because: ClusterSchedule/live/asleep Original: replicas=2")
	c.run(c.User, "explain deploy/wbe", 1, "did you mean Deployment/web")

	saved := c.Kubectl("get", "-o", "yaml", "deploy/web", "scheduledtarget/deployment-web", "schedule/web", "clusterschedule/live", "calendar/live")
	p := c.start(c.User, strings.Fields("plan -f - -o json"+days)...)
	fmt.Fprint(p.stdin, saved)
	p.finish()
	p.exits(0, want)

	// The operator may not annotate this kind, so only the record has its original.
	c.ApplyCRD(build.ScalableCRD("example.org", "Ship"))
	c.Grant(c.Operator().Name, build.ClusterRole("ships").Allow("get list watch", "example.org", "ships").Allow("patch", "example.org", "ships/scale"))
	c.Apply(build.Custom("example.org/v1", "Ship", "a").Field("spec.size", 4),
		build.Schedule("ship").Target("Ship", "a").OfAPIVersion("example.org/v1").Default(build.Replicas(0)))
	c.Await("Ship.v1.example.org/a", "{.spec.size}"+framework.Originals, "0")
	c.run(c.User, "explain ship/a", 0, "Values: replicas=0", "Original: replicas=4")
}

func TestLivePlanOfAnInvalidSchedule(t *testing.T) {
	c := newNamespace(t, "invalid")
	c.Apply(schedule().Default(build.Replicas(6)))
	c.AwaitReplicas("web", 6)
	c.Apply(schedule().Default(build.Replicas(9)).TimeZone("Mars/Olympus"))
	c.run(c.User, "explain deploy/web", 0, "warning: Schedule/web: spec.timeZone", "Values: replicas=6", "until Schedule/web is mended")
}

func TestLivePlanWithLimitedAccess(t *testing.T) {
	c := newNamespace(t, "limits")
	c.Apply(schedule().Default(build.Min(6)))
	c.AwaitReplicas("web", 6)
	c.run(c.overrider(), "plan", 2, "you may not read Schedules")

	role := build.Role("reader").Allow("list", "tidetable.dev", "schedules", "overrides", "scheduledtargets")
	c.run(c.member(role), "plan", 2, "you may not read Deployments")
	viewer := c.member(role.Name("viewer").Allow("list", "apps", "deployments").Allow("list", "autoscaling", "horizontalpodautoscalers"))
	c.run(viewer, "plan", 0, "you may not list ClusterSchedules", "replicas=6", "Original: replicas=2")

	c.sleep()
	c.AwaitMatch(framework.Record("Deployment/web"), "{.spec.sources}", ".*ClusterSchedule/limits.*")
	framework.Equal(t, "a plan without its ClusterSchedule", c.run(viewer, "plan", 2, "ClusterSchedule/limits has a say over limits/Deployment/web"), "")
}

func TestLiveNodePool(t *testing.T) {
	c := newNamespace(t, "pools")
	c.Apply(build.NodePool("general").Budgets(build.Budget{Nodes: "20%"}))
	c.run(c.User, "hold nodepool/general --disruption 0", 1, "tidetable-system")
	c.Namespace = ""
	c.run(c.User, "hold nodepool/general --disruption 0 --wait", 0)
	c.run(c.User, "explain nodepool/general", 0, "Values: disruption=0", "Original: disruption=20%")
	c.run(c.User, "release nodepool/general", 0, "1 Override ended")
}

func TestLiveCustomKind(t *testing.T) {
	c := newNamespace(t, "custom")
	c.ApplyCRD(build.ScalableCRD("example.com", "Fleet", "fl"))
	c.Grant(c.Operator().Name, build.ClusterRole("fleets").Allow("get list watch patch", "example.com", "fleets", "fleets/scale"))
	c.Apply(build.Custom("example.com/v1", "Fleet", "ships").Field("spec.size", 3))
	c.Patch("Fleet.v1.example.com/ships", `{"status":{"size":8}}`)
	c.run(c.overrider(), "hold fl/ships --min 8 --wait", 0, "Fleet/ships is held")
	c.run(c.User, "explain fl/ships", 0, "Values: replicas=8", "Original: replicas=3")
}

func TestLiveImport(t *testing.T) {
	c := newNamespace(t, "legacy")
	c.Kubectl("annotate", "namespace", "legacy", "downscaler/uptime=Mon-Fri 08:00-18:00 Europe/Berlin")
	c.run(c.User, "plan", 0, "Nothing is scheduled")
	c.run(c.overrider(), "import", 2, "an import without them could be wrong")
	c.run(c.User, "import -n kube-public", 0, "nothing to convert")
	c.Kubectl("apply", "-f", framework.TempFile(t, c.run(c.User, "import", 0, "To switch, in this order")))
	c.run(c.User, "explain deploy/web --at 2099-01-04T12:00", 0, "Europe/Berlin", "Values: replicas=0", "Original: replicas=2")

	c.ApplyCRD(build.CRD("helm.toolkit.fluxcd.io", "HelmRelease"))
	c.Apply(build.Custom("helm.toolkit.fluxcd.io/v1", "HelmRelease", "wiki").Field("spec.values", "downscaler/uptime: never"))
	c.run(c.User, "import", 0, "HelmRelease/wiki: spec.values: not imported")
}
