package budget

import (
	"slices"
	"sort"
	"time"

	"tidetable.dev/tidetable/internal/engine/plan"
)

const (
	maxEntries = 50 // Karpenter's limit
	day        = 24 * time.Hour
	// maxHorizon is how far ahead the list is exact. More would make it too long to read.
	maxHorizon = 90 * day
	// tailEnd is under a year because cron has no year: an entry that ended any later would be
	// active now, through last year's firing.
	tailEnd = 364 * day
	// clockSkew is how long ago a restriction that is under way is said to start, in case Karpenter's clock is behind.
	clockSkew = time.Hour
)

// Written is a plan in Karpenter's own terms.
type Written struct {
	List    List      // nil where the pool's own list says it all
	Dated   bool      // whether any entry of Tidetable's has a schedule
	Horizon time.Time // exact until then; afterwards the strictest value holds
	Refresh time.Time // when to write again
}

// Write turns a plan without ceilings into budgets: the loosest value as an unscheduled base, a dated entry for
// each stretch that is stricter, and a tail. The pool's own scheduled budgets are kept.
func Write(p *plan.Plan, own List, from time.Time) Written {
	from = from.UTC()
	end := from.Add(tailEnd).Truncate(time.Minute)
	steps := p.Steps(from, end)
	horizon := from.Add(maxHorizon).Truncate(time.Minute)
	base := loosest(steps, horizon)
	if strictest(steps, from) == base && base == own.Unscheduled() {
		return Written{Horizon: horizon, Refresh: from.Add(maxHorizon / 2)}
	}

	ownScheduled := own.without(func(b Budget) bool { return !b.scheduled() })
	undated := append(unscheduledBudgets(base), ownScheduled...)
	if base == own.Unscheduled() && len(own) <= len(undated) {
		undated = slices.Clone(own) // the same, as the pool's owner wrote it
	}
	all := restrictions(steps, base, from, horizon, end)
	// Writing only the first n restrictions makes the start of the next one the horizon.
	horizonOf := func(n int) time.Time {
		if n < len(all) {
			return all[n].start
		}
		return horizon
	}
	listOf := func(n int) List {
		h := horizonOf(n)
		tail := constantRestrictions(strictest(steps, h), base, h, end)
		return slices.Concat(undated, datedBudgets(all[:n]), datedBudgets(tail))
	}
	n := len(all)
	if len(listOf(n)) > maxEntries {
		n = sort.Search(n, func(n int) bool { return len(listOf(n+1)) > maxEntries })
	}
	list, horizon := listOf(n), horizonOf(n)
	if len(list) > maxEntries || !horizon.After(from) {
		// The pool's own entries leave no room for dated ones, so the strictest value holds at all times.
		list = append(unscheduledBudgets(strictest(steps, from)), ownScheduled...)
		return Written{List: orUnlimited(list), Horizon: from, Refresh: from.Add(day)}
	}
	halfway := from.Add(max(horizon.Sub(from)/2, time.Second))
	return Written{List: orUnlimited(list), Dated: len(list) > len(undated), Horizon: horizon, Refresh: halfway}
}

// orUnlimited replaces an empty list with a budget that limits nothing.
func orUnlimited(list List) List {
	if len(list) == 0 {
		return List{newBudget("100%")}
	}
	return list
}

func loosest(steps []plan.Step, until time.Time) plan.Disruption {
	var d plan.Disruption
	for _, step := range steps {
		if step.At.Before(until) {
			for i := range d {
				d[i] = d[i].Looser(step.Disruption[i])
			}
		}
	}
	return d
}

func strictest(steps []plan.Step, from time.Time) plan.Disruption {
	d := plan.NoBudget
	for _, step := range plan.StepsFrom(steps, from) {
		d = d.Stricter(step.Disruption)
	}
	return d
}
