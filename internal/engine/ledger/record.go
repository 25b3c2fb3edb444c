package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// SaveRecord stores the record if it changed, and deletes it once no source selects the target and its originals are back.
// It takes the result of ApplyAndAnnotate, and returns false if both must run again.
func (e *Entry) SaveRecord(ctx context.Context, c Client, result *Result) (done bool, err error) {
	obs := &result.Observed
	switch {
	case obs.Blocked != "" || obs.Unknown != nil && result.Answer == nil:
		return true, nil
	case !obs.chosen() && e.stored == nil:
		e.spec = v1alpha1.ScheduledTargetSpec{}
		return true, nil
	case !obs.chosen() && !e.Holds():
		return false, e.deleteRecord(ctx, c, obs) // the annotations go next
	}

	record := e.nextRecord(obs, result.At)
	if e.stored != nil && sameRecord(&e.stored.Spec, &record.Spec) {
		e.unconfirmed = false // there is nothing to write that other operators must hear of
		if slices.EqualFunc(e.stored.Spec.Objects, record.Spec.Objects, sameVersion) {
			e.share()
		}
		return true, nil
	}
	if done, err = e.store(ctx, c, record); done {
		e.share()
	}
	return done && obs.chosen() && len(obs.FormerAutoscalers) == 0, err
}

// recorded reports whether the stored record has every original, and announces each value that is to be held.
func (e *Entry) recorded(writes []object.Desired, now time.Time) bool {
	if e.stored == nil || e.unconfirmed {
		return false
	}
	stored := target.Records(e.stored.Spec.Objects)
	for _, d := range writes {
		for _, field := range e.Records().Object(d.Object).Fields {
			if s := stored.Field(d.Object, field.Name); s == nil || s.Original != field.Original {
				return false
			}
		}
		// The next record must announce it too: it may have moved on to a release that is not stored yet.
		if d.Pinned() && (!mayHold(stored.Field(d.Object, d.Field), d.Value, now) || !mayHold(e.field(d.Object, d.Field), d.Value, now)) {
			return false
		}
	}
	return true
}

// nextRecord returns the record to store, with the coming steps announced.
func (e *Entry) nextRecord(obs *Observed, now time.Time) *v1alpha1.ScheduledTarget {
	e.unshare()
	if obs.Settable() != nil {
		if len(plan.StepsFrom(e.forecast.steps, now)) < len(e.forecast.steps) { // a step has passed, so there is room for another
			e.forecast = nil
		}
		e.updateForecast(obs, now)
		e.announce(obs, now)
		e.summarize(obs, now)
	}
	record := &v1alpha1.ScheduledTarget{ObjectMeta: metav1.ObjectMeta{Namespace: obs.RecordNamespace, Name: RecordName(e.key)}}
	if e.stored != nil {
		record.ObjectMeta = *e.stored.ObjectMeta.DeepCopy()
	}
	e.spec.DeepCopyInto(&record.Spec)
	return record
}

// announce lists, for each field, every coming step that changes it, and the present one if it has not been applied.
func (e *Entry) announce(obs *Observed, now time.Time) {
	for _, o := range obs.Objects() {
		fields := e.Records().Object(o).Fields
		for i := range fields {
			// A step that is due stays, since it may have been written by a request whose answer was lost.
			due := slices.DeleteFunc(fields[i].Announced, func(a v1alpha1.Announcement) bool { return !isDue(a, now) })
			fields[i].Announced = due[max(0, len(due)-announcedSteps):]
		}
	}
	for _, step := range e.forecast.steps {
		for _, d := range obs.Desired(step.Answer, e.forecast.ahead, e.Records()) {
			record := e.field(d.Object, d.Field)
			last := v1alpha1.Announcement{Value: record.Applied, Held: record.Held}
			if n := len(record.Announced); n > 0 {
				last = record.Announced[n-1]
			}
			next := v1alpha1.Announcement{NotBefore: metav1.NewTime(step.At.Truncate(time.Second)), Value: pinnedValue(d), Held: d.Held}
			if next.Value != last.Value || next.Held != last.Held {
				record.Announced = append(record.Announced, next)
			}
		}
	}
}

// summarize fills in the rest of the record, most of which is for people to read.
func (e *Entry) summarize(obs *Observed, now time.Time) {
	f := e.forecast
	if obs.Main != nil {
		e.spec.Target = obs.Main.ObjectRef()
	} else {
		e.spec.Target = *obs.Autoscaler.ScaleTarget
	}
	e.addSources(obs)
	e.spec.Original, e.spec.Next, e.spec.Ahead = f.plan.Shape.Format(f.plan.Original), nil, nil
	if changes := plan.Changes(f.steps); len(changes) > 1 {
		e.spec.Next = &v1alpha1.Answer{At: new(metav1.NewTime(changes[1].At))}
		e.spec.Next.Values, e.spec.Next.Because = e.describe(changes[1].Answer)
	}
	if f.ahead != nil && f.ahead.Dated {
		e.spec.Ahead = &v1alpha1.Ahead{From: metav1.NewTime(f.ahead.From), Horizon: metav1.NewTime(f.ahead.Horizon)}
	}
	if obs.Unknown == nil && len(obs.overrides()) > 0 {
		e.spec.Scheduled = f.scheduled(now)
	}
}

func (e *Entry) addSources(obs *Observed) {
	for _, s := range obs.Sources {
		e.spec.Sources = append(e.spec.Sources, s.ID)
	}
	slices.Sort(e.spec.Sources)
	e.spec.Sources = slices.Compact(e.spec.Sources)
}

func (e *Entry) describe(a *plan.Answer) (values string, because []string) {
	if a == nil {
		return "", nil
	}
	return e.forecast.plan.Shape.Format(a.Values), a.RuleIDs()
}

// sameRecord overlooks the versions of the objects, which move with every status update.
func sameRecord(stored, next *v1alpha1.ScheduledTargetSpec) bool {
	aligned := *next
	aligned.Objects = slices.Clone(next.Objects)
	for i := range min(len(stored.Objects), len(next.Objects)) {
		aligned.Objects[i].ResourceVersion, aligned.Objects[i].Generation = stored.Objects[i].ResourceVersion, stored.Objects[i].Generation
	}
	return equality.Semantic.DeepEqual(stored, &aligned)
}

func sameVersion(a, b v1alpha1.ObjectRecord) bool {
	return a.ResourceVersion == b.ResourceVersion && a.Generation == b.Generation
}

// store returns false, and no error, if someone else wrote the record first.
func (e *Entry) store(ctx context.Context, c Client, record *v1alpha1.ScheduledTarget) (stored bool, err error) {
	if err := c.PutRecord(ctx, record); err != nil {
		return false, e.reloadOnConflict(ctx, c, record, err)
	}
	e.stored, e.unconfirmed = record, false
	return true, nil
}

// deleteRecord first confirms by a live read that the originals are back. If no patch was needed, nothing else would
// have shown that the cache has yet to see the previous operator's last write.
func (e *Entry) deleteRecord(ctx context.Context, c Client, obs *Observed) error {
	live, err := e.readLive(ctx, c, obs)
	if err != nil || !slices.EqualFunc(obs.Objects(), live, (*object.Object).Equivalent) {
		return err
	}
	if err := c.DeleteRecord(ctx, e.stored); err != nil {
		return e.reloadOnConflict(ctx, c, e.stored, err)
	}
	e.stored, e.spec, e.unconfirmed = nil, v1alpha1.ScheduledTargetSpec{}, false
	return nil
}

// reloadOnConflict starts over from the stored record if that is why a write of it failed, and else returns the error.
func (e *Entry) reloadOnConflict(ctx context.Context, c Client, record *v1alpha1.ScheduledTarget, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && e.stored != nil {
		var stored *v1alpha1.ScheduledTarget
		if stored, err = c.GetRecord(ctx, record.Namespace, record.Name); err == nil {
			e.SetStored(stored)
			return nil
		}
	}
	return fmt.Errorf("writing ScheduledTarget %s: %w", record.Name, err)
}
