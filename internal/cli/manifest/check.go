package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// checker compares a syntax tree with a Go type, and explains every mismatch.
// The JSON decoder reports only the first value of a wrong type, and suggests no fix.
type checker struct {
	keys     strictness
	chunk    *chunk
	problems problem.List
}

const (
	maxProblems = 100
	maxShown    = 60 // characters of a value
)

// formats say how to write the types that have their own UnmarshalJSON.
var formats = map[reflect.Type]string{
	reflect.TypeFor[metav1.Time]():        `an RFC 3339 time, as in "2027-03-01T09:00:00Z"`,
	reflect.TypeFor[metav1.MicroTime]():   `a time with microseconds, as in "2027-03-01T09:00:00.000000Z"`,
	reflect.TypeFor[metav1.Duration]():    `a duration, as in "1h30m"`,
	reflect.TypeFor[resource.Quantity]():  `a quantity, as in 100 or "400Gi"`,
	reflect.TypeFor[intstr.IntOrString](): `a whole number or text, as in 5 or "10%"`,
}

func (c *checker) check(node *yaml.Node, t reflect.Type, path *field.Path) {
	node = resolveAlias(node)
	if node.Tag == "!!null" || len(c.problems) >= maxProblems {
		return
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if custom, ok := reflect.New(t).Interface().(json.Unmarshaler); ok {
		err := custom.UnmarshalJSON(jsonOf(node))
		if err != nil && formats[t] != "" {
			c.problems.Refuse(path, "is %s; write %s", describe(node), formats[t])
		} else if err != nil {
			c.problems.Refuse(path, "%v", err)
		}
		return
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		c.mapping(node, t, path)
	case reflect.Slice:
		c.sequence(node, t, path)
	default:
		if json.Unmarshal(jsonOf(node), reflect.New(t).Interface()) != nil {
			c.problems.Refuse(path, "%s", wrongScalar(node, t))
		}
	}
}

func (c *checker) mapping(node *yaml.Node, t reflect.Type, path *field.Path) {
	var fields map[string]reflect.Type
	if t.Kind() == reflect.Struct {
		fields = fieldsOf(t)
	}
	names := slices.Sorted(maps.Keys(fields))
	if node.Kind != yaml.MappingNode {
		expected := "key: value pairs"
		if fields != nil {
			expected = "the keys " + strings.Join(names, ", ")
		}
		c.problems.Refuse(path, "is %s, but must be a mapping with %s", describe(node), expected)
		return
	}
	for _, e := range entriesOf(node) {
		name := e.key.Value
		child := path.Child(name)
		if fields == nil {
			child = path.Key(name)
		}
		if e.duplicates != nil {
			c.badKey(child, "is given twice, first on line %d; keep one", c.chunk.lineOf(e.duplicates))
		}
		switch {
		case fields == nil:
			c.check(e.value, t.Elem(), child)
		case fields[name] != nil:
			c.check(e.value, fields[name], child)
		case c.keys != ignoreBadKeys && len(c.problems) < maxProblems:
			c.badKey(child, "unknown key; %s", suggestKey(name, names, fields))
		}
	}
}

func (c *checker) badKey(path *field.Path, format string, args ...any) {
	switch c.keys {
	case refuseBadKeys:
		c.problems.Refuse(path, format, args...)
	case warnBadKeys:
		c.problems.Warn(path, format, args...)
	}
}

// suggestKey offers the mapping in which a key belongs, or the key that was meant, or all of them.
func suggestKey(name string, names []string, fields map[string]reflect.Type) string {
	for _, parent := range names {
		t := fields[parent]
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() == reflect.Struct && parent != "status" && fieldsOf(t)[name] != nil {
			return "did you mean to indent it under " + parent + "?"
		}
	}
	if meant := problem.Closest(shorten(name), names); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "the keys here are " + strings.Join(names, ", ")
}

func (c *checker) sequence(node *yaml.Node, t reflect.Type, path *field.Path) {
	switch node.Kind {
	case yaml.SequenceNode:
		for i, item := range node.Content {
			c.check(item, t.Elem(), path.Index(i))
		}
	case yaml.MappingNode:
		c.problems.Refuse(path, `is a mapping, but must be a list; start each item with "- "`)
	default:
		if t.Elem().Kind() == reflect.Struct {
			c.problems.Refuse(path, `is %s, but must be a list of mappings; start each with "- key: value"`, describe(node))
		} else if t.Elem().Kind() != reflect.Uint8 { // bytes are written as text
			c.problems.Refuse(path, "is %s, but must be a list; write [%q]", describe(node), shorten(node.Value))
		}
	}
}

func wrongScalar(node *yaml.Node, t reflect.Type) string {
	is, text := "is "+describe(node), strings.TrimSpace(node.Value)
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String && node.Kind == yaml.ScalarNode:
		return fmt.Sprintf("%s, but must be text; write %q", is, shorten(node.Value))
	case t.Kind() == reflect.String:
		return is + ", but must be one piece of text, in quotes"
	case t.Kind() == reflect.Bool:
		return is + "; write true or false, without quotes"
	case zero.CanInt():
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || number != math.Trunc(number) {
			return is + ", but must be a whole number, such as 3"
		}
		if limit := math.Ldexp(1, t.Bits()-1); math.Abs(number) >= limit {
			return fmt.Sprintf("%s, which is out of range; the most is %.0f", is, limit-1)
		}
		return fmt.Sprintf("%s, but must be a whole number; write %.0f, without quotes", is, number)
	}
	return is + ", but must be a number"
}

// describe says what YAML takes a node for.
func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	switch text := string(jsonOf(node)); {
	case text[0] == '"':
		return fmt.Sprintf("the text %q", shorten(node.Value))
	case text == "true" || text == "false":
		return "read by YAML as the boolean " + text
	}
	return "the number " + shorten(node.Value)
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxShown, text); short != text {
		return short + "..."
	}
	return text
}

// jsonOf converts part of a tree that has already passed the limits.
func jsonOf(node *yaml.Node) []byte {
	c := converter{limit: math.MaxInt}
	_ = c.value(node, 0)
	return c.json
}

// fieldsOf returns a struct's JSON keys, with those of the structs that it inlines.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(f.Type))
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
	return fields
}
