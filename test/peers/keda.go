package peers

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// KEDASettings are added to KEDA's defaults.
type KEDASettings struct {
	// Args go to the operator and the adapter alike.
	Args []string
	// Env holds NAME=value pairs.
	Env []string
}

// StartKEDA runs KEDA's operator and metrics adapter, and returns them. The adapter's metrics port listens on every
// interface and has no flag for its address, so it runs only where loopback is all there is: see Isolate.
func StartKEDA(ctx context.Context, c *controlplane.ControlPlane, settings KEDASettings) ([]*controlplane.Process, error) {
	if !Isolated() {
		return nil, errors.New("KEDA's adapter would listen beyond loopback: run it inside peers.Isolate")
	}
	b, err := KEDA.Build(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.InstallCRDFiles(ctx, filepath.Join(b.Source, "config", "crd", "bases")); err != nil {
		return nil, err
	}
	if err := c.ApplyObjects(ctx, build.Namespace("keda").Manifest()); err != nil {
		return nil, err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := c.Command(context.WithoutCancel(ctx), b.program(name), append(args, settings.Args...)...)
		cmd.Env = append(cmd.Env, "WATCH_NAMESPACE=", "POD_NAMESPACE=keda", "KEDA_CLUSTER_OBJECT_NAMESPACE=keda")
		cmd.Env = append(cmd.Env, settings.Env...)
		return cmd
	}

	probes, service := controlplane.FreeAddress(), controlplane.FreeAddress()
	operator, err := c.RunCommand(command("operator", "--cert-dir="+c.CertDir, "--metrics-service-bind-address="+service,
		"--metrics-bind-address="+controlplane.FreeAddress(), "--health-probe-bind-address="+probes))
	if err != nil {
		return nil, err
	}
	if err := operator.AwaitPage(ctx, "http://"+probes+"/readyz"); err != nil {
		return nil, err
	}
	adapter, err := runAggregated(ctx, c, "external.metrics.k8s.io", "v1beta1", command("adapter", "--cert-dir="+c.CertDir,
		"--metrics-service-address="+service, "--lister-kubeconfig="+c.Kubeconfig, "--port="+controlplane.Port(controlplane.FreeAddress())))
	return []*controlplane.Process{operator, adapter}, err
}

// StartKEDAWebhook has KEDA's webhook validate every ScaledObject. It comes after StartKEDA, and needs the same isolation.
func StartKEDAWebhook(ctx context.Context, c *controlplane.ControlPlane) error {
	if !Isolated() {
		return errors.New("KEDA's webhook would listen beyond loopback: run it inside peers.Isolate")
	}
	b, err := KEDA.Build(ctx)
	if err != nil {
		return err
	}
	authority, err := os.ReadFile(filepath.Join(c.CertDir, "ca.crt"))
	if err != nil {
		return err
	}
	port, probes := controlplane.Port(controlplane.FreeAddress()), controlplane.FreeAddress()
	webhook, err := c.RunCommand(c.Command(context.WithoutCancel(ctx), b.program("webhooks"), "--cert-dir="+c.CertDir, "--port="+port,
		"--metrics-bind-address="+controlplane.FreeAddress(), "--health-probe-bind-address="+probes, "--cache-miss-to-direct-client"))
	if err != nil {
		return err
	}
	if err := webhook.AwaitPage(ctx, "http://"+probes+"/readyz"); err != nil {
		return err
	}
	return c.Apply(ctx, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: keda}
webhooks:
- name: scaledobjects.keda.sh
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: "https://localhost:%s/validate-keda-sh-v1alpha1-scaledobject", caBundle: %s}
  rules: [{operations: [CREATE, UPDATE], apiGroups: [keda.sh], apiVersions: [v1alpha1], resources: [scaledobjects]}]
`, port, base64.StdEncoding.EncodeToString(authority)))
}
