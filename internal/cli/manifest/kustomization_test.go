package manifest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"tidetable.dev/tidetable/internal/engine/problem"
)

func builtin(kind, fields string) string {
	return fmt.Sprintf("{apiVersion: builtin, kind: %s, metadata: {name: a}, %s}", kind, fields)
}

// loadingFields are all the ways to make kustomize load PATH.
var loadingFields = []string{
	"resources: [PATH]", "bases: [PATH]", "components: [PATH]", "crds: [PATH]", "configurations: [PATH]", "openapi: {path: PATH}",
	"generators: [PATH]", "transformers: [PATH]", "validators: [PATH]", "Resources: [PATH]",
	"patches: [{path: PATH}]", "patchesJson6902: [{path: PATH, target: {name: a}}]", "patchesStrategicMerge: [PATH]", "replacements: [{path: PATH}]",
	"configMapGenerator: [{name: a, files: [PATH]}]", "configMapGenerator: [{name: a, files: [key=PATH]}]",
	"secretGenerator: [{name: a, envs: [PATH]}]", "secretGenerator: [{name: a, env: PATH}]",
}

var loadingPlugins = []string{
	builtin("PatchTransformer", "path: PATH"), builtin("PatchJson6902Transformer", "Path: PATH, target: {name: a}"),
	builtin("PatchStrategicMergeTransformer", "paths: [PATH]"), builtin("ReplacementTransformer", "replacements: [{path: PATH}]"),
	builtin("ValueAddTransformer", "targetFilePath: PATH"), builtin("ConfigMapGenerator", "files: [key=PATH]"), builtin("SecretGenerator", "envs: [PATH]"),
	"{apiVersion: v1, kind: List, items: [" + builtin("PatchTransformer", "path: PATH") + "]}",
}

// refusal loads a kustomization through an overlay, with a git and a helm that only leave a trace, and returns its one finding.
func refusal(t *testing.T, repository files) string {
	t.Helper()
	const trace = "#!/bin/sh\n: > \"$TRACE\"\n"
	writeFiles(t, with(repository, files{"top/kustomization.yaml": "resources: [../a]", "bin/git": trace, "bin/helm": trace, "a/run": trace}))
	t.Setenv("PATH", lo.Must(filepath.Abs("bin")))
	t.Setenv("TRACE", lo.Must(filepath.Abs("trace")))
	got, findings := loadPaths(t, "top")
	if _, err := os.Stat("trace"); err == nil || got != "" || len(findings) != 1 || !strings.HasSuffix(findings[0], " to -f -") {
		t.Fatalf("%v: got %q and %q; the trace of a program: %v", repository, got, findings, err)
	}
	return findings[0]
}

func TestNothingRemoteIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	host := server.Listener.Addr().String()
	for _, path := range []string{server.URL + "/a.yaml", "HTTP://" + host + "/a/b", "git::" + server.URL + "/a/b", "ssh://" + host + "/a/b", "git@" + host + "/a/b", "file:///a/b"} {
		var repositories []files
		for _, text := range loadingFields {
			repositories = append(repositories, files{"a/kustomization.yaml": strings.ReplaceAll(text, "PATH", path)})
		}
		for _, text := range loadingPlugins {
			text = strings.ReplaceAll(text, "PATH", path)
			repositories = append(repositories,
				files{"a/kustomization.yaml": "transformers: ['" + text + "']"},
				files{"a/kustomization.yaml": "generators: [plugin.yaml]", "a/plugin.yaml": text},
				files{"a/kustomization.yaml": "validators: [../b]", "b/kustomization.yaml": "resources: ['#plugin']", "b/#plugin": text})
		}
		for _, repository := range repositories {
			if got := refusal(t, repository); !strings.HasPrefix(got, "a/kustomization.yaml:") || !strings.Contains(got, "is remote") {
				t.Errorf("%v: %s", repository, got)
			}
		}
	}
	patched := refusal(t, files{
		"a/kustomization.yaml": "transformers: [../b]", "a/patch.yaml": deployment("web", 1),
		"b/kustomization.yaml": "resources: [t.yaml]\npatches: [{target: {name: a}, patch: '- {op: replace, path: /path, value: \"" + server.URL + "\"}'}]",
		"b/t.yaml":             builtin("PatchTransformer", "path: patch.yaml"),
	})
	if !strings.Contains(patched, "does more than list them") {
		t.Error(patched)
	}
}

func TestGitHubWithoutASchemeIsRemote(t *testing.T) {
	for path, want := range map[string]bool{"github.com/a/b": true, "github.com:a/b": true, "vendor/github.com/a/b": false, "web@prod.yaml": false} {
		if remote.MatchString(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestNoProgramIsRun(t *testing.T) {
	const function = `{apiVersion: a.example/v1, kind: Run, metadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: ./run}"}}}`
	for text, want := range map[string]string{
		"helmCharts: [{name: a}]":                                                   "--enable-helm",
		"helmChartInflationGenerator: [{chartName: a}]":                             "--enable-helm",
		"generators: ['" + builtin("HelmChartInflationGenerator", "name: a") + "']": "--enable-helm",
		"transformers: ['" + function + "']":                                        "--enable-alpha-plugins",
	} {
		if got := refusal(t, files{"a/kustomization.yaml": text}); !strings.Contains(got, want) {
			t.Errorf("%s: %s", text, got)
		}
	}
}

// A newer kustomize may load through a new field, which referencesOf and loadingFields must then get.
func TestEveryFieldIsKnown(t *testing.T) {
	known := strings.Fields(`TypeMeta MetaData OpenAPI NamePrefix NameSuffix Namespace CommonLabels Labels CommonAnnotations PatchesStrategicMerge
		PatchesJson6902 Patches Images ImageTags Replacements Replicas Vars SortOptions Resources Components Crds Bases ConfigMapGenerator SecretGenerator
		HelmGlobals HelmCharts HelmChartInflationGenerator GeneratorOptions Configurations Generators Transformers Validators BuildMetadata`)
	for f := range reflect.TypeFor[types.Kustomization]().Fields() {
		if !slices.Contains(known, f.Name) {
			t.Errorf("%s is new", f.Name)
		}
	}
}

func TestObjectsAreThoseThatKustomizeBuilds(t *testing.T) {
	fields := []string{
		"namespace: shop", "namePrefix: prod-", "labels: [{pairs: {tier: web}, includeSelectors: true}]", "commonAnnotations: {owner: '<&>'}",
		"replicas: [{name: web, count: 0}]", "components: [../large]", "buildMetadata: [originAnnotations]",
		"configMapGenerator: [{name: settings, envs: [settings.env], files: [a=patch.yaml]}]", "generatorOptions: {disableNameSuffixHash: true}",
		`patches: [{path: patch.yaml}, {target: {kind: Deployment}, patch: '[{"op": "add", "path": "/metadata/annotations", "value": {"a": "b"}}]'}]`,
		"replacements: [{source: {kind: Deployment}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.note], options: {create: true}}]}]",
		"transformers: ['" + builtin("SuffixTransformer", "suffix: -b, fieldSpecs: [{path: metadata/name}]") + "']",
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		text := "resources: [../base]\n" + strings.Join(lo.Filter(fields, func(string, int) bool { return r.IntN(3) == 0 }), "\n")
		writeFiles(t, with(overlays, files{"x/kustomization.yaml": text, "x/patch.yaml": deployment("web", 3), "x/settings.env": "A=b"}))
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "x")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		docs, findings, err := Load([]string{"x/kustomization.yaml"}, nil)
		want := lo.Map(built.Resources(), func(r *resource.Resource, _ int) string { return string(lo.Must(r.MarshalJSON())) })
		if diff := cmp.Diff(want, lo.Map(docs, func(d *Document, _ int) string { return string(d.JSON) })); diff != "" || len(findings) > 0 || err != nil {
			t.Fatalf("%s\n%s%v %v", text, diff, findings, err)
		}
	}
}

func TestFindingsPointAtTheSourceOfABuiltObject(t *testing.T) {
	writeFiles(t, with(overlays, files{
		"base/web.yaml":        deployment("web", 1) + "---\n" + deployment("web-canary", 1),
		"x/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-\nconfigMapGenerator: [{name: a, options: {disableNameSuffixHash: true}}]",
	}))
	docs, _, err := Load([]string{"x"}, nil)
	got := lo.Map(docs, func(d *Document, _ int) string {
		return filepath.ToSlash(Finding{d, problem.Problem{Field: "spec.replicas", Message: "why"}}.String())
	})
	want := []string{
		"base/web.yaml:6: Deployment/prod-web (built by x/kustomization.yaml): spec.replicas: why",
		"base/web.yaml:13: Deployment/prod-web-canary (built by x/kustomization.yaml): spec.replicas: why",
		"x/kustomization.yaml: ConfigMap/prod-a: spec.replicas: why",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
