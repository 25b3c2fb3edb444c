// Package peers builds and runs the real controllers of Karmada, KEDA, Karpenter and KWOK on loopback control planes,
// and runs Karpenter's budget code and Argo CD's engine. Each is pinned in a module of its own under tools/.
package peers

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"tidetable.dev/tidetable/test/controlplane"
)

// Tool is a module under tools/, and the pattern of the programs to build in it.
type Tool struct{ name, upstream, programs string }

// The tools.
var (
	ArgoCD    = Tool{"argocd", "github.com/argoproj/argo-cd/gitops-engine", "tool"}
	Karmada   = Tool{"karmada", "github.com/karmada-io/karmada", "tool"}
	KEDA      = Tool{"keda", "github.com/kedacore/keda/v2", "tool"}
	Karpenter = Tool{"karpenter", "sigs.k8s.io/karpenter", "."}
	KWOK      = Tool{"kwok", "sigs.k8s.io/kwok", "tool"}
	// KarpenterKWOK is the whole controller, which takes much longer to build than the budget code.
	KarpenterKWOK = Tool{"karpenter", "sigs.k8s.io/karpenter", "sigs.k8s.io/karpenter/kwok"}
)

// Build is a tool that is ready to run.
type Build struct {
	// Programs is the folder of its programs.
	Programs string
	// Source is the folder of the upstream module, which has its CRDs.
	Source string
}

// Build brings the tool's programs in the user's cache folder up to date. The first time it takes minutes.
func (t Tool) Build(ctx context.Context) (b Build, err error) {
	module := filepath.Join(controlplane.Root, "tools", t.name)
	b.Programs, err = controlplane.Cached(filepath.Join("peers", t.name), func(dir string) error {
		_, err := controlplane.Output(exec.CommandContext(ctx, "go", "build", "-C", module, "-ldflags=-s -w", "-o", dir+"/", t.programs))
		return err
	})
	if err != nil {
		return b, err
	}
	source, err := controlplane.Output(exec.CommandContext(ctx, "go", "list", "-C", module, "-m", "-f", "{{.Dir}}", t.upstream))
	b.Source = strings.TrimSpace(source)
	return b, err
}

func (b Build) program(name string) string { return filepath.Join(b.Programs, name) }

// runAggregated starts an aggregated API server for a group and version, and waits until it answers through the control plane.
func runAggregated(ctx context.Context, c *controlplane.ControlPlane, group, version string, cmd *exec.Cmd) (*controlplane.Process, error) {
	port := controlplane.Port(controlplane.FreeAddress())
	cmd.Args = append(cmd.Args, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--tls-cert-file="+filepath.Join(c.CertDir, "tls.crt"), "--tls-private-key-file="+filepath.Join(c.CertDir, "tls.key"),
		"--authentication-kubeconfig="+c.Kubeconfig, "--authorization-kubeconfig="+c.Kubeconfig)
	cmd.Dir = c.Dir
	server, err := c.RunCommand(cmd)
	if err != nil {
		return nil, err
	}
	err = c.Apply(ctx, fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %[3]s}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[2]s.%[1]s}
spec:
  group: %[1]s
  version: %[2]s
  groupPriorityMinimum: 2000
  versionPriority: 10
  service: {namespace: default, name: %[3]s, port: %[4]s}
  insecureSkipTLSVerify: true # the certificate is for localhost, not for the Service's name
`, group, version, strings.ReplaceAll(group, ".", "-"), port))
	if err != nil {
		return nil, err
	}
	return server, server.Await(ctx, func() error {
		return c.Clientset.RESTClient().Get().AbsPath("/apis", group, version).Do(ctx).Error()
	})
}
