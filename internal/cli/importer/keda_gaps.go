package importer

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// The defaults of KEDA's cooldownPeriod and of an HPA's stabilizationWindowSeconds.
const (
	kedaDefaultCooldown     = 300
	hpaDefaultStabilization = 300
)

// maxSampleEdges shortens the search for gaps between dense crons, which repeat sooner.
const maxSampleEdges = 3000

// cronWindow is a cron trigger: when it is active, and the count that it then gives.
type cronWindow struct {
	origin fieldRef
	span   v1alpha1.Span // with start and end
	count  int32
}

// lowestActive is the min of KEDA's HPA.
func (s *scaledObjectSpec) lowestActive() int32 { return max(s.MinReplicaCount, 1) }

// cools reports whether there is a step to zero or to idleReplicaCount, which is all that the cooldown delays.
func (s *scaledObjectSpec) cools() bool { return s.base() < s.lowestActive() }

// delays returns how long after a window its count stays, and how long the workload stays active.
func (s *scaledObjectSpec) delays() (stabilization, cooldown time.Duration) {
	seconds := func(n *int32, otherwise int32) time.Duration {
		return time.Duration(*cmp.Or(n, &otherwise)) * time.Second
	}
	stabilization = seconds(lo.FromPtr(s.Advanced.HPAConfig).Behavior.ScaleDown.StabilizationWindowSeconds, hpaDefaultStabilization)
	if !s.cools() {
		return stabilization, 0
	}
	cooldown = seconds(s.CooldownPeriod, kedaDefaultCooldown)
	return min(stabilization, cooldown), cooldown
}

// bridgeGaps adds rules for the gaps between windows that were too short for KEDA or its HPA to scale down.
func (c *conversion) bridgeGaps(sb *scheduleBuilder, spec *scaledObjectSpec, windows []cronWindow) {
	if c.refused() || len(windows) > maxRules {
		return
	}
	// Weekly windows of one zone are compared by the clock, so that `during` can name their gaps.
	byClock := lo.EveryBy(windows, func(w cronWindow) bool {
		return weekly(w.span.Start) && weekly(w.span.End) && w.span.TimeZone == windows[0].span.TimeZone
	})
	intervals := c.sampleWindows(windows, byClock)
	var starts []time.Time
	for _, i := range slices.Concat(intervals...) {
		starts = append(starts, i.Start)
	}
	slices.SortFunc(starts, time.Time.Compare)

	// uncovered drops the gaps throughout which other windows give a count.
	uncovered := func(gaps []window.Interval, count int32) []window.Interval {
		if len(gaps) == 0 {
			return nil
		}
		enough := window.Fixed(slices.Concat(lo.Filter(intervals, func(_ []window.Interval, j int) bool { return windows[j].count >= count })...))
		return slices.DeleteFunc(gaps, func(gap window.Interval) bool { return slices.Contains(enough.Intervals(gap.Start, gap.End), gap) })
	}
	stabilization, cooldown := spec.delays()
	for i, w := range windows {
		// The cooldown runs only while no trigger is active. The count stays through it, as the HPA kept it for the first minutes.
		gaps := slices.Concat(uncovered(gapsAfter(intervals[i], starts, cooldown), 1), uncovered(gapsAfter(intervals[i], starts, stabilization), w.count))
		if len(gaps) > 0 {
			gaps = window.Fixed(gaps).Intervals(starts[0], starts[len(starts)-1])
			sb.addRule(w.origin, v1alpha1.Rule{Name: "gap", When: when(gapSpan(w.span, gaps, byClock)), Set: spec.settings(w.count)})
		}
	}
}

// sampleWindows returns each window's intervals, over a time in which their joint pattern repeats.
func (c *conversion) sampleWindows(windows []cronWindow, byClock bool) [][]window.Interval {
	compiled := lo.Map(windows, func(w cronWindow, _ int) window.Window {
		if byClock {
			w.span.TimeZone = ""
		}
		return c.compile(w.origin, w.span)
	})
	days := 15
	if !byClock {
		days = max(days, min(maxSampleEdges/window.Union(compiled...).Density(), 4*366))
	}
	return lo.Map(compiled, func(w window.Window, _ int) []window.Interval {
		return w.Intervals(sampleMonday.Add(-time.Minute), sampleMonday.AddDate(0, 0, days))
	})
}

// gapsAfter returns the times from each end of a window to the last start that follows within longest.
// A gap ends at the window's own next start at the latest.
func gapsAfter(own []window.Interval, starts []time.Time, longest time.Duration) []window.Interval {
	var gaps []window.Interval
	for k, i := range own {
		limit := i.End.Add(longest)
		if k+1 < len(own) {
			limit = window.Earlier(limit, own[k+1].Start)
		}
		n := sort.Search(len(starts), func(n int) bool { return starts[n].After(limit) })
		if n > 0 && starts[n-1].After(i.End) {
			gaps = append(gaps, window.Interval{Start: i.End, End: starts[n-1]})
		}
	}
	return gaps
}

// gapSpan names the gaps after a window. Where `during` cannot, the longest follows every end, for which KEDA waited no less.
func gapSpan(after v1alpha1.Span, gaps []window.Interval, byClock bool) v1alpha1.Span {
	var span v1alpha1.Span
	if byClock {
		span = asDuring(inSampleWeek(gaps))
	}
	if span.During == "" {
		longest := slices.Max(lo.Map(gaps, func(gap window.Interval, _ int) time.Duration { return gap.End.Sub(gap.Start) }))
		span = v1alpha1.Span{Cron: after.End, Duration: fmt.Sprintf("%dm", longest/time.Minute)}
	}
	span.TimeZone = after.TimeZone
	return span
}

// warnOfCooldown is for the delays that the ScaledObject sets, which no longer follow a cron trigger.
func (c *conversion) warnOfCooldown(at fieldRef, spec *scaledObjectSpec) {
	switch seconds := lo.FromPtr(spec.CooldownPeriod); {
	case seconds > 0 && spec.cools():
		c.warn(at.child("cooldownPeriod"), "imported only for the gaps between windows; a window that no other follows ends on time, "+
			"so to keep its capacity longer, add linger: %ds", seconds)
	case seconds > 0 && spec.onlyCron():
		c.warn(at.child("cooldownPeriod"), "not imported: it delays only a step to zero or to idleReplicaCount, and there is none; "+
			"to keep a window's capacity longer, add linger: %ds", seconds)
	}
	if lo.FromPtr(spec.InitialCooldownPeriod) > 0 && spec.onlyResources() {
		c.warn(at.child("initialCooldownPeriod"), "not imported: a Schedule holds from its creation; `tidetable hold` keeps a count for a while")
	}
}
