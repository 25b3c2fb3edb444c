package lease

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RestoreHolder is the identity under which an uninstall keeps the operator from its Lease.
const RestoreHolder = "tidetable-restore"

// OperatorDuration returns how long the operator may go on acting after it last renewed a Lease; zero if none holds it.
func OperatorDuration(lease *coordinationv1.Lease) time.Duration {
	if identity := ptr.Deref(lease.Spec.HolderIdentity, ""); identity == "" || identity == RestoreHolder {
		return 0
	}
	return time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
}

// Running returns a Lease that an operator holds, or nil. It looks in every namespace if the caller may, and else in the one.
func Running(ctx context.Context, c client.Reader, namespace string, now time.Time) (*coordinationv1.Lease, error) {
	var leases coordinationv1.LeaseList
	err := c.List(ctx, &leases, client.MatchingFields{"metadata.name": Name})
	if apierrors.IsForbidden(err) {
		leases.Items = make([]coordinationv1.Lease, 1)
		err = client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: Name}, &leases.Items[0]))
	}
	for _, lease := range leases.Items {
		if duration := OperatorDuration(&lease); duration > 0 && lease.Spec.RenewTime != nil && now.Sub(lease.Spec.RenewTime.Time) < duration {
			return &lease, nil
		}
	}
	return nil, err
}
