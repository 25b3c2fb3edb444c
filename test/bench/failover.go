package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

// measureFailover counts the idle writes of the Lease. Then it ends the leader just before an edge, in each way,
// and times the standby's first write from the signal.
func (b *bench) measureFailover(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: min(b.small, 100)}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	kill := func(p *controlplane.Process) error { p.Kill(); return nil }
	return errors.Join(
		b.countLeaseWrites(ctx, f),
		b.measureTakeovers(ctx, f, "a graceful stop", "1 s", (*controlplane.Process).Stop),
		b.measureTakeovers(ctx, f, "kill -9", "16 s", kill),
	)
}

func (b *bench) countLeaseWrites(ctx context.Context, f *fleet) error {
	const watched = 30 * time.Second
	leader, standby, err := b.startReplicas(ctx, f)
	if err != nil {
		return err
	}
	defer leader.Kill()
	defer standby.Kill()
	audit, err := f.OpenAudit()
	if err != nil {
		return err
	}
	begun := time.Now()
	if err := controlplane.SleepUntil(ctx, begun.Add(watched)); err != nil {
		return err
	}
	all, err := audit.Read()
	if err != nil {
		return err
	}
	writes := len(requests(all).between(begun, begun.Add(watched)).where(func(r *request) bool {
		return r.Wrote() && r.Object.Resource == "leases" && r.User.Username == f.account.Name
	}))
	result := fmt.Sprintf("%.2f: %d in %.0f s", float64(writes)/watched.Seconds(), writes, watched.Seconds())
	b.add("Failover, "+f.String(), "Idle Lease writes a second, with a leader and a standby", result, "0.5")
	return errors.Join(standby.Stop(), leader.Stop())
}

func (b *bench) measureTakeovers(ctx context.Context, f *fleet, way, goal string, end func(*controlplane.Process) error) error {
	var delays []time.Duration
	doubtful := 0
	for range b.edges {
		signalled, ended, written, err := b.failOver(ctx, f, end)
		if err != nil {
			return err
		}
		if delays = append(delays, written.Sub(signalled)); written.Before(ended) {
			doubtful++
		}
	}
	result := spread(delays, showTime)
	if doubtful > 0 {
		result += fmt.Sprintf("; %d before the leader had ended, so perhaps its own", doubtful)
	}
	b.add("Failover, "+f.String(), "First write after "+way+" of the leader, 100 ms before an edge", result, goal)
	return nil
}

func (b *bench) failOver(ctx context.Context, f *fleet, end func(*controlplane.Process) error) (signalled, ended, written time.Time, err error) {
	leader, standby, err := b.startReplicas(ctx, f)
	if err != nil {
		return
	}
	defer leader.Kill()
	defer standby.Kill()
	due, err := leader.planEdge(ctx, f.schedules(), f.setWindow)
	if err != nil {
		return
	}
	signalled = due.Add(-100 * time.Millisecond)
	if err = errors.Join(controlplane.SleepUntil(ctx, signalled), end(leader.Process)); err != nil {
		return
	}
	ended = time.Now()
	writes, err := leader.await(ctx, signalled, isTargetWrite, f.targets) // the replicas share an account
	if err != nil {
		return
	}
	return signalled, ended, writes.first(), standby.Stop()
}
