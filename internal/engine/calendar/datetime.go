package calendar

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"tidetable.dev/tidetable/internal/engine/window"
)

// dateTime is an iCalendar DATE or DATE-TIME, as written. The library's own parser will not do: it reads one
// without a zone in the process's zone, and resolves the others with time.Date.
type dateTime struct {
	wall   time.Time
	zone   *time.Location // nil if it floats
	isDate bool
}

// wallClock is what the clock shows at t in its zone, written as a UTC time.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func midnight(wall time.Time) time.Time { return wall.Truncate(day) }

// firstYear allows the years 1601 and 1604, by which Outlook and Apple mean "no year".
const firstYear = 1600

func parseDateTime(text string, zone *time.Location) (dateTime, error) {
	digits, isUTC := strings.CutSuffix(strings.TrimSpace(text), "Z")
	dt, layout := dateTime{zone: zone}, "20060102T150405"
	if !strings.Contains(digits, "T") {
		dt, layout = dateTime{isDate: true}, "20060102"
	} else if isUTC {
		dt.zone = time.UTC
	}
	wall, err := time.Parse(layout, digits)
	if err != nil || wall.Year() < firstYear {
		return dateTime{}, fmt.Errorf("%.40q is not a date or time that exists; write 20271126 or 20271126T090000", text)
	}
	dt.wall = wall.Truncate(time.Second)
	return dt, nil
}

// resolved is the instant, or the wall-clock time if it has no zone.
func (dt dateTime) resolved() time.Time {
	if dt.zone == nil {
		return dt.wall
	}
	return window.Resolve(dt.wall, dt.zone)
}

// inTermsOf converts to the zone of an event's start, and to a date or a time as the start is one.
func (dt dateTime) inTermsOf(start dateTime) dateTime {
	switch {
	case start.isDate && dt.zone == time.UTC:
		// Exchange and Apple give a day as the UTC time of its first or its last second in some zone.
		if dt.wall.Second() == 59 {
			dt.wall = dt.wall.Add(time.Second - day)
		}
		dt.wall = midnight(dt.wall.Add(day/2 - time.Second))
	case start.isDate:
		dt.wall = midnight(dt.wall)
	case dt.isDate:
		dt.wall = dt.wall.Add(start.wall.Sub(midnight(start.wall)))
	case start.zone != nil && dt.zone != nil && dt.zone != start.zone:
		dt.wall = wallClock(dt.resolved().In(start.zone))
	}
	return dateTime{dt.wall, start.zone, start.isDate}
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
