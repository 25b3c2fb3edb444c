package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CalendarSpec is the union of whichever sources are given.
// +kubebuilder:validation:XValidation:rule="has(self.dates) || has(self.holidays) || has(self.workingDays) || has(self.ics)",message="give dates, holidays, workingDays or ics"
type CalendarSpec struct {
	// Dates lists whole days, written as in a window.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=64
	// +listType=atomic
	// +optional
	Dates []string `json:"dates,omitempty"`

	// Holidays lists ISO 3166 codes, such as "US" or "DE-BY", whose public holidays count, with the days on which they are observed.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=32
	// +listType=atomic
	// +optional
	Holidays []string `json:"holidays,omitempty"`

	// WorkingDays lists such codes too, for the days on which people work there: not the weekend or a holiday,
	// but any day of the weekend that is worked in exchange for one.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=32
	// +listType=atomic
	// +optional
	WorkingDays []string `json:"workingDays,omitempty"`

	// ICS is the text of an iCalendar file, up to 512 KiB.
	// +kubebuilder:validation:MaxLength=524288
	// +optional
	ICS string `json:"ics,omitempty"`

	// Include keeps only the events and holidays whose name contains one of these, in any case.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	Include []string `json:"include,omitempty"`

	// Exclude drops the events and holidays whose name contains one of these, in any case.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	Exclude []string `json:"exclude,omitempty"`
}

// CalendarStatus shows the coming dates.
type CalendarStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready and, while they apply, Stalled and Warning.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Next lists the next few dates.
	// +listType=atomic
	// +optional
	Next []CalendarDate `json:"next,omitempty"`
}

// CalendarDate is one coming entry of a Calendar.
type CalendarDate struct {
	// Date is a day, a range of days, or the start of a timed event.
	Date string `json:"date"`

	// Name is the holiday's or the event's name.
	// +optional
	Name string `json:"name,omitempty"`
}

// Calendar is a named set of dates: holidays, sales, freezes.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=tidetable
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.next[0].date`
// +kubebuilder:printcolumn:name="Event",type=string,JSONPath=`.status.next[0].name`
// +kubebuilder:printcolumn:name="Warning",type=string,JSONPath=`.status.conditions[?(@.type=="Warning")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Calendar struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec CalendarSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status CalendarStatus `json:"status,omitzero"`
}

// CalendarList is a list of Calendars.
// +kubebuilder:object:root=true
type CalendarList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Calendar `json:"items"`
}
