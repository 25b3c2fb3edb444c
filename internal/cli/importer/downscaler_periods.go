package importer

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// periods returns the time asleep under downscale-period and upscale-period. Outside both a workload
// is left as it is, so it sleeps from a downscale period until the next upscale period.
func (r *dialectReader) periods(downSetting, upSetting setting) times {
	down, up := r.times(downSetting), r.times(upSetting)
	all := slices.Concat(down.spans, up.spans)
	switch {
	case r.refused():
		return times{}
	case down.never() || up.always:
		r.warn(firstGiven(upSetting, downSetting).at, "the periods never put anything to sleep, so they are not imported")
		return times{}
	case up.never() || down.always:
		r.warn(downSetting.at, "no upscale period wakes the workload, so the downscaler left it asleep; now it wakes when the downscale period ends")
		return down
	case !slices.ContainsFunc(all, func(s v1alpha1.Span) bool { return s.During == "" || s.TimeZone != all[0].TimeZone }):
		return weeklyPeriods(down.spans, up.spans)
	case !slices.ContainsFunc(all, func(s v1alpha1.Span) bool { return s.From == "" || s.Until == "" }):
		return datedPeriods(down.spans, up.spans)
	}
	r.warn(downSetting.at, "the periods are not imported: they mix zones, or weekly with dated or open spans; write the time asleep as downscaler/downtime")
	return times{}
}

// edge is the start of a time in which only one kind of period holds.
type edge struct {
	at   time.Time
	down bool
}

// asleepBetween returns the intervals from each down edge to the next up edge. The last may have no end.
func asleepBetween(edges []edge) []window.Interval {
	slices.SortStableFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	var intervals []window.Interval
	asleep := false
	for _, e := range edges {
		if e.down && !asleep {
			intervals = append(intervals, window.Interval{Start: e.at})
		} else if !e.down && asleep {
			intervals[len(intervals)-1].End = e.at
		}
		asleep = e.down
	}
	return intervals
}

// periodEdges finds the edges from one instant to another. Zones are left out, so that clock times are read as UTC.
func periodEdges(down, up []v1alpha1.Span, from, until time.Time) []edge {
	var edges []edge
	collect := func(these, others []v1alpha1.Span, down bool) {
		for _, span := range these {
			only := (&v1alpha1.Window{Span: span, Except: others}).DeepCopy()
			only.TimeZone = ""
			for i := range only.Except {
				only.Except[i].TimeZone = ""
			}
			compiled, problems := window.Compile([]window.Spec{{When: only, Path: specPath}}, window.Env{Zone: time.UTC})
			if problems.Refused() { // it ends before it starts, and so never holds
				continue
			}
			for _, i := range compiled[0].Intervals(from, until) {
				edges = append(edges, edge{i.Start, down})
			}
		}
	}
	collect(down, up, true)
	collect(up, down, false)
	return edges
}

func weeklyPeriods(down, up []v1alpha1.Span) times {
	intervals := asleepBetween(periodEdges(down, up, sampleMonday.Add(-week), sampleMonday.Add(2*week)))
	t := times{always: slices.ContainsFunc(intervals, func(i window.Interval) bool { return i.Start.Before(sampleMonday) && i.End.IsZero() })}
	intervals = inSampleWeek(intervals)
	if span := asDuring(intervals); span.During != "" {
		t.spans = []v1alpha1.Span{span}
	} else {
		for _, i := range intervals {
			t.spans = append(t.spans, asDuring([]window.Interval{i}))
		}
	}
	for i := range t.spans {
		t.spans[i].TimeZone = down[0].TimeZone
	}
	return t
}

func datedPeriods(down, up []v1alpha1.Span) times {
	var t times
	for _, i := range asleepBetween(periodEdges(down, up, sampleMonday.AddDate(-100, 0, 0), sampleMonday.AddDate(100, 0, 0))) {
		span := v1alpha1.Span{From: i.Start.Format(instantLayout)}
		if !i.End.IsZero() {
			span.Until = i.End.Format(instantLayout)
		}
		t.spans = append(t.spans, span)
	}
	return t
}
