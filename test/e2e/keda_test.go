//go:build e2e

package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

// TestKEDA leaves KEDA and the HPA controller at their defaults. Patience is shorter than their 300 s of stabilization
// and cooldown, so a floor that leaves here was held by neither.
func TestKEDA(t *testing.T) {
	if !peers.Isolated() {
		err := peers.Isolate(t.Context(), []peers.Tool{peers.KEDA}, t.Output(), t.Output(), "-test.run=^TestKEDA$", "-test.v")
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		}
		framework.Check(t, err)
		return
	}
	c := framework.Start(t, controlplane.Options{Audit: true, Controllers: []string{"horizontalpodautoscaling", "deployment", "replicaset"}})
	framework.Must(peers.StartKEDA(t.Context(), c.ControlPlane, peers.KEDASettings{}))(t)
	const fields, hpa = framework.KEDABounds + " " + framework.KEDAPause, "HorizontalPodAutoscaler/keda-hpa-"
	hour := (time.Now().UTC().Hour() + 12) % 24 // so that the trigger stays idle
	idle := map[string]string{"timezone": "UTC", "start": fmt.Sprintf("0 %d * * *", hour), "end": fmt.Sprintf("30 %d * * *", hour), "desiredReplicas": "3"}
	for _, name := range []string{"shop", "night"} {
		c.Apply(build.Deployment(name).Replicas(1), build.ScaledObject(name).Min(1).Trigger("cron", idle))
		c.Await(hpa+name, framework.Bounds, "1-100")
		c.Await(hpa+name, `{.status.conditions[?(@.type=="ScalingActive")].status}`, "True") // its metric comes through KEDA's adapter
	}
	c.Check(peers.StartKEDAWebhook(t.Context(), c.ControlPlane))
	c.StartOperator()

	t.Run("a floor arrives and leaves on time", func(t *testing.T) {
		c := c.For(t)
		w := newWindow(c, "shop", build.Min(5))
		w.open(func() {
			c.Await("ScaledObject/shop", fields, "5- ")
			c.AwaitReplicas("shop", 5)
			c.Await(hpa+"shop", framework.Bounds, "5-100")
		})
		w.close(func() {
			c.Await("ScaledObject/shop", fields, "1- ")
			c.Await(hpa+"shop", framework.Bounds, "1-100")
			c.AwaitReplicas("shop", 1)
		})
	})

	t.Run("sleep and wake", func(t *testing.T) {
		c := c.For(t)
		w := newWindow(c, "night", build.Replicas(0))
		w.open(func() {
			c.Await("ScaledObject/night", fields, "1- 0")
			c.AwaitReplicas("night", 0)
			c.AwaitGone(hpa + "night")
		})
		w.close(func() {
			c.Await("ScaledObject/night", fields, "1- ")
			c.AwaitReplicas("night", 1)
			c.Await(hpa+"night", framework.Bounds, "1-100")
		})
	})

	t.Run("a kind in lower case", func(t *testing.T) {
		c := c.For(t)
		c.Apply(build.Deployment("lower").Replicas(1), build.ScaledObject("lower").Min(2).Trigger("cron", idle).Field("spec.scaleTargetRef.kind", "deployment"))
		c.AwaitReplicas("lower", 2) // KEDA's doing
		c.Apply(schedule("lower").Default(build.Min(5)))
		c.Await(hpa+"lower", framework.Bounds, "5-100")
		c.AwaitReady("Schedule/lower")
	})

	t.Run("bounds that the webhook refuses are not written", func(t *testing.T) {
		c := c.For(t)
		cpu := func() *build.ScaledObjectBuilder {
			return build.ScaledObject("cpu").Field("spec.triggers", []map[string]any{{"type": "cpu", "metricType": "Utilization", "metadata": map[string]string{"value": "50"}}})
		}
		idling := func() *build.ScaledObjectBuilder {
			return build.ScaledObject("idling").Trigger("cron", idle).Field("spec.idleReplicaCount", 2)
		}
		c.Apply(build.Deployment("cpu"), build.Deployment("idling"))
		c.Eventually(func() error { // until the webhook is in force
			if err := c.TryApply(cpu().Min(0)); !strings.Contains(fmt.Sprint(err), "only cpu/memory triggers") {
				return errors.Join(errors.New("KEDA takes a min of 0"), err)
			}
			return nil
		})
		framework.Refused(t, c.TryApply(idling().Min(2)), "IdleReplicaCount")
		c.Apply(cpu().Min(4), idling().Min(4), schedule("cpu").Default(build.Min(0)), schedule("idling").Default(build.Min(1)))
		c.Await("ScaledObject/cpu", fields, "1- ")
		c.Await("ScaledObject/idling", fields, "3- ")
		c.AwaitCondition("Schedule/cpu", "Warning", "True .*KEDA refuses less")
	})

	t.Run("a paused direction", func(t *testing.T) {
		c := c.For(t)
		for name, set := range map[string]build.Setting{"out": build.Min(5), "in": build.Max(1)} {
			c.Apply(build.Deployment(name).Replicas(3), build.ScaledObject(name).Min(3).Trigger("cron", idle).Annotation("autoscaling.keda.sh/paused-scale-"+name, "true"))
			c.Await(hpa+name, framework.Bounds, "3-100")
			c.Apply(schedule(name).Default(set))
			c.AwaitCondition("Schedule/"+name, "Ready", "False Obstructed.*paused-scale-"+name)
			c.Stays("Deployment/"+name, framework.Replicas, "3")
		}
		// Bounds move the count even so, which is why the operator leaves them.
		c.Patch("ScaledObject/out", `{"spec":{"minReplicaCount":4}}`)
		c.AwaitReplicas("out", 4)
	})
}

// window is a one-off rule whose end is set only once its start has been seen, so that no machine is too slow for it.
type window struct {
	*framework.Cluster
	audit *controlplane.Audit
	name  string
	set   build.Setting
	from  time.Time
}

func newWindow(c *framework.Cluster, name string, set build.Setting) *window {
	return &window{c, framework.Must(c.OpenAudit())(c.T), name, set, soon()}
}

func soon() time.Time { return time.Now().Add(6 * time.Second).Truncate(time.Second) }

func (w *window) open(await func()) { w.cross(w.from, w.from.Add(time.Hour), await) }

func (w *window) close(await func()) {
	until := soon()
	w.cross(until, until, await)
}

// cross checks that the operator wrote the ScaledObject, that the workload did not change early, and that KEDA's HPA was left to KEDA.
func (w *window) cross(edge, until time.Time, await func()) {
	t := w.T
	w.Apply(schedule(w.name).Rule("window", build.Between(w.from, until), w.set))
	w.AwaitReady("Schedule/" + w.name)
	annotated := time.Now()
	await()

	requests := slices.DeleteFunc(framework.Must(w.audit.Read())(t), func(r controlplane.Request) bool { return !r.Wrote() })
	wroteScaledObject := false
	for _, r := range requests {
		ours := r.User.Username == w.Operator().Name
		bounds, count := ours && r.Object.Resource == "scaledobjects", r.Object.Subresource == "scale"
		writer := r.UserAgent
		if ours {
			writer = "the operator"
		}
		switch {
		case ours && r.Object.Resource == "horizontalpodautoscalers":
			t.Errorf("the operator wrote KEDA's HPA: %s", r.URI)
		case r.Object.Name != w.name || !bounds && !count:
		case bounds && r.Received.Before(annotated) && r.Received.Before(edge): // its annotation
		case r.Received.Before(edge):
			t.Errorf("%s was written %s early by %s", r.URI, edge.Sub(r.Received), writer)
		default:
			wroteScaledObject = wroteScaledObject || bounds
			t.Logf("%s written %s after the edge by %s", r.Object.Resource, r.Finished.Sub(edge).Round(time.Millisecond), writer)
		}
	}
	if !wroteScaledObject {
		t.Error("the operator did not write the ScaledObject")
	}
}
