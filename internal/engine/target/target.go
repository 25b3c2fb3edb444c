package target

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Target is a workload with the autoscaler that governs it, or an object that stands alone.
type Target struct {
	Key        Ref
	Main       *Object   // nil while it is missing
	Autoscaler *Object   // nil if there is none
	Rivals     []*Object // further autoscalers of the same workload, which are not written
	Delegate   *Object   // the HPA that KEDA made, which is never written
	Claims     []*Claim
}

// Settable is the object that takes the settings, or nil.
func (t Target) Settable() *Object {
	if t.Autoscaler != nil {
		return t.Autoscaler
	}
	return t.Main
}

// Objects lists those that may be written, in the order of writing: bounds must be wide before a count moves into them.
func (t Target) Objects() []*Object {
	return slices.DeleteFunc([]*Object{t.Autoscaler, t.Main}, func(o *Object) bool { return o == nil })
}

// Marked reports whether any of the target's objects carries something of Tidetable's.
func (t Target) Marked() bool {
	return slices.ContainsFunc(append(t.Objects(), t.Rivals...), (*Object).Marked)
}

// Sources returns the source of each claim.
func (t Target) Sources() []*plan.Source {
	sources := make([]*plan.Source, len(t.Claims))
	for i, c := range t.Claims {
		sources[i] = c.Source
	}
	return sources
}

// Accounts are a record's objects: what is known about each field of a target.
type Accounts []v1alpha1.ObjectRecord

// Of returns an object's record, or nil.
func (a Accounts) Of(o *Object) *v1alpha1.ObjectRecord {
	for i := range a {
		if a[i].Name == o.Name && a[i].Kind == o.Kind.Kind {
			return &a[i]
		}
	}
	return nil
}

// Field returns the account of one field, or nil.
func (a Accounts) Field(o *Object, name string) *v1alpha1.FieldRecord {
	if record := a.Of(o); record != nil {
		for i := range record.Fields {
			if record.Fields[i].Name == name {
				return &record.Fields[i]
			}
		}
	}
	return nil
}

// Originals returns an object's original fields. It must have an account.
func (a Accounts) Originals(o *Object) Fields {
	record := a.Of(o)
	fields := make(Fields, len(record.Fields))
	for i, account := range record.Fields {
		fields[i] = Field{Name: account.Name, Value: account.Original}
	}
	return fields
}

// Subject describes the target to the plan. It must have a settable object.
func (t Target) Subject(accounts Accounts) plan.Subject {
	o := t.Settable()
	original := accounts.Originals(o)
	subject := o.Kind.Subject(o.Kind.values(original))
	subject.Guarded = t.Guarded()
	if o.Kind.ceilings != nil {
		subject.Ceilings = o.Kind.ceilings(o.Name, original)
	}
	return subject
}

// Subject describes an object of this kind that has these original values.
func (k *Kind) Subject(original plan.Values) plan.Subject {
	subject := plan.Subject{Shape: k.Shape, Original: original}
	if k.legal != nil {
		subject.Legal = func(v plan.Values) plan.Values { return k.legal(v, original) }
	}
	return subject
}

// Standing returns the values at which the target was last put, or nil if it is not held.
// Of budgets that were written ahead, it is the strictest.
func (t Target) Standing(accounts Accounts) *plan.Values {
	o := t.Settable()
	if t.Autoscaler != nil && t.Main != nil && accounts.Field(t.Main, Replicas).Applied == "0" {
		return &plan.Values{}
	}
	fields, held := accounts.Originals(o), false
	for i, account := range accounts.Of(o).Fields {
		if account.Held {
			fields[i].Value, held = cmp.Or(account.Applied, o.Fields.Get(account.Name).Value), true
		}
	}
	if !held {
		return nil
	}
	if o.Kind.standing != nil {
		return new(o.Kind.standing(fields))
	}
	return new(o.Kind.values(fields))
}

// Ahead is a field that is written ahead of time.
type Ahead struct {
	Field
	From, Horizon, Refresh time.Time
	Dated                  bool // whether its value says anything about time
}

// Ahead writes the plan ahead of time, for a kind that can take it. What was written before is kept while it is right
// and far from its horizon, since every edit of a NodePool disturbs Karpenter.
func (t Target) Ahead(p *plan.Plan, accounts Accounts, before *v1alpha1.Ahead, now time.Time) *Ahead {
	o := t.Settable()
	if o.Kind.ahead == nil {
		return nil
	}
	original := accounts.Originals(o)
	fresh := o.Kind.ahead(p, original, now.Truncate(time.Second))
	if before == nil || before.From.After(now) {
		return &fresh
	}
	kept := o.Kind.ahead(p, original, before.From.Time)
	if now.Before(kept.Refresh) && (kept.Value == fresh.Value || fresh.Dated && kept.Value == o.Fields.Get(kept.Name).Value) {
		return &kept
	}
	return &fresh
}

// Want is what one field should be.
type Want struct {
	Object       *Object
	Field, Value string
	// Held is false where the value is just the original.
	Held bool
	// Governed marks a count that an autoscaler moves. Value is then a count to raise it to at once, or "".
	Governed bool
}

// Wants turns an answer into a want for every field of the target's objects.
func (t Target) Wants(a *plan.Answer, ahead *Ahead, accounts Accounts) []Want {
	o := t.Settable()
	original := accounts.Originals(o)
	noSleep, noFloor := t.hindrances(original)
	values := a.Values
	asleep := t.Autoscaler != nil && values.Max == 0
	if asleep && noSleep != "" {
		values, asleep = o.Kind.values(original), false
	}
	if t.Guarded() { // not even to give the original back
		live := o.Kind.values(o.Fields)
		values.Min, values.Max = max(values.Min, live.Min), max(values.Max, live.Max)
	}
	fields := o.Kind.fields(values, original)
	if ahead != nil {
		fields = append(fields, ahead.Field)
	}
	for _, field := range original {
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Name == field.Name }) {
			fields = append(fields, Field{Name: field.Name})
		}
	}

	wants := make([]Want, 0, len(fields)+1)
	for _, field := range fields {
		held := field.Value != original.Get(field.Name).Value || a.Held && o.Kind.Shape == plan.Count
		wants = append(wants, Want{Object: o, Field: field.Name, Value: field.Value, Held: held})
	}
	if t.Autoscaler == nil || t.Main == nil {
		return wants
	}
	count := Want{Object: t.Main, Field: Replicas, Held: a.Held, Governed: true}
	switch {
	case asleep:
		count.Value, count.Governed = "0", false
	case noFloor == "" && t.needsRaising(a, accounts.Field(t.Main, Replicas)):
		count.Value = strconv.Itoa(int(a.Min))
	}
	return append(wants, count)
}

// needsRaising reports whether a governed workload should be scaled to the new min without waiting for its autoscaler.
func (t Target) needsRaising(a *plan.Answer, account *v1alpha1.FieldRecord) bool {
	live := t.Main.Fields.number(Replicas, 1)
	parked := account.Original == "0" && t.Autoscaler.Kind.offAtZero // someone had switched it off before it slept
	waking := account.Applied == "0" && !parked
	return live < a.Min && (a.Floor || waking || live > 0 && (a.Held || account.Held))
}

// Parks reports whether a count of zero, under this target's autoscaler, is someone's choice and not the autoscaler's.
func (t Target) Parks() bool {
	return t.Autoscaler.Kind.offAtZero && t.Autoscaler.Kind.values(t.Autoscaler.Fields).Min > 0
}

func (t Target) hindrances(original Fields) (sleep, floor string) {
	if o := t.Settable(); o.Kind.hindrances != nil {
		return o.Kind.hindrances(o, original)
	}
	return "", ""
}

// Own returns the original that follows from a value that someone else declared.
func (k *Kind) Own(live string, account *v1alpha1.FieldRecord) string {
	if k.own != nil {
		return k.own(live, account)
	}
	return live
}
