package importer

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/parallel"
)

// Write prints documents as short YAML, with their keys in the order that they have.
func Write(w io.Writer, docs []*manifest.Document) error {
	texts, errs := make([][]byte, len(docs)), make([]error, len(docs))
	parallel.For(len(docs), func(i int) { texts[i], errs[i] = toYAML(docs[i].JSON) })
	if err := errors.Join(errs...); err != nil {
		return err
	}
	_, err := w.Write(bytes.Join(texts, []byte("---\n")))
	return err
}

func toYAML(data []byte) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(toNode(gjson.ParseBytes(data), "")), encoder.Close())
	return text.Bytes(), err
}

// oneLine lists the keys whose values read best on one line, if they are short.
var oneLine = []string{
	"target", "kinds", "matchExpressions", "default", "set", "reasons", "dates",
	"instance", "processingUnits", "targetCPU", "secretRef",
}

const maxOneLine = 92 // bytes of JSON

var (
	// word matches text that no version of YAML takes for anything else, except the keywords.
	word     = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9_./]*$`)
	keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// toNode converts the value of a key. An item goes by the key of its list.
func toNode(value gjson.Result, key string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch {
	case value.IsObject():
		node.Kind = yaml.MappingNode
		for name, child := range value.ForEach {
			node.Content = append(node.Content, toNode(name, ""), toNode(child, name.Str))
		}
	case value.IsArray():
		node.Kind = yaml.SequenceNode
		for _, item := range value.ForEach {
			node.Content = append(node.Content, toNode(item, key))
		}
	case value.Type == gjson.String:
		node.Value = value.Str
		if !word.MatchString(value.Str) || slices.Contains(keywords, strings.ToLower(value.Str)) {
			node.Style = yaml.DoubleQuotedStyle
		}
	default:
		node.Value = value.Raw
	}
	if value.Type == gjson.JSON && slices.Contains(oneLine, key) && len(value.Raw) <= maxOneLine {
		node.Style = yaml.FlowStyle
	}
	return node
}
