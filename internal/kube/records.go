package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Records reads and writes ScheduledTargets as the ledger asks.
type Records struct{ Client client.Client }

// Store creates a record, or updates it if it has a resourceVersion.
func (r Records) Store(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	answer := *record // the spec that comes back is the same, but would share no string with the caller's
	var err error
	if record.ResourceVersion == "" {
		err = r.Client.Create(ctx, &answer)
	} else {
		// This clears managedFields. A record has one writer, and keeping track costs the API server a good part of each write.
		answer.ManagedFields = []metav1.ManagedFieldsEntry{{}}
		err = r.Client.Update(ctx, &answer)
	}
	if err == nil {
		record.UID, record.ResourceVersion = answer.UID, answer.ResourceVersion
	}
	return err
}

// Delete deletes a record unless it has changed.
func (r Records) Delete(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	return r.Client.Delete(ctx, record, client.Preconditions{UID: &record.UID, ResourceVersion: &record.ResourceVersion})
}

// Load returns nil if there is no such record.
func (r Records) Load(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error) {
	record := &v1alpha1.ScheduledTarget{}
	if err := r.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, record); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	record.ManagedFields = nil
	return record, nil
}
