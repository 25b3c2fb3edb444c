package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// MinProcessingUnits is the smallest Spanner instance, and the step below one node.
	MinProcessingUnits = 100
	// NodeProcessingUnits is one node, and the step from there on.
	NodeProcessingUnits = 1000
)

// ConditionAuthorized is true while a SpannerAutoscaler is valid and Google accepts it for its instance.
// Of several for one instance, the oldest that is authorized acts.
const ConditionAuthorized = "Authorized"

// ConditionScalingLimited is present while the node quota keeps an instance below the size that it should have.
const ConditionScalingLimited = "ScalingLimited"

// ConditionManagedAutoscaler is present while an instance has Google's managed autoscaler.
const ConditionManagedAutoscaler = "ManagedAutoscaler"

// The reasons of ConditionManagedAutoscaler. Under the second, some read-only replicas have limits of their own.
const (
	ReasonEnabled               = "Enabled"
	ReasonAsymmetricAutoscaling = "AsymmetricAutoscaling"
)

// LegalProcessingUnits rounds up to a size that Spanner accepts.
func LegalProcessingUnits(units int32) int32 {
	const largest = 2_000_000_000 // keeps the rounding from overflowing
	step := int32(MinProcessingUnits)
	if units > NodeProcessingUnits {
		step = NodeProcessingUnits
	}
	return (min(max(units, MinProcessingUnits), largest) + step - 1) / step * step
}

// SpannerAutoscalerSpec keeps an instance within bounds.
type SpannerAutoscalerSpec struct {
	// Instance is the Cloud Spanner instance. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="instance cannot be changed; delete this SpannerAutoscaler and create another"
	Instance SpannerInstance `json:"instance"`

	// ProcessingUnits are the bounds, which Schedules and Overrides move.
	ProcessingUnits ProcessingUnits `json:"processingUnits"`

	// TargetCPU is the load to aim for. Without it the size follows `min`.
	// +optional
	TargetCPU *TargetCPU `json:"targetCPU,omitempty"`

	// ScaleDown slows shrinking.
	// +optional
	ScaleDown *ScaleDown `json:"scaleDown,omitempty"`

	// Credentials say who calls Google. Without them it is the operator's own identity, which must be granted.
	// +optional
	Credentials *SpannerCredentials `json:"credentials,omitempty"`
}

// SpannerInstance names an instance.
type SpannerInstance struct {
	// ProjectID is the Google Cloud project's ID, not its number.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9.]*:)?[a-z]([-a-z0-9]*[a-z0-9])?$`
	ProjectID string `json:"projectId"`
	// InstanceID is the instance within it.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*[a-z0-9]$`
	InstanceID string `json:"instanceId"`
}

// ProcessingUnits bound an instance's size; 1000 are one node. They are rounded up to a legal size.
// +kubebuilder:validation:XValidation:rule="self.min <= self.max",message="min is above max; lower min or raise max"
type ProcessingUnits struct {
	// Min is the smallest size.
	// +kubebuilder:validation:XValidation:rule="self >= 100",message="must be at least 100 processing units; one node is written 1000"
	Min int32 `json:"min"`
	// Max is the largest size.
	// +kubebuilder:validation:XValidation:rule="self >= 100",message="must be at least 100 processing units; one node is written 1000"
	Max int32 `json:"max"`
}

// TargetCPU is the utilization to aim for in the busiest region, in percent.
// +kubebuilder:validation:XValidation:rule="has(self.highPriority) || has(self.total)",message="give highPriority, total or both, as in {highPriority: 60}, or leave targetCPU out"
type TargetCPU struct {
	// HighPriority is the target for high-priority CPU.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	HighPriority *int32 `json:"highPriority,omitempty"`
	// Total is the target for CPU of all priorities.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	Total *int32 `json:"total,omitempty"`
}

// ScaleDown limits how fast, and when, an instance shrinks.
type ScaleDown struct {
	// Step is the most processing units removed at once; 2000 if absent.
	// +kubebuilder:validation:XValidation:rule="self >= 100",message="must be at least 100 processing units; one node is written 1000"
	// +optional
	Step *int32 `json:"step,omitempty"`
	// Interval is the least time from one resize to the next shrink; 55m if absent.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Interval string `json:"interval,omitempty"`
	// When is the window in which shrinking is allowed; always if absent. It is read in UTC unless it has a timeZone.
	// +kubebuilder:validation:XValidation:rule="!has(self.at)",message="at needs a second rule to end it; use during, or cron with duration"
	// +optional
	When *Window `json:"when,omitempty"`
}

// SpannerCredentials are a key, an account to impersonate, or both.
type SpannerCredentials struct {
	// SecretRef is a service-account key in this namespace.
	// +optional
	SecretRef *SecretKeyRef `json:"secretRef,omitempty"`
	// Impersonate is the e-mail address of a service account to act as.
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9_.]*@[a-z0-9][-a-z0-9.]*\.gserviceaccount\.com)?$`
	// +optional
	Impersonate string `json:"impersonate,omitempty"`
}

// SecretKeyRef is one entry of a Secret.
type SecretKeyRef struct {
	// Name is the Secret's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
	// Key is the entry's key.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// SpannerAutoscalerStatus shows the instance as last seen.
type SpannerAutoscalerStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, whose reason says what the autoscaler is doing or waiting for, Authorized and,
	// while they apply, Stalled, Warning, ScalingLimited and ManagedAutoscaler.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ProcessingUnits is the capacity that the instance has. It rises once a resize has finished, falls as
	// soon as one is requested, and is absent while the instance cannot be read.
	// +optional
	ProcessingUnits int32 `json:"processingUnits,omitempty"`

	// DesiredProcessingUnits is the size that the bounds, CPU and storage call for.
	// +optional
	DesiredProcessingUnits int32 `json:"desiredProcessingUnits,omitempty"`

	// CPU is the recent peak in the busiest region.
	// +optional
	CPU SpannerCPU `json:"cpu,omitzero"`

	// Resize is the change under way. It is stored before it is sent to Google.
	// +optional
	Resize *SpannerResize `json:"resize,omitempty"`

	// LastResize is the latest change of size, whoever made it.
	// +optional
	LastResize *SpannerLastResize `json:"lastResize,omitempty"`
}

// SpannerCPU is utilization in percent. What is unknown, or has no target, is absent.
type SpannerCPU struct {
	// HighPriority is high-priority CPU.
	// +optional
	HighPriority *int32 `json:"highPriority,omitempty"`
	// Total is CPU of all priorities.
	// +optional
	Total *int32 `json:"total,omitempty"`
}

// SpannerResize is an update of the instance that has not finished.
type SpannerResize struct {
	// ProcessingUnits is the size asked for; absent if the update sets none, as under Google's managed autoscaler.
	// +optional
	ProcessingUnits int32 `json:"processingUnits,omitempty"`
	// AutoscalingLimits are the limits asked of Google's managed autoscaler; absent if the update sets none.
	// +optional
	AutoscalingLimits *ProcessingUnits `json:"autoscalingLimits,omitempty"`
	// StartTime is when it was requested, or first seen.
	StartTime metav1.Time `json:"startTime"`
	// Operation is Google's name for it; absent until Google has answered.
	// +optional
	Operation string `json:"operation,omitempty"`
}

// SpannerLastResize says since when an instance has had its size.
type SpannerLastResize struct {
	// ProcessingUnits is the size that it left.
	ProcessingUnits int32 `json:"processingUnits"`
	// Time is when it ended; absent if that is not known.
	// +optional
	Time metav1.Time `json:"time,omitzero"`
}

// SpannerAutoscaler is to a Cloud Spanner instance what an HPA is to a Deployment.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tidetable
// +kubebuilder:printcolumn:name="Instance",type=string,JSONPath=`.spec.instance.instanceId`
// +kubebuilder:printcolumn:name="Min",type=integer,JSONPath=`.spec.processingUnits.min`
// +kubebuilder:printcolumn:name="Max",type=integer,JSONPath=`.spec.processingUnits.max`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.status.processingUnits`
// +kubebuilder:printcolumn:name="Wanted",type=integer,JSONPath=`.status.desiredProcessingUnits`
// +kubebuilder:printcolumn:name="CPU",type=integer,JSONPath=`.status.cpu.highPriority`
// +kubebuilder:printcolumn:name="Total CPU",type=integer,priority=1,JSONPath=`.status.cpu.total`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SpannerAutoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec SpannerAutoscalerSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status SpannerAutoscalerStatus `json:"status,omitzero"`
}

// SpannerAutoscalerList is a list of SpannerAutoscalers.
// +kubebuilder:object:root=true
type SpannerAutoscalerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []SpannerAutoscaler `json:"items"`
}
