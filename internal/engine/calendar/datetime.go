package calendar

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	ical "github.com/arran4/golang-ical"

	"tidetable.dev/tidetable/internal/engine/window"
)

// moment is an iCalendar date or time. The library would read those without a zone in the process's zone,
// and the others by time.Date, so they are kept as written.
type moment struct {
	wall   time.Time
	zone   *time.Location // nil if it floats
	isDate bool
}

// digitsOf is the reading of t's own clock, written as a UTC time.
func digitsOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func midnight(wall time.Time) time.Time { return wall.Truncate(day) }

// firstYear allows the years 1601 and 1604, by which Outlook and Apple mean "no year".
const firstYear = 1600

func parseMoment(text string, zone *time.Location) (moment, error) {
	digits, isUTC := strings.CutSuffix(strings.TrimSpace(text), "Z")
	m, layout := moment{zone: zone}, "20060102T150405"
	if !strings.Contains(digits, "T") {
		m, layout = moment{isDate: true}, "20060102"
	} else if isUTC {
		m.zone = time.UTC
	}
	wall, err := time.Parse(layout, digits)
	if err != nil || wall.Year() < firstYear {
		return moment{}, fmt.Errorf("%.40q is not a date or time that exists; write 20271126 or 20271126T090000", text)
	}
	m.wall = wall.Truncate(time.Second)
	return m, nil
}

// edge is the instant of a moment, or its reading if it floats.
func (m moment) edge() time.Time {
	if m.zone == nil {
		return m.wall
	}
	return window.Resolve(m.wall, m.zone)
}

// like rewrites a moment in the terms of an event's start.
func (m moment) like(start moment) moment {
	switch {
	case start.isDate && m.zone == time.UTC:
		// Exchange and Apple give a day as the UTC time of its first or its last second in some zone.
		if m.wall.Second() == 59 {
			m.wall = m.wall.Add(time.Second - day)
		}
		m.wall = midnight(m.wall.Add(day/2 - time.Second))
	case start.isDate:
		m.wall = midnight(m.wall)
	case m.isDate:
		m.wall = m.wall.Add(start.wall.Sub(midnight(start.wall)))
	case start.zone != nil && m.zone != nil && m.zone != start.zone:
		m.wall = digitsOf(m.edge().In(start.zone))
	}
	return moment{m.wall, start.zone, start.isDate}
}

// zones remembers the TZIDs of one file.
type zones map[string]*time.Location

var vendorPrefix = regexp.MustCompile(`^/(?:[^/]+\.[a-z]+/[^/]+/)?`)

// of returns the zone of a property, or nil if it names none.
func (z zones) of(p *ical.IANAProperty) (*time.Location, error) {
	id := strings.TrimSpace(parameter(p, "TZID"))
	if id == "" || z[id] != nil {
		return z[id], nil
	}
	name := vendorPrefix.ReplaceAllString(id, "")
	if zone := ical.WindowsTimezoneToIANA(name); zone != nil {
		name = zone.String()
	} else if id == "tzone://Microsoft/Utc" {
		name = "UTC"
	}
	zone, err := window.Zone(name)
	if err != nil {
		return nil, fmt.Errorf("TZID of %s: %w", p.IANAToken, err)
	}
	z[id] = zone
	return zone, nil
}

// moment reads text, which is the value of a property or an item of it.
func (z zones) moment(p *ical.IANAProperty, text string) (moment, error) {
	zone, err := z.of(p)
	if err != nil {
		return moment{}, err
	}
	m, err := parseMoment(text, zone)
	if err != nil {
		return moment{}, fmt.Errorf("%s: %w", p.IANAToken, err)
	}
	return m, nil
}

var durationPattern = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(\d+D)?(?:T((?:\d+[HMS])+))?$`)

func parseDuration(text string) (window.Duration, error) {
	if m := durationPattern.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		weeks, err1 := window.ParseDuration("0" + m[1] + "d")
		length, err2 := window.ParseDuration("0" + m[2] + m[3])
		if err1 == nil && err2 == nil {
			length.Days += 7 * weeks.Days
			return length, nil
		}
	}
	return window.Duration{}, fmt.Errorf("%.40q is not a duration; write one such as P1D or PT1H30M", text)
}
