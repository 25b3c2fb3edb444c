package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	kubectlyaml "sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/parallel"
)

func loadText(t testing.TB, text string) ([]*Document, []string) {
	t.Helper()
	docs, findings, err := Load([]string{"-"}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs, Texts(findings)
}

// canonical sorts the keys.
func canonical(t testing.TB, data []byte) string {
	t.Helper()
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v: %s", err, data)
	}
	text, _ := json.Marshal(value)
	return string(text)
}

func TestSavedFormsGiveTheSameObjects(t *testing.T) {
	const (
		a     = "apiVersion: v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n  from: 2027-03-01\n  at: 2027-03-01T09:00:00+01:00\n  time: 12:30\n"
		b     = "apiVersion: v1\nkind: Thing\nmetadata: {name: b}\nspec:\n  text: |\n    é😀/\n    ---\n"
		aRest = `"metadata":{"name":"a"},"spec":{"from":"2027-03-01","at":"2027-03-01T09:00:00+01:00","time":"12:30"}}`
		bRest = `"metadata":{"name":"b"},"spec":{"text":"é\ud83d\ude00\/\n---\n"}}`
		typed = `{"apiVersion":"v1","kind":"Thing",`
		clean = a + "---\n" + b
	)
	item := func(text string) string { return "- " + strings.ReplaceAll(text, "\n", "\n  ") + "\n" }
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order marks": "\ufeff" + a + "---\n\ufeff" + b,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"Latin-1 comment":  "# caf\xe9\n" + clean,
		"empty documents":  "---\n---\n\n" + a + "...\n--- # next\nnull\n---\n" + b + "---",
		"directive":        "%YAML 1.1\n---\n" + clean,
		"helm template":    "---\n# Source: c/a.yaml\n" + a + "---\n# Source: c/off.yaml\n---\n# Source: c/b.yaml\n" + b,
		"List":             "apiVersion: v1\nkind: List\nitems:\n" + item(a) + item(b),
		"nested lists":     "kind: List\nitems:\n" + item(a) + item("kind: List\nitems: []") + item("apiVersion: v1\nkind: ThingList\nitems:\n"+item(b)),
		"typed list":       `{"apiVersion":"v1","kind":"ThingList","items":[{` + aRest + ",\n\t{" + bRest + "]}",
		"JSON values":      typed + aRest + "\n" + typed + bRest,
		"JSON array":       "[" + typed + aRest + ",\n" + typed + bRest + "]",
		"JSON and YAML":    typed + aRest + "\n---\n" + b,
		"other YAML":       "replicas: 3\nkind: Deployment\n---\n- a\n---\ntext\n---\n" + clean,
		"merge keys":       "<<: [&v {apiVersion: v1}, {kind: Other, apiVersion: v2, <<: *v}]\n" + strings.TrimPrefix(clean, "apiVersion: v1\n"),
	} {
		t.Run(name, func(t *testing.T) {
			docs, findings := loadText(t, text)
			var got []string
			for _, doc := range docs {
				got = append(got, doc.String(), canonical(t, doc.JSON))
			}
			want := []string{"Thing/a", canonical(t, []byte(typed+aRest)), "Thing/b", canonical(t, []byte(typed+bRest))}
			if diff := cmp.Diff(want, append(got, findings...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestScalarsAreReadAsKubectlReadsThem(t *testing.T) {
	scalars := strings.Fields(`yes No on OFF y n "no" 'on' true False ~ null 010 0o10 0x1F 08 1_000 +5 1.0 1e3 .5 10% 09:00 1h 2027-03-01 2027-03-01T09:00:00Z`)
	scalars = append(scalars, "!!str 5", "!!str no", "|-\n  no", "")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		word := make([]byte, 1+random.IntN(4))
		for i := range word {
			const letters = "0189+-._:exonN"
			word[i] = letters[random.IntN(len(letters))]
		}
		scalars = append(scalars, string(word))
	}
	for _, scalar := range scalars {
		text := "apiVersion: v1\nkind: A\nvalue: " + scalar + "\n"
		want, err := kubectlyaml.YAMLToJSON([]byte(text))
		docs, _ := loadText(t, text)
		if (err == nil) != (len(docs) == 1) || err == nil && canonical(t, docs[0].JSON) != canonical(t, want) {
			t.Errorf("%q: kubectl gives %s (%v), got %v", scalar, want, err, docs)
		}
	}
}

// files are texts by their paths.
type files map[string]string

// writeFiles makes them the content of a new working directory.
func writeFiles(t *testing.T, texts files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range texts {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFolders(t *testing.T) {
	object := func(name string) string { return "{apiVersion: v1, kind: A, metadata: {name: " + name + "}}" }
	writeFiles(t, files{
		"a/one.yaml":      object("one"),
		"a/deep/two.YML":  object("two"),
		"a/values.yaml":   "kind: Deployment\nimage: {tag: 1}\n",
		"a/Chart.yaml":    "apiVersion: v2\nname: shop\n",
		"a/tsconfig.json": "{ /* not: even: JSON */ ] }",
		"a/notes.txt":     object("notes"),
		"a/.git/x.yaml":   object("hidden"),
		"named.txt":       object("named"),
		"empty.yaml":      "",
	})
	docs, findings, err := Load([]string{"a", "./a/one.yaml", "named.txt", "empty.yaml"}, nil)
	want := "[A/two A/one A/named] [empty.yaml: warning: holds no object; a manifest has apiVersion and kind] <nil>"
	if got := fmt.Sprint(docs, findings, err); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, _, err := Load([]string{"missing.yaml"}, nil); !os.IsNotExist(err) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestBadDocumentsAreRefusedAlone(t *testing.T) {
	bomb, merges := "a0: &a0 [x, x]\n", "a0: &a0 {x: 1}\n"
	for i := range 50 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	for text, want := range map[string]string{
		"a: 1\nb: c: d\n":                       ":4: invalid YAML: mapping values are not allowed",
		"a:\n\tb: 1\n":                          "indent with spaces",
		"a: 1\ncron: */5 * * * *\n":             ":4: invalid YAML: did not find expected alphabetic or numeric character; quote",
		"a: 1\nname: {{ .Values.name }}\n":      ":4: invalid YAML: a key must be text; if this is a Helm template",
		"a:\u00a01\nb: 2\n":                     "no-break spaces",
		"```yaml\na: 1\n```\n":                  "Markdown",
		"<<: 5\n":                               "<< takes a mapping",
		"kind: Schedule\nmetadata: {name: a}\n": ":3: Schedule/a: apiVersion: must be",
		"apiVersion: v1\nspec: {}\n":            ":3: kind: is missing",
		"&a [*a]":                               "alias",
		"&a {<<: *a}":                           "alias",
		bomb:                                    "too large",
		merges:                                  "too large",
		strings.Repeat("[", 100_000):            "invalid YAML",
	} {
		docs, findings := loadText(t, "{apiVersion: v1, kind: A}\n---\n"+text+"\n---\n{apiVersion: v1, kind: B}\n")
		if len(docs) != 2 || len(findings) != 1 || !strings.Contains(findings[0], want) {
			t.Errorf("%.40q gave %v and %q, want %q", text, docs, findings, want)
		}
	}
}

func TestAMistypedKindIsRefused(t *testing.T) {
	for kind, refused := range map[string]bool{"Deployment.": true, "Ｄｅｐｌｏｙｍｅｎｔ": true, "Deployment": false, "${KIND}": false} {
		_, findings := loadText(t, strings.Replace(deployment("web", 1), "Deployment", kind, 1))
		if strings.HasSuffix(strings.Join(findings, ""), "cannot be a kind; write Deployment") != refused {
			t.Errorf("%s: got %q", kind, findings)
		}
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.yaml")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, findings, err := Load([]string{path}, nil)
	if err != nil || len(findings) != 1 || findings[0].Warning || !strings.Contains(findings[0].Message, "128 MiB") {
		t.Errorf("got %v, %v", findings, err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(mistakes)
	f.Add("kind: List\nitems:\n- &a {apiVersion: v1, kind: A, spec: {rules: [1]}}\n- {<<: *a}\n")
	f.Add(`{"apiVersion":"v1","kind":"AList","items":[{"metadata":{"name":"a"}}]} {}`)
	f.Fuzz(func(t *testing.T, text string) {
		docs, _ := loadText(t, text)
		for _, doc := range docs {
			if !json.Valid(doc.JSON) {
				t.Fatalf("not JSON: %s", doc.JSON)
			}
			Texts(doc.Findings(doc.DecodeStrict(&v1alpha1.Schedule{})))
		}
	})
}

func BenchmarkLoadAndDecode10000(b *testing.B) {
	const schedule = `apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: shop-%d
spec:
  target: {kind: Deployment, name: shop}
  timeZone: America/Sao_Paulo
  default: {min: 2}
  rules:
  - name: office-hours
    when:
      during: "Mon-Fri 09:00-17:00"
    set: {min: 10}
`
	folder, single := b.TempDir(), b.TempDir()
	stream, list := bytes.Buffer{}, bytes.NewBufferString("kind: List\nitems:\n")
	write := func(dir, name string, text []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
			b.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	for i := range 10_000 {
		text := fmt.Sprintf(schedule, i)
		write(folder, fmt.Sprint(i, ".yaml"), []byte(text))
		stream.WriteString(text + "---\n")
		list.WriteString("- " + strings.ReplaceAll(text, "\n", "\n  ") + "\n")
	}
	for name, path := range map[string]string{"folder": folder, "stream": write(single, "stream", stream.Bytes()), "list": write(single, "list", list.Bytes())} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				docs, _, err := Load([]string{path}, nil)
				if err != nil || len(docs) != 10_000 {
					b.Fatal(len(docs), err)
				}
				parallel.For(len(docs), func(i int) { docs[i].DecodeStrict(&v1alpha1.Schedule{}) })
			}
		})
	}
}
