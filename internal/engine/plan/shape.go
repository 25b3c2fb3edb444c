package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Shape says which of the Values a target has.
type Shape int

// The shapes of target.
const (
	Count  Shape = iota // a workload: Min and Max are both its count
	Bounds              // an autoscaler: Min and Max, both 0 when asleep
	Jobs                // Suspended
	Pool                // Disruption and Limits
)

// Format shows the values of a shape on one line, such as "min=2 max=10".
func (s Shape) Format(v Values) string {
	switch s {
	case Count:
		return "replicas=" + strconv.Itoa(int(v.Min))
	case Bounds:
		return fmt.Sprintf("min=%d max=%d", v.Min, v.Max)
	case Jobs:
		return "suspendJobs=" + strconv.FormatBool(v.Suspended)
	}
	parts := []string{v.Disruption.String()}
	for _, name := range slices.Sorted(maps.Keys(v.Limits)) {
		limit := v.Limits[name]
		parts = append(parts, fmt.Sprintf("%s=%s", name, limit.String()))
	}
	return strings.Join(parts, " ")
}

// Settings returns the settings that give a target of this shape exactly these values.
func (s Shape) Settings(v Values) *v1alpha1.Settings {
	switch s {
	case Count, Bounds:
		return &v1alpha1.Settings{Min: &v.Min, Max: &v.Max}
	case Jobs:
		return &v1alpha1.Settings{SuspendJobs: &v.Suspended}
	}
	settings := &v1alpha1.Settings{Limits: v.Limits}
	for i, allowance := range v.Disruption {
		for nodes := range strings.SplitSeq(allowance.String(), ",") {
			settings.Disruption = append(settings.Disruption, v1alpha1.Budget{Nodes: new(intstr.FromString(nodes)), Reasons: []string{DisruptionReasons[i]}})
		}
	}
	return settings
}

// Supports reports whether any of the settings means something to this shape.
func (s Shape) Supports(set *v1alpha1.Settings) bool {
	return set.Original || slices.ContainsFunc(settingShapes, func(k setting) bool { return k.given(set) && slices.Contains(k.shapes, s) })
}

// UnsupportedSettings names the settings that mean nothing to any of the shapes.
func UnsupportedSettings(set *v1alpha1.Settings, shapes ...Shape) []string {
	var names []string
	for _, k := range settingShapes {
		if k.given(set) && lo.None(k.shapes, shapes) {
			names = append(names, k.name)
		}
	}
	return names
}

// SettingNames lists the settings that a shape has.
func (s Shape) SettingNames() []string {
	return lo.FilterMap(settingShapes, func(k setting, _ int) (string, bool) { return k.name, slices.Contains(k.shapes, s) })
}

// setting is one key of Settings, and the shapes that have it.
type setting struct {
	name   string
	shapes []Shape
	given  func(*v1alpha1.Settings) bool
}

var settingShapes = []setting{
	{"replicas", []Shape{Count, Bounds}, func(s *v1alpha1.Settings) bool { return s.Replicas != nil }},
	{"min", []Shape{Count, Bounds}, func(s *v1alpha1.Settings) bool { return s.Min != nil }},
	{"max", []Shape{Count, Bounds}, func(s *v1alpha1.Settings) bool { return s.Max != nil }},
	{"add", []Shape{Count, Bounds}, func(s *v1alpha1.Settings) bool { return s.Add != nil }},
	{"suspendJobs", []Shape{Jobs}, func(s *v1alpha1.Settings) bool { return s.SuspendJobs != nil }},
	{"disruption", []Shape{Pool}, func(s *v1alpha1.Settings) bool { return len(s.Disruption) > 0 }},
	{"limits", []Shape{Pool}, func(s *v1alpha1.Settings) bool { return len(s.Limits) > 0 }},
}
