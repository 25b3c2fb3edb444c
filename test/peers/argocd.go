package peers

import (
	"bytes"
	"context"
	"strings"

	"tidetable.dev/tidetable/test/controlplane"
)

// Application is the options of an Argo CD Application, each list joined by commas.
type Application struct{ CompareOptions, SyncOptions string }

// Run has Argo CD's engine "diff" or "sync" one manifest in JSON. A diff gives Synced or OutOfSync.
func (a Application) Run(ctx context.Context, user *controlplane.User, verb string, manifest []byte) (string, error) {
	b, err := ArgoCD.Build(ctx)
	if err != nil {
		return "", err
	}
	cmd := user.Command(ctx, b.program("argocd"), "-compare-options="+a.CompareOptions, "-sync-options="+a.SyncOptions, verb)
	cmd.Stdin = bytes.NewReader(manifest)
	output, err := controlplane.Output(cmd)
	return strings.TrimSpace(output), err
}
