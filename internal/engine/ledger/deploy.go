package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Admit amends a deploy of one of the situation's objects: what it declares becomes the original, and what is held stays
// where it is. If that changes the answer, the operator writes the new one. The record may be nil, and is not changed.
func Admit(s Situation, record *v1alpha1.ScheduledTarget, d *target.Deploy, now time.Time) (patch target.Patch, warnings []string) {
	if slices.EqualFunc(d.Old.Fields, d.New.Fields, func(a, b target.Field) bool { return a.Name == b.Name && a.Value == b.Value }) && d.Declared == nil {
		return d.Patch(nil, nil), nil
	}
	o := new(*d.Old)
	o.Guard = d.New.Guard
	if s.Main != nil && s.Main.Ref() == o.Ref() {
		s.Main = o
	} else {
		s.Autoscaler = o
	}
	e := openReadOnly(s.Key, record)
	e.observe(&s, now, now)
	e.adopt(o, o.Annotation.Originals) // the record here may lag behind the leader's, so nothing is inferred from it
	var originals target.Fields
	for _, field := range d.Declared {
		account := e.account(target.Want{Object: o, Field: field.Name})
		account.Original = o.Kind.Own(field.Value, account)
		originals = append(originals, target.Field{Name: field.Name, Value: account.Original})
	}

	out := &Outcome{Situation: s, At: now}
	wants := slices.DeleteFunc(e.wants(out, now), func(want target.Want) bool { return want.Object != o })
	kept := e.kept(d, wants)
	for _, field := range d.Exported {
		warnings = append(warnings, fmt.Sprintf("%s was held at %s when this manifest was exported, so its original, %s, applies; "+
			"to declare that value, remove the annotation %s from the manifest",
			field.Name, show(field.Value), show(d.Declared.Get(field.Name).Value), v1alpha1.OriginalsAnnotation))
	}
	for _, want := range wants {
		if want.Held && slices.ContainsFunc(kept, func(k target.Want) bool { return k.Field == want.Field }) {
			warnings = append(warnings, e.warning(out, want))
		}
	}
	return d.Patch(originals, kept), warnings
}

// kept returns the fields that stay at their old values, as wants.
func (e *Entry) kept(d *target.Deploy, wants []target.Want) []target.Want {
	// A guard stops only Tidetable, so a deploy may lower what Tidetable has not raised.
	raised := func(f target.Field) bool { return target.Value(f.Value) != d.Original(f.Name).Value }
	if p := e.forecast.plan; p.KeepDrift && !p.Guarded || p.Guarded && !slices.ContainsFunc(d.Old.Fields, raised) {
		return nil
	}
	var held, changed []target.Want
	settled := true
	for _, want := range wants {
		old, proposed := d.Old.Fields.Get(want.Field).Value, d.New.Fields.With(d.Declared).Get(want.Field).Value
		if old == proposed {
			continue
		}
		if original := d.Original(want.Field); !want.Governed && target.Value(old) != original.Value && !original.Holds(old) {
			return nil // someone else's value, which the operator would take for the original
		}
		keep := target.Want{Object: want.Object, Field: want.Field, Value: old, Governed: want.Governed}
		if changed = append(changed, keep); want.Held && (want.Governed || want.Value != proposed) {
			held, settled = append(held, keep), settled && want.Value == old
		}
	}
	if !settled { // an old bound beside a new one might not be valid
		return changed
	}
	return held
}

// warning tells the deployer that a field is held, until when, and why.
func (e *Entry) warning(out *Outcome, want target.Want) string {
	if out.Guarded() {
		return out.Guard()
	}
	same := func(w target.Want) bool { return w.Object == want.Object && w.Field == want.Field }
	value, original := want.Value, show(e.account(want).Original)
	if want.Governed {
		value = want.Object.Fields.Get(want.Field).Value
	}
	until, then := "", original+" is the original from now on"
	for _, step := range plan.From(e.forecast.steps, out.At)[1:] {
		wants := out.Wants(step.Answer, e.forecast.ahead, e.Accounts())
		next := target.Want{}
		if i := slices.IndexFunc(wants, same); i >= 0 {
			next = wants[i]
		}
		if next.Held && next.Governed == want.Governed && (next.Governed || next.Value == want.Value) {
			continue
		}
		if until = " until " + clockTime(step.At.In(out.zone()), out.At); !next.Held {
			then = original + " comes back then"
		}
		break
	}
	if want.Object == out.Main && out.Autoscaler != nil {
		then = out.Autoscaler.Ref().String() + " sets it"
	}
	because := out.Answer.Reasons()
	for i := 0; len(because) == 0 && i < len(out.Claims); i++ { // budgets are held ahead of their rules
		because = append(because, out.Claims[i].ID())
	}
	return fmt.Sprintf("%s stays at %s%s (%s); %s", want.Field, show(value), until, strings.Join(because, ", "), then)
}

// zone is that of the highest Schedule that decides, or UTC.
func (out *Outcome) zone() *time.Location {
	for _, rule := range slices.Backward(out.Answer.Because) {
		for _, c := range out.Claims {
			if !c.Source.Override && slices.Contains(c.Source.Rules, rule) {
				return c.Source.Zone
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

// show keeps a value short enough for a warning.
func show(value string) string {
	const longest = 40
	if len(value) > longest {
		return strings.ToValidUTF8(value[:longest], "") + "..."
	}
	return cmp.Or(strings.Trim(value, `"`), "no value")
}
