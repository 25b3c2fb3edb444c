package ledger

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

const (
	// recentRaises is how many start-up times are kept.
	recentRaises = 10
	// crowdedEdge is the most that a write is late because of the others at its edge. That much counts as start-up time.
	crowdedEdge = time.Minute
	// staleAfter is how long start-up times may keep a target from ever being raised, and so timed, again.
	staleAfter = 7 * 24 * time.Hour
)

// Raise returns a copy of the raise that the present answer made, or nil.
func (e *Entry) Raise() *v1alpha1.Raise { return e.spec.Raise.DeepCopy() }

// beginRaise starts to time an answer that has just been applied, if it adds capacity. The change is nil if another operator wrote it.
func (e *Entry) beginRaise(result *Result, change *Change) {
	before, count, written := e.spec.Raise, result.Promised(result.Answer), change != nil && change.Raises
	if written && count == 0 {
		change.Raises = false
	}
	pending := before != nil && before.ReadyTime == nil
	if !written && !e.spec.Asleep && pending && before.Count == count {
		return // only the max has changed
	}
	if e.spec.Raise = nil; count == 0 || !written && !e.spec.Asleep {
		return
	}
	raise := &v1alpha1.Raise{Count: count, Wakes: e.spec.Asleep || pending && before.Wakes}
	due := result.At
	if written {
		due = change.Due
		raise.WriteTime, raise.StartTime = microTime(change.Written), microTime(change.Written)
		if change.Planned && !change.Waited && change.Written.Sub(due) < crowdedEdge {
			raise.StartTime = microTime(due)
		}
	}
	raise.WindowStart = *microTime(e.forecast.plan.WindowStart(due, count))
	e.spec.Raise, e.sawShort, e.inherited = raise, result.Main.Ready < count, false
	if written && !e.sawShort {
		raise.ReadyTime, result.Ready = raise.WriteTime, raise // it was there already, which teaches nothing
	}
}

func microTime(t time.Time) *metav1.MicroTime {
	return new(metav1.NewMicroTime(t.Truncate(time.Microsecond)))
}

// timeRaise notes when the capacity of the last raise is ready, and how long that took.
func (e *Entry) timeRaise(result *Result) {
	raise := e.spec.Raise
	if raise == nil || raise.ReadyTime != nil || result.Main == nil {
		return
	}
	// Where readiness is not stored, the operator before may have seen it already.
	doubtful := e.inherited && !e.storesReadiness(&result.Observed)
	switch {
	case result.Least() < raise.Count || result.Obstacle(e.Records()) != "": // what follows is not start-up
		e.spec.Raise = nil
	case doubtful && !e.sawShort && result.At.Sub(raise.WindowStart.Time) > plan.MaxAutoLead:
		e.spec.Raise = nil
	case result.Main.Ready < raise.Count:
		e.sawShort = true
	case !e.sawShort || raise.StartTime == nil || result.At.Before(raise.StartTime.Time): // nobody saw when
		e.spec.Raise = nil
	default:
		if raise.ReadyTime = microTime(result.At); !doubtful {
			result.Ready = raise
			e.addStartupTime(raise)
		}
	}
}

func (e *Entry) addStartupTime(raise *v1alpha1.Raise) {
	times, took := e.spec.StartupTimes, raise.ReadyTime.Sub(raise.StartTime.Time).Round(100*time.Millisecond)
	window := metav1.NewTime(raise.WindowStart.Truncate(time.Second))
	if last := len(times) - 1; last >= 0 && window.Equal(&e.spec.LastTimed) { // another step of the same ramp
		times, took = times[:last], max(took, times[last].Duration)
	}
	times = append(times, metav1.Duration{Duration: took})
	e.spec.StartupTimes, e.spec.LastTimed = slices.Clone(times[max(0, len(times)-recentRaises):]), window
}

// forgetStaleTimes starts over where one slow start has made the lead longer than the gaps between the windows.
func (e *Entry) forgetStaleTimes(result *Result) {
	if e.forecast == nil || !e.forecast.plan.Auto || len(e.spec.StartupTimes) == 0 {
		return
	}
	if stale := e.spec.LastTimed.Add(staleAfter); result.At.Before(stale) {
		result.requeueBy(stale, false)
	} else if e.forecast.plan.HidesEveryDip(result.At, result.At.Add(staleAfter)) {
		e.spec.StartupTimes, e.spec.LastTimed = nil, metav1.Time{}
	}
}

// storesReadiness reports whether a lead or a wave depends on it. Otherwise it is not worth a request, and goes with the next record.
func (e *Entry) storesReadiness(obs *Observed) bool { return obs.Waves != nil || obs.AutoLead() }

// updateLead has `lead: auto` follow the start-up times, and the leads of the higher waves.
func (w *workingRecord) updateLead(obs *Observed, now time.Time) {
	switch {
	case obs.AutoLead():
		lead := plan.LeadFor(w.spec.StartupTimes)
		if obs.Waves != nil {
			lead = min(lead+obs.Waves.LeadOfHigherWaves(obs.Target), plan.MaxAutoLead)
		}
		w.spec.Lead = plan.New(plan.Subject{AutoLead: w.spec.Lead}, obs.RuleSets()).AutoLeadAfter(lead, now)
	case obs.Unknown == nil:
		w.spec.Lead = v1alpha1.AutoLead{}
	}
}
