package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/internal/shrink"
)

const (
	// tick is the longest sleep. Timers follow elapsed time, so only reading the clock shows that it was set.
	tick = 200 * time.Millisecond
	// longPause is a gap between ticks that only a stopped process has.
	longPause = 5 * time.Second
)

// Alarm enqueues keys at instants of the wall clock. A key has one instant at a time.
type Alarm[K comparable] struct {
	clock   clock.PassiveClock
	enqueue func(Priority, ...K)
	resync  func()
	changed chan struct{}
	ticked  atomic.Pointer[time.Time]
	pauses  atomic.Int64

	mu       sync.Mutex
	byKey    map[K]instant
	keysAt   map[instant]sets.Set[K]
	next     time.Time // no later than any instant
	nextEdge time.Time // no later than any that is an edge
}

type instant struct {
	nanos int64
	edge  bool
}

// NewAlarm returns an alarm that calls resync when the clock is set back, since its instants then mean nothing.
func NewAlarm[K comparable](clock clock.PassiveClock, enqueue func(Priority, ...K), resync func()) *Alarm[K] {
	return &Alarm[K]{
		clock: clock, enqueue: enqueue, resync: resync,
		changed: make(chan struct{}, 1), byKey: map[K]instant{}, keysAt: map[instant]sets.Set[K]{},
	}
}

// Set replaces a key's instant; zero clears it.
func (a *Alarm[K]) Set(key K, at time.Time) { a.SetEdge(key, at, false) }

// SetEdge is Set, and says whether a write is expected at the instant.
func (a *Alarm[K]) SetEdge(key K, at time.Time, edge bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if old, ok := a.byKey[key]; ok {
		keys := a.keysAt[old]
		shrink.Delete(&keys, key)
		if a.keysAt[old] = keys; len(keys) == 0 {
			shrink.Delete(&a.keysAt, old)
		}
	}
	if at.IsZero() {
		shrink.Delete(&a.byKey, key)
		return
	}
	// An instant centuries away does not fit in nanoseconds. A key that comes early only has its alarm set again.
	i := instant{Earliest(at, a.clock.Now().AddDate(2, 0, 0)).UnixNano(), edge}
	if a.keysAt[i] == nil {
		a.keysAt[i] = sets.New[K]()
	}
	a.byKey[key] = i
	a.keysAt[i].Insert(key)
	if a.lowerNext(i) {
		select {
		case a.changed <- struct{}{}:
		default:
		}
	}
}

func (a *Alarm[K]) lowerNext(i instant) (lowered bool) {
	at := time.Unix(0, i.nanos)
	if i.edge {
		a.nextEdge = Earliest(a.nextEdge, at)
	}
	lowered = a.next.IsZero() || at.Before(a.next)
	a.next = Earliest(a.next, at)
	return lowered
}

// Earliest returns the earlier instant, where zero is never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// EdgeWithin reports whether a write is expected that soon.
func (a *Alarm[K]) EdgeWithin(d time.Duration) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.nextEdge.IsZero() && a.nextEdge.Sub(a.clock.Now()) < d
}

// Pauses counts the times that the process stood still, even if the alarm has yet to wake from the last.
func (a *Alarm[K]) Pauses() int64 {
	if last := a.ticked.Load(); last != nil && time.Since(*last) > longPause {
		return a.pauses.Load() + 1
	}
	return a.pauses.Load()
}

// Start runs the alarm until the context ends.
func (a *Alarm[K]) Start(ctx context.Context) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := (time.Time{}); ; {
		a.pauses.Store(a.Pauses())
		a.ticked.Store(new(time.Now()))
		now := a.clock.Now().Round(0)
		if now.Before(last) {
			a.resync()
		}
		last = now
		sleep := tick
		if next := a.enqueueDue(now); !next.IsZero() {
			sleep = min(sleep, next.Sub(a.clock.Now()))
		}
		timer.Reset(sleep)
		select {
		case <-ctx.Done():
			return nil
		case <-a.changed:
		case <-timer.C:
		}
	}
}

// enqueueDue moves keys in one step, so that the gate finds each either here or in the queue.
func (a *Alarm[K]) enqueueDue(now time.Time) (next time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.next.IsZero() || now.Before(a.next) {
		return a.next
	}
	a.next, a.nextEdge = time.Time{}, time.Time{}
	for i, keys := range a.keysAt {
		if i.nanos > now.UnixNano() {
			a.lowerNext(i)
			continue
		}
		a.enqueue(Edge, keys.UnsortedList()...)
		for key := range keys {
			shrink.Delete(&a.byKey, key)
		}
		shrink.Delete(&a.keysAt, i)
	}
	return a.next
}
