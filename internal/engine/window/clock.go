package window

import "time"

// Instants and wall-clock times are both counted in seconds since 1970. A wall-clock time ("wall" in names) is
// written as the UTC instant with the same digits, so that each of its days has 24 hours.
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
// at the jump, and a repeated one the first time. wall is the UTC time with the same digits.
// time.Date will not do, since its choice in those cases differs from zone to zone.
func Resolve(wall time.Time, zone *time.Location) time.Time {
	c := clock{zone: zone}
	return instant(c.resolve(wall.Unix())).Add(time.Duration(wall.Nanosecond()))
}

// Local reads a window of wall-clock times, in whole seconds, in a zone. Its edges take effect as in Resolve.
// It overwrites the intervals that wall returns, so wall must return a new slice from each call, as this package's windows do.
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
	last, first := c.latestWall(until.Unix()), c.latestWall(from.Unix())
	walls := l.Window.Intervals(instant(first), instant(last+1))
	out := collector{from.UTC(), until.UTC(), walls[:0]}
	for _, w := range walls {
		out.add(instant(c.resolve(w.Start.Unix())), instant(c.resolve(w.End.Unix())))
	}
	return out.list
}

// clock converts between instants and a zone's wall-clock times. It caches one period in which the offset
// from UTC is constant, so it is not safe for concurrent use.
type clock struct {
	zone       *time.Location
	start, end int64 // of the cached period
	offset     int64
	firstWall  int64 // the first wall-clock time that no earlier period showed
}

// latestWall is the latest wall-clock time shown up to t. It does not advance during a repeated hour.
func (c *clock) latestWall(t int64) int64 {
	c.seek(t)
	return max(t+c.offset, c.firstWall-1)
}

// resolve is Resolve in seconds. It leaves the period of its result cached.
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

// seek caches the period that contains t.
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
	// Just after a zone's last listed transition, ZoneBounds takes the start from the zone's yearly rule,
	// even if that rule was not yet in force.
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
		// After a zone's last listed transition, ZoneBounds ends a leap year one day early.
		end = floor(t, day) + day
	}
	return start, end
}

func (c *clock) offsetAt(t int64) int64 {
	_, offset := time.Unix(t, 0).In(c.zone).Zone()
	return int64(offset)
}
