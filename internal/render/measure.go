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
	// reason is Karpenter's, for one of the measures of disruption.
	reason string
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
		all = append(all, measure{name: name, levels: mapSlice(line.States, func(s timeline.State) float64 {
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
		for i, reason := range plan.DisruptionReasons {
			add(disruptionAllowed, func(v plan.Values) float64 { return float64(min(v.Disruption[i].Count, v.Disruption[i].Percent)) })
			all[len(all)-1].reason = reason
		}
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

// toDraw returns the first measure that changes, or else the first. Of disruption it returns one for each reason, unless they agree.
func toDraw(all []measure) []measure {
	first := all[max(0, slices.IndexFunc(all, measure.changes))]
	reasons := lo.Filter(all, func(m measure, _ int) bool { return m.name == first.name })
	if slices.ContainsFunc(reasons, func(m measure) bool { return slices.Compare(m.levels, first.levels) != 0 }) {
		return reasons
	}
	first.reason = ""
	return []measure{first}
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
