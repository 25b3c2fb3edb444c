package budget

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"tidetable.dev/tidetable/internal/engine/plan"
)

// stricterNodes returns the count and the percentage by which an allowance is below a base; "" where it is not.
func stricterNodes(a, base plan.Allowance) (nodes [2]string) {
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
	reasons    [len(plan.DisruptionReasons)]bool
}

// budget leaves the times out.
func (r restriction) budget() Budget {
	b := newBudget(r.nodes)
	if !slices.Contains(r.reasons[:], false) {
		return b // no reasons means all
	}
	for i, reason := range plan.DisruptionReasons {
		if r.reasons[i] {
			b.Reasons = append(b.Reasons, reason)
		}
	}
	return b
}

// unscheduledBudgets allow d at all times.
func unscheduledBudgets(d plan.Disruption) List {
	var list List
	var anyTime time.Time // the budgets keep no times
	for _, r := range constantRestrictions(d, plan.NoBudget, anyTime, anyTime.Add(day)) {
		list = append(list, r.budget())
	}
	return list
}

// constantRestrictions are those that make the base as strict as d, from start to end.
func constantRestrictions(d, base plan.Disruption, start, end time.Time) []restriction {
	step := plan.Step{At: start, Answer: &plan.Answer{Values: plan.Values{Disruption: d}}}
	return restrictions([]plan.Step{step}, base, time.Time{}, end, end)
}

// restrictions lists, by start, the stretches that begin before the horizon and are stricter than the base.
func restrictions(steps []plan.Step, base plan.Disruption, from, horizon, end time.Time) []restriction {
	var all []restriction
	index := map[restriction]int{} // in all; reasons with the same times and nodes share a restriction
	for reason := range base {
		for part := range 2 { // the count, then the percentage
			nodesAt := func(i int) string { return stricterNodes(steps[i].Disruption[reason], base[reason])[part] }
			for i := 0; i < len(steps) && steps[i].At.Before(horizon); {
				r := restriction{start: steps[i].At.Truncate(time.Minute), end: end, nodes: nodesAt(i)}
				if steps[i].At.Equal(from) {
					r.start = r.start.Add(-clockSkew)
				}
				for i < len(steps) && nodesAt(i) == r.nodes {
					i++
				}
				if i < len(steps) {
					r.end = steps[i].At.Add(time.Minute - 1).Truncate(time.Minute) // rounded up
				}
				if r.nodes == "" {
					continue
				}
				if _, ok := index[r]; !ok {
					index[r], all = len(all), append(all, r)
				}
				all[index[r]].reasons[reason] = true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b restriction) int { return a.start.Compare(b.start) })
	return all
}

// datedEntry is restrictions of one length and value, with their starts as the fields of a cron.
type datedEntry struct {
	restriction                // without its times
	length                     time.Duration
	minute, hours, days, month string
}

// datedBudgets writes restrictions as budgets with a schedule.
// Those that differ only in their hour share a budget, and then those that differ only in their day.
func datedBudgets(restrictions []restriction) List {
	entries := make([]datedEntry, len(restrictions))
	for i, r := range restrictions {
		entries[i] = datedEntry{
			restriction{nodes: r.nodes, reasons: r.reasons}, r.end.Sub(r.start),
			strconv.Itoa(r.start.Minute()), strconv.Itoa(r.start.Hour()), strconv.Itoa(r.start.Day()), strconv.Itoa(int(r.start.Month())),
		}
	}
	entries = mergeEntries(entries, func(e *datedEntry) *string { return &e.hours })
	entries = mergeEntries(entries, func(e *datedEntry) *string { return &e.days })

	list := make(List, len(entries))
	for i, e := range entries {
		list[i] = e.budget()
		list[i].Schedule = strings.Join([]string{e.minute, e.hours, e.days, e.month, "*"}, " ")
		// Go's own spelling of a duration survives a round trip through Karpenter's types.
		list[i].Duration = e.length.String()
	}
	return list
}

// mergeEntries joins the entries that differ only in one cron field, which becomes a list.
func mergeEntries(entries []datedEntry, field func(*datedEntry) *string) []datedEntry {
	var merged []datedEntry
	index := map[datedEntry]int{}
	for _, e := range entries {
		key := e
		*field(&key) = ""
		if i, ok := index[key]; ok {
			*field(&merged[i]) += "," + *field(&e)
		} else {
			index[key] = len(merged)
			merged = append(merged, e)
		}
	}
	return merged
}
