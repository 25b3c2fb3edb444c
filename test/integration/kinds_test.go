package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

const fleetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: fleets.example.com}, spec: {
  group: example.com, scope: Namespaced, names: {plural: fleets, kind: Fleet},
  versions: [{name: v1, served: true, storage: true,
    subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}},
    schema: {openAPIV3Schema: {type: object, properties: {
      spec: {type: object, properties: {size: {type: integer}}}, status: {type: object, properties: {size: {type: integer}}}}}}}]}}`

const fleetRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: fleets, labels: {tidetable.dev/aggregate-to-operator: "true"}},
  rules: [{apiGroups: [example.com], resources: [fleets], verbs: [get, list, watch]}, {apiGroups: [example.com], resources: [fleets/scale], verbs: [patch]}]}`

// scalable is the CRD of a kind like Fleet, with further versions, and a role that lets the operator scale and annotate it.
func scalable(group, kind, versions string) string {
	plural := strings.ToLower(kind) + "s"
	return strings.NewReplacer("example.com", group, "fleets", plural, "Fleet", kind, "versions: [", "versions: ["+versions, "watch]", "watch, patch]").
		Replace(fleetCRD + "\n---\n" + fleetRole)
}

const pool = `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {
  template: {spec: {nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}, requirements: []}},
  limits: {cpu: 100}, disruption: {consolidateAfter: 0s, budgets: [{nodes: "20%%"}, {nodes: "1", schedule: "@daily", duration: 10m}]}}}`

func TestKinds(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{Controllers: []string{"clusterrole-aggregation"}})

	r.run(t, "a StatefulSet", func(s scene) {
		s.at(12)
		s.apply(strings.Replace(deployment("web", 2), "Deployment", "StatefulSet", 1), strings.Replace(office("replicas: 0"), "Deployment", "StatefulSet", 1))
		s.await("StatefulSet/web", "{.spec.replicas}", "0")
		s.at(17)
		s.await("StatefulSet/web", "{.spec.replicas}", "2")
	})

	r.run(t, "a kind of your own", func(s scene) {
		s.at(12)
		s.apply(own("Schedule", "fleets", `target: {apiVersion: example.com/v1, kind: Fleet, selector: {}}, rules: [{name: a, when: {during: "09:00-17:00"}, set: {replicas: 0}}]`))
		s.awaitCondition("Schedule/fleets", "Stalled", "True KindNotInstalled")
		s.apply(fleetCRD)
		s.awaitCondition("Schedule/fleets", "Stalled", "True KindForbidden")
		s.apply(deployment("web", 2), office("replicas: 10"))
		s.awaitReplicas("web", 10) // it stalls no other
		s.apply("{apiVersion: example.com/v1, kind: Fleet, metadata: {name: a}, spec: {size: 4}}", fleetRole)
		s.await("Fleet/a", "{.spec.size}", "0")
		s.awaitCondition("Schedule/fleets", "Warning", "True .*Fleet/a cannot be annotated.*customTargets") // the role has only /scale
		s.at(17)
		s.await("Fleet/a", "{.spec.size}", "4")

		s.apply("{apiVersion: example.com/v1, kind: Fleet, metadata: {name: unset}, spec: {}}")
		s.awaitCondition("Schedule/fleets", "Ready", "False Obstructed.*gives no count")
	})

	r.run(t, "a version without scale blocks nobody", func(s scene) {
		s.at(12)
		s.apply(scalable("ships.example.org", "Ship", "{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}},"))
		s.kubectl("wait", "--for=condition=Established", "crd", "--all")
		ships := func(version string) string {
			return own("Schedule", "ships", "target: {apiVersion: ships.example.org/"+version+", kind: Ship, selector: {}}, default: {replicas: 0}")
		}
		tenant := r.scene(s.t, "another-tenant")
		tenant.apply(ships("v2"))
		tenant.await("Schedule/ships", "{.status.observedGeneration}", "1")
		s.apply("{apiVersion: ships.example.org/v1, kind: Ship, metadata: {name: a}, spec: {size: 4}}", ships("v1"))
		s.await("Ship/a", "{.spec.size}", "0")
		r.stop()
		s.delete("Schedule/ships")
		r.start(t)
		s.await("Ship/a", "{.spec.size}", "4")
		s.awaitNoTrace("Ship/a")
	})

	r.run(t, "a known name in a list is the group's kind if it has one", func(s scene) {
		s.at(12)
		s.apply(scalable("sets.example.org", "StatefulSet", ""))
		s.kubectl("wait", "--for=condition=Established", "crd", "--all")
		s.apply(statefulSet("Retain"), deployment("web", 2), "{apiVersion: sets.example.org/v1, kind: StatefulSet, metadata: {name: web}, spec: {size: 4}}")
		builtIn := s.follow("StatefulSet/web", count)
		s.apply(own("Schedule", "sets", "target: {apiVersion: sets.example.org/v1, kinds: [StatefulSet, Deployment], selector: {}}, default: {replicas: 0}"),
			own("Schedule", "absent", "target: {apiVersion: apps.kruise.io/v1beta1, kinds: [StatefulSet, CloneSet], selector: {}}, default: {replicas: 0}"))
		s.awaitReady("Schedule/sets")
		s.awaitCondition("Schedule/absent", "Stalled", "True KindNotInstalled")
		s.awaitReplicas("web", 0)
		asleep := s.follow("Deployment/web", count)
		r.stop()
		r.start(t)
		s.stays("Schedule/sets", "{.status.targets}", "2")
		if size := s.kubectl("get", "statefulsets.sets.example.org/web", "--output=jsonpath={.spec.size}"); size != "0" {
			s.t.Errorf("the group's own StatefulSet is at %s", size)
		}
		builtIn.were("3")
		asleep.were("0")
		_, out := s.tidetable("plan", "--namespace", s.namespace, "--output=json")
		if strings.Count(out, `"kind": "StatefulSet"`) != 1 {
			s.t.Errorf("the plan is not for one StatefulSet:\n%s", out)
		}
	})

	r.run(t, "a kind that cannot scale is never watched", func(s scene) {
		s.apply(own("Schedule", "secrets", "target: {apiVersion: v1, kind: Secret, selector: {}}, default: {replicas: 0}"))
		s.awaitCondition("Schedule/secrets", "Stalled", "True KindUnavailable.*/scale")
	})

	const budgets, theirs = "{.spec.disruption.budgets}", `\[{"nodes":"20%"},{"duration":"10m","nodes":"1","schedule":"@daily"}`
	r.run(t, "a NodePool", func(s scene) {
		s.apply(own("ClusterSchedule", "freeze", `target: {kind: NodePool, name: general}, timeZone: Europe/Berlin,
			rules: [{name: day, when: {during: "Mon-Fri 10:00-18:00"}, set: {disruption: [{nodes: 0}], limits: {cpu: 400, memory: 1Ti}}}]`))
		s.awaitCondition("ClusterSchedule/freeze", "Stalled", "True KindNotInstalled")
		s.check(s.InstallCRDs(s.t.Context(), controlplane.Karpenter))
		s.apply(fmt.Sprintf(pool, "general"))
		s.await("NodePool/general", budgets, theirs+`,{"duration":"8h0m0s","nodes":"0","schedule":"0 9 1,2,3,4,5,8,.*`)
		s.await("ClusterSchedule/freeze", "{.status.horizon}", "2055-05-30T06:00:00Z")
		s.awaitCondition("ClusterSchedule/freeze", "Warning", "True .*expiry ignores budgets")

		written := s.get("NodePool/general", budgets)
		s.at(9)
		s.await("NodePool/general", "{.spec.limits}", `{"cpu":"400","memory":"1Ti"}`)
		s.at(17)
		s.await("NodePool/general", "{.spec.limits}", `{"cpu":100}`)
		r.stop()
		r.start(t)
		s.at(24 * 13)
		s.await("ClusterSchedule/freeze", "{.status.nextTime}", "2055-03-15T09:00:00Z")
		s.stays("NodePool/general", budgets, written)
		s.at(24 * 48)
		s.await("ClusterSchedule/freeze", "{.status.horizon}", "2055-07-17T00:00:00Z")

		s.kubectl("patch", "nodepool/general", "--type=json", `--patch=[{"op":"add","path":"/spec/disruption/budgets/-","value":{"nodes":"3"}}]`)
		s.await("NodePool/general", budgets, theirs+`,{"nodes":"3"},.*`)
		s.delete("ClusterSchedule/freeze")
		s.await("NodePool/general", budgets, theirs+`,{"nodes":"3"}\]`)
	})

	r.run(t, "only the operator namespace reaches a NodePool", func(s scene) {
		s.apply(fmt.Sprintf(pool, "batch"))
		freeze := own("Override", "freeze", "target: {kind: NodePool, name: batch}, set: {disruption: [{nodes: 0}]}")
		s.apply(freeze, own("ScheduledTarget", "nodepool-batch", `target: {apiVersion: karpenter.sh/v1, kind: NodePool, name: batch},
			objects: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: batch, fields: [{name: limits.cpu, original: "1", held: true, applied: "100"}]}]`))
		s.awaitCondition("Override/freeze", "Stalled", "True Invalid.*operator's namespace")
		s.stays("NodePool/batch", "{.metadata.generation}", "1")

		home := scene{r, s.t, v1alpha1.DefaultNamespace}
		home.apply(freeze)
		s.await("NodePool/batch", "{.spec.disruption.budgets[*].nodes}", "0 1")
		home.awaitReady("Override/freeze")
		home.delete("Override/freeze")
		s.await("NodePool/batch", budgets, theirs+`\]`)
	})
}

func cronJob(name, more string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s}, spec: {schedule: "* * * * *", %s
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: example.invalid/app}]}}}}}}`, name, more)
}

func TestClusterSchedule(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{})
	r.at(6)
	const teams = 200
	dev := func(name string) scene {
		s := scene{r, t, name}
		s.apply(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {env: dev}}}", name), deployment("web", 3))
		return s
	}
	for i := range teams {
		dev(fmt.Sprint("team-", i))
	}
	s, system, prod := scene{r, t, "team-0"}, dev("kube-tools"), r.scene(t, "prod")
	prod.apply(deployment("web", 3))
	s.apply(cronJob("report", ""), deployment("owned", 3))
	s.patch("Deployment/owned", `{"metadata":{"ownerReferences":[{"apiVersion":"example.com/v1","kind":"Fleet","name":"a","uid":"1","controller":true}]}}`)
	s.apply(own("ClusterSchedule", "nights", `target: {kinds: [Deployment, CronJob], selector: {}, namespaceSelector: {matchLabels: {env: dev}}},
		rules: [{name: night, when: {during: "20:00-04:00"}, set: {replicas: 0, suspendJobs: true}}]`))
	s.awaitReady("ClusterSchedule/nights")
	s.awaitCondition("ClusterSchedule/nights", "Warning", "True .*last missed run")

	awaitAsleep := func(want int) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			var all appsv1.DeploymentList
			s.check(s.Client.List(t.Context(), &all))
			asleep := 0
			for _, d := range all.Items {
				if *d.Spec.Replicas == 0 {
					asleep++
				}
			}
			if asleep != want {
				return fmt.Errorf("%d Deployments are asleep, want %d", asleep, want)
			}
			return nil
		})
	}
	r.at(20)
	awaitAsleep(teams)
	s.await("CronJob/report", "{.spec.suspend}", "true")
	s.await("ClusterSchedule/nights", "{.status.targets} {.status.rules[0].successes[*].targets}", "201 201")
	if status := s.get("ClusterSchedule/nights", "{.status}"); len(status) > 2000 {
		t.Errorf("the status takes %d bytes: %s", len(status), status)
	}
	for _, untouched := range []scene{system, prod} {
		untouched.stays("Deployment/web", "{.spec.replicas}", "3")
	}

	dev("late").awaitReplicas("web", 0)
	s.kubectl("label", "namespace", "team-1", "tidetable.dev/exclude=true")
	scene{r, t, "team-1"}.awaitReplicas("web", 3)

	s.apply(own("Override", "wake", `target: {selector: {}}, set: {original: true}, until: "2055-03-01T23:00:00Z"`))
	s.awaitReplicas("web", 3)
	s.await("CronJob/report", "{.spec.suspend}", "false")
	awaitAsleep(teams - 1)
	r.at(23)
	awaitAsleep(teams)

	r.at(28)
	awaitAsleep(0)
	s.await("CronJob/report", "{.spec.suspend}", "false")
}

// The warning about a resumed CronJob rests on this behaviour of Kubernetes' own controller.
func TestAResumedCronJobStartsItsMissedRun(t *testing.T) {
	t.Parallel()
	s := scene{&rig{ControlPlane: controlplane.New(t, controlplane.Options{Controllers: []string{"cronjob"}})}, t, "default"}
	missed := time.Now().UTC().Add(-30 * time.Minute)
	for name, more := range map[string]string{"late": "", "deadline": "startingDeadlineSeconds: 60,"} {
		s.apply(strings.Replace(cronJob(name, "suspend: true, timeZone: UTC, "+more), "* * * * *", fmt.Sprintf("%d * * * *", missed.Minute()), 1))
		s.patchPart("CronJob/"+name, "status", fmt.Sprintf(`{"status":{"lastScheduleTime":%q}}`, missed.Add(-5*time.Hour).Format(time.RFC3339)))
		s.patch("CronJob/"+name, `{"spec":{"suspend":false}}`)
	}
	s.await("CronJob/late", "{.status.active[*].kind}", "Job")
	s.stays("CronJob/deadline", "{.status.active}", "")
	var jobs batchv1.JobList
	if s.check(s.Client.List(t.Context(), &jobs, client.InNamespace("default"))); len(jobs.Items) != 1 {
		t.Errorf("%d runs started, want only the last missed one", len(jobs.Items))
	}
}
