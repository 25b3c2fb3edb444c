package target

import (
	"strconv"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Desired turns an answer into a value for every field of the target's objects.
func (t Target) Desired(a *plan.Answer, ahead *object.Ahead, records Records) []object.Desired {
	o := t.Settable()
	original := records.Originals(o)
	obstacles, values := t.obstacles(original), a.Values
	asleep := t.Autoscaler != nil && values.Max == 0
	if guard := t.Guard().Live; guard.NoLowering { // not even to its original
		values = guard.Limit(values, o.Kind.Values(o.Fields))
	}
	fields := o.Kind.Fields(values, original)
	if ahead != nil {
		fields = append(fields, ahead.Field)
	}
	for _, field := range original {
		if !fields.Has(field.Name) {
			fields = append(fields, object.Field{Name: field.Name})
		}
	}

	desired := desiredFields(o, fields, original, a.Held && o.Kind.UsesScale())
	if t.Autoscaler == nil || t.Main == nil {
		return desired
	}
	if !t.Autoscaled() { // the autoscaler may move another field, so the workload only sleeps and wakes
		original = records.Originals(t.Main)
		values = t.Main.Kind.Values(original)
		if asleep {
			values = plan.Values{}
		}
		return append(desired, desiredFields(t.Main, t.Main.Kind.Fields(values, original), original, false)...)
	}
	count := object.Desired{Object: t.Main, Field: object.Replicas, Held: a.Held, Autoscaled: true}
	switch least, raise := t.raise(a, records.Field(t.Main, object.Replicas)); {
	case asleep:
		count.Value, count.Autoscaled = "0", false
	case obstacles.Min == "" && raise:
		count.Value = strconv.Itoa(int(least))
	}
	return append(desired, count)
}

// Sleeps reports whether an answer would leave the target asleep. A guard may keep it up.
func (t Target) Sleeps(a *plan.Answer) bool {
	o, values := t.Settable(), a.Values
	if guard := t.Guard().Live; guard.NoLowering {
		values = guard.Limit(values, o.Kind.Values(o.Fields))
	}
	return o.Shape.Asleep(values)
}

// desiredFields holds the fields that differ from their originals, or all.
func desiredFields(o *object.Object, fields, original object.Fields, holdAll bool) []object.Desired {
	desired := make([]object.Desired, 0, len(fields)+1)
	for _, field := range fields {
		held := holdAll || field.Value != original.Get(field.Name).Value
		desired = append(desired, object.Desired{Object: o, Field: field.Name, Value: field.Value, Held: held})
	}
	return desired
}

// raise returns the least count of a workload, and whether to scale it there without waiting for its autoscaler.
func (t Target) raise(a *plan.Answer, record *v1alpha1.FieldRecord) (least int32, needed bool) {
	live := t.Main.Fields.Int(object.Replicas, 1)
	switchedOff := record.Original == "0" && t.Autoscaler.Kind.OffAtZero // by a person, before it slept
	waking := record.Applied == "0" && !switchedOff
	if least = a.Min; waking && t.OffAtZero() { // even with a min of 0, the autoscaler would never wake it
		least = max(least, 1)
	}
	return least, live < least && (a.Floor || waking || live > 0 && (a.Held || record.Held))
}

func (t Target) obstacles(original object.Fields) object.Obstacles {
	if o := t.Settable(); o.Kind.Obstacles != nil {
		return o.Kind.Obstacles(o, original)
	}
	return object.Obstacles{}
}

// Ahead writes the plan ahead of time, or is nil for a kind that cannot take it. What was written before is kept while it
// is right and far from its horizon, since every edit of a NodePool disturbs Karpenter.
func (t Target) Ahead(p *plan.Plan, records Records, before *v1alpha1.Ahead, now time.Time) *object.Ahead {
	o := t.Settable()
	if o.Kind.Ahead == nil {
		return nil
	}
	original := records.Originals(o)
	fresh := o.Kind.Ahead.Write(p, original, now.Truncate(time.Second))
	if before == nil || before.From.After(now) {
		return &fresh
	}
	kept := o.Kind.Ahead.Write(p, original, before.From.Time)
	if now.Before(kept.Refresh) && (kept.Value == fresh.Value || fresh.Dated && kept.Value == o.Fields.Get(kept.Name).Value) {
		return &kept
	}
	return &fresh
}
