package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/window"
)

// recurrenceSet is the starts that DTSTART, RDATE, RRULE and EXDATE give an event, as wall-clock times in its zone.
type recurrenceSet struct {
	event
	zones    zones
	sequence int
	dates    []listedDate
	rules    []*recurrence
	excluded startSet // by EXDATE
	replaced startSet // by a RECURRENCE-ID
	years    map[int]startSet
}

// listedDate is DTSTART or an item of RDATE. Only a period has a length of its own.
type listedDate struct {
	wall   time.Time
	length *window.Duration
}

// startSet holds starts, resolved, as Unix times.
type startSet map[int64]bool

func (s *recurrenceSet) key(wall time.Time) int64 {
	return dateTime{wall: wall, zone: s.start.zone}.resolved().Unix()
}

func readRecurrenceSet(c component, work *workCounter) (*recurrenceSet, error) {
	if c.HasProperty(ical.ComponentPropertyExrule) {
		return nil, errors.New("EXRULE is obsolete; list the days under EXDATE")
	}
	e, err := readEvent(c, c.name())
	if err != nil {
		return nil, err
	}
	s := &recurrenceSet{event: e, zones: c.zones, sequence: c.revision().sequence, excluded: startSet{}, replaced: startSet{}, years: map[int]startSet{}}
	for i := range c.Properties {
		switch p := &c.Properties[i]; ical.ComponentProperty(p.IANAToken) {
		case ical.ComponentPropertyRdate:
			err = s.addDates(p)
		case ical.ComponentPropertyRrule:
			err = s.addRule(strings.Trim(p.Value, "; \t"), work)
		case ical.ComponentPropertyExdate:
			err = s.addStarts(s.excluded, c.zones, p)
		}
		if err != nil {
			return nil, err
		}
	}
	// Deleting a series from its first occurrence on leaves an UNTIL before DTSTART.
	if len(s.rules) == 0 || slices.ContainsFunc(s.rules, func(r *recurrence) bool { return !r.last.Before(r.first) }) {
		s.dates = append(s.dates, listedDate{wall: e.start.wall})
	}
	return s, nil
}

// wallOf reads text, which is the value of a property or an item of it, in the terms of the event's start.
func (s *recurrenceSet) wallOf(z zones, p *ical.IANAProperty, text string) (time.Time, error) {
	dt, err := z.dateTime(p, text)
	return dt.inTermsOf(s.start).wall, err
}

func (s *recurrenceSet) addStarts(to startSet, z zones, p *ical.IANAProperty) error {
	for _, text := range listItems(p) {
		wall, err := s.wallOf(z, p, text)
		if err != nil {
			return err
		}
		to[s.key(wall)] = true
	}
	return nil
}

// addDates adds what an RDATE lists: starts, or periods with their own end or duration.
func (s *recurrenceSet) addDates(p *ical.IANAProperty) error {
	for _, text := range listItems(p) {
		begins, ends, isPeriod := strings.Cut(text, "/")
		wall, err := s.wallOf(s.zones, p, begins)
		if err != nil {
			return err
		}
		date := listedDate{wall: wall}
		if isPeriod {
			length, err := s.zones.periodLength(p, dateTime{wall, s.start.zone, s.start.isDate}, ends)
			if err != nil {
				return err
			}
			date.length = &length
		}
		s.dates = append(s.dates, date)
	}
	return nil
}

func (s *recurrenceSet) addRule(text string, work *workCounter) error {
	if text == "" {
		return nil
	}
	r, err := parseRecurrence(text, s.start)
	if err == nil {
		r.perYear, err = r.analyze(work)
	}
	if err != nil {
		return fmt.Errorf("RRULE %.100q: %w", text, err)
	}
	s.rules = append(s.rules, r)
	return nil
}

// startsIn returns the starts of one year, before any is excluded.
func (s *recurrenceSet) startsIn(year int, spent *workCounter) (startSet, error) {
	if s.years[year] != nil {
		return s.years[year], nil
	}
	starts := startSet{}
	if !spent.spend(len(s.dates)/16 + len(s.rules)) {
		return nil, errTooManyEvents
	}
	for _, date := range s.dates {
		if date.wall.Year() == year {
			starts[s.key(date.wall)] = true
		}
	}
	for _, r := range s.rules {
		found, err := s.startsOf(r, year, spent)
		if err != nil {
			return nil, err
		}
		for _, start := range found {
			starts[start] = true
		}
	}
	s.years[year] = starts
	return starts, nil
}

func (s *recurrenceSet) startsOf(r *recurrence, year int, spent *workCounter) ([]int64, error) {
	dates, work := r.dates(year)
	if !spent.spend(work) {
		return nil, errTooManyEvents
	}
	return lo.Map(dates, func(date time.Time, _ int) int64 { return s.key(date.Add(r.timeOfDay)) }), nil
}

// hasDropped reports whether the occurrence that an instance stands for is gone:
// it is excluded, or a later revision of the series no longer has it.
func (s *recurrenceSet) hasDropped(i instance, spent *workCounter) (bool, error) {
	wall, err := s.wallOf(i.zones, i.id, i.id.Value)
	switch {
	case err != nil:
		return false, nil //nolint:nilerr // an id that cannot be read names no occurrence to drop
	case s.excluded[s.key(wall)]:
		return true, nil
	case i.sequence >= s.sequence:
		return false, nil
	}
	starts, err := s.startsIn(wall.Year(), spent)
	return !starts[s.key(wall)], err
}
