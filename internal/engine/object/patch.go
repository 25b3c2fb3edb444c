package object

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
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
func (p Patch) Scales() bool { return p.Fields.Has(Replicas) }

// edit sets one path of an object.
type edit struct {
	path  []string
	value Value
}

func (p Patch) edits() []edit {
	var edits []edit
	lists := map[string]edit{}
	for _, field := range p.Fields {
		path := p.Object.Kind.locate(field.Name)
		keys := path.Keys()
		if len(keys) == len(path) {
			edits = append(edits, edit{keys, Value(field.Value)})
		} else if list := cmp.Or(lists[pointer(keys)].value, Value(p.Object.lists[pointer(keys)])); list != "" {
			lists[pointer(keys)] = edit{keys, withValue(list, path[len(keys):], Value(field.Value))}
		}
	}
	edits = slices.AppendSeq(edits, maps.Values(lists))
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

// withValue returns a list in which the value at a path is replaced.
func withValue(list Value, path Path, v Value) Value {
	var entries []any
	_ = utiljson.Unmarshal([]byte(list), &entries) // anything else has no entry to change
	path.set(entries, v)
	return valueOf(entries)
}

func valueOf[T string | []any | []metav1.ManagedFieldsEntry](v T) Value {
	text, _ := json.Marshal(v) // none can fail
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
			if parent := pointer(e.path[:n]); !added.Has(parent) && !lookUp(object, e.path[:n]).Exists() {
				operations = append(operations, jsonpatch.NewOperation("add", parent, struct{}{}))
				added.Insert(parent)
			}
		}
		operations = append(operations, jsonpatch.NewOperation("add", pointer(e.path), e.value))
	}
	return operations
}

// Result predicts the object after the patch, since the answer to a write of /scale does not show it.
func (p Patch) Result(resourceVersion string) *Object {
	o := *p.Object
	o.ResourceVersion, o.RepairedManagedFields = resourceVersion, nil
	if o.Generation > 0 {
		o.Generation++
	}
	for _, change := range p.Fields {
		if o.Kind.Path(change.Name) == nil {
			o.Former, o.Annotation.Former = o.Former.With(change), lo.OmitByKeys(o.Annotation.Former, []string{change.Name})
			continue
		}
		field := o.Fields.Get(change.Name)
		field.Value = change.Value
		if !p.Scales() || field.Writer != Nobody { // /scale leaves a count without an owner as it is
			field.Writer, field.Manager = Tidetable, ""
		}
		o.Fields = o.Fields.With(field)
	}
	if p.Annotation != nil {
		o.Annotation = o.annotationFrom(*p.Annotation, o.parseAnnotation(*p.Annotation))
	}
	return &o
}
