package ledger

import (
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	// handoverLasts is how long another operator's patch may take to arrive.
	handoverLasts = 10 * time.Second
	// maxClockSkew is how far ahead of this clock another operator's may be, or this one was before it was set back.
	maxClockSkew = time.Hour
)

// handover is the seconds after another operator had the target, or after the clock was set back. A count that looks
// as if a person had scaled it may then be a write that was under way, or one that was due by a clock ahead of this one.
type handover struct {
	starting       bool
	lastNow, until time.Time
	// theirs is the record as the other operator stored it.
	theirs target.Records
}

// begin starts a handover at the next reading of the clock. The record may be nil.
func (h *handover) begin(theirs *v1alpha1.ScheduledTarget) {
	h.starting = true
	if theirs != nil {
		h.theirs = theirs.Spec.Objects
	}
}

// latest returns the latest instant by which a step may have been written.
func (h *handover) latest(now time.Time) time.Time {
	if h.starting || now.Before(h.lastNow) {
		h.starting, h.until = false, now.Add(handoverLasts)
	}
	h.lastNow = now
	if now.Before(h.until) {
		return now.Add(maxClockSkew)
	}
	h.theirs = nil
	return now
}

// mayHold reports whether the other operator's record let it write a value.
func (h *handover) mayHold(o *object.Object, live object.Field, latest time.Time) bool {
	record := h.theirs.Field(o, live.Name)
	return record != nil && mayHold(record, live.Value, latest)
}
