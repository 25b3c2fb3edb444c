package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PauseSpec says for how long targets stay as they are.
type PauseSpec struct {
	// Until is when it lapses. Without it, the pause lasts until it is deleted.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`

	// Reason is for whoever finds the pause.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Pause keeps every target in its namespace as it is.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=tidetable
// +kubebuilder:printcolumn:name="Until",type=string,JSONPath=`.spec.until`
// +kubebuilder:printcolumn:name="Author",type=string,JSONPath=`.metadata.annotations.tidetable\.dev/author`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
type Pause struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Spec PauseSpec `json:"spec"`
}

// PauseList is a list of Pauses.
// +kubebuilder:object:root=true
type PauseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Pause `json:"items"`
}

// ClusterPause keeps every target in the cluster as it is.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=tidetable
// +kubebuilder:printcolumn:name="Until",type=string,JSONPath=`.spec.until`
// +kubebuilder:printcolumn:name="Author",type=string,JSONPath=`.metadata.annotations.tidetable\.dev/author`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
type ClusterPause struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Spec PauseSpec `json:"spec"`
}

// ClusterPauseList is a list of ClusterPauses.
// +kubebuilder:object:root=true
type ClusterPauseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterPause `json:"items"`
}
