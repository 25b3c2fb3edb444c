package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"tidetable.dev/tidetable/test/controlplane"
)

const outage = 18 * time.Second

// measureOutage kills the API server just before an edge, and times the overdue writes from its return. It ends at the first exit of a replica.
func (b *bench) measureOutage(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: min(b.small, 100), unrelated: 1}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	leader, standby, err := b.startReplicas(ctx, f)
	if err != nil {
		return err
	}
	var first, last []time.Duration
	exits := 0
	for len(last) < b.edges && exits == 0 {
		due, err := leader.planEdge(ctx, f.schedules(), f.setWindow)
		if err != nil {
			return err
		}
		back, err := f.interrupt(ctx, due.Add(-500*time.Millisecond))
		if err != nil {
			return err
		}
		writes, err := leader.await(ctx, due, func(r *request) bool { return isTargetWrite(r) && r.Object.Name != f.meta(f.targets).Name }, f.targets)
		if err != nil {
			return err
		}
		first, last = append(first, writes.first().Sub(back)), append(last, writes.last().Sub(back))
		if _, err := leader.settle(ctx, due, f.schedules()); err != nil {
			return err
		}
		for _, replica := range []*operator{leader, standby} {
			select {
			case <-replica.Done():
				exits++
			default:
			}
		}
	}
	subject := fmt.Sprintf("The API server is down for %.0f s across an edge of %d Schedules", outage.Seconds(), f.targets)
	b.add(subject, "From its return to the first overdue write", spread(first, showTime), "")
	b.add(subject, "From its return to the last", spread(last, showTime), "2 s")
	b.add(subject, "Exits of the leader or the standby", fmt.Sprintf("%d in %d outages", exits, len(last)), "0")
	return errors.Join(standby.Stop(), leader.Stop())
}

// interrupt kills the API server at an instant, and starts it again after the outage. It returns when the server
// first let the operator's account scale the unrelated Deployment, which may be well before /readyz says so.
func (f *fleet) interrupt(ctx context.Context, at time.Time) (back time.Time, err error) {
	if err := controlplane.SleepUntil(ctx, at); err != nil {
		return back, err
	}
	f.StopAPIServer()
	if err := controlplane.SleepUntil(ctx, at.Add(outage)); err != nil {
		return back, err
	}
	var ready time.Time
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer func() { ready = time.Now() }()
		return f.RestartAPIServer(ctx)
	})
	group.Go(func() error {
		defer func() { back = time.Now() }()
		api, meta := f.account.Clientset.AppsV1().RESTClient(), f.meta(f.targets)
		return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, controlplane.Patience, true, func(ctx context.Context) (bool, error) {
			return api.Patch(types.MergePatchType).Namespace(meta.Namespace).Resource("deployments").Name(meta.Name).SubResource("scale").
				MaxRetries(0).Body([]byte(`{"spec":{"replicas":2}}`)).Do(ctx).Error() == nil, nil
		})
	})
	err = group.Wait()
	log.Printf("  the API server took a write after %s, and was ready after %s", showTime(back.Sub(at)), showTime(ready.Sub(at)))
	return back, err
}
