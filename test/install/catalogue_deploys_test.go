package install

import (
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
