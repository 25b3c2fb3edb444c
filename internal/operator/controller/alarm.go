package controller

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/clock"
)

// tick is the longest sleep. Timers follow elapsed time, so only looking at the clock shows that it was set.
const tick = 200 * time.Millisecond

// longPause is a gap between ticks that only a stopped process has.
const longPause = 5 * time.Second

// alarm rings for keys at wall-clock instants. A key has one instant at a time.
type alarm[K comparable] struct {
	clock   clock.PassiveClock
	ring    func([]K)
	changed chan struct{}
	ticked  atomic.Pointer[time.Time]
	paused  atomic.Int64

	mu       sync.Mutex
	at       map[K]moment
	due      map[moment]map[K]struct{}
	earliest time.Time // no later than any moment
	edge     time.Time // no later than any moment that is an edge
}

type moment struct {
	nanos int64
	edge  bool // a write is expected
}

func newAlarm[K comparable](clock clock.PassiveClock, ring func([]K)) *alarm[K] {
	return &alarm[K]{clock: clock, ring: ring, changed: make(chan struct{}, 1), at: map[K]moment{}, due: map[moment]map[K]struct{}{}}
}

// set replaces a key's instant; zero clears it.
func (a *alarm[K]) set(key K, at time.Time, edge bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if old, ok := a.at[key]; ok {
		delete(a.at, key)
		if delete(a.due[old], key); len(a.due[old]) == 0 {
			delete(a.due, old)
		}
	}
	if at.IsZero() {
		return
	}
	// An instant centuries away does not fit in nanoseconds; ringing early only makes its owner set it again.
	m := moment{sooner(at, a.clock.Now().AddDate(2, 0, 0)).UnixNano(), edge}
	if a.due[m] == nil {
		a.due[m] = map[K]struct{}{}
	}
	a.at[key], a.due[m][key] = m, struct{}{}
	if a.note(m) {
		select {
		case a.changed <- struct{}{}:
		default:
		}
	}
}

func (a *alarm[K]) note(m moment) (first bool) {
	at := time.Unix(0, m.nanos)
	if m.edge {
		a.edge = sooner(a.edge, at)
	}
	first = a.earliest.IsZero() || at.Before(a.earliest)
	a.earliest = sooner(a.earliest, at)
	return first
}

// sooner returns the earlier instant, where zero is never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (a *alarm[K]) edgeWithin(d time.Duration) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.edge.IsZero() && a.edge.Sub(a.clock.Now()) < d
}

// pauses counts the times that the process stood still, the present one too if the alarm has yet to wake from it.
func (a *alarm[K]) pauses() int64 {
	last := a.ticked.Load()
	if last != nil && time.Since(*last) > longPause {
		return a.paused.Load() + 1
	}
	return a.paused.Load()
}

// run rings until the context ends. If the clock is set back, instants that were set mean nothing, and it says so.
func (a *alarm[K]) run(ctx context.Context, wentBack func()) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := (time.Time{}); ; {
		a.paused.Store(a.pauses())
		a.ticked.Store(new(time.Now()))
		now := a.clock.Now().Round(0)
		if now.Before(last) {
			wentBack()
		}
		last = now
		sleep := tick
		if next := a.ringDue(now); !next.IsZero() {
			sleep = min(sleep, next.Sub(a.clock.Now()))
		}
		timer.Reset(sleep)
		select {
		case <-ctx.Done():
			return
		case <-a.changed:
		case <-timer.C:
		}
	}
}

func (a *alarm[K]) ringDue(now time.Time) (next time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.earliest.IsZero() || now.Before(a.earliest) {
		return a.earliest
	}
	a.earliest, a.edge = time.Time{}, time.Time{}
	for m, keys := range a.due {
		if m.nanos > now.UnixNano() {
			a.note(m)
			continue
		}
		a.ring(slices.Collect(maps.Keys(keys))) // under the lock, so that the gate never sees a gap
		for key := range keys {
			delete(a.at, key)
		}
		delete(a.due, m)
	}
	return a.earliest
}
