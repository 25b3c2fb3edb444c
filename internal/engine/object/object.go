package object

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Object is the little that Tidetable keeps of an object. It is never modified once it is read.
type Object struct {
	Kind            *Kind
	Namespace, Name string
	UID             string
	ResourceVersion string
	Generation      int64
	Labels          map[string]string
	// Controller is the kind of the controller that owns it, if any.
	Controller string
	// ScaleTarget is the workload of an autoscaler.
	ScaleTarget *v1alpha1.ObjectRef
	Fields      Fields
	// Ready counts the replicas or units that are up.
	Ready int32
	// Detail is whatever else in the spec bears on scheduling. Only the object's Kind reads it.
	Detail string
	// Guard says why lowering its count would lose data, or is "".
	Guard      string
	Annotation Annotation
	Downscaler *DownscalerState
	// Untracked is true while it has no managedFields, so that no write leaves an owner.
	Untracked bool
	// Propagated is true for Karmada's copy in a member cluster, whose annotations are copies too.
	Propagated bool
	// RepairedManagedFields are what its managedFields should be, or nil if they are right.
	RepairedManagedFields []metav1.ManagedFieldsEntry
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
		o.RepairedManagedFields = k.repairManagedFields(managersOf(raw), o.Fields, o.Annotation.Originals)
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
	k.ReadFields(o, raw)
	if raw.GetAnnotations()[v1alpha1.AllowDataLossAnnotation] == "true" {
		o.Guard = ""
	}
	o.Annotation = o.ReadAnnotation(raw.GetAnnotations()[v1alpha1.OriginalsAnnotation])
	o.readWriters(raw)
	return o
}

// Ref names the object.
func (o *Object) Ref() Ref { return Ref{o.Kind.GroupKind(), o.Namespace, o.Name} }

// ObjectRef names the object as a record does.
func (o *Object) ObjectRef() v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Name: o.Name}
}

// TargetKey names the target that the object is part of: an autoscaler's workload, or else the object itself.
func (o *Object) TargetKey() Ref {
	if o.ScaleTarget != nil {
		return Ref{GroupKindOf(*o.ScaleTarget), o.Namespace, o.ScaleTarget.Name}
	}
	return o.Ref()
}

// Managed reports whether the object is an autoscaler that another autoscaler made.
func (o *Object) Managed() bool {
	return o.Kind.ManagedBy != nil && o.Controller == o.Kind.ManagedBy.Kind
}

// Annotated reports whether the object carries its originals.
func (o *Object) Annotated() bool { return o.Annotation.Text != "" }

// Marked reports whether the object carries anything of Tidetable's, in its annotation or its managedFields.
func (o *Object) Marked() bool { return o.Annotated() || o.RepairedManagedFields != nil }

// ServerSideApplied reports whether anyone declares one of the object's fields by server-side apply.
func (o *Object) ServerSideApplied() bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool { return f.ServerSideApplied })
}

// Equivalent reports whether two versions of an object lead to the same decisions.
func (o *Object) Equivalent(p *Object) bool {
	return o.UID == p.UID && o.Controller == p.Controller && o.Detail == p.Detail && o.Guard == p.Guard &&
		maps.Equal(o.Labels, p.Labels) && ptr.Equal(o.ScaleTarget, p.ScaleTarget) && slices.Equal(o.Fields, p.Fields) &&
		o.Annotation.equal(p.Annotation) && (o.RepairedManagedFields == nil) == (p.RepairedManagedFields == nil)
}
