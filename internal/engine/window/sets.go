package window

import (
	"slices"
	"sort"
	"time"

	"github.com/samber/lo"
)

// Between is the window [from, until). A zero bound is open.
func Between(from, until time.Time) Window { return between{from.UTC(), until.UTC()} }

// Always holds at every instant.
var Always Window = between{}

var never Window = fixed{}

type between struct{ from, until time.Time }

func (b between) Density() int { return 1 }

func (b between) Intervals(from, until time.Time) []Interval {
	if !b.from.IsZero() {
		from = Later(from, b.from)
	}
	if !b.until.IsZero() {
		until = Earlier(until, b.until)
	}
	if !from.Before(until) {
		return nil
	}
	return []Interval{{from.UTC(), until.UTC()}}
}

// Fixed is the union of the given intervals, which it reorders.
func Fixed(intervals []Interval) Window {
	return fixed(slices.Clone(merge(intervals)))
}

// merge sorts and joins intervals in place.
func merge(intervals []Interval) []Interval {
	if len(intervals) == 0 {
		return nil
	}
	slices.SortFunc(intervals, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	out := collector{from: intervals[0].Start, until: instant(endOfTime), list: intervals[:0]}
	for _, in := range intervals {
		out.add(in.Start, in.End)
	}
	return out.list
}

type fixed []Interval

func (f fixed) Density() int { return 2 }

func (f fixed) Intervals(from, until time.Time) []Interval {
	f = f[sort.Search(len(f), func(i int) bool { return f[i].End.After(from) }):]
	f = f[:sort.Search(len(f), func(i int) bool { return !f[i].Start.Before(until) })]
	out := collect(from, until, len(f))
	for _, in := range f {
		out.add(in.Start, in.End)
	}
	return out.list
}

// Union holds whenever any of the windows does.
func Union(windows ...Window) Window {
	if len(windows) == 1 {
		return windows[0]
	}
	return union(windows)
}

type union []Window

func (u union) Density() int { return totalDensity(u) }

func (u union) Intervals(from, until time.Time) []Interval {
	var all []Interval
	for _, w := range u {
		all = append(all, w.Intervals(from, until)...)
	}
	return merge(all)
}

// intersect holds whenever all of the windows do.
func intersect(windows ...Window) Window {
	windows = slices.DeleteFunc(windows, func(w Window) bool { return w == Always })
	switch len(windows) {
	case 0:
		return Always
	case 1:
		return windows[0]
	}
	// The window with the fewest edges goes first, since it narrows the range that the others must search.
	slices.SortStableFunc(windows, func(a, b Window) int { return a.Density() - b.Density() })
	return intersection(windows)
}

type intersection []Window

func (x intersection) Density() int { return totalDensity(x) }

func (x intersection) Intervals(from, until time.Time) []Interval {
	a := x[0].Intervals(from, until)
	for _, w := range x[1:] {
		if len(a) == 0 {
			break
		}
		b := w.Intervals(a[0].Start, a[len(a)-1].End)
		out := collect(from, until, len(a)+len(b))
		for len(a) > 0 && len(b) > 0 {
			out.add(Later(a[0].Start, b[0].Start), Earlier(a[0].End, b[0].End))
			if a[0].End.Before(b[0].End) {
				a = a[1:]
			} else {
				b = b[1:]
			}
		}
		a = out.list
	}
	return a
}

// complement holds whenever its window does not.
type complement struct{ Window }

func (c complement) Intervals(from, until time.Time) []Interval {
	holes := c.Window.Intervals(from, until)
	out := collect(from, until, len(holes)+1)
	start := out.from
	for _, hole := range holes {
		out.add(start, hole.Start)
		start = hole.End
	}
	out.add(start, out.until)
	return out.list
}

func totalDensity(windows []Window) int { return max(lo.SumBy(windows, Window.Density), 1) }
