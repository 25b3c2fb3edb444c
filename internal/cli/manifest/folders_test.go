package manifest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/tidwall/gjson"
)

func deployment(name string, replicas int) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %s\nspec:\n  replicas: %d\n", name, replicas)
}

// loadPaths gives each object as NAMESPACE/NAME=REPLICAS, and the findings.
func loadPaths(t *testing.T, paths ...string) (objects string, findings []string) {
	t.Helper()
	docs, found, err := Load(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(lo.Map(docs, func(d *Document, _ int) string {
		return d.Namespace + "/" + d.Name + "=" + gjson.GetBytes(d.JSON, "spec.replicas").Raw
	}), " "), lo.Map(Texts(found), func(text string, _ int) string { return filepath.ToSlash(text) })
}

var overlays = files{
	"base/kustomization.yaml":    "resources: [web.yaml]",
	"base/web.yaml":              deployment("web", 1),
	"large/kustomization.yaml":   "kind: Component\npatches: [{path: patch.yaml}]",
	"large/patch.yaml":           deployment("web", 9),
	"env/dev/Kustomization":      "namespace: dev\nresources: [../../base]\npatches: [{path: patch.yaml}]",
	"env/dev/patch.yaml":         deployment("web", 2),
	"env/prod/kustomization.yml": "namespace: prod\nresources: [../../base]\ncomponents: [../../large]",
}

var helmChart = files{
	"shop/Chart.yaml":                     "apiVersion: v2\nname: shop",
	"shop/templates/plain.yaml":           deployment("plain", 1),
	"shop/templates/deep/web.yaml":        "{{- if .Values.kind }}",
	"shop/templates/kustomization.yaml":   "{{ .Values.resources }}",
	"shop/charts/cache/Chart.yaml":        "apiVersion: v2\nname: cache",
	"shop/charts/cache/templates/web.yml": deployment(`"{{ .Release.Name }}"`, 1),
	"shop/crds/crd.yaml":                  "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}",
}

func with(base, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func TestRepositories(t *testing.T) {
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: flux}\nspec: {path: ./apps}\n"
	stray := with(overlays, files{"base/old.yaml": deployment("old", 1), "base/notes.yaml": "kind: [", "base/try/kustomization.yaml": "resources: [try.yaml]", "base/try/try.yaml": deployment("try", 1)})
	for _, c := range []struct {
		name     string
		files    files
		paths    string
		want     string
		findings []string // how each begins
	}{
		{"an overlay", overlays, "env/dev", "dev/web=2", nil},
		{"its file", overlays, "env/prod/kustomization.yml", "prod/web=9", nil},
		{"a parent", overlays, "env", "dev/web=2 prod/web=9", nil},
		{"the whole repository", overlays, ".", "dev/web=2 prod/web=9", nil},
		{"a base too", overlays, "base env/dev env/dev/../dev", "dev/web=2", nil},
		{"a shell's wildcard", overlays, "env/dev/patch.yaml env/dev/Kustomization", "dev/web=2", nil},
		{"a file by itself", overlays, "base/web.yaml", "/web=1", nil},
		{"a component that nothing uses", with(overlays, files{"env/prod/kustomization.yml": "resources: [../../base]"}), ".", "dev/web=2 /web=1",
			[]string{"large/kustomization.yaml: warning: is not built"}},
		{"files that are not listed", stray, "base", "/web=1",
			[]string{"base/try/kustomization.yaml: warning: is not built", "base/kustomization.yaml: warning: does not list base/old.yaml; "}},
		{"files that are named", stray, "base base/old.yaml base/try", "/web=1 /old=1 /try=1", nil},
		{"a kustomization within another, from a parent", stray, ".", "/try=1 dev/web=2 prod/web=9", []string{"base/kustomization.yaml: warning: does not list base/old.yaml; "}},
		{"Flux's kind", files{"kustomization.yaml": flux, "web.yaml": deployment("web", 1)}, ".", "/flux= /web=1", nil},
		{"Flux's kind as a resource", files{"kustomization.yaml": "resources: [ks.yaml]", "ks.yaml": flux}, ".", "/flux=", nil},
		{"a kustomization under another name", files{"prod.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization"}, ".", "/=", []string{"prod.yaml: warning: its Kustomization is not built"}},
		{"built-in transformers", with(overlays, files{
			"x/kustomization.yaml": "resources: [../base]\ntransformers: [../t]", "x/patch.yaml": deployment("web", 4),
			"t/kustomization.yaml": "resources: [t.yaml]", "t/t.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: patch.yaml}",
		}), "t x", "/web=4", nil},

		{"a cycle", files{"a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources:\n- ../a"}, ".", "", []string{`b/kustomization.yaml:2: resources[0]: "a" uses this kustomization in turn`}},
		{"itself", files{"kustomization.yaml": "resources: [.]"}, ".", "", []string{`kustomization.yaml:1: resources[0]: "." uses this`}},
		{"a missing file", with(overlays, files{"base/kustomization.yaml": "resources:\n- web.yaml\n- wev.yaml"}), ".", "", []string{`base/kustomization.yaml:3: resources[1]: "base/wev.yaml": `}},
		{"a plain folder", files{"kustomization.yaml": "resources: [a]", "a/web.yaml": deployment("web", 1)}, ".", "", []string{`kustomization.yaml:1: resources[0]: "a" has no kustomization.yaml`}},
		{"bad YAML in a base", with(overlays, files{"base/web.yaml": "kind: A\nb: c: d"}), "env", "", []string{"base/web.yaml:2: invalid YAML"}},
		{"an unknown field", files{"kustomization.yaml": "resourcez: [web.yaml]", "web.yaml": deployment("web", 1)}, ".", "", []string{`kustomization.yaml: invalid Kustomization: json: unknown field "resourcez"`}},
		{"two in a folder", with(overlays, files{"base/kustomization.yml": "resources: [web.yaml]"}), "base", "", []string{"base/kustomization.yaml: base/kustomization.yml is a kustomization too"}},
		{"a patch of nothing", with(overlays, files{"env/dev/patch.yaml": deployment("wev", 2)}), "env/dev", "", []string{"env/dev/Kustomization: cannot be built: no resource matches"}},
		{"a file outside its folder", with(overlays, files{"x/kustomization.yaml": "resources: [../base/web.yaml]"}), "x", "", []string{"x/kustomization.yaml: cannot be built: "}},

		{"charts in a repository", helmChart, ".", "/crd=", []string{"shop/charts/cache: warning: is a Helm chart", "shop: warning: is a Helm chart, whose templates are not read; pipe `helm template shop` to -f -"}},
		{"a chart", helmChart, "shop", "/crd=", []string{"shop/charts/cache: warning: ", "shop: is a Helm chart"}},
		{"a chart with manifests beside it", with(helmChart, files{"shop/deploy/web.yaml": deployment("web", 1)}), "shop", "/crd= /web=1", []string{"shop/charts/cache: warning: ", "shop: warning: "}},
		{"templates", helmChart, "shop/templates shop/templates/deep shop/templates/plain.yaml", "", []string{"shop: is a Helm chart"}},
		{"what Helm wrote to a folder", files{"shop/templates/web.yaml": deployment("web", 1)}, ".", "/web=1", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			writeFiles(t, c.files)
			got, findings := loadPaths(t, strings.Fields(c.paths)...)
			for i := range min(len(findings), len(c.findings)) {
				if strings.HasPrefix(findings[i], c.findings[i]) {
					findings[i] = c.findings[i]
				}
			}
			if diff := cmp.Diff(append([]string{c.want}, c.findings...), append([]string{got}, findings...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFromWithinTemplates(t *testing.T) {
	writeFiles(t, helmChart)
	t.Chdir("shop/templates/deep")
	if got, findings := loadPaths(t, "."); got != "" || len(findings) != 1 || !strings.Contains(findings[0], "`helm template ../..`") {
		t.Errorf("got %q and %q", got, findings)
	}
}

func TestABaseBehindALinkIsNotBuiltAgain(t *testing.T) {
	writeFiles(t, with(overlays, files{"x/kustomization.yaml": "namespace: x\nresources: [link]"}))
	if err := os.Symlink("../base", "x/link"); err != nil {
		t.Skip(err)
	}
	if got, findings := loadPaths(t, "base", "x"); got != "x/web=1" || len(findings) > 0 {
		t.Errorf("got %q and %q", got, findings)
	}
}
