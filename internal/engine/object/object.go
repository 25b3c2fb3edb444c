package object

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/savings"
)

// Object is the little that Tidetable keeps of an object. It is never modified once it is read.
type Object struct {
	Kind            *Kind
	Namespace, Name string
	UID             string
	ResourceVersion string
	Generation      int64
	Labels          map[string]string
	// Controller is the controller that owns it, if any.
	Controller *v1alpha1.ObjectRef
	// ScaleTarget is the workload of an autoscaler.
	ScaleTarget *v1alpha1.ObjectRef
	Shape       plan.Shape
	Fields      Fields
	// Former are the live values of the former fields that are known.
	Former Fields
	// Ready counts the replicas or units that are up.
	Ready int32
	// Requests are those of each replica, or nil if they are unknown.
	Requests *savings.Resources
	// Wave is its place in the order of waking. InvalidWave is an annotation that was meant to give one.
	Wave        int32
	InvalidWave string
	// Details are whatever else bears on scheduling, and is never written. Only the object's Kind reads them.
	Details Fields
	Guard   Guard
	// Skip says why the kind's fields would not work on this object, or is "".
	Skip       string
	Annotation Annotation
	Downscaler *DownscalerState
	// ScaledToZero is true for an autoscaler that says that it took its workload to zero itself, and so will wake it.
	ScaledToZero bool
	// Untracked is true while it has no managedFields, so that no write leaves an owner.
	Untracked bool
	// Propagated is true for Karmada's copy in a member cluster, whose annotations are copies too.
	Propagated bool
	// RepairedManagedFields are what its managedFields should be, or nil if they are right.
	RepairedManagedFields []metav1.ManagedFieldsEntry

	// lists has the JSON of each list that has a field in it, by its pointer, since a merge patch replaces a list whole.
	lists map[string]string
}

// Guard is what the guards that are true forbid.
type Guard struct {
	// Message says why, and is "" if none is true.
	Message string
	// Original limits the plan against the original values, and Live each write against the present ones.
	Original, Live plan.Guard
}

// DownscalerState is an original that a kube-downscaler left on an object, perhaps from a sleep that ended long ago.
type DownscalerState struct {
	Field, Original string
	// Count is where the object stands now.
	Count int32
	// Asleep is true if the object's own annotations say that it sleeps at that count.
	Asleep bool
}

// Read trims an object of this kind.
func (k *Kind) Read(raw Raw) *Object {
	o := k.trim(raw)
	if !o.Propagated {
		o.RepairedManagedFields = k.repairManagedFields(managersOf(raw), o.Fields.With(o.Former...), o.Annotation.Originals)
	}
	return o
}

func (k *Kind) trim(raw Raw) *Object {
	o := &Object{
		Kind: k, Shape: k.Shape, Namespace: raw.GetNamespace(), Name: raw.GetName(), UID: string(raw.GetUID()),
		ResourceVersion: raw.GetResourceVersion(), Generation: raw.GetGeneration(), Labels: raw.GetLabels(),
		Untracked: len(raw.GetManagedFields()) == 0, Propagated: raw.GetLabels()["karmada.io/managed"] == "true",
	}
	if k.ClusterScoped {
		o.Namespace = ""
	}
	if owner := metav1.GetControllerOfNoCopy(raw); owner != nil {
		o.Controller = &v1alpha1.ObjectRef{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}
	}
	k.ReadFields(o, raw)
	for _, field := range k.Defaults { // for a manifest in a file
		if o.Fields.Has(field.Name) && o.Fields.Get(field.Name).Value == "" {
			o.Fields = o.Fields.With(field)
		}
	}
	o.readAnnotation(raw)
	k.Evaluate(o, raw)
	o.readWriters(raw)
	o.readWave(raw)
	return o
}

func (o *Object) readWave(raw Raw) {
	if o.Kind.Spec != nil {
		o.Wave = o.Kind.Spec.Wave
	}
	if text, given := raw.GetAnnotations()[v1alpha1.WaveAnnotation]; given {
		if wave, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil {
			o.Wave = int32(wave)
		} else {
			o.InvalidWave = fmt.Sprintf("%.40q", text)
		}
	}
}

// ReadField reads one of the kind's fields, or a former one.
func (o *Object) ReadField(name string, content value.Value) Field {
	path := o.Kind.locate(name)
	if keys := path.Keys(); len(keys) < len(path) {
		if o.lists == nil {
			o.lists = map[string]string{}
		}
		o.lists[pointer(keys)] = path[:len(keys)].Read(content)
	}
	return Field{Name: name, Value: path.Read(content)}
}

// Ref names the object.
func (o *Object) Ref() Ref { return Ref{o.Kind.GroupKind(), o.Namespace, o.Name} }

// ObjectRef names the object as a record does.
func (o *Object) ObjectRef() v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Name: o.Name}
}

// TargetKey names an autoscaler's workload, as the autoscaler spells it, or else the object itself.
func (o *Object) TargetKey() Ref {
	if o.ScaleTarget != nil {
		return Ref{GroupKindOf(*o.ScaleTarget), o.Namespace, o.ScaleTarget.Name}
	}
	return o.Ref()
}

// Managed reports whether the object is an autoscaler that another autoscaler made.
func (o *Object) Managed() bool {
	return o.Controller != nil && o.Controller.Kind == o.Kind.ManagedBy.Kind
}

// Asleep reports whether the object's own fields leave it nothing to run.
func (o *Object) Asleep() bool { return o.Shape.Asleep(o.Kind.Values(o.Fields)) }

// Annotated reports whether the object carries its originals.
func (o *Object) Annotated() bool { return o.Annotation.Text != "" }

// Marked reports whether the object carries anything of Tidetable's, in its annotation or its managedFields.
func (o *Object) Marked() bool { return o.Annotated() || o.RepairedManagedFields != nil }

// NeedsPlaceholders reports whether a write would erase what must be remembered of who declares the object's fields.
func (o *Object) NeedsPlaceholders() bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool {
		return f.ServerSideApplied || f.Writer == Declarer && f.Name != Replicas && o.Kind.Defaults.Has(f.Name) && o.Kind.Defaults.Get(f.Name).Value != f.Value
	})
}

// Equivalent reports whether two versions of an object lead to the same decisions.
func (o *Object) Equivalent(p *Object) bool {
	return o.UID == p.UID && o.Kind.Spec == p.Kind.Spec && ptr.Equal(o.Controller, p.Controller) && ptr.Equal(o.Requests, p.Requests) &&
		slices.Equal(o.Details, p.Details) && o.ScaledToZero == p.ScaledToZero && o.Guard == p.Guard && o.Skip == p.Skip && o.Wave == p.Wave && o.InvalidWave == p.InvalidWave &&
		maps.Equal(o.Labels, p.Labels) && ptr.Equal(o.ScaleTarget, p.ScaleTarget) && slices.Equal(o.Fields, p.Fields) &&
		o.Annotation.equal(p.Annotation) && (o.RepairedManagedFields == nil) == (p.RepairedManagedFields == nil)
}
