package plan

import (
	"iter"
	"math"
	"time"

	"tidetable.dev/tidetable/internal/engine/window"
)

// segment is a time in which the same rules are active, from at until the next segment. Its value is their result.
type segment[T any] struct {
	at     time.Time
	active []*Rule
	value  T
}

// segmentsOf cuts [from, until) at every edge of the rules' windows. It evaluates each distinct set of active rules
// only once, since even a year has few.
func segmentsOf[T any](rules []*Rule, from, until time.Time, evaluate func(active []*Rule) T) []segment[T] {
	intervals, edges := make([][]window.Interval, len(rules)), 1
	for i, rule := range rules {
		intervals[i] = rule.Window.Intervals(from, until)
		edges += 2 * len(intervals[i])
	}
	all := make([]segment[T], 0, edges)
	seen := map[string]segment[T]{}
	for at, open := range sweep(intervals, from, until) {
		s, ok := seen[string(open)]
		if !ok {
			for i, rule := range rules {
				if open[i] == 1 {
					s.active = append(s.active, rule)
				}
			}
			s.value = evaluate(s.active)
			seen[string(open)] = s
		}
		s.at = at
		all = append(all, s)
	}
	return all
}

// sweep yields from and each later edge, with a byte for each list of intervals: 1 if one of them is then open.
// Bytes make a cheap map key. It modifies the lists as it goes.
func sweep(intervals [][]window.Interval, from, until time.Time) iter.Seq2[time.Time, []byte] {
	return func(yield func(time.Time, []byte) bool) {
		open, edges := make([]byte, len(intervals)), make([]time.Duration, len(intervals))
		// advance sets a list's state at an instant, and its next edge. Edges count from the start, since those compare fastest.
		advance := func(i int, at time.Time) {
			if len(intervals[i]) > 0 && !intervals[i][0].End.After(at) {
				intervals[i] = intervals[i][1:]
			}
			switch {
			case len(intervals[i]) == 0:
				open[i], edges[i] = 0, math.MaxInt64
			case intervals[i][0].Start.After(at):
				open[i], edges[i] = 0, intervals[i][0].Start.Sub(from)
			default:
				open[i], edges[i] = 1, intervals[i][0].End.Sub(from)
			}
		}
		for elapsed, length := time.Duration(0), until.Sub(from); ; {
			at, next := from.Add(elapsed), length
			for i := range edges {
				if edges[i] <= elapsed {
					advance(i, at)
				}
				next = min(next, edges[i])
			}
			if !yield(at, open) || next >= length {
				return
			}
			elapsed = next
		}
	}
}
