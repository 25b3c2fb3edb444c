package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

const (
	dayLayout      = "Mon 02 Jan"
	dateTimeLayout = "Mon 02 Jan 2006 15:04"
)

var english = message.NewPrinter(language.English)

// Count is such as "1 target" or "1,200 targets".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}

// describe shows a state on one line. What depends on an unknown original is shown as far as it is known.
func describe(shape plan.Shape, s timeline.State) string {
	if s.Least.Equal(s.Most) {
		return shape.Format(s.Least)
	}
	var parts []string
	switch {
	case shape.Has(plan.Count):
		parts = append(parts, formatRange("replicas", s.Least.Min, s.Most.Min, 0))
	case shape.Has(plan.Bounds):
		parts = append(parts, formatRange("min", s.Least.Min, s.Most.Min, 1), formatRange("max", s.Least.Max, s.Most.Max, 1))
	case shape.Has(plan.Sleep):
		parts = append(parts, "asleep="+orOriginal(ifKnown(s.Least.Max == 0, s.Most.Max == 0)))
	}
	if shape.Has(plan.Jobs) {
		parts = append(parts, "suspendJobs="+orOriginal(ifKnown(s.Least.Suspended, s.Most.Suspended)))
	}
	if shape.Has(plan.Pool) {
		parts = append(parts, describePool(s)...)
	}
	return strings.Join(parts, " ")
}

func describePool(s timeline.State) (parts []string) {
	for i, reason := range plan.DisruptionReasons {
		parts = append(parts, reason+"="+orOriginal(ifKnown(s.Least.Disruption[i], s.Most.Disruption[i])))
	}
	if same := strings.TrimPrefix(parts[0], plan.DisruptionReasons[0]); strings.HasSuffix(parts[1], same) && strings.HasSuffix(parts[2], same) {
		parts = []string{"disruption" + same}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Least.Limits)) {
		parts = append(parts, string(name)+"="+orOriginal(limitIfKnown(s, name)))
	}
	return parts
}

func orOriginal[T any](value *T) string {
	if value == nil {
		return "original"
	}
	if text, ok := any(value).(fmt.Stringer); ok {
		return text.String()
	}
	return fmt.Sprint(*value)
}

// formatRange shows a number that depends on an unknown original. The original is at least lowest, and the number lies between least and most.
func formatRange(name string, least, most, lowest int32) string {
	switch {
	case least == most:
		return fmt.Sprintf("%s=%d", name, least)
	case most > timeline.Huge && least-(most-timeline.Huge) <= lowest:
		return fmt.Sprintf("%s=original+%d", name, most-timeline.Huge)
	case most >= timeline.Huge/100 && least <= lowest: // a ramp passes through fractions of Huge
		return name + "=original"
	case most >= timeline.Huge/100:
		return fmt.Sprintf("%s≥%d", name, least)
	case least <= lowest:
		return fmt.Sprintf("%s≤%d", name, most)
	}
	return fmt.Sprintf("%s=%d..%d", name, least, most)
}

// Settings shows what a rule or an Override sets, such as "min=10 max=20".
func Settings(set *v1alpha1.Settings) string {
	var parts []string
	number := func(name string, n *int32) {
		if n != nil {
			parts = append(parts, name+"="+strconv.Itoa(int(*n)))
		}
	}
	if set.Original {
		parts = append(parts, "original")
	}
	number("replicas", set.Replicas)
	number("min", set.Min)
	number("max", set.Max)
	number("add", set.Add)
	if set.SuspendJobs != nil {
		parts = append(parts, "suspendJobs="+strconv.FormatBool(*set.SuspendJobs))
	}
	for _, budget := range set.Disruption {
		name := "disruption"
		if len(budget.Reasons) > 0 {
			name = strings.Join(budget.Reasons, "+")
		}
		parts = append(parts, name+"="+budget.Nodes.String())
	}
	for _, name := range slices.Sorted(maps.Keys(set.Limits)) {
		parts = append(parts, string(name)+"="+new(set.Limits[name]).String())
	}
	return strings.Join(parts, " ")
}

// title names a target in full.
func title(t *timeline.Target) string {
	text := t.String()
	if t.Workload != t.Ref {
		text += " (scales " + t.Workload.String() + ")"
	}
	if t.Namespace != "" {
		text += " in " + t.Namespace
	}
	return text
}

func original(t *timeline.Target) string {
	if t.Missing {
		return "unknown"
	}
	return describe(t.Plan.Shape, t.Original())
}

func because(s timeline.State) string { return strings.Join(s.Reasons(), ", ") }
