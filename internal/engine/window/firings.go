package window

import "time"

// firing is one occurrence of a cron.
type firing struct {
	at        int64 // the instant
	wall      int64 // the wall-clock time that the cron selected
	skippedBy int64 // how far the clock jumped past wall; 0 unless wall was skipped
}

// follows reports whether f comes after other. Skipped times all fire at the jump, and keep their wall-clock order.
func (f firing) follows(other firing) bool {
	return f.at > other.at || f.at == other.at && f.skippedBy < other.skippedBy
}

// firings finds the firings of a cron in a zone. It is not safe for concurrent use.
type firings struct {
	matcher
	clock clock
	// asShown is true for a cron that follows the clock as shown: it fires twice in a repeated hour, and not in a skipped one.
	asShown bool
}

func (c *cronExpr) in(zone *time.Location) firings {
	return firings{matcher: matcher{cronExpr: c}, clock: clock{zone: zone}, asShown: c.everyHour()}
}

// after returns the first firing after t.
func (f *firings) after(t int64) firing {
	c := &f.clock
	if !f.asShown {
		found := f.resolve(f.next(c.latestWall(t)))
		if found.skippedBy > 0 {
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
		// The offset changes before that match, so search again from the change. A change repeats a day at most:
		// if t is over a day before it, no earlier match comes back, and the search can skip ahead.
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
		return f.resolve(f.previous(c.latestWall(t)))
	}
	for {
		c.seek(t)
		wall := f.previous(t + c.offset)
		if at := wall - c.offset; at >= c.start {
			return firing{at: at, wall: wall}
		}
		// As in after, but backward.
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

// lastSecondBefore returns the last second before the clock shows wall, which is later than the firing.
// If the offset changes first, it returns the last second before that change.
func (f *firings) lastSecondBefore(wall int64, since firing) int64 {
	f.clock.seek(since.at)
	return min(wall-f.clock.offset, f.clock.end) - 1
}
