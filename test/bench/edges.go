package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// edge is what one edge cost.
type edge struct {
	// lateness ends with the last target's write, and busy with the bookkeeping.
	lateness, busy time.Duration
	// perChange counts the requests up to the last target's write, and perTarget all of them.
	perChange, perTarget float64
	residentMiB          float64
}

// series measures the edges of one layout, in rounds. A round times the floor while no operator runs, gives the
// Schedules a window, starts an operator, watches the window open and close, and stops the operator.
type series struct {
	*bench
	*fleet
	name string
	// preparation and recovery are the longest that a round's start and an edge's bookkeeping have taken; zero before the first.
	preparation, recovery time.Duration

	floorTimes []time.Duration
	results    []edge
	early      int
	// strays counts the requests between edges, in watched time.
	strays  int
	watched time.Duration
}

var errCrowded = errors.New("the operator was still busy a second before the edge")

func (b *bench) measureEdges(ctx context.Context, name string, l layout) error {
	f, err := b.startFleet(ctx, l, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	s := &series{bench: b, fleet: f, name: name}
	for rounds, retries := 0, 0; ; rounds++ {
		floors, err := f.floors(ctx)
		if err != nil {
			return err
		}
		// Until the operator has taken the targets up, their counts have an owner, which makes a bare PATCH slower than its own.
		if s.floorTimes = append(s.floorTimes, floors...); rounds == 1 {
			s.floorTimes = floors
		}
		if len(s.results) >= b.edges {
			s.report()
			return nil
		}
		if err := s.round(ctx); errors.Is(err, errCrowded) && retries < 4 {
			retries++
			log.Printf("  %v: allowing more time", err)
		} else if err != nil {
			return err
		}
	}
}

// allow is the time to leave for work that has taken so long before; or, the first time, for a guess.
func allow(before, guess time.Duration) time.Duration {
	return cmp.Or(before, guess)*5/4 + silence
}

func wholeSecondAfter(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func (s *series) round(ctx context.Context) error {
	// The guesses count a custom resource's write as twice the floor's: a Schedule, its record and its status.
	floor, begun := median(s.floorTimes), time.Now()
	perSchedule := 2 * floor * time.Duration(s.schedules()) / time.Duration(s.targets)
	opens := wholeSecondAfter(begun.Add(allow(s.preparation, 2*time.Second+12*floor+2*perSchedule+floor*time.Duration(s.unrelated/s.targets)/4)))
	closes := wholeSecondAfter(opens.Add(allow(s.recovery, time.Second+4*floor+2*perSchedule)))
	both := s.edges-len(s.results) > 1
	if !both {
		closes = opens.Add(time.Hour)
	}
	if err := s.setWindow(ctx, build.Between(opens, closes)); err != nil {
		return err
	}
	o, err := s.startOperator(ctx, s.fleet)
	if err != nil {
		return err
	}
	log.Printf("  ready after %s of the %s allowed", showTime(o.settled.Sub(begun)), showTime(opens.Sub(begun)))
	s.preparation = max(s.preparation, o.settled.Sub(begun))

	// An autoscaled target's workload is scaled too when its floor arrives, and not when it leaves.
	err = s.cross(ctx, o, opens, closes, s.targets+s.autoscaled)
	if err == nil && both {
		err = s.cross(ctx, o, closes, closes.Add(time.Hour), s.targets)
	}
	if err == nil && len(s.results) == s.edges {
		end := time.Now().Add(s.idle)
		err = errors.Join(controlplane.SleepUntil(ctx, end), o.read())
		s.noteIdle(o, end)
	}
	return errors.Join(err, o.Stop())
}

// cross measures the edge that is due at an instant, unless its bookkeeping runs into the next.
func (s *series) cross(ctx context.Context, o *operator, due, next time.Time, changes int) error {
	if due.Sub(o.settled) < silence {
		return errCrowded
	}
	floor, name := median(s.floorTimes), fmt.Sprint(s.name, "-", len(s.results)+1)
	if err := controlplane.SleepUntil(ctx, due.Add(-300*time.Millisecond)); err != nil {
		return err
	}
	var profile errgroup.Group
	profile.Go(func() error { return s.profileCPU(ctx, o, name, 300*time.Millisecond+floor*3/2) })
	// Reading the log takes CPU, so it waits until the writes should be over.
	if err := errors.Join(controlplane.SleepUntil(ctx, due.Add(100*time.Millisecond+2*floor)), o.read()); err != nil {
		return err
	}
	s.early += len(o.between(o.settled, due).where(isTargetWrite))
	s.noteIdle(o, due)

	writes, err := o.await(ctx, o.settled.Add(time.Microsecond), isTargetWrite, changes)
	if err != nil {
		return err
	}
	if o.settled, err = o.settle(ctx, due, s.schedules()); err != nil {
		return err
	}
	all := o.between(due, o.settled)
	e := edge{
		lateness:  writes.last().Sub(due),
		busy:      o.settled.Sub(due),
		perChange: float64(len(o.between(due, writes.last()))) / float64(changes),
		perTarget: float64(len(all)) / float64(s.targets),
	}
	if next.Sub(o.settled) < silence {
		s.recovery = 2 * next.Sub(due) // its own length is unknown, since the next edge's work is mixed in
		return errCrowded
	}
	s.recovery = max(s.recovery, e.busy)
	if e.residentMiB, err = residentMiB(o.Process); err != nil {
		return err
	}
	s.results = append(s.results, e)
	log.Printf("  edge %d: first write %s, last %s (%s), settled %s, %s; %v", len(s.results), showTime(writes.first().Sub(due)),
		showTime(e.lateness), showRatio(floor)(e.lateness), showTime(e.busy), showMiB(e.residentMiB), all.kinds())
	return errors.Join(profile.Wait(), s.profileHeap(ctx, o, name))
}

// noteIdle counts the requests from the end of the bookkeeping until an instant.
func (s *series) noteIdle(o *operator, until time.Time) {
	strays := o.between(o.settled, until)
	if len(strays) > 0 {
		log.Print("  between edges: ", strays.kinds())
	}
	s.strays += len(strays)
	s.watched += until.Sub(o.settled)
}

func (s *series) report() {
	subject, floor := s.String(), median(s.floorTimes)
	lateness := each(s.results, func(e edge) time.Duration { return e.lateness })
	s.add(subject, "The floor", spread(s.floorTimes, showTime), "")
	s.add(subject, fmt.Sprintf("Last write, %d edges", len(s.results)), spread(lateness, showTime), "")
	if s.targets == 1 {
		s.add(subject, "Later than the floor by", spread(lateness, func(d time.Duration) string { return showTime(d - floor) }), "2 ms")
	} else {
		s.add(subject, "Against the floor", spread(lateness, showRatio(floor)), "1.25x")
	}
	s.add(subject, "Early writes", fmt.Sprint(s.early), "0")
	s.add(subject, "Requests up to the last write, for each changed object", spread(each(s.results, func(e edge) float64 { return e.perChange }), showNumber), "1")
	s.add(subject, "Requests for an edge, for each target", spread(each(s.results, func(e edge) float64 { return e.perTarget }), showNumber), "3")
	busy := each(s.results, func(e edge) time.Duration { return e.busy })
	s.add(subject, "Bookkeeping ends after", spread(busy, showTime), "")
	s.add(subject, "That against the floor", spread(busy, showRatio(floor)), "4x")
	s.add(subject, "Requests between edges", fmt.Sprintf("%d in %.0f s", s.strays, s.watched.Seconds()), "0")
	memoryGoal := map[int]string{1000: "80 MiB", 10000: "150 MiB"}[s.targets+s.unrelated]
	s.add(subject, "Resident memory after an edge", spread(each(s.results, func(e edge) float64 { return e.residentMiB }), showMiB), memoryGoal)
}
