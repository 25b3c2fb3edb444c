package integration

import (
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestOverrides(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	const phase, absentSince = "{.status.phase}", "{.status.jobAbsentSince}"
	job := build.Job("reindex")
	completeJob := func(c cluster) {
		c.PatchStatus("Job/reindex", `{"status":{"startTime":"2027-01-01T00:00:00Z","completionTime":"2027-01-01T00:00:01Z",
			"conditions":[{"type":"SuccessCriteriaMet","status":"True"},{"type":"Complete","status":"True"}]}}`)
	}

	c.run("pending active finished", func(c cluster) {
		c.Apply(web(2), override("sale", build.Min(5)).From(hour(9)).For("2h"))
		c.AwaitCondition("Override/sale", "Ready", "False Pending")
		c.at(9)
		c.AwaitReplicas("web", 5)
		c.AwaitCondition("Override/sale", "Ready", "False WaitingForCapacity: 0 of 5 ready")
		c.PodsReady("web", 5)
		c.Kubectl("wait", "override/sale", "--for=condition=Ready", "--timeout=3m")
		c.at(11)
		c.AwaitReplicas("web", 2)
		c.Await("Override/sale", phase+" {.spec.done} {.status.endTime}", "Finished true 2055-03-01T11:00:00Z")
		c.AwaitGone(framework.Record(webRef))

		c.at(10) // not even a clock that goes back revives it
		c.Stays(webRef, framework.Replicas, "2")
		framework.Refused(c.T, c.TryPatch("Override/sale", `{"spec":{"done":false}}`), "stays ended")
		c.at(11 + 24)
		c.AwaitGone("Override/sale")
	})

	c.run("a restored one does not start again", func(c cluster) {
		c.operator.clock.set(time.Now())
		c.Apply(web(2), override("hour", build.Min(5)).For("1h"))
		c.AwaitReplicas("web", 5)
		c.Await("Override/hour", "{.spec.from}", c.Get("Override/hour", "{.metadata.creationTimestamp}"))
		backup := c.Object("Override/hour")
		c.Delete("Override/hour")
		c.AwaitReplicas("web", 2)
		c.operator.clock.set(time.Now().Add(61 * time.Minute))
		counts := c.Follow(webRef, framework.Replicas)
		c.restore(backup, false)
		c.Await("Override/hour", phase, "Finished")
		c.AwaitGone(framework.Record(webRef))
		counts.Were("2")
	})

	c.run("a Job holds capacity", func(c cluster) {
		c.Apply(web(2), job, override("reindex", build.Min(20)).WhileJob("reindex").TTL("1h"))
		c.AwaitReplicas("web", 20)
		c.at(7)
		c.Stays(webRef, framework.Replicas, "20")
		completeJob(c)
		c.Delete("Job/reindex")
		c.AwaitReplicas("web", 2)
		c.AwaitCondition("Override/reindex", "Finished", "True")
		c.Apply(job)
		c.operator.restart()
		c.Stays(webRef, framework.Replicas, "2")
		c.at(8.1)
		c.AwaitGone("Override/reindex")
	})

	c.run("a Job that finished before the start counts as absent", func(c cluster) {
		c.Apply(web(2), job)
		completeJob(c)
		c.Apply(override("tonight", build.Min(20)).WhileJob("reindex").From(hour(20)))
		c.AwaitCondition("Override/tonight", "Ready", "False Pending")
		c.Delete("Job/reindex")
		c.Apply(job)
		c.Stays("Override/tonight", phase, "Pending")
		completeJob(c) // an afternoon run, seen to end
		c.Stays("Override/tonight", phase, "Pending")
		c.at(20)
		c.AwaitReplicas("web", 20)
		c.AwaitMatch("Override/tonight", absentSince, "2055.*")

		c.Delete("Job/reindex")
		c.Apply(job)
		c.Await("Override/tonight", absentSince, "")
		c.at(21)
		c.Stays(webRef, framework.Replicas, "20")
		completeJob(c)
		c.AwaitReplicas("web", 2)
	})

	c.run("a Job that never comes", func(c cluster) {
		c.Apply(web(2), override("reindex", build.Min(20)).WhileJob("reindex"))
		c.AwaitMatch("Override/reindex", absentSince, "2055.*")
		c.AwaitReplicas("web", 20)
		c.at(6.2)
		c.AwaitReplicas("web", 2)
	})

	c.run("two overlap", func(c cluster) {
		c.at(12)
		c.Apply(web(2), office(build.Replicas(4)), override("a", build.Min(20)), override("b", build.Min(8)))
		c.AwaitReplicas("web", 20)
		c.Patch("Override/a", `{"spec":{"done":true}}`)
		c.AwaitReplicas("web", 8)
		c.Delete("Override/b")
		c.AwaitReplicas("web", 4)
	})

	c.run("no other namespace is reached", func(c cluster) {
		neighbour, all := c.NewNamespace("neighbour"), build.Override("all", build.Replicas(0)).Select("Deployment")
		neighbour.Apply(web(2))
		c.Apply(web(2), all)
		c.AwaitReplicas("web", 0)
		neighbour.Stays(webRef, framework.Replicas, "2")
		framework.Refused(c.T, c.TryApply(all.Name("wide").InNamespacesLabelled("env", "dev")), "only its own namespace")
	})
}

func TestCalendarEditsReplanAndABadOneChangesNothing(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	const ref = "Calendar/closed"
	closed := func() *build.CalendarBuilder { return build.Calendar("closed") }
	c.at(12)
	c.Apply(web(2), schedule("office").Rule("day", build.When(officeHours.Span, v1alpha1.Span{Calendar: "closed"}), build.Replicas(10)))
	c.AwaitCondition(officeRef, "Stalled", "True CalendarMissing")
	c.Apply(closed().Dates("2055-03-02"))
	c.AwaitReplicas("web", 10)
	c.Await(ref, "{.status.next[*].date}", "2055-03-02")
	c.AwaitCondition(ref, "Warning", "True")
	c.Apply(closed().Dates("2055-03-01"))
	c.AwaitReplicas("web", 2)
	c.Apply(closed().Dates("12-25"))
	c.awaitCounts(2, 10)

	const event = "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:a\nDTSTART:20550301T000000Z\nDURATION:P1D\n"
	for rest, cause := range map[string]string{"END:VEVENT\n": "END:VCALENDAR", "RRULE:FREQ=SECONDLY\nEND:VEVENT\nEND:VCALENDAR\n": "(?i:secondly)"} {
		c.Apply(closed().ICS(event + rest))
		c.AwaitCondition(ref, "Ready", "False Invalid.*"+cause)
	}
	framework.Refused(t, c.TryApply(closed().ICS(strings.Repeat("x", 512<<10+1))), "spec.ics")
	c.AwaitCondition(officeRef, "Ready", "False CalendarMissing")
	c.at(18)
	c.Delete(ref)
	c.Stays(webRef, framework.Replicas, "10")
	c.Apply(closed().Dates("12-25"))
	c.AwaitReplicas("web", 2)
}

func TestACalendarIsUnknownPastTheTableOfHolidays(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	const ref = "Calendar/closed"
	expiry := time.Date(2050, time.December, 31, 0, 0, 0, 0, time.UTC).Sub(hour(0)).Hours()
	c.at(expiry - 4)
	c.Apply(web(2), build.Calendar("closed").Holidays("DE-BY"),
		schedule("office").Rule("day", build.When(v1alpha1.Span{During: "08:00-18:00"}, v1alpha1.Span{Calendar: "closed"}), build.Replicas(10)))
	c.AwaitCondition(ref, "Warning", "True.*known only until 2050-12-31")
	c.AwaitCondition(officeRef, "Ready", "True")

	c.at(expiry)
	c.AwaitCondition(ref, "Ready", "False Invalid.*known only for the years to 2050")
	c.AwaitCondition(officeRef, "Ready", "False CalendarMissing")
	c.at(expiry + 24 + 12) // New Year's Day, which an empty Calendar would take for a working day
	c.Stays(webRef, framework.Replicas, "2")
}
