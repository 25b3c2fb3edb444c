package render

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

// measure is one number for each state of a timeline, to draw. It is NaN where it is an unknown original.
type measure struct {
	name   string
	levels []float64
}

// The levels of these measures only rank the states, and are not shown as numbers.
const awake, jobsRun, disruptionAllowed = "awake", "jobs run", "disruption allowed"

// counted reports whether the levels are numbers worth showing.
func (m measure) counted() bool {
	return m.name != awake && m.name != jobsRun && m.name != disruptionAllowed
}

// measures returns what can be drawn of a target, the most important first.
func measures(t *timeline.Target, line timeline.Timeline) []measure {
	var all []measure
	add := func(name string, level func(plan.Values) float64) {
		lowest := level(t.Plan.Original)
		all = append(all, measure{name, mapSlice(line.States, func(s timeline.State) float64 {
			if least := level(s.Least); least == level(s.Most) || least > max(lowest, 1) {
				return least
			}
			return math.NaN()
		})})
	}
	lower := func(v plan.Values) float64 { return float64(v.Min) }
	shape := t.Plan.Shape
	switch {
	case shape.Has(plan.Sleep):
		add(awake, lower)
	case shape.Has(plan.Count):
		add("replicas", lower)
	case shape.Has(plan.Bounds):
		add("min", lower)
		add("max", func(v plan.Values) float64 { return lo.Ternary(v.Max == plan.NoMax, math.NaN(), float64(v.Max)) })
	}
	if shape.Has(plan.Jobs) {
		add(jobsRun, func(v plan.Values) float64 {
			if v.Suspended {
				return 0
			}
			return 1
		})
	}
	if shape.Has(plan.Pool) {
		// A count and a percentage cannot be compared, so this only ranks them: a pool is taken to have 100 nodes.
		add(disruptionAllowed, func(v plan.Values) (mean float64) {
			for _, allowance := range v.Disruption {
				mean += float64(min(allowance.Count, allowance.Percent))
			}
			return mean / float64(len(v.Disruption))
		})
		for _, name := range slices.Sorted(maps.Keys(line.States[0].Least.Limits)) {
			add(string(name)+" limit", func(v plan.Values) float64 {
				if limit, limited := v.Limits[name]; limited {
					return limit.AsApproximateFloat64()
				}
				return math.NaN()
			})
		}
	}
	return all
}

// firstChanging returns the first measure that changes, or else the first.
func firstChanging(all []measure) measure {
	return all[max(0, slices.IndexFunc(all, measure.changes))]
}

func (m measure) changes() bool {
	return slices.ContainsFunc(m.levels, func(level float64) bool { return cmp.Compare(level, m.levels[0]) != 0 })
}

// peak is the highest known level.
func (m measure) peak() (peak float64) {
	for _, level := range m.levels {
		if level > peak {
			peak = level
		}
	}
	return peak
}

// usage is capacity over time: a workload's count or an autoscaler's floor, as planned and as it would be without a plan.
type usage struct {
	unit              string // empty if there is none to count
	planned, original float64
}

const replicaHours = "replica-hours"

func usageOf(t *timeline.Target, line timeline.Timeline) usage {
	if t.Missing || !t.Plan.Shape.Has(plan.Count|plan.Bounds) {
		return usage{}
	}
	u := usage{unit: replicaHours}
	if t.Type.Unit != "" {
		u.unit = t.Type.Unit + "-hours"
	}
	var seconds int64
	for step, end := range line.Spans() {
		length := end.Unix() - step.At.Unix()
		u.planned += float64(line.States[step.State].Least.Min) * float64(length)
		seconds += length
	}
	u.planned, u.original = u.planned/3600, float64(t.Plan.Original.Min)*float64(seconds)/3600
	return u
}

// totalUsage sums the replica-hours.
func totalUsage(all []usage) (total usage) {
	for _, u := range all {
		if u.unit == replicaHours {
			total = usage{replicaHours, total.planned + u.planned, total.original + u.original}
		}
	}
	return total
}

// String is such as "120 replica-hours against 336: 216 saved (-64%)".
func (u usage) String() string {
	if u.unit == "" {
		return ""
	}
	text := amount(u.planned) + " " + u.unit
	if u.planned == u.original {
		return text + ", as with the original"
	}
	text += " against the original " + amount(u.original) + ": " + amount(math.Abs(u.planned-u.original))
	if u.planned < u.original {
		text += " saved"
	} else {
		text += " added"
	}
	if u.original > 0 {
		text += " (" + u.change() + ")"
	}
	return text
}

func (u usage) change() string {
	if u.original == 0 || u.planned == u.original {
		return ""
	}
	return english.Sprintf("%+.0f%%", 100*(u.planned-u.original)/u.original)
}

func amount(n float64) string {
	if n > 0 && n < 0.1 {
		return english.Sprintf("%.3f", n)
	}
	if n < 10 && n != math.Trunc(n) {
		return english.Sprintf("%.1f", n)
	}
	return english.Sprintf("%.0f", n)
}
