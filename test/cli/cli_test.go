//go:build unix

// Package cli_test runs the binary against a real API server and the operator.
package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

var shared = framework.Shared{
	Options: controlplane.Options{Peers: []controlplane.Peer{controlplane.Karpenter}},
	Prepare: func(ctx context.Context, c *controlplane.ControlPlane) error {
		_, err := c.StartOperator(ctx)
		return err
	},
}

func TestMain(m *testing.M) {
	defer shared.Stop()
	m.Run()
}

// namespace has a Deployment, web, of two replicas.
type namespace struct{ *framework.Cluster }

func newNamespace(t *testing.T, name string) namespace {
	t.Parallel()
	c := shared.Cluster(t).NewNamespace(name)
	c.Apply(build.Deployment("web").Replicas(2))
	return namespace{c}
}

func schedule() *build.ScheduleBuilder { return build.Schedule("web").Target("Deployment", "web") }

// sleep puts the namespace to sleep with a ClusterSchedule.
func (c namespace) sleep() {
	c.T.Helper()
	c.Apply(build.ClusterSchedule(c.Namespace).Select("Deployment").InNamespacesLabelled("kubernetes.io/metadata.name", c.Namespace).
		Rule("asleep", build.Always, build.Replicas(0)))
	c.AwaitReplicas("web", 0)
}

// member returns a user whose only rights are those of a Role.
func (c namespace) member(role *build.RoleBuilder) *controlplane.User {
	c.T.Helper()
	user := framework.Must(c.NewUser(c.Namespace + "-" + role.Obj().Name))(c.T)
	c.Grant(user.Name, role)
	return user
}

func (c namespace) overrider() *controlplane.User {
	return c.member(build.Role("overrider").Allow("get list create patch", "tidetable.dev", "overrides"))
}

// process is a run of the binary. Its stdin stays open until finish.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	stdin io.WriteCloser
	// These are files, which an orphaned command cannot keep Wait waiting on.
	outFile, errFile *os.File
}

func (c namespace) start(user *controlplane.User, args ...string) *process {
	t := c.T
	t.Helper()
	create := func() *os.File {
		file := framework.Must(os.CreateTemp(t.TempDir(), ""))(t)
		t.Cleanup(func() { file.Close() })
		return file
	}
	cmd := user.Command(t.Context(), framework.Program(t, "tidetable"), append([]string{"-n", c.Namespace}, args...)...)
	p := &process{t, cmd, framework.Must(cmd.StdinPipe())(t), create(), create()}
	cmd.Stdout, cmd.Stderr = p.outFile, p.errFile
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from any terminal
	c.Check(cmd.Start())
	return p
}

// run waits for the exit code, checks the output, and returns stdout.
func (c namespace) run(user *controlplane.User, args string, code int, wanted ...string) string {
	c.T.Helper()
	p := c.start(user, strings.Fields(args)...)
	p.exits(code, wanted...)
	return p.stdout()
}

func (p *process) stdout() string { return string(framework.Must(os.ReadFile(p.outFile.Name()))(p.t)) }

func (p *process) output() string {
	return p.stdout() + string(framework.Must(os.ReadFile(p.errFile.Name()))(p.t))
}

func (p *process) lacks(wanted ...string) error {
	said := p.output()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(said), " "), want) {
			return fmt.Errorf("%v did not say %q:\n%s", p.cmd.Args[1:], want, said)
		}
	}
	return nil
}

func (p *process) says(wanted ...string) {
	p.t.Helper()
	controlplane.Eventually(p.t, func() error { return p.lacks(wanted...) })
}

func (p *process) signal(signal syscall.Signal) { framework.Check(p.t, p.cmd.Process.Signal(signal)) }

func (p *process) finish() { p.stdin.Close() }

// exits kills a process that outlasts the test's patience.
func (p *process) exits(code int, wanted ...string) {
	p.t.Helper()
	defer time.AfterFunc(controlplane.Patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	_ = p.cmd.Wait()
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("%v: exit %d, want %d:\n%s", p.cmd.Args[1:], got, code, p.output())
	}
	framework.Check(p.t, p.lacks(wanted...))
}
