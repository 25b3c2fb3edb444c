package object

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Path locates a field in an object.
type Path []Step

// Step goes to the value of a map's key, or to an entry of a list: the one whose Key has the Value, or else the one at Index.
type Step struct {
	Key, Value string
	Index      int
	InList     bool
}

// PathOf returns the path through maps with these keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

const (
	maxSteps   = 16
	plainKey   = `[A-Za-z0-9_-]+`
	anyKey     = `[A-Za-z0-9_./:@-]+`
	quotedText = `(?:"(` + anyKey + `)"|'(` + anyKey + `)'|(` + anyKey + `))`
)

var (
	stepSyntax = regexp.MustCompile(`^(?:\.(` + plainKey + `)|\[(\d{1,4})\]|\[(?:(` + plainKey + `) ?==? ?)?` + quotedText + `\])`)
	isPlainKey = regexp.MustCompile(`^` + plainKey + `$`).MatchString
)

// ParsePath reads a path such as spec.size, metadata.annotations["example.com/off"] or spec.pools[name="gpu"].size.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := "." + strings.TrimPrefix(strings.TrimSpace(text), "."); rest != ""; {
		match := stepSyntax.FindStringSubmatch(rest)
		switch {
		case match == nil && path == nil:
			return nil, errors.New("it does not start with a field's name")
		case match == nil:
			return nil, fmt.Errorf("%q cannot follow %s", rest, path)
		case len(path) == maxSteps:
			return nil, fmt.Errorf("it has more than %d steps", maxSteps)
		}
		rest = rest[len(match[0]):]
		switch key, index, listKey, bracketed := match[1], match[2], match[3], match[4]+match[5]+match[6]; {
		case index != "":
			n, _ := strconv.Atoi(index) // it has at most four digits
			path = append(path, Step{Index: n, InList: true})
		case listKey != "":
			path = append(path, Step{Key: listKey, Value: bracketed, InList: true})
		default:
			path = append(path, Step{Key: key + bracketed})
		}
	}
	return path, nil
}

// String has no quotes, since it names the field in JSON that people read.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step.InList && step.Key == "":
			fmt.Fprintf(&text, "[%d]", step.Index)
		case step.InList:
			fmt.Fprintf(&text, "[%s=%s]", step.Key, step.Value)
		case isPlainKey(step.Key):
			text.WriteString("." + step.Key)
		default:
			text.WriteString("[" + step.Key + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Keys returns the keys up to the first list, which is as far as a merge patch can reach.
func (p Path) Keys() []string {
	keys := make([]string, 0, len(p))
	for _, step := range p {
		if step.InList {
			break
		}
		keys = append(keys, step.Key)
	}
	return keys
}

// Entry returns the path of the last list entry on the way, or an empty path.
func (p Path) Entry() Path {
	for len(p) > 0 && !p[len(p)-1].InList {
		p = p[:len(p)-1]
	}
	return p
}

// IsAnnotation reports whether the path is that of one annotation, of the object or of a template in it.
func (p Path) IsAnnotation() bool {
	n := len(p)
	return n >= 3 && p[n-3] == Step{Key: "metadata"} && p[n-2] == Step{Key: "annotations"} && !p[n-1].InList
}

// Writable reports whether Tidetable may ever write there: under spec, or an annotation that is not its own.
func (p Path) Writable() bool {
	if p.IsAnnotation() && len(p) == 3 {
		return !strings.HasPrefix(p[2].Key, "tidetable.dev/")
	}
	return len(p) > 1 && p[0].Key == "spec" && !p[len(p)-1].InList
}

// Content is an object's fields by their names in JSON, whether it is typed or unstructured.
func Content(raw Raw) value.Value {
	if u, ok := raw.(*unstructured.Unstructured); ok {
		return value.NewValueInterface(u.Object)
	}
	content, _ := value.NewValueReflect(raw) // any pointer to a struct will do
	return content
}

// Read returns the JSON at the path, or "".
func (p Path) Read(content value.Value) string {
	for _, step := range p {
		if content = step.follow(content); content == nil || content.IsNull() {
			return ""
		}
	}
	text, _ := json.Marshal(content.Unstructured()) // it was decoded from JSON
	return string(text)
}

func (s Step) follow(parent value.Value) value.Value {
	if !s.InList && parent.IsMap() {
		child, _ := parent.AsMap().Get(s.Key)
		return child
	}
	if s.InList && parent.IsList() {
		if i := s.indexIn(parent.AsList()); i >= 0 {
			return parent.AsList().At(i)
		}
	}
	return nil
}

func (s Step) indexIn(list value.List) int {
	for i := range list.Length() {
		if s.Key == "" && i == s.Index {
			return i
		}
		if key := (Step{Key: s.Key}).follow(list.At(i)); s.Key != "" && key != nil && fmt.Sprint(key.Unstructured()) == s.Value {
			return i
		}
	}
	return -1
}

// set changes decoded JSON in place. It adds maps on the way, but no entry to a list.
func (p Path) set(parent any, v Value) {
	fields, isMap := parent.(map[string]any)
	switch step := p[0]; {
	case step.InList:
		if entry := step.follow(value.NewValueInterface(parent)); entry != nil && len(p) > 1 {
			p[1:].set(entry.Unstructured(), v)
		}
	case !isMap:
	case len(p) == 1 && v == "":
		delete(fields, step.Key)
	case len(p) == 1:
		fields[step.Key] = v
	default:
		if fields[step.Key] == nil && v != "" && !slices.ContainsFunc(p, func(s Step) bool { return s.InList }) {
			fields[step.Key] = map[string]any{}
		}
		p[1:].set(fields[step.Key], v)
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// pointer writes keys as a JSON pointer.
func pointer(keys []string) (text string) {
	for _, key := range keys {
		text += "/" + pointerEscapes.Replace(key)
	}
	return text
}
