package spanner_test

import (
	"errors"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// The shipped binary, as operator and as command line. The test decides when the resize ends.
func TestHoldRunsItsCommandAfterAResizeThatOutlivesTheOperator(t *testing.T) {
	c := framework.Start(t, controlplane.Options{})
	clock := clocktesting.NewFakeClock(time.Now())
	google := fakespanner.Start(t, clock)
	google.Add(fakespanner.Instance{Project: "my-project", ID: "orders", Size: 1000, ResizeTime: time.Minute})
	flags := []string{"--spanner-endpoint=" + google.Address, "--spanner-insecure", "--spanner-grant=namespace=default,instance=my-project/orders"}
	operator := framework.Must(c.ControlPlane.StartOperator(t.Context(), flags...))(t)
	c.Apply(build.SpannerAutoscaler("orders").Units(1000, 4000))

	hold := c.Cmd("tidetable", "hold", "spannerautoscaler/orders", "--min", "6000", "--", framework.Program(t, "tidetable"), "version")
	finished := make(chan error, 1)
	go func() {
		_, err := controlplane.Output(hold)
		finished <- err
	}()
	framework.AwaitThat(c, "SpannerAutoscaler/orders", func(a *v1alpha1.SpannerAutoscaler) bool {
		return a.Status.Resize != nil && a.Status.Resize.Operation != ""
	})

	operator.Kill()
	polls := len(google.Calls("GetOperation"))
	operator = framework.Must(c.ControlPlane.StartOperator(t.Context(), flags...))(t)
	c.Check(operator.Await(t.Context(), func() error {
		if len(google.Calls("GetOperation")) == polls {
			return errors.New("the new operator has not polled the resize")
		}
		return nil
	}))
	select {
	case err := <-finished:
		t.Fatalf("hold ended during the resize: %v", err)
	default:
	}

	clock.Step(time.Minute)
	c.Check(<-finished)
	framework.AwaitThat(c, "SpannerAutoscaler/orders", func(a *v1alpha1.SpannerAutoscaler) bool {
		return a.Spec.ProcessingUnits == v1alpha1.ProcessingUnits{Min: 1000, Max: 4000}
	})
	if calls, size := google.Calls("UpdateInstance"), google.Get("orders").Size; len(calls) != 1 || size != 6000 {
		t.Errorf("want one resize, to 6000; got %d from %v", size, calls)
	}
}
