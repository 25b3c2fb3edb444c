package window

import "time"

// firing is one occurrence of a cron.
type firing struct {
	at   int64
	wall int64 // the reading that the cron selected
	late int64 // how far the clock had jumped past that reading
}

// follows orders firings by their instants, and those that one jump of the clock brought together by local time.
func (f firing) follows(other firing) bool {
	return f.at > other.at || f.at == other.at && f.late < other.late
}

// firings is a cron in a zone, for one search.
type firings struct {
	matcher
	clock clock
	// asShown follows the clock through both passes of a repeated hour, and does not make up a skipped one.
	asShown bool
}

func (c *Cron) in(zone *time.Location) firings {
	return firings{matcher: matcher{Cron: c}, clock: clock{zone: zone}, asShown: c.everyHour()}
}

// after returns the first firing after t.
func (f *firings) after(t int64) firing {
	c := &f.clock
	if !f.asShown {
		found := f.resolve(f.next(c.highest(t)))
		if found.late > 0 {
			return f.latest(found.at) // the last of those that the jump skipped
		}
		return found
	}
	for {
		c.seek(t + 1)
		wall := f.next(t + c.offset)
		if at := wall - c.offset; at < c.end {
			return firing{at: at, wall: wall}
		}
		// A change of offset can bring back only the readings of its last day.
		if c.end-t > day {
			t = max(c.end-1, wall-2*day)
		} else {
			t = c.end - 1
		}
	}
}

// latest returns the last firing at or before t.
func (f *firings) latest(t int64) firing {
	c := &f.clock
	if !f.asShown {
		return f.resolve(f.previous(c.highest(t)))
	}
	for {
		c.seek(t)
		wall := f.previous(t + c.offset)
		if at := wall - c.offset; at >= c.start {
			return firing{at: at, wall: wall}
		}
		if t-c.start > day {
			t = min(c.start-1, wall+2*day)
		} else {
			t = c.start - 1
		}
	}
}

func (f *firings) resolve(wall int64) firing {
	at := f.clock.resolve(wall)
	return firing{at, wall, at + f.clock.offset - wall}
}

// before returns the last second before a reading that is ahead of a firing, or before the clock changes if that is sooner.
func (f *firings) before(wall int64, since firing) int64 {
	f.clock.seek(since.at)
	return min(wall-f.clock.offset, f.clock.end) - 1
}
