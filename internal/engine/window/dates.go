package window

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// DateRange is a run of whole days, on one occasion or every year.
type DateRange struct{ first, last date }

type date struct {
	year       int16 // 0 is every year
	month, day int8
}

func (d date) before(other date) bool {
	return cmp.Or(cmp.Compare(d.year, other.year), cmp.Compare(d.month, other.month), cmp.Compare(d.day, other.day)) < 0
}

// midnight is the start of the day so many days after d. In a common year, 29 February starts and ends on 1 March.
func (d date) midnight(year, daysLater int) time.Time {
	nextMonth := time.Date(year, time.Month(d.month)+1, 1, 0, 0, 0, 0, time.UTC)
	return Earlier(time.Date(year, time.Month(d.month), int(d.day)+daysLater, 0, 0, 0, 0, time.UTC), nextMonth)
}

// Yearly reports whether the range comes back every year.
func (r DateRange) Yearly() bool { return r.first.year == 0 }

// WallInterval returns the range in wall-clock time. A yearly one starts in the given year, and may be empty.
func (r DateRange) WallInterval(year int) Interval {
	firstYear, lastYear := int(r.first.year), int(r.last.year)
	if r.Yearly() {
		firstYear, lastYear = year, year
		if r.last.before(r.first) {
			lastYear++
		}
	}
	return Interval{r.first.midnight(firstYear, 0), r.last.midnight(lastYear, 1)}
}

// ParseDates reads the `dates` of a window or a Calendar.
func ParseDates(texts []string, path *field.Path) ([]DateRange, problem.List) {
	var problems problem.List
	if !CheckListLimits(texts, maxDates, maxDateLength, path, &problems) {
		return nil, problems
	}
	ranges := make([]DateRange, 0, len(texts))
	for i, text := range texts {
		r, err := parseDateRange(text)
		if err != nil {
			problems.Refuse(path.Index(i), "%v", err)
			continue
		}
		ranges = append(ranges, r)
	}
	return ranges, problems
}

// rangeDots accepts what a word processor turns ".." into.
var rangeDots = strings.NewReplacer("…", "..", "...", "..", " - ", "..")

func parseDateRange(text string) (DateRange, error) {
	from, to, isRange := strings.Cut(rangeDots.Replace(normalize(text)), "..")
	if !isRange {
		to = from
	}
	first, err1 := parseDate(strings.TrimSpace(from))
	last, err2 := parseDate(strings.TrimSpace(to))
	switch err := cmp.Or(err1, err2); {
	case err != nil:
		return DateRange{}, err
	case (first.year == 0) != (last.year == 0):
		return DateRange{}, fmt.Errorf(`%q has a year at one end only; write "2027-12-24..2027-12-26", or "12-24..12-26" for every year`, text)
	case first.year != 0 && last.before(first):
		return DateRange{}, fmt.Errorf(`%q ends before it starts; put the earlier date first, as in "2027-12-31..2028-01-02"`, text)
	}
	return DateRange{first, last}, nil
}

// datePattern allows the midnight that kustomize adds to an unquoted date.
var datePattern = regexp.MustCompile(`^(?:([1-9]\d{3})-)?(\d\d?)-(\d\d?)(?:t00:00:00z)?$`)

func parseDate(text string) (date, error) {
	const leapYear = 2000
	m := datePattern.FindStringSubmatch(text)
	if m == nil {
		return date{}, fmt.Errorf(`%q is not a date; write "2027-11-26", "2027-12-24..2027-12-26", or "12-25" for every year`, text)
	}
	year, month, dayOfMonth := atoi(m[1]), atoi(m[2]), atoi(m[3])
	if t := time.Date(cmp.Or(year, leapYear), time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC); int(t.Month()) != month {
		return date{}, fmt.Errorf(`there is no such day as %q; the month comes before the day, as in "2027-11-26" or "11-26"`, text)
	}
	return date{int16(year), int8(month), int8(dayOfMonth)}, nil
}

// dates is a wall-clock window of whole days.
type dates []DateRange

func (d dates) Density() int { return 2 + len(d)/100 }

func (d dates) Intervals(from, until time.Time) []Interval {
	var found []Interval
	for _, r := range d {
		first, last := from.UTC().Year()-1, until.UTC().Year()
		if !r.Yearly() {
			first = last
		}
		for year := first; year <= last; year++ {
			if in := r.WallInterval(year); in.End.After(from) && in.Start.Before(until) {
				found = append(found, in)
			}
		}
	}
	return fixed(merge(found)).Intervals(from, until)
}
