package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

var (
	// ErrAbsent means that the API server does not serve a kind.
	ErrAbsent = errors.New("is not installed")
	// ErrUnschedulable means that a kind is served, but cannot be a target.
	ErrUnschedulable = errors.New("cannot be scheduled")
	// ErrUndescribed is the ErrUnschedulable of a kind that the table lacks, or has only in other versions.
	ErrUndescribed = fmt.Errorf("%w without a TargetKind", ErrUnschedulable)
)

// Resolve describes a kind that the API server serves. The version is not the caller's to choose: every
// version shows the same objects, and one tenant's choice must not fail the others.
// Beside ErrUndescribed it returns a kind too, with which objects that were held can be released.
func (c *Client) Resolve(ctx context.Context, table kinds.Table, gk schema.GroupKind) (*object.Kind, error) {
	known := table.Get(gk)
	if known != nil && known.Invalid != nil {
		return nil, fmt.Errorf("%s %w: %w", gk.Kind, ErrUnschedulable, known.Invalid)
	}
	served, err := c.find(ctx, gk, known)
	if err == nil && served.HasScale && (known == nil || known.NewTyped == nil) {
		served.CRD, err = c.crdOf(ctx, served, known != nil)
	}
	switch {
	case err != nil:
		return nil, err
	case known == nil && served.HasScale && !served.ClusterScoped:
		return kinds.Scalable(served.GroupVersionKind, served.Resource, served.CRD), nil
	case known == nil:
		return kinds.Undescribed(served), fmt.Errorf("%s %w, unless it is namespaced and has a /scale subresource", gk.Kind, ErrUndescribed)
	case len(known.Spec.Versions) > 0 && !slices.Contains(known.Spec.Versions, served.Version):
		return kinds.Undescribed(served), fmt.Errorf("%s is served as %s, not as %s, and %w for that", gk.Kind, served.Version, strings.Join(known.Spec.Versions, " or "), ErrUndescribed)
	}
	kind, err := served.Complete(known)
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", gk.Kind, ErrUnschedulable, err)
	}
	return kind, nil
}

// crdOf returns nil for a kind that has no CRD. Few users may read one, and a kind that is described can do without.
func (c *Client) crdOf(ctx context.Context, served kinds.Served, described bool) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	err := c.Get(ctx, client.ObjectKey{Name: served.Resource + "." + served.Group}, crd)
	if apierrors.IsNotFound(err) || described && apierrors.IsForbidden(err) {
		return nil, nil
	}
	return crd, err
}

// find picks the first version that has the kind: of those that its description is for, and then of any other.
// It prefers one with /scale unless the kind is written directly.
func (c *Client) find(ctx context.Context, gk schema.GroupKind, known *object.Kind) (first kinds.Served, err error) {
	versions, err := c.versions(ctx, gk.Group)
	if err != nil {
		return first, err
	}
	if known != nil {
		versions = lo.Union(lo.Filter(known.Spec.Versions, func(v string, _ int) bool { return slices.Contains(versions, v) }), versions)
	}
	for _, version := range versions {
		list, err := c.discovery.ServerResourcesForGroupVersionWithContext(ctx, gk.WithVersion(version).GroupVersion().String())
		if client.IgnoreNotFound(err) != nil {
			return first, err
		}
		served, found := lo.Find(servedIn(list), func(s kinds.Served) bool { return s.Kind == gk.Kind })
		if found && (served.HasScale || known != nil && !known.UsesScale()) {
			return served, nil
		}
		first = cmp.Or(first, served)
	}
	if first.Empty() {
		return first, fmt.Errorf("%s of %s %w", gk.Kind, cmp.Or(gk.Group, "v1"), ErrAbsent)
	}
	return first, nil
}

// Serves reports whether a kind exists, given the error of Resolve or of a list.
func Serves(state error) (bool, error) {
	switch {
	case errors.Is(state, ErrAbsent):
		return false, nil
	case errors.Is(state, ErrUnschedulable) || apierrors.IsForbidden(state):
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

// servedIn returns the kinds of one version that can be listed. The list may be nil.
func servedIn(list *metav1.APIResourceList) []kinds.Served {
	if list == nil {
		return nil
	}
	var all []kinds.Served
	for _, r := range list.APIResources {
		if !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "list") {
			all = append(all, kinds.Served{
				GroupVersionKind: schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind), Resource: r.Name, ClusterScoped: !r.Namespaced,
				HasScale: slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/scale" }),
			})
		}
	}
	return all
}

// ServedKinds returns every kind that can be listed, in a version with /scale if it has one. A group that does not answer is left out.
func (c *Client) ServedKinds(ctx context.Context) (map[schema.GroupKind]kinds.Served, error) {
	_, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	all := map[schema.GroupKind]kinds.Served{}
	for _, list := range lists {
		for _, served := range servedIn(list) {
			if before, listed := all[served.GroupKind()]; !listed || served.HasScale && !before.HasScale {
				all[served.GroupKind()] = served
			}
		}
	}
	return all, nil
}

// Kinds returns the catalogue with the cluster's TargetKinds in it. A cluster without Tidetable's CRDs has none.
func (c *Client) Kinds(ctx context.Context) (kinds.Table, error) {
	var compiled []*object.Kind
	_, err := c.Each(ctx, &v1alpha1.TargetKindList{}, "", func(o client.Object) { compiled = append(compiled, kinds.Compile(o.(*v1alpha1.TargetKind))) })
	if meta.IsNoMatchError(err) {
		err = nil
	}
	return kinds.Builtin.With(compiled...), client.IgnoreNotFound(err)
}
