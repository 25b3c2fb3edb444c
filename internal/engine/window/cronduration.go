package window

import (
	"math/bits"
	"time"
)

// cronDuration is the window of `cron` with `duration`.
type cronDuration struct {
	cron   *cronExpr
	length Duration
	zone   *time.Location
	// gapless is true if, within consecutive hours that the cron selects, each firing lasts until the next.
	gapless bool
}

func newCronDuration(c *cronExpr, length Duration, zone *time.Location) *cronDuration {
	widestGap, previous := 0, highest(c.minutes, 59)-60
	for rest := c.minutes; rest != 0; rest &= rest - 1 {
		n := lowest(rest, 0)
		widestGap, previous = max(widestGap, n-previous), n
	}
	gapless := length.Elapsed >= time.Duration(widestGap)*time.Minute
	return &cronDuration{c, length, zone, gapless}
}

func (w *cronDuration) Density() int {
	if w.gapless {
		runsOfHours := bits.OnesCount32(w.cron.hours &^ (w.cron.hours << 1))
		return 2 * runsOfHours
	}
	return 2 * min(w.cron.perDay(), int(24*time.Hour/w.length.Nominal())+1)
}

func (w *cronDuration) Intervals(from, until time.Time) []Interval {
	out := collect(from, until, guessCapacity(from, until, w.Density()/2*w.cron.daysPerWeek()))
	firings, endClock := w.cron.in(w.zone), clock{zone: w.zone}
	earliest := from.Add(-w.length.Nominal()).Unix() - 1
	if w.length.Days > 0 {
		earliest -= day // the most that a clock has ever gone back
	}
	last := until.Unix()
	for f := firings.after(earliest); f.at <= last; {
		start := instant(f.at)
		for {
			end := w.end(f, &endClock)
			next := firings.after(f.at)
			if endsAt := end.Unix(); next.at <= endsAt && endsAt <= last {
				// Jump to the last firing that is sure to be part of this interval.
				f = firings.latest(max(endsAt, w.endOfRun(f, &firings)))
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

// end adds the calendar days on the wall clock, and then the elapsed time.
func (w *cronDuration) end(f firing, c *clock) time.Time {
	if w.length.Days > 0 {
		f.at = c.resolve(f.wall + int64(w.length.Days)*day)
	}
	return instant(f.at).Add(w.length.Elapsed)
}

// endOfRun is an instant up to which the firings after f follow one another with no gap.
func (w *cronDuration) endOfRun(f firing, firings *firings) int64 {
	if !w.gapless {
		return f.at
	}
	midnight := floor(f.wall, day)
	firstIdleHour := lowest(^w.cron.hours, int(f.wall-midnight)/hour)
	return firings.lastSecondBefore(midnight+int64(firstIdleHour)*hour, f)
}
