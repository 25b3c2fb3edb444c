package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// PutRecord creates a record, or updates it if it has a resourceVersion.
func (c *Client) PutRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	answer := *record // the spec that comes back is the same, but would share no string with the caller's
	var err error
	if record.ResourceVersion == "" {
		err = c.Create(ctx, &answer)
	} else {
		// This clears managedFields. A record has one writer, and keeping track costs the API server a good part of each write.
		answer.ManagedFields = []metav1.ManagedFieldsEntry{{}}
		err = c.Update(ctx, &answer)
	}
	if err == nil {
		record.UID, record.ResourceVersion = answer.UID, answer.ResourceVersion
	}
	return err
}

// DeleteRecord deletes a record unless it has changed.
func (c *Client) DeleteRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	return c.Delete(ctx, record, client.Preconditions{UID: &record.UID, ResourceVersion: &record.ResourceVersion})
}

// GetRecord returns nil if there is no such record.
func (c *Client) GetRecord(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error) {
	record := &v1alpha1.ScheduledTarget{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, record); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	record.ManagedFields = nil
	return record, nil
}
