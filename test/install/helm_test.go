// Package install tests the chart and the plain manifests as an administrator uses them.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tidetable.dev/tidetable/test/controlplane"
)

// namespace is not the default one, so that nothing passes by assuming that.
const namespace = "tides"

var chart = filepath.Join(controlplane.Root, "charts", "tidetable")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tool finds a program in bin/ or among the control plane's, or skips the test.
func tool(t *testing.T, name string) string {
	t.Helper()
	binaries, err := controlplane.Binaries(t.Context())
	must(t, err)
	for _, dir := range []string{filepath.Join(controlplane.Root, "bin"), binaries} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Skipf("%s is neither in bin/ nor in %s; `make test` installs what it can", name, binaries)
	return ""
}

// newCluster starts a control plane without Tidetable's CRDs. Its API server looks for a Service's endpoints
// and finds none, where it would otherwise dial the cluster IP.
func newCluster(t *testing.T, controllers ...string) *controlplane.ControlPlane {
	t.Helper()
	return controlplane.New(t, controlplane.Options{
		Bare: true, Controllers: controllers, APIServerArgs: []string{"--enable-aggregator-routing"}, ControllerManagerArgs: []string{"--kube-api-qps=200"},
	})
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func helm(t *testing.T, c *controlplane.ControlPlane, args ...string) {
	t.Helper()
	_, err := controlplane.Output(c.Command(t.Context(), tool(t, "helm"), append(args, "--namespace", namespace)...))
	must(t, err)
}

func install(t *testing.T, c *controlplane.ControlPlane, chart, values string) {
	t.Helper()
	helm(t, c, "install", "tidetable", chart, "--create-namespace", "--values", file(t, values))
}

func kubectl(t *testing.T, c *controlplane.ControlPlane, args ...string) string {
	t.Helper()
	out, err := c.Kubectl(t.Context(), args...)
	must(t, err)
	return out
}

func template(t *testing.T, values string) (string, error) {
	t.Helper()
	return controlplane.Output(exec.Command(tool(t, "helm"), "template", "tidetable", chart, "--namespace", namespace, "--values", file(t, values)))
}

type manifests []*unstructured.Unstructured

func render(t *testing.T, values string) manifests {
	t.Helper()
	text, err := template(t, values)
	must(t, err)
	objects, err := controlplane.Decode(text)
	must(t, err)
	return objects
}

// all returns the objects of some kinds, and fails on a field that T lacks.
func all[T any](t *testing.T, objects manifests, kinds ...string) []T {
	t.Helper()
	var found []T
	for _, object := range objects {
		if slices.Contains(kinds, object.GetKind()) {
			var typed T
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed, true))
			found = append(found, typed)
		}
	}
	return found
}

func deployment(t *testing.T, objects manifests) appsv1.Deployment {
	t.Helper()
	return all[appsv1.Deployment](t, objects, "Deployment")[0]
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}
