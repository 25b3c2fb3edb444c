package calendar

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/holidays"
	"tidetable.dev/tidetable/internal/engine/window"
)

// tableYears are the years for which a code's days are known.
type tableYears struct {
	code        string
	path        *field.Path
	first, last int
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

// Covers says why the Calendar's days are not known throughout [from, until), or is nil.
func (c *Calendar) Covers(from, until time.Time) error {
	for _, y := range c.table {
		if from.Before(y.start().Add(-day)) || until.After(y.expiry()) { // the first year begins a day earlier in some zones
			return fmt.Errorf("the holidays of %s are known only from %s until %s", y.code, y.start().Format(time.DateOnly), y.expiry().Format(time.DateOnly))
		}
	}
	return nil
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
		b.table = append(b.table, tableYears{r.Code, path.Index(i), r.FirstYear, r.LastYear})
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
