package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: reindex},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: example.invalid/app}]}}}}`

const completed = `{"status":{"startTime":"2027-01-01T00:00:00Z","completionTime":"2027-01-01T00:00:01Z",
  "conditions":[{"type":"SuccessCriteriaMet","status":"True"},{"type":"Complete","status":"True"}]}}`

func TestOverrides(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{})

	r.run(t, "pending active finished", func(s scene) {
		s.apply(deployment("web", 2), own("Override", "sale", web+`, set: {min: 5}, from: "2055-03-01T09:00:00Z", for: 2h`))
		s.awaitCondition("Override/sale", "Ready", "False Pending")
		s.at(9)
		s.awaitReplicas("web", 5)
		s.awaitCondition("Override/sale", "Ready", "False WaitingForCapacity: 0 of 5 ready")
		s.patchPart("Deployment/web", "status", `{"status":{"replicas":5,"readyReplicas":5}}`)
		s.kubectl("wait", "override/sale", "--for=condition=Ready", "--timeout=3m")
		s.at(11)
		s.awaitReplicas("web", 2)
		s.await("Override/sale", "{.status.phase} {.spec.done} {.status.endTime}", "Finished true 2055-03-01T11:00:00Z")
		s.awaitGone("ScheduledTarget/deployment-web")

		s.at(10) // not even a clock that goes back revives it
		s.stays("Deployment/web", "{.spec.replicas}", "2")
		err := s.Client.Patch(s.t.Context(), s.object("Override/sale"), client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"done":false}}`)))
		if err == nil || !strings.Contains(err.Error(), "stays ended") {
			s.t.Errorf("reviving it gave %v", err)
		}
		s.at(11 + 24)
		s.awaitGone("Override/sale")
	})

	r.run(t, "a restored one does not start again", func(s scene) {
		s.set(time.Now())
		s.apply(deployment("web", 2), own("Override", "hour", web+", set: {min: 5}, for: 1h"))
		s.awaitReplicas("web", 5)
		s.await("Override/hour", "{.spec.from}", s.get("Override/hour", "{.metadata.creationTimestamp}"))
		backup := strings.Trim(s.get("Override/hour", "{.spec}"), "{")
		s.delete("Override/hour")
		s.awaitReplicas("web", 2)
		s.set(time.Now().Add(61 * time.Minute))
		counts := s.follow("Deployment/web", "{.spec.replicas}")
		s.apply(own("Override", "hour", strings.TrimSuffix(backup, "}")))
		s.await("Override/hour", "{.status.phase}", "Finished")
		s.awaitGone("ScheduledTarget/deployment-web")
		counts.were("2")
	})

	r.run(t, "a Job holds capacity", func(s scene) {
		s.apply(deployment("web", 2), job, own("Override", "reindex", web+", set: {min: 20}, whileJob: reindex, ttlAfterFinished: 1h"))
		s.awaitReplicas("web", 20)
		s.at(7)
		s.stays("Deployment/web", "{.spec.replicas}", "20")
		s.patchPart("Job/reindex", "status", completed)
		s.delete("Job/reindex")
		s.awaitReplicas("web", 2)
		s.awaitCondition("Override/reindex", "Finished", "True")
		s.apply(job)
		r.stop()
		r.start(t)
		s.stays("Deployment/web", "{.spec.replicas}", "2")
		s.at(8.1)
		s.awaitGone("Override/reindex")
	})

	r.run(t, "a Job that finished before the start counts as absent", func(s scene) {
		s.apply(deployment("web", 2), job)
		s.patchPart("Job/reindex", "status", completed)
		s.apply(own("Override", "tonight", web+`, set: {min: 20}, whileJob: reindex, from: "2055-03-01T20:00:00Z"`))
		s.awaitCondition("Override/tonight", "Ready", "False Pending")
		s.delete("Job/reindex")
		s.apply(job)
		s.stays("Override/tonight", "{.status.phase}", "Pending")
		s.patchPart("Job/reindex", "status", completed) // an afternoon run, seen to end
		s.stays("Override/tonight", "{.status.phase}", "Pending")
		s.at(20)
		s.awaitReplicas("web", 20)
		s.await("Override/tonight", "{.status.jobAbsentSince}", "2055.*")

		s.delete("Job/reindex")
		s.apply(job)
		s.await("Override/tonight", "{.status.jobAbsentSince}", "")
		s.at(21)
		s.stays("Deployment/web", "{.spec.replicas}", "20")
		s.patchPart("Job/reindex", "status", completed)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "a Job that never comes", func(s scene) {
		s.apply(deployment("web", 2), own("Override", "reindex", web+", set: {min: 20}, whileJob: reindex"))
		s.await("Override/reindex", "{.status.jobAbsentSince}", "2055.*")
		s.awaitReplicas("web", 20)
		s.at(6.2)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "two overlap", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 4"), own("Override", "a", web+", set: {min: 20}"), own("Override", "b", web+", set: {min: 8}"))
		s.awaitReplicas("web", 20)
		s.patch("Override/a", `{"spec":{"done":true}}`)
		s.awaitReplicas("web", 8)
		s.delete("Override/b")
		s.awaitReplicas("web", 4)
	})

	r.run(t, "no other namespace is reached", func(s scene) {
		other := r.scene(s.t, "neighbour")
		other.apply(deployment("web", 2))
		s.apply(deployment("web", 2), own("Override", "all", "target: {kind: Deployment, selector: {}}, set: {replicas: 0}"))
		s.awaitReplicas("web", 0)
		other.stays("Deployment/web", "{.spec.replicas}", "2")
		err := s.Apply(s.t.Context(), own("Override", "wide", "target: {kind: Deployment, selector: {}, namespaceSelector: {}}, set: {replicas: 0}"))
		if err == nil || !strings.Contains(err.Error(), "only its own namespace") {
			s.t.Errorf("a namespaceSelector gave %v", err)
		}
	})
}

func TestCalendars(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{})
	r.run(t, "edits replan and a bad one changes nothing", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), own("Schedule", "office", web+`, rules: [{name: day, when: {during: "09:00-17:00", except: [{calendar: closed}]}, set: {replicas: 10}}]`))
		s.awaitCondition("Schedule/office", "Stalled", "True CalendarMissing")
		s.apply(own("Calendar", "closed", `dates: ["2055-03-02"]`))
		s.awaitReplicas("web", 10)
		s.await("Calendar/closed", "{.status.next[*].date}", "2055-03-02")
		s.awaitCondition("Calendar/closed", "Warning", "True")
		s.apply(own("Calendar", "closed", `dates: ["2055-03-01"]`))
		s.awaitReplicas("web", 2)
		s.apply(own("Calendar", "closed", `holidays: [DE-BY]`))
		s.awaitRecord("web", "replicas=2", "replicas=10")

		const event = "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:a\nDTSTART:20550301T000000Z\nDURATION:P1D\n%sEND:VEVENT\n%s"
		for ics, cause := range map[string]string{
			fmt.Sprintf(event, "", ""):                                     "END:VCALENDAR",
			fmt.Sprintf(event, "RRULE:FREQ=SECONDLY\n", "END:VCALENDAR\n"): "(?i:secondly)",
		} {
			s.apply(own("Calendar", "closed", fmt.Sprintf("ics: %q", ics)))
			s.awaitCondition("Calendar/closed", "Ready", "False Invalid.*"+cause)
		}
		if err := s.Apply(s.t.Context(), own("Calendar", "closed", "ics: "+strings.Repeat("x", 512<<10+1))); err == nil {
			s.t.Error("an oversized calendar was accepted")
		}
		s.awaitCondition("Schedule/office", "Ready", "False CalendarMissing")
		s.at(18)
		s.delete("Calendar/closed")
		s.stays("Deployment/web", "{.spec.replicas}", "10")
		s.apply(own("Calendar", "closed", `holidays: [DE-BY]`))
		s.awaitReplicas("web", 2)
	})
}
