package install

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// version is one state of a team's manifests. Every count in it differs from those of the other versions.
type version struct {
	n         int
	suspended bool
}

var firstVersion = version{n: 2}

func (v version) next() version { return version{v.n + 1, v.suspended} }

var workloads = []string{"plain", "under-hpa", "under-keda"}

// objects are those of a namespace, and a NodePool of the same name.
func (v version) objects(namespace string) (objects []build.Builder) {
	n := strconv.Itoa(v.n)
	for _, name := range workloads {
		objects = append(objects, build.Deployment(name).Namespace(namespace).Replicas(v.n).Tag(n))
	}
	return append(objects,
		build.HPA("shop").Namespace(namespace).Scales("Deployment", "under-hpa").Min(v.n).Max(v.n+5),
		build.ScaledObject("shop").Namespace(namespace).Scales("under-keda").Min(v.n).Max(v.n+5),
		build.CronJob("shop").Namespace(namespace).Suspend(v.suspended).Tag(n),
		build.NodePool(namespace).Field("spec.limits.cpu", n).Budgets(build.Budget{Nodes: n}))
}

// state gives the values of some of the fields.
type state map[field]string

// field is a template on an object. That of a NodePool has no name, since it has the team's.
type field struct{ ref, template string }

var (
	plainCount = field{"Deployment/plain", framework.Replicas}
	hpaCount   = field{"Deployment/under-hpa", framework.Replicas}
	kedaCount  = field{"Deployment/under-keda", framework.Replicas}
	hpaBounds  = field{"HorizontalPodAutoscaler/shop", framework.Bounds}
	kedaBounds = field{"ScaledObject/shop", framework.KEDABounds}
	kedaPause  = field{"ScaledObject/shop", framework.KEDAPause}
	suspended  = field{"CronJob/shop", framework.Suspend}
	cpuLimit   = field{"NodePool/", "{.spec.limits.cpu}"}
	budgets    = field{"NodePool/", "{.spec.disruption.budgets[-1:].nodes}"}
)

// declared leaves out the counts under autoscalers, which are theirs to set.
func (v version) declared() state {
	n, bounds := fmt.Sprint(v.n), fmt.Sprintf("%d-%d", v.n, v.n+5)
	return state{plainCount: n, hpaBounds: bounds, kedaBounds: bounds, kedaPause: "", suspended: fmt.Sprint(v.suspended), cpuLimit: n, budgets: n}
}

// window is what the Schedules ask for, and the values that they then hold.
type window struct {
	set, setPool []build.Setting
	held         state
}

var (
	peak = &window{
		[]build.Setting{build.Min(40), build.Max(50), build.SuspendJobs(false)}, []build.Setting{build.Limit("cpu", "400")},
		state{plainCount: "40", hpaCount: "40", kedaCount: "40", hpaBounds: "40-50", kedaBounds: "40-50", suspended: "false", cpuLimit: "400"},
	}
	night = &window{
		[]build.Setting{build.Replicas(0), build.SuspendJobs(true)}, []build.Setting{build.Limit("cpu", "0"), build.Disruption("0")},
		state{plainCount: "0", hpaCount: "0", kedaCount: "0", kedaPause: "0", suspended: "true", cpuLimit: "0", budgets: "0"},
	}
)

// schedules give every team one rule.
func (w *window) schedules(when *v1alpha1.Window) []build.Builder {
	return []build.Builder{
		build.ClusterSchedule("teams").Select("Deployment", "CronJob").InNamespacesLabelled("team", "shop").Rule("rule", when, w.set...),
		build.ClusterSchedule("pools").Select("NodePool").Rule("rule", when, w.setPool...),
	}
}

// team is a namespace that is named after the one tool that deploys it.
type team struct{ *framework.Cluster }

// eachTeam ends the test unless every team passes.
func eachTeam(c *framework.Cluster, test func(team)) {
	for _, name := range slices.Sorted(maps.Keys(deployTools)) {
		c.T.Run(name, func(t *testing.T) { test(team{c.For(t).In(name)}) })
	}
	if c.T.Failed() {
		c.T.FailNow()
	}
}

func (c team) deploy(v version) string { return deployTools[c.Namespace](c, v) }

func (c team) ref(f field) string {
	if strings.HasSuffix(f.ref, "/") {
		return f.ref + c.Namespace
	}
	return f.ref
}

// awaitState waits until every team is in a state, and Tidetable has given up the fields that it wrote.
func awaitState(c *framework.Cluster, want state) {
	c.T.Helper()
	for name := range deployTools {
		c := team{c.In(name)}
		for f, value := range want {
			c.Await(c.ref(f), f.template, value)
			c.AwaitDisowned(c.ref(f))
		}
	}
}

// TestDeploysNeverNotice has each tool deploy each kind at each moment of a Schedule's life.
func TestDeploysNeverNotice(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "deployment")
	c.Check(c.InstallCRDs(t.Context(), controlplane.KEDA, controlplane.Karpenter))
	startPod := c.installOnLoopback("")
	operator, v := startPod(), firstVersion
	eachTeam(c.Cluster, func(c team) {
		c.Apply(build.Namespace(c.Namespace).Label("team", "shop"))
		c.deploy(v)
	})

	for _, moment := range []struct {
		name                      string
		prepare                   func(c *framework.Cluster)
		window                    *window
		operatorDown, unscheduled bool
	}{
		{name: "before", prepare: func(c *framework.Cluster) {
			c.Apply(peak.schedules(build.From(time.Now().AddDate(70, 0, 0)))...)
			c.AwaitReady("ClusterSchedule/teams")
			c.AwaitReady("ClusterSchedule/pools")
		}},
		{name: "at the peak", window: peak},
		{name: "asleep", window: night},
		{name: "after"},
		{name: "at the peak with the operator down", window: peak, operatorDown: true},
		{name: "asleep with the operator down", window: night, operatorDown: true},
		{name: "with the Schedule deleted", unscheduled: true, prepare: func(c *framework.Cluster) { c.Kubectl("delete", "clusterschedules", "--all") }},
	} {
		before, w := v, moment.window
		v = version{v.n + 2, w == peak} // what no window holds
		passed := t.Run(moment.name, func(t *testing.T) {
			c := c.For(t)
			if moment.prepare != nil {
				moment.prepare(c)
			}
			if w != nil {
				c.Apply(w.schedules(build.From(time.Now().Add(2 * time.Second)))...)
				awaitState(c, w.held)
			}
			if moment.operatorDown {
				c.Check(operator.Stop())
			}
			eachTeam(c, func(c team) {
				switch {
				case moment.unscheduled:
					for f := range peak.held {
						c.AwaitNoTrace(c.ref(f))
					}
					fallthrough
				case w == nil || moment.operatorDown:
					c.deploy(v)
				default:
					c.deployWhileHeld(w.held, before, v)
				}
			})
			if moment.operatorDown {
				operator = startPod()
			}
			if w != nil {
				awaitState(c, w.held)
				c.Apply(w.schedules(build.Between(longAgo, time.Now().Add(2*time.Second)))...)
			}
			want := v.declared()
			if w == night { // a freeze is written in whole minutes
				delete(want, budgets)
			}
			awaitState(c, want)
		})
		if !passed {
			return
		}
	}
}

func (c team) deployWhileHeld(held state, before, v version) {
	histories := map[field]*framework.History{}
	for f := range held {
		histories[f] = c.Follow(c.ref(f), f.template)
	}
	if c.Namespace == "flux" {
		c.checkNoFluxDrift(before)
		c.deploy(v)
		c.checkNoFluxDrift(v)
	} else {
		framework.Contains(c.T, c.deploy(v), fmt.Sprintf("replicas stays at %s (ClusterSchedule/teams/rule); %d is the original from now on", held[plainCount], v.n))
	}
	for f, history := range histories {
		history.Were(held[f])
	}
}
