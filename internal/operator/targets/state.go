package targets

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/operator/status"
	"tidetable.dev/tidetable/internal/shrink"
)

// state is what the reconciler remembers of one target.
type state struct {
	// failing is true while its last write failed.
	failing atomic.Bool
	// capacity is nil unless its readiness matters.
	capacity atomic.Pointer[ledger.Capacity]

	mu    sync.Mutex
	entry *ledger.Entry
	// changes are those since its last report. One that keeps failing is lastFailed, and is listed once.
	changes    []status.Change
	lastFailed *ledger.Change
	// idleSince is when it was first found with neither a source nor a record.
	idleSince time.Time
	place     ledger.Place
	// pauses is how often the process had stood still when the entry was last used.
	pauses int64
}

func (s *state) addChange(result *ledger.Result, at time.Time, failure string) {
	s.changes = append(s.changes, status.Change{
		Change: *result.Change, Target: result.Key, RecordNamespace: result.RecordNamespace, At: at, Failure: failure,
	})
}

// states holds the state of each target. A target may be on several queues, so a worker locks its state.
type states struct {
	mu    sync.Mutex
	byKey map[object.Ref]*state
}

// get returns nil for a target that was never reconciled.
func (all *states) get(key object.Ref) *state {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byKey[key]
}

// lock returns a target's state, locked. A new one starts at that count of pauses.
func (all *states) lock(key object.Ref, pauses int64) *state {
	for {
		all.mu.Lock()
		if all.byKey[key] == nil {
			all.byKey[key] = &state{entry: ledger.Open(key, nil), pauses: pauses}
		}
		s := all.byKey[key]
		all.mu.Unlock()

		s.mu.Lock()
		if all.get(key) == s {
			return s
		}
		s.mu.Unlock() // it was removed meanwhile
	}
}

func (all *states) remove(key object.Ref) {
	all.mu.Lock()
	defer all.mu.Unlock()
	shrink.Delete(&all.byKey, key)
}

func (all *states) keys(matches func(object.Ref) bool) []object.Ref {
	all.mu.Lock()
	defer all.mu.Unlock()
	return lo.Filter(lo.Keys(all.byKey), func(key object.Ref, _ int) bool { return matches(key) })
}
