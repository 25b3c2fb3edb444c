package ledger

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// SaveRecord stores the record if it changed, and deletes it once no source selects the target and its originals are back.
// It takes the result of ApplyAndAnnotate, and returns false if both must run again.
func (e *Entry) SaveRecord(ctx context.Context, c Client, result *Result) (done bool, err error) {
	obs := &result.Observed
	switch {
	case obs.Blocked != "" || obs.Unknown != nil && result.Answer == nil || result.Paused && e.storedHasOriginals():
		return true, nil
	case !obs.chosen() && e.stored == nil:
		e.spec = &v1alpha1.ScheduledTargetSpec{}
		return true, nil
	case !obs.chosen() && !e.Holds():
		return false, e.deleteRecord(ctx, c, obs) // the annotations go next
	}

	record := e.nextRecord(obs, result.At)
	if e.stored != nil && sameRecord(&e.stored.Spec, &record.Spec, e.storesReadiness(obs)) {
		e.unconfirmed = false // there is nothing to write that other operators must hear of
		if slices.EqualFunc(e.stored.Spec.Objects, record.Spec.Objects, sameVersion) && sameReadiness(&e.stored.Spec, &record.Spec) {
			e.share()
		}
		return true, nil
	}
	if done, err = e.store(ctx, c, record); done {
		e.share()
	}
	return done && obs.chosen() && len(obs.FormerAutoscalers) == 0, err
}

// nextRecord returns the record to store, with the coming steps announced.
func (e *Entry) nextRecord(obs *Observed, now time.Time) *v1alpha1.ScheduledTarget {
	e.unshare()
	if obs.Settable() != nil {
		e.dropPassedForecast(now)
		e.updateForecast(obs, now)
		e.forecast.announce(&e.workingRecord, obs, now)
		e.forecast.summarize(&e.workingRecord, obs, now)
	}
	record := &v1alpha1.ScheduledTarget{ObjectMeta: metav1.ObjectMeta{Namespace: obs.RecordNamespace, Name: RecordName(e.key)}}
	if e.stored != nil {
		record.ObjectMeta = *e.stored.ObjectMeta.DeepCopy()
	}
	e.spec.DeepCopyInto(&record.Spec)
	return record
}

// announce lists, for each field, every coming step that changes it, and the present one if it has not been applied.
func (f *forecast) announce(w *workingRecord, obs *Observed, now time.Time) {
	for _, o := range obs.Objects() {
		fields := w.Records().Object(o).Fields
		for i := range fields {
			// A step that is due stays, since it may have been written by a request whose answer was lost.
			due := slices.DeleteFunc(fields[i].Announced, func(a v1alpha1.Announcement) bool { return !isDue(a, now) })
			fields[i].Announced = due[max(0, len(due)-announcedSteps):]
		}
	}
	for _, step := range f.steps {
		for _, d := range obs.Desired(step.Answer, f.ahead, w.Records()) {
			record := w.field(d.Object, d.Field)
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
func (f *forecast) summarize(w *workingRecord, obs *Observed, now time.Time) {
	if obs.Main != nil {
		w.spec.Target = obs.Main.ObjectRef()
	} else {
		w.spec.Target = *obs.Autoscaler.ScaleTarget
		w.spec.Target.Kind = w.key.Kind
	}
	w.spec.ClusterScoped = w.key.Namespace == ""
	w.addSources(obs)
	w.spec.Original, w.spec.Next, w.spec.Ahead = f.plan.Shape.Format(f.plan.Original), nil, nil
	if changes := plan.Changes(f.steps); len(changes) > 1 {
		w.spec.Next = &v1alpha1.Answer{At: new(metav1.NewTime(changes[1].At))}
		w.spec.Next.Values, w.spec.Next.Because = f.describe(changes[1].Answer)
	}
	if f.ahead != nil && f.ahead.Dated {
		w.spec.Ahead = &v1alpha1.Ahead{From: metav1.NewTime(f.ahead.From), Horizon: metav1.NewTime(f.ahead.Horizon)}
	}
	if obs.Unknown == nil && len(obs.overrides()) > 0 {
		w.spec.Scheduled = f.scheduled(now)
	}
}

// sameRecord overlooks the versions of the objects, which move with every status update.
func sameRecord(stored, next *v1alpha1.ScheduledTargetSpec, withReadiness bool) bool {
	aligned := *next
	if !withReadiness {
		aligned.Raise, aligned.StartupTimes, aligned.LastTimed = stored.Raise, stored.StartupTimes, stored.LastTimed
	}
	aligned.Objects = slices.Clone(next.Objects)
	for i := range min(len(stored.Objects), len(next.Objects)) {
		aligned.Objects[i].ResourceVersion, aligned.Objects[i].Generation = stored.Objects[i].ResourceVersion, stored.Objects[i].Generation
	}
	return equality.Semantic.DeepEqual(stored, &aligned)
}

func sameReadiness(stored, next *v1alpha1.ScheduledTargetSpec) bool {
	return equality.Semantic.DeepEqual(stored.Raise, next.Raise) && slices.Equal(stored.StartupTimes, next.StartupTimes)
}

func sameVersion(a, b v1alpha1.ObjectRecord) bool {
	return a.ResourceVersion == b.ResourceVersion && a.Generation == b.Generation
}
