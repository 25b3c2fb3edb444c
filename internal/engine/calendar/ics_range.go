package calendar

import (
	"slices"
	"time"

	"github.com/samber/lo"
)

// seriesRange is the part of a series that one component describes: all of it, unless a RANGE=THISANDFUTURE takes over.
type seriesRange struct {
	event
	set         *recurrenceSet
	from, until time.Time // bound the starts as the series gives them
	shift       time.Duration
	kept        bool
}

// ranges takes the instances out of the series, and cuts it at each one that changes the future.
func (s *recurrenceSet) ranges(instances []instance, kept bool) ([]seriesRange, error) {
	ranges := []seriesRange{{event: s.event, set: s, kept: kept}}
	for _, i := range instances {
		if err := s.addStarts(s.replaced, i.zones, i.id); err != nil {
			return nil, err
		}
		if i.changesFuture() {
			r, err := s.rangeFrom(i)
			if err != nil {
				return nil, err
			}
			ranges = append(ranges, r)
		}
	}
	slices.SortStableFunc(ranges, func(a, b seriesRange) int { return a.from.Compare(b.from) })
	for i := range ranges {
		ranges[i].until = afterAllDates
		if i+1 < len(ranges) {
			ranges[i].until = ranges[i+1].from
		}
	}
	return lo.Filter(ranges, func(r seriesRange, _ int) bool { return r.kept }), nil
}

// rangeFrom gives later occurrences the name and the length of an instance, and moves them as far (RFC 5545, 3.8.4.4).
func (s *recurrenceSet) rangeFrom(i instance) (r seriesRange, err error) {
	r = seriesRange{set: s, kept: i.kept}
	if r.from, err = s.wallOf(i.zones, i.id, i.id.Value); err != nil || !i.kept {
		return r, err
	}
	if r.event, err = readEvent(i.component, i.name); err != nil {
		return r, err
	}
	if r.start.zone != nil && s.start.zone != nil {
		r.start = r.start.inTermsOf(s.start) // the series goes on by its own clock
	}
	r.shift = r.start.wall.Sub(r.from)
	return r, nil
}

// appendDate adds the occurrence for one start of the series, unless it is out of range, excluded or replaced.
func (r seriesRange) appendDate(list []occurrence, date listedDate) []occurrence {
	if key := r.set.key(date.wall); date.wall.Before(r.from) || !date.wall.Before(r.until) || r.set.excluded[key] || r.set.replaced[key] {
		return list
	}
	r.length = lo.FromPtrOr(date.length, r.length)
	return r.appendAt(list, date.wall.Add(r.shift))
}

// series returns the occurrences of one rule, by the year in which they start once they are moved.
func (r seriesRange) series(rule *recurrence) series {
	return func(year int) []occurrence {
		var found []occurrence
		newYear := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
		first, last := newYear.Add(-r.shift), newYear.AddDate(1, 0, 0).Add(-r.shift).Add(-time.Second)
		for y := max(first.Year(), r.from.Year()); y <= min(last.Year(), r.until.Year()); y++ {
			dates, _ := rule.dates(y)
			for _, date := range dates {
				if wall := date.Add(rule.timeOfDay); !wall.Before(first) && !wall.After(last) {
					found = r.appendDate(found, listedDate{wall: wall})
				}
			}
		}
		return found
	}
}
