package spanner_test

import (
	"errors"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
)

// The shipped binary, as operator and as command line. The test decides when the resize ends.
func TestHoldRunsItsCommandAfterAResizeThatOutlivesTheOperator(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cluster := controlplane.New(t, controlplane.Options{})
	clock := clocktesting.NewFakeClock(time.Now())
	google := fakespanner.Start(t, clock)
	google.Add(fakespanner.Instance{Project: "my-project", ID: "orders", Size: 1000, ResizeTime: time.Minute})
	flags := []string{"--spanner-endpoint=" + google.Address, "--spanner-insecure", "--spanner-grant=namespace=default,instance=my-project/orders"}
	operator, err := cluster.StartOperator(t.Context(), flags...)
	check(err)
	check(cluster.Apply(t.Context(), `
apiVersion: tidetable.dev/v1alpha1
kind: SpannerAutoscaler
metadata: {name: orders}
spec:
  instance: {projectId: my-project, instanceId: orders}
  processingUnits: {min: 1000, max: 4000}
`))

	binary, err := controlplane.Tidetable()
	check(err)
	hold := cluster.Command(t.Context(), binary, "hold", "spannerautoscaler/orders", "--min", "6000", "--", binary, "version")
	finished := make(chan error, 1)
	go func() {
		_, err := controlplane.Output(hold)
		finished <- err
	}()
	await(t, cluster, "orders", func(a *v1alpha1.SpannerAutoscaler) bool {
		return a.Status.Resize != nil && a.Status.Resize.Operation != ""
	})

	operator.Kill()
	polls := len(google.Calls("GetOperation"))
	operator, err = cluster.StartOperator(t.Context(), flags...)
	check(err)
	check(operator.Await(t.Context(), func() error {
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
	check(<-finished)
	await(t, cluster, "orders", func(a *v1alpha1.SpannerAutoscaler) bool {
		return a.Spec.ProcessingUnits == v1alpha1.ProcessingUnits{Min: 1000, Max: 4000}
	})
	if calls, size := google.Calls("UpdateInstance"), google.Get("orders").Size; len(calls) != 1 || size != 6000 {
		t.Errorf("want one resize, to 6000; got %d from %v", size, calls)
	}
}
