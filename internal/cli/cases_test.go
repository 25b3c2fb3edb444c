package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

var (
	checkComment = regexp.MustCompile(`(?m)^# (refuse|warn) (.+)$`)
	wantComment  = regexp.MustCompile(`(?m)^# want (\S+) (\S+) (.+)$`)
	untilComment = regexp.MustCompile(`(?m)^# until (\S+)$`)
)

func eachCase(t *testing.T, test func(t *testing.T, text string)) {
	paths, _ := filepath.Glob("testdata/cases/*/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "testdata/cases/"), func(t *testing.T) { test(t, readFile(t, path)) })
	}
}

// checkPlan holds the plan of the manifests against the comments of a case.
func checkPlan(t *testing.T, comments, manifests string) {
	t.Helper()
	wants := wantComment.FindAllStringSubmatch(comments, -1)
	if len(wants) == 0 {
		return
	}
	want, got := map[string][]string{}, map[string][]string{}
	for _, w := range wants {
		want[w[1]] = append(want[w[1]], w[2]+" "+canonical(t, []byte(w[3])))
	}
	for _, target := range planJSON(t, manifests, "-f", "-", "--from", wants[0][2], "--until", untilComment.FindStringSubmatch(comments)[1]) {
		for _, step := range target.Steps {
			name := target.Kind + "/" + target.Name
			got[name] = append(got[name], step.At+" "+canonical(t, step.Values))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, text string) {
		checks := checkComment.FindAllStringSubmatch(text, -1)
		if len(checks) == 0 && !wantComment.MatchString(text) {
			t.Fatal("the case expects nothing")
		}
		for _, check := range checks {
			r := tidetable(text, "validate", "-f", "-")
			if (r.code == 1) != (check[1] == "refuse") || r.code > 1 || !regexp.MustCompile("(?i)"+check[2]).MatchString(r.stderr) {
				t.Errorf("should %s with /%s/; exit %d: %s", check[1], check[2], r.code, r.stderr)
			}
		}
		checkPlan(t, text, text)
	})
}

func TestEveryFormatShowsEveryCase(t *testing.T) {
	eachCase(t, func(t *testing.T, text string) {
		if want := wantComment.FindStringSubmatch(text); want != nil {
			name := want[1][strings.Index(want[1], "/")+1:]
			for _, format := range formatNames {
				for _, length := range []string{"1s", "3h", "20d", "400d"} {
					r := succeed(t, text, "plan", "-f", "-", "--from", want[2], "--until", length, "-o", format)
					if format != "ics" {
						contains(t, r.stdout, name)
					}
				}
			}
			contains(t, succeed(t, text, "explain", "-f", "-", want[1], "--at", want[2]).stdout, want[1], "Because:")
		}
	})
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	asJSON := func(docs []string) []string {
		var objects []string
		for _, doc := range docs {
			text, _ := yaml.YAMLToJSON([]byte(doc))
			objects = append(objects, string(text))
		}
		return objects
	}
	forms := map[string]func(docs []string) string{
		"CRLF and a byte-order mark": func(docs []string) string {
			return "\ufeff" + strings.ReplaceAll(strings.Join(docs, "\n---\n"), "\n", "\r\n")
		},
		"redirected by PowerShell": func(docs []string) string {
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Join(docs, "\n---\n"))
			return text
		},
		"helm template": func(docs []string) string {
			return "---\n# Source: chart/templates/empty.yaml\n---\n" + strings.Join(docs, "\n\n---\n\n---\n# Source: chart/templates/a.yaml\n") + "\n---\n"
		},
		"unrelated kinds": func(docs []string) string {
			return strings.Join(docs, "\n---\n"+objectYAML("v1", "Service", "name: web", "clusterIP: None")+objectYAML("velero.io/v1", "Schedule", "name: plan", "schedule: '@daily'"))
		},
		"kustomize": func(docs []string) string {
			var sorted []string
			for _, text := range slices.Backward(asJSON(docs)) {
				doc, _ := yaml.JSONToYAML([]byte(text))
				sorted = append(sorted, string(doc))
			}
			return strings.Join(sorted, "---\n")
		},
		"a JSON List": func(docs []string) string {
			return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(asJSON(docs), ",\n") + "]}"
		},
		"a stream of JSON": func(docs []string) string { return strings.Join(asJSON(docs), "\n") },
	}
	for name, save := range forms {
		t.Run(name, func(t *testing.T) {
			eachCase(t, func(t *testing.T, text string) { checkPlan(t, text, save(strings.Split(text, "\n---\n"))) })
		})
	}
}
