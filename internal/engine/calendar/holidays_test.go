package calendar

import (
	"strings"
	"sync"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/engine/problem"
)

func TestHolidays(t *testing.T) {
	for _, c := range []struct {
		spec spec
		want string
	}{
		// New Year's Day 2028 is a Saturday, and is taken on the Friday.
		{spec{Holidays: []string{"US"}}, "01-01 01-18 02-15 05-31 06-18 06-19 07-04 07-05 09-06 10-11 11-11 11-25 12-24 12-25 12-31"},
		{spec{Holidays: []string{"de_by ", "DE"}}, "01-01 01-06 03-26 03-29 05-01 05-06 05-17 05-27 10-03 11-01 12-25 12-26"},
		{spec{Holidays: []string{"GB-SCT"}}, "01-01 01-02 01-04 03-26 05-03 05-31 08-02 11-30 12-25 12-26 12-27 12-28"},
		{spec{Holidays: []string{"NZ-South Canterbury"}, Include: []string{"anniversary"}}, "09-27"},
		{spec{Holidays: []string{"SE"}, Include: []string{"sunday"}}, "03-28 05-16"},
		{spec{Holidays: []string{"SA"}, Include: []string{"Fitr"}, Exclude: []string{"estimated"}}, ""},
		{spec{Holidays: []string{"US"}, Include: []string{"YEAR’S", "christmas"}, Exclude: []string{"mas  day"}, Dates: []string{"03-03"}}, "01-01 03-03 12-31"},
		// A name may be English, the country's own, or one that stored Calendars use.
		{spec{Holidays: []string{"DE-BY"}, Include: []string{"Epiphany", "Fronleichnam", "Tag der Arbeit"}}, "01-06 05-01 05-27"},
		{spec{Holidays: []string{"US"}, Include: []string{"Presidents"}}, "02-15"},
		// Independence Day and the Prophet's birthday share a day, and each keeps its own names.
		{spec{Holidays: []string{"IN"}, Include: []string{"Independence", "Prophet"}, Exclude: []string{"Milad"}}, "08-15"},
	} {
		if got := daysOf(mustCompile(t, c.spec), 2027); got != c.want {
			t.Errorf("%v:\ngot  %s\nwant %s", c.spec, got, c.want)
		}
	}
}

func TestWorkingDays(t *testing.T) {
	for _, c := range []struct {
		spec spec
		year int
		want string
	}{
		// The Spring Festival is nine days off, between two Saturdays that are worked.
		{spec{WorkingDays: []string{"CN"}}, 2026, "02-12 02-13 02-14 02-24 02-25 02-26 02-27 02-28 03-02"},
		{spec{WorkingDays: []string{"IL"}}, 2027, "01-06 01-07 01-10 01-11"},
		{spec{WorkingDays: []string{"US"}}, 2027, "10-08 10-12"},
		{spec{WorkingDays: []string{"US"}, Exclude: []string{"Columbus"}, Dates: []string{"2027-10-09"}}, 2027, "10-08 10-09 10-11 10-12"},
	} {
		if got := daysOf(mustCompile(t, c.spec), c.year); !strings.Contains(got, c.want) {
			t.Errorf("%v lacks %s: %s", c.spec, c.want, got)
		}
	}
}

func TestANameThatNoHolidayHas(t *testing.T) {
	_, problems := Compile(&spec{Holidays: []string{"US"}, Include: []string{"Day", "Labor"}, Exclude: []string{"Columbus", "Easter"}}, now)
	if len(problems) != 1 || !problems[0].Warning || problems[0].Field != "spec.exclude[1]" {
		t.Error(problems)
	}
}

func TestPastTheTablesLastYear(t *testing.T) {
	s := spec{Holidays: []string{"US"}, Dates: []string{"12-24"}}
	c := mustCompile(t, s)
	for at, want := range map[time.Time]string{
		c.Expiry().AddDate(-1, 0, -1): "",
		c.Expiry().AddDate(-1, 0, 0):  "known only until 2050-12-31",
		c.Expiry().Add(-time.Second):  "known only until 2050-12-31",
		c.Expiry():                    "known only for the years to 2050",
	} {
		again, problems := Compile(&s, at)
		known := at.Before(c.Expiry())
		if (again != nil) != known || c.KnownAt(at) != known || c.Problems(at).Refused() == known || c.CheckRange(now, at.Add(1)).Refused() == known {
			t.Errorf("at %s it should be known: %t", at, known)
		}
		if (len(problems) == 0) != (want == "") || want != "" && !strings.Contains(problems[0].Message, want) {
			t.Errorf("at %s: got %v, want %q", at, problems, want)
		}
	}
	if !c.CheckRange(newYear(2024), now).Refused() || !mustCompile(t, spec{Dates: s.Dates}).KnownAt(newYear(2300)) {
		t.Error("only a Calendar with holidays has years that are unknown")
	}
}

func TestHolidaysThatRunOutFirstAreWarnedOf(t *testing.T) {
	c := mustCompile(t, spec{Holidays: []string{"IN"}})
	if quiet := append(c.Problems(newYear(2034)), c.CheckRange(now, newYear(2035))...); len(quiet) > 0 {
		t.Error(quiet)
	}
	for _, problems := range []problem.List{c.Problems(newYear(2035)), c.CheckRange(now, newYear(2037))} {
		if problems.Refused() || !strings.Contains(strings.Join(problems.Warnings(), ""), "some holidays of IN are known only for the years to 2035") {
			t.Errorf("got %v", problems)
		}
	}
}

func TestManyYearsAtOnce(t *testing.T) {
	var group sync.WaitGroup
	c, zone := mustCompile(t, spec{Holidays: []string{"KR", "MX"}, WorkingDays: []string{"CN"}}), mustZone(t, "Asia/Seoul")
	for year := range 2 * cachedYears {
		group.Go(func() { checkWindow(t, c, zone, newYear(2000+year), newYear(2001+year)) })
	}
	group.Wait()
}
