package framework

import (
	"errors"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"

	"tidetable.dev/tidetable/test/framework/build"
)

// AwaitAccess waits until the API server gives these answers for a user. Each is "can" or "cannot", then
// "VERB RESOURCE[.GROUP][/SUBRESOURCE] NAMESPACE[/NAME]", where the namespace may be empty.
func (c *Cluster) AwaitAccess(user string, answers ...string) {
	c.T.Helper()
	c.Eventually(func() (wrong error) {
		for _, answer := range answers {
			words := append(strings.Fields(answer), "")
			request := &authorizationv1.ResourceAttributes{Verb: words[1]}
			request.Resource, request.Subresource, _ = strings.Cut(words[2], "/")
			request.Resource, request.Group, _ = strings.Cut(request.Resource, ".")
			request.Namespace, request.Name, _ = strings.Cut(words[3], "/")
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: request}}
			c.Check(c.Client.Create(c.T.Context(), review))
			if review.Status.Allowed != (words[0] == "can") {
				wrong = errors.Join(wrong, fmt.Errorf("not so: %s %s", user, answer))
			}
		}
		return wrong
	})
}

// Grant gives a user a role, and waits until its last rule is in force.
func (c *Cluster) Grant(user string, role *build.RoleBuilder) {
	c.T.Helper()
	c.Apply(role, role.Binding(user))
	rules := role.Obj().Rules
	last := rules[len(rules)-1]
	resource, subresource, _ := strings.Cut(last.Resources[0], "/")
	c.AwaitAccess(user, fmt.Sprintf("can %s %s.%s/%s %s", last.Verbs[0], resource, last.APIGroups[0], subresource, c.Namespace))
}

// RefuseScaleAbove has the API server answer "too many" to a larger count for a Deployment, until allow is called.
func (c *Cluster) RefuseScaleAbove(deployment string, most int) (allow func()) {
	c.T.Helper()
	name := c.Namespace + "-" + deployment
	c.Apply(YAML(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale], resourceNames: [%s]}]},
  validations: [{expression: "request.namespace != '%s' || object.spec.?replicas.orValue(0) <= %d", message: too many}]}}`, name, deployment, c.Namespace, most)),
		build.Custom("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", name).
			Field("spec.policyName", name).Field("spec.validationActions", []string{"Deny"}))
	c.Eventually(func() error {
		_, err := c.TryKubectl("", "scale", "deployment/"+deployment, fmt.Sprint("--replicas=", most+1), "--dry-run=server")
		if !strings.Contains(fmt.Sprint(err), "too many") {
			return errors.Join(errors.New("the policy is not in force"), err)
		}
		return nil
	})
	return func() { c.Kubectl("delete", "validatingadmissionpolicybinding", name) }
}
