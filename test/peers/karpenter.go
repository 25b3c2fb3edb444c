package peers

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

// Allowed is how many nodes Karpenter may disrupt at once, by reason.
type Allowed struct{ Drifted, Empty, Underutilized int }

// AskKarpenter returns what Karpenter's budget code allows at each instant, for a NodePool in JSON with that many nodes.
// It fails on a budget that Karpenter cannot read.
func AskKarpenter(ctx context.Context, nodePool string, nodes int, instants []time.Time) ([]Allowed, error) {
	b, err := Karpenter.Build(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, b.program("karpenter"), strconv.Itoa(nodes))
	for _, instant := range instants {
		cmd.Args = append(cmd.Args, instant.Format(time.RFC3339))
	}
	cmd.Stdin = strings.NewReader(nodePool)
	output, err := controlplane.Output(cmd)
	if err != nil {
		return nil, err
	}
	answers, decoder := make([]Allowed, len(instants)), json.NewDecoder(strings.NewReader(output))
	for i := range answers {
		if err := decoder.Decode(&answers[i]); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// StartKarpenter runs Karpenter with its KWOK provider, whose nodes need StartKWOK. Its metrics and health ports listen
// on every interface and have no flag for their address, so it runs only where loopback is all there is: see Isolate.
func StartKarpenter(ctx context.Context, c *controlplane.ControlPlane) error {
	if !Isolated() {
		return errors.New("two ports of Karpenter would listen beyond loopback: run it inside peers.Isolate")
	}
	b, err := KarpenterKWOK.Build(ctx)
	if err != nil {
		return err
	}
	if err := c.InstallCRDFiles(ctx, filepath.Join(b.Source, "pkg", "apis", "crds"), filepath.Join(b.Source, "kwok", "apis", "crds")); err != nil {
		return err
	}
	probes := controlplane.FreeAddress()
	p, err := c.RunCommand(c.Command(context.WithoutCancel(ctx), b.program("kwok"), "--disable-leader-election=true",
		"--metrics-port="+controlplane.Port(controlplane.FreeAddress()), "--health-probe-port="+controlplane.Port(probes)))
	if err != nil {
		return err
	}
	return p.AwaitPage(ctx, "http://"+probes+"/readyz")
}
