package ledger

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

// liveField is a field of an object, beside its record.
type liveField struct {
	object.Field
	record *v1alpha1.FieldRecord
	// ours is true if Tidetable wrote the value.
	ours bool
	// declared is true if it came with a manifest, and not through /scale.
	declared bool
}

// learn decides whether the value is held, a new original, or drift.
func (f liveField) learn(kind *object.Kind) {
	switch record := f.record; {
	case f.ours:
		f.markHeld()
	case f.Value == record.Original:
		record.Seen = ""
	case f.Value != "" && f.Value == record.Seen: // its original was taken from it before
	case record.Held && (f.Writer == object.Scaler || kind.UsesScale() && !f.declared): // `kubectl scale` of a held count is drift
	default:
		record.Original = kind.OriginalOf(f.Value, record)
		if record.Original != f.Value {
			record.Seen = f.Value
		}
	}
}

// learnAutoscaled is learn for a count that an autoscaler moves. Those moves are not recorded. The original is what was
// declared, and matters only for whether the workload is switched off at zero, and for the day when the autoscaler goes.
func (f liveField) learnAutoscaled(t target.Target, now time.Time) {
	record := f.record
	raised := f.ours || (record.Held || dueToHold(record, now)) && record.Applied != "0"
	switch wasOff, isOff := record.Original == "0", f.Value == "0"; {
	case f.ours && isOff:
		f.markHeld()
	case f.declared && !f.ours:
		record.Original = f.Value
	case wasOff && !isOff && raised: // a min woke it, and from now on the autoscaler keeps it up
		record.Original = "1"
	case wasOff && t.Autoscaler.ScaledToZero: // the autoscaler says so only after it has scaled
		record.Original = "1"
	case t.OffAtZero() && !record.Held && wasOff != isOff:
		record.Original = f.Value
	}
}

func (f liveField) markHeld() {
	f.record.Seen = ""
	if f.Value != f.record.Original {
		f.record.Held, f.record.Applied = true, f.Value
	}
}

// dueToHold reports whether a step that holds the field is due.
func dueToHold(record *v1alpha1.FieldRecord, now time.Time) bool {
	return slices.ContainsFunc(record.Announced, func(a v1alpha1.Announcement) bool { return a.Held && isDue(a, now) })
}

// dueToAutoscale reports whether a step is due that holds a count at no one value, so that no value shows whether it was taken.
func dueToAutoscale(record *v1alpha1.FieldRecord, now time.Time) bool {
	return slices.ContainsFunc(record.Announced, func(a v1alpha1.Announcement) bool { return a.Held && a.Value == "" && isDue(a, now) })
}

// mayHold reports whether a field is held at a value, or is announced to be by an instant.
func mayHold(record *v1alpha1.FieldRecord, value string, by time.Time) bool {
	return record.Held && record.Applied == value || slices.ContainsFunc(record.Announced, func(a v1alpha1.Announcement) bool {
		return a.Held && a.Value == value && isDue(a, by)
	})
}
