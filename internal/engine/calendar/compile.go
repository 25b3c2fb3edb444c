package calendar

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

// These repeat the CRD's schema, since files are validated with no API server.
const (
	maxRegions      = 64
	maxRegionLength = 16
	maxFilters      = 100
	maxNameLength   = 256
	maxICSBytes     = 512 << 10
)

// Compile checks a Calendar's spec and prepares it for use. The Calendar is nil if it is refused.
func Compile(spec *v1alpha1.CalendarSpec, now time.Time) (*Calendar, problem.List) {
	path := field.NewPath("spec")
	var b builder
	if spec.Dates == nil && spec.Holidays == nil && spec.ICS == "" {
		b.problems.Refuse(path, `give dates, holidays or ics, such as holidays: ["DE-BY"]`)
	}
	b.include, b.exclude = b.nameParts(spec.Include, path.Child("include")), b.nameParts(spec.Exclude, path.Child("exclude"))
	b.addDates(spec.Dates, path.Child("dates"))
	b.addHolidays(spec.Holidays, path.Child("holidays"))
	if spec.ICS != "" {
		if err := b.addICS(spec.ICS); err != nil {
			b.problems.Refuse(path.Child("ics"), "%v", err)
		}
	}
	if b.problems.Refused() {
		return nil, b.problems
	}
	c := &Calendar{
		oneOff: newOccurrenceSet(b.oneOff), series: b.series, longest: b.longest, hasZones: b.hasZones,
		density: 2 + 2*b.perYear/365 + len(b.series)/50,
		years:   map[int]func() *occurrenceSet{},
	}
	return c, append(b.problems, c.Warnings(now)...)
}

// builder gathers the occurrences of a spec's dates, holidays and ics.
type builder struct {
	filter
	problems problem.List

	oneOff   []occurrence
	series   []series
	longest  time.Duration
	hasZones bool
	perYear  int // about how many occurrences the recurrence rules have in a year
	work     workCounter
}

var apostrophes = strings.NewReplacer("’", "'")

// normalize lets names match whatever their case, spaces and apostrophes.
func normalize(name string) string {
	return apostrophes.Replace(strings.ToLower(strings.Join(strings.Fields(name), " ")))
}

// nameParts reads include or exclude.
func (b *builder) nameParts(texts []string, path *field.Path) []string {
	if !window.CheckListLimits(texts, maxFilters, maxNameLength, path, &b.problems) {
		return nil
	}
	parts := make([]string, len(texts))
	for i, text := range texts {
		parts[i] = normalize(text)
		if parts[i] == "" {
			b.problems.Refuse(path.Index(i), `is empty, which every name contains; write part of a name, such as "Christmas"`)
		}
	}
	return parts
}

// filter chooses holidays and events by parts of their names.
type filter struct{ include, exclude []string }

func (f filter) keeps(name string) bool {
	name = normalize(name)
	inName := func(part string) bool { return strings.Contains(name, part) }
	included := len(f.include) == 0 || slices.ContainsFunc(f.include, inName)
	return included && !slices.ContainsFunc(f.exclude, inName)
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

func (b *builder) addHolidays(codes []string, path *field.Path) {
	if !window.CheckListLimits(codes, maxRegions, maxRegionLength, path, &b.problems) {
		return
	}
	for i, code := range codes {
		if holidays, err := holidaysOf(code, b.keeps); err != nil {
			b.problems.Refuse(path.Index(i), "%v", err)
		} else {
			b.addSeries(holidays, day)
		}
	}
}
