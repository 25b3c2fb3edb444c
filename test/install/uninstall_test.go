package install

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

// uninstall runs a command that calls `helm uninstall`, and does a kubelet's part for the hook: it runs the Job's
// arguments as the Job's account, or with a kubeconfig, and reports the result. It returns what the Job printed.
func uninstall(t *testing.T, c *controlplane.ControlPlane, command *exec.Cmd, kubeconfig string) (string, error) {
	t.Helper()
	helm := make(chan error, 1)
	go func() {
		_, err := controlplane.Output(command)
		helm <- err
	}()
	var job batchv1.Job
	controlplane.Eventually(t, func() error {
		if err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "tidetable-uninstall"}, &job); err != nil || job.Status.StartTime == nil {
			return err
		}
		return fmt.Errorf("the Job is that of an earlier try")
	})
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "hook"}, Spec: job.Spec.Template.Spec}
	kubectl(t, c, "label", "--overwrite", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	must(t, c.Client.Create(t.Context(), pod, client.DryRunAll))
	if *job.Spec.Suspend {
		t.Fatal("the Job is suspended")
	}
	if kubeconfig == "" {
		account, err := c.ServiceAccount(t.Context(), namespace, pod.Spec.ServiceAccountName)
		must(t, err)
		kubeconfig = account.Kubeconfig
	}
	binary, err := controlplane.Tidetable()
	must(t, err)
	out, err := exec.CommandContext(t.Context(), binary, append(pod.Spec.Containers[0].Args, "--kubeconfig="+kubeconfig)...).CombinedOutput()

	now, conditions := new(metav1.Now()), []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if job.Status.StartTime = now; err == nil {
		job.Status.CompletionTime, conditions = now, []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	must(t, c.Client.Status().Update(t.Context(), &job))
	return string(out), <-helm
}

func helmUninstall(t *testing.T, c *controlplane.ControlPlane) *exec.Cmd {
	return c.Command(t.Context(), tool(t, "helm"), "uninstall", "tidetable", "--namespace", namespace)
}

const refuseScaling = `
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: frozen}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale], resourceNames: [cart]}]},
  validations: [{expression: "false", message: change freeze}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: frozen}, spec: {policyName: frozen, validationActions: [Deny]}}`

func TestAnUninstallFailsRatherThanLeaveAnythingAsleep(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	start := installOnLoopback(t, c)
	pod := start()
	putToSleep(t, c, "shop")
	putToSleep(t, c, "cart")
	must(t, c.Apply(t.Context(), refuseScaling))
	controlplane.Eventually(t, func() error {
		if _, err := c.Kubectl(t.Context(), "scale", "deployment/cart", "--replicas=1", "--dry-run=server"); err == nil {
			return fmt.Errorf("the policy is not in force")
		}
		return nil
	})

	t.Log("restore refuses beside the operator, wherever its Lease is")
	binary, err := controlplane.Tidetable()
	must(t, err)
	_, err = controlplane.Output(c.Command(t.Context(), binary, "restore"))
	mustContain(t, fmt.Sprint(err), "exit status 2", "the operator is running", "--namespace "+namespace)

	out, err := uninstall(t, c, helmUninstall(t, c), "")
	if mustContain(t, out, "default/Deployment/cart is still held", "change freeze"); err == nil {
		t.Fatal("the uninstall went on")
	}
	<-pod.Done() // it lost its Lease, and a kubelet would start it again
	start()
	awaitReplicas(t, c, "shop", 0)
}

func TestTheHookIsInertWithoutHelm(t *testing.T) {
	if jobs := all[batchv1.Job](t, render(t, ""), "Job"); len(jobs) != 1 || !*jobs[0].Spec.Suspend {
		t.Errorf("applying the output of `helm template` would start %v", jobs)
	}
	if text, err := template(t, "uninstall: {restore: false}"); err != nil || strings.Contains(text, "tidetable-uninstall\n") {
		t.Errorf("opting out left the hook or its account (%v)", err)
	}
}

const fleets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: fleets.example.com}, spec: {
  group: example.com, scope: Namespaced, names: {plural: fleets, kind: Fleet},
  versions: [{name: v1, served: true, storage: true, subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}},
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

const fleet = "{apiVersion: example.com/v1, kind: Fleet, metadata: {name: ships}, spec: {size: %d, image: ship}}"

func TestAKindIsNotTurnedOffWhileItIsScheduled(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	must(t, c.InstallCRDFiles(t.Context(), file(t, fleets)))
	installOnLoopback(t, c, "customTargets: [{group: example.com, resource: fleets}]")()
	putToSleep(t, c, "shop")
	deployFleet := func(size int) {
		kubectl(t, c, "apply", "--server-side", "-f", file(t, "---\n"+fmt.Sprintf(fleet, size)))
	}
	deployFleet(3)
	must(t, c.Apply(t.Context(), `{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: ships},
  spec: {target: {apiVersion: example.com/v1, kind: Fleet, name: ships}, default: {replicas: 0}}}`))
	kubectl(t, c, "wait", "--for=condition=Ready", "schedule/ships")
	if deployFleet(5); kubectl(t, c, "get", "fleet/ships", "--output=jsonpath={.spec.size}") != "0" {
		t.Error("a deploy woke a kind of customTargets")
	}

	upgrade := func(values string) error {
		_, err := controlplane.Output(c.Command(t.Context(), tool(t, "helm"), "upgrade", "tidetable", chart, "--namespace", namespace, "--reuse-values", "--values", file(t, values)))
		return err
	}
	mustContain(t, fmt.Sprint(upgrade("targets: {Deployment: false}")), "default/Deployment/shop (Schedule/shop)", "Suspend or delete")
	mustContain(t, fmt.Sprint(upgrade("customTargets: []")), "default/Fleet/ships (Schedule/ships)")
	must(t, upgrade("targets: {StatefulSet: false, SpannerAutoscaler: false}"))

	kubectl(t, c, "delete", "schedules", "--all")
	kubectl(t, c, "wait", "--for=delete", "scheduledtargets", "--all")
	must(t, upgrade("{targets: {Deployment: false}, customTargets: []}"))
	awaitReplicas(t, c, "shop", 3)
	kubectl(t, c, "wait", "--for=jsonpath={.spec.size}=5", "fleet/ships")
}
