package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DriftPolicy says what happens when someone else changes a held value.
// +kubebuilder:validation:Enum=Revert;Keep
type DriftPolicy string

const (
	// DriftRevert puts the held value back at once.
	DriftRevert DriftPolicy = "Revert"
	// DriftKeep leaves the other value until the answer next changes.
	DriftKeep DriftPolicy = "Keep"
)

// ScheduleSpec gives targets their values by time window.
// +kubebuilder:validation:XValidation:rule="has(self.target.kind) || has(self.target.kinds)",message="target needs a kind, such as kind: Deployment"
type ScheduleSpec struct {
	// Target chooses what is scheduled.
	Target Target `json:"target"`

	// TimeZone is an IANA name; UTC if absent.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Default applies beneath all rules. Without it a target has its original values between windows.
	// +optional
	Default *Settings `json:"default,omitempty"`

	// Rules say what holds when.
	// +kubebuilder:validation:MaxItems=100
	// +listType=map
	// +listMapKey=name
	// +optional
	Rules []Rule `json:"rules,omitempty"`

	// Suspend makes the Schedule count as absent.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Lead brings capacity up this long before it is due; at most 24h. With "auto" it is as long as the target has lately taken to be ready.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Lead string `json:"lead,omitempty"`

	// Linger keeps capacity this long after it was due; at most 24h.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Linger string `json:"linger,omitempty"`

	// Ramp spreads a change of count over `lead` or `linger`, in at most ten steps.
	// +optional
	Ramp bool `json:"ramp,omitempty"`

	// OnDrift says what happens when someone else changes a held value; Revert if absent.
	// +optional
	OnDrift DriftPolicy `json:"onDrift,omitempty"`

	// SuccessfulHistoryLimit is how many changes each rule remembers; 3 if absent.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=32
	// +optional
	SuccessfulHistoryLimit *int32 `json:"successfulHistoryLimit,omitempty"`

	// FailedHistoryLimit is how many failures each rule remembers; 3 if absent.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=32
	// +optional
	FailedHistoryLimit *int32 `json:"failedHistoryLimit,omitempty"`
}

// Rule holds settings during a window.
type Rule struct {
	// Name is unique within the Schedule.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// When is the window; always if absent.
	// +optional
	When *Window `json:"when,omitempty"`

	// Set is what holds during the window.
	Set Settings `json:"set"`

	// Priority orders active rules: a higher one is applied later.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	// Suspend makes the rule count as absent.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// ScheduleStatus says what is active, what is next and what happened.
// +structType=atomic
type ScheduleStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, CapacityReady and, while they apply, Stalled, Contested, Warning, Paused and DryRun.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Targets counts the chosen targets.
	// +optional
	Targets int32 `json:"targets"`

	// Skipped says what the target matches, and is left alone.
	// +optional
	Skipped Skipped `json:"skipped,omitzero"`

	// ActiveRules names the rules whose windows are open.
	// +listType=atomic
	// +optional
	ActiveRules []string `json:"activeRules,omitempty"`

	// Next is the rule that starts or ends next, such as "office-hours ends".
	// +optional
	Next string `json:"next,omitempty"`

	// NextTime is when that happens.
	// +optional
	NextTime *metav1.Time `json:"nextTime,omitempty"`

	// Horizon is the instant up to which the budgets written to NodePools are exact. After it the strictest value holds.
	// +optional
	Horizon *metav1.Time `json:"horizon,omitempty"`

	// Rules has an entry for each rule, and one for the default.
	// +listType=atomic
	// +optional
	Rules []RuleStatus `json:"rules,omitempty"`
}

// Skipped is what a source matches and leaves alone.
type Skipped struct {
	// Count counts the objects.
	// +optional
	Count int32 `json:"count,omitempty"`

	// Objects lists 20 of them at most, the excluded ones last. `tidetable explain` tells of any.
	// +listType=atomic
	// +optional
	Objects []SkippedObject `json:"objects,omitempty"`

	// NotPermitted lists the kinds that the cluster serves and that the operator may not write, such as "Service" or "Prometheus.monitoring.coreos.com".
	// +listType=atomic
	// +optional
	NotPermitted []string `json:"notPermitted,omitempty"`
}

// SkipReason is why an object is left alone: Guarded, Owned, Unsupported or Excluded.
type SkipReason string

// The reasons.
const (
	SkipGuarded     SkipReason = "Guarded"
	SkipOwned       SkipReason = "Owned"
	SkipUnsupported SkipReason = "Unsupported"
	SkipExcluded    SkipReason = "Excluded"
)

// SkippedObject is one object that is left alone.
type SkippedObject struct {
	// Object is such as "team-a/StatefulSet/prometheus-main".
	Object string `json:"object"`
	// Reason is the sort of cause.
	Reason SkipReason `json:"reason"`
	// Message gives the cause, and what to do.
	Message string `json:"message"`
}

// RuleStatus is one rule's future and past.
type RuleStatus struct {
	// Name is the rule's name, or "default".
	Name string `json:"name"`

	// Active is true while the rule's window is open.
	// +optional
	Active bool `json:"active,omitempty"`

	// NextStart is when the window next opens.
	// +optional
	NextStart *metav1.Time `json:"nextStart,omitempty"`

	// NextEnd is when the window next closes.
	// +optional
	NextEnd *metav1.Time `json:"nextEnd,omitempty"`

	// Successes are the latest changes that the rule's start or end caused, newest first.
	// +listType=atomic
	// +optional
	Successes []Change `json:"successes,omitempty"`

	// Failures are the latest changes that could not be written, newest first.
	// +listType=atomic
	// +optional
	Failures []Change `json:"failures,omitempty"`
}

// Change is what happened at one edge, to one target or to many.
type Change struct {
	// ScheduledTime is when the change was due.
	ScheduledTime metav1.MicroTime `json:"scheduledTime"`

	// ActualTime is when the last write was acknowledged, or failed.
	ActualTime metav1.MicroTime `json:"actualTime"`

	// ReadyTime is when all the capacity that the change added was ready.
	// +optional
	ReadyTime *metav1.MicroTime `json:"readyTime,omitempty"`

	// Target is the last target written.
	Target string `json:"target"`

	// Targets counts the targets, where there were several.
	// +optional
	Targets int32 `json:"targets,omitempty"`

	// Raised counts the targets to which it added capacity.
	// +optional
	Raised int32 `json:"raised,omitempty"`

	// Values are those of that target, such as "replicas=10".
	Values string `json:"values"`

	// Error is why the write failed.
	// +optional
	Error string `json:"error,omitempty"`

	// DryRun is true if it was not written, since the operator ran with --dry-run.
	// +optional
	DryRun bool `json:"dryRun,omitempty"`
}

// Schedule holds rules for targets in its own namespace.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tidetable
// +kubebuilder:validation:XValidation:rule="!has(self.spec.target.namespaceSelector)",message="a Schedule reaches only its own namespace; use a ClusterSchedule for spec.target.namespaceSelector"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Capacity",type=string,JSONPath=`.status.conditions[?(@.type=="CapacityReady")].reason`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.activeRules`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.next`
// +kubebuilder:printcolumn:name="At",type=string,JSONPath=`.status.nextTime`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Schedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ScheduleSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status ScheduleStatus `json:"status,omitzero"`
}

// ScheduleList is a list of Schedules.
// +kubebuilder:object:root=true
type ScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Schedule `json:"items"`
}

// ClusterSchedule holds rules for NodePools, or for targets in many namespaces.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=tidetable
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Capacity",type=string,JSONPath=`.status.conditions[?(@.type=="CapacityReady")].reason`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.activeRules`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.next`
// +kubebuilder:printcolumn:name="At",type=string,JSONPath=`.status.nextTime`
// +kubebuilder:printcolumn:name="Horizon",type=string,priority=1,JSONPath=`.status.horizon`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ScheduleSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status ScheduleStatus `json:"status,omitzero"`
}

// ClusterScheduleList is a list of ClusterSchedules.
// +kubebuilder:object:root=true
type ClusterScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterSchedule `json:"items"`
}
