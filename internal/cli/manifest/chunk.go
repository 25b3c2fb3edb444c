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

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// chunk is a part of a file that can be parsed by itself.
type chunk struct {
	file   string
	line   int // of the first byte
	text   []byte
	isJSON bool

	docs             []*Document
	findings         []Finding
	hasDuplicateKeys bool

	// Only messages need the syntax trees, so they are dropped after loading and made again on demand.
	// 10,000 Schedules take 9 MB without them, and 69 MB with them.
	reparse sync.Once
	roots   []*yaml.Node
}

func (c *chunk) parse() ([]*yaml.Node, error) {
	var roots []*yaml.Node
	// Files that were joined with cat keep their byte-order marks.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(c.text, []byte("\ufeff"), nil)))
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

func (c *chunk) load() {
	if c.isJSON {
		c.add(c.text, location{chunk: c}, nil, header{})
		return
	}
	roots, err := c.parse()
	for i, root := range roots {
		conv := newConverter(len(c.text))
		if err := conv.value(root, 0); err != nil {
			c.refuse(err)
			continue
		}
		c.hasDuplicateKeys = c.hasDuplicateKeys || conv.hasDuplicateKeys
		c.add(conv.json, location{chunk: c, root: i}, root, header{})
	}
	if err != nil {
		c.refuse(err)
	}
}

// add keeps the object in data, or each item if it is a list. node is its syntax tree, or nil if that is not
// parsed yet. list is the header of the list that it is an item of, if any.
func (c *chunk) add(data []byte, at location, node *yaml.Node, list header) {
	h := readHeader(data)
	if itemKind := strings.TrimSuffix(list.Kind, "List"); itemKind != "" && h.named() && !h.typed() {
		// The API server leaves the type out of a typed list's items.
		data = fmt.Appendf(nil, `{"apiVersion":%s,"kind":%s,%s`, gjson.AppendJSONString(nil, list.APIVersion), gjson.AppendJSONString(nil, itemKind), data[1:])
		h = readHeader(data)
	}
	isArray := data[0] == '[' && json.Unmarshal(data, &h.Items) == nil // as jq prints .items
	if (isArray || h.isList()) && len(at.items) < maxListDepth {
		if node == nil {
			node = at.node()
		}
		for i, item := range h.Items {
			c.add(item, location{c, at.root, append(slices.Clip(at.items), i)}, itemOf(node, i), h)
		}
		return
	}

	doc := h.document(c.file, data)
	doc.location, doc.Line = at, c.line
	if node != nil {
		doc.Line = c.lineOf(node)
	}
	var problems problem.List
	switch meant := meantKind(h.Kind); {
	case meant != h.Kind && h.looksLikeManifest():
		problems.Refuse(field.NewPath("kind"), "%q cannot be a kind; write %s", h.Kind, meant)
	case h.APIVersion != "" && h.Kind != "" && !doc.GVK.GroupVersion().Empty():
		c.docs = append(c.docs, doc)
	case !h.looksLikeManifest():
		// Other YAML is ignored.
	case h.Kind == "":
		problems.Refuse(field.NewPath("kind"), "is missing; write it as in kind: Schedule")
	default:
		problems.Refuse(field.NewPath("apiVersion"), "must be a group and a version, as in apiVersion: tidetable.dev/v1alpha1")
	}
	c.findings = append(c.findings, doc.Findings(problems)...)
}

var mistypedKind = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9]*)[.,;\s]*$`)

// meantKind undoes full-width letters and a stray full stop, with which a workload would pass for an unrelated object.
func meantKind(kind string) string {
	if m := mistypedKind.FindStringSubmatch(norm.NFKC.String(kind)); m != nil {
		return m[1]
	}
	return kind
}

// maxListDepth limits lists within lists, since each level decodes the same bytes again.
const maxListDepth = 8

func (c *chunk) lineOf(node *yaml.Node) int { return c.line + node.Line - 1 }

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// refuse reports text that is not YAML, at its line in the file.
func (c *chunk) refuse(err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	message := "invalid YAML: " + parts[2]
	switch {
	case bytes.Contains(c.text, []byte("\u00a0")):
		message += "; replace the no-break spaces, as pasted from a web page, with plain ones"
	case bytes.Contains(c.text, []byte("```")):
		message += "; remove the ``` lines of Markdown"
	case bytes.Contains(c.text, []byte("{{")):
		message += "; if this is a Helm template, pipe `helm template` to -f -"
	case bytes.Contains(c.text, []byte(": *")) || bytes.Contains(c.text, []byte(": @")):
		message += `; quote a value that starts with * or @, as in cron: "*/5 * * * *"`
	case bytes.Contains(c.text, []byte("\t")):
		message += "; indent with spaces, not tabs"
	}
	c.findings = append(c.findings, Finding{&Document{File: c.file, Line: c.line + max(line, 1) - 1}, problem.Problem{Message: message}})
}
