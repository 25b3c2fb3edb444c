package calendar

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

type spec = v1alpha1.CalendarSpec

var now = newYear(2027)

func newYear(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }

func mustCompile(t testing.TB, s spec) *Calendar {
	t.Helper()
	c, problems := Compile(&s, now)
	if c == nil {
		t.Fatal(problems.Err())
	}
	return c
}

func mustZone(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := window.Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// daysOf lists the first day of each entry in a year.
func daysOf(c *Calendar, year int) string {
	var days []string
	for _, e := range c.Entries(time.UTC, newYear(year), newYear(year+1)) {
		days = append(days, e.Start.Format("01-02"))
	}
	return strings.Join(days, " ")
}

// checkWindow checks that the window is the union of the entries.
func checkWindow(t testing.TB, c *Calendar, zone *time.Location, from, until time.Time) {
	t.Helper()
	var intervals []window.Interval
	for _, e := range c.Entries(zone, from, until) {
		intervals = append(intervals, e.Interval)
	}
	got, want := c.In(zone).Intervals(from, until), window.Fixed(intervals).Intervals(from, until)
	if !slices.Equal(got, want) {
		t.Errorf("the window is %v, but the entries are %v", got, want)
	}
}

func TestDaysAreReadInTheAskersZone(t *testing.T) {
	c := mustCompile(t, spec{Dates: []string{"12-31..01-01", "2027-09-05"}})
	got := c.In(mustZone(t, "America/Santiago")).Intervals(newYear(2027), newYear(2028))
	at := func(month time.Month, day, hour int) time.Time {
		return time.Date(2027, month, day, hour, 0, 0, 0, time.UTC)
	}
	want := []window.Interval{
		{Start: at(1, 1, 0), End: at(1, 2, 3)},
		{Start: at(9, 5, 4), End: at(9, 6, 3)}, // this day has no midnight
		{Start: at(12, 31, 3), End: at(12, 32, 0)},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUpcoming(t *testing.T) {
	c := mustCompile(t, spec{
		Dates: []string{"2026-12-31..2027-01-02", "2026-05-05", "2060-01-01"},
		ICS: file("SUMMARY:Sale|DTSTART;TZID=Europe/Berlin:20270301T090000|DURATION:PT1H", "SUMMARY:Drill|DTSTART:20270302T090000|DURATION:PT1H",
			"SUMMARY:Leap|DTSTART;VALUE=DATE:20240229|RRULE:FREQ=YEARLY;COUNT=2"),
	})
	want := []v1alpha1.CalendarDate{
		{Date: "2026-12-31..2027-01-02"}, {Date: "2027-03-01T08:00:00Z", Name: "Sale"}, {Date: "2027-03-02T09:00", Name: "Drill"},
		{Date: "2028-02-29", Name: "Leap"}, {Date: "2060-01-01"},
	}
	for _, n := range []int{0, 2, 5, 9} {
		if got := c.Upcoming(now, n); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Errorf("Upcoming(%d) = %v", n, got)
		}
	}
}

func TestWarnings(t *testing.T) {
	for date, want := range map[string]string{
		"2026-12-31": "no future date", "2027-01-01": "runs out after 2027-01-01", "2027-02-20..2027-03-01": "runs out after 2027-03-01",
		"2027-03-02": "", "2090-01-01": "", "02-29": "",
	} {
		c, problems := Compile(&spec{Dates: []string{date}}, now)
		if got := strings.Join(problems.Warnings(), ""); c == nil || !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %v, want %q", date, problems, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		spec        spec
		field, want string
	}{
		{spec{}, "spec", "give dates"},
		{spec{Dates: []string{"2027-02-30"}}, "spec.dates[0]", "no such day"},
		{spec{Holidays: []string{"US", "Germany"}}, "spec.holidays[1]", "such as DE,"},
		{spec{Holidays: []string{"DE-XX"}}, "spec.holidays[0]", "DE-BY"},
		{spec{Holidays: []string{"../US"}}, "spec.holidays[0]", "such as DE,"},
		{spec{WorkingDays: []string{"US-XX"}}, "spec.workingDays[0]", "write US, US-AK,"},
		{spec{Holidays: []string{"UK"}}, "spec.holidays[0]", "write GB,"},
		{spec{Holidays: slices.Repeat([]string{"US"}, 65)}, "spec.holidays", "at most 64"},
		{spec{Holidays: []string{"US"}, Exclude: []string{" "}}, "spec.exclude[0]", "is empty"},
		{spec{Holidays: []string{"US"}, Include: []string{strings.Repeat("x", 257)}}, "spec.include[0]", "at most 256"},
	} {
		got, problems := Compile(&c.spec, now)
		if got != nil || len(problems) != 1 || problems[0].Field != c.field || !strings.Contains(problems[0].Message, c.want) {
			t.Errorf("got %v, want %s: %s", problems, c.field, c.want)
		}
	}
}

func BenchmarkIntervals(b *testing.B) {
	w := mustCompile(b, spec{Holidays: []string{"DE-BY"}}).In(mustZone(b, "Europe/Berlin"))
	for name, days := range map[string]int{"week": 7, "year": 365} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				w.Intervals(now, now.AddDate(0, 0, days))
			}
		})
	}
}
