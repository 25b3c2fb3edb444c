// Package sizing checks a SpannerAutoscaler's spec and decides an instance's size.
// It takes time as an argument and does no I/O.
package sizing

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

const (
	defaultStep     = 2000
	defaultInterval = 55 * time.Minute
	maxInterval     = 366 * 24 * time.Hour
	node            = v1alpha1.NodeProcessingUnits
)

// Policy is a valid spec with its defaults filled in and its sizes made legal.
type Policy struct {
	Min, Max int32
	// HighPriority and Total are the CPU targets in percent; 0 is no target.
	HighPriority, Total int32

	step            int32
	interval        time.Duration
	shrinkWindow    window.Window // nil is always
	missingCalendar string        // the first Calendar of shrinkWindow that was not found
}

// Validate returns all that is wrong with a spec. A Calendar that does not exist is left to the caller.
func Validate(spec *v1alpha1.SpannerAutoscalerSpec, calendars func(string) window.Calendar) problem.List {
	_, problems := Compile(spec, calendars)
	return problems
}

// Compile returns a spec's Policy, which is nil if the spec is refused.
func Compile(spec *v1alpha1.SpannerAutoscalerSpec, calendars func(string) window.Calendar) (*Policy, problem.List) {
	c := compiler{policy: Policy{step: defaultStep, interval: defaultInterval}}
	path := field.NewPath("spec")
	c.names(path, spec)
	c.bounds(path.Child("processingUnits"), spec.ProcessingUnits)
	if spec.TargetCPU != nil {
		c.targets(path.Child("targetCPU"), spec.TargetCPU)
	}
	if down := spec.ScaleDown; down != nil {
		c.step(path.Child("scaleDown", "step"), down.Step)
		c.interval(path.Child("scaleDown", "interval"), down.Interval)
		c.when(path.Child("scaleDown", "when"), down.When, calendars)
	}
	if c.Refused() {
		return nil, c.List
	}
	return &c.policy, c.List
}

type compiler struct {
	problem.List
	policy Policy
}

// checkMinimum refuses a size below the smallest, which was most likely meant as nodes.
func (c *compiler) checkMinimum(path *field.Path, units int32) bool {
	switch {
	case units >= v1alpha1.MinProcessingUnits:
		return true
	case units > 0:
		c.Refuse(path, "%d is below the least, 100 processing units; if you meant nodes, write %d", units, units*node)
	default:
		c.Refuse(path, "must be at least 100 processing units; write 100, or 1000 for one node")
	}
	return false
}

func (c *compiler) size(path *field.Path, units int32) int32 {
	legal := v1alpha1.LegalProcessingUnits(units)
	if c.checkMinimum(path, units) && legal != units {
		c.Warn(path, "Spanner has no size of %d processing units, so it is read as %d", units, legal)
	}
	return legal
}

func (c *compiler) bounds(path *field.Path, bounds v1alpha1.ProcessingUnits) {
	c.policy.Min = c.size(path.Child("min"), bounds.Min)
	c.policy.Max = c.size(path.Child("max"), bounds.Max)
	if bounds.Min > bounds.Max && bounds.Max >= v1alpha1.MinProcessingUnits {
		c.Refuse(path, "min %d is above max %d; lower min, or write max: %d", bounds.Min, bounds.Max, c.policy.Min)
	}
}

func (c *compiler) targets(path *field.Path, cpu *v1alpha1.TargetCPU) {
	if cpu.HighPriority == nil && cpu.Total == nil {
		c.Refuse(path, "has no target; write {highPriority: 60}, or leave targetCPU out so that the size follows min")
	}
	c.policy.HighPriority = c.percent(path.Child("highPriority"), cpu.HighPriority)
	c.policy.Total = c.percent(path.Child("total"), cpu.Total)
}

func (c *compiler) percent(path *field.Path, target *int32) int32 {
	switch {
	case target == nil:
		return 0
	case *target < 1 || *target > 100:
		c.Refuse(path, "%d is not a percentage from 1 to 100; write 60 for 60%%", *target)
	case *target == 100:
		c.Warn(path, "CPU cannot pass 100%%, so this target never adds capacity; write a lower one, such as 60")
	}
	return *target
}

func (c *compiler) step(path *field.Path, step *int32) {
	if step == nil || !c.checkMinimum(path, *step) {
		return
	}
	c.policy.step = *step
	if *step < node && c.policy.Max > node {
		c.Warn(path, "above 1000 processing units Spanner has only whole nodes, so a step there is 1000, not %d", *step)
	}
}

func (c *compiler) interval(path *field.Path, text string) {
	const longestText = 32
	if text == "" {
		return
	}
	if len(text) > longestText {
		c.Refuse(path, "is longer than %d characters; write a duration such as 55m", longestText)
		return
	}
	interval, err := window.ParseDuration(text)
	c.policy.interval = interval.Nominal()
	if err != nil {
		c.Refuse(path, "%v", err)
	} else if c.policy.interval > maxInterval {
		c.Refuse(path, "%s is longer than 366d; write a duration such as 55m", text)
	}
}

func (c *compiler) when(path *field.Path, when *v1alpha1.Window, calendars func(string) window.Calendar) {
	if when == nil {
		return
	}
	if when.At != "" {
		c.Refuse(path.Child("at"), "needs a second rule to end it; write {cron: %q, duration: 3h}", when.At)
		return
	}
	windows, problems := window.Compile([]window.Spec{{When: when, Path: path}}, window.Env{Zone: time.UTC, Calendars: calendars})
	c.List = append(c.List, problems...)
	if problems.Refused() {
		return
	}
	c.policy.shrinkWindow = windows[0]
	for _, name := range window.CalendarNames(when) {
		if calendars == nil || calendars(name) == nil {
			c.policy.missingCalendar = name
			return
		}
	}
}
