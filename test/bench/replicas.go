package main

import (
	"cmp"
	"context"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// startReplicas closes the measured window, and starts a leader and a standby, each with a profiler.
// They share an account, so the leader's traffic is that of both.
func (b *bench) startReplicas(ctx context.Context, f *fleet) (leader, standby *operator, err error) {
	if err := f.setWindow(ctx, build.From(time.Now().Add(24*time.Hour))); err != nil {
		return nil, nil, err
	}
	profiler := controlplane.FreeAddress()
	if leader, err = b.startOperator(ctx, f, "--profile-bind-address="+profiler); err != nil {
		return nil, nil, err
	}
	leader.profiler = cmp.Or(leader.profiler, profiler) // with -profile it has chosen its own
	standby = &operator{profiler: controlplane.FreeAddress()}
	standby.Operator, err = f.StartOperator(ctx, append(b.replicaArgs(), "--profile-bind-address="+standby.profiler)...)
	return leader, standby, err
}

// planEdge gives that many Schedules a window that opens soon, and returns its start once the operator is at rest before it.
func (o *operator) planEdge(ctx context.Context, schedules int, setWindow func(context.Context, *v1alpha1.Window) error) (time.Time, error) {
	for notice := 3*time.Second + time.Duration(schedules)*15*time.Millisecond; ; notice *= 2 {
		edited := time.Now()
		due := wholeSecondAfter(edited.Add(notice))
		if err := setWindow(ctx, build.From(due)); err != nil {
			return due, err
		}
		if _, err := o.settle(ctx, edited, schedules); err != nil || time.Until(due) > silence {
			return due, err
		}
	}
}
