//go:build e2e

package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/peers"
)

const evenSplit = `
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

const federatedHPA = `
apiVersion: autoscaling.karmada.io/v1alpha1
kind: FederatedHPA
metadata: {name: api}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  minReplicas: %d
  maxReplicas: %d
`

// federation is Karmada with two members, which share every Deployment 1:1.
type federation struct {
	karmada *controlplane.ControlPlane
	members []*controlplane.ControlPlane
}

func startFederation(t *testing.T, schedulerArgs ...string) federation {
	// Karmada's own control plane collects garbage too: that is how a Work follows its binding.
	f := federation{karmada: controlplane.New(t, controlplane.Options{Controllers: []string{"garbagecollector"}})}
	for range 2 {
		f.members = append(f.members, controlplane.New(t, controlplane.Options{Bare: true}))
	}
	must(t, peers.StartKarmada(t.Context(), f.karmada, f.members, schedulerArgs...))
	must(t, f.karmada.Apply(t.Context(), evenSplit))
	return f
}

// deploy creates a Deployment with two replicas, and returns a reading of the members' shares, the smaller first:
// which member gets an odd replica depends on the Deployment's UID.
func (f federation) deploy(t *testing.T, name string) reading {
	t.Helper()
	must(t, f.karmada.Apply(t.Context(), controlplane.Deployment("default", name, 2)))
	shares := reading(func() (string, error) {
		first, err1 := replicas(t, f.members[0], name)()
		second, err2 := replicas(t, f.members[1], name)()
		return min(first, second) + " " + max(first, second), errors.Join(err1, err2)
	})
	shares.becomes(t, "1 1")
	return shares
}

func (f federation) sleepAndWake(t *testing.T, asleep string) {
	shares := f.deploy(t, "night")
	schedule(t, f.karmada, "night", "{name: sleep, set: {replicas: 0}}")
	replicas(t, f.karmada, "night").becomes(t, "0")
	shares.becomes(t, asleep)
	unschedule(t, f.karmada, "night")
	shares.becomes(t, "1 1")
}

func TestKarmada(t *testing.T) {
	f := startFederation(t)
	startOperator(t, f.karmada)

	t.Run("an at rule takes 2 to 5, and the members get 3 and 2", func(t *testing.T) {
		shares := f.deploy(t, "shop")
		edge := time.Now().UTC().Add(75 * time.Second).Truncate(time.Minute)
		const rule, daily = "{name: %s, when: {at: %q}, set: {replicas: %d}}", "4 15 * * *"
		schedule(t, f.karmada, "shop",
			fmt.Sprintf(rule, "quiet", edge.Add(-time.Hour).Format(daily), 2),
			fmt.Sprintf(rule, "busy", edge.Format(daily), 5))
		shares.becomes(t, "2 3")

		// A Tidetable in a member knows the copy by this label, and then heeds no annotation on it.
		read(t, f.members[0], "apps/v1", "Deployment", "shop", "metadata>labels>karmada.io/managed").becomes(t, "true")
		read(t, f.karmada, "apps/v1", "Deployment", "shop", "metadata>labels>karmada.io/managed").becomes(t, absent)

		change := latestSuccess(t, f.karmada, "shop", "busy")
		if !change.ScheduledTime.Time.Equal(edge) || change.ActualTime.Time.Before(edge) || change.Values != "replicas=5" {
			t.Errorf("history = %+v, want replicas=5 scheduled for %s and written no earlier", change, edge)
		}
		t.Logf("scheduled for %s, written %s later", edge, change.ActualTime.Sub(edge))
	})

	t.Run("a count of zero deletes the members' Deployments", func(t *testing.T) {
		f.sleepAndWake(t, gone+" "+gone)
	})

	t.Run("FederatedHPA bounds pass Karmada's webhook", func(t *testing.T) {
		shares := f.deploy(t, "api")
		if err := f.karmada.Apply(t.Context(), fmt.Sprintf(federatedHPA, 8, 6)); err == nil || !strings.Contains(err.Error(), "denied the request") {
			t.Fatalf("min above max: got %v, want the webhook's refusal", err)
		}
		must(t, f.karmada.Apply(t.Context(), fmt.Sprintf(federatedHPA, 2, 6)))
		bounds := read(t, f.karmada, "autoscaling.karmada.io/v1alpha1", "FederatedHPA", "api", "spec>minReplicas", "spec>maxReplicas")

		schedule(t, f.karmada, "api", "{name: now, set: {min: 8}}")
		bounds.becomes(t, "8 8")
		shares.becomes(t, "4 4")

		schedule(t, f.karmada, "api", "{name: now, set: {min: 0, max: 9}}")
		bounds.becomes(t, "1 9") // the webhook allows no lower min

		schedule(t, f.karmada, "api", "{name: now, set: {replicas: 0}}")
		shares.becomes(t, gone+" "+gone)

		unschedule(t, f.karmada, "api")
		bounds.becomes(t, "2 6")
		shares.becomes(t, "1 1")
	})
}

func TestKarmadaKeepsEmptyWorkloadsWhenAsked(t *testing.T) {
	f := startFederation(t, "--enable-empty-workload-propagation")
	startOperator(t, f.karmada)
	f.sleepAndWake(t, "0 0")
}

func latestSuccess(t *testing.T, c *controlplane.ControlPlane, name, rule string) (change v1alpha1.Change) {
	t.Helper()
	controlplane.Eventually(t, func() error {
		var s v1alpha1.Schedule
		must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: name}, &s))
		i := slices.IndexFunc(s.Status.Rules, func(r v1alpha1.RuleStatus) bool { return r.Name == rule && len(r.Successes) > 0 })
		if i < 0 {
			return fmt.Errorf("no success of %s in %+v", rule, s.Status)
		}
		change = s.Status.Rules[i].Successes[0]
		return nil
	})
	return change
}
