package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// OverridePhase is where an Override is in its life.
// +kubebuilder:validation:Enum=Pending;Active;Finished
type OverridePhase string

// The phases of an Override, in order.
const (
	OverridePending  OverridePhase = "Pending"
	OverrideActive   OverridePhase = "Active"
	OverrideFinished OverridePhase = "Finished"
)

// OverrideSpec is a temporary demand.
// +kubebuilder:validation:XValidation:rule="!(has(self.until) && has(self.__for__))",message="give either until or for"
// +kubebuilder:validation:XValidation:rule="!has(self.target.namespaceSelector)",message="an Override reaches only its own namespace; remove target.namespaceSelector"
// +kubebuilder:validation:XValidation:rule="!(has(oldSelf.done) && oldSelf.done) || (has(self.done) && self.done)",message="an Override that has ended stays ended; create a new one"
type OverrideSpec struct {
	// Target chooses what is held. With `set: {original: true}`, a selector without a kind chooses whatever is scheduled.
	Target Target `json:"target"`

	// Set is the demand. Its `min` and `original` only ever raise.
	Set Settings `json:"set"`

	// From is the start; the Override's creation if absent.
	// +optional
	From *metav1.Time `json:"from,omitempty"`

	// Until is the end.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`

	// For is the length, such as "2h", in place of `until`.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	For string `json:"for,omitempty"`

	// WhileJob ends the Override when this Job finishes, or stays absent for five minutes.
	// A Job that finished before the Override started counts as absent.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	WhileJob string `json:"whileJob,omitempty"`

	// Done ends the Override for good. The operator sets it at the end, so that a backup remembers it.
	// +optional
	Done bool `json:"done,omitempty"`

	// TTLAfterFinished is how long an ended Override is kept; 24h if absent.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	TTLAfterFinished string `json:"ttlAfterFinished,omitempty"`
}

// OverrideStatus says whether the demand holds and whether the capacity is there.
type OverrideStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Phase is Pending, Active or Finished.
	// +optional
	Phase OverridePhase `json:"phase,omitempty"`

	// Conditions are Ready, which is true while the Override is active and its capacity is up, Finished and,
	// while they apply, Stalled, Contested, Warning, Paused and DryRun.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Targets counts the chosen targets.
	// +optional
	Targets int32 `json:"targets"`

	// ReadyTargets counts those whose capacity is up.
	// +optional
	ReadyTargets int32 `json:"readyTargets"`

	// Skipped says what the target matches, and is left alone.
	// +optional
	Skipped Skipped `json:"skipped,omitzero"`

	// EndTime is when the Override ends, or ended.
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`

	// JobAbsentSince is when the Job of `whileJob` was first missed.
	// +optional
	JobAbsentSince *metav1.Time `json:"jobAbsentSince,omitempty"`
}

// Override is a temporary demand, made without editing any Schedule.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tidetable
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Ends",type=string,JSONPath=`.status.endTime`
// +kubebuilder:printcolumn:name="Author",type=string,priority=1,JSONPath=`.metadata.annotations.tidetable\.dev/author`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Override struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec OverrideSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status OverrideStatus `json:"status,omitzero"`
}

// OverrideList is a list of Overrides.
// +kubebuilder:object:root=true
type OverrideList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Override `json:"items"`
}
