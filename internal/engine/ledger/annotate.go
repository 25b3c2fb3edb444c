package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/internal/engine/object"
)

const (
	// retryRefusalAfter is how long an object whose annotation was refused is left without one.
	retryRefusalAfter = time.Minute
	// annotationBurst is more patches of annotations in a row than any target needs, unless another writer undoes each.
	annotationBurst = 30
)

// annotator writes the annotations and managedFields of a target's objects.
type annotator struct {
	record   *workingRecord
	refusals map[object.Ref]refusal
	limiter  *rate.Limiter
}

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

func (a *annotator) markRefused(o *object.Object, err error, now time.Time) {
	if a.refusals == nil {
		a.refusals = map[object.Ref]refusal{}
	}
	a.refusals[o.Ref()] = refusal{err, now}
}

func (a *annotator) whyUnannotated(obs *Observed) string {
	for _, o := range obs.recordedObjects() {
		if r, ok := a.refusals[o.Ref()]; ok {
			return fmt.Sprintf("%s cannot be annotated, so a deploy may conflict and only its ScheduledTarget has its originals "+
				"(a kind of your own needs the chart's customTargets): %v", o.Ref().Qualified(), r.err)
		}
	}
	return ""
}

// nextAnnotation returns the next patch that any object's annotation or managedFields need. Without all, it looks only at
// fields that someone applies and Tidetable has just taken over, since their next apply would conflict.
func (a *annotator) nextAnnotation(result *Result, desired []object.Desired, all bool) (_ object.Patch, due bool) {
	takenOver := func(f object.Field) bool { return f.ServerSideApplied && f.Writer == object.Tidetable }
	for _, o := range result.recordedObjects() {
		if !all && !slices.ContainsFunc(o.Fields, takenOver) {
			continue
		}
		if all && result.At.Sub(a.refusals[o.Ref()].at).Abs() >= retryRefusalAfter {
			delete(a.refusals, o.Ref())
		}
		switch patch, due := a.annotation(result, o, desired, all); {
		case !due:
		case all && !a.limiter.AllowN(result.At, 1):
			a.markRefused(o, errors.New("another writer keeps undoing that"), result.At)
		default:
			return patch, true
		}
	}
	return object.Patch{}, false
}

// annotation returns the patch that an object's annotation needs, or else its managedFields: those show who wrote
// what, and may change only once the annotation has taken that in.
func (a *annotator) annotation(result *Result, o *object.Object, desired []object.Desired, withComing bool) (_ object.Patch, due bool) {
	if _, refused := a.refusals[o.Ref()]; refused || o.Propagated {
		return object.Patch{}, false
	}
	if text := a.annotationText(result, o, desired, withComing); text != o.Annotation.Text {
		return object.Patch{Object: o, Annotation: &text}, true
	}
	if o.RepairedManagedFields != nil {
		return object.Patch{Object: o, ManagedFields: o.RepairedManagedFields}, true
	}
	return object.Patch{}, false
}

// annotationText is as a rule "" for an object that is released. A count's lists the coming steps if they are asked for,
// or if it has to be written anyway.
func (a *annotator) annotationText(result *Result, o *object.Object, desired []object.Desired, withComing bool) string {
	chosen := result.chosen() && !slices.Contains(result.FormerAutoscalers, o)
	if !chosen && !slices.ContainsFunc(desired, func(d object.Desired) bool { return d.Object == o && d.Held }) {
		if o.Annotated() && a.record.releaseUnstored(o) {
			return o.AnnotationFor(a.record.Records().Originals(o), nil)
		}
		return o.AnnotationOnRelease()
	}
	text := o.AnnotationFor(a.record.Records().Originals(o), desired)
	if !o.Kind.UsesScale() || !withComing && text == o.Annotation.Text {
		return text
	}
	desired = slices.Clip(desired)
	for _, step := range result.steps {
		desired = append(desired, result.Desired(step.Answer, nil, a.record.Records())...)
	}
	return o.AnnotationFor(a.record.Records().Originals(o), desired)
}

func (a *annotator) annotate(ctx context.Context, c Client, patch object.Patch) error {
	switch err := c.Patch(ctx, patch); {
	case outdated(err):
		return c.Refresh(ctx, patch.Object)
	case isRefusal(err):
		a.markRefused(patch.Object, err, c.Now())
		return nil
	default:
		return err
	}
}

// patch writes fields, and in the same request the annotation, unless /scale cannot carry it or it alone is refused.
func (a *annotator) patch(ctx context.Context, c Client, fields, annotation object.Patch) error {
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
	a.markRefused(fields.Object, err, c.Now())
	return nil
}
