package budget

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/internal/engine/plan"
)

const (
	maxEntries = 50 // Karpenter's limit
	day        = 24 * time.Hour
	// exactFor leaves most of the year to the tail, and keeps the list short enough to read.
	exactFor = 90 * day
	// Cron has no year: an entry that ended any later would be active now, through last year's firing.
	coveredFor = 364 * day
	// A restriction that is under way starts this long ago, in case Karpenter's clock is behind.
	margin = time.Hour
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
	end := from.Add(coveredFor).Truncate(time.Minute)
	steps := p.Steps(from, end)
	horizon := from.Add(exactFor).Truncate(time.Minute)
	base := loosest(steps, horizon)
	if strictest(steps, from) == base && base == own.Unscheduled() {
		return Written{Horizon: horizon, Refresh: from.Add(exactFor / 2)}
	}

	kept := slices.DeleteFunc(slices.Clone(own), func(b Budget) bool { return !b.scheduled() })
	fixed := append(constant(base), kept...)
	if base == own.Unscheduled() && len(own) <= len(fixed) {
		fixed = slices.Clone(own)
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
		tail := []plan.Step{{At: h, Answer: &plan.Answer{Values: plan.Values{Disruption: strictest(steps, h)}}}}
		return slices.Concat(fixed, entries(all[:n]), entries(restrictions(tail, base, time.Time{}, end, end)))
	}
	n := len(all)
	if len(listOf(n)) > maxEntries {
		n = sort.Search(n, func(n int) bool { return len(listOf(n+1)) > maxEntries })
	}
	list, horizon := listOf(n), horizonOf(n)
	if len(list) > maxEntries || !horizon.After(from) { // the pool's own entries leave no room for a calendar
		return Written{List: orUnlimited(append(constant(strictest(steps, from)), kept...)), Horizon: from, Refresh: from.Add(day)}
	}
	return Written{List: orUnlimited(list), Dated: len(list) > len(fixed), Horizon: horizon, Refresh: from.Add(max(horizon.Sub(from)/2, time.Second))}
}

func orUnlimited(list List) List {
	if len(list) == 0 {
		return List{{Nodes: new(intstr.FromString("100%"))}}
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
	for _, step := range plan.From(steps, from) {
		d = d.Stricter(step.Disruption)
	}
	return d
}

// tighter returns the count and the percentage by which an allowance is below a base; "" where it is not.
func tighter(a, base plan.Allowance) (nodes [2]string) {
	if a != base && a == (plan.Allowance{}) {
		return [2]string{"0"}
	}
	if a.Count < base.Count {
		nodes[0] = strconv.Itoa(int(a.Count))
	}
	if a.Percent < base.Percent {
		nodes[1] = strconv.Itoa(int(a.Percent)) + "%"
	}
	return nodes
}

// restriction is one value for some reasons over a stretch of whole minutes.
type restriction struct {
	start, end time.Time
	nodes      string
	reasons    [len(plan.Reasons)]bool
}

func (r restriction) budget() Budget {
	b := Budget{Nodes: new(intstr.FromString(r.nodes))}
	for i, reason := range plan.Reasons {
		if r.reasons[i] && slices.Contains(r.reasons[:], false) {
			b.Reasons = append(b.Reasons, reason)
		}
	}
	return b
}

func constant(d plan.Disruption) List {
	var list List
	step := []plan.Step{{Answer: &plan.Answer{Values: plan.Values{Disruption: d}}}}
	ever := time.Time{}.Add(day)
	for _, r := range restrictions(step, plan.NoBudget, time.Time{}, ever, ever) {
		list = append(list, r.budget())
	}
	return list
}

// restrictions lists, by start, the stretches that begin before the horizon and are stricter than the base.
func restrictions(steps []plan.Step, base plan.Disruption, from, horizon, end time.Time) []restriction {
	var all []restriction
	shared := map[restriction]int{}
	for reason := range base {
		for part := range 2 {
			nodesAt := func(i int) string { return tighter(steps[i].Disruption[reason], base[reason])[part] }
			for i := 0; i < len(steps) && steps[i].At.Before(horizon); {
				r := restriction{start: steps[i].At.Truncate(time.Minute), end: end, nodes: nodesAt(i)}
				if steps[i].At.Equal(from) {
					r.start = r.start.Add(-margin)
				}
				for i < len(steps) && nodesAt(i) == r.nodes {
					i++
				}
				if i < len(steps) {
					r.end = steps[i].At.Add(time.Minute - 1).Truncate(time.Minute)
				}
				if r.nodes == "" {
					continue
				}
				if _, ok := shared[r]; !ok {
					shared[r], all = len(all), append(all, r)
				}
				all[shared[r]].reasons[reason] = true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b restriction) int { return a.start.Compare(b.start) })
	return all
}

// entries spells restrictions as cron. Those that differ only in their hour share an entry, then those that differ only in their day.
func entries(restrictions []restriction) List {
	type entry struct {
		restriction
		length                     time.Duration
		minute, hours, days, month string
	}
	all := make([]entry, len(restrictions))
	for i, r := range restrictions {
		all[i] = entry{
			restriction{nodes: r.nodes, reasons: r.reasons}, r.end.Sub(r.start),
			strconv.Itoa(r.start.Minute()), strconv.Itoa(r.start.Hour()), strconv.Itoa(r.start.Day()), strconv.Itoa(int(r.start.Month())),
		}
	}
	for _, field := range []func(*entry) *string{func(e *entry) *string { return &e.hours }, func(e *entry) *string { return &e.days }} {
		var merged []entry
		index := map[entry]int{}
		for _, e := range all {
			key := e
			*field(&key) = ""
			if i, ok := index[key]; ok {
				*field(&merged[i]) += "," + *field(&e)
			} else {
				index[key], merged = len(merged), append(merged, e)
			}
		}
		all = merged
	}
	list := make(List, len(all))
	for i, e := range all {
		list[i] = e.budget()
		// Go's own spelling of a duration survives a round trip through Karpenter's types.
		list[i].Schedule, list[i].Duration = strings.Join([]string{e.minute, e.hours, e.days, e.month, "*"}, " "), e.length.String()
	}
	return list
}
