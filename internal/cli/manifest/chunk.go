package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// source is a stretch of a file that can be parsed by itself.
type source struct {
	file   string
	line   int // of the first byte
	text   []byte
	isJSON bool

	docs        []*Document
	findings    []Finding
	repeatsKeys bool

	// The syntax trees are large and only messages need them, so they are dropped after loading and made again on demand.
	reparse sync.Once
	roots   []*yaml.Node
}

var newline = []byte("\n")

// split cuts text at each "---", as kubectl does, and between JSON values.
func split(file string, text []byte) []*source {
	var sources []*source
	start, startLine, offset, number := 0, 1, 0, 1
	cut := func() {
		if part := text[start:offset]; len(bytes.TrimSpace(part)) > 0 {
			sources = append(sources, splitJSON(&source{file: file, line: startLine, text: part})...)
		}
	}
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(line, []byte("---")); ok && (len(rest) == 0 || rest[0] <= ' ') {
			cut()
			start, startLine = offset+len("---"), number
		} else if bytes.HasPrefix(line, []byte("%YAML ")) { // it says nothing that kubectl heeds
			cut()
			start, startLine = offset+len(line), number+1
		}
		offset += len(line)
		number++
	}
	cut()
	return sources
}

// splitJSON returns a source for each JSON value in s, or s itself if it is anything else.
func splitJSON(s *source) []*source {
	if first := bytes.TrimSpace(s.text)[0]; first != '{' && first != '[' {
		return []*source{s}
	}
	var sources []*source
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	for counted, line := 0, s.line; ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return sources
		} else if err != nil {
			return []*source{s}
		}
		start := int(decoder.InputOffset()) - len(value)
		line += bytes.Count(s.text[counted:start], newline)
		counted = start
		sources = append(sources, &source{file: s.file, line: line, text: value, isJSON: true})
	}
}

func (s *source) parse() ([]*yaml.Node, error) {
	var roots []*yaml.Node
	// Files that were joined with cat keep their byte-order marks.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(s.text, []byte("\ufeff"), nil)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return roots, err
		}
		roots = append(roots, document.Content...)
	}
}

func (s *source) load() {
	if s.isJSON {
		s.add(s.text, location{source: s}, nil, header{})
		return
	}
	roots, err := s.parse()
	for i, root := range roots {
		c := newConverter(len(s.text))
		if err := c.value(root, 0); err != nil {
			s.refuse(err)
			continue
		}
		s.repeatsKeys = s.repeatsKeys || c.repeatsKeys
		s.add(c.json, location{source: s, root: i}, root, header{})
	}
	if err != nil {
		s.refuse(err)
	}
}

// add keeps the object in data, or each item if it is a list. node is its syntax tree, if that is at hand.
func (s *source) add(data []byte, at location, node *yaml.Node, list header) {
	h := readHeader(data)
	if itemKind := strings.TrimSuffix(list.Kind, "List"); itemKind != "" && h.Kind == "" && h.APIVersion == "" && h.Metadata.Name != "" {
		// The API server leaves the type out of a typed list's items.
		data = fmt.Appendf(nil, `{"apiVersion":%s,"kind":%s,%s`, appendString(nil, list.APIVersion), appendString(nil, itemKind), data[1:])
		h = readHeader(data)
	}
	isArray := data[0] == '[' && json.Unmarshal(data, &h.Items) == nil // as jq prints .items
	if (isArray || strings.HasSuffix(h.Kind, "List") && (h.Items != nil || h.Kind == "List")) && len(at.items) < maxListDepth {
		if node == nil {
			node = at.node()
		}
		for i, item := range h.Items {
			s.add(item, location{s, at.root, append(slices.Clip(at.items), i)}, itemOf(node, i), h)
		}
		return
	}

	doc := h.document(s.file, data)
	doc.written, doc.Line = at, s.line
	if node != nil {
		doc.Line = s.lineOf(node)
	}
	named, typed := h.Metadata.Name != "", h.APIVersion != "" || h.Kind != ""
	meant := named && typed || bool(h.Spec) && (named || typed)
	var problems problem.List
	switch {
	case h.APIVersion != "" && h.Kind != "" && !doc.GVK.GroupVersion().Empty():
		s.docs = append(s.docs, doc)
	case !meant:
		// Other YAML, such as a chart's values, may have one of a manifest's keys.
	case h.Kind == "":
		problems.Refuse(field.NewPath("kind"), "is missing; write it as in kind: Schedule")
	default:
		problems.Refuse(field.NewPath("apiVersion"), "must be a group and a version, as in apiVersion: tidetable.dev/v1alpha1")
	}
	s.findings = append(s.findings, doc.Findings(problems)...)
}

// maxListDepth bounds how often the same bytes are read as lists within lists are opened.
const maxListDepth = 8

func (s *source) lineOf(node *yaml.Node) int { return s.line + node.Line - 1 }

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// refuse reports text that is not YAML, at its line in the file.
func (s *source) refuse(err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	message := "invalid YAML: " + parts[2]
	switch {
	case bytes.Contains(s.text, []byte("\u00a0")):
		message += "; replace the no-break spaces, as pasted from a web page, with plain ones"
	case bytes.Contains(s.text, []byte("```")):
		message += "; remove the ``` lines of Markdown"
	case bytes.Contains(s.text, []byte("{{")):
		message += "; if this is a Helm template, pipe `helm template` to -f -"
	case bytes.Contains(s.text, []byte(": *")) || bytes.Contains(s.text, []byte(": @")):
		message += `; quote a value that starts with * or @, as in cron: "*/5 * * * *"`
	case bytes.Contains(s.text, []byte("\t")):
		message += "; indent with spaces, not tabs"
	}
	s.findings = append(s.findings, Finding{&Document{File: s.file, Line: s.line + max(line, 1) - 1}, problem.Problem{Message: message}})
}
