package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/test/controlplane"
)

// deployTool brings a team's namespace to a version. It returns what it printed, which includes the API server's warnings.
type deployTool func(t *testing.T, team *team, v version) string

var deployTools = map[string]deployTool{
	"helm-server-side":  helmTool(true),
	"helm-client-side":  helmTool(false),
	"apply-server-side": kubectlTool("apply", "--server-side"),
	"apply-client-side": kubectlTool("apply"),
	"replace":           replace,
	"rollout-undo":      rolloutUndo,
	"flux":              flux,
}

func (team *team) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := team.Command(t.Context(), tool(t, program), append(args, "--namespace", team.name)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// helmTool upgrades to the version, upgrades past it, and rolls back.
func helmTool(serverSide bool) deployTool {
	return func(t *testing.T, team *team, v version) string {
		mode := "--server-side=" + strconv.FormatBool(serverSide)
		upgrade := func(v version) string {
			dir := t.TempDir()
			must(t, os.Mkdir(filepath.Join(dir, "templates"), 0o700))
			must(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600))
			must(t, os.WriteFile(filepath.Join(dir, "templates", "all.yaml"), []byte(team.manifests(v)), 0o600))
			return team.run(t, "helm", "upgrade", "--install", "shop", dir, mode)
		}
		return upgrade(v) + upgrade(v.next()) + team.run(t, "helm", "rollback", "shop", mode)
	}
}

func kubectlTool(args ...string) deployTool {
	return func(t *testing.T, team *team, v version) string {
		return team.run(t, "kubectl", append([]string{"-f", file(t, team.manifests(v))}, args...)...)
	}
}

func replace(t *testing.T, team *team, v version) string {
	if v == firstVersion {
		return kubectlTool("create")(t, team, v)
	}
	return kubectlTool("replace")(t, team, v)
}

// rolloutUndo applies the version, and goes back to the pods of the one before, which brings their annotations back too.
func rolloutUndo(t *testing.T, team *team, v version) string {
	out := kubectlTool("apply")(t, team, v)
	for _, name := range workloads {
		controlplane.Eventually(t, func() error {
			images := team.run(t, "kubectl", "get", "replicasets", "--selector=app="+name, "--output=jsonpath={..image} ")
			if !strings.Contains(images, fmt.Sprintf(":%d ", v.n)) {
				return fmt.Errorf("%s has only %s", name, images)
			}
			return nil
		})
		if v != firstVersion {
			out += team.run(t, "kubectl", "rollout", "undo", "deployment/"+name)
		}
	}
	return out
}

func (team *team) fluxObjects(t *testing.T, v version) (*ssa.ResourceManager, []*unstructured.Unstructured) {
	objects, err := controlplane.Decode(team.manifests(v))
	must(t, err)
	return ssa.NewResourceManager(team.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"}), objects
}

func flux(t *testing.T, team *team, v version) string {
	manager, objects := team.fluxObjects(t, v)
	_, err := manager.ApplyAll(t.Context(), objects, ssa.DefaultApplyOptions())
	must(t, err)
	return ""
}

// fluxDrift names the objects that Flux would apply again.
func (team *team) fluxDrift(t *testing.T, v version) string {
	manager, objects := team.fluxObjects(t, v)
	var drifted []string
	for _, o := range objects {
		entry, _, _, err := manager.Diff(t.Context(), o, ssa.DefaultDiffOptions())
		if must(t, err); entry.Action != ssa.UnchangedAction {
			drifted = append(drifted, entry.String())
		}
	}
	return strings.Join(drifted, ", ")
}
