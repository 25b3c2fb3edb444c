package peers

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// StartKarmada makes c Karmada's API server, and joins the members to it in Push mode, as member1, member2 and so on.
func StartKarmada(ctx context.Context, c *controlplane.ControlPlane, members []*controlplane.ControlPlane, schedulerArgs ...string) error {
	b, err := installKarmada(ctx, c)
	if err != nil {
		return err
	}
	if err := startKarmadaWebhook(ctx, c, b); err != nil {
		return err
	}
	_, err = runAggregated(ctx, c, "cluster.karmada.io", "v1alpha1", c.Command(context.WithoutCancel(ctx), b.program("aggregated-apiserver"),
		"--kubeconfig="+c.Kubeconfig, "--etcd-servers="+c.EtcdURL, "--etcd-prefix=/karmada"))
	if err != nil {
		return err
	}
	manager, err := runKarmadaController(ctx, c, b.program("controller-manager"),
		"--controllers=cluster,clusterStatus,binding,bindingStatus,execution,workStatus,namespace")
	if err != nil {
		return err
	}
	if _, err := runKarmadaController(ctx, c, b.program("scheduler"), schedulerArgs...); err != nil {
		return err
	}
	for i, member := range members {
		name := fmt.Sprint("member", i+1)
		if err := join(ctx, c, name, member); err != nil {
			return err
		}
		err := manager.Await(ctx, func() error {
			_, err := c.Kubectl(ctx, "wait", "--for=condition=Ready", "--timeout=10s", "clusters.cluster.karmada.io/"+name)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// StartKarmadaCron runs only the CronFederatedHPA controller, on a plain API server.
func StartKarmadaCron(ctx context.Context, c *controlplane.ControlPlane, args ...string) (*controlplane.Process, error) {
	b, err := installKarmada(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := c.InstallCRDFiles(ctx, filepath.Join(controlplane.Root, "test", "peers", "cluster.yaml")); err != nil {
		return nil, err
	}
	return runKarmadaController(ctx, c, b.program("controller-manager"), append(args, "--controllers=cronFederatedHorizontalPodAutoscaler")...)
}

func installKarmada(ctx context.Context, c *controlplane.ControlPlane) (Build, error) {
	b, err := Karmada.Build(ctx)
	if err != nil {
		return b, err
	}
	crds, err := filepath.Glob(filepath.Join(b.Source, "charts", "karmada", "_crds", "bases", "*"))
	if err != nil {
		return b, err
	}
	if err := c.InstallCRDFiles(ctx, crds...); err != nil {
		return b, err
	}
	return b, c.ApplyObjects(ctx, build.Namespace("karmada-system").Manifest(), build.Namespace("karmada-cluster").Manifest())
}

func runKarmadaController(ctx context.Context, c *controlplane.ControlPlane, program string, args ...string) (*controlplane.Process, error) {
	probes := controlplane.FreeAddress()
	p, err := c.Run(program, append(args, "--kubeconfig="+c.Kubeconfig, "--leader-elect=false",
		"--metrics-bind-address="+controlplane.FreeAddress(), "--health-probe-bind-address="+probes)...)
	if err != nil {
		return nil, err
	}
	return p, p.AwaitPage(ctx, "http://"+probes+"/healthz")
}

func startKarmadaWebhook(ctx context.Context, c *controlplane.ControlPlane, b Build) error {
	address := controlplane.FreeAddress()
	webhook, err := c.Run(b.program("webhook"), "--kubeconfig="+c.Kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address=0",
		"--bind-address=127.0.0.1", "--secure-port="+controlplane.Port(address), "--cert-dir="+c.CertDir)
	if err != nil {
		return err
	}
	err = webhook.Await(ctx, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	if err != nil {
		return err
	}
	template, err := os.ReadFile(filepath.Join(b.Source, "artifacts", "deploy", "webhook-configuration.yaml"))
	if err != nil {
		return err
	}
	return c.Apply(ctx, strings.NewReplacer(
		"karmada-webhook.karmada-system.svc:443", address,
		"{{caBundle}}", base64.StdEncoding.EncodeToString(c.Config.CAData),
		"timeoutSeconds: 3\n", "timeoutSeconds: 30\n", // the machine may be busy
	).Replace(string(template)))
}

// join does by hand what `karmadactl join` does, which waits for a token controller that the members lack.
func join(ctx context.Context, c *controlplane.ControlPlane, name string, member *controlplane.ControlPlane) error {
	err := member.Apply(ctx, `
apiVersion: v1
kind: ServiceAccount
metadata: {name: karmada}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: karmada}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, namespace: default, name: karmada}
`)
	if err != nil {
		return err
	}
	account, err := member.ServiceAccount(ctx, "default", "karmada")
	if err != nil {
		return err
	}
	return c.Apply(ctx, fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {namespace: karmada-cluster, name: %[1]s}
stringData: {token: %[3]q, caBundle: %[4]q}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: %[1]s}
spec:
  syncMode: Push
  apiEndpoint: %[2]q
  secretRef: {namespace: karmada-cluster, name: %[1]s}
`, name, account.Config.Host, account.Config.BearerToken, account.Config.CAData))
}
