package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// location finds a document's syntax tree in its chunk.
type location struct {
	chunk *chunk
	root  int   // its index among the YAML documents of the chunk
	items []int // its index in each enclosing list
}

// node returns the syntax tree, or nil if there is none.
func (l location) node() *yaml.Node {
	c := l.chunk
	if c == nil {
		return nil
	}
	c.reparse.Do(func() { c.roots, _ = c.parse() })
	if l.root >= len(c.roots) {
		return nil
	}
	node := c.roots[l.root]
	for _, i := range l.items {
		node = itemOf(node, i)
	}
	return node
}

func itemOf(list *yaml.Node, i int) *yaml.Node {
	if list != nil && list.Kind == yaml.MappingNode {
		_, list, _ = descend(list, "items")
	}
	if list == nil || i >= len(list.Content) {
		return nil
	}
	return resolveAlias(list.Content[i])
}

// LineOf returns the line of a field such as "spec.rules[0].when.cron", or of the nearest enclosing key that exists.
func (d *Document) LineOf(field string) int {
	line := d.Line
	if field == "" {
		return line
	}
	for node := d.location.node(); node != nil && field != ""; {
		var label *yaml.Node
		label, node, field = descend(node, field)
		if label != nil {
			line = d.location.chunk.lineOf(label)
		}
	}
	return line
}

// descend follows the first step of path. It returns the key or item that it names, its value and the rest of the path.
func descend(node *yaml.Node, path string) (label, value *yaml.Node, rest string) {
	switch node.Kind {
	case yaml.SequenceNode:
		digits, after, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], resolveAlias(node.Content[i]), strings.TrimPrefix(after, ".")
		}
	case yaml.MappingNode:
		// Keys may hold dots and brackets themselves, so the longest that fits wins.
		for _, e := range entriesOf(node) {
			after, ok := strings.CutPrefix(path, e.key.Value)
			if !ok {
				after, ok = strings.CutPrefix(path, "["+e.key.Value+"]")
			}
			whole := ok && (after == "" || after[0] == '.' || after[0] == '[')
			if whole && (label == nil || len(e.key.Value) > len(label.Value)) {
				label, value, rest = e.key, e.value, strings.TrimPrefix(after, ".")
			}
		}
	}
	return label, value, rest
}
