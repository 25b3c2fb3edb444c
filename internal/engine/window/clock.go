package window

import "time"

// Instants and wall-clock readings are both counted in seconds since 1970. A reading is written as the
// UTC instant with the same digits, so that every day on the wall has 24 hours.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day

	endOfTime = 1 << 60
)

func instant(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

// floor rounds down to a multiple of unit, also before 1970.
func floor(n, unit int64) int64 { return n - (n%unit+unit)%unit }

// Resolve returns the first instant at which the zone's clock reads wall or later: a skipped time happens
// at the jump, and a repeated one the first time. The reading is given as the UTC time with the same digits.
// It stands in for time.Date, whose choice differs from zone to zone.
func Resolve(wall time.Time, zone *time.Location) time.Time {
	c := clock{zone: zone}
	return instant(c.resolve(wall.Unix())).Add(time.Duration(wall.Nanosecond()))
}

// Local reads a window of wall-clock times, in whole seconds, in a zone. Its edges take effect as in Resolve.
// It rewrites the intervals that wall returns, so wall must make them anew for each call, as those of this package do.
func Local(wall Window, zone *time.Location) Window {
	if zone == time.UTC {
		return wall
	}
	return local{wall, zone}
}

type local struct {
	Window
	zone *time.Location
}

func (l local) Intervals(from, until time.Time) []Interval {
	c := clock{zone: l.zone}
	last, first := c.highest(until.Unix()), c.highest(from.Unix())
	walls := l.Window.Intervals(instant(first), instant(last+1))
	out := collector{from.UTC(), until.UTC(), walls[:0]}
	for _, w := range walls {
		out.add(instant(c.resolve(w.Start.Unix())), instant(c.resolve(w.End.Unix())))
	}
	return out.list
}

// clock converts between instants and a zone's readings. It remembers one period of constant offset,
// so it belongs to a single search.
type clock struct {
	zone       *time.Location
	start, end int64
	offset     int64
	firstWall  int64 // the lowest reading that no earlier period reached
}

// highest is the greatest reading up to t. It stands still during a repeated hour.
func (c *clock) highest(t int64) int64 {
	c.seek(t)
	return max(t+c.offset, c.firstWall-1)
}

// resolve is Resolve. It leaves the clock in the period of its answer.
func (c *clock) resolve(wall int64) int64 {
	if wall < c.firstWall || wall >= c.end+c.offset {
		c.seek(wall - c.offset)
		for wall < c.firstWall {
			c.seek(c.start - 1)
		}
		for wall >= c.end+c.offset {
			c.seek(c.end)
		}
	}
	return max(wall-c.offset, c.start)
}

// seek moves to the period that holds t.
func (c *clock) seek(t int64) {
	if t < c.start || t >= c.end {
		c.load(t)
	}
}

func (c *clock) load(t int64) {
	c.start, c.end = c.bounds(t)
	c.offset, c.firstWall = c.offsetAt(t), -endOfTime
	if c.start == -endOfTime {
		return
	}
	// Just past a zone's table, Go dates the start by the yearly rule, even if that did not apply yet.
	for c.offsetAt(c.start) != c.offset {
		_, c.start = c.bounds(c.start)
	}
	c.firstWall = c.start + c.offsetAt(c.start-1)
}

func (c *clock) bounds(t int64) (start, end int64) {
	start, end = -endOfTime, endOfTime
	from, until := time.Unix(t, 0).In(c.zone).ZoneBounds()
	if !from.IsZero() {
		start = from.Unix()
	}
	if !until.IsZero() {
		end = until.Unix()
	}
	if end <= t {
		// Past a zone's table, Go ends a leap year after 365 days.
		end = floor(t, day) + day
	}
	return start, end
}

func (c *clock) offsetAt(t int64) int64 {
	_, offset := time.Unix(t, 0).In(c.zone).Zone()
	return int64(offset)
}
