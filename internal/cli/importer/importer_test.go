package importer

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"tidetable.dev/tidetable/internal/cli/manifest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func load(t testing.TB, text string) []*manifest.Document {
	t.Helper()
	docs, findings, err := manifest.Load([]string{"-"}, strings.NewReader(text))
	if err != nil || len(findings) > 0 {
		t.Fatalf("loading: %v %v\n%s", err, findings, text)
	}
	return docs
}

func written(t testing.TB, docs []*manifest.Document) string {
	t.Helper()
	var text bytes.Buffer
	if err := Write(&text, docs); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func parseFlags(args ...string) (Options, error) {
	var o Options
	flags := pflag.NewFlagSet("import", pflag.ContinueOnError)
	o.AddFlags(flags)
	return o, flags.Parse(args)
}

// sample is a file in testdata, whose first line may give flags.
type sample struct {
	path, text string
	options    Options
}

func samples(t testing.TB) []sample {
	paths, _ := filepath.Glob("testdata/*.yaml")
	var all []sample
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := sample{path: path, text: string(text)}
		first, _, _ := strings.Cut(s.text, "\n")
		if args, ok := strings.CutPrefix(first, "# flags:"); ok {
			if s.options, err = parseFlags(strings.Fields(args)...); err != nil {
				t.Fatal(err)
			}
		}
		all = append(all, s)
	}
	return all
}

// The expected output is model-labelled.
func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			result := Convert(load(t, s.text), s.options)
			got := written(t, result.Output) + "\n# Findings\n"
			for _, f := range result.Findings {
				got += strings.TrimPrefix(f.String(), manifest.Stdin+":") + "\n"
			}
			got += "\n# Steps\n" + strings.Join(result.Steps, "\n") + "\n\n# Documents after the switch\n"
			for _, doc := range result.Documents {
				got += fmt.Sprintln(doc.GVK.Group, doc)
			}
			path := strings.TrimSuffix(s.path, ".yaml") + ".want"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Error(diff)
			}
			checkOutput(t, result)
		})
	}
}

func TestNothingIsImportedTwice(t *testing.T) {
	for _, s := range samples(t) {
		docs := load(t, s.text)
		first := Convert(docs, s.options)
		for name, again := range map[string][]*manifest.Document{
			"after the switch":  first.Documents,
			"during the switch": slices.Concat(docs, first.Output),
			"given twice":       slices.Concat(docs, docs, first.Output),
		} {
			if second := Convert(again, s.options); len(second.Output) > 0 {
				t.Errorf("%s, %s:\n%s", s.path, name, written(t, second.Output))
			}
		}
	}
}

func TestSilentWithNothingToImport(t *testing.T) {
	docs := load(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: many, image: caas/downscaler/agent}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: up, annotations: {downscaler/exclude: "true"}}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, spec: {disruption: {budgets: [{nodes: "0", schedule: bad, duration: 1h}]}}}
---
{apiVersion: tidetable.dev/v1alpha1, kind: Override, metadata: {name: a, namespace: tidetable-system}, spec: {target: {kind: NodePool, name: a}}}
`)
	result := Convert(docs, Options{})
	if len(result.Output)+len(result.Findings)+len(result.Steps) > 0 || !slices.Equal(result.Documents, docs) {
		t.Errorf("got %+v", result)
	}
}

const uptime = `annotations: {downscaler/uptime: "Mon-Fri 08:00-18:00 UTC"}`

func TestNamesDoNotCollide(t *testing.T) {
	long := strings.Repeat("a", 253)
	result := Convert(load(t, fmt.Sprintf(`
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: web, namespace: shop}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, %[1]s}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, namespace: shop, %[1]s}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: other, %[1]s}}
---
{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: nights}, spec: {weekdays: "*", sleepAt: "20:00", wakeUpAt: "08:00"}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[2]s, %[1]s}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %[2]s, %[1]s}}
`, uptime, long)), Options{Namespace: "shop"})
	var got []string
	for _, doc := range result.Output {
		got = append(got, doc.Namespace+"/"+doc.Name)
	}
	if diff := cmp.Diff([]string{"/nights", "/web-2", "other/web", "/" + long, "shop/web-3", "/" + long[:243] + "-2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNamesStayTextInCommands(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip(err)
	}
	const name, namespace = `it's $HOME; "a" *`, "--all x"
	doc := &manifest.Document{GVK: sleepInfoKind, Name: name, Namespace: namespace}
	command := (&conversion{input: newInput(nil, Options{})}).kubectl("delete", doc)
	out, err := exec.Command(shell, "-c", `kubectl() { printf '%s\n' "$@"; }; `+command).Output()
	if want := "delete\nsleepinfo.kube-green.com/" + name + "\n--namespace=" + namespace + "\n"; err != nil || string(out) != want {
		t.Errorf("%s gave %q, %v", command, out, err)
	}
}

func TestWriteKeepsEveryValue(t *testing.T) {
	const data = `{"apiVersion":"v1","kind":"A","metadata":{"name":"no"},"set":{"on":"y","a: b":"1e3","":"~","\u003c\u003c":"a\nb"},` +
		`"list":["12:30","2027-01-01","0x1F","*/5 # é",1.5,9007199254740993,true,null,{},[]]}`
	doc := manifest.FromJSON("cluster", []byte(data))
	if got := load(t, written(t, []*manifest.Document{doc}))[0].JSON; string(got) != data {
		t.Errorf("got  %s\nwant %s", got, data)
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for arg, want := range map[string]string{
		"--downscaler=rust":              "python go",
		"--controller-zone=Europe/Berln": "Europe/Berlin",
		"--downscaler-kinds=Pod":         "Deployment",
		"--downscaler-default=up=always": "uptime",
	} {
		if _, err := parseFlags(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", arg, err, want)
		}
	}
}

func TestMistypedInputIsRefusedOrGivesValidOutput(t *testing.T) {
	g := newGenerator()
	token := regexp.MustCompile(`"[^"\n]*"|\b\d+\b|\{[^{}\n]*\}|\[[^][\n]*\]`)
	for _, s := range samples(t) {
		tokens := token.FindAllStringIndex(s.text, -1)
		for range trials() {
			at, other := tokens[g.IntN(len(tokens))], tokens[g.IntN(len(tokens))]
			typed := g.pick("null", `""`, "0", "-1", "2147483647", "{}", "[null]", `"TZ=UTC"`, `"0 0 30 2 *"`, `"Sun-Sun 24:00-00:00 UTC"`, s.text[other[0]:other[1]])
			docs, _, _ := manifest.Load([]string{"-"}, strings.NewReader(s.text[:at[0]]+typed+s.text[at[1]:]))
			checkOutput(t, Convert(docs, s.options))
		}
	}
}

func BenchmarkImport10000(b *testing.B) {
	for name, format := range map[string]string{
		"keda": `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web-%d}
spec:
  scaleTargetRef: {name: web-%[1]d}
  cooldownPeriod: 60
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "%d %d * * 1-5", end: "0 22 * * 1-5", desiredReplicas: "3"}`,
		"karmada": `apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata: {name: web-%d}
spec:
  scaleTargetRef: {kind: Deployment, name: web-%[1]d}
  rules:
  - {name: up, schedule: "%d %d * * *", timeZone: UTC, targetReplicas: 5}
  - {name: down, schedule: "0 22 * * *", timeZone: UTC, targetReplicas: 1}`,
		"downscaler": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-%d
  annotations: {downscaler/uptime: "Mon-Fri %02[3]d:%02[2]d-22:00 Europe/Berlin"}`,
		"nothing": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-%d}, spec: {replicas: %d, minReadySeconds: %d}}",
	} {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, format+"\n---\n", i, i%60, i/60%20)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				result := Convert(load(b, text.String()), Options{})
				manifest.Texts(result.Findings)
				written(b, result.Output)
			}
		})
	}
}
