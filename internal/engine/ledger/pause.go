package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// stayPaused writes no field. The originals are still learnt, and the steps that pass stay announced, as they do while
// no operator runs, so that the end of the pause costs one request.
func (e *Entry) stayPaused(ctx context.Context, c Client, result *Result, annotate bool) (done bool, err error) {
	e.desired(result)
	result.Answer, result.RequeueAt, result.Edge = nil, result.Pause.Until, true
	e.change, e.sawShort, e.spec.WaitingSince, e.wasPaused = nil, false, nil, true
	if patch, due := e.annotator.nextAnnotation(result, e.heldFields(&result.Observed), annotate); due {
		return false, e.annotator.annotate(ctx, c, patch)
	}
	return true, nil
}

// writableUntil returns the last instant at which a step may have been written: now, or soon after a pause began.
func (obs *Observed) writableUntil(now time.Time) time.Time {
	const noticed = time.Minute
	if !obs.Pause.LastsAt(now) || obs.Pause.Since.IsZero() {
		return now
	}
	return lo.Earliest(now, obs.Pause.Since.Add(noticed))
}

// heldFields returns what the record says of each field, which during a pause is also what it should be.
func (w *workingRecord) heldFields(obs *Observed) (fields []object.Desired) {
	for _, o := range obs.recordedObjects() {
		for _, original := range w.Records().Originals(o) {
			field := object.Desired{Object: o, Field: original.Name, Value: original.Value}
			if record := w.field(o, original.Name); record.Held {
				field.Value, field.Held = record.Applied, true
			}
			if o.Kind.UsesScale() && field.Value == "" || o == obs.Main && obs.Autoscaled() && !field.Held { // it is at no one count
				field.Value, field.Autoscaled = "", true
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// storedHasOriginals reports whether the stored record lacks nothing that a pause could lose.
func (w *workingRecord) storedHasOriginals() bool {
	return w.stored != nil && slices.EqualFunc(w.stored.Spec.Objects, w.spec.Objects, func(a, b v1alpha1.ObjectRecord) bool {
		return a.UID == b.UID && slices.EqualFunc(a.Fields, b.Fields, func(f, g v1alpha1.FieldRecord) bool { return f.Original == g.Original })
	})
}
