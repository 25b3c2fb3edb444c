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

// testCase is a file of manifests and comments, or a folder of manifests with the comments in its file named expect.
type testCase struct {
	comments    string
	path, stdin string // what -f is given
}

func eachCase(t *testing.T, test func(t *testing.T, c testCase)) {
	files, _ := filepath.Glob("testdata/cases/*/*.yaml")
	folders, _ := filepath.Glob("testdata/cases/*/*/expect")
	if len(files) == 0 || len(folders) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range append(files, folders...) {
		text := readFile(t, path)
		c := testCase{comments: text, path: "-", stdin: text}
		if filepath.Base(path) == "expect" {
			path = filepath.Dir(path)
			c = testCase{comments: text, path: path}
		}
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "testdata/cases/"), func(t *testing.T) { test(t, c) })
	}
}

// checkPlan holds the plan of a case's manifests against its comments.
func checkPlan(t *testing.T, c testCase) {
	t.Helper()
	wants := wantComment.FindAllStringSubmatch(c.comments, -1)
	if len(wants) == 0 {
		return
	}
	want, got := map[string][]string{}, map[string][]string{}
	for _, w := range wants {
		want[w[1]] = append(want[w[1]], w[2]+" "+canonical(t, []byte(w[3])))
	}
	for _, target := range planJSON(t, c.stdin, "-f", c.path, "--from", wants[0][2], "--until", untilComment.FindStringSubmatch(c.comments)[1]) {
		name := target.Kind + "/" + target.Name
		if strings.Count(wants[0][1], "/") == 2 {
			name = target.Namespace + "/" + name
		}
		for _, step := range target.Steps {
			got[name] = append(got[name], step.At+" "+canonical(t, step.Values))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, c testCase) {
		checks := checkComment.FindAllStringSubmatch(c.comments, -1)
		if len(checks) == 0 && !wantComment.MatchString(c.comments) {
			t.Fatal("the case expects nothing")
		}
		for _, check := range checks {
			r := tidetable(c.stdin, "validate", "-f", c.path)
			said := filepath.ToSlash(strings.ReplaceAll(r.stderr, c.path+string(filepath.Separator), "")) // the case's own name must not match
			if (r.code == 1) != (check[1] == "refuse") || r.code > 1 || !regexp.MustCompile("(?i)"+check[2]).MatchString(said) {
				t.Errorf("should %s with /%s/; exit %d: %s", check[1], check[2], r.code, r.stderr)
			}
		}
		checkPlan(t, c)
	})
}

func TestEveryFormatShowsEveryCase(t *testing.T) {
	eachCase(t, func(t *testing.T, c testCase) {
		if want := wantComment.FindStringSubmatch(c.comments); want != nil {
			parts := strings.Split(want[1], "/")
			name, kindAndName := parts[len(parts)-1], strings.Join(parts[len(parts)-2:], "/")
			for _, format := range formatNames {
				for _, length := range []string{"1s", "3h", "20d", "400d"} {
					r := succeed(t, c.stdin, "plan", "-f", c.path, "--from", want[2], "--until", length, "-o", format)
					if format != "ics" {
						contains(t, r.stdout, name)
					}
				}
			}
			explain := []string{"explain", "-f", c.path, kindAndName, "--at", want[2]}
			if len(parts) == 3 {
				explain = append(explain, "--namespace="+parts[0])
			}
			contains(t, succeed(t, c.stdin, explain...).stdout, kindAndName, "Because:")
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
		"everything twice": func(docs []string) string { return strings.Join(slices.Repeat(docs, 2), "\n---\n") },
		"a stream of JSON": func(docs []string) string { return strings.Join(asJSON(docs), "\n") },
	}
	for name, save := range forms {
		t.Run(name, func(t *testing.T) {
			eachCase(t, func(t *testing.T, c testCase) {
				if c.stdin != "" {
					c.stdin = save(strings.Split(c.stdin, "\n---\n"))
					checkPlan(t, c)
				}
			})
		})
	}
}
