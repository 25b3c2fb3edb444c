package spanner

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/fakespanner"
)

// dyingAfter is a client whose process dies once some status writes have arrived, before it hears of the last
// one if deaf is set.
func (w *world) dyingAfter(writes int, deaf bool) client.Client {
	return interceptor.NewClient(w.operator.Client, interceptor.Funcs{
		SubResourcePatch: func(ctx context.Context, c client.Client, sub string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
			if writes--; writes >= 0 {
				if err := c.SubResource(sub).Patch(ctx, o, p, opts...); err != nil || writes > 0 || !deaf {
					return err
				}
			}
			return errors.New("killed")
		},
	})
}

func lostReply(_ context.Context, serve func() error) error {
	if err := serve(); err != nil {
		return err
	}
	return status.Error(codes.DeadlineExceeded, "the reply was lost")
}

func TestNoInterruptionSendsASecondResize(t *testing.T) {
	for name, c := range map[string]struct {
		writes int
		deaf   bool
		hook   fakespanner.Hook
		wasted int // calls that never reached the instance
	}{
		"killed before storing":            {writes: 0},
		"killed before sending":            {writes: 1, deaf: true},
		"killed before storing the name":   {writes: 1},
		"killed while it runs":             {writes: 2},
		"the reply is lost":                {writes: 2, hook: lostReply},
		"the reply is lost, and then dead": {writes: 1, hook: lostReply},
		"the request is lost":              {writes: 2, hook: fakespanner.Failing(codes.Unavailable), wasted: 1},
	} {
		for _, mayList := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s/list=%v", name, mayList), func(t *testing.T) {
				w := newWorld(t, fakespanner.Instance{Size: 1000, ResizeTime: time.Hour})
				if !mayList {
					w.google.Intercept("ListOperations", fakespanner.Failing(codes.PermissionDenied))
				}
				w.apply(w.orders, floor4k)
				w.google.Intercept("UpdateInstance", c.hook)
				w.restartWith(w.dyingAfter(c.writes, c.deaf), w.operator.Client)
				w.pass(w.orders)
				w.google.Intercept("UpdateInstance", nil)
				reached := len(w.google.Updates("orders")) == 1

				w.setMin(6000) // a reason to send another
				for range 40 {
					w.restart()
					w.pass(w.orders)
					w.clock.Step(4 * time.Minute)
				}
				if reached {
					w.wantSizes(4000, 6000)
				} else {
					w.wantSizes(6000)
				}
				updates := w.google.Updates("orders")
				w.wantCalls("UpdateInstance", len(updates)+c.wasted)
				wantEqual(t, "size", w.want(w.orders, true, "Steady").ProcessingUnits, 6000)
				if mayList && updates[0].At.After(noon.Add(4*time.Minute)) {
					t.Errorf("the floor waited until %v, though Google could say that nothing was running", updates[0].At)
				}
			})
		}
	}
}

func TestAStaleCacheSendsNoSecondResize(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	w.google.Intercept("ListOperations", fakespanner.Failing(codes.PermissionDenied)) // so only the stored resize can tell
	w.apply(w.orders, floor4k)
	stale := w.get(w.orders)
	w.restartWith(interceptor.NewClient(w.operator.Client, interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			stale.DeepCopyInto(into.(*v1alpha1.SpannerAutoscaler))
			return nil
		},
	}), w.operator.Client)
	w.run(6 * time.Minute)
	w.want(w.orders, true, "Steady")
	w.wantCalls("UpdateInstance", 1)
}

func TestARequestStillOnItsWayIsWaitedFor(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	var arrive func() error
	w.google.Intercept("UpdateInstance", func(_ context.Context, serve func() error) error {
		arrive = serve
		return status.Error(codes.DeadlineExceeded, "too slow")
	})
	w.apply(w.orders, floor4k)
	w.run(30 * time.Second)
	w.want(w.orders, false, "Resizing", "answer is missing")
	w.check(arrive())
	w.run(5 * time.Minute)
	w.want(w.orders, true, "Steady")
	w.wantCalls("UpdateInstance", 1)
}

func TestAnEditDuringTheCallDoesNotLoseTheOperation(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	w.apply(w.orders, floor4k)
	w.google.Intercept("UpdateInstance", func(ctx context.Context, serve func() error) error {
		return errors.Join(w.cluster.Apply(ctx, manifest(w.orders, "processingUnits: {min: 6000, max: 10000}")), serve())
	})
	w.pass(w.orders)
	object := w.get(w.orders)
	wantEqual(t, "operation", object.Status.Resize.Operation, "projects/my-project/instances/orders/operations/1")
	wantEqual(t, "observed generation", object.Status.ObservedGeneration, object.Generation-1)
}

func TestANamesakeAdoptsTheRunningResize(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	w.apply(w.orders, "processingUnits: {min: 2000, max: 10000}")
	w.run(5 * time.Minute) // leaves a finished operation on the first page
	w.setMin(4000)
	old := w.get(w.orders)
	w.google.Intercept("UpdateInstance", func(ctx context.Context, serve func() error) error {
		return errors.Join(w.cluster.Client.Delete(ctx, old), w.cluster.Apply(ctx, manifest(w.orders, "processingUnits: {min: 6000, max: 10000}")), serve())
	})
	w.pass(w.orders)
	w.google.Intercept("UpdateInstance", nil)
	w.run(time.Minute)
	wantEqual(t, "the adopted size", w.want(w.orders, false, "Resizing").Resize.ProcessingUnits, 4000)
	w.run(10 * time.Minute)
	w.wantSizes(2000, 4000, 6000)
	w.wantCalls("UpdateInstance", 3)
}

func TestAnOperationThatFailsOrFallsShortIsRetriedEverMoreSlowly(t *testing.T) {
	for says, deliver := range map[string]func(int32) (int32, error){
		"no capacity in the region": func(int32) (int32, error) {
			return 0, status.Error(codes.ResourceExhausted, "no capacity in the region")
		},
		"delivered 3000 of the 4000": func(int32) (int32, error) { return 3000, nil },
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t, fakespanner.Instance{Size: 1000, ResizeTime: time.Second, Deliver: deliver})
			w.apply(w.orders, floor4k)
			for _, seconds := range []float64{10, 20, 40} {
				w.clock.Step(w.pass(w.orders))
				wait := w.pass(w.orders)
				wantEqual(t, "seconds to the retry", wait.Seconds(), seconds)
				wantEqual(t, "size", w.want(w.orders, false, reasonResizeFailed, says).ProcessingUnits, w.google.Get("orders").Size)
				w.clock.Step(wait)
			}
			w.google.Edit("orders", func(i *fakespanner.Instance) { i.Deliver = nil })
			w.run(time.Minute)
			w.want(w.orders, true, "Steady")
			w.wantSizes(4000, 4000, 4000, 4000)
		})
	}
}

func TestAnOperationThatCannotBePolledIsNotForgotten(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000, ResizeTime: time.Hour})
	w.apply(w.orders, floor4k)
	w.google.Intercept("GetOperation", fakespanner.Failing(codes.PermissionDenied))
	w.run(20 * time.Minute)
	w.want(w.orders, false, reasonPermissionDenied, permissionPoll)
	w.wantCalls("UpdateInstance", 1)
}

func TestAnOperationThatGoogleForgotIsOver(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	w.apply(w.orders, floor4k)
	patch := `{"status":{"resize":{"startTime":"2027-01-01T00:00:00Z","operation":"projects/my-project/instances/orders/operations/old"}}}`
	w.check(w.cluster.Client.Status().Patch(t.Context(), w.get(w.orders), client.RawPatch(types.MergePatchType, []byte(patch))))
	w.pass(w.orders)
	w.wantSizes(4000)
}
