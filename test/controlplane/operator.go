package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// manifests returns config/install.yaml or, for other values, what the chart renders.
func (c *ControlPlane) manifests() ([]byte, error) {
	if c.values == "" {
		return os.ReadFile(filepath.Join(Root, "config", "install.yaml"))
	}
	helm, err := exec.LookPath(filepath.Join(Root, "bin", "helm"))
	if err != nil {
		helm = filepath.Join(c.binaries, "helm")
	}
	cmd := exec.Command(helm, "template", "tidetable", filepath.Join(Root, "charts", "tidetable"), "--namespace="+v1alpha1.DefaultNamespace, "--no-hooks", "--values=-")
	cmd.Stdin = strings.NewReader(c.values)
	rendered, err := Output(cmd)
	return fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n%s", v1alpha1.DefaultNamespace, rendered), err
}

// Shipped returns the shipped objects that have these kinds, in the order of the kinds.
func (c *ControlPlane) Shipped(kinds ...string) ([]*unstructured.Unstructured, error) {
	manifests, err := c.manifests()
	if err != nil {
		return nil, err
	}
	objects, err := Decode(string(manifests))
	rank := func(o *unstructured.Unstructured) int { return slices.Index(kinds, o.GetKind()) }
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return rank(o) < 0 })
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
	return objects, err
}

// OperatorUser returns the operator's service account. The first call installs the namespace, the account, the roles,
// the bindings and the admission policy of config/install.yaml.
func (c *ControlPlane) OperatorUser() (*User, error) { return c.operatorUser() }

func (c *ControlPlane) installShippedRBAC() (*User, error) {
	ctx := context.Background() // the result is shared, so no caller's context may spoil it
	objects, err := c.Shipped("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "Namespace", "ServiceAccount",
		"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
	if err != nil {
		return nil, err
	}
	if err := c.ApplyObjects(ctx, objects...); err != nil {
		return nil, err
	}
	user, err := c.ServiceAccount(ctx, v1alpha1.DefaultNamespace, "tidetable")
	if err != nil {
		return nil, err
	}
	return user, Until(ctx, func() error {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Verb: "list", Group: v1alpha1.GroupVersion.Group, Resource: "schedules"}
		if err := user.Client.Create(ctx, review); err != nil || review.Status.Allowed {
			return err
		}
		return errors.New("the shipped roles do not let the operator list Schedules")
	})
}

// Operator is a running `tidetable run`.
type Operator struct {
	*Process
	// MetricsURL and ReadyURL are its /metrics and /readyz, for Fetch.
	MetricsURL, ReadyURL string
}

// StartOperator runs the checkout's operator under the shipped RBAC, without leader election, and waits until it is ready.
// The arguments come last, so that "--leader-elect=true" or another "--kubeconfig" wins.
func (c *ControlPlane) StartOperator(ctx context.Context, args ...string) (*Operator, error) {
	binary, err := Tidetable()
	if err != nil {
		return nil, err
	}
	operator, err := c.LaunchOperator(binary, args...)
	if err != nil {
		return nil, err
	}
	return operator, operator.AwaitReady(ctx)
}

// LaunchOperator is StartOperator for any build of tidetable, and does not wait.
func (c *ControlPlane) LaunchOperator(binary string, args ...string) (*Operator, error) {
	user, err := c.OperatorUser()
	if err != nil {
		return nil, err
	}
	metrics, probes := FreeAddress(), FreeAddress()
	process, err := c.Run(binary, append([]string{
		"run", "--kubeconfig=" + user.Kubeconfig, "--namespace=" + v1alpha1.DefaultNamespace, "--leader-elect=false",
		"--metrics-bind-address=" + metrics, "--health-probe-bind-address=" + probes,
	}, args...)...)
	if err != nil {
		return nil, err
	}
	return &Operator{Process: process, MetricsURL: "http://" + metrics + "/metrics", ReadyURL: "http://" + probes + "/readyz"}, nil
}

// AwaitReady waits for /readyz.
func (o *Operator) AwaitReady(ctx context.Context) error { return o.AwaitPage(ctx, o.ReadyURL) }
