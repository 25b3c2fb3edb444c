package ledger

import "time"

const (
	// inFlight is how long a predecessor's patch may take to land.
	inFlight = 10 * time.Second
	// clockError is how far ahead of this operator's clock another's, or its own before it was set, may have been.
	clockError = time.Hour
)

// clockDoubt covers a count that was written by a clock ahead of this one, and looks as if someone had scaled by hand.
// That can be so only for a moment after another operator had the target, or after the clock was set back.
type clockDoubt struct {
	pending     bool
	last, until time.Time
}

// reset starts the doubt at the next reading of the clock.
func (c *clockDoubt) reset() { c.pending = true }

// latest returns the latest time by which a step may have been written.
func (c *clockDoubt) latest(now time.Time) time.Time {
	if c.pending || now.Before(c.last) {
		c.pending, c.until = false, now.Add(inFlight)
	}
	if c.last = now; now.Before(c.until) {
		return now.Add(clockError)
	}
	return now
}
