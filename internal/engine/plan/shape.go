package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Shape is the set of the Values that a target has. It has at most one of Count, Bounds and Sleep.
type Shape uint8

// The parts of a shape.
const (
	Count  Shape = 1 << iota // Min and Max are both its count
	Bounds                   // Min and Max, both 0 when asleep
	Sleep                    // Min and Max are both 0 when asleep, and else both 1
	Jobs                     // Suspended
	Pool                     // Disruption and Limits

	// Sized are the parts that use Min and Max.
	Sized = Count | Bounds | Sleep
)

// NoMax is a Max that bounds nothing.
const NoMax = math.MaxInt32

// Has reports whether the shape has any of those parts.
func (s Shape) Has(parts Shape) bool { return s&parts != 0 }

// Asleep reports whether values leave a target of this shape nothing to run.
func (s Shape) Asleep(v Values) bool { return s.Has(Sized) && v.Max == 0 || s.Has(Jobs) && v.Suspended }

// Format shows the values of a shape on one line, such as "min=2 max=10".
func (s Shape) Format(v Values) string {
	parts := make([]string, 0, 4)
	switch {
	case s.Has(Count):
		parts = append(parts, "replicas="+strconv.Itoa(int(v.Min)))
	case s.Has(Bounds) && v.Max == NoMax:
		parts = append(parts, fmt.Sprintf("min=%d max=unlimited", v.Min))
	case s.Has(Bounds):
		parts = append(parts, fmt.Sprintf("min=%d max=%d", v.Min, v.Max))
	case s.Has(Sleep):
		parts = append(parts, "asleep="+strconv.FormatBool(v.Max == 0))
	}
	if s.Has(Jobs) {
		parts = append(parts, "suspendJobs="+strconv.FormatBool(v.Suspended))
	}
	if s.Has(Pool) {
		parts = append(parts, v.Disruption.String())
		for _, name := range slices.Sorted(maps.Keys(v.Limits)) {
			limit := v.Limits[name]
			parts = append(parts, fmt.Sprintf("%s=%s", name, limit.String()))
		}
	}
	return strings.Join(parts, " ")
}

// Settings returns the settings that give a target of this shape exactly these values.
func (s Shape) Settings(v Values) *v1alpha1.Settings {
	settings := &v1alpha1.Settings{Limits: v.Limits}
	if s.Has(Sized) {
		settings.Min, settings.Max = &v.Min, &v.Max
	}
	if s.Has(Jobs) {
		settings.SuspendJobs = &v.Suspended
	}
	if !s.Has(Pool) {
		return settings
	}
	for i, allowance := range v.Disruption {
		for nodes := range strings.SplitSeq(allowance.String(), ",") {
			settings.Disruption = append(settings.Disruption, v1alpha1.Budget{Nodes: new(intstr.FromString(nodes)), Reasons: []string{DisruptionReasons[i]}})
		}
	}
	return settings
}

// Supports reports whether any of the settings means something to this shape.
func (s Shape) Supports(set *v1alpha1.Settings) bool {
	return set.Original || slices.ContainsFunc(settingShapes, func(k setting) bool { return k.given(set) && s.Has(k.shapes) })
}

// UnsupportedSettings names the settings that mean nothing to this shape.
func (s Shape) UnsupportedSettings(set *v1alpha1.Settings) []string {
	var names []string
	for _, k := range settingShapes {
		if k.given(set) && !s.Has(k.shapes) {
			names = append(names, k.name)
		}
	}
	return names
}

// OnlyOriginal reports whether the settings give nothing but, perhaps, `original`.
func OnlyOriginal(set *v1alpha1.Settings) bool { return len(Shape(0).UnsupportedSettings(set)) == 0 }

// SettingNames lists the settings that a shape has.
func (s Shape) SettingNames() []string {
	return lo.FilterMap(settingShapes, func(k setting, _ int) (string, bool) { return k.name, s.Has(k.shapes) })
}

// setting is one key of Settings, and the shapes that have it.
type setting struct {
	name   string
	shapes Shape
	given  func(*v1alpha1.Settings) bool
}

var settingShapes = []setting{
	{"replicas", Sized, func(s *v1alpha1.Settings) bool { return s.Replicas != nil }},
	{"min", Sized, func(s *v1alpha1.Settings) bool { return s.Min != nil }},
	{"max", Sized, func(s *v1alpha1.Settings) bool { return s.Max != nil }},
	{"add", Sized, func(s *v1alpha1.Settings) bool { return s.Add != nil }},
	{"suspendJobs", Jobs, func(s *v1alpha1.Settings) bool { return s.SuspendJobs != nil }},
	{"disruption", Pool, func(s *v1alpha1.Settings) bool { return len(s.Disruption) > 0 }},
	{"limits", Pool, func(s *v1alpha1.Settings) bool { return len(s.Limits) > 0 }},
}
