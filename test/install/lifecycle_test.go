package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

const (
	schedule = `
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: %[1]s, namespace: default}
spec:
  target: {kind: Deployment, name: %[1]s}
  rules: [{name: rule, when: %[2]s, set: {replicas: 0}}]
`
	sinceLongAgo = `{from: "2020-01-01"}`
	badCron      = `{cron: "0 25 * * *", duration: 1h}`
	oddEnd       = `{during: "09:00-23:59"}`
)

// onLoopback returns values that put the operator on free ports, and the webhook's URL on one of them.
func onLoopback() string {
	port := func() string { return controlplane.Port(controlplane.FreeAddress()) }
	return fmt.Sprintf("ports: {metrics: %s, health: %s, webhook: %s}\nwebhook: {url: 'https://127.0.0.1:%[3]s'}\n", port(), port(), port())
}

func installedOperator(t *testing.T, c *controlplane.ControlPlane, namespace string) *appsv1.Deployment {
	t.Helper()
	var operator appsv1.Deployment
	must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "tidetable"}, &operator))
	return &operator
}

// runPod does a kubelet's part: it runs the Deployment's arguments, bound to loopback, until the probes pass.
func runPod(t *testing.T, c *controlplane.ControlPlane, kubeconfig string, extraArgs ...string) *controlplane.Process {
	t.Helper()
	binary, err := controlplane.Tidetable()
	must(t, err)
	container := installedOperator(t, c, namespace).Spec.Template.Spec.Containers[0]
	args := append(append(container.Args, "--kubeconfig="+kubeconfig), extraArgs...)
	var probes string
	for i := range args {
		args[i] = strings.Replace(args[i], "-bind-address=:", "-bind-address=127.0.0.1:", 1)
		if address, found := strings.CutPrefix(args[i], "--health-probe-bind-address="); found {
			probes = "http://" + address
		}
	}
	process, err := c.Run(binary, args...)
	must(t, err)
	must(t, process.Await(t.Context(), func() error {
		_, alive := controlplane.Fetch(t.Context(), probes+container.LivenessProbe.HTTPGet.Path)
		_, ready := controlplane.Fetch(t.Context(), probes+container.ReadinessProbe.HTTPGet.Path)
		return errors.Join(alive, ready)
	}))
	return process
}

// installOnLoopback installs the chart, and returns how to start one of its pods and wait for its webhook.
func installOnLoopback(t *testing.T, c *controlplane.ControlPlane, values ...string) (start func() *controlplane.Process) {
	t.Helper()
	install(t, c, chart, onLoopback()+strings.Join(values, "\n"))
	kubectl(t, c, "wait", "crd", "--all", "--for=condition=Established")
	account, err := c.ServiceAccount(t.Context(), namespace, "tidetable")
	must(t, err)
	return func() *controlplane.Process {
		pod := runPod(t, c, account.Kubeconfig)
		must(t, c.AwaitWebhooks(t.Context()))
		return pod
	}
}

// apply is `kubectl apply` of a Schedule. It returns all that kubectl printed.
func apply(t *testing.T, c *controlplane.ControlPlane, name, when string, flags ...string) (string, error) {
	t.Helper()
	return c.KubectlWithInput(t.Context(), fmt.Sprintf(schedule, name, when), append([]string{"apply", "-f", "-"}, flags...)...)
}

func awaitRefusal(t *testing.T, c *controlplane.ControlPlane) (out string) {
	t.Helper()
	controlplane.Eventually(t, func() (err error) {
		if out, err = apply(t, c, "bad", badCron, "--dry-run=server"); err == nil || !strings.Contains(out, "denied the request") {
			return errors.New("the webhook did not refuse a bad cron: " + out)
		}
		return nil
	})
	return out
}

func awaitReplicas(t *testing.T, c *controlplane.ControlPlane, name string, want int32) {
	t.Helper()
	controlplane.Eventually(t, func() error {
		var workload appsv1.Deployment
		must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: name}, &workload))
		if *workload.Spec.Replicas != want {
			return fmt.Errorf("%s has %d replicas, want %d", name, *workload.Spec.Replicas, want)
		}
		return nil
	})
}

// putToSleep makes a Deployment of three and a Schedule that takes it to zero.
func putToSleep(t *testing.T, c *controlplane.ControlPlane, name string) {
	t.Helper()
	must(t, c.Apply(t.Context(), controlplane.Deployment("default", name, 3)))
	if out, err := apply(t, c, name, sinceLongAgo); err != nil {
		t.Fatal(out)
	}
	awaitReplicas(t, c, name, 0)
}

// olderChart is a copy of the chart whose Schedule has a column called "Older".
func olderChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(chart)))
	path := filepath.Join(dir, "generated", "crds", "tidetable.dev_schedules.yaml")
	crd, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(crd, []byte("name: Ready"), []byte("name: Older"), 1), 0o600))
	return dir
}

func TestFromInstallToUninstall(t *testing.T) {
	t.Parallel()
	c, values := newCluster(t), onLoopback()
	firstColumn := func() string {
		return kubectl(t, c, "get", "crd", "schedules.tidetable.dev", "-o=jsonpath={.spec.versions[0].additionalPrinterColumns[0].name}")
	}
	certificate := func() string {
		return kubectl(t, c, "get", "validatingwebhookconfiguration", "tidetable-webhook", "-o=jsonpath={.webhooks[0].clientConfig.caBundle}")
	}
	install(t, c, olderChart(t), values)
	kubectl(t, c, "wait", "crd", "--all", "--for=condition=Established")
	account, err := c.ServiceAccount(t.Context(), namespace, installedOperator(t, c, namespace).Spec.Template.Spec.ServiceAccountName)
	must(t, err)

	t.Log("the leader scales a workload while the webhook's address is dead")
	var elsewhere []string
	for _, server := range []string{"metrics", "health-probe", "webhook"} {
		elsewhere = append(elsewhere, "--"+server+"-bind-address="+controlplane.FreeAddress())
	}
	leader := runPod(t, c, account.Kubeconfig, elsewhere...)
	putToSleep(t, c, "shop")
	if out, err := apply(t, c, "slipped-in", badCron); err != nil {
		t.Fatalf("a webhook that is down blocked the cluster: %s", out)
	}

	t.Log("the standby refuses and warns in the words of validate")
	standby := runPod(t, c, account.Kubeconfig)
	binary, err := controlplane.Tidetable()
	must(t, err)
	validate := func(when string) string {
		out, _ := c.Command(t.Context(), binary, "validate", "-f", file(t, fmt.Sprintf(schedule, "bad", when))).CombinedOutput()
		return string(out)
	}
	_, refusal, _ := strings.Cut(strings.TrimSpace(awaitRefusal(t, c)), "denied the request: ")
	mustContain(t, refusal, "spec.rules[0].when.cron: ", "25")
	mustContain(t, validate(badCron), refusal)
	controlplane.Eventually(t, func() error {
		out, err := apply(t, c, "odd", oddEnd, "--dry-run=server")
		must(t, err)
		_, warning, found := strings.Cut(out, "Warning: spec.rules[0].when.during: ")
		if !found {
			return errors.New("no warning: " + out)
		}
		warning, _, _ = strings.Cut(warning, "\n")
		mustContain(t, validate(oddEnd), warning)
		return nil
	})
	kubectl(t, c, "label", "schedule", "slipped-in", "team=shop")
	kubectl(t, c, "delete", "schedule", "slipped-in")

	t.Log("an upgrade and a re-apply change the CRDs and leave the certificate alone")
	before, column := certificate(), firstColumn()
	helm(t, c, "upgrade", "tidetable", chart, "--values", file(t, values))
	rendered, err := template(t, values)
	must(t, err)
	kubectl(t, c, "apply", "--server-side", "--field-manager=gitops", "-f", file(t, rendered))
	if column != "Older" || firstColumn() != "Ready" || before == "" || certificate() != before {
		t.Errorf("the column went from %s to %s, and the caBundle from %q to %q", column, firstColumn(), before, certificate())
	}
	awaitRefusal(t, c)

	t.Log("the certificate can be replaced")
	shell(t, c.Kubeconfig, documented(t, "docs/install.md", "patch secret"))
	controlplane.Eventually(t, func() error {
		if certificate() == before {
			return errors.New("the caBundle is the old one")
		}
		return nil
	})
	awaitRefusal(t, c)

	t.Log("the standby takes over")
	must(t, leader.Stop())
	putToSleep(t, c, "cart")

	t.Log("the documented uninstall leaves nothing asleep, and keeps the Schedules for a new install")
	if out, err := uninstall(t, c, script(t, c.Kubeconfig, documented(t, "docs/operations.md", "helm uninstall")), ""); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	<-standby.Done()
	if left := kubectl(t, c, "get", "deployments,scheduledtargets", "--show-managed-fields", "-o=yaml"); strings.Contains(left, "tidetable") {
		t.Errorf("left behind: %s", left)
	}
	awaitReplicas(t, c, "shop", 3)
	awaitReplicas(t, c, "cart", 3)
	if left := kubectl(t, c, "get", "clusterroles,clusterrolebindings,validatingwebhookconfigurations,mutatingwebhookconfigurations,validatingadmissionpolicies", "-l", "app.kubernetes.io/name=tidetable", "-o=name"); left != "" {
		t.Errorf("left behind: %s", left)
	}
	kubectl(t, c, "get", "schedule", "shop", "cart")
	install(t, c, chart, values)
}
