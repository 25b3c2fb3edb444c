package ledger

import (
	"slices"
	"time"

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
	// records are the other operator's, and those of this one that they replaced. Either may explain a write.
	records []target.Records
}

// begin starts a handover at the next reading of the clock.
func (h *handover) begin(records ...target.Records) {
	h.starting, h.records = true, append(h.records, records...)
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
	h.records = nil
	return now
}

// mayHold reports whether any of the records let an operator write a value.
func (h *handover) mayHold(o *object.Object, live object.Field, latest time.Time) bool {
	return slices.ContainsFunc(h.records, func(records target.Records) bool {
		record := records.Field(o, live.Name)
		return record != nil && mayHold(record, live.Value, latest)
	})
}
