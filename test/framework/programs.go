package framework

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// Program returns the path of "tidetable", which it builds, or of a program in bin/ or among the control plane's.
// It skips the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	controlplane.SkipIfShort(t)
	if name == "tidetable" {
		return Must(controlplane.Tidetable())(t)
	}
	binaries := Must(controlplane.Binaries(t.Context()))(t)
	for _, dir := range []string{filepath.Join(controlplane.Root, "bin"), binaries} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Skipf("%s is neither in bin/ nor in %s; `make test` installs what it can", name, binaries)
	return ""
}

// Cmd prepares a run of tidetable, kubectl or helm in the namespace.
func (c *Cluster) Cmd(program string, args ...string) *exec.Cmd {
	c.T.Helper()
	return c.Command(c.T.Context(), Program(c.T, program), c.inNamespace(args)...)
}

// inNamespace names no namespace for "default", since kubectl would then refuse manifests of other namespaces.
func (c *Cluster) inNamespace(args []string) []string {
	if c.Namespace == metav1.NamespaceDefault {
		return args
	}
	return slices.Concat([]string{"--namespace=" + c.Namespace}, args)
}

// Exits runs a program, checks its exit code, and returns all that it printed.
func (c *Cluster) Exits(code int, program string, args ...string) string {
	c.T.Helper()
	cmd := c.Cmd(program, args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		c.Check(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		c.T.Fatalf("%s %q: exit %d, want %d:\n%s", program, args, got, code, out)
	}
	return string(out)
}

// Kubectl runs kubectl, and returns its stdout.
func (c *Cluster) Kubectl(args ...string) string {
	c.T.Helper()
	return Must(c.User.Kubectl(c.T.Context(), c.inNamespace(args)...))(c.T)
}

// TryKubectl runs kubectl on some input, and returns all that it printed, the API server's warnings too.
func (c *Cluster) TryKubectl(input string, args ...string) (string, error) {
	return c.KubectlWithInput(c.T.Context(), input, c.inNamespace(args)...)
}

// KubectlOn runs a command of kubectl, such as apply or replace, on an object, and returns all that it printed.
func (c *Cluster) KubectlOn(o build.Builder, args ...string) string {
	c.T.Helper()
	return Must(c.TryKubectl(Text(o), append(args, "--filename=-")...))(c.T)
}

// Deploy is an unforced server-side apply by kubectl. It returns all that kubectl printed.
func (c *Cluster) Deploy(manager string, objects ...build.Builder) string {
	c.T.Helper()
	return Must(c.TryKubectl(Text(objects...), "apply", "--server-side", "--field-manager="+manager, "--filename=-"))(c.T)
}

// Background calls run, such as an operator in this process, until stop is called or the test ends.
func Background(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// RepositoryFile returns the text of a file, given its path from the repository's root.
func RepositoryFile(t testing.TB, path string) string {
	t.Helper()
	return string(Must(os.ReadFile(filepath.Join(controlplane.Root, path)))(t))
}

// TempFile writes a YAML file that lasts as long as the test, and returns its path.
func TempFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
