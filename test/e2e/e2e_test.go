//go:build e2e

// Package e2e_test proves each target against the real controller that reads it.
package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startOperator(t *testing.T, c *controlplane.ControlPlane) *controlplane.Operator {
	t.Helper()
	operator, err := c.StartOperatorWithWebhooks(t.Context())
	must(t, err)
	return operator
}

// schedule applies a Schedule for the Deployment of the same name. Each rule is YAML in flow style.
func schedule(t *testing.T, c *controlplane.ControlPlane, name string, rules ...string) {
	t.Helper()
	must(t, c.Apply(t.Context(), fmt.Sprintf(`
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: %[1]s}
spec:
  target: {kind: Deployment, name: %[1]s}
  rules: [%[2]s]
`, name, strings.Join(rules, ", "))))
}

func unschedule(t *testing.T, c *controlplane.ControlPlane, name string) {
	t.Helper()
	_, err := c.Kubectl(t.Context(), "delete", "schedule", name)
	must(t, err)
}

// What a reading gives in place of a value.
const (
	absent = "absent"
	gone   = "gone"
)

// reading fetches some fields of one object, joined by spaces.
type reading func() (string, error)

// read returns a reading of an object in the namespace "default". A path's keys are separated by ">".
func read(t *testing.T, c *controlplane.ControlPlane, apiVersion, kind, name string, paths ...string) reading {
	return func() (string, error) {
		object := &unstructured.Unstructured{}
		object.SetAPIVersion(apiVersion)
		object.SetKind(kind)
		err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: name}, object)
		if apierrors.IsNotFound(err) {
			return gone, nil
		}
		var values []string
		for _, path := range paths {
			value, found, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ">")...)
			if !found {
				value = absent
			}
			values = append(values, fmt.Sprint(value))
		}
		return strings.Join(values, " "), err
	}
}

func replicas(t *testing.T, c *controlplane.ControlPlane, name string) reading {
	return read(t, c, "apps/v1", "Deployment", name, "spec>replicas")
}

func (r reading) becomes(t *testing.T, want string) {
	t.Helper()
	controlplane.Eventually(t, func() error {
		got, err := r()
		if err == nil && got != want {
			err = fmt.Errorf("got %q, want %q", got, want)
		}
		return err
	})
}
