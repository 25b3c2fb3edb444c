package cli

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	clocktesting "k8s.io/utils/clock/testing"
)

// monday is the clock of every test.
var monday = time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)

type result struct {
	code           int
	stdout, stderr string
}

// tidetable runs a command line, with an empty kubeconfig.
func tidetable(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	streams := genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &stdout, ErrOut: &stderr}
	code := Main(context.Background(), append([]string{"tidetable", "--kubeconfig=" + os.DevNull}, args...), streams, clocktesting.NewFakeClock(monday))
	return result{code, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	r := tidetable(stdin, args...)
	if r.code != 0 {
		t.Fatalf("%v: exit %d: %s", args, r.code, r.stderr)
	}
	return r
}

// contains ignores how wide a table's columns are.
func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type plannedTarget struct {
	Kind, Namespace, Name string
	Steps                 []struct {
		At      string
		Values  json.RawMessage
		Because []string
	}
}

func planJSON(t *testing.T, stdin string, args ...string) []plannedTarget {
	t.Helper()
	var plan struct{ Targets []plannedTarget }
	if err := json.Unmarshal([]byte(succeed(t, stdin, append([]string{"plan", "-o", "json"}, args...)...).stdout), &plan); err != nil {
		t.Fatal(err)
	}
	return plan.Targets
}

func canonical(t *testing.T, text []byte) string {
	t.Helper()
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(value)
	return string(sorted)
}

func objectYAML(apiVersion, kind, metadata, spec string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {" + metadata + "}\nspec: {" + spec + "}\n---\n"
}

func tidetableYAML(kind, metadata, spec string) string {
	return objectYAML("tidetable.dev/v1alpha1", kind, metadata, spec)
}

var web = objectYAML("apps/v1", "Deployment", "name: web", "replicas: 2")

// webSchedule names web.
func webSchedule(spec string) string {
	return tidetableYAML("Schedule", "name: web", "target: {kind: Deployment, name: web}, "+spec)
}

const officeHours = `rules: [{name: office, when: {during: "Mon-Fri 09:00-17:00"}, set: {min: 10}}]`
