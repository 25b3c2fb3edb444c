package calendar

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// file wraps events, each written with | between its lines.
func file(events ...string) string {
	var text strings.Builder
	text.WriteString("BEGIN:VCALENDAR\nVERSION:2.0\n")
	for _, event := range events {
		text.WriteString("BEGIN:VEVENT\n" + strings.ReplaceAll(event, "|", "\n") + "\nEND:VEVENT\n")
	}
	return text.String() + "END:VCALENDAR\n"
}

// eventCases are read in Tokyo (UTC+9), and give their intervals of 2027 in UTC.
var eventCases = []struct {
	name   string
	events []string
	want   string
}{
	{"a day with no end", []string{"DTSTART;VALUE=DATE:20270302"}, "03-01T15:00/03-02T15:00"},
	{"a day that ends on itself", []string{"DTSTART:20270302|DTEND:20270302"}, "03-01T15:00/03-02T15:00"},
	{"days with an exclusive end", []string{"DTSTART;VALUE=DATE:20270302|DTEND;VALUE=DATE:20270304"}, "03-01T15:00/03-03T15:00"},
	{"days to their last second", []string{"DTSTART;VALUE=DATE:20270302|DTEND:20270303T235959"}, "03-01T15:00/03-03T15:00"},
	{"a week", []string{"DTSTART;VALUE=DATE:20270302|DURATION:P1W"}, "03-01T15:00/03-08T15:00"},
	{"floating", []string{"DTSTART:20270302T090000|DTEND:20270302T100000"}, "03-02T00:00/03-02T01:00"},
	{"UTC", []string{"DTSTART:20270302T090000Z|DURATION:PT1H30M"}, "03-02T09:00/03-02T10:30"},
	{"a reminder takes no time", []string{"DTSTART:20270302T090000Z"}, ""},
	{"a day over a clock change", []string{"DTSTART;TZID=Europe/Berlin:20270327T120000|DURATION:P1DT1H"}, "03-27T11:00/03-28T11:00"},
	{"an end in another zone", []string{"DTSTART;TZID=Europe/Berlin:20270302T090000|DTEND;TZID=America/New_York:20270302T090000"}, "03-02T08:00/03-02T14:00"},
	{"a Windows zone", []string{`DTSTART;TZID="W. Europe Standard Time":20270702T090000|DURATION:PT1H`}, "07-02T07:00/07-02T08:00"},
	{"a vendor's zone", []string{"DTSTART;TZID=/mozilla.org/20070129_1/Europe/London:20270702T090000|DURATION:PT1H"}, "07-02T08:00/07-02T09:00"},
	{"Outlook's all-day", []string{"DTSTART;TZID=Pacific Standard Time:20270302T000000|DTEND;TZID=Pacific Standard Time:20270303T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"}, "03-01T15:00/03-02T15:00"},
	{"an alarm is not the event", []string{"DTSTART:20270302|BEGIN:VALARM|DURATION:P3D|END:VALARM"}, "03-01T15:00/03-02T15:00"},
	{"edited by hand", []string{"dtstart:20270302 |X-A;B=c||DESCRIPTION:a;b"}, "03-01T15:00/03-02T15:00"},
	{"cancelled", []string{"DTSTART:20270302|STATUS:CANCELLED"}, ""},
	{"an empty rule", []string{"DTSTART:20270302|RRULE:"}, "03-01T15:00/03-02T15:00"},
	{"Apple's year of no year", []string{"DTSTART;VALUE=DATE:16040302|RRULE:FREQ=YEARLY;"}, "03-01T15:00/03-02T15:00"},
	{"from last year", []string{"DTSTART:20201230|DURATION:P4D|RRULE:FREQ=YEARLY;UNTIL=20261230"}, "01-01T00:00/01-02T15:00"},
	{"a skipped time happens at the jump", []string{"DTSTART;TZID=America/New_York:20270313T023000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=3"},
		"03-13T07:30/03-13T08:30 03-14T07:00/03-14T08:00 03-15T06:30/03-15T07:30"},
	{"UNTIL is in UTC and inclusive", []string{"DTSTART;TZID=Europe/Berlin:20270301T003000|DURATION:PT1H|RRULE:FREQ=DAILY;UNTIL=20270301T233000Z"},
		"02-28T23:30/03-01T00:30 03-01T23:30/03-02T00:30"},
	{"UNTIL a second too early", []string{"DTSTART;TZID=Europe/Berlin:20270301T003000|DURATION:PT1H|RRULE:FREQ=DAILY;UNTIL=20270301T232959Z"}, "02-28T23:30/03-01T00:30"},
	{"UNTIL a date", []string{"DTSTART:20270301T200000Z|DURATION:PT1H|RRULE:FREQ=DAILY;UNTIL=20270302"}, "03-01T20:00/03-01T21:00 03-02T20:00/03-02T21:00"},
	{"days UNTIL a local midnight", []string{"DTSTART:20270302|RRULE:FREQ=DAILY;UNTIL=20270302T230000Z"}, "03-01T15:00/03-03T15:00"},
	{"days UNTIL a local last second", []string{"DTSTART:20270302|RRULE:FREQ=DAILY;UNTIL=20270304T075959Z"}, "03-01T15:00/03-03T15:00"},
	{"DTSTART counts though the rule misses it", []string{"DTSTART:20270302|RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2"}, "03-01T15:00/03-02T15:00 03-04T15:00/03-05T15:00"},
	{"EXDATE in any terms", []string{"DTSTART;TZID=Europe/Berlin:20270301T090000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=5|" +
		"EXDATE;TZID=Europe/Berlin:20270301T090000,20270302T090000,20270305T110000|EXDATE:20270303T080000Z|EXDATE;VALUE=DATE:20270304"}, "03-05T08:00/03-05T09:00"},
	{"RDATE", []string{"DTSTART:20260301T090000Z|DURATION:PT1H|RDATE:20270301T090000Z|RDATE;VALUE=PERIOD:20270302T090000Z/PT2H,20270303T090000Z/20270303T120000Z"},
		"03-01T09:00/03-01T10:00 03-02T09:00/03-02T11:00 03-03T09:00/03-03T12:00"},
	{"moved, written first", []string{"UID:a|RECURRENCE-ID;VALUE=DATE:20270701|DTSTART:20270702", "UID:a|DTSTART:20200701|RRULE:FREQ=YEARLY"}, "07-01T15:00/07-02T15:00"},
	{"moved by Exchange", []string{"UID:a|DTSTART:20200701|RRULE:FREQ=YEARLY", "UID:a|RECURRENCE-ID:20270630T220000Z|DTSTART:20270702"}, "07-01T15:00/07-02T15:00"},
	{"one cancelled", []string{"UID:a|DTSTART:20200701|RRULE:FREQ=YEARLY", "UID:a|RECURRENCE-ID:20270701|STATUS:CANCELLED"}, ""},
	{"all cancelled", []string{"UID:a|DTSTART:20200701|RRULE:FREQ=YEARLY|STATUS:CANCELLED", "UID:a|RECURRENCE-ID:20270701|DTSTART:20270702"}, ""},
	{"zones in any case", []string{"DTSTART;tzid=europe/BERLIN:20270302t090000|DTEND;TzId=us eastern standard time:20270302T090000"}, "03-02T08:00/03-02T14:00"},
	{"a zone with two Windows names", []string{"DTSTART;TZID=Kamchatka Standard Time:20270302T120000|DTEND;TZID=Russia Time Zone 11:20270302T130000"}, "03-02T00:00/03-02T01:00"},
	{"UNTIL before the start", []string{"DTSTART:20270302|RRULE:FREQ=WEEKLY;UNTIL=20270301"}, ""},
	{"a COUNT of -1 is none", []string{"DTSTART:20270302|RRULE:FREQ=DAILY;COUNT=-1;UNTIL=20270303"}, "03-01T15:00/03-03T15:00"},
	{"an orphan is one occurrence", []string{"UID:a|RECURRENCE-ID:20270301|DTSTART:20270302|RRULE:FREQ=WEEKLY|RDATE:20270310"}, "03-01T15:00/03-02T15:00"},
	{"one occurrence, named in three ways", []string{
		"UID:a|DTSTART;TZID=Europe/Berlin:20270301T090000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=2",
		"UID:a|SEQUENCE:1|RECURRENCE-ID;VALUE=DATE:20270302|DTSTART:20270311T090000Z|DURATION:PT1H",
		"UID:a|SEQUENCE:3|RECURRENCE-ID;TZID=America/New_York:20270302T030000|DTSTART:20270313T090000Z|DURATION:PT1H",
		"UID:a|SEQUENCE:2|RECURRENCE-ID:20270302T080000Z|DTSTART:20270312T090000Z|DURATION:PT1H",
	}, "03-01T08:00/03-01T09:00 03-13T09:00/03-13T10:00"},
	{"the future keeps the series' clock", []string{
		"UID:a|DTSTART;TZID=Europe/Berlin:20270315T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=3",
		"UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270322T080000Z|DTSTART:20270322T100000Z|DURATION:PT2H",
	}, "03-15T08:00/03-15T09:00 03-22T10:00/03-22T12:00 03-29T09:00/03-29T11:00"},
}

func TestEvents(t *testing.T) {
	tokyo := mustZone(t, "Asia/Tokyo")
	for _, c := range eventCases {
		clean := file(c.events...)
		saved := "\ufeff" + strings.NewReplacer("\n", "\r\n", "2027", "20\r\n 27").Replace(clean) + "\r\n"
		for _, text := range []string{clean, saved, strings.ToLower(clean), strings.ReplaceAll(saved, "\r\n", "\r")} {
			calendar := mustCompile(t, spec{ICS: text})
			var got []string
			for _, in := range calendar.In(tokyo).Intervals(newYear(2027), newYear(2028)) {
				got = append(got, in.Start.Format("01-02T15:04")+"/"+in.End.Format("01-02T15:04"))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
			}
			checkWindow(t, calendar, tokyo, newYear(2027), newYear(2028))
		}
	}
}

func TestFilterFollowsTheNameOfEachOccurrence(t *testing.T) {
	c := mustCompile(t, spec{Exclude: []string{"open"}, ICS: file(
		"UID:a|SUMMARY:Closed|DTSTART:20270101|RRULE:FREQ=MONTHLY;COUNT=3",
		"UID:a|SUMMARY:Open after all|RECURRENCE-ID:20270201|DTSTART:20270201",
		"UID:a|RECURRENCE-ID:20270301|DTSTART:20270302",
		"UID:b|SUMMARY:Open, and unreadable|DTSTART:20270101|RRULE:FREQ=SECONDLY",
		"UID:b|RECURRENCE-ID:20270101|DTSTART:20270102",
	)})
	if got := daysOf(c, 2027); got != "01-01 03-02" {
		t.Errorf("got %s", got)
	}
}

// entriesIn2027 lists the label and the name of each entry of a file.
func entriesIn2027(t *testing.T, text []byte) []string {
	t.Helper()
	var entries []string
	for _, e := range mustCompile(t, spec{ICS: string(text)}).Entries(time.UTC, newYear(2027), newYear(2028)) {
		entries = append(entries, strings.TrimPrefix(e.label(), "2027-")+" "+e.Name)
	}
	return entries
}

// The file is written as calendar programs export one. The entries are model-labelled from its rules.
func TestWholeFile(t *testing.T) {
	text, err := os.ReadFile("testdata/company.ics")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"2026-12-24..2027-01-01 Winter shutdown", "01-18 Kickoff, all teams", "02-09 Founders' Day",
		"03-23T21:00:00Z Patch night", "03-30T20:00:00Z Patch night", "03-31 Quarter close", "05-28 Picnic",
		"07-02 Quarter close, moved", "09-30 Quarter close", "11-02 Works council vote", "12-24..2028-01-01 Winter shutdown",
	}
	if diff := cmp.Diff(want, entriesIn2027(t, text)); diff != "" {
		t.Error(diff)
	}

	// A real export is not ours to commit. It is read too where it lies beside the repository.
	text, err = os.ReadFile("../../../../shared/data/us-holidays.ics")
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Run("a real export", func(t *testing.T) { checkUSHolidays(t, text) })
}

func checkUSHolidays(t *testing.T, text []byte) {
	// Model-labelled from the file's rules, whose daylight-saving dates are those of 2005.
	want := []string{
		"01-01 New Year's Day", "01-18 Martin Luther King, Jr. Day", "02-02 Groundhog Day", "02-12 Lincoln's Birthday", "02-14 Valentine's Day",
		"02-15 President's Day", "02-22 Washington's Birthday", "03-17 St. Patrick's Day", "04-01 April Fool's Day", "04-04 Daylight Saving Time Begins",
		"04-15 Tax Day", "04-22 Earth Day", "05-05 Cinco de Mayo", "05-09 Mother's Day", "05-29 John F. Kennedy's Birthday", "05-31 Memorial Day",
		"06-14 Flag Day", "06-20 Father's Day", "07-04 Independence Day", "09-06 Labor Day", "10-11 Columbus Day", "10-31 Daylight Saving Time Ends",
		"10-31 Halloween", "11-11 Veteran's Day", "11-25 Thanksgiving", "12-25 Christmas",
	}
	if diff := cmp.Diff(want, entriesIn2027(t, text)); diff != "" {
		t.Error(diff)
	}
}

// filled is a file of one event repeated up to the size limit.
func filled(event string) string {
	return file(slices.Repeat([]string{event}, maxICSBytes/len(event+"BEGIN:VEVENT\n\nEND:VEVENT\n")-2)...)
}

// daily is a file that has an event for each of n days, with the date in place of DAY, after some others.
func daily(n int, event string, others ...string) string {
	for i := range n {
		others = append(others, strings.ReplaceAll(event, "DAY", newYear(2027).AddDate(0, 0, i).Format("20060102")))
	}
	return file(others...)
}

// hostileFiles are as large as is allowed, with the cause for which each is refused.
var hostileFiles = map[string][2]string{
	"never":        {filled("DTSTART:20270101|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "never recurs"},
	"daily":        {filled("DTSTART:16010101|RRULE:FREQ=DAILY"), "too many"},
	"rare":         {filled("DTSTART:20170101|RRULE:FREQ=YEARLY;BYMONTH=2;BYDAY=5MO"), "too many"},
	"counted":      {filled("DTSTART:16010101|RRULE:FREQ=DAILY;INTERVAL=300;COUNT=99999999"), "too many"},
	"positions":    {filled("DTSTART:20270101|RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;BYSETPOS=" + strings.Repeat("9,", 400) + "1"), "too many"},
	"replaced":     {daily(3000, "UID:a|DTSTART:20270101|END:VEVENT|BEGIN:VEVENT|UID:a|RECURRENCE-ID:DAY|DTSTART:20270102"), "too many"},
	"ranges":       {daily(3000, "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:DAY|DTSTART:DAY", "UID:a|DTSTART:20270101|RDATE:"+strings.Repeat("20270101,", 20_000)), "too many"},
	"zones":        {strings.Repeat(withZone(berlin, startInZone+"20270327T023000"), 500), "too many"},
	"nested":       {"BEGIN:VCALENDAR\n" + strings.Repeat("BEGIN:X\n", 60_000) + "END:VCALENDAR", "not valid"},
	"long rule":    {file("DTSTART:20270101|RRULE:FREQ=DAILY;BYMONTH=" + strings.Repeat("1,", 250_000) + "1"), "too long"},
	"long line":    {file("DTSTART" + strings.Repeat(";A=b", 120_000) + ":x"), "at most 16 parameters"},
	"long list":    {file("DTSTART;A=\":\"" + strings.Repeat(",b", 250_000) + ":x"), "at most 16 parameters"},
	"unused line":  {file("X-A" + strings.Repeat(";A=b", 120_000) + ":x"), "no start"},
	"odd name":     {file("DTSTART;A\\:" + strings.Repeat(",b", 250_000)), "not valid"},
	"quoted colon": {file("DTSTART;A=\":\"" + strings.Repeat(",b", 250_000)), "not valid"},
}

func TestRefusedFiles(t *testing.T) {
	whole := file("SUMMARY:Sale|DTSTART:20270302")
	cases := map[string]string{
		strings.TrimSuffix(whole, "END:VCALENDAR\n"): "cut off",
		whole[:50]:                                        "cut off",
		whole[:50] + "\nEND:VCALENDAR":                    "not valid",
		whole + "BEGIN:VEVENT\n" + whole:                  "outside BEGIN:VCALENDAR",
		whole[:50] + "\n" + whole:                         "not valid",
		file("DTSTART;tzid=Mars/Olympus:20270302T090000"): "unknown time zone",
		file("UID:a|DTSTART:20270302", "UID:a|RECURRENCE-ID:soon|DTSTART:20270303"):                              `RECURRENCE-ID: "SOON" is not a date`,
		withZone("", startInZone+"20270327T023000"):                                                              "no STANDARD part",
		withZone(strings.Replace(berlin, "+0200", "+2300", 1), startInZone+"20270327T023000"):                    `"+2300" is not an offset`,
		withZone(strings.Replace(berlin, "-1SU;BYMONTH=3", "-1MO;BYMONTH=10", 1), startInZone+"20270327T023000"): "twice within a week",
		"https://example.com/holidays.ics":                                                                       "starts with BEGIN:VCALENDAR",
		whole + strings.Repeat("\n", maxICSBytes):                                                                "513 KiB, over the limit",
		file("SUMMARY:Sale"):                                          `"Sale": it has no start`,
		file("UID:u1|DTSTART:20270230"):                               `"u1": DTSTART: "20270230" is not a date`,
		file("DTSTART:20270302|DTEND:20270301"):                       "ends before",
		file("DTSTART:20270302|DURATION:-P1D"):                        "not a duration",
		file("DTSTART;TZID=Europe/Berln:20270302T090000"):             `"Europe/Berlin"`,
		file("DTSTART;TZID=Local:20270302T090000"):                    "depend on the machine",
		file("DTSTART:20270302|RRULE:FREQ=SECONDLY"):                  "more often than daily",
		file("DTSTART:20270302|RRULE:FREQ=HOURLY;COUNT=2"):            "more often than daily",
		file("DTSTART:20270302T090000|RRULE:FREQ=DAILY;BYMINUTE=0,1"): "more often than daily",
		file("DTSTART:20270302|RRULE:FREQ=YEARLY;BYMONTH=13"):         "bymonth must be",
		file("DTSTART:20270302|RRULE:FREQ=YEARLY;BYEASTER=999"):       "RFC 5545",
		file("DTSTART:20270302|RRULE:FREQ=MONTHLY;BYDAY=53MO"):        "never occurs",
		file("DTSTART:20270302|RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO"): "never recurs",
		file("DTSTART:20270302|DURATION:P400D|RRULE:FREQ=DAILY"):      "366 days",
		file("DTSTART:20270302|EXRULE:FREQ=DAILY"):                    "EXDATE",
	}
	for _, hostile := range hostileFiles {
		cases[hostile[0]] = hostile[1]
	}
	for text, want := range cases {
		c, problems := Compile(&spec{ICS: text}, now)
		if c != nil || len(problems) != 1 || problems[0].Field != "spec.ics" || !strings.Contains(problems[0].Message, want) || len(problems[0].Message) > 400 {
			t.Errorf("%.120q: got %.500v, want %q", text, problems, want)
		}
	}
}

// largeFile has as many yearly rules as fit when events carry what exporters write.
var largeFile = filled("UID:133EA24B-078D-4933-8E91-A904FA12037B|DTSTAMP:20050930T224854Z|CREATED:20050930T224854Z|SEQUENCE:1|" +
	"SUMMARY:A holiday|DTSTART;VALUE=DATE:20021128|DTEND;VALUE=DATE:20021129|RRULE:FREQ=YEARLY;INTERVAL=1;BYMONTH=11;BYDAY=4TH")

func TestLargeFileIsAccepted(t *testing.T) {
	if got := daysOf(mustCompile(t, spec{ICS: largeFile}), 2027); got != "11-25" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkCompile(b *testing.B) {
	run := func(name, text string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Compile(&spec{ICS: text}, now)
			}
		})
	}
	run("accepted", largeFile)
	for name, hostile := range hostileFiles {
		run(name, hostile[0])
	}
}

func FuzzEvent(f *testing.F) {
	for _, c := range eventCases {
		f.Add(strings.Join(c.events, "|END:VEVENT|BEGIN:VEVENT|"))
	}
	zone := mustZone(f, "America/Santiago")
	f.Fuzz(func(t *testing.T, event string) {
		if c, _ := Compile(&spec{ICS: file(event)}, now); c != nil {
			checkWindow(t, c, zone, newYear(2027), newYear(2028))
		}
	})
}

func FuzzFile(f *testing.F) {
	for _, c := range revisionCases {
		f.Add(file(c.events...))
		f.Add(separately(c.events))
	}
	company, err := os.ReadFile("testdata/company.ics")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(company))
	f.Add(withZone(berlin, startInZone+"20270327T023000|DURATION:P1D|RRULE:FREQ=WEEKLY"))
	f.Add(strings.ToLower(string(company)))
	zone := mustZone(f, "Australia/Lord_Howe")
	f.Fuzz(func(t *testing.T, text string) {
		if c, _ := Compile(&spec{ICS: text, Exclude: []string{"open"}}, now); c != nil {
			checkWindow(t, c, zone, newYear(2027), newYear(2028))
		}
	})
}
