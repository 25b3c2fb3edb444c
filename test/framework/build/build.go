// Package build makes the objects that tests use. It starts nothing, so unit tests use it too.
//
// A builder's methods change it and return it. Obj gives the typed object, and Manifest what a user would apply:
//
//	build.Schedule("shop").Target("Deployment", "web").Rule("day", build.During("09:00-17:00"), build.Min(10)).Obj()
package build

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Builder is any of the builders.
type Builder interface {
	Manifest() *unstructured.Unstructured
}

type object interface {
	metav1.Object
	runtime.Object
}

// base has the methods of every builder B of an object O.
type base[B any, O object] struct {
	self B
	obj  O
}

func newBase[B any, O object](self B, obj O, apiVersion, kind, name string) base[B, O] {
	obj.GetObjectKind().SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	obj.SetName(name)
	return base[B, O]{self, obj}
}

// Obj returns a copy of the object.
func (b base[B, O]) Obj() O { return b.obj.DeepCopyObject().(O) }

// Manifest returns a copy of the object, without its status.
func (b base[B, O]) Manifest() *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(b.Obj())
	utilruntime.Must(err)
	delete(content, "status")
	return &unstructured.Unstructured{Object: content}
}

// With makes a change that has no method of its own.
func (b base[B, O]) With(change func(O)) B {
	change(b.obj)
	return b.self
}

// Name renames the object.
func (b base[B, O]) Name(name string) B { return b.With(func(o O) { o.SetName(name) }) }

// Namespace sets the namespace, which is otherwise left to whoever applies the object.
func (b base[B, O]) Namespace(name string) B { return b.With(func(o O) { o.SetNamespace(name) }) }

// Label adds a label.
func (b base[B, O]) Label(key, value string) B {
	return b.With(func(o O) { o.SetLabels(withEntry(o.GetLabels(), key, value)) })
}

// Annotation adds an annotation.
func (b base[B, O]) Annotation(key, value string) B {
	return b.With(func(o O) { o.SetAnnotations(withEntry(o.GetAnnotations(), key, value)) })
}

// ControlledBy gives the object an owner that is its controller.
func (b base[B, O]) ControlledBy(owner metav1.OwnerReference) B {
	owner.Controller = new(true)
	return b.With(func(o O) { o.SetOwnerReferences([]metav1.OwnerReference{owner}) })
}

func withEntry[M ~map[K]V, K comparable, V any](m M, key K, value V) M {
	if m == nil {
		m = M{}
	}
	m[key] = value
	return m
}
