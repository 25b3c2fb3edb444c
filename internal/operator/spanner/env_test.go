package spanner

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

var (
	noon       = time.Date(2027, 2, 1, 12, 0, 0, 0, time.UTC)
	shared     = framework.Shared{Options: controlplane.Options{Audit: true}}
	namespaces int
)

func TestMain(m *testing.M) {
	defer shared.Stop()
	m.Run()
}

// env is a real API server, the fake and a reconciler under the shipped RBAC, which the test calls itself.
// Objects in all namespaces can name one instance, so tests with an env do not run in parallel.
type env struct {
	*framework.Cluster
	clock      *clocktesting.FakeClock
	google     *fakespanner.Server
	options    Options
	reconciler *reconciler
	orders     client.ObjectKey // the usual object, in the cluster's namespace, which is granted my-project/*
}

// newEnv names the instance my-project/orders. Its resizes take five minutes unless it says otherwise.
func newEnv(t *testing.T, instance fakespanner.Instance, server ...grpc.ServerOption) *env {
	e := &env{Cluster: shared.Cluster(t), clock: clocktesting.NewFakeClock(noon)}
	e.google = fakespanner.Start(t, e.clock, server...)
	instance.Project, instance.ID = "my-project", "orders"
	if instance.ResizeTime == 0 {
		instance.ResizeTime = 5 * time.Minute
	}
	e.google.Add(instance)
	e.orders = e.newKey()
	e.Cluster = e.In(e.orders.Namespace)
	e.options = Options{Endpoint: e.google.Address, Insecure: true, Grants: []Grant{{Namespace: e.orders.Namespace, Instance: "my-project/*"}}}
	e.restart()
	return e
}

// newKey names an object in a new namespace, which sorts after the earlier ones.
func (e *env) newKey() client.ObjectKey {
	namespaces++
	key := client.ObjectKey{Namespace: fmt.Sprintf("team-%04d", namespaces), Name: "orders"}
	e.Apply(build.Namespace(key.Namespace))
	e.T.Cleanup(func() {
		e.Check(e.Client.DeleteAllOf(context.Background(), &v1alpha1.SpannerAutoscaler{}, client.InNamespace(key.Namespace)))
	})
	return key
}

// restart replaces the reconciler with one that remembers nothing.
func (e *env) restart() { e.restartWith(e.Operator().Client, e.Operator().Client) }

func (e *env) restartWith(cached client.Client, live client.Reader) {
	r := newReconciler(cached, live, e.clock, nil, e.options)
	r.events = &events.FakeRecorder{}
	e.T.Cleanup(func() { e.Check(r.google.close()) })
	e.reconciler = r
}

const ordersRef = "SpannerAutoscaler/orders"

type autoscaler = *build.SpannerAutoscalerBuilder

func bounded(least, most int) autoscaler { return build.SpannerAutoscaler("orders").Units(least, most) }

func byCPU() autoscaler { return bounded(1000, 10000).HighPriorityCPU(60) }

func floor4k() autoscaler { return bounded(4000, 10000) }

func (e *env) applyAs(key client.ObjectKey, a autoscaler) {
	e.T.Helper()
	e.Apply(a.Namespace(key.Namespace).Name(key.Name))
}

func (e *env) setMin(units int) {
	e.T.Helper()
	e.Patch(ordersRef, `{"spec":{"processingUnits":{"min":%d}}}`, units)
}

func (e *env) get(key client.ObjectKey) *v1alpha1.SpannerAutoscaler {
	e.T.Helper()
	return framework.Read[v1alpha1.SpannerAutoscaler](e.In(key.Namespace), "SpannerAutoscaler/"+key.Name)
}

// reconcile runs once, and returns how long the reconciler wants to wait.
func (e *env) reconcile(key client.ObjectKey) time.Duration {
	e.T.Helper()
	return framework.Must(e.reconciler.Reconcile(e.T.Context(), reconcile.Request{NamespacedName: key}))(e.T).RequeueAfter
}

// run reconciles the usual object whenever it asks to be, for a time, and once more at the end.
func (e *env) run(d time.Duration) {
	e.T.Helper()
	for end := e.clock.Now().Add(d); e.clock.Now().Before(end); {
		e.clock.Step(min(e.reconcile(e.orders), end.Sub(e.clock.Now())))
	}
	e.reconcile(e.orders)
}

// want checks Ready, and that its message has each text.
func (e *env) want(key client.ObjectKey, ready bool, reason string, texts ...string) *v1alpha1.SpannerAutoscalerStatus {
	e.T.Helper()
	object := e.get(key)
	got := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady)
	if got == nil || (got.Status == metav1.ConditionTrue) != ready || got.Reason != reason || object.Status.ObservedGeneration != object.Generation {
		e.T.Fatalf("%s: want Ready=%v because %s, at generation %d; got %+v", key, ready, reason, object.Generation, object.Status)
	}
	framework.Contains(e.T, got.Message, texts...)
	return &object.Status
}

// wantCondition checks that the usual object has a true condition whose message has each text.
func (e *env) wantCondition(conditionType string, texts ...string) {
	e.T.Helper()
	conditions := e.get(e.orders).Status.Conditions
	if !meta.IsStatusConditionTrue(conditions, conditionType) {
		e.T.Fatalf("want %s=True, got %+v", conditionType, conditions)
	}
	framework.Contains(e.T, meta.FindStatusCondition(conditions, conditionType).Message, texts...)
}

func (e *env) wantNoCondition(conditionType string) {
	e.T.Helper()
	framework.Equal(e.T, conditionType, meta.FindStatusCondition(e.get(e.orders).Status.Conditions, conditionType), nil)
}

// wantSizes checks the sizes that Google has accepted so far.
func (e *env) wantSizes(want ...int32) {
	e.T.Helper()
	var got []int32
	for _, update := range e.google.Updates("orders") {
		got = append(got, update.Size)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		e.T.Fatalf("sizes asked for (-want +got):\n%s", diff)
	}
}

func (e *env) wantCalls(method string, want int) {
	e.T.Helper()
	if got := e.google.Calls(method); len(got) != want {
		e.T.Fatalf("want %d calls of %q, got %v", want, method, got)
	}
}

func constant(high, low float64) func(time.Time) map[string]fakespanner.Load {
	return func(time.Time) map[string]fakespanner.Load {
		return map[string]fakespanner.Load{"us-east1": {High: high, Low: low}}
	}
}
