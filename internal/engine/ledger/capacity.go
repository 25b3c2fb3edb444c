package ledger

// Capacity compares what is ready with what the present answer promises.
type Capacity struct {
	// Wanted is how many replicas or units are watched for, or 0. Short is true while fewer are ready.
	Wanted int32
	Short  bool
	// Late is true while fewer are ready than are due, which is what an open window asks for.
	Late bool
	due  int32
}

// ChangesAt reports whether a count of ready ones would make it another.
func (c Capacity) ChangesAt(ready int32) bool {
	return c.Short != (ready < c.Wanted) || c.Late != (ready < c.due)
}

// checkCapacity watches a count that a rule asks for, and any other from when it is to be raised until it is first ready.
func (e *Entry) checkCapacity(result *Result) {
	raise, waking := e.spec.Raise, e.spec.Asleep
	pending := raise != nil && raise.ReadyTime == nil
	if result.Answer == nil || result.Main == nil || !result.Answer.Floor && !pending && !waking {
		return
	}
	capacity, unshifted := Capacity{Wanted: result.Answer.Min, Short: result.Main.Ready < result.Answer.Min}, result.Answer
	if capacity.Short && e.forecast.plan.Shifted() {
		steps, _ := e.forecast.plan.Unshifted().Upcoming(result.At, 1)
		if unshifted = steps[0].Answer; len(steps) > 1 {
			result.requeueBy(steps[1].At, false)
		}
	}
	if capacity.Short && (unshifted.Floor || waking || pending && !raise.WindowStart.After(result.At)) {
		capacity.due = min(capacity.Wanted, unshifted.Min)
	}
	capacity.Late = result.Main.Ready < capacity.due
	result.Capacity = capacity
}
