// Package v1alpha1 holds the kinds of the tidetable.dev API.
//
// +kubebuilder:object:generate=true
// +groupName=tidetable.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// FieldManager is the name under which Tidetable writes.
	FieldManager = "tidetable"
	// ExcludeLabel, set to "true" on a workload, its autoscaler or its namespace, hides it from selectors.
	ExcludeLabel = "tidetable.dev/exclude"
	// OriginalsAnnotation holds the originals of a chosen object, as JSON.
	OriginalsAnnotation = "tidetable.dev/originals"
	// WaveAnnotation gives a target its place in its namespace's order of waking, lowest first.
	WaveAnnotation = "tidetable.dev/wave"
	// AuthorAnnotation names the user who made an Override or a pause. The chart's policy lets nobody name another.
	AuthorAnnotation = "tidetable.dev/author"
	// AllowDataLossAnnotation, set to "true" on a target, lifts its guards.
	AllowDataLossAnnotation = "tidetable.dev/allow-data-loss"
	// DefaultNamespace is where the operator is installed unless another namespace is chosen.
	DefaultNamespace = "tidetable-system"
)

// The kinds of this API.
const (
	KindSchedule          = "Schedule"
	KindClusterSchedule   = "ClusterSchedule"
	KindOverride          = "Override"
	KindCalendar          = "Calendar"
	KindSpannerAutoscaler = "SpannerAutoscaler"
	KindScheduledTarget   = "ScheduledTarget"
	KindTargetKind        = "TargetKind"
	KindPause             = "Pause"
	KindClusterPause      = "ClusterPause"

	KindPublicClusterSchedule = "PublicClusterSchedule"
)

// Condition types.
const (
	// ConditionReady is true when the object does what its spec says.
	ConditionReady = "Ready"
	// ConditionCapacityReady is false while a target of a Schedule has fewer ready than an open window asks for.
	ConditionCapacityReady = "CapacityReady"
	// ConditionStalled is present while only a person can make the object ready.
	ConditionStalled = "Stalled"
	// ConditionContested is true while another writer undoes a scheduled field, and false while a GitOps controller only might.
	ConditionContested = "Contested"
	// ConditionWarning is present while a valid object probably does not do what was meant.
	ConditionWarning = "Warning"
	// ConditionPaused is present while a pause keeps any of a source's targets as they are.
	ConditionPaused = "Paused"
	// ConditionDryRun is present while the operator writes no target. It says what would have been written.
	ConditionDryRun = "DryRun"
	// ConditionFinished is true once an Override has ended.
	ConditionFinished = "Finished"
)

// ReasonTargetMissing is why a source is not ready while it has nothing to act on.
const ReasonTargetMissing = "TargetMissing"

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "tidetable.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Schedule{}, &ScheduleList{},
		&ClusterSchedule{}, &ClusterScheduleList{},
		&Override{}, &OverrideList{},
		&Calendar{}, &CalendarList{},
		&SpannerAutoscaler{}, &SpannerAutoscalerList{},
		&ScheduledTarget{}, &ScheduledTargetList{},
		&TargetKind{}, &TargetKindList{},
		&Pause{}, &PauseList{},
		&ClusterPause{}, &ClusterPauseList{},
		&PublicClusterSchedule{}, &PublicClusterScheduleList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
