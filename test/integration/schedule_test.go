package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

func TestSchedules(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{Audit: true})

	r.run(t, "both edges cost one request and none lies between", func(s scene) {
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitReady("Schedule/office")
		s.await("Schedule/office", "{.status.next} {.status.nextTime} {.status.targets}", "day starts 2055-03-01T09:00:00Z 1")
		for _, edge := range []struct {
			hour     time.Duration
			replicas int
			next     string
		}{{9, 10, "day ends"}, {17, 2, "day starts"}} {
			audit, err := s.OpenAudit()
			s.check(err)
			due := monday.Add(edge.hour * time.Hour)
			s.set(due.Add(-time.Second))
			dueOnServer := due.Add(-time.Duration(s.clock.shift.Load()))
			s.awaitReplicas("web", edge.replicas)
			s.await("Schedule/office", "{.status.next} {.status.rules[0].successes[0]['scheduledTime','values']}",
				fmt.Sprintf("%s %s.000000Z replicas=%d", edge.next, due.Format("2006-01-02T15:04:05"), edge.replicas))
			time.Sleep(time.Second)

			requests := s.operatorRequests(audit)
			if len(requests) > 4 || requests[0].Object.Subresource != "scale" || requests[0].Received.Before(dueOnServer) {
				s.t.Fatalf("want the scale at %v or later, then at most three requests; got %+v", dueOnServer, requests)
			}
		}
		s.await("Schedule/office", "{.status.rules[0].nextStart} {.status.rules[0].nextEnd}", "2055-03-02T09:00:00Z 2055-03-02T17:00:00Z")
		if table := s.kubectl("get", "schedules,scheduledtargets"); !strings.Contains(table, "day starts") || !strings.Contains(table, "replicas=10") {
			s.t.Errorf("kubectl get shows neither what is next nor its values:\n%s", table)
		}
		if events := s.kubectl("events"); !strings.Contains(events, "to replicas=10") {
			s.t.Errorf("no Event tells of the edge:\n%s", events)
		}
	})

	t.Run("a restart writes nothing", func(sub *testing.T) {
		audit, err := r.OpenAudit()
		s := scene{r, sub, "default"}
		s.check(err)
		r.stop()
		r.start(t)
		time.Sleep(3 * time.Second)
		if writes := slices.DeleteFunc(s.operatorRequests(audit), func(r controlplane.Request) bool { return !r.Wrote() }); len(writes) > 0 {
			sub.Errorf("got %+v", writes)
		}
	})

	r.run(t, "created in the middle of a window", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("min: 10"))
		s.awaitReplicas("web", 10)
		s.await("Schedule/office", "{.status.activeRules[0]}", "day")
		s.at(17)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "down for a whole window", func(s scene) {
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitReady("Schedule/office")
		r.stop()
		version := s.get("Deployment/web", "{.metadata.resourceVersion}")
		s.at(18)
		r.start(t)
		s.await("Schedule/office", "{.status.nextTime}", "2055-03-02T09:00:00Z")
		s.stays("Deployment/web", "{.spec.replicas} {.metadata.resourceVersion}", "2 "+version)
	})

	r.run(t, "scaled by hand while down", func(s scene) {
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitReady("Schedule/office")
		r.stop()
		s.scale("web", 4)
		s.at(10)
		r.start(t)
		s.awaitRecord("web", "replicas=4", "replicas=10")
	})

	r.run(t, "down over the end of a window", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 0"))
		s.awaitReplicas("web", 0)
		r.stop()
		s.at(18)
		r.start(t)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "deleted while down", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 0"))
		s.awaitReplicas("web", 0)
		r.stop()
		s.delete("Schedule/office")
		r.start(t)
		s.awaitReplicas("web", 2)
		s.awaitGone("ScheduledTarget/deployment-web")
	})

	r.run(t, "suspended", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitReplicas("web", 10)
		s.apply(office("replicas: 10", "suspend: true"))
		s.awaitReplicas("web", 2)
		s.awaitCondition("Schedule/office", "Ready", "True Suspended")
	})

	r.run(t, "a selector follows labels", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), deployment("api", 3), own("Schedule", "all", "target: {kind: Deployment, selector: {matchLabels: {app: web}}}, default: {replicas: 0}"))
		s.awaitReplicas("web", 0)
		s.patch("Deployment/api", `{"metadata":{"labels":{"app":"web"}}}`)
		s.awaitReplicas("api", 0)
		s.patch("Deployment/web", `{"metadata":{"labels":{"tidetable.dev/exclude":"true"}}}`)
		s.awaitReplicas("web", 2)
		s.awaitGone("ScheduledTarget/deployment-web")
		s.await("Schedule/all", "{.status.targets}", "1")
	})

	r.run(t, "two Schedules give one answer", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("min: 5"), own("Schedule", "more", web+", rules: [{name: a, priority: 1, set: {add: 3}}]"))
		s.awaitReplicas("web", 8)
		s.await("ScheduledTarget/deployment-web", "{.spec.present.because[*]}", "Schedule/office/day Schedule/more/a")
		s.delete("Schedule/office")
		s.awaitReplicas("web", 5)
	})

	r.run(t, "a target that comes later", func(s scene) {
		s.at(12)
		s.apply(office("replicas: 10"))
		s.awaitCondition("Schedule/office", "Ready", "False TargetMissing")
		s.apply(deployment("web", 2))
		s.awaitReplicas("web", 10)
		s.awaitReady("Schedule/office")
	})

	r.run(t, "edited into an invalid one", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitRecord("web", "replicas=2", "replicas=10")
		s.apply(office("replicas: 10", "timeZone: Europe/Berln"))
		s.awaitCondition("Schedule/office", "Stalled", "True Invalid: spec.timeZone.*Europe/Berlin")
		s.at(18)
		r.stop()
		r.start(t)
		s.apply(own("Override", "more", web+", set: {min: 20}"))
		s.awaitReplicas("web", 20)
		s.delete("Override/more")
		s.awaitReplicas("web", 10)
		s.stays("Deployment/web", "{.spec.replicas}", "10")
		s.delete("Schedule/office")
		s.awaitReplicas("web", 2)
	})

	r.run(t, "what a broken Schedule left asleep can be woken", func(s scene) {
		s.at(12)
		s.apply(deployment("web", 2), office("replicas: 0"))
		s.awaitRecord("web", "replicas=2", "replicas=0")
		s.apply(office("replicas: 0", "lead: soon"))
		s.awaitCondition("Schedule/office", "Stalled", "True Invalid")
		s.apply(own("Override", "wake", `target: {selector: {}}, set: {original: true}, until: "2055-03-01T13:00:00Z"`))
		s.awaitReplicas("web", 2)
		s.at(13)
		s.awaitReplicas("web", 0)
	})

	r.run(t, "one that was never valid is absent", func(s scene) {
		s.apply(deployment("web", 2), own("Schedule", "bad", web+`, rules: [{name: a, when: {during: "someday"}, set: {min: 3}}]`), office("replicas: 10"))
		s.awaitCondition("Schedule/bad", "Ready", "False Invalid")
		s.at(12)
		s.awaitReplicas("web", 10)
	})

	r.run(t, "a scale that fails", func(s scene) {
		s.apply(deployment("web", 2), deployment("api", 2), office("replicas: 10"), strings.ReplaceAll(strings.ReplaceAll(office("replicas: 5"), "web", "api"), "office", "other"))
		s.awaitReady("Schedule/office")
		s.refuseScaleAbove(9)
		s.at(9)
		s.awaitReplicas("api", 5)
		s.awaitCondition("Schedule/office", "Ready", "False WriteFailed.*too many")
		s.await("Schedule/office", "{.status.rules[0].failures[*]['scheduledTime','error']}", "2055-03-01T09:00:00.000000Z .*too many")

		s.kubectl("delete", "validatingadmissionpolicybinding", s.namespace)
		s.awaitReplicas("web", 10)
		s.awaitReady("Schedule/office")
		s.at(17)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "the edge after a failure does not wait for a retry", func(s scene) {
		s.apply(deployment("web", 2), own("Schedule", "office", web+`, rules: [{name: a, when: {during: "09:00-10:00"}, set: {replicas: 10}},
			{name: b, when: {during: "10:00-11:00"}, set: {replicas: 5}}]`))
		s.awaitReady("Schedule/office")
		s.refuseScaleAbove(9)
		s.at(9)
		s.awaitCondition("Schedule/office", "Ready", "False WriteFailed")
		s.at(10)
		s.await("Schedule/office", "{.status.rules[1].successes[0]['scheduledTime','values']}", "2055-03-01T10:00:00.000000Z replicas=5")
		s.at(11)
		s.awaitReplicas("web", 2)
	})

	r.run(t, "a pathological Schedule holds up no other", func(s scene) {
		var rules []string
		for i := range 100 {
			rules = append(rules, fmt.Sprintf(`{name: r%d, when: {cron: "*/2 * * * *", duration: 1m}, set: {min: %d}}`, i, i))
		}
		for i := range 40 { // more than there are workers
			s.apply(deployment(fmt.Sprint("dense-", i), 1))
		}
		s.apply(own("Schedule", "dense", "target: {kind: Deployment, selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}, "+
			"lead: 1h, linger: 1h, rules: ["+strings.Join(rules, ",")+"]"), deployment("web", 2), office("replicas: 10"))
		s.awaitReady("Schedule/office")
		s.at(9)
		s.await("Schedule/office", "{.status.rules[0].successes[0].values}", "replicas=10")
		s.awaitReplicas("dense-0", 99)
		s.delete("Schedule/dense")
		for i := range 40 {
			s.awaitGone(fmt.Sprint("ScheduledTarget/deployment-dense-", i))
		}
	})

	r.run(t, "lead linger and ramp", func(s scene) {
		s.apply(deployment("web", 2), office("replicas: 6", "lead: 40m", "linger: 20m", "ramp: true"))
		s.awaitReady("Schedule/office")
		for _, step := range []struct {
			minute   float64
			replicas int
		}{{8*60 + 20, 3}, {8*60 + 30, 4}, {8*60 + 50, 6}, {17*60 + 5, 5}, {17*60 + 20, 2}} {
			s.at(step.minute / 60)
			s.awaitReplicas("web", step.replicas)
		}
	})

	r.run(t, "the schema refuses what it can", func(s scene) {
		for spec, want := range map[string]string{
			"target: {kind: Deployment}":                                            "either name or selector",
			web + ", default: {min: 3, max: 2}":                                     "min is above max",
			web + `, rules: [{name: a, when: {cron: "@daily"}, set: {}}]`:           "cron and duration go together",
			"target: {kind: Deployment, selector: {}, namespaceSelector: {}}":       "use a ClusterSchedule",
			web + `, rules: [{name: a, when: {except: [{at: "@daily"}]}, set: {}}]`: "at cannot stand inside except",
		} {
			if err := s.Apply(s.t.Context(), own("Schedule", "bad", spec)); err == nil || !strings.Contains(err.Error(), want) {
				s.t.Errorf("%s: got %v, want %q", spec, err, want)
			}
		}
	})
}

func (s scene) operatorRequests(audit *controlplane.Audit) []controlplane.Request {
	requests, err := audit.Read()
	s.check(err)
	requests = slices.DeleteFunc(requests, func(r controlplane.Request) bool {
		return !strings.HasSuffix(r.User.Username, ":tidetable") || r.Verb == "watch" ||
			r.Object.Resource == "spannerautoscalers" // their controller may still be starting
	})
	slices.SortFunc(requests, func(a, b controlplane.Request) int { return a.Received.Compare(b.Received) })
	return requests
}

// refuseScaleAbove has the API server refuse large counts for the Deployment web.
func (s scene) refuseScaleAbove(most int) {
	s.apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]},
  validations: [{expression: "request.namespace != '%[1]s' || object.spec.replicas <= %[2]d", message: too many}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`,
		s.namespace, most))
	controlplane.Eventually(s.t, func() error {
		_, err := s.Kubectl(s.t.Context(), "scale", "deployment/web", "--replicas=99", "--dry-run=server", "--namespace", s.namespace)
		if err == nil {
			return fmt.Errorf("the policy is not in force")
		}
		return nil
	})
}
