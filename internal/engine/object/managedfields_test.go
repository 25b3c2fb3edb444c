package object_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

var deployment, hpa = kinds.Builtin.Named("Deployment"), kinds.Builtin.Named("HorizontalPodAutoscaler")

// entry spells "helm Apply field placeholder annotation" as an entry of managedFields. Each also owns a label.
func entry(field, short string) metav1.ManagedFieldsEntry {
	words := strings.Fields(short)
	metadata, set := `"f:labels":{"f:app":{}}`, ""
	if strings.Contains(short, "annotation") {
		metadata = `"f:annotations":{"f:tidetable.dev/originals":{}},` + metadata
	}
	if strings.Contains(short, "field") {
		set += fmt.Sprintf(`,"f:spec":{"f:%s":{}}`, field)
	}
	if strings.Contains(short, "placeholder") {
		set += fmt.Sprintf(`,"f:tidetable.dev/declares-%s":{}`, field)
	}
	return metav1.ManagedFieldsEntry{
		Manager: words[0], Operation: metav1.ManagedFieldsOperationType(words[1]), FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{` + metadata + `}` + set + `}`),
	}
}

func entries(field, list string) []metav1.ManagedFieldsEntry {
	all := []metav1.ManagedFieldsEntry{}
	for short := range strings.SplitSeq(list, ",") {
		all = append(all, entry(field, short))
	}
	return all
}

// The states of an object, as its annotation has them.
const (
	released = ""
	free     = `{"original":10}`
	held     = `{"original":3,"held":[10]}`
)

func withOwners(t *testing.T, kind *object.Kind, field, state string, owners []metav1.ManagedFieldsEntry) *object.Object {
	metadata := metav1.ObjectMeta{Name: "web", ManagedFields: owners}
	if state != released {
		metadata.Annotations = map[string]string{"tidetable.dev/originals": fmt.Sprintf(`{"object":"%s/web","fields":{%q:%s}}`, kind.Kind, field, state)}
	}
	text, _ := json.Marshal(metadata)
	o, err := kind.Decode(fmt.Appendf(nil, `{"metadata":%s,"spec":{%q:10}}`, text, field), "shop")
	if err != nil {
		t.Fatal(err)
	}
	return o
}

var fieldOf = map[*object.Kind]string{deployment: "replicas", hpa: "minReplicas"}

func TestWhoShouldOwnAField(t *testing.T) {
	for _, c := range []struct {
		kind              *object.Kind
		state, have, want string // want is "" where nothing is to change
	}{
		{deployment, released, "helm Apply field", ""},
		{deployment, free, "helm Apply field", "helm Apply placeholder"},
		{deployment, held, "helm Apply placeholder, tidetable Update field annotation", "helm Apply placeholder"},
		{deployment, held, "velero Update field annotation", "velero Update placeholder"},
		{deployment, released, "helm Apply placeholder, kubectl Update placeholder", "helm Apply field, kubectl Update"},
		{deployment, released, "helm Apply, tidetable Apply field", "helm Apply"},
		{hpa, free, "helm Apply field", "helm Apply field placeholder"},
		{hpa, free, "helm Apply placeholder, kubectl Update field", "helm Apply, kubectl Update field placeholder"},
		{hpa, held, "helm Apply placeholder, tidetable Update field", "helm Apply field placeholder"},
		{hpa, held, "kubectl Update placeholder, tidetable Update field", "kubectl Update placeholder"},
		{hpa, held, "a Apply field, b Apply placeholder", "a Apply placeholder, b Apply placeholder"},
		{hpa, released, "a Apply placeholder, b Apply placeholder, tidetable Update field", "a Apply field, b Apply field"},
	} {
		field := fieldOf[c.kind]
		var want []metav1.ManagedFieldsEntry
		if c.want != "" {
			want = entries(field, c.want)
		}
		got, _ := json.Marshal(withOwners(t, c.kind, field, c.state, entries(field, c.have)).RepairedManagedFields)
		if text, _ := json.Marshal(want); string(got) != string(text) {
			t.Errorf("%s %s with %s:\n got %s\nwant %s", c.kind.Kind, c.state, c.have, got, text)
		}
	}
}

// If one patch did not put the managedFields right, the operator would never rest, and a dry run would always show drift.
func TestOnePatchPutsTheOwnersRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2000 {
		kind := []*object.Kind{deployment, hpa}[random.IntN(2)]
		var owners []string
		for _, manager := range []string{"a", "b", "tidetable", "before-first-apply"}[random.IntN(3):] {
			owners = append(owners, strings.Join([]string{manager, pick("Apply", "Update"), pick("", "field"), pick("", "placeholder"), pick("", "annotation")}, " "))
		}
		field, state := fieldOf[kind], pick(released, free, held)
		o := withOwners(t, kind, field, state, entries(field, strings.Join(owners, ",")))
		if o.RepairedManagedFields == nil {
			continue
		}
		after := withOwners(t, kind, field, state, o.RepairedManagedFields)
		if after.RepairedManagedFields != nil || after.Fields[0].Writer == object.Tidetable || after.Annotation.Foreign {
			t.Fatalf("%s %s with %q became %+v", kind.Kind, state, owners, after)
		}
	}
}

func TestAForgedAnnotationNamesOnlyTheKindsOwnFields(t *testing.T) {
	for annotation, want := range map[string]string{
		`{"object":"Deployment/web","fields":{"replicas":{"original":3,"held":[0]}}}`:                         "map[replicas:{3 [0]}]",
		`{ "object": "Deployment/web", "fields": { "replicas": { "original": 3 }, "paused": {"original":1}}}`: "map[replicas:{3 []}]",
		`{"object":"Deployment/web","fields":{"replicas":{"original":{"a":1},"held":[0]}}}`:                   "map[]",
		`{"object":"Deployment/web","fields":{"replicas":{"original":-1}}}`:                                   "map[]",
		`{"object":"Deployment/web","fields":{"replicas":{"original":null}}}`:                                 "map[]",
		`{"object":"Deployment/other","fields":{"replicas":{"original":3}}}`:                                  "map[]",
		`{"object":"Prometheus/web","fields":{"replicas":{"original":3}}}`:                                    "map[]",
		`three`: "map[]",
	} {
		o, err := deployment.Decode(fmt.Appendf(nil, `{"metadata":{"name":"web","annotations":{"tidetable.dev/originals":%q}}}`, annotation), "shop")
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(o.Annotation.Originals); got != want {
			t.Errorf("%s: got %s, want %s", annotation, got, want)
		}
	}
}
