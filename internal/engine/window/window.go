// Package window answers "when": it compiles the window language into sets of intervals. It does no I/O
// and never reads the clock.
package window

import "time"

// Horizon is how far Next looks ahead.
const Horizon = 400 * 24 * time.Hour

// maxSearchEdges is how many edges one search may examine. Next looks less far ahead in a very dense window.
const maxSearchEdges = 400_000

// Interval is the half-open [Start, End), in UTC.
type Interval struct{ Start, End time.Time }

// Window is a set of instants. It is immutable and safe for concurrent use.
type Window interface {
	// Intervals are sorted, non-empty, not touching and clipped to [from, until).
	// The caller may keep them but not modify them.
	Intervals(from, until time.Time) []Interval

	// Density is a cheap upper estimate of the firings or edges that Intervals examines per day. It is at least 1.
	// Callers use it to limit how far they look ahead.
	Density() int
}

// Calendar is a set of dates and events that can be read in any zone.
type Calendar interface {
	In(zone *time.Location) Window
}

// Active reports whether t is in w.
func Active(w Window, t time.Time) bool {
	return len(w.Intervals(t, t.Add(time.Nanosecond))) > 0
}

// Next returns the first start and the first end strictly after t. Either is zero if there is none
// within Horizon, or within maxSearchEdges for a very dense window.
func Next(w Window, t time.Time) (start, end time.Time) {
	perEdge := 24 * time.Hour / time.Duration(w.Density())
	limit := min(perEdge, Horizon/maxSearchEdges) * maxSearchEdges
	// Most windows have an edge soon, so the search starts short and grows.
	for lookAhead := min(8*24*time.Hour, 32*perEdge); ; lookAhead *= 8 {
		until := t.Add(min(lookAhead, limit) + time.Nanosecond)
		for _, in := range w.Intervals(t, until) {
			if start.IsZero() && in.Start.After(t) {
				start = in.Start
			}
			if end.IsZero() && in.End.Before(until) {
				end = in.End
			}
		}
		foundBoth := !start.IsZero() && !end.IsZero()
		if foundBoth || lookAhead >= limit {
			return start, end
		}
	}
}

// collector builds the result of Intervals from intervals that arrive in order of their starts.
type collector struct {
	from, until time.Time
	list        []Interval
}

func collect(from, until time.Time, capacity int) collector {
	return collector{from.UTC(), until.UTC(), make([]Interval, 0, capacity)}
}

// add clips an interval, and joins it to the last one if they touch.
func (c *collector) add(start, end time.Time) {
	start, end = Later(start, c.from), Earlier(end, c.until)
	if !start.Before(end) {
		return
	}
	if last := len(c.list) - 1; last >= 0 && !start.After(c.list[last].End) {
		c.list[last].End = Later(c.list[last].End, end)
		return
	}
	c.list = append(c.list, Interval{start, end})
}

// guessCapacity sizes a collector for so many intervals a week. The cap keeps a wrong guess cheap.
func guessCapacity(from, until time.Time, perWeek int) int {
	days := (until.Unix()-from.Unix())/day + 1
	return int(max(0, min(days*int64(perWeek)/7+2, 512)))
}

// Earlier returns the earlier instant. lo.Earliest would slow the hot paths by up to a quarter.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later instant.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
