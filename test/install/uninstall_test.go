package install

import (
	"os/exec"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// uninstall runs a command that calls `helm uninstall`, and does a kubelet's part for the hook: it runs the Job's
// arguments as the Job's account, or with a kubeconfig, and reports the result. It returns what the Job printed.
func (c cluster) uninstall(command *exec.Cmd, kubeconfig string) (string, error) {
	t := c.T
	t.Helper()
	helm := make(chan error, 1)
	go func() {
		_, err := controlplane.Output(command)
		helm <- err
	}()
	job := framework.AwaitThat(c.In(namespace), "Job/tidetable-uninstall", func(job *batchv1.Job) bool { return job.Status.StartTime == nil }) // not that of an earlier try
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "hook"}, Spec: job.Spec.Template.Spec}
	c.Kubectl("label", "--overwrite", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	c.Check(c.Client.Create(t.Context(), pod, client.DryRunAll))
	if *job.Spec.Suspend {
		t.Fatal("the Job is suspended")
	}
	if kubeconfig == "" {
		kubeconfig = c.kubeconfigOf(pod.Spec.ServiceAccountName)
	}
	out, err := exec.CommandContext(t.Context(), framework.Program(t, "tidetable"), append(pod.Spec.Containers[0].Args, "--kubeconfig="+kubeconfig)...).CombinedOutput()

	now, conditions := new(metav1.Now()), []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if job.Status.StartTime = now; err == nil {
		job.Status.CompletionTime, conditions = now, []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	c.Check(c.Client.Status().Update(t.Context(), job))
	t.Logf("the Job printed: %s", out)
	return string(out), <-helm
}

func (c cluster) helmUninstall() *exec.Cmd {
	return c.In(namespace).Cmd("helm", "uninstall", "tidetable")
}

func TestAnUninstallFailsRatherThanLeaveAnythingAsleep(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	startPod := c.installOnLoopback("")
	pod := startPod()
	c.putToSleep("shop")
	c.putToSleep("cart")
	c.RefuseScaleAbove("cart", 0)

	t.Log("restore refuses beside the operator, wherever its Lease is")
	framework.Contains(t, c.Exits(2, "tidetable", "restore"), "the operator is running", "--namespace "+namespace)

	out, err := c.uninstall(c.helmUninstall(), "")
	if framework.Contains(t, out, "default/Deployment/cart is still held", "too many"); err == nil {
		t.Fatal("the uninstall went on")
	}
	<-pod.Done() // it lost its Lease, and a kubelet would start it again
	startPod()
	c.AwaitReplicas("shop", 0)
}

func TestTheHookIsInertWithoutHelm(t *testing.T) {
	if jobs := all[batchv1.Job](t, render(t, ""), "Job"); len(jobs) != 1 || !*jobs[0].Spec.Suspend {
		t.Errorf("applying the output of `helm template` would start %v", jobs)
	}
	if text, err := template(t, "uninstall: {restore: false}"); err != nil || strings.Contains(text, "tidetable-uninstall\n") {
		t.Errorf("opting out left the hook or its account (%v)", err)
	}
}

var fleets = build.ScalableCRD("example.com", "Fleet")

func fleet(size int) build.Builder {
	return build.Custom("example.com/v1", "Fleet", "ships").Field("spec.size", size).Field("spec.image", "ship")
}

func TestAKindIsNotTurnedOffWhileItIsScheduled(t *testing.T) {
	t.Parallel()
	const ships = "Fleet.v1.example.com/ships"
	c := newCluster(t)
	c.ApplyCRD(fleets)
	c.installOnLoopback("customTargets: [{group: example.com, resource: fleets}]")()
	c.putToSleep("shop")
	c.Deploy("kubectl", fleet(3))
	c.Apply(build.Schedule("ships").Target("Fleet", "ships").OfAPIVersion("example.com/v1").Default(build.Replicas(0)))
	c.AwaitReady("Schedule/ships")
	c.Deploy("kubectl", fleet(5))
	framework.Equal(t, "the size of a kind of customTargets after a deploy", c.Get(ships, "{.spec.size}"), "0")

	framework.Contains(t, c.upgrade(1, "targets: {Deployment: false}", "--reuse-values"), "default/Deployment/shop (Schedule/shop)", "Suspend or delete")
	framework.Contains(t, c.upgrade(1, "customTargets: []", "--reuse-values"), "default/Fleet/ships (Schedule/ships)")
	c.upgrade(0, "targets: {StatefulSet: false, SpannerAutoscaler: false}", "--reuse-values")

	c.Kubectl("delete", "schedules", "--all")
	c.Kubectl("wait", "--for=delete", "scheduledtargets", "--all")
	c.upgrade(0, "{targets: {Deployment: false}, customTargets: []}", "--reuse-values")
	c.AwaitReplicas("shop", 3)
	c.Await(ships, "{.spec.size}", "5")
}
