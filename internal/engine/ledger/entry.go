package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// World is the cluster, as one target's entry needs it. Look may be stale; the rest are requests.
type World interface {
	Now() time.Time
	Look(key target.Ref, record *v1alpha1.ScheduledTargetSpec) Situation
	// Patch and Reread make the next Look at least as new as their result.
	Patch(ctx context.Context, patch target.Patch) error
	Reread(ctx context.Context, o *target.Object) error
	// Store creates a record, or updates it if it has a resourceVersion. Delete is on the same condition.
	Store(ctx context.Context, record *v1alpha1.ScheduledTarget) error
	Delete(ctx context.Context, record *v1alpha1.ScheduledTarget) error
	// Load returns nil if there is no such record.
	Load(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error)
}

// Entry is the operator's knowledge of one target. It is not safe for concurrent use.
type Entry struct {
	key    target.Ref
	stored *v1alpha1.ScheduledTarget    // as last acknowledged, or nil
	spec   v1alpha1.ScheduledTargetSpec // as it should be stored next

	forecast *forecast
	change   *Change // under way
	fight    fight
	orphaned bool // the record was deleted by someone else
	doubt    bool // another operator may have changed the record
	// unconfirmed is true from a doubt until the record is next stored, which shows other operators what this one may write.
	unconfirmed bool
	overlap     overlap
	refusals    map[target.Ref]refusal // of annotations
	repairs     *rate.Limiter
}

// Open starts from a stored record, or from nil.
func Open(key target.Ref, record *v1alpha1.ScheduledTarget) *Entry {
	e := &Entry{key: key, repairs: rate.NewLimiter(1, repairBurst)}
	e.Adopt(record)
	return e
}

// Adopt starts over from a record that someone else stored. If it is nil, what is known is kept, to be stored again.
func (e *Entry) Adopt(record *v1alpha1.ScheduledTarget) {
	e.orphaned = record == nil && len(e.spec.Objects) > 0
	if e.stored = record; record != nil {
		e.spec, e.forecast = *record.Spec.DeepCopy(), nil
		e.overlap.begin(record)
	}
}

// Doubt has the record read again before the next patch. It is for a process that was paused, and may have been replaced.
func (e *Entry) Doubt() {
	e.doubt = true
	e.overlap.begin(nil)
}

// Stored returns the record as last acknowledged, or nil.
func (e *Entry) Stored() *v1alpha1.ScheduledTarget { return e.stored }

// Accounts returns what is known about each field. It is valid until the entry is next used.
func (e *Entry) Accounts() target.Accounts { return e.spec.Objects }

// maxMoves is far more than a target needs, unless others write to it faster than it can be read.
const maxMoves = 24

// ErrBusy means that every write met a newer version.
var ErrBusy = errors.New("it changed again before each write")

// ErrUndone is a World's answer to a patch that was accepted, but had no effect.
var ErrUndone = errors.New("the API server accepted the write but changed nothing; an admission webhook may be undoing it")

// Settle gives the target its present values. It annotates and stores the record only if it must.
func (e *Entry) Settle(ctx context.Context, w World) (Outcome, error) { return e.settle(ctx, w, false) }

// Annotate is Settle, and then brings the objects' annotations and managedFields up to date. Record comes after it.
func (e *Entry) Annotate(ctx context.Context, w World) (Outcome, error) {
	return e.settle(ctx, w, true)
}

func (e *Entry) settle(ctx context.Context, w World, annotate bool) (Outcome, error) {
	var out Outcome
	reloaded := false
	for range maxMoves {
		now := w.Now()
		out = Outcome{Situation: w.Look(e.key, &e.spec), At: now}
		s := &out.Situation
		if s.Blocked != "" {
			return out, nil
		}
		if e.doubt || !reloaded && slices.ContainsFunc(s.Objects(), func(o *target.Object) bool { return e.writtenByAnother(s, o, now) }) {
			if err := e.reload(ctx, w, s); err != nil {
				return out, err
			}
			reloaded = true
			continue
		}
		if e.orphaned {
			if err := e.recover(ctx, w, s); err != nil {
				return out, err
			}
			continue
		}
		if old := e.observe(s, now, e.overlap.latest(now)); old != nil {
			if err := w.Reread(ctx, old); err != nil {
				return out, err
			}
			e.Accounts().Of(old).ResourceVersion = "" // nothing is newer than a live read, even if etcd went back
			continue
		}
		if e.doubt {
			continue
		}
		if s.Unknown != nil && e.spec.Scheduled == nil && len(s.overrides()) == 0 {
			return out, nil
		}

		wants := e.wants(&out, now)
		writes, revert := e.writes(wants, out.Answer)
		pausing := len(writes) > 0 && revert && e.fight.pausing(now)
		var err error
		if len(writes) > 0 && !pausing {
			e.begin(&out, writes, revert, now)
			err = e.write(ctx, w, s, wants, writes, now)
		} else if patch, due := e.nextAnnotation(s, wants, annotate, now); due {
			err = e.annotate(ctx, w, patch)
		} else {
			e.conclude(&out, wants, pausing, now)
			return out, nil
		}
		if err != nil {
			return out, err
		}
	}
	return out, fmt.Errorf("writing %s: %w", e.key, ErrBusy)
}

// conclude fills in the outcome, once nothing is left to write or the reverts are pausing.
func (e *Entry) conclude(out *Outcome, wants []target.Want, pausing bool, now time.Time) {
	out.Unannotated = e.unannotated(&out.Situation)
	if out.Fighting = pausing; pausing {
		out.wakeBy(e.fight.next, false)
	} else {
		e.deliver(out, wants, now)
	}
}

// write makes one move: the annotation or the record if it does not yet permit the writes, else the patch of the first object.
func (e *Entry) write(ctx context.Context, w World, s *Situation, wants, writes []target.Want, now time.Time) error {
	if e.doubt {
		return nil // the record is read again first
	}
	o, holds := writes[0].Object, false
	patch := target.Patch{Object: o}
	for _, want := range writes {
		if want.Object == o {
			patch.Fields, holds = append(patch.Fields, target.Field{Name: want.Field, Value: want.Value}), holds || want.Held
		}
	}
	// Giving back needs neither, so that a sleeper wakes even where they cannot be written.
	annotation, due := e.annotation(s, o, wants, false, now)
	switch {
	case holds && due && patch.Scales() && (annotation.Annotation != nil || o.Fields[0].Writer != target.Nobody):
		return e.annotate(ctx, w, annotation)
	case holds && due && o.Annotation.Text == "" && o.Applied(): // only the answer shows the managedFields, to which placeholders must be added
		return e.annotate(ctx, w, target.Patch{Object: o, Annotation: new(o.AnnotationFor(e.Accounts(), nil))})
	}
	if holds && !e.permitted(writes, now) {
		_, err := e.store(ctx, w, e.draft(s, now))
		return err
	}
	err := e.patch(ctx, w, patch, annotation)
	if stale(err) {
		return w.Reread(ctx, o)
	}
	if err == nil {
		if e.change.Revert && e.change.Landed.IsZero() {
			e.fight.reverted(now)
		}
		e.change.Landed = w.Now()
	}
	return err
}

func stale(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

// wants returns what each field should be now, and notes the answer and the next wake-up in the outcome.
func (e *Entry) wants(out *Outcome, now time.Time) []target.Want {
	var wants []target.Want
	for _, o := range out.Former {
		for _, field := range e.Accounts().Originals(o) {
			wants = append(wants, target.Want{Object: o, Field: field.Name, Value: field.Value})
		}
	}
	for _, r := range e.spec.Objects {
		if r.MissingSince != nil {
			out.wakeBy(r.MissingSince.Add(keepMissing), false)
		}
	}
	if out.Settable() == nil {
		e.forecast = nil
		return wants
	}
	e.lookAhead(&out.Situation, now)
	steps := plan.From(e.forecast.steps, now)
	out.Answer, out.Original = steps[0].Answer, e.forecast.plan.Original
	if len(steps) > 1 {
		out.wakeBy(steps[1].At, true)
	}
	out.wakeBy(e.forecast.through, false)
	return append(wants, out.Wants(out.Answer, e.forecast.ahead, e.Accounts())...)
}

// writes returns the wants that are not met, and whether they all only put back what someone else changed.
func (e *Entry) writes(wants []target.Want, answer *plan.Answer) (writes []target.Want, revert bool) {
	revert = true
	for _, want := range wants {
		if want.Value == want.Object.Fields.Get(want.Field).Value || want.Governed && want.Value == "" {
			continue
		}
		account := e.account(want)
		drifted := account.Held && want.Held && (want.Governed && account.Applied == "" || account.Applied == want.Value) &&
			e.spec.Present.Values == e.forecast.plan.Shape.Format(answer.Values)
		if !drifted || !e.forecast.plan.KeepDrift {
			writes, revert = append(writes, want), revert && drifted
		}
	}
	return writes, revert
}

// account returns the account of a wanted field. One that the object never had starts as absent.
func (e *Entry) account(want target.Want) *v1alpha1.FieldRecord {
	if e.Accounts().Field(want.Object, want.Field) == nil {
		r := e.Accounts().Of(want.Object)
		r.Fields = append(r.Fields, v1alpha1.FieldRecord{Name: want.Field})
	}
	return e.Accounts().Field(want.Object, want.Field)
}

func (e *Entry) describe(a *plan.Answer) (values string, because []string) {
	if a == nil {
		return "", nil
	}
	return e.forecast.plan.Shape.Format(a.Values), a.Reasons()
}

// deliver notes in the working record that every want is met.
func (e *Entry) deliver(out *Outcome, wants []target.Want, now time.Time) {
	for _, want := range wants {
		account := e.account(want)
		if account.Held, account.Applied = want.Held, ""; want.Held && !want.Governed {
			account.Applied = want.Value
		}
		account.Announced = slices.DeleteFunc(account.Announced, func(a v1alpha1.Announcement) bool { return !a.NotBefore.After(now) })
	}
	for _, o := range out.Former {
		ref := e.Accounts().Of(o).ObjectRef
		e.spec.Objects = slices.DeleteFunc(e.spec.Objects, func(r v1alpha1.ObjectRecord) bool { return r.ObjectRef == ref })
	}
	if e.change != nil && !e.change.Landed.IsZero() {
		out.Change = e.change
	}
	e.change = nil
	if out.Fighting = e.fight.raging(now); out.Fighting {
		out.wakeBy(e.fight.over(), false)
	}
	if out.Answer == nil {
		return
	}
	e.spec.Present.Values, e.spec.Present.Because = e.describe(out.Answer)
	if out.Unknown == nil {
		e.spec.Sources = e.spec.Sources[:0]
	}
	e.listSources(&out.Situation)
	if len(out.overrides()) == 0 {
		e.spec.Scheduled = nil
	}
}

func (e *Entry) listSources(s *Situation) {
	for _, c := range s.Claims {
		e.spec.Sources = append(e.spec.Sources, c.Source.ID)
	}
	slices.Sort(e.spec.Sources)
	e.spec.Sources = slices.Compact(e.spec.Sources)
}
