package ledger

import (
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Result is the state in which Apply leaves a target.
type Result struct {
	Observed
	// At is the instant for which the answer holds.
	At time.Time
	// Answer is nil where there is none: the target is missing, blocked, paused or left as it is.
	Answer   *plan.Answer
	Original plan.Values
	// Change was completed or, beside an error, attempted. It is nil if none was needed.
	Change *Change
	// RequeueAt is when to apply again, or zero. Edge is true if the answer changes then.
	RequeueAt time.Time
	Edge      bool
	// Paused is true while the Pause lasts.
	Paused bool
	// Unwritten are the values that a dry run would have given the target, if it has others.
	Unwritten string
	// Fighting is true while reverts are being slowed down.
	Fighting bool
	// Undone is true from when a GitOps controller undoes a held value until the target next changes.
	Undone bool
	// Awaited is a target of another wave for which this one waits, or nil.
	Awaited  *object.Ref
	Capacity Capacity
	// Ready is a raise whose capacity has just become ready, or nil.
	Ready *v1alpha1.Raise
	// Unannotated says why an object cannot carry its originals, which are then only in the record.
	Unannotated string

	steps []plan.Step // the present one and those that are announced
}

// ReplicasSaved is how far the target is below its original count or min; negative if above. It must have a settable object.
func (r *Result) ReplicasSaved(records target.Records) int32 {
	o := r.Settable()
	return plan.ReplicasSaved(o.Kind.Values(records.Originals(o)).Min, r.LiveValues(records).Min, r.SwitchedOff(records))
}

func (r *Result) requeueBy(t time.Time, edge bool) {
	if r.RequeueAt.IsZero() || t.Before(r.RequeueAt) {
		r.RequeueAt, r.Edge = t, edge
	}
}

// Change is the writes that give a target a new answer. Every attempt at one answer has the same *Change.
type Change struct {
	Due time.Time
	// Written is when its last patch was acknowledged, or zero.
	Written time.Time
	// Planned is true at an edge, and false where an edit or someone else's write called for the change.
	Planned bool
	// Revert is true where a held value is put back. Manager is then the field manager that had changed it, if any is known.
	Revert  bool
	Manager string
	// gitOps is true if that is a GitOps controller.
	gitOps bool
	// DryRun is true if it only would have been written.
	DryRun bool
	// Raises is true if it adds capacity, and Waited if it waited for another wave or for the end of a pause.
	Raises, Waited bool
	// From and Values are the target's before and after.
	From, Values string
	// Because has the IDs of the rules that decide, and Causes also of those that stop deciding.
	Because, Causes []string
}

// beginChange starts the change that a write is the first of, unless it is under way.
func (e *Entry) beginChange(result *Result, first object.Desired, revert bool) {
	values, because := e.forecast.describe(result.Answer)
	if e.change == nil || e.change.Values != values {
		e.change = &Change{Due: result.At, Revert: revert, Values: values, Because: because, Causes: lo.Union(because, e.spec.Present.Because)}
		live := first.Object.Fields.Get(first.Field)
		e.change.From, e.change.Manager, e.change.gitOps = e.liveValues(result, first.Object), live.Manager, live.GitOps != "" && live.GitOps == live.Manager
		e.change.Raises = !revert && result.Answer != nil && result.Answer.Min > result.Least()
		e.spec.Asleep = e.spec.Asleep || !revert && result.StandsAsleep()
		record := e.field(first.Object, first.Field)
		// What looks like drift may be another operator's release, or an original that a newer record has.
		unrecorded := !first.Autoscaled && first.Live() != record.Original && first.Live() != record.Applied
		e.stale = e.stale || revert || unrecorded
		for _, a := range record.Announced {
			if !revert && isDue(a, result.At) && a.Held == first.Held && (a.Value == first.Value || a.Value == "") {
				e.change.Due, e.change.Planned = a.NotBefore.Time, true
			}
		}
	}
	result.Change = e.change
}

// liveValues describes what a write changes: the target or, if that is right already, the count under its autoscaler.
func (e *Entry) liveValues(result *Result, written *object.Object) string {
	if o := result.Settable(); o != nil && result.Answer != nil {
		if live := result.LiveValues(e.Records()); written == o || !live.Equal(result.Answer.Values) {
			return o.Shape.Format(live)
		}
	}
	return written.Shape.Format(written.Kind.Values(written.Fields))
}
