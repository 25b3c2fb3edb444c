package ledger

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Change is a new answer on its way to a target.
type Change struct {
	Due time.Time
	// Planned is true at an edge, and false where an edit or someone else's write called for the change.
	Planned bool
	// Revert is true where a held value is put back.
	Revert bool
	Values string
	// Causes are the IDs of the rules that start or stop deciding.
	Causes []string
	// Landed is when its last patch did, or zero.
	Landed time.Time
	// Failed is for the caller, to report a change that keeps failing only once.
	Failed bool
}

// Outcome is the state in which Settle leaves a target.
type Outcome struct {
	Situation
	// Answer is nil where there is none: the target is missing, blocked or left as it is.
	Answer   *plan.Answer
	Original plan.Values
	// Change was completed, or beside an error was attempted; nil if none was needed.
	Change *Change
	// Wake is when to settle again, or zero. Edge is true if the answer then changes.
	Wake time.Time
	Edge bool
	// Fighting is true while reverts are being slowed down.
	Fighting bool
	// Unannotated says why an object cannot carry its originals, which are then only in the record.
	Unannotated string

	// At is the instant for which the answer holds.
	At time.Time
}

func (out *Outcome) wakeBy(t time.Time, edge bool) {
	if out.Wake.IsZero() || t.Before(out.Wake) {
		out.Wake, out.Edge = t, edge
	}
}

// begin notes the change that the writes are part of.
func (e *Entry) begin(out *Outcome, writes []target.Want, revert bool, now time.Time) {
	values, because := e.describe(out.Answer)
	if e.change == nil || e.change.Values != values {
		e.change = &Change{Due: now, Revert: revert, Values: values, Causes: causes(e.spec.Present.Because, because)}
		// What looks like drift may be another operator's release, or an original that a newer record holds.
		account, live := e.account(writes[0]), writes[0].Object.Fields.Get(writes[0].Field).Value
		e.doubt = e.doubt || revert || !writes[0].Governed && live != account.Original && live != account.Applied
		for _, a := range account.Announced {
			if !revert && !a.NotBefore.After(now) && a.Held == writes[0].Held && (a.Value == writes[0].Value || a.Value == "") {
				e.change.Due, e.change.Planned = a.NotBefore.Time, true
			}
		}
	}
	out.Change = e.change
}

// causes lists the rules that now decide, and those that stopped.
func causes(before, after []string) []string {
	all := slices.Clone(after)
	for _, id := range before {
		if !slices.Contains(all, id) {
			all = append(all, id)
		}
	}
	return all
}
