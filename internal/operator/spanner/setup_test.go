package spanner

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
)

// startManager runs the controller as the operator does, until stop is called or the test ends.
func (w *world) startManager() (stop func()) {
	mgr := must(manager.New(w.operator.Config, manager.Options{Scheme: controlplane.Scheme, Metrics: server.Options{BindAddress: "0"}}))(w.T)
	w.check(Setup(mgr, w.clock, nil, w.options))
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := mgr.Start(ctx); err != nil {
			w.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	w.Cleanup(stop)
	must(mgr.GetCache().GetInformer(ctx, &v1alpha1.SpannerAutoscaler{}))(w.T)
	<-mgr.Elected()
	mgr.GetCache().WaitForCacheSync(ctx)
	return stop
}

// await waits for a status, moving the clock by step each time that it looks.
func (w *world) await(key client.ObjectKey, step time.Duration, reached func(*v1alpha1.SpannerAutoscalerStatus) bool) {
	w.Helper()
	controlplane.Eventually(w, func() error {
		if object := w.get(key); object.Status.ObservedGeneration != object.Generation || !reached(&object.Status) {
			w.clock.Step(step)
			return fmt.Errorf("the status is %+v", object.Status)
		}
		return nil
	})
}

func resizing(s *v1alpha1.SpannerAutoscalerStatus) bool {
	return s.Resize != nil && s.Resize.Operation != ""
}

func observed(*v1alpha1.SpannerAutoscalerStatus) bool { return true }

func TestAFloorIsRequestedAtOnceAndSurvivesARestart(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000, Load: constant(500, 0)})
	stop := w.startManager()
	w.apply(w.orders, byCPU)
	w.await(w.orders, 0, observed)
	w.setMin(4000)
	w.await(w.orders, 0, resizing) // the clock stands still, so no poll comes

	table := must(w.cluster.Kubectl(t.Context(), "get", "spannerautoscalers", "-n", w.orders.Namespace))(t)
	for _, want := range []string{"NAME INSTANCE MIN MAX SIZE WANTED CPU READY REASON AGE", "orders orders 4000 10000 1000 4000 False Resizing"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), want) {
			t.Errorf("want %q in:\n%s", want, table)
		}
	}
	controlplane.Eventually(t, func() error {
		if events, err := w.cluster.Kubectl(t.Context(), "events", "-n", w.orders.Namespace); !strings.Contains(events, "Resizing from 1000 to 4000") {
			return fmt.Errorf("the events are %q: %w", events, err)
		}
		return nil
	})

	stop()
	w.startManager()
	w.await(w.orders, 20*time.Second, func(s *v1alpha1.SpannerAutoscalerStatus) bool { return s.ProcessingUnits == 4000 })
	w.wantCalls("UpdateInstance", 1)
}

func TestTheYoungerTakesOverAtOnce(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 4000})
	younger := client.ObjectKey{Namespace: w.orders.Namespace, Name: "younger"}
	w.startManager()
	w.apply(w.orders, floor4k)
	w.apply(younger, "processingUnits: {min: 9000, max: 9000}")
	w.await(younger, 0, observed)
	w.want(younger, false, reasonDuplicate)
	w.check(w.cluster.Client.Delete(t.Context(), w.get(w.orders)))
	w.await(younger, 0, resizing)
	w.wantSizes(9000)
}

func TestUnusedItOnlyWatchesItsOwnKind(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	audit, began := must(w.cluster.OpenAudit())(t), time.Now()
	stop := w.startManager()
	w.clock.Step(time.Hour)
	stop()
	controlplane.Eventually(t, func() error {
		watched := false
		for _, request := range must(audit.Read())(t) {
			if request.User.Username != w.operator.Name || request.Object.Resource == "" || request.Received.Before(began) {
				continue
			}
			if request.Object.Resource != "spannerautoscalers" || request.Verb != "list" && request.Verb != "watch" {
				t.Errorf("unexpected request: %s %s", request.Verb, request.URI)
			}
			watched = watched || request.Verb == "watch"
		}
		if !watched {
			return fmt.Errorf("%s has not ended a watch", w.operator.Name)
		}
		return nil
	})
	w.wantCalls("", 0)
}

func TestValidateRefusesAllThatTheCRDRefuses(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{})
	long := strings.Repeat("a", 300)
	for _, spec := range []string{
		"processingUnits: {min: 4, max: 4000}",
		"processingUnits: {min: 100, max: 99}",
		"processingUnits: {min: 1900, max: 1100}",
		"processingUnits: {max: 1000}",
		floor4k + ", instance: {projectId: my-project}",
		floor4k + ", instance: {projectId: My-Project, instanceId: orders}",
		floor4k + ", instance: {projectId: " + long[:129] + ", instanceId: orders}",
		floor4k + ", instance: {projectId: my-project, instanceId: projects/p/instances/orders}",
		floor4k + ", instance: {projectId: my-project, instanceId: " + long[:65] + "}",
		floor4k + ", targetCPU: {}",
		floor4k + ", targetCPU: {highPriority: 0}",
		floor4k + ", targetCPU: {total: 101}",
		floor4k + ", scaleDown: {step: 0}",
		floor4k + ", scaleDown: {interval: " + strings.Repeat("0", 32) + "1s}",
		floor4k + `, scaleDown: {when: {at: "0 2 * * *"}}`,
		floor4k + `, scaleDown: {when: {cron: "0 2 * * *"}}`,
		floor4k + `, scaleDown: {when: {end: "0 2 * * *"}}`,
		floor4k + `, scaleDown: {when: {except: [{at: "0 2 * * *"}]}}`,
		floor4k + ", scaleDown: {when: {calendar: " + long + "}}",
		floor4k + ", credentials: {impersonate: me@example.com}",
		floor4k + ", credentials: {impersonate: " + long + "@p.iam.gserviceaccount.com}",
		floor4k + ", credentials: {secretRef: {name: gcp}}",
		floor4k + ", credentials: {secretRef: {name: other/gcp, key: key.json}}",
		floor4k + ", credentials: {secretRef: {name: gcp, key: " + long + "}}",
	} {
		written := must(controlplane.Decode(manifest(w.orders, spec)))(t)[0]
		var object v1alpha1.SpannerAutoscaler
		w.check(runtime.DefaultUnstructuredConverter.FromUnstructured(written.Object, &object))
		if err := w.cluster.Client.Create(t.Context(), written, client.DryRunAll); err == nil {
			t.Errorf("the CRD accepts %s", spec)
		}
		if !sizing.Validate(&object.Spec, nil).Refused() {
			t.Errorf("Validate accepts %s", spec)
		}
	}

	w.apply(w.orders, floor4k)
	err := w.cluster.Apply(t.Context(), manifest(w.orders, floor4k+", instance: {projectId: my-project, instanceId: users}"))
	if err == nil || !strings.Contains(err.Error(), "cannot be changed") {
		t.Errorf("changing the instance: got %v", err)
	}
}

func TestTheFakeIsNotShipped(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./cmd/tidetable")
	list.Dir = controlplane.Root
	if strings.Contains(must(controlplane.Output(list))(t), "internal/spanner/fake") {
		t.Error("cmd/tidetable imports the fake")
	}
}
