package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Target chooses objects by name or by label.
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.selector)",message="give either name or selector; selector: {} is all"
// +kubebuilder:validation:XValidation:rule="!(has(self.kind) && has(self.kinds))",message="give either kind or kinds"
// +kubebuilder:validation:XValidation:rule="!has(self.name) || has(self.kind)",message="a name needs a kind, such as kind: Deployment"
type Target struct {
	// APIVersion is needed only for a kind that Tidetable does not know, or whose name several projects use, such as "postgresql.cnpg.io/v1".
	// Beside `kinds`, a name that Tidetable knows means this group's kind if the group has one.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind is the kind of object, such as Deployment.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Kind string `json:"kind,omitempty"`

	// Kinds stands for `kind` beside a selector. "*" is every namespaced kind that Tidetable knows and may write, except those that must be named.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	Kinds []string `json:"kinds,omitempty"`

	// Name is the one object to schedule.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// Selector chooses objects by label; {} is all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// NamespaceSelector chooses the namespaces of a ClusterSchedule; {} is all.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// Settings say what a target should be.
// +kubebuilder:validation:XValidation:rule="!(has(self.replicas) && (has(self.min) || has(self.max)))",message="replicas is short for min and max; give either replicas or the bounds"
// +kubebuilder:validation:XValidation:rule="!(has(self.min) && has(self.max)) || self.min <= self.max",message="min is above max; lower min or raise max"
type Settings struct {
	// Replicas is short for the same `min` and `max`. 0 puts the workload to sleep.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Min is a floor under a workload's count, or an autoscaler's lower bound.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Min *int32 `json:"min,omitempty"`

	// Max is a ceiling over a workload's count, or an autoscaler's upper bound.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Max *int32 `json:"max,omitempty"`

	// Add is added to the count, or to both bounds.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Add *int32 `json:"add,omitempty"`

	// Original is short for the target's original values.
	// +optional
	Original bool `json:"original,omitempty"`

	// SuspendJobs suspends or resumes a CronJob, a Job or a kind like them.
	// +optional
	SuspendJobs *bool `json:"suspendJobs,omitempty"`

	// Disruption lists a NodePool's disruption budgets.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Disruption []Budget `json:"disruption,omitempty"`

	// Limits are a NodePool's resource limits.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// Budget is how many nodes Karpenter may disrupt at once.
type Budget struct {
	// Nodes is a count, or a percentage such as "10%".
	// +kubebuilder:validation:XIntOrString
	Nodes *intstr.IntOrString `json:"nodes"`

	// Reasons are those that the budget covers; all if absent.
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:items:Enum=Drifted;Empty;Underutilized
	// +listType=atomic
	// +optional
	Reasons []string `json:"reasons,omitempty"`
}
