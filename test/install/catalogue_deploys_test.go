package install

import (
	"fmt"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func daemonSet(nodeSelector map[string]string) build.Builder {
	spec := build.Deployment("agent").Obj().Spec
	spec.Template.Spec.NodeSelector = nodeSelector
	return build.Custom("apps/v1", "DaemonSet", "agent").Field("spec.selector", spec.Selector).Field("spec.template", spec.Template)
}

// testDeploysThatChangeMore deploys, to objects that are asleep, changes that bear on the fields by which they sleep.
func testDeploysThatChangeMore(c *framework.Cluster) {
	const agent, selector = "DaemonSet.v1.apps/agent", "{.spec.template.spec.nodeSelector}"
	const pdb, budget = "PodDisruptionBudget.v1.policy/web", "{.spec.minAvailable}/{.spec.maxUnavailable}"
	const service, exposed = "Service.v1./web", "{.spec.type} {.spec.externalTrafficPolicy}"
	disruptionBudget := func(field string) build.Builder {
		return build.Custom("policy/v1", "PodDisruptionBudget", "web").Field("spec."+field, 2)
	}
	balancer := func(port map[string]int) build.Builder {
		return build.Custom("v1", "Service", "web").Annotation("tidetable.dev/allow-data-loss", "true").
			Field("spec.type", "LoadBalancer").Field("spec.externalTrafficPolicy", "Local").Field("spec.ports", []map[string]int{port})
	}
	c.Deploy("helm", daemonSet(map[string]string{"os": "linux"}), disruptionBudget("minAvailable"), balancer(map[string]int{"port": 80}),
		build.Schedule("night").Select("DaemonSet", "PodDisruptionBudget", "Service").Default(build.Replicas(0)))
	await := func(nodes, allowed, exposure string) {
		c.T.Helper()
		c.Await(agent, selector, nodes)
		c.Await(pdb, budget, allowed)
		c.Await(service, exposed, exposure)
		for _, ref := range []string{agent, pdb, service} {
			c.AwaitDisowned(ref)
		}
	}
	await(`{"os":"linux","tidetable.dev/asleep":"true"}`, "0/", "ClusterIP ")

	// The nodeSelector is an atomic map, and a budget's two fields exclude each other.
	asleep := c.Follow(agent, `{.spec.template.spec.nodeSelector.tidetable\.dev/asleep}`)
	c.Deploy("helm", daemonSet(map[string]string{"arch": "arm64"}), disruptionBudget("maxUnavailable"), balancer(map[string]int{"port": 443}))
	await(`{"arch":"arm64","tidetable.dev/asleep":"true"}`, "/100%", "ClusterIP ")
	asleep.Were("true")

	// A Service that is asleep cannot have a node port.
	c.Deploy("helm", balancer(map[string]int{"port": 443, "nodePort": 30443}))
	c.Await("Schedule/night", "{.status.skipped.objects[*].reason}", "Unsupported")
	c.Delete("Schedule/night")
	await(`{"arch":"arm64"}`, "/2", "LoadBalancer Local")
	c.AwaitNoTrace(agent)
	c.Deploy("helm", daemonSet(nil))
	framework.Equal(c.T, "a nodeSelector that was dropped from the manifest", c.Get(agent, selector), "")
}

// testWithdrawals takes out of a manifest what a sleeping object does not show. It must not come back on waking.
func testWithdrawals(c *framework.Cluster) {
	const state = "{.spec.type} {.spec.loadBalancerSourceRanges}"
	service := func(name string, spec map[string]any) build.Builder {
		return build.Custom("v1", "Service", name).Annotation("service.beta.kubernetes.io/azure-pip-name", name).Label("fields", fmt.Sprint(len(spec))).
			Field("spec", lo.Assign(spec, map[string]any{"ports": []map[string]int{{"port": 80}}}))
	}
	public := map[string]any{"type": "LoadBalancer", "loadBalancerSourceRanges": []string{"10.0.0.0/8"}}
	tools := map[string]func(o build.Builder){
		"server": func(o build.Builder) { c.Deploy("helm", o) },
		"client": func(o build.Builder) { c.KubectlOn(o, "apply") },
		"replace": func(o build.Builder) {
			c.KubectlOn(o, lo.Ternary(o.Manifest().GetLabels()["fields"] == "2", "create", "replace"))
		},
		"helm": func(o build.Builder) {
			c.Exits(0, "helm", "upgrade", "--install", o.Manifest().GetName(), chartOf(c.T, o), "--server-side=false")
		},
	}
	changes := []struct {
		spec map[string]any
		want string
	}{{nil, "ClusterIP "}, {map[string]any{"type": "ClusterIP"}, "ClusterIP "}, {map[string]any{"type": "NodePort"}, "NodePort "}, {map[string]any{"type": "LoadBalancer"}, "LoadBalancer "}}
	each := func(do func(name, ref string, deploy func(build.Builder), change int)) {
		for tool, deploy := range tools {
			for i := range changes {
				name := fmt.Sprint(tool, "-", i)
				do(name, "Service.v1./"+name, deploy, i)
			}
		}
	}
	each(func(name, _ string, deploy func(build.Builder), _ int) { deploy(service(name, public)) })
	const buffer = "CapacityBuffer.v1beta1.autoscaling.x-k8s.io/room"
	room := func() *build.CustomBuilder {
		return build.Custom("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer", "room").Field("spec.podTemplateRef.name", "web").Field("spec.limits.cpu", "8")
	}
	c.Deploy("helm", room().Field("spec.replicas", 4), build.Schedule("night").Select("Service", "CapacityBuffer").Default(build.Replicas(0)))
	each(func(name, ref string, deploy func(build.Builder), i int) {
		c.Await(ref, state, "ClusterIP ")
		c.AwaitDisowned(ref)
		deploy(service(name, changes[i].spec))
	})
	c.Await(buffer, framework.Replicas, "0")
	c.AwaitDisowned(buffer)
	c.Deploy("helm", room())

	c.Delete("Schedule/night")
	each(func(_, ref string, _ func(build.Builder), i int) {
		c.AwaitNoTrace(ref)
		framework.Equal(c.T, ref, c.Get(ref, state), changes[i].want)
	})
	c.AwaitNoTrace(buffer)
	framework.Equal(c.T, "a count that was dropped", c.Get(buffer, framework.Replicas), "")
}
