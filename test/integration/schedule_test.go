package integration

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// requestsUntilQuiet returns the operator's requests since the audit log was last read, once it has made none for a second.
func (c cluster) requestsUntilQuiet(audit *controlplane.Audit) (requests []controlplane.Request) {
	c.T.Helper()
	c.Eventually(func() error {
		time.Sleep(time.Second)
		fresh := slices.DeleteFunc(framework.Must(audit.Read())(c.T), func(r controlplane.Request) bool {
			return r.User.Username != c.Operator().Name || r.Object.Resource == "spannerautoscalers" // their controller may still be starting
		})
		if requests = append(requests, fresh...); len(fresh) > 0 {
			return fmt.Errorf("the operator keeps making requests: %+v", fresh)
		}
		return nil
	})
	slices.SortFunc(requests, func(a, b controlplane.Request) int { return a.Received.Compare(b.Received) })
	return requests
}

func TestSchedules(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{Audit: true})

	c.run("both edges cost one request and none lies between", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(10)))
		c.AwaitReady(officeRef)
		c.Await(officeRef, "{.status.next} {.status.nextTime} {.status.targets}", "day starts 2055-03-01T09:00:00Z 1")
		for _, edge := range []struct {
			due      time.Time
			replicas int
			next     string
		}{{hour(9), 10, "day ends"}, {hour(17), 2, "day starts"}} {
			audit := framework.Must(c.OpenAudit())(c.T)
			dueOnServer := time.Now().Add(time.Second)
			c.operator.clock.set(edge.due.Add(-time.Second))
			c.AwaitReplicas("web", edge.replicas)
			c.Await(officeRef, "{.status.next} {.status.rules[0].successes[0]['scheduledTime','values']}",
				fmt.Sprintf("%s %s replicas=%d", edge.next, edge.due.Format(metav1.RFC3339Micro), edge.replicas))
			requests := slices.DeleteFunc(c.requestsUntilQuiet(audit), func(r controlplane.Request) bool { return r.Verb == "watch" })
			if len(requests) > 5 || requests[0].Object.Subresource != "scale" || requests[0].Received.Before(dueOnServer) {
				c.T.Fatalf("want the scale at %v or later, then at most the record, the status and two Events; got %+v", dueOnServer, requests)
			}
		}
		c.Await(officeRef, "{.status.rules[0].nextStart} {.status.rules[0].nextEnd}", "2055-03-02T09:00:00Z 2055-03-02T17:00:00Z")
		framework.Contains(c.T, c.Kubectl("get", "schedules,scheduledtargets"), "day starts", "replicas=10")
		framework.Contains(c.T, c.Kubectl("events"), "to replicas=10")
	})

	c.run("a restart writes nothing", func(c cluster) {
		c.hold(2, 10)
		c.Apply(build.Deployment("api").Replicas(2), build.Schedule("night").Target("Deployment", "api").Rule("night", build.During("20:00-04:00"), build.Replicas(0)))
		c.AwaitReady("Schedule/night")
		audit := framework.Must(c.OpenAudit())(c.T)
		c.requestsUntilQuiet(audit)
		c.operator.restart()
		if writes := slices.DeleteFunc(c.requestsUntilQuiet(audit), func(r controlplane.Request) bool { return !r.Wrote() }); len(writes) > 0 {
			c.T.Errorf("got %+v", writes)
		}
	})

	c.run("created in the middle of a window", func(c cluster) {
		c.at(12)
		c.Apply(web(2))
		c.operator.restart() // so that only the Schedule is news
		c.Apply(office(build.Min(10)))
		c.AwaitReplicas("web", 10)
		c.Await(officeRef, "{.status.activeRules[*]}", "day")
		c.at(17)
		c.AwaitReplicas("web", 2)
	})

	c.run("down for a whole window", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(10)))
		c.AwaitReady(officeRef)
		c.operator.stop()
		version := c.Object(webRef).GetResourceVersion()
		c.at(18)
		c.operator.start()
		c.Await(officeRef, "{.status.nextTime}", "2055-03-02T09:00:00Z")
		c.Stays(webRef, "{.spec.replicas} {.metadata.resourceVersion}", "2 "+version)
	})

	c.run("scaled by hand while down", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(10)))
		c.AwaitReady(officeRef)
		c.operator.stop()
		c.Scale("web", 4)
		c.at(10)
		c.operator.start()
		c.awaitCounts(4, 10)
	})

	c.run("down over the end of a window", func(c cluster) {
		c.hold(2, 0)
		c.operator.stop()
		c.at(18)
		c.operator.start()
		c.AwaitReplicas("web", 2)
	})

	c.run("deleted while down", func(c cluster) {
		c.hold(2, 0)
		c.operator.stop()
		c.Delete(officeRef)
		c.operator.start()
		c.AwaitReplicas("web", 2)
		c.AwaitGone(framework.Record(webRef))
	})

	c.run("suspended", func(c cluster) {
		c.hold(2, 10)
		c.Apply(office(build.Replicas(10)).Suspend())
		c.AwaitReplicas("web", 2)
		c.AwaitCondition(officeRef, "Ready", "True Suspended")
	})

	c.run("a selector follows labels", func(c cluster) {
		c.Apply(web(2), build.Deployment("api").Replicas(3), build.Schedule("all").Select("Deployment").Labelled("app", "web").Default(build.Replicas(0)))
		c.AwaitReplicas("web", 0)
		c.Patch("Deployment/api", `{"metadata":{"labels":{"app":"web"}}}`)
		c.AwaitReplicas("api", 0)
		c.Patch(webRef, `{"metadata":{"labels":{"tidetable.dev/exclude":"true"}}}`)
		c.AwaitReplicas("web", 2)
		c.AwaitGone(framework.Record(webRef))
		c.Await("Schedule/all", "{.status.targets}", "1")
	})

	c.run("two Schedules give one answer", func(c cluster) {
		c.at(12)
		c.Apply(web(2), office(build.Min(5)), schedule("more").Rule("a", build.Always, build.Add(3)).Priority(1))
		c.AwaitReplicas("web", 8)
		c.Await(framework.Record(webRef), "{.spec.present.because[*]}", "Schedule/office/day Schedule/more/a")
		c.Delete(officeRef)
		c.AwaitReplicas("web", 5)
	})

	c.run("a target that comes later", func(c cluster) {
		c.at(12)
		c.Apply(office(build.Replicas(10)))
		c.AwaitCondition(officeRef, "Ready", "False TargetMissing")
		c.Apply(web(2))
		c.AwaitReplicas("web", 10)
		c.AwaitReady(officeRef)
	})

	c.run("edited into an invalid one", func(c cluster) {
		c.hold(2, 10)
		c.Apply(office(build.Replicas(10)).TimeZone("Europe/Berln"))
		c.AwaitCondition(officeRef, "Stalled", "True Invalid: spec.timeZone.*Europe/Berlin")
		c.at(18)
		c.operator.restart()
		c.Apply(override("more", build.Min(20)))
		c.AwaitReplicas("web", 20)
		c.Delete("Override/more")
		c.AwaitReplicas("web", 10)
		c.Stays(webRef, framework.Replicas, "10")
		c.Delete(officeRef)
		c.AwaitReplicas("web", 2)
	})

	c.run("what a broken Schedule left asleep can be woken", func(c cluster) {
		c.hold(2, 0)
		c.Apply(office(build.Replicas(0)).Lead("soon"))
		c.AwaitCondition(officeRef, "Stalled", "True Invalid")
		c.Apply(build.Override("wake", build.Original()).Select().Until(hour(13)))
		c.AwaitReplicas("web", 2)
		c.at(13)
		c.AwaitReplicas("web", 0)
	})

	c.run("one that was never valid is absent", func(c cluster) {
		c.Apply(web(2), schedule("bad").Rule("a", build.During("someday"), build.Min(3)), office(build.Replicas(10)))
		c.AwaitCondition("Schedule/bad", "Ready", "False Invalid")
		c.at(12)
		c.AwaitReplicas("web", 10)
	})

	c.run("a scale that fails", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(10)), build.Deployment("api").Replicas(2), office(build.Replicas(5)).Name("other").Target("Deployment", "api"))
		c.AwaitReady(officeRef)
		allow := c.RefuseScaleAbove("web", 9)
		c.at(9)
		c.AwaitReplicas("api", 5)
		c.AwaitCondition(officeRef, "Ready", "False WriteFailed.*too many")
		c.AwaitMatch(officeRef, "{.status.rules[0].failures[*]['scheduledTime','error']}", "2055-03-01T09:00:00.000000Z .*too many")

		allow()
		c.AwaitReplicas("web", 10)
		c.AwaitReady(officeRef)
		c.at(17)
		c.AwaitReplicas("web", 2)
	})

	c.run("the edge after a failure does not wait for a retry", func(c cluster) {
		c.Apply(web(2), schedule("office").Rule("a", build.During("09:00-10:00"), build.Replicas(10)).Rule("b", build.During("10:00-11:00"), build.Replicas(5)))
		c.AwaitReady(officeRef)
		c.RefuseScaleAbove("web", 9)
		audit := framework.Must(c.OpenAudit())(c.T)
		c.at(9)
		c.AwaitCondition(officeRef, "Ready", "False WriteFailed")
		var tries []time.Time
		var pause time.Duration
		c.Eventually(func() error { // the pauses double, so the next retry is then twice as far off
			for _, r := range framework.Must(audit.Read())(c.T) {
				if r.Object.Namespace == c.Namespace && r.Object.Subresource == "scale" {
					tries = append(tries, r.Received)
				}
			}
			if n := len(tries); n > 1 {
				pause = tries[n-1].Sub(tries[n-2])
			}
			if pause < 5*time.Second {
				return fmt.Errorf("the retries have not slowed down: %v", tries)
			}
			return nil
		})
		c.at(10)
		c.Await(officeRef, "{.status.rules[1].successes[0]['scheduledTime','values']}", "2055-03-01T10:00:00.000000Z replicas=5")
		if late := framework.Read[v1alpha1.Schedule](c.Cluster, officeRef).Status.Rules[1].Successes[0].ActualTime.Sub(hour(10)); late > pause {
			c.T.Errorf("the edge was %s late, as late as a retry", late)
		}
		c.at(11)
		c.AwaitReplicas("web", 2)
	})

	c.run("a pathological Schedule holds up no other", func(c cluster) {
		const targets = 40
		dense := build.Schedule("dense").Select("Deployment").Labelled("tier", "dense").Lead("1h").Linger("1h")
		for i := range 100 {
			dense.Rule(fmt.Sprint("r", i), build.Cron("*/2 * * * *", "1m"), build.Min(i))
		}
		for i := range targets {
			c.Apply(build.Deployment(fmt.Sprint("dense-", i)).Replicas(1).Label("tier", "dense"))
		}
		c.operator.stop() // so that all the work comes at once
		c.Apply(dense, web(2), office(build.Replicas(10)))
		audit := framework.Must(c.OpenAudit())(c.T)
		c.operator.start()
		c.AwaitReady(officeRef)
		c.at(9)
		c.Await(officeRef, "{.status.rules[0].successes[0].values}", "replicas=10")
		for i := range targets {
			c.AwaitReplicas(fmt.Sprint("dense-", i), 99)
		}
		writes := slices.DeleteFunc(framework.Must(audit.Read())(c.T), func(r controlplane.Request) bool { return !r.Wrote() || r.Object.Namespace != c.Namespace })
		ready := slices.IndexFunc(writes, func(r controlplane.Request) bool {
			return r.Object.Name == "office" && r.Object.Subresource == "status"
		})
		if !slices.ContainsFunc(writes[ready:], func(r controlplane.Request) bool { return r.Object.Name != "web" && r.Object.Subresource == "scale" }) {
			c.T.Error("the other Schedule got its status only after every dense target was written")
		}
		c.Delete("Schedule/dense")
		for i := range targets {
			c.AwaitGone(framework.Record(fmt.Sprint("Deployment/dense-", i)))
		}
	})

	c.run("lead linger and ramp", func(c cluster) {
		c.Apply(web(2), office(build.Replicas(6)).Lead("40m").Linger("20m").Ramp())
		c.AwaitReady(officeRef)
		for _, step := range []struct {
			minute   float64
			replicas int
		}{{8*60 + 20, 3}, {8*60 + 30, 4}, {8*60 + 50, 6}, {17*60 + 5, 5}, {17*60 + 20, 2}} {
			c.at(step.minute / 60)
			c.AwaitReplicas("web", step.replicas)
		}
	})

	c.run("the schema refuses what it can", func(c cluster) {
		for want, bad := range map[string]build.Builder{
			"either name or selector":       schedule("bad").Target("Deployment", ""),
			"min is above max":              schedule("bad").Default(build.Min(3), build.Max(2)),
			"cron and duration go together": schedule("bad").Rule("a", build.Cron("@daily", "")),
			"use a ClusterSchedule":         schedule("bad").Select("Deployment").InNamespacesLabelled("env", "dev"),
			"at cannot stand inside except": schedule("bad").Rule("a", build.When(v1alpha1.Span{}, v1alpha1.Span{At: "@daily"})),
		} {
			framework.Refused(c.T, c.TryApply(bad), want)
		}
	})
}
