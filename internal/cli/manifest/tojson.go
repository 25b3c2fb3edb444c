package manifest

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// Aliases may make a document this much larger, and no more.
const (
	maxGrowthFactor = 100
	maxGrowth       = 8 << 20
	maxDepth        = 200
)

// converter writes a syntax tree as the JSON that kubectl would send, except that dates and keys stay as they were typed.
// Messages need the tree for their line numbers. sigs.k8s.io/yaml does not expose it, and a second parse would
// double the time: either takes 0.28 s of CPU for 10,000 Schedules.
type converter struct {
	json             []byte
	visited          int
	limit            int
	hasDuplicateKeys bool
}

func newConverter(size int) *converter {
	return &converter{json: make([]byte, 0, size), limit: min(maxGrowthFactor*size, 4*size+maxGrowth)}
}

// visit counts the work that a node takes against the limits.
func (c *converter) visit(node *yaml.Node, depth int) error {
	c.visited += 1 + len(node.Content)
	if c.visited+len(c.json) > c.limit {
		return fmt.Errorf("line %d: aliases make this document too large; write it with fewer", node.Line)
	}
	if depth > maxDepth {
		return fmt.Errorf("line %d: nested more than %d deep, or an alias is inside its own anchor", node.Line, maxDepth)
	}
	return nil
}

func (c *converter) value(node *yaml.Node, depth int) error {
	node = resolveAlias(node)
	if err := c.visit(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.MappingNode:
		entries, err := c.entries(node, depth)
		if err != nil {
			return err
		}
		c.json = append(c.json, '{')
		for i, e := range entries {
			c.separate(i)
			c.json = append(gjson.AppendJSONString(c.json, e.key.Value), ':')
			if err := c.value(e.value, depth+1); err != nil {
				return err
			}
		}
		c.json = append(c.json, '}')
	case yaml.SequenceNode:
		c.json = append(c.json, '[')
		for i, item := range node.Content {
			c.separate(i)
			if err := c.value(item, depth+1); err != nil {
				return err
			}
		}
		c.json = append(c.json, ']')
	default:
		c.json = appendScalar(c.json, node)
	}
	return nil
}

func (c *converter) separate(index int) {
	if index > 0 {
		c.json = append(c.json, ',')
	}
}

// entry is one key of a mapping.
type entry struct {
	key, value *yaml.Node
	duplicates *yaml.Node // an earlier key of the same name, which this one replaces
}

// entries lists a mapping's keys, each once: its own, then those that merge keys bring.
func (c *converter) entries(mapping *yaml.Node, depth int) ([]entry, error) {
	entries := make([]entry, 0, len(mapping.Content)/2)
	index := map[string]int{}
	var merged []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolveAlias(mapping.Content[i]), resolveAlias(mapping.Content[i+1])
		earlier, repeated := index[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("line %d: a key must be text", key.Line)
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case repeated:
			c.hasDuplicateKeys = true
			entries[earlier] = entry{key, value, entries[earlier].key}
		default:
			index[key.Value] = len(entries)
			entries = append(entries, entry{key: key, value: value})
		}
	}
	for _, other := range merged {
		other = resolveAlias(other)
		if other.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: << takes a mapping, as in <<: *defaults", other.Line)
		}
		if err := c.visit(other, depth+1); err != nil {
			return nil, err
		}
		inherited, err := c.entries(other, depth+1)
		if err != nil {
			return nil, err
		}
		c.visited += len(inherited)
		for _, e := range inherited {
			if _, own := index[e.key.Value]; !own {
				index[e.key.Value] = len(entries)
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

// entriesOf is entries for a tree that has already passed the limits.
func entriesOf(mapping *yaml.Node) []entry {
	entries, _ := (&converter{limit: math.MaxInt}).entries(mapping, 0)
	return entries
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// yaml11Booleans are the words that kubectl, which reads YAML 1.1, takes for true and false.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func appendScalar(out []byte, node *yaml.Node) []byte {
	switch node.Tag {
	case "!!str":
		if value, ok := yaml11Booleans[node.Value]; ok && node.Style == 0 {
			return strconv.AppendBool(out, value)
		}
	case "!!null", "!!bool", "!!int", "!!float":
		var value any
		if node.Decode(&value) == nil {
			if text, err := json.Marshal(value); err == nil {
				return append(out, text...)
			}
		}
	}
	return gjson.AppendJSONString(out, node.Value)
}
