package integration

import (
	"fmt"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// ownKind is a custom kind that the operator may write, with one object, "a".
type ownKind struct {
	cluster
	name string
}

const sizes = "{.spec.size} {.spec.other}"

func (c cluster) newKind(name string, crd *build.CRDBuilder) ownKind {
	c.T.Helper()
	c.ApplyCRD(crd)
	k := ownKind{c, name}
	c.Deploy("helm", k.object(3))
	return k
}

func (k ownKind) ref() string { return k.name + ".v1.example.com/a" }

func (k ownKind) object(size int) *build.CustomBuilder {
	return build.Custom("example.com/v1", k.name, "a").Field("spec.size", size).Field("spec.other", 7)
}

func (k ownKind) described(spec string) framework.YAML {
	return framework.YAML(fmt.Sprintf("{apiVersion: tidetable.dev/v1alpha1, kind: TargetKind, metadata: {name: %s}, spec: {group: example.com, kind: %s, %s}}", strings.ToLower(k.name), k.name, spec))
}

func (k ownKind) forget() { k.Delete("TargetKind/" + strings.ToLower(k.name)) }

// putToSleep holds spec.size at zero.
func (k ownKind) putToSleep() {
	k.T.Helper()
	k.Apply(k.described("count: {field: spec.size}"), build.Schedule("office").Target(k.name, "a").Default(build.Replicas(0)))
	k.Await(k.ref(), sizes, "0 7")
	k.AwaitReady(officeRef)
}

func (k ownKind) record() string {
	key := object.Ref{Namespace: k.Namespace, Name: "a"}
	key.Group, key.Kind = "example.com", k.name
	return "ScheduledTarget/" + ledger.RecordName(key)
}

func TestTargetKinds(t *testing.T) {
	values := "customTargets:"
	for _, kind := range strings.Fields("edited deleted unseen scaled lost restored forged twice guarded gone sharded moved") {
		values += "\n- {group: example.com, resource: " + kind + "s}"
	}
	c := start(t, withWebhook, controlplane.Options{Values: values})
	plain := func(c cluster, name string) ownKind { return c.newKind(name, build.CRD("example.com", name)) }

	c.run("a bad one is refused at apply", func(c cluster) {
		k := ownKind{c, "Bad"}
		const loop = "self.spec.list.all(a, self.spec.list.all(b, self.spec.list.all(c, a != b || b != c)))"
		for spec, want := range map[string]string{
			"count: {field: 'spec..size'}":                                          "spec.count.field",
			"count: {field: status.size}":                                           "spec.count.field",
			"count: {field: spec.size}, ready: 'self.status.up >='":                 "spec.ready",
			"count: {field: spec.size}, guards: [{when: '1 + 1', message: m}]":      "spec.guards[0].when",
			"count: {field: spec.size}, skip: [{when: '" + loop + "', message: m}]": "spec.skip[0].when: its estimated cost",
		} {
			framework.Refused(c.T, c.TryApply(k.described(spec)), want)
		}
	})

	c.run("an edit gives the old field back", func(c cluster) {
		k := plain(c, "Edited")
		k.putToSleep()
		c.Deploy("helm", k.object(4))
		k.Apply(k.described("count: {field: spec.other}"))
		c.Await(k.ref(), sizes, "4 0")
		c.Delete(officeRef)
		c.Await(k.ref(), sizes, "4 7")
		c.AwaitNoTrace(k.ref())
	})

	for name, down := range map[string]bool{"Deleted": false, "Unseen": true} {
		c.run("a deletion releases, "+name, func(c cluster) {
			k := plain(c, name)
			k.putToSleep()
			if down {
				c.operator.stop()
			}
			k.forget()
			c.operator.start()
			c.Await(k.ref(), sizes, "3 7")
			c.AwaitNoTrace(k.ref())
			c.AwaitGone(k.record())
			c.AwaitCondition(officeRef, "Stalled", "True Invalid.*TargetKind")
			k.Apply(k.described("count: {field: spec.size}"))
			c.Await(k.ref(), sizes, "0 7")
			c.Delete(officeRef)
			c.Await(k.ref(), sizes, "3 7")
		})
	}

	c.run("one for a kind that was held through scale", func(c cluster) {
		k := c.newKind("Scaled", build.ScalableCRD("example.com", "Scaled"))
		c.Apply(build.Schedule("office").Target("Scaled", "a").OfAPIVersion("example.com/v1").Default(build.Replicas(0)))
		c.Await(k.ref(), sizes, "0 7")
		history := c.Follow(k.ref(), sizes)
		k.Apply(k.described("count: {field: spec.size, whenAbsent: 1}"))
		c.Await(k.record(), "{.spec.objects[0].fields[*].name} {.spec.original}", "spec.size replicas=3")
		k.forget()
		c.Await(k.record(), "{.spec.objects[0].fields[*].name} {.spec.original}", "replicas replicas=3")
		history.Were("0 7")
		k.Apply(k.described("sleep: {field: spec.other, value: 0}"))
		c.Await(k.ref(), sizes, "3 0")
		c.Delete(officeRef)
		c.Await(k.ref(), sizes, "3 7")
		c.AwaitNoTrace(k.ref())
	})

	c.run("the annotation waits for a TargetKind that is lost with the record", func(c cluster) {
		k := plain(c, "Lost")
		k.putToSleep()
		c.operator.stop()
		c.Delete(k.record())
		k.Apply(k.described("count: {field: spec.other}"))
		c.operator.start()
		c.Await(k.ref(), sizes, "0 0")
		c.Delete(officeRef)
		c.Await(k.ref(), sizes, "0 7")
		c.AwaitGone(k.record())
		c.operator.stop()
		k.forget()
		framework.Contains(c.T, c.Exits(2, "tidetable", "restore"), "Lost/a is still held", "-f")
		c.Exits(0, "tidetable", "restore", "-f", framework.TempFile(c.T, string(k.described("count: {field: spec.size}"))))
		framework.Equal(c.T, "the sizes", c.Get(k.ref(), sizes), "3 7")
		c.AwaitNoTrace(k.ref())
	})

	c.run("restore needs no TargetKind beside a record", func(c cluster) {
		k := plain(c, "Restored")
		k.putToSleep()
		c.operator.stop()
		k.forget()
		c.Exits(0, "tidetable", "restore")
		framework.Equal(c.T, "the sizes", c.Get(k.ref(), sizes), "3 7")
		c.AwaitNoTrace(k.ref())
	})

	c.run("a forged annotation writes no other field", func(c cluster) {
		k := plain(c, "Forged")
		k.putToSleep()
		c.operator.stop()
		c.Kubectl("annotate", "--overwrite", "--field-manager=tidetable", "forgeds/a", `tidetable.dev/originals={"object":"Forged/a","fields":{"spec.size":{"original":3,"held":[0]},"spec.other":{"original":1,"held":[7]}}}`)
		c.Delete(officeRef)
		c.operator.start()
		c.AwaitGone(k.record())
		c.Stays(k.ref(), sizes, "3 7")
	})

	c.run("a version that is not served releases", func(c cluster) {
		k := plain(c, "Moved")
		k.putToSleep()
		k.Apply(k.described("versions: [v2], count: {field: spec.size}"))
		c.AwaitCondition("TargetKind/moved", "Stalled", "True KindUnavailable: Moved is served as v1, not as v2")
		c.Await(k.ref(), sizes, "3 7")
	})

	c.run("two for one kind change nothing", func(c cluster) {
		k := plain(c, "Twice")
		k.putToSleep()
		second := k.described("count: {field: spec.other}").Manifest()
		second.SetName("second")
		c.Check(c.ApplyObjects(c.T.Context(), second))
		c.AwaitCondition("TargetKind/twice", "Stalled", "True Invalid.*both describe")
		c.AwaitCondition(officeRef, "Stalled", "True KindUnavailable.*both describe")
		c.Delete(officeRef)
		c.Stays(k.ref(), sizes, "0 7")
		c.Delete("TargetKind/second")
		c.Await(k.ref(), sizes, "3 7")
	})

	c.run("guards", func(c cluster) {
		k := plain(c, "Guarded")
		c.Apply(k.described("count: {field: spec.size}, guards: [{when: self.status.busy, message: it is busy}]"), build.Schedule("office").Target("Guarded", "a").Default(build.Replicas(0)))
		c.AwaitCondition(officeRef, "Ready", "False Obstructed.*it is busy .assumed, since the test failed")
		c.Stays(k.ref(), sizes, "3 7")
		c.Patch(k.ref(), `{"status":{"busy":false}}`)
		c.Await(k.ref(), sizes, "0 7")
		history := c.Follow(k.ref(), sizes)
		c.Patch(k.ref(), `{"status":null}`) // as a controller might for an object with no pods
		c.Deploy("helm", k.object(4))
		c.Stays(k.ref(), sizes, "0 7")
		history.Were("0 7")
		c.Delete(officeRef)
		c.Await(k.ref(), sizes, "4 7")
	})

	c.run("a CRD that goes while held stalls no other kind", func(c cluster) {
		k := plain(c, "Gone")
		k.putToSleep()
		c.Kubectl("delete", "crd", "gones.example.com")
		c.AwaitCondition(officeRef, "Stalled", "True KindNotInstalled")
		c.Apply(web(2), schedule("web").Rule("day", build.During("06:30-17:00"), build.Min(10)))
		c.at(6.5)
		c.AwaitReplicas("web", 10)

		c.ApplyCRD(build.CRD("example.com", "Gone"))
		c.Apply(k.object(0)) // as from a backup without its annotation
		c.AwaitReady(officeRef)
		c.Delete(officeRef)
		c.Await(k.ref(), sizes, "3 7")
	})

	c.run("under an HPA that moves another field", func(c cluster) {
		k := c.newKind("Sharded", build.ScalableCRD("example.com", "Sharded"))
		autoscaler := hpa(2, 8).With(func(h *autoscalingv2.HorizontalPodAutoscaler) {
			h.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "example.com/v1", Kind: "Sharded", Name: "a"}
		})
		c.Apply(k.described("count: {field: spec.other}"), autoscaler, build.Schedule("office").Target("Sharded", "a").Default(build.Replicas(0)).Rule("day", officeHours, build.Min(5), build.Max(9)))
		c.Await(k.ref(), sizes, "3 0")
		c.at(9)
		c.Await(hpaRef, framework.Bounds, "5-9")
		c.Await(k.ref(), sizes, "3 7")
	})
}

func TestNothingIsSkippedInSilence(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	const all, listed = "Schedule/all", `{.status.skipped.count}: {range .status.skipped.objects[*]}{.object} {.reason}; {end}`
	owner := metav1.OwnerReference{APIVersion: "monitoring.coreos.com/v1", Kind: "Prometheus", Name: "main", UID: "1"}
	c.Apply(web(2), build.Schedule("all").Select("*").Default(build.Replicas(0)))
	c.AwaitReplicas("web", 0)
	c.AwaitReady(all)
	c.Apply(build.StatefulSet("prometheus-main").ControlledBy(owner), build.StatefulSet("cache").WhenScaled("Delete"), build.Deployment("vpn").Label("tidetable.dev/exclude", "true"))
	c.Await(all, listed, "3: default/StatefulSet/cache Guarded; default/StatefulSet/prometheus-main Owned; default/Deployment/vpn Excluded; ")
	c.AwaitCondition(all, "Ready", "True Scheduled.*status.skipped")
	for name, why := range map[string]string{
		"sts/prometheus-main": "Prometheus/main owns it; schedule that instead", "sts/cache": "whenScaled is Delete", "deploy/vpn": "it has the label tidetable.dev/exclude",
	} {
		framework.Contains(t, c.Get(all, "{.status.skipped.objects}"), why)
		framework.Contains(t, c.Exits(0, "tidetable", "explain", name), why)
	}

	c.Delete("StatefulSet/prometheus-main")
	c.Await(all, "{.status.skipped.count}", "2")
	c.Kubectl("label", "namespace", "default", "tidetable.dev/exclude=true")
	c.Await(all, listed, "3: default/Deployment/vpn Excluded; default/Deployment/web Excluded; default/StatefulSet/cache Excluded; ")
}
