package window

import (
	"slices"
	"time"
)

// relay is the `at` rules of one Schedule: each holds from one of its firings until another fires later.
type relay struct {
	runners []*runner
	// memory is how many seconds a firing holds at most, which bounds the search for the latest one. It applies
	// looking forward as well, so that an answer does not depend on where a range starts.
	memory  int64
	density int
}

// longestMemory outlasts the rarest cron, a fifth Monday in February.
const longestMemory = 50 * 366 * day

// runner is one `at` rule.
type runner struct {
	relay  *relay
	cron   *Cron
	zone   *time.Location
	filter Window // the firings in it count
}

func (r *relay) join(c *Cron, zone *time.Location, filter Window) *runner {
	joined := &runner{r, c, zone, filter}
	r.runners = append(r.runners, joined)
	r.density += c.perDay() + filter.Density()
	return joined
}

// settle fixes the memory, once every rule has joined.
func (r *relay) settle() {
	edges := 1
	for _, each := range r.runners {
		if each.filter != always {
			edges += each.filter.Density()
		}
	}
	r.memory = min(max(int64(searchBudget/edges)*day, week), longestMemory)
}

func (r *runner) Density() int { return r.relay.density }

func (r *runner) Intervals(from, until time.Time) []Interval {
	first, last, memory := from.Unix(), until.Unix(), r.relay.memory
	own := r.counted(first, last)
	f, holding := r.holds(first)
	if !holding {
		f = own.after(first)
	}
	if f.at > last {
		return nil
	}
	rivals := make([]counted, 0, len(r.relay.runners)-1)
	for _, rival := range r.relay.runners {
		if rival != r {
			rivals = append(rivals, rival.counted(first, last))
		}
	}
	out := collect(from, until, expected(from, until, r.cron.daysAWeek()))
	for f.at <= last {
		end := int64(endOfTime)
		for i := range rivals {
			g := rivals[i].after(f.at - 1)
			if !g.follows(f) {
				g = rivals[i].after(f.at)
			}
			end = min(end, g.at)
		}
		resume := max(end-1, f.at)
		if end > f.at+memory {
			end, resume = f.at+memory, f.at
		}
		out.add(instant(f.at), instant(end))
		if end > last {
			break
		}
		f = own.after(resume)
	}
	return out.list
}

// holds returns the firing by which the rule holds at t, if there is one.
func (r *runner) holds(t int64) (firing, bool) {
	f, fired := r.latest(t-r.relay.memory, t)
	return f, fired && !slices.ContainsFunc(r.relay.runners, func(rival *runner) bool {
		g, fired := rival.latest(f.at, t)
		return fired && g.follows(f)
	})
}

// latest returns the last firing that counts from first to last. It looks back in growing steps.
func (r *runner) latest(first, last int64) (firing, bool) {
	firings := r.cron.in(r.zone)
	f := firings.latest(last)
	for step := int64(1); f.at >= first; step = max(4*step, day) {
		from := max(f.at+1-step, first)
		allowed := r.filter.Intervals(instant(from), instant(f.at+1))
		for i := len(allowed) - 1; i >= 0; i-- {
			if !instant(f.at).Before(allowed[i].End) {
				f = firings.latest(allowed[i].End.Add(-time.Nanosecond).Unix())
			}
			if !instant(f.at).Before(allowed[i].Start) {
				return f, true
			}
		}
		if f.at >= from {
			f = firings.latest(from - 1)
		}
	}
	return firing{}, false
}

// counted walks forward through the firings of a rule that count.
type counted struct {
	firings firings
	allowed []Interval
	next    firing
}

// counted covers the firings after first, up to last.
func (r *runner) counted(first, last int64) counted {
	return counted{r.cron.in(r.zone), r.filter.Intervals(instant(first+1), instant(last+1)), firing{at: -endOfTime}}
}

// after returns the first firing after t, or one at the end of time. Calls must not go back in time.
func (c *counted) after(t int64) firing {
	for c.next.at <= t {
		if len(c.allowed) == 0 {
			c.next = firing{at: endOfTime}
			break
		}
		f := c.firings.after(max(t, c.allowed[0].Start.Add(-time.Nanosecond).Unix()))
		at := instant(f.at)
		for len(c.allowed) > 0 && !at.Before(c.allowed[0].End) {
			c.allowed = c.allowed[1:]
		}
		if len(c.allowed) > 0 && !at.Before(c.allowed[0].Start) {
			c.next = f
		}
	}
	return c.next
}
