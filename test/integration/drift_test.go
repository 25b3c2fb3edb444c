package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/jsondiff"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const rolloutRevision = `{.metadata.annotations.deployment\.kubernetes\.io/revision}`

func TestOriginalsAndDrift(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{Controllers: []string{"deployment"}})
	holdWith := func(c cluster, office *build.ScheduleBuilder) {
		c.T.Helper()
		c.at(12)
		c.KubectlOn(web(2), "apply")
		c.Apply(office)
		c.awaitCounts(2, 10)
	}
	hold := func(c cluster) { holdWith(c, office(build.Replicas(10))) }
	endsAt := func(c cluster, original int) {
		c.T.Helper()
		c.at(17)
		c.AwaitReplicas("web", original)
		c.awaitCounts(original, original)
	}

	c.run("kubectl scale while held", func(c cluster) {
		hold(c)
		for _, replicas := range []string{"7", "0"} {
			c.Kubectl("scale", "deployment/web", "--replicas", replicas)
			c.AwaitReplicas("web", 10)
		}
		endsAt(c, 2)
	})

	c.run("kubectl scale while free", func(c cluster) {
		hold(c)
		endsAt(c, 2)
		c.Kubectl("scale", "deployment/web", "--replicas", "10")
		c.awaitCounts(10, 10)
	})

	c.run("kubectl apply while held", func(c cluster) {
		hold(c)
		c.KubectlOn(web(4), "apply")
		c.awaitCounts(4, 10)
		c.AwaitReplicas("web", 10)
		endsAt(c, 4)
	})

	c.run("an exported manifest is no new original", func(c cluster) {
		hold(c)
		c.KubectlOn(web(10).Tag("next"), "apply")
		endsAt(c, 2)
	})

	c.run("kubectl rollout undo while held", func(c cluster) {
		hold(c)
		c.Kubectl("set", "image", "deployment/web", "app=example.invalid/next")
		c.Await(webRef, rolloutRevision, "2")
		c.KubectlOn(web(4).Tag("3"), "apply")
		c.Await(webRef, rolloutRevision, "3")
		c.awaitCounts(4, 10)
		c.Kubectl("rollout", "undo", "deployment/web") // to an annotation that has the original 2
		c.Stays(webRef, framework.Replicas, "10")
		endsAt(c, 4)
	})

	c.run("Keep leaves a value until the answer changes", func(c cluster) {
		holdWith(c, office(build.Replicas(10)).KeepDrift())
		c.Scale("web", 7)
		c.Stays(webRef, framework.Replicas, "7")
		endsAt(c, 2)
	})

	c.run("a writer that keeps fighting", func(c cluster) {
		hold(c)
		for range 5 {
			c.AwaitReplicas("web", 10)
			c.Scale("web", 7)
		}
		c.AwaitCondition(officeRef, "Contested", "True Fighting")
		reverts := 0
		for start := time.Now(); time.Since(start) < 2*time.Second; time.Sleep(20 * time.Millisecond) {
			if c.Get(webRef, framework.Replicas) == "10" {
				reverts++
				c.Scale("web", 7)
			}
		}
		if reverts > 2 {
			c.T.Errorf("%d more reverts: the operator does not back off", reverts)
		}
		endsAt(c, 2)
		c.AwaitReady(officeRef)
	})

	c.run("a writer that keeps removing the annotation", func(c cluster) {
		hold(c)
		c.Eventually(func() error {
			for range 10 {
				c.Patch(webRef, `{"metadata":{"annotations":{%q:null}}}`, v1alpha1.OriginalsAnnotation)
				time.Sleep(20 * time.Millisecond)
			}
			if warning := c.Get(officeRef, `{.status.conditions[?(@.type=="Warning")].message}`); !strings.Contains(warning, "keeps undoing") {
				return fmt.Errorf("the operator does not give way: %q", warning)
			}
			return nil
		})
		c.Stays(webRef, framework.Originals, "")
		endsAt(c, 2)
	})

	c.run("a GitOps owner is a hint until it undoes a value", func(c cluster) {
		const advice = ` GitOpsOwner: kustomize-controller owns /spec/replicas.*ignore: `
		c.Deploy("kustomize-controller", web(2))
		c.Apply(office(build.Replicas(10)))
		c.AwaitCondition(officeRef, "Contested", "False"+advice)
		c.at(9)
		c.AwaitRecord(webRef, "replicas=2", "replicas=10")
		c.AwaitCondition(officeRef, "Contested", "False"+advice)
		c.Deploy("kustomize-controller", web(2))
		c.AwaitCondition(officeRef, "Contested", "True"+advice)
		c.at(17)
		c.AwaitCondition(officeRef, "Contested", "False"+advice)
	})

	c.run("Flux applies beside held bounds with the rule that is advised", func(c cluster) {
		flux := ssa.NewResourceManager(c.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
		apply := func(autoscaler *build.HPABuilder, ignored ...string) error {
			options := ssa.DefaultApplyOptions()
			options.DriftIgnoreRules = []jsondiff.IgnoreRule{{Paths: ignored}}
			_, err := flux.Apply(c.T.Context(), autoscaler.Namespace(c.Namespace).Manifest(), options)
			return err
		}
		c.Check(apply(hpa(3, 8)))
		c.at(12)
		c.Apply(web(3), office(build.Min(10), build.Max(20)))
		c.AwaitCondition(officeRef, "Contested", `False .*paths: \[/spec/minReplicas, /spec/maxReplicas\].*declare both`)
		c.Await(hpaRef, framework.Bounds, "10-20")
		c.Check(apply(hpa(3, 8).Label("release", "2"), "/spec/minReplicas", "/spec/maxReplicas"))
		c.Stays(hpaRef, framework.Bounds+" {.metadata.labels.release}", "10-20 2")

		// With the min left out of Git, Flux's dry run meets the held one.
		c.Check(apply(build.HPA("api").Max(8)))
		c.Apply(build.Schedule("api").Target("HorizontalPodAutoscaler", "api").Default(build.Min(10), build.Max(20)))
		c.Await("HorizontalPodAutoscaler/api", framework.Bounds, "10-20")
		framework.Refused(c.T, apply(build.HPA("api").Max(8).Label("release", "2"), "/spec/maxReplicas"), "maxReplicas")
	})

	c.run("left asleep by another downscaler", func(c cluster) {
		c.Apply(web(0).Annotation("downscaler/original-replicas", "6"), schedule("night").Rule("night", build.During("20:00-08:00"), build.Replicas(0)))
		c.awaitCounts(6, 0)
		c.at(8)
		c.AwaitReplicas("web", 6)
	})

	c.run("what a downscaler saved in a sleep that is over", func(c cluster) {
		c.Apply(web(3).Annotation("downscaler/original-replicas", "10"), office(build.Replicas(0)))
		c.awaitCounts(3, 3)
	})

	c.run("replaced while it has no managedFields", func(c cluster) {
		hold(c)
		c.operator.stop()
		c.Patch(webRef, `{"metadata":{"managedFields":[{}]}}`)
		c.KubectlOn(web(4), "replace")
		c.operator.start()
		c.awaitCounts(4, 10)
		endsAt(c, 4)
	})

	c.run("recreated with a new count", func(c cluster) {
		hold(c)
		c.Delete(webRef)
		c.Apply(web(3))
		c.awaitCounts(3, 10)
		endsAt(c, 3)
	})

	c.run("a deleted record comes back", func(c cluster) {
		hold(c)
		c.Delete(framework.Record(webRef))
		c.awaitCounts(2, 10)
		endsAt(c, 2)
	})

	c.run("restore", func(c cluster) {
		hold(c)
		c.Apply(build.Deployment("api").Replicas(3), build.HPA("api").Min(3).Max(9), build.Schedule("asleep").Target("Deployment", "api").Default(build.Replicas(0)))
		c.AwaitReplicas("api", 0)
		c.operator.stop()
		framework.Contains(c.T, c.Exits(0, "tidetable", "restore", "--dry-run"), "Deployment/web replicas=2")
		framework.Equal(c.T, "the count after a dry run", c.Get(webRef, framework.Replicas), "10")
		c.Exits(0, "tidetable", "restore")
		c.AwaitReplicas("web", 2)
		c.AwaitReplicas("api", 3)
		c.AwaitGone(framework.Record(webRef))
	})
}
