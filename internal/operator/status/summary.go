package status

import (
	"fmt"
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/shrink"
)

const (
	// reportTimeout is how long a status waits for all its targets to report, so as to be written once.
	reportTimeout = 30 * time.Second
	// advisedTargets bounds the work, and the warnings, for each kind of a wide selector.
	advisedTargets = 20
)

// Summary is a source with the sum of its targets' reports.
type Summary struct {
	cache.Source
	// Changes are those since its last status.
	Changes []Change
	// Targets counts those that exist, and ReadyTargets those that have all their capacity.
	Targets, ReadyTargets int32
	// ReadyCapacity and DesiredCapacity count replicas or units.
	ReadyCapacity, DesiredCapacity int64
	Horizon                        time.Time
	Skipped                        v1alpha1.Skipped

	// unreported counts the targets that have yet to get this generation of the source.
	unreported int
	// kindError is why one of its kinds is not watched.
	kindError error

	missing, failures, obstacles, frozen, gitOpsAdvice, undone, fights, warnings, short, waiting, unwritten []string

	// pauses counts the targets of each pause.
	pauses map[*source.Pause]int32
	dryRun bool

	late   bool
	raises []*v1alpha1.Raise
}

// Summarize returns nil for a source that is gone, or whose targets are being written and will have it enqueued again.
// Reports from before since do not count; the caller must have those targets, the stale ones, reconciled again.
func (t *Tracker) Summarize(key source.Key, since time.Time) (_ *Summary, stale []object.Ref) {
	s, selection := t.cache.SourceWithTargets(key)
	sum, stale := t.sum(key, s, selection.Keys, since)
	if sum == nil {
		return nil, stale
	}
	t.addKinds(sum)
	sum.addSkipped(selection.Skipped)
	sum.warnings = slices.Concat(sum.warnings, s.Problems.Warnings(), t.advise(s.Source, selection.Keys))
	return sum, stale
}

func (t *Tracker) sum(key source.Key, s cache.Source, keys []object.Ref, since time.Time) (_ *Summary, stale []object.Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.state(key)
	if state == nil || s.Object == nil || s.Object.GetUID() != state.uid {
		return nil, nil
	}
	state.targets = len(keys)

	sum, outdated, now := &Summary{Source: s, pauses: map[*source.Pause]int32{}, dryRun: t.DryRun}, false, t.clock.Now()
	for _, ref := range keys {
		report := t.reports[ref]
		if report == nil || !slices.Contains(report.Sources, s.Source) {
			sum.Targets++
			sum.unreported++
			state.awaited = ref
			continue
		}
		if report.At.Before(since) {
			sum.unreported++
			stale, state.awaited = append(stale, ref), ref
		}
		if report.outdated || !report.RequeueAt.IsZero() && !report.RequeueAt.After(now) {
			outdated, state.awaited = true, ref
		}
		sum.add(ref, report, t.cache.Object(ref))
	}

	if outdated || sum.unreported > 0 {
		if state.waitingSince.IsZero() {
			state.waitingSince = time.Now()
		}
		if left := reportTimeout - time.Since(state.waitingSince); left > 0 {
			t.onRefresh.Notify(refresh{key, left})
			return nil, stale
		}
	}
	sum.Changes, state.changes, state.waitingSince = state.changes, nil, time.Time{}
	if len(keys) <= 1 { // it has nothing left to tell
		shrink.Delete(&t.sources, key)
	}
	return sum, stale
}

// onlyExempts reports whether a Schedule only gives its target the original values, and so has nothing to do while that is absent.
func (sum *Summary) onlyExempts() bool {
	return sum.State == source.InEffect && !sum.Override && len(sum.Rules) > 0 &&
		!slices.ContainsFunc(sum.Rules, func(rule *plan.Rule) bool { return !plan.OnlyOriginal(rule.Set) })
}

// add counts one target, whose main object may be nil.
func (sum *Summary) add(ref object.Ref, report *Report, main *object.Object) {
	note := func(list *[]string, message string) {
		if message != "" {
			*list = append(*list, message)
		}
	}
	note(&sum.failures, report.Failure)
	note(&sum.obstacles, report.Obstacle)
	note(&sum.gitOpsAdvice, report.GitOpsAdvice)
	if report.Undone {
		note(&sum.undone, report.GitOpsAdvice)
	}
	note(&sum.warnings, report.Unannotated)
	note(&sum.warnings, report.Guard)
	if sum.TargetName != "" { // under a selector, a guarded target leaves the others ready
		note(&sum.obstacles, report.Guard)
	}
	if report.Guard != "" {
		sum.Skipped.Objects = append(sum.Skipped.Objects, v1alpha1.SkippedObject{Object: ref.Qualified(), Reason: v1alpha1.SkipGuarded, Message: report.Guard})
	}
	if report.Missing {
		absent := &sum.missing
		if sum.onlyExempts() {
			absent = &sum.warnings
		}
		note(absent, ref.Qualified()+" does not exist")
		return
	}
	if report.Fighting {
		note(&sum.fights, "another writer keeps changing "+ref.Qualified()+", so it is put back less and less often; stop that writer, or set onDrift: Keep")
	}
	if report.FrozenBy != nil && !sum.Override {
		note(&sum.frozen, fmt.Sprintf("%s stays as it is until %s can be evaluated again", ref.Qualified(), report.FrozenBy.ID))
	}

	if report.Unwritten != "" {
		note(&sum.unwritten, ref.Qualified()+" would have "+report.Unwritten)
	}
	if report.Pause != nil {
		sum.pauses[report.Pause]++
	}

	sum.addCapacity(ref, report)
	var ready int32
	if main != nil {
		ready = min(main.Ready, report.Desired)
	}
	sum.Targets++
	if ready == report.Desired && report.Failure == "" && !report.Waiting {
		sum.ReadyTargets++
	}
	sum.ReadyCapacity += int64(ready)
	sum.DesiredCapacity += int64(report.Desired)
	sum.Horizon = queue.Earliest(sum.Horizon, report.Horizon)
}

// advise returns the warnings that depend on a source's targets.
func (t *Tracker) advise(s *source.Source, keys []object.Ref) []string {
	slices.SortFunc(keys, object.Ref.Compare)
	var warnings []string
	advised := map[string]int{}
	for _, key := range keys {
		if advised[key.Kind]++; advised[key.Kind] > advisedTargets {
			continue
		}
		if p := t.cache.Preview(key); p.Plan != nil {
			warnings = append(warnings, p.Advise(s, p.Records).Warnings()...)
		}
	}
	return warnings
}
