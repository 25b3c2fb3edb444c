package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func pause(kind string, until time.Time) build.Builder {
	return build.Custom(v1alpha1.GroupVersion.String(), kind, "pause").Field("spec.reason", "outage").Field("spec.until", until.Format(time.RFC3339))
}

// awaitDescription waits until `kubectl describe` says all of some things.
func (c cluster) awaitDescription(ref string, wanted ...string) {
	c.T.Helper()
	c.Eventually(func() error {
		got := c.Kubectl("describe", ref)
		if missing, found := lo.Find(wanted, func(want string) bool { return !strings.Contains(got, want) }); found {
			return fmt.Errorf("%q is missing from %s", missing, got)
		}
		return nil
	})
}

func TestPause(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})
	c.run("it holds through an edge, a deploy and a restart, and lapses", func(c cluster) {
		c.Apply(build.CronJob("report"), build.Schedule("jobs").Target("CronJob", "report").Rule("evening", build.During("18:00-22:00"), build.SuspendJobs(true)))
		c.hold(2, 10)
		counts, jobs := c.Follow(webRef, framework.Replicas), c.Follow("CronJob/report", framework.Suspend)
		c.Apply(pause(v1alpha1.KindPause, hour(20)))
		c.AwaitCondition(officeRef, v1alpha1.ConditionPaused, "True Paused: .*for 1 target .Pause/pause, until 2055-03-01T20:00:00Z: outage")
		c.AwaitCondition("Schedule/jobs", v1alpha1.ConditionReady, "True Paused")
		c.at(19)
		c.operator.restart()
		c.Await(officeRef, "{.status.next}", "day starts")
		framework.Contains(c.T, c.Deploy("controlplane", web(3)), "replicas stays at 10 while Tidetable is paused", "3 is the original")
		c.Await(framework.Record(webRef), "{.spec.original}", "replicas=3")
		c.Apply(override("more", build.Min(20)))
		c.AwaitCondition("Override/more", v1alpha1.ConditionStalled, "True Paused")
		c.Delete("Override/more")
		c.Scale("web", 30)
		c.operator.restart()
		c.Stays(webRef, framework.Replicas, "30")
		framework.Contains(c.T, c.Deploy("controlplane", web(4).Tag("hotfix")), "replicas stays at 30")
		c.operator.restart()
		jobs.Were("false")

		c.at(20)
		c.AwaitReplicas("web", 4)
		c.Await("CronJob/report", framework.Suspend, "true")
		c.AwaitCondition(officeRef, v1alpha1.ConditionReady, "True Scheduled")
		counts.Were("10", "30", "4")
	})
	c.run("a deploy moves what was free when it began", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(0)))
		c.awaitCounts(2, 2)
		c.Apply(pause(v1alpha1.KindClusterPause, hour(99)))
		c.AwaitCondition(officeRef, v1alpha1.ConditionPaused, "True")
		c.at(12)
		for _, deployed := range []*build.DeploymentBuilder{web(2).Tag("a"), web(2).Tag("b"), web(4)} {
			c.Deploy("controlplane", deployed)
		}
		c.Stays(webRef, framework.Replicas, "4")
		c.Delete("ClusterPause/pause")
		c.awaitCounts(4, 0)
	})
	c.run("a person's edit takes effect, and a deploy's does not", func(c cluster) {
		c.at(12)
		c.Apply(web(2), hpa(2, 20), office(build.Min(10)))
		c.Await(hpaRef, framework.Bounds, "10-20")
		c.Apply(pause(v1alpha1.KindPause, hour(99)))
		c.AwaitCondition(officeRef, v1alpha1.ConditionPaused, "True")
		c.Deploy("controlplane", hpa(3, 8))
		c.Stays(hpaRef, framework.Bounds, "10-20")
		c.Kubectl("patch", hpaRef, "--patch", `{"spec":{"minReplicas":30,"maxReplicas":40}}`)
		c.Stays(hpaRef, framework.Bounds, "30-40")
	})
	c.run("another namespace's changes nothing", func(c cluster) {
		c.In("default").Apply(pause(v1alpha1.KindPause, hour(99)))
		c.hold(2, 10)
	})
}

func TestEvents(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	c.run("a workload is told of a write, and who was reverted", func(c cluster) {
		c.hold(2, 10)
		c.awaitDescription(webRef, "Scaled", "Deployment/web from replicas=2 to replicas=10 (Schedule/office/day)")
		c.Scale("web", 7)
		c.awaitDescription(webRef, "Reverted", "A write through /scale, such as kubectl scale, changed", "to replicas=7; it is back at replicas=10")
		c.Deploy("some-pipeline", web(4))
		c.awaitDescription(webRef, "The field manager some-pipeline changed")
		c.awaitDescription(officeRef, "The field manager some-pipeline changed", "Set "+c.Namespace+"/Deployment/web from")
	})
	c.run("a large edge keeps within three requests for each target", func(c cluster) {
		const shared, own = 110, 10
		for i := range shared + own {
			name := fmt.Sprint("app-", i)
			if c.Apply(build.Deployment(name).Replicas(1).Label("shared", fmt.Sprint(i < shared))); i >= shared {
				c.Apply(build.Schedule(name).Target("Deployment", name).Rule("day", officeHours, build.Replicas(0)))
				c.AwaitReady("Schedule/" + name)
			}
		}
		c.Apply(build.ClusterSchedule("all").Select("Deployment").Labelled("shared", "true").
			InNamespacesLabelled(corev1.LabelMetadataName, c.Namespace).Rule("day", officeHours, build.Replicas(0)))
		c.AwaitReady("ClusterSchedule/all")
		c.at(9)
		c.awaitDescription("ClusterSchedule/all", " targets: "+c.Namespace+"/Deployment/app-", " more")
		c.Eventually(func() error {
			var events corev1.EventList
			c.Check(c.Client.List(c.T.Context(), &events, client.InNamespace(c.Namespace)))
			// The first of the others may be told before it is known that the edge is large.
			if n := lo.CountBy(events.Items, func(e corev1.Event) bool { return e.InvolvedObject.Kind == "Deployment" }); n < shared || n >= shared+own {
				return fmt.Errorf("there are %d Events, want one for each of the %d targets that share a status", n, shared)
			}
			return nil
		})
		framework.Equal(c.T, "the Events in default", c.In("default").Kubectl("get", "events", "--field-selector=reportingComponent=tidetable", "-o", "name"), "")
	})
}
