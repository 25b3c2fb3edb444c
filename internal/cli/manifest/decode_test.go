package manifest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const mistakes = `# first
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: shop
  labels: {app.kubernetes.io/version: 1.10}
  creationTimestamp: 2027-03-01
spec:
  timezone: UTC
  lead: 10
  suspend: "true"
  rules:
  - name: off
    during: Mon
    when:
      durng: Mon
      dates: 2027-12-24
      except: {calendar: holidays}
    set:
      min: "3"
      max: 1.5
      add: 99999999999
      limits: {cpu: lots}
  - name: a
    name: b
    set: 5
`

func TestDecodeStrictExplainsEveryMistake(t *testing.T) {
	docs, _ := loadText(t, mistakes)
	want := []string{
		`7: Schedule/shop: metadata.labels[app.kubernetes.io/version]: is the number 1.10, but must be text; write "1.10"`,
		`8: Schedule/shop: metadata.creationTimestamp: is the text "2027-03-01"; write an RFC 3339 time, as in "2027-03-01T09:00:00Z"`,
		`10: Schedule/shop: spec.timezone: unknown key; did you mean timeZone?`,
		`11: Schedule/shop: spec.lead: is the number 10, but must be text; write "10"`,
		`12: Schedule/shop: spec.suspend: is the text "true"; write true or false, without quotes`,
		`14: Schedule/shop: spec.rules[0].name: is read by YAML as the boolean false, but must be text; write "off"`,
		`15: Schedule/shop: spec.rules[0].during: unknown key; did you mean to indent it under when?`,
		`17: Schedule/shop: spec.rules[0].when.durng: unknown key; did you mean during?`,
		`18: Schedule/shop: spec.rules[0].when.dates: is the text "2027-12-24", but must be a list; write ["2027-12-24"]`,
		`19: Schedule/shop: spec.rules[0].when.except: is a mapping, but must be a list; start each item with "- "`,
		`21: Schedule/shop: spec.rules[0].set.min: is the text "3", but must be a whole number; write 3, without quotes`,
		`22: Schedule/shop: spec.rules[0].set.max: is the number 1.5, but must be a whole number, such as 3`,
		`23: Schedule/shop: spec.rules[0].set.add: is the number 99999999999, which is out of range; the most is 2147483647`,
		`24: Schedule/shop: spec.rules[0].set.limits[cpu]: is the text "lots"; write a quantity, as in 100 or "400Gi"`,
		`26: Schedule/shop: spec.rules[1].name: is given twice, first on line 25; keep one`,
		`27: Schedule/shop: spec.rules[1].set: is the number 5, but must be a mapping with the keys add, disruption, limits, max, min, original, replicas, suspendJobs`,
	}
	for i := range want {
		want[i] = Stdin + ":" + want[i]
	}
	if diff := cmp.Diff(want, Texts(docs[0].Findings(docs[0].DecodeStrict(&v1alpha1.Schedule{})))); diff != "" {
		t.Error(diff)
	}
}

func TestStrictnessOfKeys(t *testing.T) {
	for _, text := range []string{
		"{apiVersion: v1, kind: A, spec: {lead: 1m, lead: 2m}}",
		`{"apiVersion": "v1", "kind": "A", "spec": {"lead": "1m", "lead": "2m"}}`,
		"{apiVersion: v1, kind: A, spec: {lead: 2m, other: 1}}",
	} {
		docs, _ := loadText(t, text)
		var s v1alpha1.Schedule
		strict, foreign, lenient := docs[0].DecodeStrict(&s), docs[0].DecodeLenient(&s), docs[0].Decode(&s)
		if len(strict) != 1 || !strict.Refused() || len(foreign) != 1 || foreign.Refused() || lenient != nil || s.Spec.Lead != "2m" {
			t.Errorf("%s gave %v, %v, %v and lead %q", text, strict, foreign, lenient, s.Spec.Lead)
		}
	}
}

func TestLineOf(t *testing.T) {
	docs, _ := loadText(t, `kind: List
items:
- apiVersion: v1
  kind: A
  spec: &spec
    a: 1
    a.b:
    - x
    - c: 1
- apiVersion: v1
  kind: B
  spec:
    <<: *spec
---
{"apiVersion": "v1", "kind": "C"}
{"apiVersion": "v1", "kind": "D",
	"spec": {
		"a": 1}}
`)
	edited := docs[0].Derive([]byte(`{"apiVersion":"v1","kind":"A"}`))
	other := docs[1].Derive([]byte(`{"apiVersion":"v1","kind":"Z","spec":{}}`))
	for _, c := range []struct {
		doc   *Document
		field string
		want  int
	}{
		{docs[0], "", 3}, {docs[0], "spec.a", 6}, {docs[0], "spec[a.b][1].c", 9}, {docs[0], "spec.a.b[7]", 7}, {docs[0], "spec.absent.deep", 5},
		{docs[1], "status", 10}, {docs[1], "spec.a", 6}, {docs[2], "kind", 15}, {docs[3], "spec.a", 18}, {edited, "spec.a", 6}, {other, "spec", 10},
	} {
		if got := c.doc.LineOf(c.field); got != c.want {
			t.Errorf("%s, %q: got line %d, want %d", c.doc, c.field, got, c.want)
		}
	}
}

func TestFindingFromAClusterIsOneLine(t *testing.T) {
	doc := FromJSON("cluster", []byte(`{"apiVersion":"v1","kind":"A","metadata":{"name":"a\n\u001b"},"spec":{"leed":""}}`))
	problems := append(doc.DecodeStrict(&v1alpha1.Schedule{}), problem.Problem{Message: "odd", Warning: true})
	want := []string{`cluster: A/a\n\x1b: spec.leed: unknown key; did you mean lead?`, `cluster: warning: A/a\n\x1b: odd`}
	if diff := cmp.Diff(want, Texts(doc.Findings(problems))); diff != "" {
		t.Error(diff)
	}
}
