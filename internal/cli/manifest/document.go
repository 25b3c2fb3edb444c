// Package manifest reads Kubernetes manifests as kubectl would, and remembers where each came from.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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

	location location // in its file
	derived  bool     // made by Derive, so JSON is not what the file says
}

// header is what says which object a document is.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec  present           `json:"spec"`
	Items []json.RawMessage `json:"items"`
}

func (h header) named() bool { return h.Metadata.Name != "" }

func (h header) typed() bool { return h.APIVersion != "" || h.Kind != "" }

func (h header) isList() bool {
	return h.Kind == "List" || strings.HasSuffix(h.Kind, "List") && h.Items != nil
}

// looksLikeManifest wants two of a name, a type and a spec. Other YAML, such as a chart's values, may have one.
func (h header) looksLikeManifest() bool {
	if h.Spec {
		return h.named() || h.typed()
	}
	return h.named() && h.typed()
}

// present notes that a key exists, without the cost of keeping its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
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

// FromJSON wraps an object that was read from a cluster.
func FromJSON(file string, data []byte) (*Document, error) {
	h := readHeader(data)
	if h.APIVersion == "" || h.Kind == "" {
		return nil, errors.New(file + ": not a JSON object with apiVersion and kind")
	}
	return h.document(file, data), nil
}

// Derive returns the object in data as one that was made from d, so that its problems point to d's file and line.
func (d *Document) Derive(data []byte) *Document {
	doc := readHeader(data).document(d.File, data)
	doc.Line, doc.derived = d.Line, true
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

// Findings returns the problems as findings of d.
func (d *Document) Findings(problems problem.List) []Finding {
	var findings []Finding
	for _, p := range problems {
		findings = append(findings, Finding{Document: d, Problem: p})
	}
	return findings
}

// Finding is a problem in a document. For text that is no object, the Document has only File and Line.
type Finding struct {
	Document *Document
	problem.Problem
}

// String returns one line, "file:line: Kind/name: field: message", with "warning: " before a warning's Kind.
func (f Finding) String() string {
	var parts []string
	if line := f.Document.LineOf(f.Field); line > 0 {
		parts = append(parts, fmt.Sprintf("%s:%d", f.Document.File, line))
	} else if f.Document.File != "" {
		parts = append(parts, f.Document.File)
	}
	if f.Warning {
		parts = append(parts, "warning")
	}
	if object := f.Document.String(); object != "" {
		parts = append(parts, object)
	}
	return problem.Printable(strings.Join(append(parts, f.Problem.String()), ": "))
}

// Texts returns each finding's String. For many it is quicker, since their lines are looked up in parallel.
func Texts(findings []Finding) []string {
	texts := make([]string, len(findings))
	parallel.For(len(findings), func(i int) { texts[i] = findings[i].String() })
	return texts
}
