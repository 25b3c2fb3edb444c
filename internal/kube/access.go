package kube

import (
	"context"
	"errors"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/engine/object"
)

// operatorRoles are the ClusterRoles through which the chart lets the operator write kinds.
var operatorRoles = sets.New("tidetable", "tidetable-custom-targets")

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
	if kind.AlwaysReadable {
		access = writeAccess(kind)
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: access}}
	if err := c.Create(ctx, review); err != nil || review.Status.Allowed {
		return err
	}
	return apierrors.NewForbidden(schema.GroupResource{Group: kind.Group, Resource: kind.Resource}, "", errors.New("the operator may not "+access.Verb+" them"))
}

// OperatorMayWrite reports whether the service account of the operator in a namespace may write a kind.
func (c *Client) OperatorMayWrite(ctx context.Context, namespace string, kind *object.Kind) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:" + namespace + ":tidetable", ResourceAttributes: writeAccess(kind),
		Groups: []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + namespace},
	}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}
