package window

import (
	"math/bits"
	"time"
)

// lasting is `cron` with `duration`.
type lasting struct {
	cron   *Cron
	length Duration
	zone   *time.Location
	// unbroken is true if each firing lasts until the next for as long as the cron selects consecutive hours.
	unbroken bool
}

func newLasting(c *Cron, length Duration, zone *time.Location) *lasting {
	widestGap, previous := 0, highest(c.minutes, 59)-60
	for rest := c.minutes; rest != 0; rest &= rest - 1 {
		n := lowest(rest, 0)
		widestGap, previous = max(widestGap, n-previous), n
	}
	return &lasting{c, length, zone, length.Elapsed >= time.Duration(widestGap)*time.Minute}
}

func (l *lasting) Density() int {
	if l.unbroken {
		runsOfHours := bits.OnesCount32(l.cron.hours &^ (l.cron.hours << 1))
		return 2 * runsOfHours
	}
	return 2 * min(l.cron.perDay(), int(24*time.Hour/l.length.Nominal())+1)
}

func (l *lasting) Intervals(from, until time.Time) []Interval {
	out := collect(from, until, expected(from, until, l.Density()/2*l.cron.daysAWeek()))
	firings, endClock := l.cron.in(l.zone), clock{zone: l.zone}
	earliest := from.Add(-l.length.Nominal()).Unix() - 1
	if l.length.Days > 0 {
		earliest -= day // the most that a clock has ever gone back
	}
	last := until.Unix()
	for f := firings.after(earliest); f.at <= last; {
		start := instant(f.at)
		for {
			end := l.end(f, &endClock)
			next := firings.after(f.at)
			if reach := end.Unix(); next.at <= reach && reach <= last {
				// Jump to the last firing that is sure to be part of this interval.
				f = firings.latest(max(reach, l.endOfRun(f, &firings)))
				continue
			}
			out.add(start, end)
			if !end.Before(until) {
				return out.list
			}
			f = next
			break
		}
	}
	return out.list
}

func (l *lasting) end(f firing, c *clock) time.Time {
	if l.length.Days > 0 {
		f.at = c.resolve(f.wall + int64(l.length.Days)*day)
	}
	return instant(f.at).Add(l.length.Elapsed)
}

// endOfRun is an instant up to which the firings after f follow one another with no gap.
func (l *lasting) endOfRun(f firing, firings *firings) int64 {
	if !l.unbroken {
		return f.at
	}
	midnight := floor(f.wall, day)
	firstIdleHour := lowest(^l.cron.hours, int(f.wall-midnight)/hour)
	return firings.before(midnight+int64(firstIdleHour)*hour, f)
}

// pair is `start` with `end`, on the clock as shown.
type pair struct {
	start, end *Cron
	zone       *time.Location
}

func newPair(start, end *Cron, zone *time.Location) Window {
	if start.everyHour() && end.everyHour() {
		return &pair{start, end, zone}
	}
	return Local(&pair{start, end, time.UTC}, zone)
}

// overruled is for how long, once an end falls on a start, all others do too: that minute, hour or day.
func (p *pair) overruled() int64 {
	switch {
	case p.end.minutes&^p.start.minutes != 0:
		return minute
	case p.end.hours&^p.start.hours != 0:
		return hour
	}
	return day
}

// closes reports whether some end is not also a start.
func (p *pair) closes() bool {
	return p.overruled() < day || inSomeMonth(func(m month) bool { return p.end.daysIn(m)&^p.start.daysIn(m) != 0 })
}

func (p *pair) Density() int { return 2 * min(p.start.perDay(), p.end.perDay()) }

func (p *pair) Intervals(from, until time.Time) []Interval {
	out := collect(from, until, expected(from, until, p.Density()/2*p.start.daysAWeek()))
	starts, ends := p.start.in(p.zone), p.end.in(p.zone)
	starts.asShown, ends.asShown = true, true
	first, last, overruled := from.Unix(), until.Unix(), p.overruled()
	opened := first
	if starts.latest(first).at < ends.latest(first).at {
		opened = starts.after(first).at
	}
	for t := opened; t <= last; {
		end := ends.after(t)
		out.add(instant(opened), instant(end.at))
		if opened = starts.after(end.at - 1).at; opened == end.at {
			t = min(ends.before(floor(end.wall, overruled)+overruled, end), max(last, end.at))
		} else {
			t = opened
		}
	}
	return out.list
}
