package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

func TestOriginalsAndDrift(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{Controllers: []string{"deployment"}})
	hold := func(s scene, more ...string) {
		s.at(12)
		s.kubectlApply(deployment("web", 2))
		s.apply(office("replicas: 10", more...))
		s.awaitRecord("web", "replicas=2", "replicas=10")
	}
	end := func(s scene, original int) {
		s.t.Helper()
		s.at(17)
		s.awaitReplicas("web", original)
		s.awaitRecord("web", "replicas="+strconv.Itoa(original), "replicas="+strconv.Itoa(original))
	}

	r.run(t, "kubectl scale while held", func(s scene) {
		hold(s)
		for _, replicas := range []string{"7", "0"} {
			s.kubectl("scale", "deployment/web", "--replicas", replicas)
			s.awaitReplicas("web", 10)
		}
		end(s, 2)
	})

	r.run(t, "kubectl scale while free", func(s scene) {
		hold(s)
		end(s, 2)
		s.kubectl("scale", "deployment/web", "--replicas", "10")
		s.awaitRecord("web", "replicas=10", "replicas=10")
	})

	r.run(t, "kubectl apply while held", func(s scene) {
		hold(s)
		s.kubectlApply(deployment("web", 4))
		s.awaitRecord("web", "replicas=4", "replicas=10")
		s.awaitReplicas("web", 10)
		end(s, 4)
	})

	r.run(t, "an exported manifest is no new original", func(s scene) {
		hold(s)
		s.kubectlApply(strings.ReplaceAll(deployment("web", 10), "example.invalid/app", "example.invalid/next"))
		end(s, 2)
	})

	r.run(t, "kubectl rollout undo while held", func(s scene) {
		hold(s)
		s.kubectl("set", "image", "deployment/web", "app=example.invalid/next")
		s.await("Deployment/web", `{.metadata.annotations.deployment\.kubernetes\.io/revision}`, "2")
		s.kubectl("rollout", "undo", "deployment/web")
		s.stays("Deployment/web", "{.spec.replicas}", "10")
		end(s, 2)
	})

	r.run(t, "Keep leaves a value until the answer changes", func(s scene) {
		hold(s, "onDrift: Keep")
		s.scale("web", 7)
		s.stays("Deployment/web", "{.spec.replicas}", "7")
		end(s, 2)
	})

	r.run(t, "a writer that keeps fighting", func(s scene) {
		hold(s)
		for range 5 {
			s.awaitReplicas("web", 10)
			s.scale("web", 7)
		}
		s.awaitCondition("Schedule/office", "Contested", "True Fighting")
		rounds := 0
		for start := time.Now(); time.Since(start) < 2*time.Second; time.Sleep(20 * time.Millisecond) {
			if s.get("Deployment/web", "{.spec.replicas}") == "10" {
				rounds++
				s.scale("web", 7)
			}
		}
		if rounds > 2 {
			s.t.Errorf("%d more reverts: the operator does not back off", rounds)
		}
		end(s, 2)
		s.awaitReady("Schedule/office")
	})

	r.run(t, "a writer that keeps removing the annotation", func(s scene) {
		hold(s)
		controlplane.Eventually(s.t, func() error {
			for range 10 {
				s.patch("Deployment/web", `{"metadata":{"annotations":{"tidetable.dev/originals":null}}}`)
				time.Sleep(20 * time.Millisecond)
			}
			if warning := s.get("Schedule/office", `{.status.conditions[?(@.type=="Warning")].message}`); !strings.Contains(warning, "keeps undoing") {
				return fmt.Errorf("the operator does not give way: %q", warning)
			}
			return nil
		})
		s.stays("Deployment/web", annotation, "")
		end(s, 2)
	})

	r.run(t, "a GitOps owner is named before the window", func(s scene) {
		s.kubectlApply(deployment("web", 2), "--server-side", "--field-manager=kustomize-controller")
		s.apply(office("replicas: 10"))
		s.awaitCondition("Schedule/office", "Contested", `True GitOpsOwner: kustomize-controller owns /spec/replicas.*ignore: `)
	})

	r.run(t, "left asleep by another downscaler", func(s scene) {
		s.apply(deployment("web", 0))
		s.patch("Deployment/web", `{"metadata":{"annotations":{"downscaler/original-replicas":"6"}}}`)
		s.apply(own("Schedule", "night", web+`, rules: [{name: night, when: {during: "20:00-08:00"}, set: {replicas: 0}}]`))
		s.awaitRecord("web", "replicas=6", "replicas=0")
		s.at(8)
		s.awaitReplicas("web", 6)
	})

	r.run(t, "what a downscaler saved in a sleep that is over", func(s scene) {
		s.apply(deployment("web", 3))
		s.patch("Deployment/web", `{"metadata":{"annotations":{"downscaler/original-replicas":"10"}}}`)
		s.apply(office("replicas: 0"))
		s.awaitRecord("web", "replicas=3", "replicas=3")
	})

	r.run(t, "replaced while it has no managedFields", func(s scene) {
		hold(s)
		r.stop()
		s.patch("Deployment/web", `{"metadata":{"managedFields":[{}]}}`)
		s.kubectlOn(deployment("web", 4), "replace")
		r.start(t)
		s.awaitRecord("web", "replicas=4", "replicas=10")
		end(s, 4)
	})

	r.run(t, "recreated with a new count", func(s scene) {
		hold(s)
		s.delete("Deployment/web")
		s.apply(deployment("web", 3))
		s.awaitRecord("web", "replicas=3", "replicas=10")
		end(s, 3)
	})

	r.run(t, "a deleted record comes back", func(s scene) {
		hold(s)
		s.delete("ScheduledTarget/deployment-web")
		s.awaitRecord("web", "replicas=2", "replicas=10")
		end(s, 2)
	})

	r.run(t, "restore", func(s scene) {
		hold(s)
		s.apply(deployment("api", 3), hpa("api", "api", 3, 9), own("Schedule", "asleep", "target: {kind: Deployment, name: api}, default: {replicas: 0}"))
		s.awaitReplicas("api", 0)
		r.stop()
		restore := func(args ...string) string {
			code, out := s.tidetable(append(args, "restore", "--namespace", s.namespace)...)
			if code != 0 {
				s.t.Fatalf("exit %d: %s", code, out)
			}
			return out
		}
		if out := restore("--dry-run=true"); !strings.Contains(out, "Deployment/web replicas=2") || s.get("Deployment/web", "{.spec.replicas}") != "10" {
			s.t.Fatalf("a dry run must show the write and not make it:\n%s", out)
		}
		restore()
		s.awaitReplicas("web", 2)
		s.awaitReplicas("api", 3)
		s.awaitGone("ScheduledTarget/deployment-web")
	})
}

// kubectlOn runs kubectl on manifests, and returns all that it printed.
func (s scene) kubectlOn(manifests string, args ...string) string {
	s.t.Helper()
	out, err := s.KubectlWithInput(s.t.Context(), "---\n"+manifests, append(args, "--namespace", s.namespace, "-f", "-")...)
	s.check(err)
	return out
}

func (s scene) kubectlApply(manifests string, flags ...string) string {
	s.t.Helper()
	return s.kubectlOn(manifests, append([]string{"apply"}, flags...)...)
}
