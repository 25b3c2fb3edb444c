package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// reload reads the record again, since another operator may have changed it.
func (w *workingRecord) reload(ctx context.Context, c Client, obs *Observed) error {
	record, err := c.GetRecord(ctx, obs.RecordNamespace, RecordName(w.key))
	if err != nil {
		return fmt.Errorf("reading the ScheduledTarget of %s: %w", w.key, err)
	}
	w.stale, w.unconfirmed = false, true
	if record != nil && w.stored != nil && record.ResourceVersion == w.stored.ResourceVersion {
		w.stored = record
	} else {
		w.SetStored(record)
	}
	return nil
}

// recoverDeleted decides what to keep of a record that someone else deleted. If a person did, the originals are still needed.
// If another operator did, it had given them back, and they may be newer than those known here.
func (w *workingRecord) recoverDeleted(ctx context.Context, c Client, obs *Observed) error {
	live, err := w.readLive(ctx, c, obs)
	if err != nil {
		return err
	}
	w.deleted = false
	for _, o := range live {
		if r := w.Records().Object(o); r != nil && (released(o, r) || w.writtenByAnother(obs, o, c.Now())) {
			*r = v1alpha1.ObjectRecord{ObjectRef: r.ObjectRef, UID: r.UID}
		}
	}
	return nil
}

// released reports whether an object has lost its annotation, and is at none of the values at which it was held.
func released(o *object.Object, r *v1alpha1.ObjectRecord) bool {
	return r.AnnotationHash != "" && !o.Annotated() && !slices.ContainsFunc(r.Fields, func(record v1alpha1.FieldRecord) bool {
		return record.Held && record.Applied == o.Fields.Get(record.Name).Value
	})
}

func (w *workingRecord) anyWrittenByAnother(obs *Observed, now time.Time) bool {
	return slices.ContainsFunc(obs.Objects(), func(o *object.Object) bool { return w.writtenByAnother(obs, o, now) })
}

// writtenByAnother reports whether an object has a value of Tidetable's that the record does not explain.
func (w *workingRecord) writtenByAnother(obs *Observed, o *object.Object, now time.Time) bool {
	r, autoscaled := w.Records().Object(o), o.Kind.UsesScale() && obs.Autoscaler != nil
	return r != nil && slices.ContainsFunc(r.Fields, func(record v1alpha1.FieldRecord) bool {
		switch live := o.Fields.Get(record.Name); {
		case o.Kind.Path(record.Name) == nil || live.Value == record.Original || mayHold(&record, live.Value, now):
			return false
		case autoscaled && (live.Value != "0" || !obs.OffAtZero()): // of such a count, only zero is announced
			return false
		default:
			return live.Writer == object.Tidetable || o.Annotation.Originals[record.Name].Holds(live.Value)
		}
	})
}

// readLive returns the target's objects as the API server has them.
func (w *workingRecord) readLive(ctx context.Context, c Client, obs *Observed) ([]*object.Object, error) {
	for _, o := range obs.Objects() {
		if err := c.Refresh(ctx, o); err != nil {
			return nil, err
		}
	}
	return c.Observe(w.key, w.spec).Objects(), nil
}
