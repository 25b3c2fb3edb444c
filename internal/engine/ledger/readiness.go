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
)

// Capacity compares what is ready with what the present answer promises.
type Capacity struct {
	// Wanted is how many replicas or units are watched for; 0 if none.
	Wanted int32
	// Short is true while fewer are ready, and Late once their window has opened too.
	Short, Late bool
}

// Raise returns a copy of the raise that the present answer made, or nil.
func (e *Entry) Raise() *v1alpha1.Raise { return e.spec.Raise.DeepCopy() }

// beginRaise starts to time an answer that has just been applied, if it adds capacity. The change is nil if another operator wrote it.
func (e *Entry) beginRaise(result *Result, change *Change) {
	before, count, written := e.spec.Raise, result.Promised(result.Answer), change != nil && change.Raises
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
	start, _ := e.forecast.plan.WindowStart(due, count)
	raise.WindowStart = *microTime(start)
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
	switch {
	case raise == nil || raise.ReadyTime != nil || result.Main == nil:
		return
	case result.Main.Ready < raise.Count:
		e.sawShort = true
		return
	case !e.sawShort || raise.StartTime == nil || result.At.Before(raise.StartTime.Time):
		e.spec.Raise = nil // nobody saw when
		return
	}
	raise.ReadyTime, result.Ready = microTime(result.At), raise
	if e.inherited && !e.storesReadiness(&result.Observed) {
		return // the operator before may have seen it ready long ago
	}
	times := append(e.spec.StartupTimes, metav1.Duration{Duration: result.At.Sub(raise.StartTime.Time).Round(100 * time.Millisecond)})
	e.spec.StartupTimes = slices.Clone(times[max(0, len(times)-recentRaises):])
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

// checkCapacity watches a count that a rule asks for, and any other from its raise until it is first ready.
func (e *Entry) checkCapacity(result *Result) {
	raise, waking := e.spec.Raise, result.Awaited != nil && e.spec.Asleep
	pending := raise != nil && raise.ReadyTime == nil
	if result.Answer == nil || result.Main == nil || !result.Answer.Floor && !pending && !waking {
		return
	}
	wanted := result.Answer.Min
	if result.Capacity = (Capacity{Wanted: wanted, Short: result.Main.Ready < wanted}); !result.Capacity.Short {
		return
	}
	if start, due := e.forecast.plan.WindowStart(result.At, result.Main.Ready+1); start.After(result.At) {
		result.requeueBy(start, false)
	} else {
		result.Capacity.Late = due
	}
}
