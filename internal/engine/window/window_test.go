package window

import (
	"slices"
	"testing"
	"time"
)

func TestIntervals(t *testing.T) {
	const newYork = "America/New_York"
	for _, c := range []struct {
		name, zone, from, until string
		whens                   []string
		want                    string // of the first, in UTC
	}{
		{"empty is always", "", "2027-03-01", "2027-03-02", []string{``}, "03-01T00:00/03-02T00:00"},
		{"a night belongs to its first day", "", "2027-03-05", "2027-03-09", []string{`during: Fri 22:00-06:00`}, "03-05T22:00/03-06T06:00"},
		{"two ranges a day", "", "2027-03-01", "2027-03-03", []string{`during: "Mon 13:00-17:00, 09:00-12:00"`}, "03-01T09:00/03-01T12:00 03-01T13:00/03-01T17:00"},
		{"a span of nearly a week", "", "2027-03-01", "2027-03-08", []string{`during: Fri 18:00-Fri 08:00`}, "03-01T00:00/03-05T08:00 03-05T18:00/03-08T00:00"},
		{"a span of the whole week", "", "2027-03-01", "2027-03-20", []string{`during: Mon 00:00-Sun 24:00`}, "03-01T00:00/03-20T00:00"},
		{"inside the skipped hour", newYork, "2027-03-14", "2027-03-15", []string{`during: 02:15-02:45`}, ""},
		{"a pair inside the skipped hour", newYork, "2027-03-14", "2027-03-15", []string{`start: 15 2 * * *, end: 45 2 * * *`}, ""},
		{"a repeated time happens once", newYork, "2027-11-07", "2027-11-08", []string{`cron: 30 1 * * *, duration: 10m`}, "11-07T05:30/11-07T05:40"},
		{"an hourly one twice", newYork, "2027-11-07T05:00", "2027-11-07T07:00", []string{`cron: 30 0-23 * * *, duration: 10m`}, "11-07T05:30/11-07T05:40 11-07T06:30/11-07T06:40"},
		{"a day is a calendar day", newYork, "2027-03-13", "2027-03-16", []string{`cron: 0 0 * * sun, duration: 1d`}, "03-14T05:00/03-15T04:00"},
		{"hours are elapsed", newYork, "2027-03-13", "2027-03-16", []string{`cron: 0 0 * * sun, duration: 24h`}, "03-14T05:00/03-15T05:00"},
		{"a long duration from last year", "", "2027-03-01", "2027-12-01", []string{`cron: "* * 1 6 *", duration: 300d`}, "03-01T00:00/03-28T23:59 06-01T00:00/12-01T00:00"},
		{"dates over New Year", "", "2027-01-01", "2028-01-01", []string{`dates: [12-31..01-02]`}, "01-01T00:00/01-03T00:00 12-31T00:00/01-01T00:00"},
		{"29 February in leap years only", "", "2027-01-01", "2029-01-01", []string{`dates: [02-29]`}, "02-29T00:00/03-01T00:00"},
		{"up to 29 February in a common year", "", "2027-01-01", "2028-01-01", []string{`dates: [02-27..02-29]`}, "02-27T00:00/03-01T00:00"},
		{"invert comes before the clip", "", "2027-03-01", "2027-03-09", []string{`during: Mon-Fri, invert: true, until: "2027-03-07"`}, "03-06T00:00/03-07T00:00"},
		{"except takes the window's zone", newYork, "2027-03-01", "2027-03-02", []string{`timeZone: Asia/Kolkata, except: [{during: 09:00-10:00}]`}, "03-01T00:00/03-01T03:30 03-01T04:30/03-02T00:00"},
		{"or its own", newYork, "2027-03-01", "2027-03-02", []string{`except: [{during: 09:00-24:00, timeZone: UTC}]`}, "03-01T00:00/03-01T09:00"},
		{"a missing Calendar is empty", "", "2027-03-01", "2027-03-02", []string{`calendar: absent`}, ""},
		{"an end in the far future", newYork, "2027-03-01", "2027-03-02", []string{`until: "9999-12-31"`}, "03-01T00:00/03-02T00:00"},
		{"tied rules both hold", "", "2027-03-01", "2027-03-02", []string{`at: 0 8 * * *`, `at: 0 8 * * mon`, `at: 0 20 * * *`}, "03-01T08:00/03-01T20:00"},
		{"a firing long ago counts", "", "2027-03-01", "2027-03-02", []string{`at: 0 8 * * *, dates: ["2001-05-05"]`, `at: 0 9 * * *, dates: ["2001-05-04"]`}, "03-01T00:00/03-02T00:00"},
		{"and so does another rule's", "", "2027-03-01", "2027-03-02", []string{`at: 0 8 * * *, dates: ["2001-05-05"]`, `at: 0 9 29 2 *`}, ""},
		{"after until nothing comes back", "", "2027-03-01", "2027-03-03", []string{`at: 0 8 * * mon`, `at: 0 9 * * *, until: "2027-03-01T12:00"`}, "03-01T08:00/03-01T09:00"},
		{"at rules in two zones", "", "2027-03-01", "2027-03-02", []string{`at: 0 8 * * *`, `at: 0 8 * * *, timeZone: America/New_York`}, "03-01T08:00/03-01T13:00"},
		{"skipped firings keep their order", newYork, "2027-03-14", "2027-03-15", []string{`at: 15 2 * * *`, `at: 45 2 * * *`}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, from, until := first(t, c.zone, c.whens...), utc(t, c.from), utc(t, c.until)
			if got := show(w.Intervals(from, until)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			checkContract(t, w, from, from.Add(until.Sub(from)/3), until)
		})
	}
}

func TestSpellingsMeanTheSame(t *testing.T) {
	for clean, spellings := range map[string][]string{
		`during: Mon-Fri 09:00-17:00`: {
			`during: "monday–Friday 9:00 - 17:00"`, `during: " MON — FRI\u00a009:00−17:00\u200b\n"`, `during: "Mon to Fri, 9:00 to 17:00"`,
			`during: "mon, tues,Wed , thurs-fri: 09:00:00-17:00:00"`, `start: 0 9 * * Monday-FRIDAY, end: "0  17 * * 1–5 "`, `cron: 0 9 * * 1-5, duration: 8H`,
		},
		`during: "Sat,Sun"`:                 {`during: Sat-Sun 00:00-24:00`, `during: Sat 0:00 - Mon 0:00`, `cron: 0 0 * * 6-7, duration: 1D`},
		`cron: 0 0 * * *, duration: 90m`:    {`cron: "@DAILY", duration: 1.5h`, `cron: "@midnight", duration: 1h 30m`, `cron: "* 0 * * *", duration: 31m`},
		`cron: 0 0 * 3 MON#L, duration: 1h`: {`cron: 0 0 * March 1L, duration: 1h`, `cron: "0 0 ? mar monl", duration: 1h`},
		`dates: ["2027-03-05..2027-03-06"]`: {
			`dates: ["2027-03-05T00:00:00Z", "2027-3-6"]`, `dates: ["2027–03–05 … 2027–03–06"]`, `dates: ["03-05 - 03-06"]`,
			`from: "2027-03-05 0:00", until: "2027-03-06t23:00z"`, `from: "2027-03-05", until: "2027-03-07T00:00:00+01:00"`,
		},
	} {
		from, until := utc(t, "2027-03-01"), utc(t, "2027-04-05")
		want := first(t, "Europe/Berlin", clean).Intervals(from, until)
		for _, spelling := range spellings {
			if got := first(t, "Europe/Berlin", spelling).Intervals(from, until); len(got) == 0 || !same(got, want) {
				t.Errorf("%s:\ngot  %s\nwant %s", spelling, show(got), show(want))
			}
		}
	}
}

// costly windows never change, so a search for their next edge goes as far as it may.
var costly = map[string][]string{
	"every minute":        {`cron: "* * * * *", duration: 1m`},
	"every minute a year": {`cron: "* * * * *", duration: 366d`},
	"cancelled":           {`cron: "*/2 * * * *", duration: 1m, except: [{start: "*/2 * * * *", end: "1/2 * * * *"}]`},
	"rare end":            {`start: "* * * 1,3-12 *", end: "* * * 2 MON#5"`},
	"tied end":            {`start: "* * 1-30 * *", end: "* * 1-30 * MON#5", until: "2027-01-01"`},
	"filter never holds":  {`at: 0 8 * * *, during: 09:00-17:00`, `at: 0 20 * * *`},
	"dense filter and at": {`at: "*/2 * * * *", cron: "1/2 * * * *", duration: 1m`, `at: "* * * * *"`},
}

func TestCostlyWindowsHaveNoNextEdge(t *testing.T) {
	for name, whens := range costly {
		w, now := first(t, "Europe/Berlin", whens...), utc(t, "2027-03-01")
		wantActive := name == "every minute" || name == "every minute a year" || name == "rare end"
		if start, end := Next(w, now); !start.IsZero() || !end.IsZero() || Active(w, now) != wantActive {
			t.Errorf("%s: active %v, next %v, %v", name, Active(w, now), start, end)
		}
	}
}

func TestNextStopsAtTheHorizon(t *testing.T) {
	now := utc(t, "2027-03-01")
	start, end := Next(Between(now.Add(Horizon), now.Add(Horizon+time.Second)), now)
	if !start.Equal(now.Add(Horizon)) || !end.IsZero() {
		t.Errorf("Next = %v, %v", start, end)
	}
}

func TestAFiringHoldsEquallyLongWhereverTheRangeStarts(t *testing.T) {
	windows, problems := compile(t, "", `at: 0 8 * * *, cron: "*/2 * * * *", duration: 1m, dates: ["2027-01-01"]`, `at: 0 7 1 1 *`)
	from, until := utc(t, "2027-01-01"), utc(t, "2027-12-31")
	got := windows[0].Intervals(from, until)
	if len(got) != 1 || !got[0].End.Before(until) || len(problems.Warnings()) != 1 {
		t.Fatalf("got %s with %v", show(got), problems)
	}
	for _, shift := range []time.Duration{-time.Second, 0, time.Second} {
		checkContract(t, windows[0], from, got[0].End.Add(shift), until)
	}
}

type fakeCalendar struct{ walls Window }

func (f fakeCalendar) In(zone *time.Location) Window { return Local(f.walls, zone) }

func TestCalendarIsReadInTheWindowsZone(t *testing.T) {
	specs := specsOf(t, `calendar: b, timeZone: Asia/Tokyo, except: [{calendar: a}, {calendar: b, during: 12:00-24:00}]`)
	if got := CalendarNames(specs[0].When); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("CalendarNames = %v", got)
	}
	calendars := map[string]Calendar{"b": fakeCalendar{Between(utc(t, "2027-03-02"), utc(t, "2027-03-03"))}}
	windows, problems := Compile(specs, Env{Calendars: func(name string) Calendar { return calendars[name] }})
	if got := show(windows[0].Intervals(utc(t, "2027-03-01"), utc(t, "2027-03-09"))); got != "03-01T15:00/03-02T03:00" || len(problems) > 0 {
		t.Errorf("got %s with %v", got, problems)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]Duration{
		"0s": {}, "1d12h": {1, 12 * time.Hour}, "1H": {0, time.Hour}, "366D": {366, 0}, "1h0m0s": {0, time.Hour}, " 2d 30m ": {2, 30 * time.Minute},
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "5", "-1h", "-1d", "1d-1h", "1.5d", "1h1d", "1w", "2 days", "PT1H", "99999999d", "36500d2000000h"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v", text, got)
		}
	}
}
