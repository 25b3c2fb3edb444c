//go:build e2e

package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/peers"
)

// scaledObject has no maxReplicaCount, and a trigger that stays idle for hours.
func scaledObject(name string) string {
	hour := time.Now().UTC().Hour()
	return fmt.Sprintf(`
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {name: %[1]s}
  minReplicaCount: 1
  triggers:
  - type: cron
    metadata: {timezone: UTC, start: "0 %[2]d * * *", end: "30 %[2]d * * *", desiredReplicas: "3"}
`, name, (hour+12)%24)
}

// TestKEDA leaves KEDA and the HPA controller at their defaults. Patience is shorter than their 300 s of stabilization
// and cooldown, so a floor that leaves here was held by neither.
func TestKEDA(t *testing.T) {
	if !peers.Isolated() {
		err := peers.Isolate(t.Context(), []peers.Tool{peers.KEDA}, t.Output(), t.Output(), "-test.run=^TestKEDA$", "-test.v")
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		}
		must(t, err)
		return
	}
	c := controlplane.New(t, controlplane.Options{Audit: true, Controllers: []string{"horizontalpodautoscaling", "deployment", "replicaset"}})
	_, err := peers.StartKEDA(t.Context(), c, peers.KEDASettings{})
	must(t, err)

	// start returns readings of a new workload's count, its ScaledObject's bounds and pause, and its HPA's bounds.
	start := func(name string) (count, object, hpa reading) {
		must(t, c.Apply(t.Context(), controlplane.Deployment("default", name, 1)+scaledObject(name)))
		object = read(t, c, "keda.sh/v1alpha1", "ScaledObject", name,
			"spec>minReplicaCount", "spec>maxReplicaCount", "metadata>annotations>autoscaling.keda.sh/paused-replicas")
		hpa = read(t, c, "autoscaling/v2", "HorizontalPodAutoscaler", "keda-hpa-"+name, "spec>minReplicas", "spec>maxReplicas")
		hpa.becomes(t, "1 100")
		return replicas(t, c, name), object, hpa
	}
	shop, shopObject, shopHPA := start("shop")
	night, nightObject, nightHPA := start("night")
	controlplane.Eventually(t, func() error { // the HPA controller gets its metric through KEDA's adapter
		_, err := c.Kubectl(t.Context(), "wait", "--for=condition=ScalingActive", "--timeout=30s", "hpa", "--all")
		return err
	})
	startOperator(t, c)

	t.Run("a floor arrives and leaves on time", func(t *testing.T) {
		w := newWindow(t, c, "shop", "{min: 5}")
		w.open(func() {
			shopObject.becomes(t, "5 absent absent")
			shop.becomes(t, "5")
			shopHPA.becomes(t, "5 100")
		})
		w.close(func() {
			shopObject.becomes(t, "1 absent absent")
			shopHPA.becomes(t, "1 100")
			shop.becomes(t, "1")
		})
	})

	t.Run("sleep and wake", func(t *testing.T) {
		w := newWindow(t, c, "night", "{replicas: 0}")
		w.open(func() {
			nightObject.becomes(t, "1 absent 0")
			night.becomes(t, "0")
			nightHPA.becomes(t, gone)
		})
		w.close(func() {
			nightObject.becomes(t, "1 absent absent")
			night.becomes(t, "1")
			nightHPA.becomes(t, "1 100")
		})
	})
}

// window is a one-off rule whose end is set only once its start has been seen, so that no machine is too slow for it.
type window struct {
	t         *testing.T
	c         *controlplane.ControlPlane
	audit     *controlplane.Audit
	name, set string
	from      time.Time
}

func newWindow(t *testing.T, c *controlplane.ControlPlane, name, set string) *window {
	audit, err := c.OpenAudit()
	must(t, err)
	return &window{t: t, c: c, audit: audit, name: name, set: set, from: soon()}
}

func soon() time.Time { return time.Now().Add(6 * time.Second).Truncate(time.Second) }

func (w *window) open(await func()) { w.cross(w.from, w.from.Add(time.Hour), await) }

func (w *window) close(await func()) {
	until := soon()
	w.cross(until, until, await)
}

// cross checks that the operator wrote the ScaledObject, that the workload did not change early, and that KEDA's HPA was left to KEDA.
func (w *window) cross(edge, until time.Time, await func()) {
	t := w.t
	schedule(t, w.c, w.name, fmt.Sprintf("{name: window, when: {from: %q, until: %q}, set: %s}", w.from.Format(time.RFC3339), until.Format(time.RFC3339), w.set))
	_, err := w.c.Kubectl(t.Context(), "wait", "--for=condition=Ready", "schedule/"+w.name)
	must(t, err)
	annotated := time.Now()
	await()

	operator, err := w.c.OperatorUser()
	must(t, err)
	requests, err := w.audit.Read()
	must(t, err)
	requests = slices.DeleteFunc(requests, func(r controlplane.Request) bool { return !r.Wrote() })
	wroteScaledObject := false
	for _, r := range requests {
		ours := r.User.Username == operator.Name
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
