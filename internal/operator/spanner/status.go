package spanner

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator/status"
)

func (rc *reconciliation) conditions() status.Conditions {
	return status.Conditions{List: &rc.object.Status.Conditions, Generation: rc.object.Generation, Now: rc.now}
}

// setConditions turns the result of a reconciliation into conditions.
func (rc *reconciliation) setConditions(err error) {
	rc.object.Status.ObservedGeneration = rc.object.Generation
	conditions := rc.conditions()
	if warnings := rc.problems.Warnings(); len(warnings) > 0 {
		conditions.Set(v1alpha1.ConditionWarning, true, "Suspicious", truncate(strings.Join(warnings, "; ")))
	} else {
		meta.RemoveStatusCondition(conditions.List, v1alpha1.ConditionWarning)
	}

	result := &conditionError{reason: string(rc.decision.Reason), message: rc.decision.Message}
	if err != nil {
		result = asConditionError(err)
	}
	reason, message := result.reason, truncate(result.message)
	was := meta.FindStatusCondition(*conditions.List, v1alpha1.ConditionReady)
	if err != nil && (was == nil || was.Reason != reason) {
		rc.events.Eventf(rc.object, nil, corev1.EventTypeWarning, reason, "Reconcile", "%s", message)
	}
	ready := err == nil && rc.decision.Reason.Healthy() && !rc.belowMin()
	conditions.SetReady(status.Ready{True: ready, Stalled: result.severity >= stalled, Reason: reason, Message: message})
	// An outage leaves Authorized as it was, so that it does not hand the instance to a younger object.
	if result.severity == unauthorized {
		conditions.Set(v1alpha1.ConditionAuthorized, false, reason, message)
	} else if rc.instance != nil {
		conditions.Set(v1alpha1.ConditionAuthorized, true, "Accepted", "Google accepts these credentials for the instance")
	}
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
