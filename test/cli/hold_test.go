//go:build unix

package cli_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// holdWhile holds web around a shell script.
func (c namespace) holdWhile(user *controlplane.User, flags, script string) *process {
	return c.start(user, append(strings.Fields("hold deploy/web "+flags), "--", "sh", "-c", script)...)
}

func (c namespace) overrides() []v1alpha1.Override {
	var list v1alpha1.OverrideList
	c.Check(c.Client.List(c.T.Context(), &list, client.InNamespace(c.Namespace)))
	return list.Items
}

func TestHoldWaitsRunsAndReleases(t *testing.T) {
	c := newNamespace(t, "batch")
	c.PodsReady("web", 3)
	p := c.holdWhile(c.overrider(), "--min 20", `read word; echo "got $word"; exit 7`)
	fmt.Fprintln(p.stdin, "input")
	c.AwaitReplicas("web", 20)
	p.says("3 of 20 ready")
	framework.Equal(t, "stdout before the capacity is ready", p.stdout(), "")
	c.PodsReady("web", 20)
	p.exits(7, "released override/hold-web-")
	framework.Equal(t, "stdout, which is the command's alone", p.stdout(), "got input\n")
	c.AwaitReplicas("web", 2)
	for _, entry := range c.overrides()[0].ManagedFields {
		framework.Equal(t, "the field manager", entry.Manager, v1alpha1.FieldManager)
	}
}

func TestHoldPassesOnSignals(t *testing.T) {
	c := newNamespace(t, "signals")
	user := c.overrider()

	waiting := c.holdWhile(user, "--min 5", "echo ran")
	waiting.says("0 of 5 ready")
	waiting.signal(syscall.SIGTERM)
	waiting.exits(143, "released")
	c.AwaitReplicas("web", 2)

	c.PodsReady("web", 5)
	trapping := c.holdWhile(user, "--min 5", `trap 'echo caught; exit 3' TERM; echo running; read _`)
	trapping.says("running")
	trapping.signal(syscall.SIGTERM)
	trapping.exits(3, "caught", "released")

	dying := c.holdWhile(user, "--min 5", `echo running; exec cat`)
	dying.says("running")
	dying.signal(syscall.SIGINT)
	dying.exits(130, "released")
	c.AwaitReplicas("web", 2)
}

func TestHoldGivesUp(t *testing.T) {
	c := newNamespace(t, "timeout")
	user := c.overrider()
	c.run(user, "hold deploy/web --min 5 --timeout 2s -- echo ran", 2, "not ready within 2s", "the command was not run", "released")
	c.AwaitReplicas("web", 2)
	c.run(user, "hold scaledobject/web --min 5 -- echo ran", 2, "cannot come up", "not installed", "released")
	c.run(user, "hold deploy/web --min 5 -n default -- echo ran", 2, "forbidden")
	c.run(user, "hold deploy/wbe --min 5 -- echo ran", 1, "check the name", "released")
	c.run(user, "hold deploymnt/web --min 5", 1, "deployment/web")
}

func TestKilledHoldLapses(t *testing.T) {
	const lease = 15 * time.Second
	c := newNamespace(t, "killed")
	c.PodsReady("web", 5)
	p := c.holdWhile(c.overrider(), "--min 5 --lease "+lease.String(), "echo running; exec cat")
	p.says("running")
	time.Sleep(time.Until(c.overrides()[0].CreationTimestamp.Add(lease + 3*time.Second)))
	if spec := c.overrides()[0].Spec; spec.Done || !spec.Until.After(time.Now()) || time.Until(spec.Until.Time) > lease+2*time.Second {
		t.Fatalf("the hold should be renewed, and short: %+v", spec)
	}
	c.AwaitReplicas("web", 5)
	p.signal(syscall.SIGKILL)
	p.exits(-1)
	c.AwaitReplicas("web", 2)
}

func TestForLimitsACommandsHold(t *testing.T) {
	c := newNamespace(t, "limited")
	c.PodsReady("web", 5)
	p := c.holdWhile(c.overrider(), "--min 5 --for 15s --lease 12s", "echo running; exec cat")
	p.says("running", "no longer held")
	c.AwaitReplicas("web", 2)
	p.finish()
	p.exits(0)
}

func TestOverlappingHolds(t *testing.T) {
	c := newNamespace(t, "overlap")
	c.PodsReady("web", 20)
	user := c.overrider()
	large, small := c.holdWhile(user, "--min 20", "echo running; exec cat"), c.holdWhile(user, "--min 10", "echo running; exec cat")
	large.says("running")
	small.says("running")
	c.AwaitReplicas("web", 20)
	large.finish()
	large.exits(0)
	c.AwaitReplicas("web", 10)
	c.Stays("Deployment/web", framework.Replicas, "10")
	c.run(user, "release deploy/web", 1, "it ends with its command")
	small.finish()
	small.exits(0)
	c.AwaitReplicas("web", 2)
}

func TestRelease(t *testing.T) {
	c := newNamespace(t, "release")
	user := c.overrider()
	c.Apply(build.Override("sale", build.Min(4)).Target("Deployment", "web"))
	c.run(user, "hold deploy/web --min 30 --dry-run=server", 0, "min: 30")
	c.run(user, "hold deploy/other --min 3", 0)
	name := strings.TrimSpace(c.run(user, "hold deploy/web --min 9 --for 2h", 0, "held at min=9 for 2h"))
	c.AwaitReplicas("web", 9)

	c.run(user, "release deploy/web --dry-run", 0, name, "would end")
	framework.Equal(t, "what was released", c.run(user, "release deploy/web", 0, "override/sale (min=4) is left"), name+"\n")
	c.AwaitReplicas("web", 4)
	c.run(user, "release override/sale", 0, "1 Override ended")
	c.AwaitReplicas("web", 2)
	c.run(user, "release deploy/web", 0, "nothing to release")
	c.run(user, "release override/absent", 1, "not found")
	c.run(user, "release deploy/other --all", 0, "1 Override ended")
}

func TestWakeUnderAClusterSchedule(t *testing.T) {
	c := newNamespace(t, "wake")
	user := c.overrider()
	c.sleep()

	p := c.start(user, "wake", "--for", "3h", "--wait")
	c.AwaitReplicas("web", 2)
	p.says("0 of 2 ready")
	c.PodsReady("web", 2)
	p.exits(0, "is awake for 3h")
	c.run(user, "release "+p.stdout(), 0)
	c.AwaitReplicas("web", 0)

	c.run(user, "wake --for 10s", 0)
	c.AwaitReplicas("web", 2)
	c.AwaitReplicas("web", 0)
}
