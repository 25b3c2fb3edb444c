package target

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Ref names an object.
type Ref struct {
	schema.GroupKind
	Namespace, Name string
}

// RefTo names an object that a record, or an autoscaler, in the namespace refers to.
func RefTo(namespace string, o v1alpha1.ObjectRef) Ref {
	gk := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind()
	if kind := Known(gk); kind != nil && kind.ClusterScoped {
		namespace = ""
	}
	return Ref{gk, namespace, o.Name}
}

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// Qualified is String with the namespace in front.
func (r Ref) Qualified() string {
	if r.Namespace == "" {
		return r.String()
	}
	return r.Namespace + "/" + r.String()
}

// Object is the little that Tidetable keeps of an object. It is never modified.
type Object struct {
	Kind            *Kind
	Namespace, Name string
	UID             string
	ResourceVersion string
	Generation      int64
	Labels          map[string]string
	Controller      string // the kind of the controller that owns it, if any
	Governs         *v1alpha1.ObjectRef
	Fields          Fields
	Ready           int32  // replicas or units that are up
	Caveat          string // what else in its spec bears on scheduling; the adapter says what it means
	Guard           string // why lowering its count would lose data
	Annotation      Annotation
	Saved           *Saved
	// Untracked is true while it has no managedFields, so that no write leaves an owner.
	Untracked bool
	// Propagated is true for Karmada's copy in a member cluster, whose annotations are those of the whole.
	Propagated bool
	// ManagedFields are what the object's should be, or nil if they are right.
	ManagedFields []metav1.ManagedFieldsEntry
}

// Marked reports whether the object carries anything of Tidetable's.
func (o *Object) Marked() bool { return o.Annotation.Text != "" || o.ManagedFields != nil }

// Ref names the object.
func (o *Object) Ref() Ref { return Ref{o.Kind.GroupKind(), o.Namespace, o.Name} }

// ObjectRef names the object as a record does.
func (o *Object) ObjectRef() v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Name: o.Name}
}

// Older reports whether one resourceVersion of an object is known to precede another.
func Older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}

// Field is one value that Tidetable may write, as JSON; "" is absent.
type Field struct {
	Name, Value string
	Writer      Writer
	Applied     bool   // someone declares it by server-side apply
	GitOps      string // the GitOps controller that declares it, if any
}

// Fields are few, so a list serves.
type Fields []Field

// Get returns a field, which is absent if it is not listed.
func (f Fields) Get(name string) Field {
	for _, field := range f {
		if field.Name == name {
			return field
		}
	}
	return Field{Name: name}
}

// Has reports whether a field is listed.
func (f Fields) Has(name string) bool {
	return slices.ContainsFunc(f, func(field Field) bool { return field.Name == name })
}

// With returns a copy in which those fields are replaced or added.
func (f Fields) With(changes Fields) Fields {
	f = slices.Clone(f)
	for _, change := range changes {
		if i := slices.IndexFunc(f, func(field Field) bool { return field.Name == change.Name }); i >= 0 {
			f[i] = change
		} else {
			f = append(f, change)
		}
	}
	return f
}

func (f Fields) number(name string, absent int32) int32 {
	n, err := strconv.ParseInt(f.Get(name).Value, 10, 32)
	if err != nil {
		return absent
	}
	return int32(n)
}

// spell writes a number, unless the original means the same.
func (f Fields) spell(name string, n, absent int32) Field {
	if f.number(name, absent) == n {
		return Field{Name: name, Value: f.Get(name).Value}
	}
	return numberField(name, &n)
}

func numberField(name string, n *int32) Field {
	if n == nil {
		return Field{Name: name}
	}
	return Field{Name: name, Value: strconv.Itoa(int(*n))}
}

// Read trims an object of this kind.
func (k *Kind) Read(raw Raw) *Object {
	o := k.trim(raw)
	if !o.Propagated {
		o.ManagedFields = k.rightOwners(managersOf(raw.GetManagedFields()), o.Fields, o.Annotation.Originals)
	}
	return o
}

func (k *Kind) trim(raw Raw) *Object {
	o := &Object{
		Kind: k, Namespace: raw.GetNamespace(), Name: raw.GetName(), UID: string(raw.GetUID()),
		ResourceVersion: raw.GetResourceVersion(), Generation: raw.GetGeneration(), Labels: raw.GetLabels(),
		Untracked: len(raw.GetManagedFields()) == 0, Propagated: raw.GetLabels()["karmada.io/managed"] == "true",
	}
	if k.ClusterScoped {
		o.Namespace = ""
	}
	if owner := metav1.GetControllerOfNoCopy(raw); owner != nil {
		o.Controller = owner.Kind
	}
	k.read(o, raw)
	if raw.GetAnnotations()[v1alpha1.AllowDataLossAnnotation] == "true" {
		o.Guard = ""
	}
	o.readOwners(raw)
	return o
}

// readFields reads from an unstructured object.
func (o *Object) readFields(raw Raw, names ...string) {
	for _, name := range names {
		o.Fields = append(o.Fields, Field{Name: name, Value: valueAt(content(raw), o.Kind.paths(name))})
	}
}

func valueAt(object map[string]any, path []string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

func content(raw Raw) map[string]any { return raw.(*unstructured.Unstructured).Object }

// Like reports whether a newer version of the object asks for no new decision.
func (o *Object) Like(p *Object) bool {
	return o.UID == p.UID && o.Controller == p.Controller && o.Caveat == p.Caveat && o.Guard == p.Guard && maps.Equal(o.Labels, p.Labels) &&
		(o.Governs == nil) == (p.Governs == nil) && (o.Governs == nil || *o.Governs == *p.Governs) && slices.Equal(o.Fields, p.Fields) &&
		o.Annotation.equal(p.Annotation) && (o.ManagedFields == nil) == (p.ManagedFields == nil)
}
