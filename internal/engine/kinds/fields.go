package kinds

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

func inSpec(field string) []string { return []string{"spec", field} }

// counts accepts those fields, as counts or absent.
func counts(names ...string) func(object.Field) bool {
	return func(f object.Field) bool {
		return slices.Contains(names, f.Name) && (f.Value == "" || object.Fields{f}.Int(f.Name, -1) >= 0)
	}
}

func intField(name string, n *int32) object.Field {
	if n == nil {
		return object.Field{Name: name}
	}
	return object.Field{Name: name, Value: strconv.Itoa(int(*n))}
}

// intOrOriginal returns a field with a number in it, but leaves an absent original absent if that means the same.
func intOrOriginal(original object.Fields, name string, n, defaultValue int32) object.Field {
	if original.Int(name, defaultValue) == n {
		return object.Field{Name: name, Value: original.Get(name).Value}
	}
	return intField(name, &n)
}

func content(raw object.Raw) map[string]any { return raw.(*unstructured.Unstructured).Object }

// readFields reads from an unstructured object.
func readFields(o *object.Object, raw object.Raw, names ...string) {
	for _, name := range names {
		o.Fields = append(o.Fields, object.Field{Name: name, Value: object.ValueAt(content(raw), o.Kind.Path(name)...)})
	}
}

func scaleTargetRef(raw object.Raw) *v1alpha1.ObjectRef {
	text := func(key string) string {
		s, _, _ := unstructured.NestedString(content(raw), "spec", "scaleTargetRef", key)
		return s
	}
	return scaleTarget(text("apiVersion"), text("kind"), text("name"))
}

// scaleTarget fills in KEDA's defaults.
func scaleTarget(apiVersion, kind, name string) *v1alpha1.ObjectRef {
	return &v1alpha1.ObjectRef{APIVersion: cmp.Or(apiVersion, "apps/v1"), Kind: cmp.Or(kind, deployment.Kind), Name: name}
}
