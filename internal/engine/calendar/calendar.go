// Package calendar turns a Calendar's dates, public holidays and iCalendar text into windows.
package calendar

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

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

// occurrence is an Entry before a zone is chosen: if it is floating, its edges are wall-clock readings.
type occurrence Entry

func wholeDays(name string, walls window.Interval) occurrence {
	return occurrence{Name: name, Interval: walls, AllDay: true, Floating: true}
}

// series returns the occurrences of something that recurs, for one year of its own calendar.
type series func(year int) []occurrence

// page is some occurrences, and the same as windows.
type page struct {
	occurrences     []occurrence
	walls, instants window.Window
}

func newPage(occurrences []occurrence) *page {
	var walls, instants []window.Interval
	for _, o := range occurrences {
		if o.Floating {
			walls = append(walls, o.Interval)
		} else {
			instants = append(instants, o.Interval)
		}
	}
	return &page{occurrences, window.Fixed(walls), window.Fixed(instants)}
}

// Calendar is a compiled CalendarSpec. It is safe for concurrent use.
type Calendar struct {
	once    *page
	series  []series
	longest time.Duration // of the occurrences of any series
	zoned   bool          // some occurrence is not floating
	density int

	mutex sync.Mutex
	years map[int]func() *page
}

// cachedYears bounds the memory of a Calendar that is asked about one century after another.
const cachedYears = 128

// year expands every series once, without holding up those who ask about other years.
func (c *Calendar) year(year int) *page {
	c.mutex.Lock()
	expand := c.years[year]
	if expand == nil {
		if len(c.years) >= cachedYears {
			clear(c.years)
		}
		expand = sync.OnceValue(func() *page {
			var all []occurrence
			for _, s := range c.series {
				all = append(all, s(year)...)
			}
			return newPage(all)
		})
		c.years[year] = expand
	}
	c.mutex.Unlock()
	return expand()
}

// pages returns those that may overlap a range, in any zone.
func (c *Calendar) pages(from, until time.Time) []*page {
	pages := append(make([]*page, 0, 4), c.once)
	if len(c.series) > 0 {
		last := until.UTC().Add(2 * day).Year()
		for year := from.UTC().Add(-c.longest - 2*day).Year(); year <= last; year++ {
			pages = append(pages, c.year(year))
		}
	}
	return pages
}

// In returns the Calendar as a window. Dates, and times that have no zone of their own, are read in zone.
func (c *Calendar) In(zone *time.Location) window.Window {
	local := window.Local(view{c, true}, zone)
	if !c.zoned {
		return local
	}
	return window.Union(local, view{c, false})
}

// view is either the floating occurrences of a Calendar or the others.
type view struct {
	calendar *Calendar
	floating bool
}

func (v view) Density() int { return v.calendar.density }

func (v view) Intervals(from, until time.Time) []window.Interval {
	pages := v.calendar.pages(from, until)
	parts := make([]window.Window, len(pages))
	for i, p := range pages {
		parts[i] = p.instants
		if v.floating {
			parts[i] = p.walls
		}
	}
	return window.Union(parts...).Intervals(from, until)
}

// Entries returns those that overlap [from, until), whole, in order of their starts.
func (c *Calendar) Entries(zone *time.Location, from, until time.Time) []Entry {
	return entriesOf(c.pages(from, until), zone, from, until)
}

func entriesOf(pages []*page, zone *time.Location, from, until time.Time) []Entry {
	var entries []Entry
	earliest, latest := from.Add(-day), until.Add(day)
	for _, p := range pages {
		for _, o := range p.occurrences {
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
