package calendar

import (
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	// warnBefore is how long before its last date a Calendar warns.
	warnBefore = 60 * day
	// lookAheadYears is longer than the longest gap between leap days.
	lookAheadYears = 9
)

var afterAllDates = time.Date(20000, time.January, 1, 0, 0, 0, 0, time.UTC)

// nextEntries returns at least n entries that end after now, if there are so many. Days are read in UTC.
func (c *Calendar) nextEntries(now time.Time, n int) []Entry {
	if entries := c.Entries(time.UTC, now, now.AddDate(1, 0, 0)); len(entries) >= n {
		return entries
	}
	return entriesOf(c.sets(now, now.AddDate(lookAheadYears, 0, 0)), time.UTC, now, afterAllDates)
}

// Upcoming returns the next n entries, starting with those under way. Times are shown in UTC, or as written if they have no zone.
func (c *Calendar) Upcoming(now time.Time, n int) []v1alpha1.CalendarDate {
	var dates []v1alpha1.CalendarDate
	entries := c.nextEntries(now, n)
	for _, e := range entries[:min(n, len(entries))] {
		dates = append(dates, v1alpha1.CalendarDate{Date: e.label(), Name: e.Name})
	}
	return dates
}

func (e Entry) label() string {
	first, last := e.Start.Format(time.DateOnly), e.End.Add(-day).Format(time.DateOnly)
	switch {
	case e.AllDay && first == last:
		return first
	case e.AllDay:
		return first + ".." + last
	case e.Floating:
		return e.Start.Format("2006-01-02T15:04")
	}
	return e.Start.Format(time.RFC3339)
}

// Problems refuses a Calendar that has expired, and warns of one that has run out or soon will.
func (c *Calendar) Problems(now time.Time) problem.List {
	const advice = "upgrade Tidetable, or list the days under dates or ics instead"
	var problems problem.List
	for _, y := range c.table {
		if !now.Before(y.expiry()) {
			problems.Refuse(y.path, "the holidays of %s are known only for the years to %d; %s", y.code, y.last, advice)
		} else if !now.AddDate(1, 0, 0).Before(y.expiry()) {
			problems.Warn(y.path, "the holidays of %s are known only until %s, and from then on the targets stay as they are; %s",
				y.code, y.expiry().Format(time.DateOnly), advice)
		} else {
			y.warnIfIncomplete(y.path, now.AddDate(1, 0, 0), &problems)
		}
	}
	if len(problems) == 0 {
		problems = c.runsOut(now)
	}
	return append(problems, c.unmatched...)
}

func (c *Calendar) runsOut(now time.Time) problem.List {
	const advice = `add dates, such as "12-25" for every year, or a newer ics`
	var problems problem.List
	if len(c.nextEntries(now.Add(warnBefore), 1)) > 0 {
		return nil
	}
	var end time.Time
	for _, e := range c.Entries(time.UTC, now, now.Add(warnBefore)) {
		end = lo.Latest(end, e.End)
	}
	if end.IsZero() {
		problems.Warn(field.NewPath("spec"), "the Calendar has no future date; %s, and check include and exclude", advice)
	} else {
		problems.Warn(field.NewPath("spec"), "the Calendar runs out after %s; %s", end.Add(-time.Second).Format(time.DateOnly), advice)
	}
	return problems
}
