package calendar

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"
)

// The library, left to walk from DTSTART, is the model for the year-by-year expansion.
func TestRulesAgreeWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 600 {
		text := pick(
			"FREQ=DAILY"+pick("", ";BYDAY=MO,FR", ";BYMONTH=1,12", ";BYMONTHDAY=-1,13"),
			"FREQ=WEEKLY"+pick("", ";BYDAY=SU,TU", ";BYDAY=SA,SU,MO;BYMONTH=1", ";BYDAY=MO,WE,SU;BYSETPOS=-1"),
			"FREQ=MONTHLY"+pick("", ";BYDAY=2TU", ";BYDAY=-1FR,5MO", ";BYMONTHDAY=31", ";BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-2", ";BYDAY=FR;BYMONTHDAY=13"),
			"FREQ=YEARLY"+pick("", ";BYMONTH=3,7", ";BYDAY=20MO", ";BYMONTH=11;BYDAY=TH;BYSETPOS=4", ";BYWEEKNO=1,53;BYDAY=MO", ";BYYEARDAY=-1,100"),
		) + pick("", "", ";INTERVAL=2", ";INTERVAL=5") + pick("", ";WKST=SU") + pick("", "", ";COUNT=1", ";COUNT=7", ";COUNT=400", ";UNTIL=20270615")
		options, err := rrule.StrToROption(text)
		if err != nil {
			t.Fatal(err)
		}
		options.Dtstart = newYear(2020).AddDate(0, 0, r.IntN(2500))
		library, err := rrule.NewRRule(*options)
		if err != nil {
			t.Fatal(err)
		}
		// The library drops a DTSTART that its rule misses, so both begin at its first occurrence.
		start := library.After(options.Dtstart, true)
		if start.IsZero() || strings.Contains(text, "WEEKNO") && start.Year() != options.Dtstart.Year() {
			continue
		}
		c := mustCompile(t, spec{ICS: file(fmt.Sprintf("DTSTART:%s|RRULE:%s", start.Format("20060102"), text))})
		for _, year := range []int{2028, 2026, 2027} {
			var want []string
			for _, date := range library.Between(newYear(year), newYear(year+1).Add(-time.Second), true) {
				want = append(want, date.Format("01-02"))
			}
			if got := daysOf(c, year); got != strings.Join(want, " ") {
				t.Fatalf("%s from %v in %d:\ngot  %s\nwant %s", text, start, year, got, want)
			}
		}
	}
}

func TestWeekdaysOfARuleAddUp(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	weekday := func() string { return []string{"MO", "TU", "WE", "TH", "FR", "SA", "SU"}[r.IntN(7)] }
	for range 100 {
		rule := "RRULE:FREQ=" + []string{"MONTHLY", "MONTHLY;INTERVAL=2", "YEARLY", "YEARLY;BYMONTH=2,11"}[r.IntN(4)] + ";BYDAY="
		days := []string{weekday(), fmt.Sprint(1+r.IntN(4), weekday()), fmt.Sprint(-1-r.IntN(4), weekday())}
		together := mustCompile(t, spec{ICS: file("DTSTART:20260101|" + rule + strings.Join(days, ","))})
		apart := mustCompile(t, spec{ICS: file("DTSTART:20260101|" + rule + strings.Join(days, "|"+rule))})
		if got, want := daysOf(together, 2027), daysOf(apart, 2027); got != want {
			t.Fatalf("%s%s:\ngot  %s\nwant %s", rule, days, got, want)
		}
	}
	// March 2027 begins on a Monday, which is counted once.
	c := mustCompile(t, spec{ICS: file("DTSTART:20270301|RRULE:FREQ=MONTHLY;BYDAY=MO,1MO,1FR;BYSETPOS=1,2,3;COUNT=4")})
	if got := daysOf(c, 2027); got != "03-01 03-05 03-08 04-02" {
		t.Errorf("got %s", got)
	}
}

func FuzzRule(f *testing.F) {
	f.Add("YEARLY;BYWEEKNO=53,-53,1;WKST=TH;BYDAY=-53MO,53SU")
	f.Add("MONTHLY;INTERVAL=2;BYDAY=5FR,-5SA;BYSETPOS=-1;COUNT=9")
	f.Add("WEEKLY;BYMONTH=12;BYYEARDAY=366;BYHOUR=2;UNTIL=20300101T000000Z")
	f.Add("MONTHLY;BYDAY=MO,1FR,-1MO;BYSETPOS=2")
	f.Fuzz(func(t *testing.T, rule string) {
		if c, _ := Compile(&spec{ICS: file("DTSTART;TZID=Europe/Berlin:20200229T023000|DURATION:P1D|RRULE:FREQ=" + rule)}, now); c != nil {
			checkWindow(t, c, time.UTC, newYear(2020), newYear(2034))
		}
	})
}
