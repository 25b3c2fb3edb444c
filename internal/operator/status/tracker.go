// Package status collects what the target reconciler reports of each target, and sums it up for the status of each source.
package status

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/shrink"
)

// Report is the state of one target, as its last reconcile left it.
type Report struct {
	Sources []*source.Source
	// FrozenBy is the unknown source for which the target stays as it is, or nil.
	FrozenBy *source.Source
	// At is the instant of the reconcile, and RequeueAt that of the next, or zero.
	At, RequeueAt time.Time
	// Horizon is the instant up to which budgets that were written ahead are exact, or zero.
	Horizon time.Time

	// Raise is the one that its present answer made, or nil.
	Raise *v1alpha1.Raise

	// Pause is the one for which the target stays as it is, or nil.
	Pause *source.Pause
	// Requests are those of each replica, or nil.
	Requests *savings.Resources

	Missing, Held, Fighting bool
	// Undone is true if a GitOps controller has undone the present values.
	Undone bool
	// Late is true while an open window lacks its capacity, and Waiting while the target waits for another wave.
	Late, Waiting bool
	// Desired is the replicas or units that it should have. Saved is how far that is below the original; negative if above.
	Desired, Saved int32

	// These are messages, empty where there is nothing to say.
	Failure, Obstacle, Guard, GitOpsAdvice, Unannotated string
	// Unwritten are the values that a dry run would have given it.
	Unwritten string

	// outdated is true from a write of the target until its next report.
	outdated bool
}

// refresh asks for a source's status to be reconciled after a delay.
type refresh struct {
	key   source.Key
	after time.Duration
}

// Cache is the part of cache.Cache that a Tracker reads.
type Cache interface {
	Source(source.Key) (cache.Source, bool)
	SourceWithTargets(source.Key) (cache.Source, target.Selection)
	Object(object.Ref) *object.Object
	Preview(object.Ref) ledger.Planned
	NeedKind(schema.GroupKind) error
	KindState(schema.GroupKind) error
}

// Tracker holds the latest report of each target, and the changes that wait for each source's next status.
type Tracker struct {
	// DryRun is true if the operator writes no target.
	DryRun bool

	onRefresh cache.Handlers[refresh]
	cache     Cache
	clock     clock.PassiveClock

	mu      sync.Mutex
	reports map[object.Ref]*Report
	sources map[source.Key]*sourceState
	// saved has the savings of each namespace that has a report, and ever those of all that ever had one.
	saved map[string]*integral
	ever  integral
	burst burst
}

type sourceState struct {
	uid     types.UID
	changes []Change
	targets int
	// waitingSince is when its status was first put off because some targets had not reported.
	waitingSince time.Time
	// awaited is one of those. Until it reports, summing up again is no use.
	awaited object.Ref
}

// NewTracker returns an empty tracker.
func NewTracker(c Cache, clock clock.PassiveClock) *Tracker {
	return &Tracker{cache: c, clock: clock, reports: map[object.Ref]*Report{}, sources: map[source.Key]*sourceState{}, saved: map[string]*integral{}}
}

// MarkOutdated tells that a target is being written, so that statuses wait for its next report.
func (t *Tracker) MarkOutdated(key object.Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if report := t.reports[key]; report != nil {
		report.outdated = true
	}
}

// Written tells that a target has just been written, long before it reports.
func (t *Tracker) Written() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.burst.add(t.clock.Now())
}

// Crowded reports whether the latest writes were too many for each to cause an Event.
func (t *Tracker) Crowded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.burst.writes > crowd
}

// Report stores a target's state and its changes since the last report. With more, other targets are about to report.
func (t *Tracker) Report(key object.Ref, report *Report, changes []Change, more bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := cmp.Or(t.reports[key], &Report{})
	t.countSavings(key.Namespace, t.reports[key], report)
	t.reports[key] = report

	for _, change := range changes {
		change.crowded = t.burst.writes > crowd
		for sourceKey, own := range change.bySource(report.Sources) {
			if state := t.state(sourceKey); state != nil {
				state.changes = addChange(state.changes, own)
				t.refreshAfterReport(sourceKey, key, more)
			}
		}
	}
	for _, s := range slices.Concat(before.Sources, report.Sources) {
		t.refreshAfterReport(s.Key, key, more)
	}
}

// refreshAfterReport also heeds the last report of a burst, since an awaited target may have gone without one.
func (t *Tracker) refreshAfterReport(key source.Key, reported object.Ref, more bool) {
	if state := t.sources[key]; !more || state == nil || state.waitingSince.IsZero() || state.awaited == reported {
		t.refreshSoon(key, more)
	}
}

// RefreshOverrides asks for new statuses of a target's Overrides, which show how much of it is ready.
func (t *Tracker) RefreshOverrides(key object.Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if report := t.reports[key]; report != nil {
		for _, s := range report.Sources {
			if s.Override {
				t.refreshSoon(s.Key, false)
			}
		}
	}
}

// ForgetSource drops the changes of a source that is gone.
func (t *Tracker) ForgetSource(key source.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	shrink.Delete(&t.sources, key)
}

// ForgetTarget drops the report of a target that no source selects.
func (t *Tracker) ForgetTarget(key object.Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if report := t.reports[key]; report != nil {
		t.countSavings(key.Namespace, report, nil)
	}
	shrink.Delete(&t.reports, key)
}

// refreshSoon waits the longer, the more targets there are to sum up.
func (t *Tracker) refreshSoon(key source.Key, more bool) {
	const perTarget = 20 * time.Microsecond
	var delay time.Duration
	if state := t.sources[key]; state != nil {
		delay = time.Duration(state.targets) * perTarget
	}
	if more {
		delay *= 5
	}
	t.onRefresh.Notify(refresh{key, delay})
}

// state returns nil for a source that is gone, and starts anew for one that was created again.
func (t *Tracker) state(key source.Key) *sourceState {
	s, exists := t.cache.Source(key)
	if !exists {
		return nil
	}
	if t.sources[key] == nil || t.sources[key].uid != s.Object.GetUID() {
		t.sources[key] = &sourceState{uid: s.Object.GetUID()}
	}
	return t.sources[key]
}
