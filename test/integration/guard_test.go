package integration

import (
	"testing"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestNothingIsLoweredWhereThatDeletesVolumes(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})
	const db, why = "StatefulSet/web", ".*StatefulSet/web is left as it is: .*whenScaled.*allow-data-loss"
	retaining, deleting := build.StatefulSet("web").Replicas(3).WhenScaled("Retain"), build.StatefulSet("web").Replicas(3).WhenScaled("Delete")
	office := func(set build.Setting) build.Builder { return office(set).Target("StatefulSet", "web") }

	for name, set := range map[string]build.Setting{"asleep": build.Replicas(0), "lowered": build.Max(2), "raised": build.Min(5)} {
		c.run(name, func(c cluster) {
			c.at(12)
			c.Apply(deleting, office(set))
			c.AwaitCondition(officeRef, "Ready", "False Obstructed"+why)
			c.Stays(db, framework.Replicas, "3")
			c.Kubectl("scale", db, "--replicas=4")
			c.Await(framework.Record(db), "{.spec.original}", "replicas=4")
			c.Apply(deleting)
			c.Stays(db, framework.Replicas, "3")
		})
	}

	c.run("a selector goes on with the others", func(c cluster) {
		c.Apply(deleting, web(2), build.Schedule("all").Select("Deployment", "StatefulSet").Default(build.Replicas(0)))
		c.AwaitReplicas("web", 0)
		c.AwaitCondition("Schedule/all", "Warning", "True"+why)
		c.AwaitReady("Schedule/all")
		c.Stays(db, framework.Replicas, "3")
		c.Kubectl("annotate", db, "tidetable.dev/allow-data-loss=true")
		c.Await(db, framework.Replicas, "0")
	})

	c.run("under an HPA", func(c cluster) {
		c.at(12)
		c.Apply(deleting, hpa(3, 8).Scales("StatefulSet", "web"), office(build.Max(2)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed"+why)
		c.Stays(hpaRef, framework.Bounds, "3-8")
	})

	c.run("a deploy that sets the policy at night wakes it", func(c cluster) {
		c.at(12)
		c.Apply(retaining, office(build.Replicas(0)))
		c.Await(db, framework.Replicas, "0")
		c.Apply(deleting)
		c.Await(db, framework.Replicas, "3")
	})

	c.run("a deploy that sets the policy at the peak lowers nothing", func(c cluster) {
		c.at(12)
		c.Apply(retaining, office(build.Replicas(5)))
		c.Await(db, framework.Replicas, "5")
		counts := c.Follow(db, framework.Replicas)
		c.Apply(deleting)
		c.closeOffice()
		c.Delete(officeRef)
		c.operator.stop()
		framework.Contains(c.T, c.Exits(2, "tidetable", "restore"), "StatefulSet/web is still held")
		c.operator.start()
		counts.Were("5")
		c.Kubectl("annotate", db, "tidetable.dev/allow-data-loss=true")
		c.Await(db, framework.Replicas, "3")
		c.AwaitGone(framework.Record(db))
	})
}
