package holidays

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
)

// Region is a country or a subdivision. Its days are midnights in UTC.
type Region struct {
	Code string
	// Nothing is known outside these years.
	FirstYear, LastYear int
	// LastCompleteYear is earlier where the dates of some holidays run out first.
	LastCompleteYear int

	Holidays        []Holiday
	Weekend         []time.Weekday
	WeekendWorkdays []string
}

// Holiday is a day off, in every year that has it.
type Holiday struct {
	// Names start with the one to show: "Good Friday / Karfreitag", with "observed" or "estimated" where that applies.
	Names   []string
	Regions []string
	Dates   []string
}

// In returns the holiday's days in a year.
func (h Holiday) In(year int) (days []time.Time) {
	prefix := strconv.Itoa(year) + "-"
	for _, date := range h.Dates {
		if strings.HasPrefix(date, prefix) {
			days = append(days, lo.Must(time.Parse(time.DateOnly, date)))
		}
	}
	return days
}

// WorkingDays returns the days of a year that are neither a holiday nor the weekend, and the weekend days that are worked.
func (r *Region) WorkingDays(year int) (days []time.Time) {
	if year < r.FirstYear || year > r.LastYear {
		return nil
	}
	off := lo.FlatMap(r.Holidays, func(h Holiday, _ int) []time.Time { return h.In(year) })
	for day := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
		weekend := slices.Contains(r.Weekend, day.Weekday())
		if weekend && slices.Contains(r.WeekendWorkdays, day.Format(time.DateOnly)) || !weekend && !slices.ContainsFunc(off, day.Equal) {
			days = append(days, day)
		}
	}
	return days
}
