package restore

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	operatorlease "tidetable.dev/tidetable/internal/operator/lease"
)

const (
	// leaseDuration is longer than the rest of an uninstall takes. A new install may have to wait that long.
	leaseDuration = 30 * time.Second
	renewInterval = 2 * time.Second
)

// CheckStopped fails while an operator holds a Lease, in whichever namespace the caller can see it.
func (r *Restorer) CheckStopped(ctx context.Context, now time.Time) error {
	lease, err := operatorlease.Running(ctx, r.Client, r.OperatorNamespace, now)
	if lease != nil {
		return fmt.Errorf("the operator is running as %s, and would take the targets again; stop it first: "+
			"kubectl scale deployment tidetable --namespace %s --replicas 0", *lease.Spec.HolderIdentity, lease.Namespace)
	}
	return err
}

// WithLease takes the Lease from the operator, waits until it must have stopped, and keeps it while the work runs.
// If the work fails the Lease is given up at once, so that the operator goes on.
func (r *Restorer) WithLease(ctx context.Context, work func() error) error {
	duration, err := r.setHolder(ctx, operatorlease.RestoreHolder)
	if err != nil {
		return fmt.Errorf("taking the operator's Lease: %w", err)
	}
	renewing, stop := context.WithCancel(ctx)
	var renewer wait.Group
	renewer.Start(func() {
		wait.UntilWithContext(renewing, func(ctx context.Context) { _, _ = r.setHolder(ctx, operatorlease.RestoreHolder) }, renewInterval) // the next try may work
	})
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(duration):
		err = work()
	}
	stop()
	renewer.Wait()
	if err != nil {
		_, released := r.setHolder(context.WithoutCancel(ctx), "")
		return errors.Join(err, released)
	}
	return nil
}

// setHolder returns how long the operator that held the Lease may go on acting.
func (r *Restorer) setHolder(ctx context.Context, identity string) (duration time.Duration, err error) {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: r.OperatorNamespace, Name: operatorlease.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, r.Client, lease, func() error {
			duration = operatorlease.OperatorDuration(lease)
			lease.Spec.HolderIdentity, lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = &identity, new(metav1.NowMicro()), new(int32(leaseDuration.Seconds()))
			return nil
		})
		return err
	})
	return duration, err
}
