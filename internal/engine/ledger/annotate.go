package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	// refusalLasts is how long an object whose annotation was refused is not asked again.
	refusalLasts = time.Minute
	// repairBurst is more patches of annotations in a row than any target needs, unless another writer undoes each.
	repairBurst = 30
)

var errErased = errors.New("another writer keeps undoing that")

// refusal is why an object cannot be annotated: the operator may patch only its /scale, or someone's policy forbids it.
// The target then goes on with its record alone.
type refusal struct {
	err error
	at  time.Time
}

func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err) ||
		errors.Is(err, ErrUndone)
}

func (e *Entry) refuse(o *target.Object, err error, now time.Time) {
	if e.refusals == nil {
		e.refusals = map[target.Ref]refusal{}
	}
	e.refusals[o.Ref()] = refusal{err, now}
}

// annotation returns the next patch that an object's annotation or managedFields need, in that order: the managedFields
// show who wrote what, and may change only once the annotation has taken that in. With ahead, the coming steps count too.
func (e *Entry) annotation(s *Situation, o *target.Object, wants []target.Want, ahead bool, now time.Time) (_ target.Patch, due bool) {
	if _, refused := e.refusals[o.Ref()]; refused || o.Propagated {
		return target.Patch{}, false
	}
	text := ""
	holds := func(want target.Want) bool { return want.Object == o && want.Held }
	if s.chosen() && !slices.Contains(s.Former, o) || slices.ContainsFunc(wants, holds) {
		text = o.AnnotationFor(e.Accounts(), wants)
		if o.Kind.Shape == plan.Count && (ahead || text != o.Annotation.Text) {
			wants = slices.Clip(wants)
			for _, step := range plan.From(e.forecast.steps, now) {
				wants = append(wants, s.Wants(step.Answer, nil, e.Accounts())...)
			}
			text = o.AnnotationFor(e.Accounts(), wants)
		}
	} else if o.Annotation.Text != "" && e.recordLags(o) {
		text = o.AnnotationFor(e.Accounts(), nil)
	}
	if text != o.Annotation.Text {
		return target.Patch{Object: o, Annotation: &text}, true
	}
	if o.ManagedFields != nil {
		return target.Patch{Object: o, ManagedFields: o.ManagedFields}, true
	}
	return target.Patch{}, false
}

// recordLags reports whether the stored record has yet to hear of an object's release. The annotation must outlast such a
// record, since it may have a newer original.
func (e *Entry) recordLags(o *target.Object) bool {
	if e.stored == nil {
		return false
	}
	stored := target.Accounts(e.stored.Spec.Objects).Of(o)
	return stored != nil && slices.ContainsFunc(stored.Fields, func(account v1alpha1.FieldRecord) bool {
		return account.Held || len(account.Announced) > 0 || account.Original != e.Accounts().Originals(o).Get(account.Name).Value
	})
}

// nextAnnotation returns the next such patch of any object. Unless all are asked for, it is only for an object that
// someone applies and Tidetable has just written, since their next apply would conflict.
func (e *Entry) nextAnnotation(s *Situation, wants []target.Want, all bool, now time.Time) (patch target.Patch, due bool) {
	for _, o := range append(s.Objects(), s.Former...) {
		if all && now.Sub(e.refusals[o.Ref()].at).Abs() >= refusalLasts {
			delete(e.refusals, o.Ref())
		}
		if all || slices.ContainsFunc(o.Fields, func(f target.Field) bool { return f.Applied && f.Writer == target.Tidetable }) {
			if patch, due = e.annotation(s, o, wants, all, now); due && (!all || e.repairs.AllowN(now, 1)) {
				return patch, true
			} else if due {
				e.refuse(o, errErased, now)
			}
		}
	}
	return patch, false
}

func (e *Entry) annotate(ctx context.Context, w World, patch target.Patch) error {
	switch err := w.Patch(ctx, patch); {
	case stale(err):
		return w.Reread(ctx, patch.Object)
	case refused(err):
		e.refuse(patch.Object, err, w.Now())
		return nil
	default:
		return err
	}
}

// patch writes fields, and in the same request the annotation, unless /scale cannot carry it or it alone is refused.
func (e *Entry) patch(ctx context.Context, w World, fields, annotation target.Patch) error {
	if fields.Scales() || annotation.Object == nil {
		return w.Patch(ctx, fields)
	}
	annotation.Fields, annotation.ManagedFields = fields.Fields, fields.Object.ManagedFields
	err := w.Patch(ctx, annotation)
	if !refused(err) {
		return err
	}
	if err := w.Patch(ctx, fields); err != nil {
		return err
	}
	e.refuse(fields.Object, err, w.Now())
	return nil
}

func (e *Entry) unannotated(s *Situation) string {
	for _, o := range append(s.Objects(), s.Former...) {
		if r, ok := e.refusals[o.Ref()]; ok {
			return fmt.Sprintf("%s cannot be annotated, so a deploy may conflict and only its ScheduledTarget has its originals "+
				"(a kind of your own needs the chart's customTargets): %v", o.Ref().Qualified(), r.err)
		}
	}
	return ""
}
