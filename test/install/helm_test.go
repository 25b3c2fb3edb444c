// Package install tests the chart and the plain manifests as an administrator uses them.
package install

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

// namespace is not the default one, so that nothing passes by assuming that.
const namespace = "tides"

var chart = filepath.Join(controlplane.Root, "charts", "tidetable")

// cluster starts without Tidetable's CRDs.
type cluster struct{ *framework.Cluster }

// newCluster has an API server that looks for a Service's endpoints and finds none, where it would otherwise dial the cluster IP.
func newCluster(t *testing.T, controllers ...string) cluster {
	t.Helper()
	return cluster{framework.Start(t, controlplane.Options{
		Bare: true, Controllers: controllers, APIServerArgs: []string{"--enable-aggregator-routing"}, ControllerManagerArgs: []string{"--kube-api-qps=200"},
	})}
}

func (c cluster) install(chart, values string) {
	c.T.Helper()
	c.In(namespace).Exits(0, "helm", "install", "tidetable", chart, "--create-namespace", "--values", framework.TempFile(c.T, values))
}

// upgrade checks Helm's exit code, and returns what it printed.
func (c cluster) upgrade(code int, values string, flags ...string) string {
	c.T.Helper()
	return c.In(namespace).Exits(code, "helm", append([]string{"upgrade", "tidetable", chart, "--values", framework.TempFile(c.T, values)}, flags...)...)
}

func template(t *testing.T, values string) (string, error) {
	t.Helper()
	return controlplane.Output(exec.Command(framework.Program(t, "helm"), "template", "tidetable", chart, "--namespace", namespace, "--values", framework.TempFile(t, values)))
}

type manifests []*unstructured.Unstructured

func render(t *testing.T, values string) manifests {
	t.Helper()
	return framework.Must(controlplane.Decode(framework.Must(template(t, values))(t)))(t)
}

// all returns the objects of some kinds, and fails on a field that T lacks.
func all[T any](t *testing.T, objects manifests, kinds ...string) []T {
	t.Helper()
	var found []T
	for _, object := range objects {
		if slices.Contains(kinds, object.GetKind()) {
			var typed T
			framework.Check(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed, true))
			found = append(found, typed)
		}
	}
	return found
}

func deployment(t *testing.T, objects manifests) appsv1.Deployment {
	t.Helper()
	return all[appsv1.Deployment](t, objects, "Deployment")[0]
}
