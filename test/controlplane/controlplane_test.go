package controlplane_test

import (
	"errors"
	"slices"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestControlPlane(t *testing.T) {
	cluster, ctx := framework.Start(t, controlplane.Options{Audit: true}), t.Context()
	run := func(name string, test func(*testing.T, *framework.Cluster)) {
		t.Run(name, func(t *testing.T) { test(t, cluster.For(t)) })
	}

	run("the audit log has a write", func(t *testing.T, c *framework.Cluster) {
		audit := framework.Must(c.OpenAudit())(t)
		c.Check(c.User.Apply(ctx, "# nothing\n"+framework.Text(build.Deployment("shop"))))
		c.Eventually(func() error {
			if !slices.ContainsFunc(framework.Must(audit.Read())(t), func(r controlplane.Request) bool {
				return r.Wrote() && r.User.Username == c.Name && r.Object.Name == "shop" && r.Finished.After(r.Received)
			}) {
				return errors.New("not recorded")
			}
			return nil
		})
	})

	run("data outlives a restart", func(t *testing.T, c *framework.Cluster) {
		c.Apply(build.Deployment("kept").Replicas(3))
		c.Check(c.RestartAPIServer(ctx))
		framework.Equal(t, "replicas", c.Kubectl("get", "deployment/kept", "-o=jsonpath="+framework.Replicas), "3")
	})

	run("a stand-in has the real default", func(t *testing.T, c *framework.Cluster) {
		c.Check(c.InstallCRDFiles(ctx, "standins"))
		c.Apply(build.Custom("karpenter.sh/v1", "NodePool", "general").Field("spec.weight", 1))
		framework.Equal(t, "budgets", c.Get("NodePool/general", "{.spec.disruption.budgets[*].nodes}"), "10%")
		c.Check(c.InstallCRDs(ctx, controlplane.KEDA, controlplane.Karpenter, controlplane.Karmada))
	})

	run("a new user may do nothing", func(t *testing.T, c *framework.Cluster) {
		framework.Refused(t, framework.Must(c.NewUser("ada"))(t).Client.List(ctx, &v1alpha1.ScheduleList{}), "forbidden")
	})

	run("the operator has only the shipped roles", func(t *testing.T, c *framework.Cluster) {
		c.Check(c.Operator().Client.List(ctx, &v1alpha1.ScheduleList{}))
		framework.Refused(t, c.Operator().ApplyObjects(ctx, build.Deployment("other").Manifest()), "forbidden")
	})

	run("a process that ends is reported with its log", func(t *testing.T, c *framework.Cluster) {
		p := framework.Must(c.Run("sh", "-c", "echo no such flag; exit 3"))(t)
		framework.Refused(t, p.Await(ctx, func() error { return errors.New("not ready") }), "exit status 3", "no such flag")
	})
}
