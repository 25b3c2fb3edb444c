package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

// workingRecord is a target's record as it is stored, and as it should be stored next.
type workingRecord struct {
	key object.Ref
	// stored is the record as the API server has it, or nil. It belongs to the cache, and is never modified.
	stored *v1alpha1.ScheduledTarget
	// spec is the record as it should be stored next. Until it is edited it is the stored one's.
	spec   *v1alpha1.ScheduledTargetSpec
	shared bool

	// stale is true if another operator may have changed the record, which must be read again before the next patch.
	stale bool
	// unconfirmed is true from that read until the next store, which shows other operators what this one may write.
	unconfirmed bool
	// deleted is true if someone else deleted the record.
	deleted  bool
	handover handover
	// sawShort is true while the capacity of the raise has been watched since it was last seen not to be ready.
	sawShort bool
	// inherited is true while the raise is one that another operator stored.
	inherited bool
	// resets counts how often the record was replaced by someone else's, which makes a forecast out of date.
	resets int
}

// Key names the target.
func (w *workingRecord) Key() object.Ref { return w.key }

// Stored returns the record as the API server has it, or nil.
func (w *workingRecord) Stored() *v1alpha1.ScheduledTarget { return w.stored }

// Records returns what is known about each field. It is valid until the entry is next used.
func (w *workingRecord) Records() target.Records { return w.spec.Objects }

// Holds reports whether any original has yet to be given back, even to a missing object.
func (w *workingRecord) Holds() bool {
	return slices.ContainsFunc(w.spec.Objects, func(r v1alpha1.ObjectRecord) bool {
		return r.MissingSince != nil || slices.ContainsFunc(r.Fields, func(f v1alpha1.FieldRecord) bool { return f.Held })
	})
}

// SetStored starts over from a record that someone else stored. After nil, what is known is kept and stored again.
func (w *workingRecord) SetStored(record *v1alpha1.ScheduledTarget) {
	w.stored, w.deleted = record, record == nil && len(w.spec.Objects) > 0
	if record != nil {
		w.handover.begin(w.Records(), record.Spec.Objects)
		w.share()
		w.resets, w.inherited = w.resets+1, true
	}
}

// MarkStale has the record read again before the next patch. It is for a process that was paused, and may have been replaced.
func (w *workingRecord) MarkStale() {
	w.stale, w.sawShort = true, false
	w.handover.begin()
}

func (w *workingRecord) share() { w.spec, w.shared = &w.stored.Spec, true }

func (w *workingRecord) unshare() {
	if w.shared {
		w.spec, w.shared = w.spec.DeepCopy(), false
	}
}

// field returns the record of a field. One that the object never had starts as absent.
func (w *workingRecord) field(o *object.Object, name string) *v1alpha1.FieldRecord {
	if w.Records().Field(o, name) == nil {
		r := w.Records().Object(o)
		r.Fields = append(r.Fields, v1alpha1.FieldRecord{Name: name})
	}
	return w.Records().Field(o, name)
}

// olderThanRecord returns an object that the cache shows as older than the record does, or nil. Nothing may be learnt from it.
func (w *workingRecord) olderThanRecord(obs *Observed) *object.Object {
	for _, o := range obs.recordedObjects() {
		if r := w.Records().Object(o); r != nil && object.Older(o.ResourceVersion, r.ResourceVersion) {
			return o
		}
	}
	return nil
}

// releaseUnstored reports whether the stored record still holds an object. The annotation must outlast such a record,
// since it may have a newer original.
func (w *workingRecord) releaseUnstored(o *object.Object) bool {
	if w.stored == nil {
		return false
	}
	stored := target.Records(w.stored.Spec.Objects).Object(o)
	return stored != nil && slices.ContainsFunc(stored.Fields, func(field v1alpha1.FieldRecord) bool {
		return field.Held || len(field.Announced) > 0 || field.Original != w.Records().Originals(o).Get(field.Name).Value
	})
}

func (w *workingRecord) addSources(obs *Observed) {
	for _, s := range obs.Sources {
		w.spec.Sources = append(w.spec.Sources, s.ID)
	}
	slices.Sort(w.spec.Sources)
	w.spec.Sources = slices.Compact(w.spec.Sources)
}

// recorded reports whether the stored record has every original, and announces each value that is to be held.
func (w *workingRecord) recorded(writes []object.Desired, now time.Time) bool {
	if w.stored == nil || w.unconfirmed {
		return false
	}
	stored := target.Records(w.stored.Spec.Objects)
	for _, d := range writes {
		for _, field := range w.Records().Object(d.Object).Fields {
			if s := stored.Field(d.Object, field.Name); s == nil || s.Original != field.Original {
				return false
			}
		}
		// The next record must announce it too: it may have moved on to a release that is not stored yet.
		if d.Pinned() && (!mayHold(stored.Field(d.Object, d.Field), d.Value, now) || !mayHold(w.field(d.Object, d.Field), d.Value, now)) {
			return false
		}
	}
	return true
}

// store returns false, and no error, if someone else wrote the record first.
func (w *workingRecord) store(ctx context.Context, c Client, record *v1alpha1.ScheduledTarget) (stored bool, err error) {
	if err := c.PutRecord(ctx, record); err != nil {
		return false, w.reloadOnConflict(ctx, c, record, err)
	}
	w.stored, w.unconfirmed = record, false
	return true, nil
}

// deleteRecord first confirms by a live read that the originals are back. If no patch was needed, nothing else would
// have shown that the cache has yet to see the previous operator's last write.
func (w *workingRecord) deleteRecord(ctx context.Context, c Client, obs *Observed) error {
	live, err := w.readLive(ctx, c, obs)
	if err != nil || !slices.EqualFunc(obs.Objects(), live, (*object.Object).Equivalent) {
		return err
	}
	if err := c.DeleteRecord(ctx, w.stored); err != nil {
		return w.reloadOnConflict(ctx, c, w.stored, err)
	}
	w.stored, w.spec, w.unconfirmed = nil, &v1alpha1.ScheduledTargetSpec{}, false
	return nil
}

// reloadOnConflict starts over from the stored record if that is why a write of it failed, and else returns the error.
func (w *workingRecord) reloadOnConflict(ctx context.Context, c Client, record *v1alpha1.ScheduledTarget, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && w.stored != nil {
		var stored *v1alpha1.ScheduledTarget
		if stored, err = c.GetRecord(ctx, record.Namespace, record.Name); err == nil {
			w.SetStored(stored)
			return nil
		}
	}
	return fmt.Errorf("writing ScheduledTarget %s: %w", record.Name, err)
}
