package calendar

import (
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/holidays"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

// tableYears are the years for which a code's days are known.
type tableYears struct {
	code                      string
	path                      *field.Path
	first, lastComplete, last int
}

func (y tableYears) start() time.Time {
	return time.Date(y.first, time.January, 1, 0, 0, 0, 0, time.UTC)
}

// expiry is before the next year has begun in any zone.
func (y tableYears) expiry() time.Time {
	return time.Date(y.last, time.December, 31, 0, 0, 0, 0, time.UTC)
}

// Expiry is when the table of holidays runs out for the Calendar, which is unknown from then on. It is zero if the Calendar needs no table.
func (c *Calendar) Expiry() time.Time {
	return lo.Earliest(lo.Map(c.table, func(y tableYears, _ int) time.Time { return y.expiry() })...)
}

// KnownAt reports whether there is a Calendar, and it has not expired.
func (c *Calendar) KnownAt(now time.Time) bool {
	return c != nil && (len(c.table) == 0 || now.Before(c.Expiry()))
}

// CheckRange refuses a range in which the Calendar's days are not known, and warns of one in which some are missing.
func (c *Calendar) CheckRange(from, until time.Time) (problems problem.List) {
	for _, y := range c.table {
		if from.Before(y.start().Add(-day)) || until.After(y.expiry()) { // the first year begins a day earlier in some zones
			problems.Refuse(nil, "the holidays of %s are known only from %s until %s", y.code, y.start().Format(time.DateOnly), y.expiry().Format(time.DateOnly))
		} else {
			y.warnIfIncomplete(nil, until, &problems)
		}
	}
	return problems
}

func (y tableYears) warnIfIncomplete(path *field.Path, at time.Time, problems *problem.List) {
	if at.UTC().Year() > y.lastComplete {
		problems.Warn(path, "some holidays of %s are known only for the years to %d; add the later ones under dates", y.code, y.lastComplete)
	}
}

// addRegions adds a series for each code, from those of its holidays that the filter keeps.
func (b *builder) addRegions(codes []string, path *field.Path, days func(*holidays.Region, int) []occurrence) {
	if !window.CheckListLimits(codes, maxRegions, maxRegionLength, path, &b.problems) {
		return
	}
	for i, code := range codes {
		r, err := holidays.Find(code)
		if err != nil {
			b.problems.Refuse(path.Index(i), "%v", err)
			continue
		}
		r.Holidays = slices.DeleteFunc(r.Holidays, func(h holidays.Holiday) bool { return !b.keeps(h.Names...) })
		b.table = append(b.table, tableYears{r.Code, path.Index(i), r.FirstYear, r.LastCompleteYear, r.LastYear})
		b.addSeries(func(year int) []occurrence { return days(r, year) }, day)
	}
}

func daysOff(r *holidays.Region, year int) []occurrence {
	return lo.FlatMap(r.Holidays, func(h holidays.Holiday, _ int) []occurrence { return eachDay(h.Names[0], h.In(year)) })
}

func workingDays(r *holidays.Region, year int) []occurrence {
	return eachDay("a working day in "+r.Code, r.WorkingDays(year))
}

func eachDay(name string, days []time.Time) []occurrence {
	return lo.Map(days, func(start time.Time, _ int) occurrence {
		return wholeDays(name, window.Interval{Start: start, End: start.Add(day)})
	})
}
