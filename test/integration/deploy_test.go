package integration

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

const (
	count  = "{.spec.replicas}"
	scaler = "HorizontalPodAutoscaler/web"
)

// deploy is an unforced server-side apply. It returns what kubectl printed.
func (s scene) deploy(manager string, manifests ...string) string {
	s.t.Helper()
	return s.kubectlApply(strings.Join(manifests, "\n---\n"), "--server-side", "--field-manager="+manager)
}

// awaitDisowned waits until Tidetable has given up the fields that it wrote.
func (s scene) awaitDisowned(ref string) {
	s.t.Helper()
	s.await(ref, `{.metadata.managedFields[?(@.manager=="tidetable")].fieldsV1.f:spec}`, "")
}

// export is `kubectl get -o yaml`, without what ties it to one version.
func (s scene) export(ref string) string {
	o := s.fetch(ref)
	unstructured.RemoveNestedField(o.Object, "status")
	o.SetManagedFields(nil)
	o.SetResourceVersion("")
	o.SetUID("")
	text, err := o.MarshalJSON()
	s.check(err)
	return string(text)
}

func (s scene) mustSay(out string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			s.t.Errorf("%q is missing from: %s", part, out)
		}
	}
}

func TestDeploys(t *testing.T) {
	t.Parallel()
	r := newRigWithWebhook(t, controlplane.Options{Controllers: []string{"deployment"}, Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter, controlplane.Karmada}})
	peak := func(s scene, manager, set string, more ...string) {
		s.t.Helper()
		s.at(12)
		s.deploy(manager, deployment("web", 2))
		s.apply(office(set, more...))
		s.awaitReady("Schedule/office")
	}
	floor := func(s scene, managers ...string) {
		s.t.Helper()
		s.at(12)
		for _, manager := range managers {
			s.deploy(manager, deployment("web", 3), hpa("web", "web", 3, 30))
		}
		s.apply(office("min: 10"))
		s.awaitRecord("web", "min=3 max=30", "min=10 max=30")
	}
	end := func(s scene, ref, template, want string) {
		s.t.Helper()
		s.at(17)
		s.await("Schedule/office", "{.status.next}", "day starts")
		s.await(ref, template, want)
	}

	r.run(t, "the reply says what stays and what comes back", func(s scene) {
		peak(s, "helm", "replicas: 40", "timeZone: Europe/Berlin")
		const warning = "Warning: replicas stays at 40 until 17:00 (Schedule/office/day); 5 comes back then\n"
		s.mustSay(s.deploy("helm", deployment("web", 5)), warning)
		s.mustSay(s.readFile("../../docs/gitops.md"), warning)
		s.awaitRecord("web", "replicas=5", "replicas=40")
		s.stays("Schedule/office", `{.status.conditions[*].type}`, "Ready")
	})

	r.run(t, "a floor that the original satisfies", func(s scene) {
		peak(s, "helm", "min: 10")
		counts := s.follow("Deployment/web", count)
		s.deploy("helm", deployment("web", 12))
		s.awaitRecord("web", "replicas=12", "replicas=12")
		s.deploy("helm", deployment("web", 5))
		s.awaitRecord("web", "replicas=5", "replicas=10")
		counts.were("10", "12", "10")
	})

	r.run(t, "an addition follows the new original", func(s scene) {
		peak(s, "helm", "add: 10")
		counts := s.follow("Deployment/web", count)
		s.deploy("helm", deployment("web", 5))
		s.awaitRecord("web", "replicas=5", "replicas=15")
		end(s, "Deployment/web", count, "5")
		counts.were("12", "15", "5")
	})

	r.run(t, "a declared max below the held min", func(s scene) {
		floor(s, "helm")
		history := s.follow(scaler, bounds)
		s.deploy("helm", hpa("web", "web", 2, 8))
		s.awaitRecord("web", "min=2 max=8", "min=10 max=10")
		end(s, scaler, bounds, "2-8")
		history.were("10-30", "10-10", "2-8")
	})

	for _, kind := range []struct {
		name, template string
		manifest       func(n int) string
	}{
		{"StatefulSet", count, func(n int) string { return strings.Replace(deployment("web", n), "Deployment", "StatefulSet", 1) }},
		{"FederatedHPA", "{.spec.minReplicas}", func(n int) string {
			return strings.NewReplacer("autoscaling/v2", "autoscaling.karmada.io/v1alpha1", "HorizontalPodAutoscaler", "FederatedHPA").Replace(hpa("web", "web", n, 900))
		}},
		{"SpannerAutoscaler", "{.spec.processingUnits.min}", func(n int) string {
			return own("SpannerAutoscaler", "web", fmt.Sprintf("instance: {projectId: example-project, instanceId: orders}, targetCPU: {highPriority: 60}, processingUnits: {min: %d, max: 900}", n))
		}},
	} {
		r.run(t, "a "+kind.name, func(s scene) {
			s.at(12)
			s.deploy("helm", kind.manifest(100))
			s.apply(strings.Replace(office("min: 500"), "Deployment", kind.name, 1))
			s.await(kind.name+"/web", kind.template, "500")
			s.awaitDisowned(kind.name + "/web")
			history := s.follow(kind.name+"/web", kind.template)
			s.deploy("helm", kind.manifest(200))
			end(s, kind.name+"/web", kind.template, "200")
			history.were("500", "200")
		})
	}

	r.run(t, "Keep lets a deploy stand", func(s scene) {
		peak(s, "helm", "replicas: 10", "onDrift: Keep")
		s.deploy("helm", deployment("web", 5))
		s.awaitRecord("web", "replicas=5", "replicas=10")
		s.stays("Deployment/web", count, "5")
	})

	r.run(t, "a broken Schedule still holds", func(s scene) {
		peak(s, "helm", "replicas: 10")
		s.check(s.Client.Patch(s.t.Context(), s.object("Schedule/office"), client.RawPatch("application/merge-patch+json",
			[]byte(`{"spec":{"rules":[{"name":"day","when":{"calendar":"missing"},"set":{"replicas":10}}]}}`))))
		s.awaitCondition("Schedule/office", "Stalled", "True CalendarMissing")
		s.deploy("helm", deployment("web", 5))
		s.stays("Deployment/web", count, "10")
		s.delete("Schedule/office")
		s.awaitReplicas("web", 5)
	})

	for _, webhookDown := range []bool{false, true} {
		r.run(t, fmt.Sprint("a dropped field with the webhook down ", webhookDown), func(s scene) {
			const keda = "{.spec.minReplicaCount}-{.spec.maxReplicaCount}"
			s.at(12)
			s.deploy("helm", deployment("web", 3), scaledObject("minReplicaCount: 3, maxReplicaCount: 30,"))
			s.apply(office("min: 10, max: 40"))
			s.awaitRecord("web", "min=3 max=30", "min=10 max=40")
			if webhookDown {
				r.stop()
			}
			s.deploy("helm", scaledObject("maxReplicaCount: 30,"))
			if webhookDown {
				r.start(t)
			}
			s.awaitRecord("web", "min=0 max=30", "min=10 max=40")
			end(s, "ScaledObject/web", keda, "-30")

			s.delete("Schedule/office")
			s.awaitNoTrace("ScaledObject/web")
			s.deploy("helm", scaledObject(""))
			s.await("ScaledObject/web", keda, "-")
		})
	}

	r.run(t, "a deploy after kubectl scale", func(s scene) {
		peak(s, "helm", "replicas: 10")
		s.kubectl("scale", "deployment/web", "--replicas=7")
		s.awaitReplicas("web", 10)
		s.deploy("helm", deployment("web", 2))
		end(s, "Deployment/web", count, "2")
		s.awaitRecord("web", "replicas=2", "replicas=2")
		s.kubectl("scale", "deployment/web", "--replicas=0")
		s.awaitRecord("web", "replicas=0", "replicas=0")
		s.deploy("helm", deployment("web", 4))
		s.awaitRecord("web", "replicas=4", "replicas=4")
	})

	for name, flags := range map[string][]string{"server-side": {"--server-side"}, "client-side": nil} {
		r.run(t, "the held value declared "+name, func(s scene) {
			s.at(12)
			s.kubectlApply(deployment("web", 2)+cronJob("report", "suspend: false,"), flags...)
			s.apply(office("replicas: 10"), own("Schedule", "jobs", "target: {kind: CronJob, name: report}, default: {suspendJobs: true}"))
			s.awaitRecord("web", "replicas=2", "replicas=10")
			s.await("ScheduledTarget/cronjob-report", "{.spec.original}, {.spec.present.values}", "suspendJobs=false, suspendJobs=true")
			s.kubectl("label", "deployment/web", "cronjob/report", "touched=yes")
			s.stays("ScheduledTarget/cronjob-report", "{.spec.original}", "suspendJobs=false")
			s.kubectlApply(deployment("web", 10)+cronJob("report", "suspend: true,"), flags...)
			s.awaitRecord("web", "replicas=10", "replicas=10")
			s.await("ScheduledTarget/cronjob-report", "{.spec.original}", "suspendJobs=true")
		})

		r.run(t, "an exported manifest applied "+name, func(s scene) {
			s.sleep()
			exported := s.export("Deployment/web")
			s.kubectlApply(strings.ReplaceAll(exported, "invalid/app", "invalid/next"), append(flags, "--force-conflicts="+fmt.Sprint(flags != nil))...)
			end(s, "Deployment/web", count, "3")
			s.deploy("helm", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4}}")
			s.awaitRecord("web", "replicas=4", "replicas=4")
			s.mustSay(s.kubectlApply(strings.ReplaceAll(exported, "invalid/app", "invalid/next"), flags...), "was held at 0 when this manifest was exported")
			s.awaitRecord("web", "replicas=3", "replicas=3")
			s.stays("Deployment/web", count, "3")
		})
	}

	r.run(t, "Argo CD told to ignore the count sends the held one", func(s scene) {
		peak(s, "argocd-controller", "replicas: 0")
		const options = "argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true"
		s.awaitCondition("Schedule/office", "Contested", "True GitOpsOwner: .*"+options)
		s.mustSay(s.readFile("../../docs/gitops.md"), options)
		s.deploy("argocd-controller", deployment("web", 0))
		end(s, "Deployment/web", count, "2")
		s.deploy("argocd-controller", strings.Replace(deployment("web", 2), "  replicas: 2\n", "", 1))
		s.await("Schedule/office", "{.status.conditions[*].type}", "Ready")
	})

	r.run(t, "Flux needs nothing", func(s scene) {
		peak(s, "kustomize-controller", "replicas: 0")
		s.stays("Schedule/office", "{.status.conditions[*].type}", "Ready")
	})

	r.run(t, "two owners of one value", func(s scene) {
		floor(s, "first", "second")
		history := s.follow(scaler, bounds)
		for _, manager := range []string{"first", "second", "first"} {
			s.deploy(manager, deployment("web", 3), hpa("web", "web", 3, 30))
		}
		end(s, scaler, bounds, "3-30")
		history.were("10-30", "3-30")
		s.awaitDisowned(scaler)
		s.deploy("first", strings.Replace(hpa("web", "web", 3, 30), "minReplicas: 3, ", "", 1))
		s.stays(scaler, bounds, "3-30") // the second still declares it
	})

	r.run(t, "the same deploy again changes nothing", func(s scene) {
		floor(s, "helm")
		for _, ref := range []string{"Deployment/web", scaler} {
			s.deploy("helm", deployment("web", 4), hpa("web", "web", 4, 30))
			s.awaitRecord("web", "min=4 max=30", "min=10 max=30")
			const everything = "{.metadata.generation} {.spec} " + annotation
			before := s.get(ref, everything)
			s.deploy("helm", deployment("web", 4), hpa("web", "web", 4, 30))
			s.stays(ref, everything, before)
		}
	})

	r.run(t, "rollout undo with the webhook down", func(s scene) {
		revise := func(image string, replicas, revision int) {
			s.kubectlApply(strings.Replace(deployment("web", replicas), "invalid/app", "invalid/"+image, 1))
			s.await("Deployment/web", `{.metadata.annotations.deployment\.kubernetes\.io/revision}`, fmt.Sprint(revision))
		}
		undo := func(revision string) {
			r.stop()
			s.kubectl("rollout", "undo", "deployment/web", "--to-revision="+revision)
			r.start(t)
		}
		s.at(12)
		revise("unchosen", 2, 1)
		revise("asleep", 2, 2)
		s.apply(office("replicas: 0"))
		s.awaitRecord("web", "replicas=2", "replicas=0")
		revise("three", 3, 3)
		revise("four", 4, 4)
		revise("five", 5, 5)
		for _, revision := range []string{"1", "3"} { // one drops the annotation, and one revives an old original
			undo(revision)
			s.await("Deployment/web", annotation, `.*"original":5,.*`)
		}
		s.delete("Schedule/office")
		s.awaitReplicas("web", 5)
		s.awaitNoTrace("Deployment/web")

		s.kubectl("scale", "deployment/web", "--replicas=0")
		undo("4")
		s.awaitNoTrace("Deployment/web")
		s.stays("Deployment/web", count, "0")
	})

	r.run(t, "deleted and created from the manifest", func(s scene) {
		s.sleep()
		s.kubectlOn(deployment("web", 5), "replace", "--force")
		s.awaitRecord("web", "replicas=5", "replicas=0")
		end(s, "Deployment/web", count, "5")
	})

	r.run(t, "a copy of the annotation is nobody's original", func(s scene) {
		s.sleep()
		copyOf := func(name, labels string) string {
			return strings.Replace(deployment(name, 0), "labels: {", fmt.Sprintf("annotations: {%s: '%s'}, labels: {%s", v1alpha1.OriginalsAnnotation, s.get("Deployment/web", annotation), labels), 1)
		}
		member := r.scene(s.t, "karmada-member")
		member.apply(copyOf("web", `karmada.io/managed: "true", `))
		s.apply(copyOf("made-by-a-controller", ""))
		member.stays("Deployment/web", count, "0")
		s.stays("Deployment/made-by-a-controller", count, "0")
		member.apply(strings.Replace(copyOf("web", `karmada.io/managed: "true", `), "replicas: 0", "replicas: 2", 1))
		member.stays("Deployment/web", count+annotation, "2"+s.get("Deployment/web", annotation))
	})

	r.run(t, "an edit of written budgets", func(s scene) {
		s.at(12)
		s.deploy("helm", fmt.Sprintf(pool, "general"))
		s.apply(own("ClusterSchedule", "freeze", `target: {kind: NodePool, name: general}, rules: [{name: day, when: {during: "09:00-17:00"}, set: {disruption: [{nodes: 0}]}}]`))
		s.awaitReady("ClusterSchedule/freeze")
		s.kubectl("patch", "nodepool/general", "--type=json", `--patch=[{"op":"add","path":"/spec/disruption/budgets/-","value":{"nodes":"3"}}]`)
		s.await("NodePool/general", "{.spec.disruption.budgets[*].nodes}", "20% 1 3 0.*")
		s.delete("ClusterSchedule/freeze")
		s.await("NodePool/general", "{.spec.disruption.budgets[*].nodes}", "20% 1 3")
	})
}
