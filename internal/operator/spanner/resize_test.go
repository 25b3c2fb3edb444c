package spanner

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
)

// dyingAfter is a client whose process dies once some status writes have arrived, before it hears of the last
// one if deaf is set.
func (e *env) dyingAfter(writes int, deaf bool) client.Client {
	return interceptor.NewClient(e.Operator().Client, interceptor.Funcs{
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
				e := newEnv(t, fakespanner.Instance{Size: 1000, ResizeTime: time.Hour})
				if !mayList {
					e.google.Intercept("ListOperations", fakespanner.Failing(codes.PermissionDenied))
				}
				e.Apply(floor4k())
				e.google.Intercept("UpdateInstance", c.hook)
				e.restartWith(e.dyingAfter(c.writes, c.deaf), e.Operator().Client)
				e.reconcile(e.orders)
				e.google.Intercept("UpdateInstance", nil)
				reached := len(e.google.Updates("orders")) == 1

				e.setMin(6000) // a reason to send another
				for range 40 {
					e.restart()
					e.reconcile(e.orders)
					e.clock.Step(4 * time.Minute)
				}
				if reached {
					e.wantSizes(4000, 6000)
				} else {
					e.wantSizes(6000)
				}
				updates := e.google.Updates("orders")
				e.wantCalls("UpdateInstance", len(updates)+c.wasted)
				framework.Equal(t, "size", e.want(e.orders, true, "Steady").ProcessingUnits, 6000)
				if mayList && updates[0].At.After(noon.Add(4*time.Minute)) {
					t.Errorf("the floor waited until %v, though Google could say that nothing was running", updates[0].At)
				}
			})
		}
	}
}

func TestAStaleCacheSendsNoSecondResize(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.google.Intercept("ListOperations", fakespanner.Failing(codes.PermissionDenied)) // so only the stored resize can tell
	e.Apply(floor4k())
	stale := e.get(e.orders)
	e.restartWith(interceptor.NewClient(e.Operator().Client, interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			stale.DeepCopyInto(into.(*v1alpha1.SpannerAutoscaler))
			return nil
		},
	}), e.Operator().Client)
	e.run(6 * time.Minute)
	e.want(e.orders, true, "Steady")
	e.wantCalls("UpdateInstance", 1)
}

func TestARequestStillOnItsWayIsWaitedFor(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	var arrive func() error
	e.google.Intercept("UpdateInstance", func(_ context.Context, serve func() error) error {
		arrive = serve
		return status.Error(codes.DeadlineExceeded, "too slow")
	})
	e.Apply(floor4k())
	e.run(30 * time.Second)
	e.want(e.orders, false, "Resizing", "answer is missing")
	e.Check(arrive())
	e.run(5 * time.Minute)
	e.want(e.orders, true, "Steady")
	e.wantCalls("UpdateInstance", 1)
}

func TestAnEditDuringTheCallDoesNotLoseTheOperation(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.Apply(floor4k())
	e.google.Intercept("UpdateInstance", func(_ context.Context, serve func() error) error {
		return errors.Join(e.TryApply(bounded(6000, 10000)), serve())
	})
	e.reconcile(e.orders)
	object := e.get(e.orders)
	framework.Equal(t, "operation", object.Status.Resize.Operation, "projects/my-project/instances/orders/operations/1")
	framework.Equal(t, "observed generation", object.Status.ObservedGeneration, object.Generation-1)
}

func TestANamesakeAdoptsTheRunningResize(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.Apply(bounded(2000, 10000))
	e.run(5 * time.Minute) // leaves a finished operation on the first page
	e.setMin(4000)
	old := e.get(e.orders)
	e.google.Intercept("UpdateInstance", func(ctx context.Context, serve func() error) error {
		return errors.Join(e.Client.Delete(ctx, old), e.TryApply(bounded(6000, 10000)), serve())
	})
	e.reconcile(e.orders)
	e.google.Intercept("UpdateInstance", nil)
	e.run(time.Minute)
	framework.Equal(t, "the adopted size", e.want(e.orders, false, "Resizing").Resize.ProcessingUnits, 4000)
	e.run(10 * time.Minute)
	e.wantSizes(2000, 4000, 6000)
	e.wantCalls("UpdateInstance", 3)
}

func TestAnOperationThatFailsOrFallsShortIsRetriedEverMoreSlowly(t *testing.T) {
	for says, deliver := range map[string]func(int32) (int32, error){
		"no capacity in the region": func(int32) (int32, error) {
			return 0, status.Error(codes.ResourceExhausted, "no capacity in the region")
		},
		"delivered 3000 of the 4000": func(int32) (int32, error) { return 3000, nil },
	} {
		t.Run(says, func(t *testing.T) {
			e := newEnv(t, fakespanner.Instance{Size: 1000, ResizeTime: time.Second, Deliver: deliver})
			e.Apply(floor4k())
			for _, seconds := range []float64{10, 20, 40} {
				e.clock.Step(e.reconcile(e.orders))
				wait := e.reconcile(e.orders)
				framework.Equal(t, "seconds to the retry", wait.Seconds(), seconds)
				framework.Equal(t, "size", e.want(e.orders, false, reasonResizeFailed, says).ProcessingUnits, e.google.Get("orders").Size)
				e.clock.Step(wait)
			}
			e.google.Edit("orders", func(i *fakespanner.Instance) { i.Deliver = nil })
			e.run(time.Minute)
			e.want(e.orders, true, "Steady")
			e.wantSizes(4000, 4000, 4000, 4000)
		})
	}
}

// denyOperations takes away both permissions that tell of an operation.
func (e *env) denyOperations() {
	e.google.Intercept("GetOperation", fakespanner.Failing(codes.PermissionDenied))
	e.google.Intercept("ListOperations", fakespanner.Failing(codes.PermissionDenied))
}

func TestAResizeThatCannotBePolledEndsWithTheNewSize(t *testing.T) {
	for name, config := range map[string]*instancepb.AutoscalingConfig{"a size": nil, "limits": managed(t, 1, 10, "")} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, fakespanner.Instance{Size: 1000, ResizeTime: 10 * time.Minute, Autoscaling: config})
			e.denyOperations()
			e.Apply(floor4k())
			e.run(time.Minute)
			e.setMin(6000)
			e.run(8 * time.Minute)
			e.wantCalls("UpdateInstance", 1)
			e.run(time.Minute)
			e.wantCalls("UpdateInstance", 2)
			e.run(time.Minute)
			e.want(e.orders, false, "Resizing")
			e.wantCondition(v1alpha1.ConditionWarning, permissionPoll)
			e.run(9 * time.Minute)
			framework.Equal(t, "size", e.get(e.orders).Status.ProcessingUnits, 6000)
			framework.Equal(t, "the resize", e.get(e.orders).Status.Resize, nil)
		})
	}
}

func TestAResizeThatCannotBePolledMayFallShort(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Deliver: func(int32) (int32, error) { return 3000, nil }})
	e.denyOperations()
	e.Apply(floor4k())
	e.reconcile(e.orders)
	e.clock.Step(5 * time.Minute)
	e.reconcile(e.orders)
	e.want(e.orders, false, reasonResizeFailed, "3000 of the 4000")
}

func TestAResizeThatCannotBePolledMayFail(t *testing.T) {
	fails := fakespanner.Instance{Size: 1000, Deliver: func(int32) (int32, error) { return 0, status.Error(codes.Internal, "no room") }}
	t.Run("the list tells", func(t *testing.T) {
		e := newEnv(t, fails)
		e.google.Intercept("GetOperation", fakespanner.Failing(codes.PermissionDenied))
		e.Apply(floor4k())
		e.reconcile(e.orders)
		e.clock.Step(5 * time.Minute)
		e.reconcile(e.orders)
		e.want(e.orders, false, reasonResizeFailed, "no room")
	})
	t.Run("only time tells", func(t *testing.T) {
		e := newEnv(t, fails)
		e.denyOperations()
		e.Apply(floor4k())
		e.reconcile(e.orders)
		e.clock.Step(longestResize - time.Second)
		e.reconcile(e.orders)
		e.wantSizes(4000)
		e.run(time.Second)
		e.wantSizes(4000, 4000)
	})
}

func TestAnOperationThatGoogleForgotIsOver(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.Apply(floor4k())
	e.PatchStatus(ordersRef, `{"status":{"resize":{"startTime":"2027-01-01T00:00:00Z","operation":"projects/my-project/instances/orders/operations/old"}}}`)
	e.reconcile(e.orders)
	e.wantSizes(4000)
}

func TestADryRunResizesNothing(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Load: constant(500, 0)})
	e.options.DryRun = true
	e.restart()
	e.Apply(floor4k())
	e.run(10 * time.Minute)
	e.want(e.orders, false, "Resizing", "this dry run sends nothing: Resizing from 1000 to 4000")
	e.wantCalls("UpdateInstance", 0)
}
