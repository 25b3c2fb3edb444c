package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

var (
	// ErrAbsent means that the API server does not serve a kind.
	ErrAbsent = errors.New("is not installed")
	// ErrUnscalable means that a kind is served, but cannot be a target.
	ErrUnscalable = errors.New("cannot be scheduled")
)

// Resolve describes a kind that the API server serves. The version is not the caller's to choose: every
// version shows the same objects, and one tenant's choice must not fail the others.
func (c *Client) Resolve(ctx context.Context, table kinds.Table, gk schema.GroupKind) (*object.Kind, error) {
	if known := table.Get(gk); known != nil {
		_, _, err := c.resource(ctx, known.GroupVersionKind)
		return known, err
	}
	versions, err := c.versions(ctx, gk.Group)
	if err != nil {
		return nil, err
	}
	failure := fmt.Errorf("%s of %s %w", gk.Kind, cmp.Or(gk.Group, "v1"), ErrAbsent)
	for _, version := range versions {
		resource, scalable, err := c.resource(ctx, gk.WithVersion(version))
		switch {
		case errors.Is(err, ErrAbsent):
		case err != nil:
			return nil, err
		case !scalable:
			failure = fmt.Errorf("%s %w: it must be namespaced and have a /scale subresource", gk.Kind, ErrUnscalable)
		default:
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := c.Get(ctx, client.ObjectKey{Name: resource + "." + gk.Group}, crd); client.IgnoreNotFound(err) != nil {
				return nil, err
			}
			return kinds.Scalable(gk.WithVersion(version), resource, crd), nil
		}
	}
	return nil, failure
}

// Serves reports whether a kind exists, given the error of Resolve or of a list.
func Serves(state error) (bool, error) {
	switch {
	case errors.Is(state, ErrAbsent):
		return false, nil
	case errors.Is(state, ErrUnscalable) || apierrors.IsForbidden(state):
		return true, nil
	}
	return state == nil, state
}

// versions lists those of a group, the preferred one first.
func (c *Client) versions(ctx context.Context, group string) ([]string, error) {
	if group == "" {
		return []string{"v1"}, nil
	}
	var served metav1.APIGroup
	if err := c.discovery.RESTClient().Get().AbsPath("/apis", group).Do(ctx).Into(&served); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var versions []string
	for _, version := range served.Versions {
		versions = append(versions, version.Version)
	}
	return versions, nil
}

func (c *Client) resource(ctx context.Context, gvk schema.GroupVersionKind) (name string, scalable bool, err error) {
	served, err := c.discovery.ServerResourcesForGroupVersionWithContext(ctx, gvk.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		served, err = &metav1.APIResourceList{}, nil
	}
	if err != nil {
		return "", false, err
	}
	i := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == gvk.Kind && !strings.Contains(r.Name, "/") })
	if i < 0 {
		return "", false, fmt.Errorf("%s of %s %w", gvk.Kind, gvk.GroupVersion(), ErrAbsent)
	}
	return served.APIResources[i].Name, canScale(served, served.APIResources[i]), nil
}

func canScale(served *metav1.APIResourceList, resource metav1.APIResource) bool {
	return resource.Namespaced && slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Name+"/scale" })
}

// ScalableKinds lists every kind that has a /scale subresource. A group that does not answer is left out.
func (c *Client) ScalableKinds(ctx context.Context) (sets.Set[schema.GroupKind], error) {
	_, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	scalable := sets.New[schema.GroupKind]()
	for _, served := range lists {
		for _, resource := range served.APIResources {
			if canScale(served, resource) {
				scalable.Insert(schema.FromAPIVersionAndKind(served.GroupVersion, resource.Kind).GroupKind())
			}
		}
	}
	return scalable, nil
}
