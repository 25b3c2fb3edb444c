package window

import (
	"slices"
	"time"
)

// atGroup is the `at` rules of one Schedule. Each holds from one of its firings until another fires later.
type atGroup struct {
	rules []*atRule
	// maxHold is how many seconds a firing holds at most. It limits the search back for the latest firing, and
	// applies going forward too, so that the result does not depend on where a range starts.
	maxHold int64
	density int
}

// longestHold is longer than the gaps of the rarest cron, a fifth Monday in February.
const longestHold = 50 * 366 * day

// atRule is the window of one `at` rule.
type atRule struct {
	group  *atGroup
	cron   *cronExpr
	zone   *time.Location
	filter Window // the rule's other keys; only firings inside it count
}

func (g *atGroup) add(c *cronExpr, zone *time.Location, filter Window) *atRule {
	rule := &atRule{g, c, zone, filter}
	g.rules = append(g.rules, rule)
	g.density += c.perDay() + filter.Density()
	return rule
}

// setMaxHold shortens the hold where the filters are dense. It must be called after the last add.
func (g *atGroup) setMaxHold() {
	edges := 1
	for _, rule := range g.rules {
		if rule.filter != Always {
			edges += rule.filter.Density()
		}
	}
	g.maxHold = min(max(int64(maxSearchEdges/edges)*day, week), longestHold)
}

func (r *atRule) Density() int { return r.group.density }

func (r *atRule) Intervals(from, until time.Time) []Interval {
	first, last, maxHold := from.Unix(), until.Unix(), r.group.maxHold
	own := r.filteredFirings(first, last)
	f, holding := r.holds(first)
	if !holding {
		f = own.after(first)
	}
	if f.at > last {
		return nil
	}
	others := make([]filteredFirings, 0, len(r.group.rules)-1)
	for _, other := range r.group.rules {
		if other != r {
			others = append(others, other.filteredFirings(first, last))
		}
	}
	out := collect(from, until, guessCapacity(from, until, r.cron.daysPerWeek()))
	for f.at <= last {
		end := int64(endOfTime) // the first firing of another rule that follows f
		for i := range others {
			g := others[i].after(f.at - 1)
			if !g.follows(f) {
				g = others[i].after(f.at)
			}
			end = min(end, g.at)
		}
		resume := max(end-1, f.at)
		if end > f.at+maxHold {
			end, resume = f.at+maxHold, f.at // the rule's own next firing may extend it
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
func (r *atRule) holds(t int64) (firing, bool) {
	f, fired := r.latest(t-r.group.maxHold, t)
	return f, fired && !slices.ContainsFunc(r.group.rules, func(other *atRule) bool {
		g, fired := other.latest(f.at, t)
		return fired && g.follows(f)
	})
}

// latest returns the last firing from first to last that is inside the filter. It looks back in growing steps.
func (r *atRule) latest(first, last int64) (firing, bool) {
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

// filteredFirings walks forward through the firings that are inside a rule's filter.
type filteredFirings struct {
	firings firings
	allowed []Interval
	next    firing
}

// filteredFirings covers the firings after first, up to last.
func (r *atRule) filteredFirings(first, last int64) filteredFirings {
	allowed := r.filter.Intervals(instant(first+1), instant(last+1))
	return filteredFirings{r.cron.in(r.zone), allowed, firing{at: -endOfTime}}
}

// after returns the first firing after t, or one at endOfTime if there is none. t must not decrease between calls.
func (c *filteredFirings) after(t int64) firing {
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
