package window

import "time"

// startEnd is the window of `start` with `end`. Its crons follow the clock as shown.
type startEnd struct {
	start, end *cronExpr
	zone       *time.Location
}

func newStartEnd(start, end *cronExpr, zone *time.Location) Window {
	if start.everyHour() && end.everyHour() {
		return &startEnd{start, end, zone}
	}
	// Starts and ends are paired in wall-clock time first, so a skipped hour cannot reorder them.
	return Local(&startEnd{start, end, time.UTC}, zone)
}

// tieSpan lets a search skip the ends that tie with a start, and so do not close the window.
// Once one end ties, so does every other in the same minute, hour or day.
func tieSpan(start, end *cronExpr) int64 {
	switch {
	case end.minutes&^start.minutes != 0:
		return minute
	case end.hours&^start.hours != 0:
		return hour
	}
	return day
}

// closes reports whether some end is not also a start.
func closes(start, end *cronExpr) bool {
	return tieSpan(start, end) < day || inSomeMonth(func(m month) bool { return end.daysIn(m)&^start.daysIn(m) != 0 })
}

func (w *startEnd) Density() int { return 2 * min(w.start.perDay(), w.end.perDay()) }

func (w *startEnd) Intervals(from, until time.Time) []Interval {
	out := collect(from, until, guessCapacity(from, until, w.Density()/2*w.start.daysPerWeek()))
	starts, ends := w.start.in(w.zone), w.end.in(w.zone)
	starts.asShown, ends.asShown = true, true
	first, last, span := from.Unix(), until.Unix(), tieSpan(w.start, w.end)
	opened := first
	if starts.latest(first).at < ends.latest(first).at {
		opened = starts.after(first).at
	}
	for t := opened; t <= last; {
		end := ends.after(t)
		out.add(instant(opened), instant(end.at))
		opened = starts.after(end.at - 1).at
		t = opened
		if opened == end.at { // a tie, which the start wins
			tiesEnd := floor(end.wall, span) + span
			t = min(ends.lastSecondBefore(tiesEnd, end), max(last, end.at))
		}
	}
	return out.list
}
