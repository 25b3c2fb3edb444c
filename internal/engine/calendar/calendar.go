// Package calendar turns a Calendar's dates, public holidays and iCalendar text into windows.
package calendar

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

const day = 24 * time.Hour

// Entry is one date, holiday or occurrence of an event.
type Entry struct {
	Name string
	window.Interval
	AllDay bool
	// Floating is true if it has no zone of its own, as a whole day has none.
	Floating bool
}

// occurrence is an Entry before a zone is chosen: if it is floating, its edges are wall-clock times.
type occurrence Entry

func wholeDays(name string, days window.Interval) occurrence {
	return occurrence{Name: name, Interval: days, AllDay: true, Floating: true}
}

// series returns the occurrences of something that recurs, for one year of its own calendar.
type series func(year int) []occurrence

// occurrenceSet is some occurrences, and their windows: the floating ones in wall-clock time, and the others as instants.
type occurrenceSet struct {
	occurrences        []occurrence
	floating, absolute window.Window
}

func newOccurrenceSet(occurrences []occurrence) *occurrenceSet {
	var floating, absolute []window.Interval
	for _, o := range occurrences {
		if o.Floating {
			floating = append(floating, o.Interval)
		} else {
			absolute = append(absolute, o.Interval)
		}
	}
	return &occurrenceSet{occurrences, window.Fixed(floating), window.Fixed(absolute)}
}

// Calendar is a compiled CalendarSpec. It is safe for concurrent use.
type Calendar struct {
	oneOff    *occurrenceSet // what does not recur
	series    []series
	longest   time.Duration // of the occurrences of any series
	hasZones  bool          // some occurrence is not floating
	density   int
	table     []tableYears // of each code
	unmatched problem.List

	mutex sync.Mutex
	years map[int]func() *occurrenceSet
}

// cachedYears limits the memory of a Calendar that is asked about very many years.
const cachedYears = 128

// year returns the occurrences of every series in a year. Expanding one year does not block callers that want another.
func (c *Calendar) year(year int) *occurrenceSet {
	c.mutex.Lock()
	expand := c.years[year]
	if expand == nil {
		if len(c.years) >= cachedYears {
			clear(c.years)
		}
		expand = sync.OnceValue(func() *occurrenceSet {
			var all []occurrence
			for _, s := range c.series {
				all = append(all, s(year)...)
			}
			return newOccurrenceSet(all)
		})
		c.years[year] = expand
	}
	c.mutex.Unlock()
	return expand()
}

// sets returns the sets that may overlap a range, in any zone.
func (c *Calendar) sets(from, until time.Time) []*occurrenceSet {
	sets := append(make([]*occurrenceSet, 0, 4), c.oneOff)
	if len(c.series) > 0 {
		last := until.UTC().Add(2 * day).Year()
		for year := from.UTC().Add(-c.longest - 2*day).Year(); year <= last; year++ {
			sets = append(sets, c.year(year))
		}
	}
	return sets
}

// In returns the Calendar as a window. Dates, and times that have no zone of their own, are read in zone.
func (c *Calendar) In(zone *time.Location) window.Window {
	local := window.Local(partWindow{c, true}, zone)
	if !c.hasZones {
		return local
	}
	return window.Union(local, partWindow{c, false})
}

// partWindow is the window of part of a Calendar: either its floating occurrences or the others.
type partWindow struct {
	calendar *Calendar
	floating bool
}

func (w partWindow) Density() int { return w.calendar.density }

func (w partWindow) Intervals(from, until time.Time) []window.Interval {
	sets := w.calendar.sets(from, until)
	parts := make([]window.Window, len(sets))
	for i, set := range sets {
		parts[i] = set.absolute
		if w.floating {
			parts[i] = set.floating
		}
	}
	return window.Union(parts...).Intervals(from, until)
}

// Entries returns the entries that overlap [from, until), unclipped, in order of their starts.
func (c *Calendar) Entries(zone *time.Location, from, until time.Time) []Entry {
	return entriesOf(c.sets(from, until), zone, from, until)
}

func entriesOf(sets []*occurrenceSet, zone *time.Location, from, until time.Time) []Entry {
	var entries []Entry
	earliest, latest := from.Add(-day), until.Add(day) // no zone is over a day from UTC
	for _, set := range sets {
		for _, o := range set.occurrences {
			if o.End.Before(earliest) || o.Start.After(latest) {
				continue
			}
			if o.Floating {
				o.Start, o.End = window.Resolve(o.Start, zone), window.Resolve(o.End, zone)
			}
			if o.End.After(from) && o.Start.Before(until) && o.Start.Before(o.End) {
				entries = append(entries, Entry(o))
			}
		}
	}
	order := func(a, b Entry) int {
		return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End), strings.Compare(a.Name, b.Name))
	}
	slices.SortFunc(entries, order)
	return slices.CompactFunc(entries, func(a, b Entry) bool { return order(a, b) == 0 })
}
