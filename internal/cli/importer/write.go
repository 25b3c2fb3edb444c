package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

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
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	root, err := readNode(decoder, "")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err = errors.Join(encoder.Encode(root), encoder.Close())
	return text.Bytes(), err
}

// oneLine lists the keys whose values read best on one line, if they are short.
var oneLine = []string{
	"target", "kinds", "matchExpressions", "default", "set", "reasons", "dates",
	"instance", "processingUnits", "targetCPU", "secretRef",
}

const maxOneLine = 90 // bytes of JSON

var (
	// word matches text that no version of YAML takes for anything else, bar the keywords.
	word     = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9_./]*$`)
	keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// readNode reads the value of key.
func readNode(decoder *json.Decoder, key string) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch token := token.(type) {
	case json.Delim:
		return readCollection(decoder, token, key)
	case string:
		node.Value = token
		if !word.MatchString(token) || slices.Contains(keywords, strings.ToLower(token)) {
			node.Style = yaml.DoubleQuotedStyle
		}
	case nil:
		node.Value = "null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, nil
}

func readCollection(decoder *json.Decoder, opening json.Delim, key string) (*yaml.Node, error) {
	node, start := &yaml.Node{Kind: yaml.SequenceNode}, decoder.InputOffset()
	if opening == '{' {
		node.Kind = yaml.MappingNode
	}
	for decoder.More() {
		childKey := key // an item goes by the key of its list
		if node.Kind == yaml.MappingNode && len(node.Content)%2 == 1 {
			childKey = node.Content[len(node.Content)-1].Value
		}
		child, err := readNode(decoder, childKey)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	if slices.Contains(oneLine, key) && decoder.InputOffset()-start <= maxOneLine {
		node.Style = yaml.FlowStyle
	}
	_, err := decoder.Token()
	return node, err
}
