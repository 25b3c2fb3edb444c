package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Admit amends a deploy of one of a target's objects: what it declares becomes the original, and what is held stays
// where it is. If that changes the answer, the operator writes the new one. The record may be nil, and is not changed.
func Admit(obs Observed, record *v1alpha1.ScheduledTarget, d *object.Deploy, now time.Time) (patch object.Patch, warnings []string) {
	sameValue := func(a, b object.Field) bool { return a.Name == b.Name && a.Value == b.Value }
	if slices.EqualFunc(d.Old.Fields, d.New.Fields, sameValue) && d.Declared == nil {
		return d.Patch(nil, nil), nil
	}
	o := new(*d.Old)
	if o.Guard.Message != d.New.Guard.Message {
		o.Guard = d.New.Guard
	}
	if obs.Main != nil && obs.Main.Ref() == o.Ref() {
		obs.Main = o
	} else {
		obs.Autoscaler = o
	}
	e := openReadOnly(obs.Key, record)
	l := learner{&e.workingRecord, &obs, now, now}
	l.learn()
	l.takeOriginals(o) // a standby's record may be behind the leader's, so the annotation has the last word
	var originals object.Fields
	for _, field := range d.Declared {
		record := e.field(o, field.Name)
		record.Original = o.Kind.OriginalOf(field.Value, record)
		originals = append(originals, object.Field{Name: field.Name, Value: record.Original})
	}

	result := &Result{Observed: obs, At: now}
	desired := e.desired(result)
	if result.Paused = obs.Pause.LastsAt(now); result.Paused {
		desired = e.heldFields(&obs)
	}
	desired = slices.DeleteFunc(desired, func(field object.Desired) bool { return field.Object != o })
	kept := e.kept(d, desired)
	if result.Paused {
		kept = keptWhilePaused(d, desired)
	}
	for _, field := range d.Exported {
		warnings = append(warnings, fmt.Sprintf("%s was held at %s when this manifest was exported, so its original, %s, applies; "+
			"to declare that value, remove the annotation %s from the manifest",
			field.Name, shorten(field.Value), shorten(d.Declared.Get(field.Name).Value), v1alpha1.OriginalsAnnotation))
	}
	if len(kept) > 0 && e.waitsToWake(d) {
		return d.Patch(originals, kept), append(warnings, fmt.Sprintf("%s stays at %s until the lower waves are ready", kept[0].Field, shorten(kept[0].Value)))
	}
	for _, field := range desired {
		if field.Held && slices.ContainsFunc(kept, func(k object.Desired) bool { return k.Field == field.Field }) {
			warnings = append(warnings, e.heldWarning(result, field))
		}
	}
	return d.Patch(originals, kept), warnings
}

// kept returns the fields that stay at their old values.
func (e *Entry) kept(d *object.Deploy, desired []object.Desired) []object.Desired {
	// A guard stops only Tidetable, so a deploy may lower what Tidetable has not raised.
	raised := func(f object.Field) bool { return object.Value(f.Value) != d.Original(f.Name).Value }
	guarded := e.forecast.plan.Guard.AllowsNothing()
	if d.New.Skip != "" || e.forecast.plan.KeepDrift && !guarded || guarded && !slices.ContainsFunc(d.Old.Fields, raised) {
		return nil
	}
	var held, changed []object.Desired
	applied := true
	for _, field := range desired {
		old, proposed := d.Old.Fields.Get(field.Field).Value, d.New.Fields.With(d.Declared...).Get(field.Field).Value
		if old == proposed {
			continue
		}
		if original := d.Original(field.Field); !field.Autoscaled && object.Value(old) != original.Value && !original.Holds(old) {
			return nil // someone else's value, which the operator would take for the original
		}
		keep := object.Desired{Object: field.Object, Field: field.Field, Value: old, Autoscaled: field.Autoscaled}
		changed = append(changed, keep)
		if field.Held && (field.Autoscaled || field.Value != proposed) {
			held, applied = append(held, keep), applied && field.Value == old
		}
	}
	if !applied || e.waitsToWake(d) { // an old bound beside a new one might not be valid
		return changed
	}
	return held
}

// keptWhilePaused returns every field that the deploy changes, if any is held: even at a count that was scaled by hand
// since, and with the other bound, which might not be valid beside it. During a pause, a person's own edit takes effect.
func keptWhilePaused(d *object.Deploy, fields []object.Desired) (kept []object.Desired) {
	held := false
	for _, field := range fields {
		if field.Live() != d.New.Fields.With(d.Declared...).Get(field.Field).Value {
			held, kept = held || field.Held, append(kept, object.Desired{Object: field.Object, Field: field.Field, Value: field.Live(), Autoscaled: field.Autoscaled})
		}
	}
	return lo.Ternary(held && !d.ByHand && d.New.Skip == "", kept, nil)
}

func (e *Entry) waitsToWake(d *object.Deploy) bool {
	return e.spec.Asleep && e.spec.WaitingSince != nil && d.Old.Asleep()
}

// heldWarning tells the deployer that a field is held, until when, and why.
func (e *Entry) heldWarning(result *Result, held object.Desired) string {
	if why := result.WhyGuarded(e.Records()); why != "" {
		return why
	}
	value, original := held.Value, shorten(e.field(held.Object, held.Field).Original)
	if held.Autoscaled {
		value = held.Live()
	}
	if result.Paused {
		return fmt.Sprintf("%s stays at %s while Tidetable is paused (%s); %s is the original from now on",
			held.Field, shorten(held.Live()), result.Pause.Describe(time.UTC), original)
	}
	until, then := "", original+" is the original from now on"
	if at, next := e.nextChange(result, held); !at.IsZero() {
		until = " until " + clockTime(at.In(result.zone()), result.At)
		if !next.Held {
			then = original + " comes back then"
		}
	}
	if held.Object == result.Main && result.Autoscaler != nil {
		then = result.Autoscaler.Ref().String() + " sets it"
	}
	because := result.Answer.RuleIDs()
	if len(because) == 0 && len(result.Sources) > 0 { // budgets are held ahead of their rules
		because = []string{result.Sources[0].ID}
	}
	return fmt.Sprintf("%s stays at %s%s (%s); %s", held.Field, shorten(value), until, strings.Join(because, ", "), then)
}

// nextChange returns the first coming step that changes a held field, or the zero time.
func (e *Entry) nextChange(result *Result, held object.Desired) (time.Time, object.Desired) {
	for _, step := range result.steps[1:] {
		var next object.Desired
		for _, d := range result.Desired(step.Answer, e.forecast.ahead, e.Records()) {
			if d.Object == held.Object && d.Field == held.Field {
				next = d
			}
		}
		if !next.Held || next.Autoscaled != held.Autoscaled || !next.Autoscaled && next.Value != held.Value {
			return step.At, next
		}
	}
	return time.Time{}, object.Desired{}
}

// zone is that of the highest Schedule that decides, or UTC.
func (r *Result) zone() *time.Location {
	for _, rule := range slices.Backward(r.Answer.Because) {
		for _, s := range r.Sources {
			if !s.Override && slices.Contains(s.Rules, rule) {
				return s.Zone
			}
		}
	}
	return time.UTC
}

func clockTime(t, now time.Time) string {
	layout := "15:04"
	if t.Second() != 0 {
		layout = time.TimeOnly
	}
	if t.Sub(now) >= 24*time.Hour {
		layout = "Mon 2 Jan " + layout
	}
	return t.Format(layout)
}

// shorten keeps a value short enough for a warning.
func shorten(value string) string {
	const longest = 40
	if len(value) > longest {
		return strings.ToValidUTF8(value[:longest], "") + "..."
	}
	return cmp.Or(strings.Trim(value, `"`), "no value")
}
