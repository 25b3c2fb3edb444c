//go:build e2e

package e2e_test

import (
	"path/filepath"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

func TestKarpenter(t *testing.T) {
	const nodes, open = 50, 10 // the pool's own 20%
	c, ctx := framework.Start(t, controlplane.Options{}), t.Context()
	karpenter := framework.Must(peers.Karpenter.Build(ctx))(t)
	c.Check(c.InstallCRDFiles(ctx, filepath.Join(karpenter.Source, "pkg", "apis", "crds", "karpenter.sh_nodepools.yaml")))
	c.Apply(build.NodePool("general").Budgets(build.Budget{Nodes: "20%"}))

	// A pass below means something only if Karpenter does refuse what it cannot read.
	_, err := peers.AskKarpenter(ctx, `{"spec": {"disruption": {"budgets": [{"nodes": "0", "schedule": "0 0 * * sat-sun", "duration": "1h"}]}}}`, nodes, []time.Time{time.Now()})
	framework.Refused(t, err, "sat-sun")

	kolkata := time.FixedZone("Kolkata", 5*3600+1800)
	launch := time.Now().In(kolkata).AddDate(0, 0, 2)
	for launch.Weekday() != time.Wednesday {
		launch = launch.AddDate(0, 0, 1)
	}
	planned := func(at time.Time) peers.Allowed {
		switch local := at.In(kolkata); {
		case local.Weekday() == time.Saturday || local.Weekday() == time.Sunday || local.Hour() < 9 || local.Hour() >= 17:
			return peers.Allowed{}
		case local.YearDay() == launch.YearDay():
			return peers.Allowed{Empty: open, Underutilized: open}
		default:
			return peers.Allowed{Drifted: open, Empty: open, Underutilized: open}
		}
	}

	operator := c.StartOperator()
	// Disruption is allowed only in Kolkata's office hours, and drift not on one day.
	c.Apply(build.ClusterSchedule("office-hours").Target("NodePool", "general").TimeZone("Asia/Kolkata").
		Rule("closed", build.When(v1alpha1.Span{During: "Mon-Fri 09:00-17:00", Invert: true}), build.Disruption("0")).
		Rule("launch", build.When(v1alpha1.Span{Dates: []string{launch.Format(time.DateOnly)}}), build.Disruption("0", "Drifted")))
	c.AwaitReady("ClusterSchedule/office-hours")
	s := framework.Read[v1alpha1.ClusterSchedule](c, "ClusterSchedule/office-hours")
	if s.Status.Horizon == nil || time.Until(s.Status.Horizon.Time) < 14*24*time.Hour {
		t.Fatalf("horizon = %v, want at least 14 days ahead", s.Status.Horizon)
	}
	horizon := s.Status.Horizon.Time
	c.Check(operator.Stop()) // from here on, only what was written counts

	var instants []time.Time // both sides of every half hour, which includes every edge
	for at := time.Now().Truncate(30 * time.Minute).Add(time.Hour); at.Before(horizon.AddDate(0, 0, 14)); at = at.Add(30 * time.Minute) {
		instants = append(instants, at.Add(-time.Second), at)
	}
	for i, got := range framework.Must(peers.AskKarpenter(ctx, c.Kubectl("get", "nodepool/general", "-o=json"), nodes, instants))(t) {
		var want peers.Allowed // past the horizon the strictest value holds
		if instants[i].Before(horizon) {
			want = planned(instants[i])
		}
		if got != want {
			t.Fatalf("at %s Karpenter allows %+v, want %+v (horizon %s)", instants[i].In(kolkata), got, want, horizon.In(kolkata))
		}
	}
	t.Logf("Karpenter agrees at %d instants; the horizon is %.0f days ahead", len(instants), time.Until(horizon).Hours()/24)

	c.Delete("ClusterSchedule/office-hours")
	c.StartOperator()
	c.Await("NodePool/general", "{.spec.disruption.budgets}", `[{"nodes":"20%"}]`)

	t.Log("a static pool gets its count and its budgets, and no limit that its CRD refuses")
	static := func() *build.NodePoolBuilder { return build.NodePool("static").Field("spec.replicas", 2) }
	framework.Refused(t, c.TryApply(static().CPULimit(8)), "limits.nodes")
	c.Apply(static(), build.ClusterSchedule("static").Target("NodePool", "static").Default(build.Replicas(5), build.Limit("cpu", "8"), build.Disruption("0")))
	c.Await("NodePool/static", "{.spec.replicas} {.spec.limits} {.spec.disruption.budgets[*].nodes}", "5  0")
}
