package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ScheduledTargetSpec is everything the operator must remember about a target. It is all in the spec,
// since a backup drops status.
type ScheduledTargetSpec struct {
	// Target is the workload, or the object that stands alone.
	Target ObjectRef `json:"target"`

	// ClusterScoped is true for a target that is in no namespace.
	// +optional
	ClusterScoped bool `json:"clusterScoped,omitempty"`

	// Sources are the Schedules, ClusterSchedules and Overrides that have a say, as "Schedule/shop".
	// +listType=atomic
	// +optional
	Sources []string `json:"sources,omitempty"`

	// Original shows the original values, such as "replicas=2".
	// +optional
	Original string `json:"original,omitempty"`

	// Present is the answer now.
	// +optional
	Present Answer `json:"present,omitzero"`

	// Next is the next different answer.
	// +optional
	Next *Answer `json:"next,omitempty"`

	// Scheduled is what the Schedules give beneath an Override. It stands in for them while one is invalid.
	// +optional
	Scheduled *Settings `json:"scheduled,omitempty"`

	// Ahead describes the budgets written ahead of time to a NodePool.
	// +optional
	Ahead *Ahead `json:"ahead,omitempty"`

	// Asleep is true while the target sleeps, even if it is due to wake.
	// +optional
	Asleep bool `json:"asleep,omitempty"`

	// WaitingSince is when it began to wait for another wave.
	// +optional
	WaitingSince *metav1.Time `json:"waitingSince,omitempty"`

	// Raise is the capacity that the present answer added.
	// +optional
	Raise *Raise `json:"raise,omitempty"`

	// StartupTimes are how long the last ten raises took to be ready, oldest first.
	// +listType=atomic
	// +optional
	StartupTimes []metav1.Duration `json:"startupTimes,omitempty"`

	// LastTimed is the start of the window of the last of those. The steps of one ramp count as one raise.
	// +optional
	LastTimed metav1.Time `json:"lastTimed,omitzero"`

	// Lead is what `lead: auto` comes to.
	// +optional
	Lead AutoLead `json:"lead,omitzero"`

	// Objects hold the originals, field by field.
	// +listType=atomic
	// +optional
	Objects []ObjectRecord `json:"objects,omitempty"`
}

// ObjectRef names an object in the record's namespace, or a cluster-scoped one.
type ObjectRef struct {
	// APIVersion is the object's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Name is the object's name.
	Name string `json:"name"`
}

// Answer is a target's values and the reason for them.
type Answer struct {
	// At is when a coming answer takes effect.
	// +optional
	At *metav1.Time `json:"at,omitempty"`
	// Values are such as "min=2 max=10".
	Values string `json:"values"`
	// Because names the rules that decide them; it is empty for the originals.
	// +listType=atomic
	// +optional
	Because []string `json:"because,omitempty"`
}

// Ahead is the stretch of time that written budgets describe.
type Ahead struct {
	// From is the instant from which they were calculated.
	From metav1.Time `json:"from"`
	// Horizon is the instant up to which they are exact.
	Horizon metav1.Time `json:"horizon"`
}

// Raise is a change that added capacity.
type Raise struct {
	// Count is how many replicas or units must be ready.
	Count int32 `json:"count"`
	// Wakes is true if the target was asleep.
	// +optional
	Wakes bool `json:"wakes,omitempty"`
	// WindowStart is when the capacity is due, without the lead.
	WindowStart metav1.MicroTime `json:"windowStart"`
	// StartTime is when the start-up time began to count. Like WriteTime, it is absent if a restart lost it.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// WriteTime is when the write was acknowledged.
	// +optional
	WriteTime *metav1.MicroTime `json:"writeTime,omitempty"`
	// ReadyTime is when the capacity was ready. Without `lead: auto` or waves, only the Schedule's history has it.
	// +optional
	ReadyTime *metav1.MicroTime `json:"readyTime,omitempty"`
}

// AutoLead is a lead that was learnt.
type AutoLead struct {
	// Duration includes the leads of the higher waves.
	Duration metav1.Duration `json:"duration"`
	// Previous is the lead of the edges that had begun when it last changed.
	// +optional
	Previous metav1.Duration `json:"previous,omitzero"`
	// PreviousThrough is after the last of those edges.
	// +optional
	PreviousThrough metav1.Time `json:"previousThrough,omitzero"`
}

// ObjectRecord holds the originals of one object.
type ObjectRecord struct {
	ObjectRef `json:",inline"`

	// UID tells the object from a restored or recreated one.
	// +optional
	UID string `json:"uid,omitempty"`

	// ResourceVersion is the version that was seen; an older one is a stale read.
	// +optional
	ResourceVersion string `json:"resourceVersion,omitempty"`

	// Generation is the generation that was seen.
	// +optional
	Generation int64 `json:"generation,omitempty"`

	// AnnotationHash identifies the object's annotation of originals as it was seen. A different one is newer than this record.
	// +optional
	AnnotationHash string `json:"annotationHash,omitempty"`

	// MissingSince is when the object vanished while it was held. Its originals wait an hour for its return.
	// +optional
	MissingSince *metav1.Time `json:"missingSince,omitempty"`

	// Fields are those that Tidetable may write.
	// +listType=atomic
	// +optional
	Fields []FieldRecord `json:"fields,omitempty"`
}

// FieldRecord is the account of one field. Values are text, and an empty one is an absent field.
type FieldRecord struct {
	// Name is the field, such as "replicas".
	Name string `json:"name"`

	// Original is the value to give back.
	// +optional
	Original string `json:"original,omitempty"`

	// Held is true while the field is Tidetable's to set.
	// +optional
	Held bool `json:"held,omitempty"`

	// Applied is the value at which it is held.
	// +optional
	Applied string `json:"applied,omitempty"`

	// Seen is someone else's value that has been accounted for, and is not yet overwritten.
	// +optional
	Seen string `json:"seen,omitempty"`

	// Announced lists the values that Tidetable may write next, so that it knows them as its own after a crash.
	// +listType=atomic
	// +optional
	Announced []Announcement `json:"announced,omitempty"`
}

// Announcement is a write that may happen.
type Announcement struct {
	// NotBefore is when it is due.
	NotBefore metav1.Time `json:"notBefore"`
	// Value is what is written.
	// +optional
	Value string `json:"value,omitempty"`
	// Held is false where the original is given back.
	// +optional
	Held bool `json:"held,omitempty"`
}

// ScheduledTarget is the operator's record of one target. Only the operator writes it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=tidetable
// +kubebuilder:printcolumn:name="Original",type=string,JSONPath=`.spec.original`
// +kubebuilder:printcolumn:name="Present",type=string,JSONPath=`.spec.present.values`
// +kubebuilder:printcolumn:name="Because",type=string,JSONPath=`.spec.present.because[-1:]`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.spec.next.values`
// +kubebuilder:printcolumn:name="At",type=string,JSONPath=`.spec.next.at`
type ScheduledTarget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ScheduledTargetSpec `json:"spec"`
}

// ScheduledTargetList is a list of ScheduledTargets.
// +kubebuilder:object:root=true
type ScheduledTargetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ScheduledTarget `json:"items"`
}
