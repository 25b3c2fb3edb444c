package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// reload reads the record again, where another operator may have moved it on.
func (e *Entry) reload(ctx context.Context, w World, s *Situation) error {
	record, err := w.Load(ctx, s.Home, RecordName(e.key))
	if err != nil {
		return fmt.Errorf("reading the ScheduledTarget of %s: %w", e.key, err)
	}
	if e.doubt, e.unconfirmed = false, true; record != nil && e.stored != nil && record.ResourceVersion == e.stored.ResourceVersion {
		e.stored = record
	} else {
		e.Adopt(record)
	}
	return nil
}

// recover decides what to keep of a record that someone else deleted. If a person did, the originals are needed still.
// If another operator did, it had given them back, and they may be newer than those known here.
func (e *Entry) recover(ctx context.Context, w World, s *Situation) error {
	live, err := e.lookLive(ctx, w, s)
	if err != nil {
		return err
	}
	e.orphaned = false
	for _, o := range live {
		if r := e.Accounts().Of(o); r != nil && (released(o, r) || e.writtenByAnother(s, o, w.Now())) {
			*r = v1alpha1.ObjectRecord{ObjectRef: r.ObjectRef, UID: r.UID}
		}
	}
	return nil
}

// released reports whether an object has lost its annotation, and is at none of the values at which it was held.
func released(o *target.Object, r *v1alpha1.ObjectRecord) bool {
	return r.AnnotationHash != "" && o.Annotation.Text == "" && !slices.ContainsFunc(r.Fields, func(account v1alpha1.FieldRecord) bool {
		return account.Held && account.Applied == o.Fields.Get(account.Name).Value
	})
}

// writtenByAnother reports whether an object shows the work of an operator that knew a newer record.
func (e *Entry) writtenByAnother(s *Situation, o *target.Object, now time.Time) bool {
	r := e.Accounts().Of(o)
	return r != nil && slices.ContainsFunc(r.Fields, func(account v1alpha1.FieldRecord) bool { return unexplained(s, o, &account, now) })
}

// unexplained reports whether Tidetable may have written a value that the account does not know.
// Of a governed count, only zero is announced.
func unexplained(s *Situation, o *target.Object, account *v1alpha1.FieldRecord, now time.Time) bool {
	live, governed := o.Fields.Get(account.Name), o.Kind.Shape == plan.Count && s.Autoscaler != nil
	if live.Value == account.Original || holds(account, live.Value, now) || governed && (live.Value != "0" || !s.Parks()) {
		return false
	}
	return live.Writer == target.Tidetable || o.Annotation.Originals[account.Name].Holds(live.Value)
}

func (e *Entry) lookLive(ctx context.Context, w World, s *Situation) ([]*target.Object, error) {
	for _, o := range s.Objects() {
		if err := w.Reread(ctx, o); err != nil {
			return nil, err
		}
	}
	return w.Look(e.key, &e.spec).Objects(), nil
}
