package integration

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const (
	minute = 1.0 / 60
	dbRef  = "Deployment/db"
)

func (c cluster) awaitCapacity(schedule, pattern string) {
	c.T.Helper()
	c.AwaitCondition(schedule, v1alpha1.ConditionCapacityReady, pattern)
}

func (c cluster) awaitLead(ref, pattern string) {
	c.T.Helper()
	c.AwaitMatch(framework.Record(ref), "{.spec.lead.duration}", pattern)
}

func TestReadiness(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})

	c.run("the status says when capacity is not ready, and when it was", func(c cluster) {
		c.Apply(web(2), hpa(2, 20), office(build.Min(10)))
		c.PodsReady("web", 2)
		c.awaitCapacity(officeRef, "True")
		c.at(9)
		c.awaitCapacity(officeRef, "False NotReady: .*Deployment/web has fewer than 10 ready")
		c.PodsReady("web", 9)
		c.operator.restart()
		c.at(9 + 3*minute)
		c.Stays(officeRef, "{.status.rules[0].successes[0].readyTime}", "")
		c.PodsReady("web", 10)
		c.awaitCapacity(officeRef, "True")
		c.AwaitMatch(officeRef, "{.status.rules[0].successes[0].readyTime}", `2055-03-01T09:03:.*`)
		c.PodsReady("web", 7)
		c.awaitCapacity(officeRef, "False")
		c.closeOffice()
		c.awaitCapacity(officeRef, "True")
		c.AwaitMatch(officeRef, "{.status.rules[0].successes[*].readyTime}", `2055-03-01T09:03:\S*`)
	})

	c.run("an edge is ready once all its targets are", func(c cluster) {
		c.Apply(web(2), build.Deployment("db").Replicas(1), build.Schedule("office").Select("Deployment").Rule("day", officeHours, build.Min(3)))
		c.AwaitReady(officeRef)
		c.at(9)
		c.awaitCapacity(officeRef, "False .*db has fewer than 3 ready; so do other targets")
		c.PodsReady("db", 3)
		c.awaitCapacity(officeRef, "False .*web has fewer than 3 ready$")
		c.Stays(officeRef, "{.status.rules[0].successes[0].readyTime}", "")
		c.at(9 + 5*minute)
		c.PodsReady("web", 3)
		c.AwaitMatch(officeRef, "{.status.rules[0].successes[0].readyTime}", `2055-03-01T09:05:.*`)
	})

	c.run("lead auto learns from a raise", func(c cluster) {
		c.Apply(web(2), office(build.Min(10)).Lead("auto"))
		c.PodsReady("web", 2)
		c.awaitLead(webRef, "5m0s")
		counts := c.Follow(webRef, framework.Replicas)
		c.at(9 - 5*minute)
		c.awaitCounts(2, 10)
		c.awaitCapacity(officeRef, "True")
		c.at(9 - 4*minute)
		c.PodsReady("web", 10)
		c.awaitLead(webRef, "1m[1-5].s")
		c.operator.restart()
		c.Stays(webRef, framework.Replicas, "10")
		c.closeOffice()
		c.awaitCounts(2, 2)
		counts.Were("2", "10", "2")

		record := framework.Read[v1alpha1.ScheduledTarget](c.Cluster, framework.Record(webRef)).Spec
		next := hour(24 + 9).Add(-record.Lead.Duration.Duration)
		if !record.Next.At.Time.Equal(next) {
			c.T.Errorf("the next raise is at %v, want %v", record.Next.At, next)
		}
		explained := c.Exits(0, "tidetable", "explain", "deployment/web", "--zone=UTC", "--at", hour(24).Format(time.RFC3339))
		if !strings.Contains(explained, next.Format("15:04:05")) || !strings.Contains(explained, "auto: 1 raise took up to 1m") {
			c.T.Errorf("explain does not show a raise at %v:\n%s", next, explained)
		}
	})
}

// asleep has a database and its client, which is in the next wave, sleep until 09:00.
func (c cluster) asleep(lead string) {
	c.T.Helper()
	c.Deploy("flux", web(2))
	c.Apply(build.Deployment("db").Replicas(1).Annotation(v1alpha1.WaveAnnotation, "-1"),
		build.Schedule("night").Select("Deployment").Lead(lead).Rule("night", build.During("17:00-09:00"), build.Replicas(0)))
	c.awaitCounts(2, 0)
	c.AwaitRecord(dbRef, "replicas=1", "replicas=0")
}

func (c cluster) awaitWaiting(name, replicas string) {
	c.T.Helper()
	c.AwaitMatch(framework.Record("Deployment/"+name), "{.spec.waitingSince}", ".+")
	c.Stays("Deployment/"+name, framework.Replicas, replicas)
}

func TestWaves(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})

	c.run("a database wakes first and sleeps last across restarts", func(c cluster) {
		c.asleep("")
		c.operator.stop()
		c.at(9.5)
		c.operator.start()
		c.AwaitReplicas("db", 1)
		c.awaitWaiting("web", "0")
		c.awaitCapacity("Schedule/night", "False")
		c.operator.restart()
		c.awaitWaiting("web", "0")
		c.PodsReady("db", 1)
		c.AwaitReplicas("web", 2)
		c.PodsReady("web", 2)
		c.awaitCapacity("Schedule/night", "True Ready")

		c.at(17)
		c.AwaitReplicas("web", 0)
		c.awaitWaiting("db", "1")
		c.awaitCapacity("Schedule/night", "True WaitingForWave: .*db waits")
		c.operator.restart()
		c.awaitWaiting("db", "1")
		c.PodsReady("web", 0)
		c.AwaitRecord(dbRef, "replicas=1", "replicas=0")
		c.awaitCounts(2, 0)
	})

	c.run("a wave that is never ready holds the next for ten minutes", func(c cluster) {
		c.asleep("")
		c.at(9)
		c.awaitWaiting("web", "0")
		c.at(9 + 9*minute)
		c.operator.restart()
		c.awaitWaiting("web", "0")
		c.at(9 + 10.5*minute)
		c.AwaitReplicas("web", 2)
	})

	c.run("wake keeps the order", func(c cluster) {
		c.asleep("")
		c.Apply(build.Override("wake", build.Original()).Select().Until(hour(8)))
		c.AwaitReplicas("db", 1)
		c.awaitWaiting("web", "0")
		counts := c.Follow(webRef, framework.Replicas)
		if said := c.Deploy("flux", web(3)); !strings.Contains(said, "replicas stays at 0 until the lower waves are ready") {
			c.T.Errorf("a deploy was told %q", said)
		}
		c.awaitWaiting("web", "0")
		c.PodsReady("db", 1)
		c.awaitCounts(3, 3)
		counts.Were("0", "3")
	})

	c.run("a release does not wait", func(c cluster) {
		c.asleep("")
		c.Delete("Schedule/night")
		c.AwaitReplicas("web", 2)
	})

	c.run("the leads add up", func(c cluster) {
		c.asleep("auto")
		c.awaitLead(dbRef, "10m0s")
		c.at(9 - 10*minute)
		c.AwaitRecord(dbRef, "replicas=1", "replicas=1")
		c.at(9 - 9*minute)
		c.PodsReady("db", 1)
		c.awaitLead(dbRef, "6m[1-5].s")
		c.Stays(webRef, framework.Replicas, "0")
		c.at(9 - 5*minute)
		c.awaitCounts(2, 2)
		c.at(9 - 3*minute)
		c.PodsReady("web", 2)
		c.awaitLead(webRef, "2m[1-5].s")
		c.awaitLead(dbRef, "3m[2-5].s")
	})
}

func TestWakeGoesThroughThreeWavesAndIsMeasured(t *testing.T) {
	t.Parallel()
	c := framework.Start(t, controlplane.Options{})
	operator := c.StartOperator()
	awaitMetric := func(line string) {
		t.Helper()
		c.Eventually(func() error {
			page, err := controlplane.Fetch(t.Context(), operator.MetricsURL)
			return lo.Ternary(strings.Contains(page, "\n"+line+"\n"), nil, errors.Join(err, errors.New("the metrics lack "+line)))
		})
	}
	c.Apply(build.StatefulSet("db").Replicas(1).Annotation(v1alpha1.WaveAnnotation, "-1"), web(3), hpa(2, 9),
		build.CronJob("report").Suspend(false).Annotation(v1alpha1.WaveAnnotation, "1"), build.Deployment("typo").Replicas(0).Annotation(v1alpha1.WaveAnnotation, "last"),
		build.Schedule("off").Select("StatefulSet", "Deployment", "CronJob").Default(build.Replicas(0), build.SuspendJobs(true)))
	c.AwaitCondition("Schedule/off", v1alpha1.ConditionWarning, `True .*typo has tidetable.dev/wave: "last", which is not a whole number`)
	c.AwaitRecord("StatefulSet/db", "replicas=1", "replicas=0")

	c.Exits(0, "tidetable", "wake", "--for=1h")
	c.Await("StatefulSet/db", framework.Replicas, "1")
	awaitMetric("tidetable_targets_not_ready 2")
	framework.Contains(t, c.Exits(0, "tidetable", "explain", "deployment/web"), "now for StatefulSet/db, of another wave")
	c.Stays(webRef, framework.Replicas, "0")

	c.PatchStatus("StatefulSet/db", `{"status":{"replicas":1,"readyReplicas":1}}`)
	c.AwaitReplicas("web", 2)
	awaitMetric(`tidetable_ready_lateness_seconds_count{kind="StatefulSet"} 1`)
	c.Stays("CronJob/report", framework.Suspend, "true")

	c.PodsReady("web", 2)
	c.Await("CronJob/report", framework.Suspend, "false")
	awaitMetric(`tidetable_ready_lateness_seconds_count{kind="HorizontalPodAutoscaler"} 1`)
	awaitMetric("tidetable_targets_not_ready 0")
}
