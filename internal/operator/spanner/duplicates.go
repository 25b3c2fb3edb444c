package spanner

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// duplicates returns the other objects for the same instance. They belong to the cache and must not be modified.
func (r *reconciler) duplicates(ctx context.Context, object *v1alpha1.SpannerAutoscaler) (duplicates []*v1alpha1.SpannerAutoscaler, err error) {
	var all v1alpha1.SpannerAutoscalerList
	if err := r.cached.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range all.Items {
		if other := &all.Items[i]; other.Spec.Instance == object.Spec.Instance && nameOf(other) != nameOf(object) {
			duplicates = append(duplicates, other)
		}
	}
	return duplicates, nil
}

// eligible reports whether an object may act, and so keeps younger duplicates from acting. Anyone can name any
// instance, so an object counts only if it is Authorized, or has not been reconciled yet.
func eligible(object *v1alpha1.SpannerAutoscaler) bool {
	conditions := object.Status.Conditions
	return object.DeletionTimestamp == nil && (len(conditions) == 0 || meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionAuthorized))
}

func older(a, b *v1alpha1.SpannerAutoscaler) bool {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(nameOf(a), nameOf(b))) < 0
}

// oldestEligible returns the one that acts. The object itself counts as eligible, since Google has just accepted it.
func oldestEligible(object *v1alpha1.SpannerAutoscaler, duplicates []*v1alpha1.SpannerAutoscaler) *v1alpha1.SpannerAutoscaler {
	oldest := object
	for _, other := range duplicates {
		if eligible(other) && older(other, oldest) {
			oldest = other
		}
	}
	return oldest
}

func nameOf(object client.Object) string { return client.ObjectKeyFromObject(object).String() }

// checkDuplicates returns an error if an older object acts on the instance.
// An object that may not update the instance gets an error too, so that it does not block the others.
func (rc *reconciliation) checkDuplicates(ctx context.Context) error {
	duplicates, err := rc.duplicates(ctx, rc.object)
	if err != nil || len(duplicates) == 0 {
		return err
	}
	readOnly, err := rc.api.readOnly(ctx)
	if err != nil {
		log.FromContext(ctx).V(1).Info("Cannot test permissions", "error", err)
	}
	if readOnly {
		return conditionErrorf(unauthorized, reasonPermissionDenied, "the account needs %s", permissionUpdate)
	}
	if oldest := oldestEligible(rc.object, duplicates); oldest != rc.object {
		return conditionErrorf(stalled, reasonDuplicate, "SpannerAutoscaler %s is older and acts on this instance; delete one of the two", nameOf(oldest))
	}
	return nil
}

// eligibilityChanged passes the events after which another object may have to act, or to stop.
var eligibilityChanged = predicate.Funcs{
	UpdateFunc: func(e event.UpdateEvent) bool {
		return eligible(e.ObjectOld.(*v1alpha1.SpannerAutoscaler)) != eligible(e.ObjectNew.(*v1alpha1.SpannerAutoscaler))
	},
}

func (r *reconciler) requestsForDuplicates(ctx context.Context, object client.Object) (requests []reconcile.Request) {
	duplicates, err := r.duplicates(ctx, object.(*v1alpha1.SpannerAutoscaler))
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot list SpannerAutoscalers")
	}
	for _, other := range duplicates {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(other)})
	}
	return requests
}
