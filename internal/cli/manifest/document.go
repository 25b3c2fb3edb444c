// Package manifest reads Kubernetes manifests as kubectl would, and remembers where each came from.
package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/parallel"
)

// Document is one object. It is immutable, and safe for concurrent use.
type Document struct {
	File      string
	Line      int // 0 for an object that was not read from a file
	GVK       schema.GroupVersionKind
	Namespace string // as written, so maybe ""
	Name      string
	JSON      []byte

	location      location // in its file
	derived       bool     // made by Derive or by kustomize, so JSON is not what the file says
	kustomization string   // the file of the one that built it from File, or ""
}

// header is what says which object a document is.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec  json.RawMessage   `json:"spec"`
	Items []json.RawMessage `json:"items"`
}

func (h header) named() bool { return h.Metadata.Name != "" }

func (h header) typed() bool { return h.APIVersion != "" || h.Kind != "" }

func (h header) isList() bool {
	return h.Kind == "List" || strings.HasSuffix(h.Kind, "List") && h.Items != nil
}

// looksLikeManifest requires two of a name, a type and a spec. Other YAML, such as a chart's values, may have one.
func (h header) looksLikeManifest() bool {
	if h.Spec != nil {
		return h.named() || h.typed()
	}
	return h.named() && h.typed()
}

// readHeader skips values of the wrong type: whoever decodes the document reports them.
func readHeader(data []byte) header {
	var h header
	_ = strictjson.UnmarshalCaseSensitivePreserveInts(data, &h)
	return h
}

func (h header) document(file string, data []byte) *Document {
	return &Document{
		File:      file,
		GVK:       schema.FromAPIVersionAndKind(h.APIVersion, h.Kind),
		Namespace: h.Metadata.Namespace,
		Name:      h.Metadata.Name,
		JSON:      data,
	}
}

// FromJSON wraps an object that was not read from a file.
func FromJSON(file string, data []byte) *Document { return readHeader(data).document(file, data) }

// Derive returns the object in data as one that was made from d, so that its problems point to d's file and line.
func (d *Document) Derive(data []byte) *Document {
	doc := FromJSON(d.File, data)
	doc.Line, doc.derived, doc.kustomization = d.Line, true, d.kustomization
	if doc.GVK == d.GVK && doc.Name == d.Name {
		doc.location = d.location
	}
	return doc
}

// String returns "Kind/name".
func (d *Document) String() string {
	if d.Name == "" {
		return d.GVK.Kind
	}
	return d.GVK.Kind + "/" + d.Name
}

// Source says where the object comes from: its file, its line, and the kustomization that built it.
func (d *Document) Source() string { return d.position("") + d.builtBy() }

// position returns "file:line" for a field, or as much of it as is known.
func (d *Document) position(field string) string {
	if line := d.LineOf(field); line > 0 {
		return fmt.Sprintf("%s:%d", d.File, line)
	}
	return d.File
}

func (d *Document) builtBy() string {
	if d.kustomization == "" {
		return ""
	}
	return " (built by " + d.kustomization + ")"
}

// Text returns the string at a path such as "status.phase", or "" if there is none.
func (d *Document) Text(path string) string { return gjson.GetBytes(d.JSON, path).Str }

// Findings returns the problems as findings of d.
func (d *Document) Findings(problems problem.List) []Finding {
	return lo.Map(problems, func(p problem.Problem, _ int) Finding { return Finding{d, p} })
}

// Finding is a problem in a document. For text that is no object, the Document has only File and Line.
type Finding struct {
	Document *Document
	problem.Problem
}

// String returns one line, "file:line: Kind/name: field: message", with "warning: " before a warning's Kind.
func (f Finding) String() string {
	var parts []string
	if position := f.Document.position(f.Field); position != "" {
		parts = append(parts, position)
	}
	if f.Warning {
		parts = append(parts, "warning")
	}
	if object := f.Document.String(); object != "" {
		parts = append(parts, object+f.Document.builtBy())
	}
	return problem.Printable(strings.Join(append(parts, f.Problem.String()), ": "))
}

// Refused reports whether any finding is more than a warning.
func Refused(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return !f.Warning })
}

// Texts returns each finding's String. For many it is quicker, since their lines are looked up in parallel.
func Texts(findings []Finding) []string {
	texts := make([]string, len(findings))
	parallel.For(len(findings), func(i int) { texts[i] = findings[i].String() })
	return texts
}
