package plan

import (
	"iter"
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
		open := make([]byte, len(intervals))
		for at := from; ; {
			next := until
			for i := range intervals {
				if len(intervals[i]) > 0 && !intervals[i][0].End.After(at) {
					intervals[i] = intervals[i][1:]
				}
				open[i] = 0
				if len(intervals[i]) == 0 {
					continue
				}
				edge := intervals[i][0].Start
				if !edge.After(at) {
					open[i], edge = 1, intervals[i][0].End
				}
				if edge.Before(next) {
					next = edge
				}
			}
			if !yield(at, open) || !next.Before(until) {
				return
			}
			at = next
		}
	}
}
