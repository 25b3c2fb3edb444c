package calendar

import (
	"errors"
	"strings"
	"time"

	ical "github.com/arran4/golang-ical"

	"tidetable.dev/tidetable/internal/engine/window"
)

// longestEvent keeps an end in the year 9999 from overflowing a time.Duration.
const longestEvent = 200 * 365 * day

// event is what the occurrences of one VEVENT share.
type event struct {
	name    string
	start   dateTime
	length  window.Duration
	skipped map[int64]bool // the starts that EXDATE and RECURRENCE-ID take out, resolved
}

func readEvent(c component, name string, replaced []*ical.IANAProperty, zones zones) (*event, error) {
	if c.HasProperty(ical.ComponentPropertyExrule) {
		return nil, errors.New("EXRULE is obsolete; list the days under EXDATE")
	}
	begins := c.GetProperty(ical.ComponentPropertyDtStart)
	if begins == nil {
		return nil, errors.New("it has no start; add one such as DTSTART;VALUE=DATE:20271126")
	}
	start, err := zones.dateTime(begins, begins.Value)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(c.text(outlookAllDay), "TRUE") {
		start = start.inTermsOf(dateTime{isDate: true})
	}
	e := &event{name: name, start: start}
	if e.length, err = readLength(c, start, zones); err != nil {
		return nil, err
	}
	if start.isDate && e.length.Nominal() == 0 {
		e.length.Days = 1
	}
	for _, p := range append(c.GetProperties(ical.ComponentPropertyExdate), replaced...) {
		if err := e.skip(p, zones); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func readLength(c component, start dateTime, zones zones) (window.Duration, error) {
	if p := c.GetProperty(ical.ComponentPropertyDtEnd); p != nil {
		end, err := zones.dateTime(p, p.Value)
		if err != nil {
			return window.Duration{}, err
		}
		return lengthUntil(start, end)
	}
	if text := c.text(ical.ComponentPropertyDuration); text != "" {
		return parseDuration(text)
	}
	return window.Duration{}, nil
}

// lengthUntil is elapsed time, since RFC 5545 gives every occurrence the exact length of the first.
func lengthUntil(start, end dateTime) (window.Duration, error) {
	end.isDate = false // as an end, a date is its 00:00
	if start.isDate && end.wall.Second() == 59 {
		end.wall = end.wall.Add(time.Second) // 23:59:59 means midnight
	}
	if start.zone == nil || end.zone == nil {
		end = end.inTermsOf(start)
	}
	length := end.resolved().Sub(start.resolved())
	if length < 0 {
		return window.Duration{}, errors.New("it ends before it starts; give it a DTEND after its DTSTART")
	}
	return window.Duration{Elapsed: min(length, longestEvent)}, nil
}

func listItems(p *ical.IANAProperty) []string {
	return strings.FieldsFunc(p.Value, func(r rune) bool { return r == ',' || r == ' ' })
}

func (e *event) skip(p *ical.IANAProperty, zones zones) error {
	if parameter(p, "RANGE") != "" {
		return errors.New("RECURRENCE-ID with RANGE is not supported; end the series with UNTIL and start a new one")
	}
	if e.skipped == nil {
		e.skipped = map[int64]bool{}
	}
	for _, text := range listItems(p) {
		dt, err := zones.dateTime(p, text)
		if err != nil {
			return err
		}
		e.skipped[dt.inTermsOf(e.start).resolved().Unix()] = true
	}
	return nil
}

// appendDates adds the occurrences that an RDATE lists: starts, or periods with their own end or duration.
func (e *event) appendDates(list []occurrence, p *ical.IANAProperty, zones zones) ([]occurrence, error) {
	for _, text := range listItems(p) {
		begins, ends, isPeriod := strings.Cut(text, "/")
		start, err := zones.dateTime(p, begins)
		if err != nil {
			return nil, err
		}
		one := *e
		start = start.inTermsOf(e.start)
		if strings.Contains(ends, "P") {
			one.length, err = parseDuration(ends)
		} else if isPeriod {
			var end dateTime
			if end, err = zones.dateTime(p, ends); err == nil {
				one.length, err = lengthUntil(start, end)
			}
		}
		if err != nil {
			return nil, err
		}
		list = one.appendAt(list, start.wall)
	}
	return list, nil
}

// appendAt adds the occurrence that starts at a wall-clock time in the event's zone, unless it is skipped or takes no time.
func (e *event) appendAt(list []occurrence, wall time.Time) []occurrence {
	start := dateTime{wall: wall, zone: e.start.zone}.resolved()
	end := start
	if e.length.Days > 0 {
		end = dateTime{wall: wall.AddDate(0, 0, e.length.Days), zone: e.start.zone}.resolved()
	}
	end = end.Add(e.length.Elapsed)
	if e.skipped[start.Unix()] || !end.After(start) {
		return list
	}
	return append(list, occurrence{
		Name: e.name, Interval: window.Interval{Start: start, End: end},
		AllDay: e.start.isDate && end.Equal(midnight(end)), Floating: e.start.zone == nil,
	})
}
