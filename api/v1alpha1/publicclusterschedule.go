package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PublicClusterSchedule is the operator's copy of a ClusterSchedule, which everyone may read, so that a team can plan its
// namespace. It lacks the parts of the status that name other teams' objects.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type PublicClusterSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec ScheduleSpec `json:"spec"`

	// Status has only `skipped.notPermitted`.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Status ScheduleStatus `json:"status,omitzero"`
}

// PublicClusterScheduleList is a list of PublicClusterSchedules.
// +kubebuilder:object:root=true
type PublicClusterScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PublicClusterSchedule `json:"items"`
}
