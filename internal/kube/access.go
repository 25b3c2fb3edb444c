package kube

import (
	"cmp"
	"context"
	"errors"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
)

func writeAccess(kind *object.Kind) *authorizationv1.ResourceAttributes {
	access := &authorizationv1.ResourceAttributes{Verb: "patch", Group: kind.Group, Resource: kind.Resource}
	if kind.UsesScale() {
		access.Subresource = "scale"
	}
	return access
}

// checkAccess returns a Forbidden error if a kind is turned off for the caller.
func (c *Client) checkAccess(ctx context.Context, kind *object.Kind) error {
	access := &authorizationv1.ResourceAttributes{Verb: "list", Group: kind.Group, Resource: kind.Resource}
	if kind.AlwaysReadable && !c.ReadOnly {
		access = writeAccess(kind)
	}
	for _, access.Namespace = range c.WatchedNamespaces() {
		if allowed, err := c.May(ctx, access); err != nil || !allowed && !c.hasLost(ctx, access.Namespace) {
			return cmp.Or(err, forbidden(kind, "the operator may not "+access.Verb+" them"))
		}
	}
	return nil
}

func forbidden(kind *object.Kind, why string) error {
	return apierrors.NewForbidden(schema.GroupResource{Group: kind.Group, Resource: kind.Resource}, "", errors.New(why))
}

// May reports whether the caller may make a request.
func (c *Client) May(ctx context.Context, access *authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: access}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}

// UserMay reports whether a user who is signed in may make a request.
func (c *Client) UserMay(ctx context.Context, user string, groups []string, access *authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, Groups: append([]string{"system:authenticated"}, groups...), ResourceAttributes: access,
	}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}

// Username returns the name under which the API server knows the caller.
func (c *Client) Username(ctx context.Context) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	err := c.Create(ctx, review)
	return review.Status.UserInfo.Username, err
}

// OperatorMayWrite reports whether the service account of the operator in a namespace may write a kind.
func (c *Client) OperatorMayWrite(ctx context.Context, namespace string, kind *object.Kind) (bool, error) {
	groups := []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace}
	return c.UserMay(ctx, "system:serviceaccount:"+namespace+":tidetable", groups, writeAccess(kind))
}
