package target

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/internal/plan"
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
func (p Patch) Scales() bool { return p.Object.Kind.Shape == plan.Count && len(p.Fields) > 0 }

// Request returns the merge patch as the operator sends it.
func (p Patch) Request() []byte {
	if p.Scales() {
		return fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"replicas":%s}}`, p.Object.ResourceVersion, p.Fields[0].Value)
	}
	if p.ManagedFields != nil && len(p.ManagedFields) == 0 {
		p.ManagedFields = []metav1.ManagedFieldsEntry{{}} // the API's way to clear them
	}
	return p.merge(p.Object.ResourceVersion)
}

// Merge returns the patch as a merge patch of the whole object, without its condition.
func (p Patch) Merge() []byte { return p.merge("") }

func (p Patch) merge(resourceVersion string) []byte {
	type node = map[string]any
	metadata := node{}
	if resourceVersion != "" {
		metadata["resourceVersion"] = resourceVersion
	}
	root := node{"metadata": metadata}
	set := func(path []string, value Value) {
		parent := root
		for _, key := range path[:len(path)-1] {
			if parent[key] == nil {
				parent[key] = node{}
			}
			parent = parent[key].(node)
		}
		parent[path[len(path)-1]] = value
	}
	for _, field := range p.Fields {
		set(p.Object.Kind.paths(field.Name), Value(field.Value))
	}
	switch {
	case p.Annotation == nil:
	case *p.Annotation == "":
		set(annotationPath, "")
	default:
		quoted, _ := json.Marshal(*p.Annotation) // a string cannot fail
		set(annotationPath, Value(quoted))
	}
	if p.ManagedFields != nil {
		metadata["managedFields"] = p.ManagedFields
	}
	body, _ := json.Marshal(root) // a value that is not JSON leaves no body, which the API server refuses
	return body
}

// Result foretells the object once the patch has landed, where no answer shows it whole.
func (p Patch) Result(resourceVersion string) *Object {
	o := *p.Object
	o.ResourceVersion, o.ManagedFields = resourceVersion, nil
	if o.Generation > 0 {
		o.Generation++
	}
	if p.Annotation != nil {
		o.Annotation = Annotation{Text: *p.Annotation}
	}
	for _, change := range p.Fields {
		field := o.Fields.Get(change.Name)
		if field.Value = change.Value; !p.Scales() || field.Writer != Nobody {
			field.Writer = Tidetable
		}
		o.Fields = o.Fields.With(Fields{field})
	}
	return &o
}
