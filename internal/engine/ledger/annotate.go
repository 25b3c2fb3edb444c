package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	// retryRefusalAfter is how long an object whose annotation was refused is left without one.
	retryRefusalAfter = time.Minute
	// annotationBurst is more patches of annotations in a row than any target needs, unless another writer undoes each.
	annotationBurst = 30
)

// refusal is why an object cannot be annotated: the operator may patch only its /scale, or someone's policy forbids it.
// The target then goes on with its record alone.
type refusal struct {
	err error
	at  time.Time
}

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err) ||
		errors.Is(err, ErrNoEffect)
}

func (e *Entry) markRefused(o *object.Object, err error, now time.Time) {
	if e.refusals == nil {
		e.refusals = map[object.Ref]refusal{}
	}
	e.refusals[o.Ref()] = refusal{err, now}
}

func (e *Entry) whyUnannotated(obs *Observed) string {
	for _, o := range obs.recordedObjects() {
		if r, ok := e.refusals[o.Ref()]; ok {
			return fmt.Sprintf("%s cannot be annotated, so a deploy may conflict and only its ScheduledTarget has its originals "+
				"(a kind of your own needs the chart's customTargets): %v", o.Ref().Qualified(), r.err)
		}
	}
	return ""
}

// nextAnnotation returns the next patch that any object's annotation or managedFields need. Without all, it looks only at
// fields that someone applies and Tidetable has just taken over, since their next apply would conflict.
func (e *Entry) nextAnnotation(obs *Observed, desired []object.Desired, all bool, now time.Time) (_ object.Patch, due bool) {
	takenOver := func(f object.Field) bool { return f.ServerSideApplied && f.Writer == object.Tidetable }
	for _, o := range obs.recordedObjects() {
		if !all && !slices.ContainsFunc(o.Fields, takenOver) {
			continue
		}
		if all && now.Sub(e.refusals[o.Ref()].at).Abs() >= retryRefusalAfter {
			delete(e.refusals, o.Ref())
		}
		switch patch, due := e.annotation(obs, o, desired, all, now); {
		case !due:
		case all && !e.annotations.AllowN(now, 1):
			e.markRefused(o, errors.New("another writer keeps undoing that"), now)
		default:
			return patch, true
		}
	}
	return object.Patch{}, false
}

// annotation returns the patch that an object's annotation needs, or else its managedFields: those show who wrote
// what, and may change only once the annotation has taken that in.
func (e *Entry) annotation(obs *Observed, o *object.Object, desired []object.Desired, withComing bool, now time.Time) (_ object.Patch, due bool) {
	if _, refused := e.refusals[o.Ref()]; refused || o.Propagated {
		return object.Patch{}, false
	}
	if text := e.annotationText(obs, o, desired, withComing, now); text != o.Annotation.Text {
		return object.Patch{Object: o, Annotation: &text}, true
	}
	if o.RepairedManagedFields != nil {
		return object.Patch{Object: o, ManagedFields: o.RepairedManagedFields}, true
	}
	return object.Patch{}, false
}

// annotationText returns "" for an object that is released. A count's lists the coming steps if they are asked for,
// or if it has to be written anyway.
func (e *Entry) annotationText(obs *Observed, o *object.Object, desired []object.Desired, withComing bool, now time.Time) string {
	chosen := obs.chosen() && !slices.Contains(obs.FormerAutoscalers, o)
	if !chosen && !slices.ContainsFunc(desired, func(d object.Desired) bool { return d.Object == o && d.Held }) {
		if o.Annotated() && e.releaseUnstored(o) {
			return o.AnnotationFor(e.Records().Originals(o), nil)
		}
		return ""
	}
	text := o.AnnotationFor(e.Records().Originals(o), desired)
	if !o.Kind.UsesScale() || !withComing && text == o.Annotation.Text {
		return text
	}
	desired = slices.Clip(desired)
	for _, step := range plan.StepsFrom(e.forecast.steps, now) {
		desired = append(desired, obs.Desired(step.Answer, nil, e.Records())...)
	}
	return o.AnnotationFor(e.Records().Originals(o), desired)
}

// releaseUnstored reports whether the stored record still holds an object. The annotation must outlast such a record,
// since it may have a newer original.
func (e *Entry) releaseUnstored(o *object.Object) bool {
	if e.stored == nil {
		return false
	}
	stored := target.Records(e.stored.Spec.Objects).Object(o)
	return stored != nil && slices.ContainsFunc(stored.Fields, func(field v1alpha1.FieldRecord) bool {
		return field.Held || len(field.Announced) > 0 || field.Original != e.Records().Originals(o).Get(field.Name).Value
	})
}

func (e *Entry) annotate(ctx context.Context, c Client, patch object.Patch) error {
	switch err := c.Patch(ctx, patch); {
	case outdated(err):
		return c.Refresh(ctx, patch.Object)
	case isRefusal(err):
		e.markRefused(patch.Object, err, c.Now())
		return nil
	default:
		return err
	}
}

// patch writes fields, and in the same request the annotation, unless /scale cannot carry it or it alone is refused.
func (e *Entry) patch(ctx context.Context, c Client, fields, annotation object.Patch) error {
	if fields.Scales() || annotation.Object == nil {
		return c.Patch(ctx, fields)
	}
	annotation.Fields, annotation.ManagedFields = fields.Fields, fields.Object.RepairedManagedFields
	err := c.Patch(ctx, annotation)
	if !isRefusal(err) {
		return err
	}
	if err := c.Patch(ctx, fields); err != nil {
		return err
	}
	e.markRefused(fields.Object, err, c.Now())
	return nil
}
