// Package framework is what the suites that need an API server share: a [Cluster] that fails the test on any error, waits
// and assertions. The package build makes the objects, and controlplane runs the processes. Under -short, a test is skipped
// as soon as it asks for a cluster or a program.
//
// Methods name an object as "Kind/name", or for a kind of the test's own as "Kind.version.group/name". They name its fields
// by a JSONPath template, as kubectl does.
package framework

import (
	"context"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// Cluster is a control plane as one test uses it: as one user, at first the administrator, in one namespace.
type Cluster struct {
	*controlplane.ControlPlane
	*controlplane.User
	T         *testing.T
	Namespace string
}

// Start returns the namespace "default" of a control plane that ends with the test.
func Start(t *testing.T, o controlplane.Options) *Cluster {
	t.Helper()
	plane := controlplane.New(t, o)
	return &Cluster{plane, plane.User, t, metav1.NamespaceDefault}
}

// Shared is a control plane for several tests. The first that asks starts it.
type Shared struct {
	Options controlplane.Options
	// Prepare, if set, runs once after the start.
	Prepare func(context.Context, *controlplane.ControlPlane) error

	once  sync.Once
	plane *controlplane.ControlPlane
	err   error
}

// Cluster returns the namespace "default".
func (s *Shared) Cluster(t *testing.T) *Cluster {
	t.Helper()
	controlplane.SkipIfShort(t)
	s.once.Do(func() {
		if s.plane, s.err = controlplane.Start(t.Context(), s.Options); s.err == nil && s.Prepare != nil {
			s.err = s.Prepare(t.Context(), s.plane)
		}
	})
	Check(t, s.err)
	return &Cluster{s.plane, s.plane.User, t, metav1.NamespaceDefault}
}

// Stop ends the control plane, if any test asked for it.
func (s *Shared) Stop() {
	if s.plane != nil {
		s.plane.Stop()
	}
}

// For returns the cluster for a subtest.
func (c *Cluster) For(t *testing.T) *Cluster { return &Cluster{c.ControlPlane, c.User, t, c.Namespace} }

// In returns another namespace.
func (c *Cluster) In(namespace string) *Cluster {
	return &Cluster{c.ControlPlane, c.User, c.T, namespace}
}

// As returns the cluster as another user has it.
func (c *Cluster) As(user *controlplane.User) *Cluster {
	return &Cluster{c.ControlPlane, user, c.T, c.Namespace}
}

// NewNamespace creates a namespace. If the test fails, it shows Tidetable's objects there.
func (c *Cluster) NewNamespace(name string) *Cluster {
	c.T.Helper()
	c.Apply(build.Namespace(name))
	c.T.Cleanup(func() {
		if c.T.Failed() {
			state, _ := c.User.Kubectl(context.Background(), "get", "schedules,overrides,scheduledtargets", "--output=wide", "--namespace", name)
			c.T.Log(state)
		}
	})
	return c.In(name)
}

// Check ends the test on an error.
func (c *Cluster) Check(err error) {
	c.T.Helper()
	Check(c.T, err)
}

// StartOperator runs the checkout's operator as a process, with its webhooks, as the chart does.
func (c *Cluster) StartOperator(args ...string) *controlplane.Operator {
	c.T.Helper()
	return Must(c.StartOperatorWithWebhooks(c.T.Context(), args...))(c.T)
}

// Operator returns the operator's service account.
func (c *Cluster) Operator() *controlplane.User {
	c.T.Helper()
	return Must(c.OperatorUser())(c.T)
}
