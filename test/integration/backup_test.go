package integration

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

const annotation = `{.metadata.annotations.tidetable\.dev/originals}`

// sleep holds the Deployment web, of three, at zero until 17:00.
func (s scene) sleep() {
	s.t.Helper()
	s.at(12)
	s.apply(deployment("web", 3), office("replicas: 0"))
	s.awaitRecord("web", "replicas=3", "replicas=0")
}

func (s scene) fetch(ref string) *unstructured.Unstructured {
	s.t.Helper()
	o := s.object(ref)
	s.check(s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(o), o))
	return o
}

// awaitNoTrace waits until an object carries nothing of Tidetable's.
func (s scene) awaitNoTrace(ref string) {
	s.t.Helper()
	controlplane.Eventually(s.t, func() error {
		if metadata := s.get(ref, "{.metadata.annotations} {.metadata.managedFields}"); strings.Contains(metadata, "tidetable") {
			return fmt.Errorf("%s is left with %s", ref, metadata)
		}
		return nil
	})
}

func TestABackupInAnyOrder(t *testing.T) {
	t.Parallel()
	r := newRigWithWebhook(t, controlplane.Options{})
	refs := map[rune][]string{
		'W': {"Deployment/api", "Deployment/web", "HorizontalPodAutoscaler/api", "CronJob/report"},
		'R': {"ScheduledTarget/deployment-api", "ScheduledTarget/deployment-web", "ScheduledTarget/cronjob-report"},
		'S': {"Schedule/office", "Schedule/floor"},
	}
	for i, order := range []string{"WRS", "WSR", "RWS", "RSW", "SWR", "SRW"} { // workloads, records and Schedules
		r.run(t, order, func(s scene) {
			s.at(12)
			s.apply(deployment("web", 3), deployment("api", 2), hpa("api", "api", 2, 8), cronJob("report", ""),
				own("Schedule", "floor", `target: {kind: Deployment, name: api}, rules: [{name: day, priority: 1, when: {during: "09:00-17:00"}, set: {min: 10, max: 20}}]`),
				own("Schedule", "office", `target: {kinds: [Deployment, CronJob], selector: {}},
					rules: [{name: day, when: {during: "09:00-17:00"}, set: {replicas: 0, suspendJobs: true}}]`))
			held := func() {
				s.t.Helper()
				s.awaitRecord("web", "replicas=3", "replicas=0")
				s.awaitRecord("api", "min=2 max=8", "min=10 max=20")
				s.await("ScheduledTarget/cronjob-report", "{.spec.original}, {.spec.present.values}", "suspendJobs=false, suspendJobs=true")
			}
			held()
			r.stop()
			var backup []*unstructured.Unstructured
			for _, kind := range order {
				for _, ref := range refs[kind] {
					backup = append(backup, s.fetch(ref))
					s.delete(ref)
				}
			}
			r.start(t)
			for _, o := range backup {
				s.restore(o, i%2 == 0)
				time.Sleep(100 * time.Millisecond) // the operator acts on each half-restored state
			}
			held()
			s.at(17)
			s.awaitReplicas("web", 3)
			s.await("HorizontalPodAutoscaler/api", bounds, "2-8")
			s.await("CronJob/report", "{.spec.suspend}", "false")
		})
	}
}

// tidetable runs a command as the administrator, and returns its exit code and all that it printed.
func (s scene) tidetable(args ...string) (int, string) {
	s.t.Helper()
	binary, err := controlplane.Tidetable()
	s.check(err)
	cmd := s.Command(s.t.Context(), binary, args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.check(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestLostRecords(t *testing.T) {
	t.Parallel()
	r := newRigWithWebhook(t, controlplane.Options{Peers: []controlplane.Peer{controlplane.Karpenter}})
	deleteCRDs := func(s scene) {
		s.kubectl("delete", "-f", filepath.Join(controlplane.Root, "config", "crd"))
		s.t.Cleanup(func() { s.check(s.InstallCRDFiles(t.Context(), filepath.Join(controlplane.Root, "config", "crd"))) })
	}

	r.run(t, "the annotation is for people to read", func(s scene) {
		s.sleep()
		const want = `{"object":"Deployment/web","fields":{"replicas":{"original":3,"held":[0]}}}`
		s.mustSay(s.get("Deployment/web", annotation), want)
		s.mustSay(s.readFile("../../docs/originals.md"), want)
		s.delete("Schedule/office")
		s.awaitReplicas("web", 3)
		s.awaitNoTrace("Deployment/web")
	})

	r.run(t, "deleted while the operator is down", func(s scene) {
		s.sleep()
		r.stop()
		s.delete("ScheduledTarget/deployment-web")
		r.start(t)
		s.awaitRecord("web", "replicas=3", "replicas=0")
		s.at(17)
		s.awaitReplicas("web", 3)
	})

	r.run(t, "deleted with its Schedule while the operator is down", func(s scene) {
		s.sleep()
		r.stop()
		s.delete("ScheduledTarget/deployment-web")
		s.delete("Schedule/office")
		r.start(t)
		s.awaitReplicas("web", 3)
		s.awaitNoTrace("Deployment/web")
	})

	r.run(t, "restore beside an operator that holds no Lease", func(s scene) {
		s.sleep()
		if code, out := s.tidetable("restore", "--namespace", s.namespace); code != 2 || !strings.Contains(out, s.namespace+"/Deployment/web is still held") {
			s.t.Errorf("exit %d: %s", code, out)
		}
		s.at(17)
		s.awaitReplicas("web", 3)
	})

	r.run(t, "the CRDs go under a running operator", func(s scene) {
		s.sleep()
		deleteCRDs(s)
		s.awaitReplicas("web", 3)
		s.awaitNoTrace("Deployment/web")
		r.stop()
	})

	r.start(t)
	r.run(t, "restore needs nothing but the objects", func(s scene) {
		s.sleep()
		s.apply(fmt.Sprintf(pool, "general"), own("ClusterSchedule", "pool", "target: {kind: NodePool, name: general}, default: {limits: {cpu: 0, memory: 0}, disruption: [{nodes: 0}]}"))
		s.await("NodePool/general", "{.spec.limits.cpu}", "0")
		r.stop()
		deleteCRDs(s)
		if code, out := s.tidetable("restore", "--operator-namespace=gone"); code != 0 || !strings.Contains(out, "Targets restored: 2") {
			s.t.Errorf("exit %d: %s", code, out)
		}
		s.awaitReplicas("web", 3)
		s.await("NodePool/general", "{.spec.limits} {.spec.disruption.budgets[*].nodes}", `{"cpu":100} 20% 1`)
		s.awaitNoTrace("Deployment/web")
		s.awaitNoTrace("NodePool/general")
	})

	r.start(t)
	r.run(t, "a forged annotation names only scheduled fields", func(s scene) {
		const forged = `{"object":"CronJob/report","fields":{"schedule":{"original":"@hourly","held":["* * * * *"]},"suspend":{"original":"no","held":[true]}}}`
		s.apply(strings.Replace(cronJob("report", "suspend: true,"), "name: report", fmt.Sprintf("name: report, annotations: {%s: '%s'}", v1alpha1.OriginalsAnnotation, forged), 1))
		s.awaitNoTrace("CronJob/report")
		s.stays("CronJob/report", "{.spec.schedule} {.spec.suspend}", "* * * * * true")
	})
}
