package spanner

import (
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
	"tidetable.dev/tidetable/test/framework"
)

// startManager runs the controller as the operator does, until stop is called or the test ends.
func (e *env) startManager() (stop func()) {
	mgr := framework.Must(manager.New(e.Operator().Config, manager.Options{Scheme: controlplane.Scheme, Metrics: server.Options{BindAddress: "0"}}))(e.T)
	e.Check(Setup(mgr, e.clock, nil, e.options))
	stop = framework.Background(e.T, mgr.Start)
	ctx := e.T.Context()
	framework.Must(mgr.GetCache().GetInformer(ctx, &v1alpha1.SpannerAutoscaler{}))(e.T)
	<-mgr.Elected()
	mgr.GetCache().WaitForCacheSync(ctx)
	return stop
}

// await waits for a status, moving the clock by step each time that it looks.
func (e *env) await(key client.ObjectKey, step time.Duration, reached func(*v1alpha1.SpannerAutoscalerStatus) bool) {
	e.T.Helper()
	e.Eventually(func() error {
		if object := e.get(key); object.Status.ObservedGeneration != object.Generation || !reached(&object.Status) {
			e.clock.Step(step)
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
	e := newEnv(t, fakespanner.Instance{Size: 1000, Load: constant(500, 0)})
	stop := e.startManager()
	e.Apply(byCPU())
	e.await(e.orders, 0, observed)
	e.setMin(4000)
	e.await(e.orders, 0, resizing) // the clock stands still, so no poll comes

	framework.Contains(t, strings.Join(strings.Fields(e.Kubectl("get", "spannerautoscalers")), " "),
		"NAME INSTANCE MIN MAX SIZE WANTED CPU READY REASON AGE", "orders orders 4000 10000 1000 4000 False Resizing")
	e.Eventually(func() error {
		if events := e.Kubectl("events"); !strings.Contains(events, "Resizing from 1000 to 4000") {
			return fmt.Errorf("the events are %q", events)
		}
		return nil
	})

	stop()
	e.startManager()
	e.await(e.orders, 20*time.Second, func(s *v1alpha1.SpannerAutoscalerStatus) bool { return s.ProcessingUnits == 4000 })
	e.wantCalls("UpdateInstance", 1)
}

func TestTheYoungerTakesOverAtOnce(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 4000})
	younger := client.ObjectKey{Namespace: e.orders.Namespace, Name: "younger"}
	e.startManager()
	e.Apply(floor4k())
	e.applyAs(younger, bounded(9000, 9000))
	e.await(younger, 0, observed)
	e.want(younger, false, reasonDuplicate)
	e.Delete(ordersRef)
	e.await(younger, 0, resizing)
	e.wantSizes(9000)
}

func TestUnusedItOnlyWatchesItsOwnKind(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	audit, began := framework.Must(e.OpenAudit())(t), time.Now()
	stop := e.startManager()
	e.clock.Step(time.Hour)
	stop()
	e.Eventually(func() error {
		watched := false
		for _, request := range framework.Must(audit.Read())(t) {
			if request.User.Username != e.Operator().Name || request.Object.Resource == "" || request.Received.Before(began) {
				continue
			}
			if request.Object.Resource != "spannerautoscalers" || request.Verb != "list" && request.Verb != "watch" {
				t.Errorf("unexpected request: %s %s", request.Verb, request.URI)
			}
			watched = watched || request.Verb == "watch"
		}
		if !watched {
			return fmt.Errorf("%s has not ended a watch", e.Operator().Name)
		}
		return nil
	})
	e.wantCalls("", 0)
}

func TestValidateRefusesAllThatTheCRDRefuses(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{})
	const floor = "processingUnits: {min: 4000, max: 10000}"
	long := strings.Repeat("a", 300)
	for _, spec := range []string{
		"processingUnits: {min: 4, max: 4000}",
		"processingUnits: {min: 100, max: 99}",
		"processingUnits: {min: 1900, max: 1100}",
		"processingUnits: {max: 1000}",
		floor + ", instance: {projectId: my-project}",
		floor + ", instance: {projectId: My-Project, instanceId: orders}",
		floor + ", instance: {projectId: " + long[:129] + ", instanceId: orders}",
		floor + ", instance: {projectId: my-project, instanceId: projects/p/instances/orders}",
		floor + ", instance: {projectId: my-project, instanceId: " + long[:65] + "}",
		floor + ", targetCPU: {}",
		floor + ", targetCPU: {highPriority: 0}",
		floor + ", targetCPU: {total: 101}",
		floor + ", scaleDown: {step: 0}",
		floor + ", scaleDown: {interval: " + strings.Repeat("0", 32) + "1s}",
		floor + `, scaleDown: {when: {at: "0 2 * * *"}}`,
		floor + `, scaleDown: {when: {cron: "0 2 * * *"}}`,
		floor + `, scaleDown: {when: {end: "0 2 * * *"}}`,
		floor + `, scaleDown: {when: {except: [{at: "0 2 * * *"}]}}`,
		floor + ", scaleDown: {when: {calendar: " + long + "}}",
		floor + ", credentials: {impersonate: me@example.com}",
		floor + ", credentials: {impersonate: " + long + "@p.iam.gserviceaccount.com}",
		floor + ", credentials: {secretRef: {name: gcp}}",
		floor + ", credentials: {secretRef: {name: other/gcp, key: key.json}}",
		floor + ", credentials: {secretRef: {name: gcp, key: " + long + "}}",
	} {
		if !strings.Contains(spec, "instance:") {
			spec += ", instance: {projectId: my-project, instanceId: orders}"
		}
		written := framework.YAML("{apiVersion: tidetable.dev/v1alpha1, kind: SpannerAutoscaler, metadata: {namespace: default, name: orders}, spec: {" + spec + "}}").Manifest()
		var object v1alpha1.SpannerAutoscaler
		e.Check(runtime.DefaultUnstructuredConverter.FromUnstructured(written.Object, &object))
		if err := e.Client.Create(t.Context(), written, client.DryRunAll); err == nil {
			t.Errorf("the CRD accepts %s", spec)
		}
		if !sizing.Validate(&object.Spec, nil).Refused() {
			t.Errorf("Validate accepts %s", spec)
		}
	}

	e.Apply(floor4k())
	framework.Refused(t, e.TryApply(floor4k().Instance("my-project", "users")), "cannot be changed")
}

func TestTheFakeIsNotShipped(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./cmd/tidetable")
	list.Dir = controlplane.Root
	if strings.Contains(framework.Must(controlplane.Output(list))(t), "tidetable.dev/tidetable/test/") {
		t.Error("cmd/tidetable imports the fake, or other code of the tests")
	}
}
