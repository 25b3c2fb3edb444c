package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// maxDensity is the most firings a day for which `during` is tried.
	maxDensity = 100
)

// sampleMonday starts the sample period over which recurring times are compared.
var sampleMonday = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

var dayNames = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}

// recurrence is a span without its zone.
type recurrence struct{ cron, duration, start, end string }

// simplify returns a cron span as `during` if that says the same, or else as it is.
func (in *input) simplify(span v1alpha1.Span) v1alpha1.Span {
	// A duration is elapsed time, which `during` equals only where clocks never change.
	if span.Duration != "" && changesClocks(span.TimeZone) {
		return span
	}
	return in.simplifyWallClock(span)
}

// simplifyWallClock is simplify for a span whose duration is wall-clock time.
func (in *input) simplifyWallClock(span v1alpha1.Span) v1alpha1.Span {
	r := recurrence{span.Cron, span.Duration, span.Start, span.End}
	known, ok := in.simplified.Load(r)
	if !ok {
		var simple v1alpha1.Span
		if weekly(r.cron) || weekly(r.start) && weekly(r.end) {
			simple = asDuring(intervalsOf(when(v1alpha1.Span{Cron: r.cron, Duration: r.duration, Start: r.start, End: r.end})))
		}
		known, _ = in.simplified.LoadOrStore(r, simple)
	}
	if simple := known.(v1alpha1.Span); simple.During != "" {
		simple.TimeZone = span.TimeZone
		return simple
	}
	return span
}

func changesClocks(name string) bool {
	zone, err := window.Zone(name)
	if err != nil {
		return true
	}
	_, end := sampleMonday.In(zone).ZoneBounds()
	return !end.IsZero() && end.Year() < sampleMonday.Year()+5
}

// intervalsOf returns the intervals of a weekly window without a zone that start within one week.
func intervalsOf(w *v1alpha1.Window) []window.Interval {
	compiled, problems := window.Compile([]window.Spec{{When: w, Path: specPath}}, window.Env{Zone: time.UTC})
	if problems.Refused() || compiled[0].Density() > maxDensity {
		return nil
	}
	return inSampleWeek(compiled[0].Intervals(sampleMonday.Add(-time.Minute), sampleMonday.Add(2*week)))
}

// inSampleWeek returns the intervals that start within the week of sampleMonday.
func inSampleWeek(intervals []window.Interval) []window.Interval {
	return lo.Filter(intervals, func(i window.Interval, _ int) bool {
		return !i.Start.Before(sampleMonday) && i.Start.Before(sampleMonday.Add(week))
	})
}

// asDuring returns a week's intervals as one `during`, inverted if need be, or an empty span.
func asDuring(intervals []window.Interval) v1alpha1.Span {
	if during := formatDuring(intervals); during != "" {
		return v1alpha1.Span{During: during}
	}
	gaps := make([]window.Interval, len(intervals))
	for i := range intervals {
		gaps[i] = window.Interval{Start: intervals[i].End, End: intervals[0].Start.Add(week)}
		if i+1 < len(intervals) {
			gaps[i].End = intervals[i+1].Start
		}
	}
	during := formatDuring(gaps)
	return v1alpha1.Span{During: during, Invert: during != ""}
}

func formatDuring(intervals []window.Interval) string {
	if len(intervals) == 0 {
		return ""
	}
	first := intervals[0]
	var starts, covered [7]bool
	alike, wholeDays := first.End.Sub(first.Start) < day, true
	for _, i := range intervals {
		if !i.Start.Truncate(time.Minute).Equal(i.Start) || !i.End.Truncate(time.Minute).Equal(i.End) {
			return ""
		}
		alike = alike && clock(i.Start) == clock(first.Start) && i.End.Sub(i.Start) == first.End.Sub(first.Start)
		wholeDays = wholeDays && clock(i.Start) == 0 && clock(i.End) == 0
		starts[weekday(i.Start)] = true
		for t := i.Start; t.Before(i.End); t = t.Add(day) {
			covered[weekday(t)] = true
		}
	}
	switch {
	case wholeDays:
		return formatDays(covered)
	case alike:
		return formatDaily(starts, clock(first.Start), clock(first.End))
	case len(intervals) == 1:
		return first.Start.Format("Mon 15:04") + "-" + first.End.Format("Mon 15:04")
	}
	return ""
}

// formatDaily writes clock times, in minutes, on some days.
func formatDaily(days [7]bool, from, to int) string {
	if to == 0 {
		to = minutesADay
	}
	times := fmt.Sprintf("%02d:%02d-%02d:%02d", from/60, from%60, to/60, to%60)
	switch {
	case from == 0 && to == minutesADay:
		return formatDays(days)
	case !slices.Contains(days[:], false):
		return times
	}
	return formatDays(days) + " " + times
}

func formatDays(days [7]bool) string {
	if !slices.Contains(days[:], false) {
		return "Mon-Sun"
	}
	var runs []string
	for first := range days {
		if !days[first] || days[(first+6)%7] {
			continue
		}
		length := 1
		for days[(first+length)%7] {
			length++
		}
		switch last := dayNames[(first+length-1)%7]; length {
		case 1:
			runs = append(runs, last)
		case 2:
			runs = append(runs, dayNames[first], last)
		default:
			runs = append(runs, dayNames[first]+"-"+last)
		}
	}
	return strings.Join(runs, ",")
}

const minutesADay = 24 * 60

func clock(t time.Time) int { return t.Hour()*60 + t.Minute() }

// weekday counts from Monday.
func weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }
