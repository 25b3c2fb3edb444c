package object

import (
	"encoding/json"
	"fmt"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Patch changes an object, on condition that it is still the version that was seen.
type Patch struct {
	Object *Object
	Fields Fields
	// Annotation replaces the annotation of originals, and "" removes it. Like ManagedFields, it is left alone if nil.
	Annotation    *string
	ManagedFields []metav1.ManagedFieldsEntry
}

// Scales reports whether the patch goes to /scale, which takes nothing but the count.
func (p Patch) Scales() bool { return p.Object.Kind.UsesScale() && len(p.Fields) > 0 }

// edit sets one path of an object.
type edit struct {
	path  []string
	value Value
}

func (p Patch) edits() []edit {
	var edits []edit
	for _, field := range p.Fields {
		edits = append(edits, edit{p.Object.Kind.Path(field.Name), Value(field.Value)})
	}
	if p.Annotation != nil && *p.Annotation == "" {
		edits = append(edits, edit{path: annotationPath})
	} else if p.Annotation != nil {
		edits = append(edits, edit{annotationPath, valueOf(*p.Annotation)})
	}
	if p.ManagedFields != nil {
		edits = append(edits, edit{managedFieldsPath, valueOf(p.ManagedFields)})
	}
	return edits
}

func valueOf[T string | []metav1.ManagedFieldsEntry](v T) Value {
	text, _ := json.Marshal(v) // neither can fail
	return Value(text)
}

// Request returns the merge patch that the operator sends.
func (p Patch) Request() []byte {
	if p.Scales() {
		return fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"replicas":%s}}`, p.Object.ResourceVersion, p.Fields[0].Value)
	}
	if p.ManagedFields != nil && len(p.ManagedFields) == 0 {
		p.ManagedFields = []metav1.ManagedFieldsEntry{{}} // the API's way to clear them
	}
	type node = map[string]any
	root := node{"metadata": node{"resourceVersion": p.Object.ResourceVersion}}
	for _, e := range p.edits() {
		parent := root
		for _, key := range e.path[:len(e.path)-1] {
			if parent[key] == nil {
				parent[key] = node{}
			}
			parent = parent[key].(node)
		}
		parent[e.path[len(e.path)-1]] = e.value
	}
	body, _ := json.Marshal(root) // a value that is not JSON leaves no body, which the API server refuses
	return body
}

// Operations returns the patch as the webhook answers with it: as a JSON patch of the whole object, without a condition.
// A diff of two decoded objects would give the same, but doubled the webhook's time.
func (p Patch) Operations(object []byte) []jsonpatch.Operation {
	var operations []jsonpatch.Operation
	added := sets.New[string]()
	for _, e := range p.edits() {
		if e.value == "" {
			operations = append(operations, jsonpatch.NewOperation("remove", pointer(e.path), nil))
			continue
		}
		for n := 1; n < len(e.path); n++ { // the deploy may have dropped a parent
			if parent := pointer(e.path[:n]); !added.Has(parent) && !has(object, "", e.path[:n]) {
				operations = append(operations, jsonpatch.NewOperation("add", parent, struct{}{}))
				added.Insert(parent)
			}
		}
		operations = append(operations, jsonpatch.NewOperation("add", pointer(e.path), e.value))
	}
	return operations
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// pointer writes a path as a JSON pointer.
func pointer(path []string) (text string) {
	for _, key := range path {
		text += "/" + pointerEscapes.Replace(key)
	}
	return text
}

// Result predicts the object after the patch, since the answer to a write of /scale does not show it.
func (p Patch) Result(resourceVersion string) *Object {
	o := *p.Object
	o.ResourceVersion, o.RepairedManagedFields = resourceVersion, nil
	if o.Generation > 0 {
		o.Generation++
	}
	if p.Annotation != nil {
		o.Annotation = o.ReadAnnotation(*p.Annotation)
	}
	for _, change := range p.Fields {
		field := o.Fields.Get(change.Name)
		field.Value = change.Value
		if !p.Scales() || field.Writer != Nobody { // /scale leaves a count without an owner as it is
			field.Writer = Tidetable
		}
		o.Fields = o.Fields.With(field)
	}
	return &o
}
