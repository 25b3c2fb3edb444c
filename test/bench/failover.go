package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// measureFailover ends the leader just before an edge, once in each way, and times the standby's first write from the signal.
func (b *bench) measureFailover(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: min(b.small, 100)}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	kill := func(p *controlplane.Process) error { p.Kill(); return nil }
	return errors.Join(
		b.failOver(ctx, f, "a graceful stop", "1 s", (*controlplane.Process).Stop),
		b.failOver(ctx, f, "kill -9", "16 s", kill),
	)
}

func (b *bench) failOver(ctx context.Context, f *fleet, way, goal string, end func(*controlplane.Process) error) error {
	distant := time.Now().Add(time.Hour)
	if err := f.setWindow(ctx, build.Between(distant, distant.Add(time.Hour))); err != nil {
		return err
	}
	leader, err := b.startOperator(ctx, f)
	if err != nil {
		return err
	}
	defer leader.Kill()
	standby, err := f.StartOperator(ctx, b.replicaArgs()...)
	if err != nil {
		return err
	}
	defer standby.Kill()

	var signalled time.Time
	for notice := 4 * time.Second; !time.Now().Before(signalled); notice *= 2 { // until the leader is at rest in time
		edited := time.Now()
		due := wholeSecondAfter(edited.Add(notice))
		if err := f.setWindow(ctx, build.Between(due, distant)); err != nil {
			return err
		}
		if _, err := leader.settle(ctx, edited, f.schedules()); err != nil {
			return err
		}
		signalled = due.Add(-100 * time.Millisecond)
	}
	if err := errors.Join(controlplane.SleepUntil(ctx, signalled), end(leader.Process)); err != nil {
		return err
	}
	ended := time.Now()
	writes, err := leader.await(ctx, signalled, isTargetWrite, f.targets) // the replicas share an account
	if err != nil {
		return err
	}
	result := showTime(writes.first().Sub(signalled))
	if writes.first().Before(ended) {
		result += fmt.Sprintf(", perhaps the leader's own: it took %s to end", showTime(ended.Sub(signalled)))
	}
	b.add("Failover, "+f.String(), "First write after "+way+" of the leader, 100 ms before an edge", result, goal)
	return standby.Stop()
}
