package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/kube"
)

// An open page asks every two seconds, so the answers about its reads are kept for a while. Most namespaces are denied to most viewers.
const keepAllowed, keepDenied = 10 * time.Second, 30 * time.Second

// viewer is whoever has the page open.
type viewer struct {
	name   string
	groups []string
	// isCaller is true for the user whose kubeconfig the server has.
	isCaller bool
}

// right is a verb on one of Tidetable's resources.
type right struct{ verb, resource string }

var toSee, toWake, toChangeWake = right{"list", "scheduledtargets"}, right{"create", "overrides"}, right{"patch", "overrides"}

func (r right) in(namespace, name string) *authorizationv1.ResourceAttributes {
	return &authorizationv1.ResourceAttributes{Verb: r.verb, Group: v1alpha1.GroupVersion.Group, Resource: r.resource, Namespace: namespace, Name: name}
}

// access asks the API server what viewers may do.
type access struct {
	client            *kube.Client
	operatorNamespace string
	answers           *cache.Expiring
}

func newAccess(c *kube.Client, operatorNamespace string) *access {
	return &access{c, operatorNamespace, cache.NewExpiring()}
}

// review asks afresh.
func (a *access) review(ctx context.Context, v viewer, request *authorizationv1.ResourceAttributes) (bool, error) {
	if v.isCaller {
		return a.client.May(ctx, request)
	}
	return a.client.UserMay(ctx, v.name, v.groups, request)
}

func (a *access) reviewedLately(ctx context.Context, v viewer, r right, namespace string) (bool, error) {
	question := fmt.Sprintf("%q %q %q %q", v.name, v.groups, r, namespace)
	if allowed, known := a.answers.Get(question); known {
		return allowed.(bool), nil
	}
	allowed, err := a.review(ctx, v, r.in(namespace, ""))
	if err == nil {
		a.answers.Set(question, allowed, lo.Ternary(allowed, keepAllowed, keepDenied))
	}
	return allowed, err
}

// filter keeps the namespaces in which a viewer has a right. The cluster scope, "", counts as the operator's namespace.
func (a *access) filter(ctx context.Context, v viewer, r right, namespaces []string) ([]string, error) {
	if everywhere, err := a.reviewedLately(ctx, v, r, ""); everywhere || err != nil {
		return lo.Ternary(everywhere, namespaces, nil), err
	}
	return filterAtOnce(ctx, namespaces, func(ctx context.Context, namespace string) (bool, error) {
		return a.reviewedLately(ctx, v, r, cmp.Or(namespace, a.operatorNamespace))
	})
}

func filterAtOnce(ctx context.Context, namespaces []string, keep func(context.Context, string) (bool, error)) ([]string, error) {
	kept := make([]bool, len(namespaces))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kube.Concurrency)
	for i, namespace := range namespaces {
		group.Go(func() (err error) {
			kept[i], err = keep(ctx, namespace)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return lo.Filter(namespaces, func(_ string, i int) bool { return kept[i] }), nil
}

// readableNamespaces returns those that the server itself can follow; none is all.
func readableNamespaces(ctx context.Context, c *kube.Client, o Options) ([]string, error) {
	if _, err := c.RESTMapper().RESTMapping(v1alpha1.GroupVersion.WithKind(v1alpha1.KindPause).GroupKind()); err != nil {
		return nil, err
	}
	readable := func(ctx context.Context, namespace string) (bool, error) {
		needed := []*authorizationv1.ResourceAttributes{{Verb: "watch", Resource: "namespaces", Namespace: namespace, Name: namespace}}
		for _, resource := range []string{"schedules", "overrides", "scheduledtargets", "pauses"} {
			needed = append(needed, right{"watch", resource}.in(namespace, ""))
		}
		for _, request := range needed {
			if allowed, err := c.May(ctx, request); !allowed {
				return false, err
			}
		}
		return true, nil
	}
	candidates := []string{cmp.Or(o.Namespace, o.FallbackNamespace)}
	if o.Namespace == "" {
		if everywhere, err := readable(ctx, ""); everywhere || err != nil {
			return nil, err
		}
		_, err := c.Each(ctx, kube.MetadataList(kube.NamespaceKind), "", func(o client.Object) { candidates = append(candidates, o.GetName()) })
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	namespaces, err := filterAtOnce(ctx, slices.Compact(slices.Sorted(slices.Values(candidates))), readable)
	if err == nil && len(namespaces) == 0 {
		err = errors.New("you may not read Tidetable's objects in " + candidates[0] + "; name a namespace with -n in which you have the role view")
	}
	return namespaces, err
}
