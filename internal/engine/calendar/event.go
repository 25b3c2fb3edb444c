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
	name   string
	start  dateTime
	length window.Duration
}

func readEvent(c component, name string) (event, error) {
	start, err := readStart(c)
	if err != nil {
		return event{}, err
	}
	length, err := readLength(c, start)
	if start.isDate && length.Nominal() == 0 {
		length.Days = 1
	}
	return event{name, start, length}, err
}

func readStart(c component) (dateTime, error) {
	p := c.GetProperty(ical.ComponentPropertyDtStart)
	if p == nil {
		return dateTime{}, errors.New("it has no start; add one such as DTSTART;VALUE=DATE:20271126")
	}
	start, err := c.zones.dateTime(p, p.Value)
	if c.text(outlookAllDay) == "TRUE" {
		start = start.inTermsOf(dateTime{isDate: true})
	}
	return start, err
}

func readLength(c component, start dateTime) (window.Duration, error) {
	if p := c.GetProperty(ical.ComponentPropertyDtEnd); p != nil {
		end, err := c.zones.dateTime(p, p.Value)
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

// periodLength reads what follows the slash of a period: its duration, or its end.
func (z zones) periodLength(p *ical.IANAProperty, start dateTime, text string) (window.Duration, error) {
	if strings.Contains(text, "P") {
		return parseDuration(text)
	}
	end, err := z.dateTime(p, text)
	if err != nil {
		return window.Duration{}, err
	}
	return lengthUntil(start, end)
}

// appendAt adds the occurrence that starts at a wall-clock time in the event's zone, unless it takes no time.
func (e event) appendAt(list []occurrence, wall time.Time) []occurrence {
	start := dateTime{wall: wall, zone: e.start.zone}.resolved()
	end := start
	if e.length.Days > 0 {
		end = dateTime{wall: wall.AddDate(0, 0, e.length.Days), zone: e.start.zone}.resolved()
	}
	end = end.Add(e.length.Elapsed)
	if !end.After(start) {
		return list
	}
	return append(list, occurrence{
		Name: e.name, Interval: window.Interval{Start: start, End: end},
		AllDay: e.start.isDate && end.Equal(midnight(end)), Floating: e.start.zone == nil,
	})
}
