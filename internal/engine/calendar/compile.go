package calendar

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

// These repeat the CRD's schema, since files are validated with no API server.
const (
	maxRegions      = 64
	maxRegionLength = 32
	maxFilters      = 100
	maxNameLength   = 256
	maxICSBytes     = 512 << 10
)

// Compile checks a Calendar's spec and prepares it for use. The Calendar is nil if it is refused.
func Compile(spec *v1alpha1.CalendarSpec, now time.Time) (*Calendar, problem.List) {
	path := field.NewPath("spec")
	var b builder
	if spec.Dates == nil && spec.Holidays == nil && spec.WorkingDays == nil && spec.ICS == "" {
		b.problems.Refuse(path, `give dates, holidays, workingDays or ics, such as holidays: ["DE-BY"]`)
	}
	b.include = readNameParts(spec.Include, path.Child("include"), &b.problems)
	b.exclude = readNameParts(spec.Exclude, path.Child("exclude"), &b.problems)
	b.addDates(spec.Dates, path.Child("dates"))
	b.addRegions(spec.Holidays, path.Child("holidays"), daysOff)
	b.addRegions(spec.WorkingDays, path.Child("workingDays"), workingDays)
	if spec.ICS != "" {
		if err := b.addICS(spec.ICS); err != nil {
			b.problems.Refuse(path.Child("ics"), "%v", err)
		}
	}
	if b.problems.Refused() {
		return nil, b.problems
	}
	c := &Calendar{
		oneOff: newOccurrenceSet(b.oneOff), series: b.series, longest: b.longest, hasZones: b.hasZones, table: b.table,
		density: 2 + 2*b.perYear/365 + len(b.series)/50,
		years:   map[int]func() *occurrenceSet{},
	}
	if len(b.table) > 0 { // a feed may have an event of that name in another year, but the table has all its names
		c.unmatched = b.unmatched(b.table[0].code)
	}
	if b.problems = append(b.problems, c.Problems(now)...); b.problems.Refused() {
		return nil, b.problems
	}
	return c, b.problems
}

// builder gathers the occurrences of a spec's dates, holidays and ics.
type builder struct {
	filter
	problems problem.List

	oneOff   []occurrence
	series   []series
	longest  time.Duration
	hasZones bool
	table    []tableYears
	perYear  int // about how many occurrences the recurrence rules have in a year
	work     workCounter
}

func (b *builder) addSeries(s series, length time.Duration) {
	b.series, b.longest = append(b.series, s), max(b.longest, length)
}

func (b *builder) addDates(texts []string, path *field.Path) {
	ranges, problems := window.ParseDates(texts, path)
	b.problems = append(b.problems, problems...)
	for _, r := range ranges {
		days := func(year int) []occurrence { return []occurrence{wholeDays("", r.WallInterval(year))} }
		if r.Yearly() {
			b.addSeries(days, longestRecurring)
		} else {
			b.oneOff = append(b.oneOff, days(0)...)
		}
	}
}
