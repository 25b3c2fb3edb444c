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

// setConditions turns the result of a reconciliation into conditions.
func (rc *reconciliation) setConditions(err error) {
	status := &rc.object.Status
	status.ObservedGeneration = rc.object.Generation
	if warnings := rc.problems.Warnings(); len(warnings) > 0 {
		rc.setCondition(v1alpha1.ConditionWarning, true, "Suspicious", strings.Join(warnings, "; "))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionWarning)
	}

	result := &conditionError{reason: string(rc.decision.Reason), message: rc.decision.Message}
	if err != nil {
		result = asConditionError(err)
		if was := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); was == nil || was.Reason != result.reason {
			rc.events.Eventf(rc.object, nil, corev1.EventTypeWarning, result.reason, "Reconcile", "%s", truncate(result.message))
		}
	}
	ready := err == nil && rc.decision.Reason.Healthy() && !rc.belowMin()
	rc.setCondition(v1alpha1.ConditionReady, ready, result.reason, result.message)
	if result.severity >= stalled {
		rc.setCondition(v1alpha1.ConditionStalled, true, result.reason, result.message)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionStalled)
	}
	// An outage leaves Authorized as it was, so that it does not hand the instance to a younger object.
	if result.severity == unauthorized {
		rc.setCondition(v1alpha1.ConditionAuthorized, false, result.reason, result.message)
	} else if rc.instance != nil {
		rc.setCondition(v1alpha1.ConditionAuthorized, true, "Accepted", "Google accepts these credentials for the instance")
	}
}

func (rc *reconciliation) setCondition(conditionType string, isTrue bool, reason, message string) {
	condition := metav1.Condition{
		Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: truncate(message),
		ObservedGeneration: rc.object.Generation, LastTransitionTime: metav1.NewTime(rc.now),
	}
	if isTrue {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&rc.object.Status.Conditions, condition)
}

// truncate keeps a message within what the API server accepts for an Event.
func truncate(message string) string {
	const limit = 1024
	return strings.ToValidUTF8(message[:min(len(message), limit)], "")
}

// patchStatus writes the status if it has changed, and only to the version of the object that was read. Once a
// resize has been sent its name must not be lost to an edit of the spec, so any version of that object will do.
func (rc *reconciliation) patchStatus(ctx context.Context) error {
	rc.object.Status.ProcessingUnits = rc.capacity()
	if equality.Semantic.DeepEqual(rc.object.Status, rc.stored.Status) {
		return nil
	}
	patch := client.MergeFromWithOptions(rc.stored, client.MergeFromWithOptimisticLock{})
	if rc.sent {
		base := rc.stored.DeepCopy()
		base.UID = "" // puts the UID in the patch, so a new object of the same name rejects it
		patch = client.MergeFrom(base)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := rc.cached.Status().Patch(ctx, rc.object.DeepCopy(), patch); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	rc.stored = rc.object.DeepCopy()
	return nil
}
