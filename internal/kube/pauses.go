package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Pauses lists those of the cluster, and those of a namespace or, for "", of all. It fails only if the caller may not
// read those of the scope itself.
func (c *Client) Pauses(ctx context.Context, namespace string) (pauses []*source.Pause, err error) {
	own, other := client.ObjectList(&v1alpha1.PauseList{}), client.ObjectList(&v1alpha1.ClusterPauseList{})
	if namespace == "" {
		own, other = other, own
	}
	add := func(o client.Object) { pauses = append(pauses, source.CompilePause(o)) }
	if _, err := c.Each(ctx, own, namespace, add); err != nil {
		return nil, err
	}
	if _, err := c.Each(ctx, other, "", add); !apierrors.IsForbidden(err) {
		return pauses, err
	}
	return pauses, nil
}
