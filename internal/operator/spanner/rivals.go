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

// rivals returns the other objects for the same instance. They belong to the cache and must not be modified.
func (r *reconciler) rivals(ctx context.Context, object *v1alpha1.SpannerAutoscaler) (rivals []*v1alpha1.SpannerAutoscaler, err error) {
	var all v1alpha1.SpannerAutoscalerList
	if err := r.cached.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range all.Items {
		if other := &all.Items[i]; other.Spec.Instance == object.Spec.Instance && nameOf(other) != nameOf(object) {
			rivals = append(rivals, other)
		}
	}
	return rivals, nil
}

// claims reports whether an object keeps younger ones from acting. Anyone can name any instance, so age counts
// only once Google has accepted the object, and for the moment before its first pass.
func claims(object *v1alpha1.SpannerAutoscaler) bool {
	conditions := object.Status.Conditions
	return object.DeletionTimestamp == nil && (len(conditions) == 0 || meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionAuthorized))
}

func older(a, b *v1alpha1.SpannerAutoscaler) bool {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(nameOf(a), nameOf(b))) < 0
}

func nameOf(object client.Object) string { return client.ObjectKeyFromObject(object).String() }

// yield returns a fault if another object acts on the instance, or if this one could only stand in the way.
func (p *pass) yield(ctx context.Context) error {
	rivals, err := p.rivals(ctx, p.object)
	if err != nil || len(rivals) == 0 {
		return err
	}
	if readOnly, err := p.remote.readOnly(ctx); readOnly {
		return newFault(barred, reasonPermissionDenied, "the account needs %s", permissionUpdate)
	} else if err != nil {
		log.FromContext(ctx).V(1).Info("Cannot test permissions", "error", err)
	}
	oldest := p.object
	for _, rival := range rivals {
		if claims(rival) && older(rival, oldest) {
			oldest = rival
		}
	}
	if oldest != p.object {
		return newFault(stalled, reasonDuplicate, "SpannerAutoscaler %s is older and acts on this instance; delete one of the two", nameOf(oldest))
	}
	return nil
}

// claimChanged passes the events after which another object may have to act, or to stop.
var claimChanged = predicate.Funcs{
	UpdateFunc: func(e event.UpdateEvent) bool {
		return claims(e.ObjectOld.(*v1alpha1.SpannerAutoscaler)) != claims(e.ObjectNew.(*v1alpha1.SpannerAutoscaler))
	},
}

func (r *reconciler) wakeRivals(ctx context.Context, object client.Object) (requests []reconcile.Request) {
	rivals, err := r.rivals(ctx, object.(*v1alpha1.SpannerAutoscaler))
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot list SpannerAutoscalers")
	}
	for _, rival := range rivals {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(rival)})
	}
	return requests
}
