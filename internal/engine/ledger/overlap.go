package ledger

import (
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	// inFlight is how long another operator's patch may take to land.
	inFlight = 10 * time.Second
	// clockError is how far ahead of this operator's clock another's, or its own before it was set, may have been.
	clockError = time.Hour
)

// overlap is the moment after another operator had the target, or after the clock was set back. A count that looks as if
// someone had scaled by hand may then be a write that was under way, or that was due by a clock ahead of this one.
type overlap struct {
	pending     bool
	last, until time.Time
	// theirs is the record as the other operator stored it.
	theirs target.Accounts
}

// begin starts an overlap at the next reading of the clock. The record may be nil.
func (o *overlap) begin(theirs *v1alpha1.ScheduledTarget) {
	if o.pending = true; theirs != nil {
		o.theirs = theirs.Spec.Objects
	}
}

// latest returns the latest time by which a step may have been written.
func (o *overlap) latest(now time.Time) time.Time {
	if o.pending || now.Before(o.last) {
		o.pending, o.until = false, now.Add(inFlight)
	}
	if o.last = now; now.Before(o.until) {
		return now.Add(clockError)
	}
	o.theirs = nil
	return now
}

// permits reports whether the other operator's record let it write a value.
func (o *overlap) permits(object *target.Object, live target.Field, latest time.Time) bool {
	account := o.theirs.Field(object, live.Name)
	return account != nil && holds(account, live.Value, latest)
}
