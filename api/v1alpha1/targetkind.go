package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TargetKindSpec says which fields of a kind Tidetable writes, and when it must not. A field is a path under `spec`, or
// an annotation: `spec.size`, `metadata.annotations["example.com/off"]`, `spec.pools[name="gpu"].size`, `spec.pools[0].size`.
// An expression is CEL, in which `self` is the object.
type TargetKindSpec struct {
	// Group is the kind's API group; empty for the core group.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is the kind's name, such as Cache.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// Versions are those that have these fields. The first that is served is used; the group's preferred one if absent.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Versions []string `json:"versions,omitempty"`

	// Scope is as in the kind's CRD; Namespaced if absent.
	// +kubebuilder:validation:Enum=Namespaced;Cluster
	// +optional
	Scope apiextensionsv1.ResourceScope `json:"scope,omitempty"`

	// ShortName is kubectl's, such as "ds".
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ShortName string `json:"shortName,omitempty"`

	// NeedsAPIVersion is for a name that several projects use, such as Cluster. A Schedule must then give the `apiVersion`.
	// +optional
	NeedsAPIVersion bool `json:"needsAPIVersion,omitempty"`

	// NamedOnly keeps the kind out of `kinds: ["*"]`.
	// +optional
	NamedOnly bool `json:"namedOnly,omitempty"`

	// Count takes `replicas`, `min`, `max` and `add`.
	// +optional
	Count *CountField `json:"count,omitempty"`

	// Bounds stand in place of `count`, for something that scales itself.
	// +optional
	Bounds *BoundsFields `json:"bounds,omitempty"`

	// Sleep is written for a count or a max of 0, and the count or the bounds keep their originals.
	// +optional
	Sleep *SleepFields `json:"sleep,omitempty"`

	// SuspendJobs is written for `suspendJobs: true`.
	// +optional
	SuspendJobs *Switch `json:"suspendJobs,omitempty"`

	// Unit is what the kind counts, if not replicas, such as "node".
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Unit string `json:"unit,omitempty"`

	// Ready is an expression that is true once the object serves. One that cannot be evaluated is false.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Ready string `json:"ready,omitempty"`

	// ReadyCount is the field under `status` that counts the replicas that are ready.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	ReadyCount string `json:"readyCount,omitempty"`

	// Guards keep an object as it is while changing it would lose data.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Guards []Guard `json:"guards,omitempty"`

	// Skip lists the objects for which the fields would not work. They are never scheduled, whatever their annotations.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Skip []Check `json:"skip,omitempty"`

	// Wave is the kind's place in the order of waking, lowest first. The annotation `tidetable.dev/wave` on an object comes before it.
	// +optional
	Wave int32 `json:"wave,omitempty"`
}

// CountField is a number of replicas. In an annotation it is written as a string.
type CountField struct {
	// Field is where the count is.
	// +kubebuilder:validation:MaxLength=512
	Field string `json:"field"`

	// WhenAbsent is what an absent field means. Without it, an object that lacks the field is skipped.
	// +kubebuilder:validation:Minimum=0
	// +optional
	WhenAbsent *int32 `json:"whenAbsent,omitempty"`

	// Scale has the count written through the /scale subresource, which must write that same field.
	// It cannot stand beside `whenAbsent`, `quantity`, `sleep` or `suspendJobs`.
	// +optional
	Scale bool `json:"scale,omitempty"`

	// Quantity is for a field that is a quantity: how much a count of one stands for, such as 1 or 1Gi.
	// +optional
	Quantity *resource.Quantity `json:"quantity,omitempty"`
}

// BoundsFields are the bounds of something that scales itself. In an annotation each is written as a string.
type BoundsFields struct {
	// Min is the field of the lower bound.
	// +kubebuilder:validation:MaxLength=512
	Min string `json:"min"`

	// Max is the field of the upper bound.
	// +kubebuilder:validation:MaxLength=512
	Max string `json:"max"`

	// MinWhenAbsent is what an absent lower bound means; 0 if absent.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MinWhenAbsent int32 `json:"minWhenAbsent,omitempty"`

	// MaxWhenAbsent is what an absent upper bound means; unlimited if absent.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxWhenAbsent *int32 `json:"maxWhenAbsent,omitempty"`

	// ZeroMaxIsUnlimited is for a kind that reads an upper bound of 0 as none. Without `sleep`, a max of 0 then only lowers the min to 0.
	// +optional
	ZeroMaxIsUnlimited bool `json:"zeroMaxIsUnlimited,omitempty"`
}

// Switch is a field and the value that turns something off.
type Switch struct {
	// Field is where the value goes.
	// +kubebuilder:validation:MaxLength=512
	Field string `json:"field"`

	// Value is a string, a number or a boolean.
	Value apiextensionsv1.JSON `json:"value"`

	// Awake is written where a rule wakes an object that was off before Tidetable came. If absent, it is the opposite of a
	// boolean, and an annotation is removed; any other such object stays off.
	// +optional
	Awake *apiextensionsv1.JSON `json:"awake,omitempty"`
}

// SleepFields put an object to sleep.
type SleepFields struct {
	Switch `json:",inline"`

	// Instead is for two fields that exclude each other. It is used on an object that has its field.
	// +optional
	Instead *Switch `json:"instead,omitempty"`

	// Remove lists fields that may not be set beside the value. They come back on waking.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	Remove []string `json:"remove,omitempty"`
}

// Check is an expression, and what to tell people while it is true. One that cannot be evaluated counts as true.
type Check struct {
	// When is the expression.
	// +kubebuilder:validation:MaxLength=2048
	When string `json:"when"`

	// Message gives the cause, and what to change, such as "its data lives in its pods; give it storage".
	// +kubebuilder:validation:MaxLength=512
	Message string `json:"message"`
}

// Guard keeps an object from being lowered or put to sleep. It is not raised either, since the way back would lower it.
type Guard struct {
	Check `json:",inline"`

	// AllowRaising is for a guard under which going back down to the original loses nothing.
	// +optional
	AllowRaising bool `json:"allowRaising,omitempty"`

	// AllowSleep is for a guard that concerns the count or the bounds, and not `sleep`.
	// +optional
	AllowSleep bool `json:"allowSleep,omitempty"`
}

// TargetKindStatus says whether the kind can be scheduled.
type TargetKindStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready and, while it applies, Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// TargetKind describes a kind that can be scheduled. It takes precedence over the catalogue, and grants no right.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=tidetable
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TargetKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TargetKindSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status TargetKindStatus `json:"status,omitzero"`
}

// TargetKindList is a list of TargetKinds.
// +kubebuilder:object:root=true
type TargetKindList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []TargetKind `json:"items"`
}
