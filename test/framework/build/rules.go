package build

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Setting is one key of a rule's or an Override's set, or of a Schedule's default.
type Setting func(*v1alpha1.Settings)

// Settings puts settings together.
func Settings(settings ...Setting) (all v1alpha1.Settings) {
	for _, set := range settings {
		set(&all)
	}
	return all
}

// Replicas sets replicas.
func Replicas(n int) Setting { return func(s *v1alpha1.Settings) { s.Replicas = new(int32(n)) } }

// Min sets min.
func Min(n int) Setting { return func(s *v1alpha1.Settings) { s.Min = new(int32(n)) } }

// Max sets max.
func Max(n int) Setting { return func(s *v1alpha1.Settings) { s.Max = new(int32(n)) } }

// Add sets add.
func Add(n int) Setting { return func(s *v1alpha1.Settings) { s.Add = new(int32(n)) } }

// Original sets original.
func Original() Setting { return func(s *v1alpha1.Settings) { s.Original = true } }

// SuspendJobs sets suspendJobs.
func SuspendJobs(suspend bool) Setting {
	return func(s *v1alpha1.Settings) { s.SuspendJobs = &suspend }
}

// Limit adds one of a NodePool's limits.
func Limit(name corev1.ResourceName, quantity string) Setting {
	return func(s *v1alpha1.Settings) { s.Limits = withEntry(s.Limits, name, resource.MustParse(quantity)) }
}

// Disruption adds a budget of a count, such as "0", or of a percentage.
func Disruption(nodes string, reasons ...string) Setting {
	return func(s *v1alpha1.Settings) {
		s.Disruption = append(s.Disruption, v1alpha1.Budget{Nodes: new(intstr.Parse(nodes)), Reasons: reasons})
	}
}

// Always is the window of a rule that has none.
var Always *v1alpha1.Window

// When is any window.
func When(span v1alpha1.Span, except ...v1alpha1.Span) *v1alpha1.Window {
	return &v1alpha1.Window{Span: span, Except: except}
}

// During is a window such as "Mon-Fri 09:00-17:00".
func During(text string) *v1alpha1.Window { return When(v1alpha1.Span{During: text}) }

// Cron is a window that opens at each firing.
func Cron(cron, duration string) *v1alpha1.Window {
	return When(v1alpha1.Span{Cron: cron, Duration: duration})
}

// OnDatesOf is the window of a Calendar's dates.
func OnDatesOf(calendar string) *v1alpha1.Window { return When(v1alpha1.Span{Calendar: calendar}) }

// From is a window that opens once and never closes.
func From(from time.Time) *v1alpha1.Window {
	return When(v1alpha1.Span{From: from.Format(time.RFC3339)})
}

// Between is a window that opens once.
func Between(from, until time.Time) *v1alpha1.Window {
	return When(v1alpha1.Span{From: from.Format(time.RFC3339), Until: until.Format(time.RFC3339)})
}
