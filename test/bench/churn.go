package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// remembered is how long the leader keeps the state of a former target.
const remembered = 10 * time.Minute

// measureChurn creates and deletes many Schedules beside a few that stay, and reads what each replica holds at each stage.
func (b *bench) measureChurn(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: min(b.small, 100), unrelated: (b.large + 2) / 3}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	leader, standby, err := b.startReplicas(ctx, f)
	if err != nil {
		return err
	}
	report := func(profile, stage, goal string, wait time.Duration) error {
		const sweep = 10 * time.Second // ample for the standby to follow, and for unused kinds to be dropped
		if err := controlplane.SleepUntil(ctx, time.Now().Add(wait+sweep)); err != nil {
			return err
		}
		ofLeader, errLeader := leader.footprint(ctx)
		ofStandby, errStandby := standby.footprint(ctx)
		if err := errors.Join(errLeader, errStandby); err != nil {
			return err
		}
		b.add(fmt.Sprintf("%d Schedules come and go", b.large), "Goroutines and live heap "+stage, "Leader "+ofLeader+"; standby "+ofStandby, goal)
		return errors.Join(b.profileHeap(ctx, leader, "churn-leader-"+profile), b.profileHeap(ctx, standby, "churn-standby-"+profile))
	}
	// change creates or deletes every Schedule, and waits until the operator has done the same with the records.
	change := func(verb string, statuses int, send func(context.Context, *v1alpha1.Schedule) error) error {
		begun := time.Now()
		if err := inParallel(ctx, b.large, func(ctx context.Context, i int) error { return send(ctx, f.passingSchedule(i)) }); err != nil {
			return err
		}
		ofRecord := func(r *request) bool { return r.Wrote() && r.Verb == verb && r.Object.Resource == "scheduledtargets" }
		if _, err := leader.await(ctx, begun, ofRecord, f.unrelated); err != nil {
			return err
		}
		_, err := leader.settle(ctx, begun, statuses)
		return err
	}

	if err := report("before", "before", "", 0); err != nil {
		return err
	}
	if err := change("create", b.large, func(ctx context.Context, s *v1alpha1.Schedule) error { return f.Client.Create(ctx, s) }); err != nil {
		return err
	}
	if err := report("with", "with them", "", 0); err != nil {
		return err
	}
	if err := change("delete", 0, func(ctx context.Context, s *v1alpha1.Schedule) error { return f.Client.Delete(ctx, s) }); err != nil {
		return err
	}
	if err := report("gone", "once they are gone", "", 0); err != nil {
		return err
	}
	return errors.Join(report("later", "ten minutes later", "As before", remembered), standby.Stop(), leader.Stop())
}

// passingSchedule is the i-th that comes and goes. In turn they hold a Deployment, name a missing one, and name a kind of their own.
func (l layout) passingSchedule(i int) *v1alpha1.Schedule {
	name := fmt.Sprint("passing-", i)
	schedule := l.schedule(l.targets+i/3, build.From(started)).Name(name)
	switch i % 3 {
	case 1:
		schedule.Target("Deployment", name)
	case 2:
		schedule.Target(fmt.Sprint("Kind", i), name).OfAPIVersion("example.com/v1")
	}
	return schedule.Obj()
}

// footprint shows the goroutines and the live heap.
func (o *operator) footprint(ctx context.Context) (string, error) {
	const heap = "heap?gc=1&debug=1"
	goroutines, errGoroutines := o.profileNumber(ctx, "goroutine?debug=1", "goroutine profile: total ")
	_, errFirst := o.profileNumber(ctx, heap, "# HeapAlloc = ") // it takes two collections to empty a sync.Pool
	bytes, errSecond := o.profileNumber(ctx, heap, "# HeapAlloc = ")
	return fmt.Sprintf("%d and %.1f MiB", goroutines, float64(bytes)/(1<<20)), errors.Join(errGoroutines, errFirst, errSecond)
}

func (o *operator) profileNumber(ctx context.Context, page, label string) (int, error) {
	text, err := controlplane.Fetch(ctx, "http://"+o.profiler+"/debug/pprof/"+page)
	match := regexp.MustCompile(label + `(\d+)`).FindStringSubmatch(text)
	if match == nil {
		return 0, errors.Join(err, fmt.Errorf("%s has no %q", page, label))
	}
	return strconv.Atoi(match[1])
}
