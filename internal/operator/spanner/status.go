package spanner

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// conclude turns the result of a pass into conditions.
func (p *pass) conclude(err error) {
	status := &p.object.Status
	status.ObservedGeneration = p.object.Generation
	if warnings := p.problems.Warnings(); len(warnings) > 0 {
		p.setCondition(v1alpha1.ConditionWarning, true, "Suspicious", strings.Join(warnings, "; "))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionWarning)
	}

	f := &fault{reason: string(p.decision.Reason), message: p.decision.Message}
	if err != nil {
		f = asFault(err)
		if was := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); was == nil || was.Reason != f.reason {
			p.events.Eventf(p.object, nil, corev1.EventTypeWarning, f.reason, "Reconcile", "%s", clip(f.message))
		}
	}
	p.setCondition(v1alpha1.ConditionReady, err == nil && p.decision.Reason.Healthy() && !p.belowMin(), f.reason, f.message)
	if f.severity >= stalled {
		p.setCondition(v1alpha1.ConditionStalled, true, f.reason, f.message)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionStalled)
	}
	// An outage leaves Authorized as it was, so that it does not hand the instance to a younger object.
	if f.severity == barred {
		p.setCondition(v1alpha1.ConditionAuthorized, false, f.reason, f.message)
	} else if p.instance != nil {
		p.setCondition(v1alpha1.ConditionAuthorized, true, "Accepted", "Google accepts these credentials for the instance")
	}
}

func (p *pass) setCondition(kind string, holds bool, reason, message string) {
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: clip(message),
		ObservedGeneration: p.object.Generation, LastTransitionTime: metav1.NewTime(p.now),
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&p.object.Status.Conditions, condition)
}

// clip keeps a message within what the API server accepts for an Event.
func clip(message string) string {
	const limit = 1024
	return strings.ToValidUTF8(message[:min(len(message), limit)], "")
}

// store writes the status if it has changed, and only to the version of the object that was read. Once a
// resize has been sent its name must not be lost to an edit of the spec, so any version of that object will do.
func (p *pass) store(ctx context.Context) error {
	p.object.Status.ProcessingUnits = p.capacity()
	if equality.Semantic.DeepEqual(p.object.Status, p.stored.Status) {
		return nil
	}
	patch := client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{})
	if p.sent {
		base := p.stored.DeepCopy()
		base.UID = "" // puts the UID in the patch, which a namesake then rejects
		patch = client.MergeFrom(base)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := p.cached.Status().Patch(ctx, p.object.DeepCopy(), patch); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	p.stored = p.object.DeepCopy()
	return nil
}
