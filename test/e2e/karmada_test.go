//go:build e2e

package e2e_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

const evenSplit framework.YAML = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: even}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment}
  placement:
    clusterAffinity: {clusterNames: [member1, member2]}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - {targetCluster: {clusterNames: [member1]}, weight: 1}
        - {targetCluster: {clusterNames: [member2]}, weight: 1}
`

// federation is Karmada with two members, which share every Deployment 1:1, and an operator.
type federation struct {
	*framework.Cluster
	members []*framework.Cluster
}

func startFederation(t *testing.T, schedulerArgs ...string) federation {
	// Karmada's own control plane collects garbage too: that is how a Work follows its binding.
	c := framework.Start(t, controlplane.Options{Controllers: []string{"garbagecollector"}})
	first, second := framework.Start(t, controlplane.Options{Bare: true}), framework.Start(t, controlplane.Options{Bare: true})
	c.Check(peers.StartKarmada(t.Context(), c.ControlPlane, []*controlplane.ControlPlane{first.ControlPlane, second.ControlPlane}, schedulerArgs...))
	c.Apply(evenSplit)
	c.StartOperator()
	return federation{c, []*framework.Cluster{first, second}}
}

func (f federation) run(name string, test func(federation)) {
	f.T.Run(name, func(t *testing.T) { test(federation{f.For(t), f.members}) })
}

// awaitShares waits for the members' counts, or "gone", the smaller first: which member gets an odd replica depends on the Deployment's UID.
func (f federation) awaitShares(deployment string, want ...string) {
	f.T.Helper()
	f.Eventually(func() error {
		var got []string
		for _, member := range f.members {
			count, err := member.TryGet("Deployment/"+deployment, framework.Replicas)
			if apierrors.IsNotFound(err) {
				count = "gone"
			} else if err != nil {
				return err
			}
			got = append(got, count)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("the shares of %s are %q, want %q", deployment, got, want)
		}
		return nil
	})
}

func (f federation) deploy(name string) {
	f.T.Helper()
	f.Apply(build.Deployment(name).Replicas(2))
	f.awaitShares(name, "1", "1")
}

func (f federation) sleepAndWake(shareAsleep string) {
	f.deploy("night")
	f.Apply(schedule("night").Rule("sleep", build.Always, build.Replicas(0)))
	f.AwaitReplicas("night", 0)
	f.awaitShares("night", shareAsleep, shareAsleep)
	f.Delete("Schedule/night")
	f.awaitShares("night", "1", "1")
}

func TestKarmada(t *testing.T) {
	f := startFederation(t)

	f.run("an at rule takes 2 to 5, and the members get 3 and 2", func(f federation) {
		f.deploy("shop")
		edge := time.Now().UTC().Add(75 * time.Second).Truncate(time.Minute)
		daily := func(at time.Time) *v1alpha1.Window { return build.When(v1alpha1.Span{At: at.Format("4 15 * * *")}) }
		f.Apply(schedule("shop").Rule("quiet", daily(edge.Add(-time.Hour)), build.Replicas(2)).Rule("busy", daily(edge), build.Replicas(5)))
		f.awaitShares("shop", "2", "3")

		// A Tidetable in a member knows the copy by this label, and then heeds no annotation on it.
		const managed = `{.metadata.labels.karmada\.io/managed}`
		f.members[0].For(f.T).Await("Deployment/shop", managed, "true")
		f.Await("Deployment/shop", managed, "")

		change := framework.AwaitThat(f.Cluster, "Schedule/shop", func(s *v1alpha1.Schedule) bool {
			return len(s.Status.Rules) == 2 && len(s.Status.Rules[1].Successes) > 0
		}).Status.Rules[1].Successes[0]
		if !change.ScheduledTime.Time.Equal(edge) || change.ActualTime.Time.Before(edge) || change.Values != "replicas=5" {
			f.T.Errorf("history = %+v, want replicas=5 scheduled for %s and written no earlier", change, edge)
		}
		f.T.Logf("scheduled for %s, written %s later", edge, change.ActualTime.Sub(edge))
	})

	f.run("a count of zero deletes the members' Deployments", func(f federation) { f.sleepAndWake("gone") })

	f.run("FederatedHPA bounds pass Karmada's webhook", func(f federation) {
		hold := func(set ...build.Setting) { f.Apply(schedule("api").Rule("now", build.Always, set...)) }
		f.deploy("api")
		framework.Refused(f.T, f.TryApply(build.FederatedHPA("api").Min(8).Max(6)), "denied the request")
		f.Apply(build.FederatedHPA("api").Min(2).Max(6))

		hold(build.Min(8))
		f.Await("FederatedHPA/api", framework.Bounds, "8-8")
		f.awaitShares("api", "4", "4")

		hold(build.Min(0), build.Max(9))
		f.Await("FederatedHPA/api", framework.Bounds, "1-9") // the webhook allows no lower min

		hold(build.Replicas(0))
		f.awaitShares("api", "gone", "gone")

		f.Delete("Schedule/api")
		f.Await("FederatedHPA/api", framework.Bounds, "2-6")
		f.awaitShares("api", "1", "1")
	})
}

func TestKarmadaKeepsEmptyWorkloadsWhenAsked(t *testing.T) {
	startFederation(t, "--enable-empty-workload-propagation").sleepAndWake("0")
}
