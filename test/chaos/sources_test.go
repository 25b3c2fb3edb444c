//go:build unix

package chaos

import (
	"fmt"
	"slices"
	"time"
)

// window is one rule, or an Override.
type window struct {
	from, until time.Time
	demand      demand
}

func (w window) String() string {
	return fmt.Sprintf("%s-%s:%v", w.from.Format(time.TimeOnly), w.until.Format(time.TimeOnly), w.demand)
}

// version is a Schedule or an Override from one real instant on. One that is absent, suspended or done has no windows.
type version struct {
	stored  time.Time
	windows []window
}

func (v version) at(t time.Time) demand {
	for _, w := range v.windows {
		if !t.Before(w.from) && t.Before(w.until) {
			return w.demand
		}
	}
	return free
}

// versions are the whole past of a source, since an operator's watch may lag.
type versions []version

func (vs *versions) add(windows ...window) { *vs = append(*vs, version{time.Now(), windows}) }

func (vs versions) last() version { return vs[len(vs)-1] }

func (vs versions) indexAt(t time.Time) int {
	i, _ := slices.BinarySearchFunc(vs, t, func(v version, t time.Time) int { return v.stored.Compare(t) })
	return max(0, i-1)
}

// sources are a target's one Schedule and one Override.
type sources struct{ schedule, override versions }

// view is what an operator may know: a version of each source.
type view struct{ schedule, override int }

func (v view) oldest(other view) view {
	return view{min(v.schedule, other.schedule), min(v.override, other.override)}
}

func (s *sources) viewAt(t time.Time) view { return view{s.schedule.indexAt(t), s.override.indexAt(t)} }

func (s *sources) demand(v view, t time.Time) demand {
	if d := s.override[v.override].at(t); d != free {
		return d
	}
	return s.schedule[v.schedule].at(t)
}

// demands returns each demand that a view no older than the given one has at one of the instants, with the oldest that has it.
func (s *sources) demands(oldest view, instants []time.Time) map[demand]view {
	found := map[demand]view{}
	for v := oldest; v.schedule < len(s.schedule); v.schedule++ {
		for v.override = oldest.override; v.override < len(s.override); v.override++ {
			for _, t := range instants {
				d := s.demand(v, t)
				if _, ok := found[d]; !ok {
					found[d] = v
				}
				found[d] = found[d].oldest(v)
			}
		}
	}
	return found
}

// edgesPassed counts how often the passing of time, and no edit, has changed the demand.
func (s *sources) edgesPassed(clock *wallClock, since time.Time) (edges int) {
	for t := since; t.Add(time.Second).Before(time.Now()); t = t.Add(time.Second) {
		if v := s.viewAt(t); s.demand(v, clock.at(t)) != s.demand(v, clock.at(t.Add(time.Second))) {
			edges++
		}
	}
	return edges
}
