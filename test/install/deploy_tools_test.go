package install

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fluxcd/pkg/ssa"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// deployTool brings a team's namespace to a version. It returns what it printed, which includes the API server's warnings.
type deployTool func(team, version) string

var deployTools = map[string]deployTool{
	"helm-server-side":  helmTool("--server-side=true"),
	"helm-client-side":  helmTool("--server-side=false"),
	"apply-server-side": kubectlTool("apply", "--server-side"),
	"apply-client-side": kubectlTool("apply"),
	"replace":           replace,
	"rollout-undo":      rolloutUndo,
	"flux":              flux,
}

// chartOf returns the folder of a chart that has these objects.
func chartOf(t *testing.T, objects ...build.Builder) string {
	dir := t.TempDir()
	framework.Check(t, os.CopyFS(dir, fstest.MapFS{
		"Chart.yaml":         {Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")},
		"templates/all.yaml": {Data: []byte(framework.Text(objects...))},
	}))
	return dir
}

// helmTool upgrades to the version, upgrades past it, and rolls back.
func helmTool(mode string) deployTool {
	return func(c team, v version) string {
		upgrade := func(v version) string {
			return c.Exits(0, "helm", "upgrade", "--install", "shop", chartOf(c.T, v.objects(c.Namespace)...), mode)
		}
		return upgrade(v) + upgrade(v.next()) + c.Exits(0, "helm", "rollback", "shop", mode)
	}
}

func kubectlTool(args ...string) deployTool {
	return func(c team, v version) string {
		return c.Exits(0, "kubectl", append([]string{"-f", framework.TempFile(c.T, framework.Text(v.objects(c.Namespace)...))}, args...)...)
	}
}

func replace(c team, v version) string {
	if v == firstVersion {
		return kubectlTool("create")(c, v)
	}
	return kubectlTool("replace")(c, v)
}

// rolloutUndo applies the version, and goes back to the pods of the one before, which brings their annotations back too.
func rolloutUndo(c team, v version) string {
	out := kubectlTool("apply")(c, v)
	for _, name := range workloads {
		c.Eventually(func() error {
			images := c.Kubectl("get", "replicasets", "--selector=app="+name, "--output=jsonpath={..image} ")
			if !strings.Contains(images, fmt.Sprintf(":%d ", v.n)) {
				return fmt.Errorf("%s has only %s", name, images)
			}
			return nil
		})
		if v != firstVersion {
			out += c.Exits(0, "kubectl", "rollout", "undo", "deployment/"+name)
		}
	}
	return out
}

func (c team) fluxObjects(v version) (*ssa.ResourceManager, manifests) {
	objects := framework.Must(controlplane.Decode(framework.Text(v.objects(c.Namespace)...)))(c.T)
	return ssa.NewResourceManager(c.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"}), objects
}

func flux(c team, v version) string {
	manager, objects := c.fluxObjects(v)
	framework.Must(manager.ApplyAll(c.T.Context(), objects, ssa.DefaultApplyOptions()))(c.T)
	return ""
}

// checkNoFluxDrift checks that Flux would apply no object again.
func (c team) checkNoFluxDrift(v version) {
	manager, objects := c.fluxObjects(v)
	for _, o := range objects {
		entry, _, _, err := manager.Diff(c.T.Context(), o, ssa.DefaultDiffOptions())
		c.Check(err)
		framework.Equal(c.T, "what Flux would do to "+entry.Subject, entry.Action, ssa.UnchangedAction)
	}
}
