package spanner

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
)

var (
	noon = time.Date(2027, 2, 1, 12, 0, 0, 0, time.UTC)

	stopCluster = func() {}
	cluster     = sync.OnceValues(func() (*controlplane.ControlPlane, error) {
		c, err := controlplane.Start(context.Background(), controlplane.Options{Audit: true})
		if err == nil {
			stopCluster = c.Stop
		}
		return c, err
	})
	namespaces int
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	defer func() { stopCluster() }()
	m.Run()
}

// world is a real API server, the fake and a reconciler under the shipped RBAC, which the test calls itself.
// Objects in all namespaces can be rivals, so tests with a world do not run in parallel.
type world struct {
	*testing.T
	cluster    *controlplane.ControlPlane
	operator   *controlplane.User
	clock      *clocktesting.FakeClock
	google     *fakespanner.Server
	options    Options
	reconciler *reconciler
	orders     client.ObjectKey // the usual object, in a namespace that is granted my-project/*
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// newWorld names the instance my-project/orders. Its resizes take five minutes unless it says otherwise.
func newWorld(t *testing.T, instance fakespanner.Instance, server ...grpc.ServerOption) *world {
	w := &world{T: t, cluster: must(cluster())(t), clock: clocktesting.NewFakeClock(noon)}
	w.operator = must(w.cluster.OperatorUser())(t)
	w.google = fakespanner.Start(t, w.clock, server...)
	instance.Project, instance.ID = "my-project", "orders"
	if instance.ResizeTime == 0 {
		instance.ResizeTime = 5 * time.Minute
	}
	w.google.Add(instance)
	w.orders = w.newKey()
	w.options = Options{Endpoint: w.google.Address, Insecure: true, Grants: []Grant{{Namespace: w.orders.Namespace, Instance: "my-project/*"}}}
	w.restart()
	return w
}

// newKey names an object in a new namespace, which sorts after the earlier ones.
func (w *world) newKey() client.ObjectKey {
	namespaces++
	key := client.ObjectKey{Namespace: fmt.Sprintf("team-%04d", namespaces), Name: "orders"}
	w.check(w.cluster.Apply(w.Context(), controlplane.Namespace(key.Namespace)))
	w.Cleanup(func() {
		w.check(w.cluster.Client.DeleteAllOf(context.Background(), &v1alpha1.SpannerAutoscaler{}, client.InNamespace(key.Namespace)))
	})
	return key
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// restart replaces the reconciler with one that remembers nothing.
func (w *world) restart() { w.restartWith(w.operator.Client, w.operator.Client) }

func (w *world) restartWith(cached client.Client, live client.Reader) {
	r := newReconciler(cached, live, w.clock, nil, w.options)
	r.events = &events.FakeRecorder{}
	w.Cleanup(func() { w.check(r.google.close()) })
	w.reconciler = r
}

func manifest(key client.ObjectKey, spec string) string {
	if !strings.Contains(spec, "instance:") {
		spec += ", instance: {projectId: my-project, instanceId: orders}"
	}
	return fmt.Sprintf("apiVersion: tidetable.dev/v1alpha1\nkind: SpannerAutoscaler\nmetadata: {namespace: %s, name: %s}\nspec: {%s}\n", key.Namespace, key.Name, spec)
}

func (w *world) apply(key client.ObjectKey, spec string) {
	w.Helper()
	w.check(w.cluster.Apply(w.Context(), manifest(key, spec)))
}

func (w *world) setMin(units int) {
	w.Helper()
	patch := fmt.Appendf(nil, `{"spec":{"processingUnits":{"min":%d}}}`, units)
	w.check(w.cluster.Client.Patch(w.Context(), w.get(w.orders), client.RawPatch(types.MergePatchType, patch)))
}

func (w *world) get(key client.ObjectKey) *v1alpha1.SpannerAutoscaler {
	w.Helper()
	object := &v1alpha1.SpannerAutoscaler{}
	w.check(w.cluster.Client.Get(w.Context(), key, object))
	return object
}

// pass reconciles once, and returns how long the reconciler wants to wait.
func (w *world) pass(key client.ObjectKey) time.Duration {
	w.Helper()
	return must(w.reconciler.Reconcile(w.Context(), reconcile.Request{NamespacedName: key}))(w.T).RequeueAfter
}

// run reconciles the usual object whenever it asks to be, for a time, and once more at the end.
func (w *world) run(d time.Duration) {
	w.Helper()
	for end := w.clock.Now().Add(d); w.clock.Now().Before(end); {
		w.clock.Step(min(w.pass(w.orders), end.Sub(w.clock.Now())))
	}
	w.pass(w.orders)
}

// want checks Ready, and that its message has each text.
func (w *world) want(key client.ObjectKey, ready bool, reason string, texts ...string) *v1alpha1.SpannerAutoscalerStatus {
	w.Helper()
	object := w.get(key)
	got := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady)
	if got == nil || (got.Status == metav1.ConditionTrue) != ready || got.Reason != reason || object.Status.ObservedGeneration != object.Generation {
		w.Fatalf("%s: want Ready=%v because %s, at generation %d; got %+v", key, ready, reason, object.Generation, object.Status)
	}
	for _, text := range texts {
		if !strings.Contains(got.Message, text) {
			w.Errorf("the message %q lacks %q", got.Message, text)
		}
	}
	return &object.Status
}

// wantSizes checks the sizes that Google has accepted so far.
func (w *world) wantSizes(want ...int32) {
	w.Helper()
	var got []int32
	for _, update := range w.google.Updates("orders") {
		got = append(got, update.Size)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Fatalf("sizes asked for (-want +got):\n%s", diff)
	}
}

func (w *world) wantCalls(method string, want int) {
	w.Helper()
	if got := w.google.Calls(method); len(got) != want {
		w.Fatalf("want %d calls of %q, got %v", want, method, got)
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func constant(high, low float64) func(time.Time) map[string]fakespanner.Load {
	return func(time.Time) map[string]fakespanner.Load {
		return map[string]fakespanner.Load{"us-east1": {High: high, Low: low}}
	}
}
