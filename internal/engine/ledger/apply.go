package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// maxSteps is far more than a target needs, unless others write to it faster than it can be read.
const maxSteps = 32

// Apply gives the target its present values. It writes annotations and the record only where a held value needs them first.
func (e *Entry) Apply(ctx context.Context, c Client) (Result, error) { return e.apply(ctx, c, false) }

// ApplyAndAnnotate also brings the objects' annotations and managedFields up to date. SaveRecord comes after it.
func (e *Entry) ApplyAndAnnotate(ctx context.Context, c Client) (Result, error) {
	return e.apply(ctx, c, true)
}

// apply observes the target and makes the one request that is needed next, until none is.
func (e *Entry) apply(ctx context.Context, c Client, annotate bool) (result Result, err error) {
	reloaded := false
	for range maxSteps {
		e.unshare()
		result = Result{At: c.Now(), Observed: c.Observe(e.key, e.spec), Ready: result.Ready}
		obs, done := &result.Observed, false
		switch {
		case obs.Blocked != "":
			done, e.sawShort = true, false
		case e.stale || !reloaded && e.anyWrittenByAnother(obs, result.At):
			reloaded, err = true, e.reload(ctx, c, obs)
		case e.deleted:
			err = e.recoverDeleted(ctx, c, obs)
		default:
			done, err = e.step(ctx, c, &result, annotate)
		}
		if done || err != nil {
			return result, err
		}
	}
	return result, fmt.Errorf("writing %s: it changed again before each write", e.key)
}

// step makes the next request for a target whose record can be trusted, or reports that there is none.
func (e *Entry) step(ctx context.Context, c Client, result *Result, annotate bool) (done bool, err error) {
	obs, now := &result.Observed, result.At
	latest := e.handover.latest(now)
	if old := e.olderThanRecord(obs); old != nil {
		if err = c.Refresh(ctx, old); err == nil {
			e.Records().Object(old).ResourceVersion = "" // nothing is newer than a live read, even if etcd went back
		}
		return false, err
	}
	if result.Paused = obs.Pause.LastsAt(now); result.Paused {
		result.requeueBy(obs.Pause.Until, true)
	} else if found, err := e.releaseFormerField(ctx, c, obs, latest); found {
		return false, err
	}
	learner{&e.workingRecord, obs, now, latest}.learn()
	if e.stale {
		return false, nil
	}
	if obs.Unknown != nil && e.spec.Scheduled == nil && len(obs.overrides()) == 0 {
		e.sawShort = false
		return true, nil
	}
	if result.Paused {
		return e.stayPaused(ctx, c, result, annotate)
	}

	if e.timeRaise(result); annotate || e.spec.Lead.Duration.Duration == 0 { // an edge has no time to look at other waves' leads
		e.forgetStaleTimes(result)
		e.updateLead(obs, now)
	}

	if annotate { // the record that follows must announce nothing for now that this did not write
		e.dropPassedForecast(now)
	}
	desired := e.desired(result)
	writes, revert := e.writes(desired, result.Answer)
	backingOff := len(writes) > 0 && revert && e.fight.backingOff(now)
	if len(writes) > 0 && !backingOff {
		if e.beginChange(result, writes[0], revert); !e.waitsForWaves(result) {
			e.change.Waited = e.spec.WaitingSince != nil || e.wasPaused
			if err = e.write(ctx, c, result, desired, writes); err == nil {
				return false, nil
			}
		}
		e.checkCapacity(result)
		return err == nil, err
	}
	if patch, due := e.annotator.nextAnnotation(result, desired, annotate); due {
		return false, e.annotator.annotate(ctx, c, patch)
	}

	result.Unannotated = e.annotator.whyUnannotated(obs)
	if backingOff {
		result.Fighting = true
		result.requeueBy(e.fight.next, false)
	} else {
		e.markApplied(result, desired)
	}
	e.checkCapacity(result)
	return true, nil
}

// desired returns what each field should be now, and puts the answer and the next edge in the result.
func (e *Entry) desired(result *Result) []object.Desired {
	var desired []object.Desired
	for _, o := range result.FormerAutoscalers {
		for _, field := range e.Records().Originals(o) {
			desired = append(desired, object.Desired{Object: o, Field: field.Name, Value: field.Value})
		}
	}
	for _, r := range e.spec.Objects {
		if r.MissingSince != nil {
			result.requeueBy(r.MissingSince.Add(keepMissing), false)
		}
	}
	if result.Settable() == nil {
		e.forecast = nil
		return desired
	}
	e.updateForecast(&result.Observed, result.At)
	steps := plan.StepsFrom(e.forecast.steps, result.At)
	result.steps, result.Answer, result.Original = steps, steps[0].Answer, e.forecast.plan.Original
	if len(steps) > 1 {
		result.requeueBy(steps[1].At, true)
	}
	result.requeueBy(e.forecast.through, false)
	return append(desired, result.Desired(result.Answer, e.forecast.ahead, e.Records())...)
}

// writes returns the fields that differ from what is desired, and whether they all only undo someone else's change.
func (e *Entry) writes(desired []object.Desired, answer *plan.Answer) (writes []object.Desired, revert bool) {
	revert = true
	for _, d := range desired {
		if d.Value == d.Live() || d.Autoscaled && d.Value == "" {
			continue
		}
		record := e.field(d.Object, d.Field)
		wasApplied := record.Held && d.Held && (record.Applied == d.Value || d.Autoscaled && record.Applied == "")
		drifted := wasApplied && e.spec.Present.Values == e.forecast.plan.Shape.Format(answer.Values)
		if !drifted || !e.forecast.plan.KeepDrift {
			writes, revert = append(writes, d), revert && drifted
		}
	}
	return writes, revert
}

// write patches the first object, unless its annotation or the record must be written ahead of that.
func (e *Entry) write(ctx context.Context, c Client, result *Result, desired, writes []object.Desired) error {
	if e.stale {
		return nil // the record is read again first
	}
	o, now, holds := writes[0].Object, result.At, false
	patch := object.Patch{Object: o}
	for _, d := range writes {
		if d.Object == o {
			patch.Fields, holds = append(patch.Fields, object.Field{Name: d.Field, Value: d.Value}), holds || d.Held
		}
	}
	annotation, due := e.annotator.annotation(result, o, desired, false)
	switch {
	case !holds: // an original goes back even where nothing else can be written
	case due && patch.Scales() && (annotation.Annotation != nil || o.Fields[0].Writer != object.Nobody):
		return e.annotator.annotate(ctx, c, annotation)
	case due && !o.Annotated() && o.NeedsPlaceholders(): // the answer shows the managedFields, which need placeholders
		return e.annotator.annotate(ctx, c, object.Patch{Object: o, Annotation: new(o.AnnotationFor(e.Records().Originals(o), nil))})
	case !e.recorded(writes, now):
		_, err := e.store(ctx, c, e.nextRecord(&result.Observed, now))
		return err
	}

	err := e.annotator.patch(ctx, c, patch, annotation)
	if outdated(err) {
		return c.Refresh(ctx, o)
	}
	if err == nil {
		if e.change.Revert && e.change.Written.IsZero() {
			e.fight.reverted(now)
		}
		e.change.Written = c.Now()
	}
	return err
}

// outdated reports whether a patch failed because the cache is behind.
func outdated(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

// markApplied notes in the record that every field is as desired.
func (e *Entry) markApplied(result *Result, desired []object.Desired) {
	now := result.At
	for _, d := range desired {
		record := e.field(d.Object, d.Field)
		record.Held, record.Applied = d.Held, pinnedValue(d)
		record.Announced = slices.DeleteFunc(record.Announced, func(a v1alpha1.Announcement) bool { return isDue(a, now) })
	}
	for _, o := range result.FormerAutoscalers {
		ref := e.Records().Object(o).ObjectRef
		e.spec.Objects = slices.DeleteFunc(e.spec.Objects, func(r v1alpha1.ObjectRecord) bool { return r.ObjectRef == ref })
	}
	if e.change != nil && !e.change.Written.IsZero() {
		result.Change, e.undone = e.change, e.change.Revert && e.change.gitOps
	}
	e.change, e.spec.WaitingSince, e.wasPaused = nil, nil, false
	result.Fighting, result.Undone = e.fight.reported(now), e.undone
	if result.Fighting {
		result.requeueBy(e.fight.end(), false)
	}
	if result.Answer == nil {
		return
	}
	values, because := e.forecast.describe(result.Answer)
	if values != e.spec.Present.Values {
		e.beginRaise(result, result.Change)
	}
	e.spec.Present.Values, e.spec.Present.Because, e.spec.Asleep = values, because, result.Sleeps(result.Answer)
	if result.Unknown == nil {
		e.spec.Sources = e.spec.Sources[:0]
	}
	e.addSources(&result.Observed)
	if len(result.overrides()) == 0 {
		e.spec.Scheduled = nil
	}
}

func pinnedValue(d object.Desired) string {
	if d.Pinned() {
		return d.Value
	}
	return ""
}

func isDue(a v1alpha1.Announcement, by time.Time) bool { return !a.NotBefore.After(by) }
