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
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// permitted reports whether the acknowledged record holds every original, and knows each value that is to be written.
func (e *Entry) permitted(writes []target.Want, now time.Time) bool {
	if e.stored == nil || e.unconfirmed {
		return false
	}
	stored := target.Accounts(e.stored.Spec.Objects)
	for _, want := range writes {
		for _, account := range e.Accounts().Of(want.Object).Fields {
			if s := stored.Field(want.Object, account.Name); s == nil || s.Original != account.Original {
				return false
			}
		}
		// The working record must know it too: it may have moved on to a release that is not stored yet.
		if want.Held && !want.Governed && (!holds(stored.Field(want.Object, want.Field), want.Value, now) || !holds(e.account(want), want.Value, now)) {
			return false
		}
	}
	return true
}

// holds reports whether an account knows a value as one that the field may be held at by now.
func holds(account *v1alpha1.FieldRecord, value string, now time.Time) bool {
	return account.Held && account.Applied == value || slices.ContainsFunc(account.Announced, func(a v1alpha1.Announcement) bool {
		return a.Held && a.Value == value && !a.NotBefore.After(now)
	})
}

// draft returns the record to store: the working one, with the coming steps announced.
func (e *Entry) draft(s *Situation, now time.Time) *v1alpha1.ScheduledTarget {
	if s.Settable() != nil {
		if len(plan.From(e.forecast.steps, now)) < len(e.forecast.steps) {
			e.forecast = nil
		}
		e.lookAhead(s, now)
		e.announce(s, now)
		e.summarize(s, now)
	}
	record := &v1alpha1.ScheduledTarget{ObjectMeta: metav1.ObjectMeta{Namespace: s.Home, Name: RecordName(e.key)}}
	if e.stored != nil {
		record.ObjectMeta = *e.stored.ObjectMeta.DeepCopy()
	}
	e.spec.DeepCopyInto(&record.Spec)
	return record
}

// announce lists, for each field, every coming step that changes it, the present one too if it has not been delivered.
func (e *Entry) announce(s *Situation, now time.Time) {
	for _, o := range s.Objects() {
		for i := range e.Accounts().Of(o).Fields {
			account := &e.Accounts().Of(o).Fields[i]
			// A step that is due may have been written, by a request whose answer was lost.
			account.Announced = slices.DeleteFunc(account.Announced, func(a v1alpha1.Announcement) bool { return a.NotBefore.After(now) })
			account.Announced = account.Announced[max(0, len(account.Announced)-announcedSteps):]
		}
	}
	for _, step := range e.forecast.steps {
		for _, want := range s.Wants(step.Answer, e.forecast.ahead, e.Accounts()) {
			account := e.account(want)
			next := v1alpha1.Announcement{NotBefore: metav1.NewTime(step.At.Truncate(time.Second)), Held: want.Held}
			if want.Held && !want.Governed {
				next.Value = want.Value
			}
			last := v1alpha1.Announcement{Value: account.Applied, Held: account.Held}
			if n := len(account.Announced); n > 0 {
				last = account.Announced[n-1]
			}
			if next.Value != last.Value || next.Held != last.Held {
				account.Announced = append(account.Announced, next)
			}
		}
	}
}

// summarize fills in the rest of the record, most of which is for people to read.
func (e *Entry) summarize(s *Situation, now time.Time) {
	f := e.forecast
	if s.Main != nil {
		e.spec.Target = s.Main.ObjectRef()
	} else {
		e.spec.Target = *s.Autoscaler.Governs
	}
	e.listSources(s)
	e.spec.Original, e.spec.Next, e.spec.Ahead = f.plan.Shape.Format(f.plan.Original), nil, nil
	if changes := plan.Changes(f.steps); len(changes) > 1 {
		e.spec.Next = &v1alpha1.Answer{At: new(metav1.NewTime(changes[1].At))}
		e.spec.Next.Values, e.spec.Next.Because = e.describe(changes[1].Answer)
	}
	if f.ahead != nil && f.ahead.Dated {
		e.spec.Ahead = &v1alpha1.Ahead{From: metav1.NewTime(f.ahead.From), Horizon: metav1.NewTime(f.ahead.Horizon)}
	}
	if s.Unknown == nil && len(s.overrides()) > 0 {
		e.spec.Scheduled = f.scheduled(now)
	}
}

// Record stores the record if it changed, and deletes it once nothing is aimed at the target and its originals
// are back. It must follow Annotate, and returns false if it needs another.
func (e *Entry) Record(ctx context.Context, w World, settled *Outcome) (done bool, err error) {
	s := &settled.Situation
	if s.Blocked != "" || s.Unknown != nil && settled.Answer == nil {
		return true, nil
	}
	switch {
	case e.stored == nil && !s.chosen():
		e.spec = v1alpha1.ScheduledTargetSpec{}
		return true, nil
	case !s.chosen() && !e.Holds():
		return false, e.close(ctx, w, s) // the annotations go next
	}
	record := e.draft(s, settled.At)
	if e.stored != nil && sameRecord(&e.stored.Spec, &record.Spec) {
		e.unconfirmed = false // nothing is to be written on the strength of that reading
		return true, nil
	}
	done, err = e.store(ctx, w, record)
	return done && s.chosen() && len(s.Former) == 0, err
}

// Holds reports whether any original has yet to be given back, that of a missing object too.
func (e *Entry) Holds() bool {
	return slices.ContainsFunc(e.spec.Objects, func(r v1alpha1.ObjectRecord) bool {
		return r.MissingSince != nil || slices.ContainsFunc(r.Fields, func(f v1alpha1.FieldRecord) bool { return f.Held })
	})
}

// close deletes the record, once a live read confirms that the originals are back. No patch may have been needed,
// and so none would have shown that the cache has yet to hear of a predecessor's last write.
func (e *Entry) close(ctx context.Context, w World, s *Situation) error {
	live, err := e.lookLive(ctx, w, s)
	if err != nil || !slices.EqualFunc(s.Objects(), live, (*target.Object).Like) {
		return err
	}
	_, err = e.acknowledge(ctx, w, e.stored, nil, w.Delete(ctx, e.stored))
	return err
}

// sameRecord overlooks the versions of the objects, which move with every status update.
func sameRecord(stored, draft *v1alpha1.ScheduledTargetSpec) bool {
	aligned := *draft
	aligned.Objects = slices.Clone(draft.Objects)
	for i := range min(len(stored.Objects), len(draft.Objects)) {
		aligned.Objects[i].ResourceVersion, aligned.Objects[i].Generation = stored.Objects[i].ResourceVersion, stored.Objects[i].Generation
	}
	return equality.Semantic.DeepEqual(stored, &aligned)
}

func (e *Entry) store(ctx context.Context, w World, record *v1alpha1.ScheduledTarget) (done bool, err error) {
	return e.acknowledge(ctx, w, record, record, w.Store(ctx, record))
}

// acknowledge takes in the answer to a request that was to leave the record as result.
func (e *Entry) acknowledge(ctx context.Context, w World, record, result *v1alpha1.ScheduledTarget, err error) (done bool, _ error) {
	switch {
	case err == nil:
		if e.stored, e.unconfirmed = result, false; result == nil {
			e.spec = v1alpha1.ScheduledTargetSpec{}
		}
		return true, nil
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && e.stored != nil:
		if result, err = w.Load(ctx, record.Namespace, record.Name); err == nil {
			e.Adopt(result)
			return false, nil
		}
	}
	return false, fmt.Errorf("writing ScheduledTarget %s: %w", record.Name, err)
}
