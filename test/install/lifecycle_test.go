package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

var longAgo = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// asleep is a Schedule that takes the Deployment of the same name to zero.
func asleep(name string, when *v1alpha1.Window) *build.ScheduleBuilder {
	return build.Schedule(name).Target("Deployment", name).Rule("rule", when, build.Replicas(0))
}

// The webhook refuses the first, and warns of the second.
var badCron, oddEnd = asleep("bad", build.Cron("0 25 * * *", "1h")), asleep("odd", build.During("09:00-23:59"))

// onLoopback returns values that put the operator on free ports, and the webhook's URL on one of them.
func onLoopback() string {
	port := func() string { return controlplane.Port(controlplane.FreeAddress()) }
	return fmt.Sprintf("ports: {metrics: %s, health: %s, webhook: %s}\nwebhook: {url: 'https://127.0.0.1:%[3]s'}\n", port(), port(), port())
}

func (c cluster) installedOperator(namespace string) *appsv1.Deployment {
	c.T.Helper()
	return framework.Read[appsv1.Deployment](c.In(namespace), "Deployment/tidetable")
}

// runPod does a kubelet's part: it runs the Deployment's arguments, bound to loopback, until the probes pass.
func (c cluster) runPod(kubeconfig string, extraArgs ...string) *controlplane.Process {
	c.T.Helper()
	container := c.installedOperator(namespace).Spec.Template.Spec.Containers[0]
	args := append(append(container.Args, "--kubeconfig="+kubeconfig), extraArgs...)
	var probes string
	for i := range args {
		args[i] = strings.Replace(args[i], "-bind-address=:", "-bind-address=127.0.0.1:", 1)
		if address, found := strings.CutPrefix(args[i], "--health-probe-bind-address="); found {
			probes = "http://" + address
		}
	}
	process := framework.Must(c.Run(framework.Program(c.T, "tidetable"), args...))(c.T)
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		c.Check(process.AwaitPage(c.T.Context(), probes+probe.HTTPGet.Path))
	}
	return process
}

// kubeconfigOf returns the kubeconfig of one of the chart's service accounts.
func (c cluster) kubeconfigOf(account string) string {
	c.T.Helper()
	return framework.Must(c.ServiceAccount(c.T.Context(), namespace, account))(c.T).Kubeconfig
}

// installOnLoopback installs the chart, and returns how to start one of its pods and wait for its webhook.
func (c cluster) installOnLoopback(values string) (startPod func() *controlplane.Process) {
	c.T.Helper()
	c.install(chart, onLoopback()+values)
	c.Kubectl("wait", "crd", "--all", "--for=condition=Established")
	return func() *controlplane.Process {
		pod := c.runPod(c.kubeconfigOf("tidetable"))
		c.Check(c.AwaitWebhooks(c.T.Context()))
		return pod
	}
}

// awaitAnswer waits until kubectl's answer to a dry run has a text, and returns the rest of that line.
func (c cluster) awaitAnswer(schedule build.Builder, refused bool, text string) (rest string) {
	c.T.Helper()
	c.Eventually(func() error {
		out, err := c.TryKubectl(framework.Text(schedule), "apply", "--dry-run=server", "-f", "-")
		if _, rest, _ = strings.Cut(out, text); rest == "" || refused != (err != nil) {
			return fmt.Errorf("want %q and refused=%t, got: %s", text, refused, out)
		}
		return nil
	})
	rest, _, _ = strings.Cut(rest, "\n")
	return rest
}

func (c cluster) awaitRefusal() string { return c.awaitAnswer(badCron, true, "denied the request: ") }

// putToSleep makes a Deployment of three and a Schedule that takes it to zero.
func (c cluster) putToSleep(name string) {
	c.T.Helper()
	c.Apply(build.Deployment(name).Replicas(3))
	c.KubectlOn(asleep(name, build.From(longAgo)), "apply")
	c.AwaitReplicas(name, 0)
}

// olderChart is a copy of the chart whose Schedule has a column called "Older".
func olderChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	framework.Check(t, os.CopyFS(dir, os.DirFS(chart)))
	path := filepath.Join(dir, "generated", "crds", "tidetable.dev_schedules.yaml")
	crd := framework.Must(os.ReadFile(path))(t)
	framework.Check(t, os.WriteFile(path, bytes.Replace(crd, []byte("name: Ready"), []byte("name: Older"), 1), 0o600))
	return dir
}

func TestFromInstallToUninstall(t *testing.T) {
	t.Parallel()
	c, values := newCluster(t), onLoopback()
	firstColumn := func() string {
		return c.Kubectl("get", "crd", "schedules.tidetable.dev", "-o=jsonpath={.spec.versions[0].additionalPrinterColumns[0].name}")
	}
	certificate := func() string {
		return c.Kubectl("get", "validatingwebhookconfiguration", "tidetable-webhook", "-o=jsonpath={.webhooks[0].clientConfig.caBundle}")
	}
	c.install(olderChart(t), values)
	c.Kubectl("wait", "crd", "--all", "--for=condition=Established")
	kubeconfig := c.kubeconfigOf(c.installedOperator(namespace).Spec.Template.Spec.ServiceAccountName)

	t.Log("the leader scales a workload while the webhook's address is dead")
	var elsewhere []string
	for _, server := range []string{"metrics", "health-probe", "webhook"} {
		elsewhere = append(elsewhere, "--"+server+"-bind-address="+controlplane.FreeAddress())
	}
	leader := c.runPod(kubeconfig, elsewhere...)
	c.putToSleep("shop")
	c.KubectlOn(asleep("slipped-in", build.Cron("0 25 * * *", "1h")), "apply") // a webhook that is down blocks nothing

	t.Log("the standby refuses and warns in the words of validate")
	standby := c.runPod(kubeconfig)
	validate := func(code int, schedule build.Builder) string {
		return c.Exits(code, "tidetable", "validate", "-f", framework.TempFile(t, framework.Text(schedule)))
	}
	refusal := c.awaitRefusal()
	framework.Contains(t, refusal, "spec.rules[0].when.cron: ", "25")
	framework.Contains(t, validate(1, badCron), refusal)
	framework.Contains(t, validate(0, oddEnd), c.awaitAnswer(oddEnd, false, "Warning: spec.rules[0].when.during: "))
	c.Kubectl("label", "schedule", "slipped-in", "team=shop")
	c.Kubectl("delete", "schedule", "slipped-in")

	t.Log("an upgrade and a re-apply change the CRDs and leave the certificate alone")
	before, column := certificate(), firstColumn()
	c.upgrade(0, values)
	rendered := framework.Must(template(t, values))(t)
	c.Kubectl("apply", "--server-side", "--field-manager=gitops", "-f", framework.TempFile(t, rendered))
	if column != "Older" || firstColumn() != "Ready" || before == "" || certificate() != before {
		t.Errorf("the column went from %s to %s, and the caBundle from %q to %q", column, firstColumn(), before, certificate())
	}
	c.awaitRefusal()

	t.Log("the certificate can be replaced")
	runScript(t, c.Kubeconfig, documented(t, "docs/install.md", "patch secret"))
	c.Eventually(func() error {
		if certificate() == before {
			return errors.New("the caBundle is the old one")
		}
		return nil
	})
	c.awaitRefusal()

	t.Log("the standby takes over")
	framework.Check(t, leader.Stop())
	c.putToSleep("cart")

	t.Log("the documented uninstall leaves nothing asleep, and keeps the Schedules for a new install")
	framework.Must(c.uninstall(script(t, c.Kubeconfig, documented(t, "docs/operations.md", "helm uninstall")), ""))(t)
	<-standby.Done()
	if left := c.Kubectl("get", "deployments,scheduledtargets", "--show-managed-fields", "-o=yaml"); strings.Contains(left, "tidetable") {
		t.Errorf("left behind: %s", left)
	}
	c.AwaitReplicas("shop", 3)
	c.AwaitReplicas("cart", 3)
	if left := c.Kubectl("get", "clusterroles,clusterrolebindings,validatingwebhookconfigurations,mutatingwebhookconfigurations,validatingadmissionpolicies", "-l", "app.kubernetes.io/name=tidetable", "-o=name"); left != "" {
		t.Errorf("left behind: %s", left)
	}
	c.Kubectl("get", "schedule", "shop", "cart")
	c.install(chart, values)
}
