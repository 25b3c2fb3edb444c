package calendar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// mondays are 1, 8, 15 and 22 March.
const mondays = "UID:a|DTSTART:20270301|RRULE:FREQ=WEEKLY;COUNT=4"

// revisionCases give their days of 2027, in whatever order the events come. They are model-labelled from RFC 5545 and 5546.
var revisionCases = []struct {
	name   string
	events []string
	want   string
}{
	{"a later SEQUENCE", []string{"UID:a|SEQUENCE:9|DTSTAMP:20260601T000000Z|DTSTART:20270303", "UID:a|SEQUENCE:10|DTSTAMP:20260101T000000Z|DTSTART:20270310"}, "03-10"},
	{"no SEQUENCE is the first", []string{mondays, "UID:a|SEQUENCE:1|DTSTART:20270310"}, "03-10"},
	{"a bad SEQUENCE is none", []string{mondays + "|SEQUENCE;=:x|DTSTAMP;", "UID:a|SEQUENCE:1|DTSTART:20270310"}, "03-10"},
	{"an obsolete event is not read", []string{"UID:a|DTSTART:soon", "UID:a|SEQUENCE:1|DTSTART:20270310"}, "03-10"},
	{"a later DTSTAMP", []string{"UID:a|DTSTAMP:20260101T000000Z|DTSTART:20270303", "UID:a|DTSTAMP:20260102T000000Z|DTSTART:20270310"}, "03-10"},
	{"a later LAST-MODIFIED", []string{"UID:a|LAST-MODIFIED:20260101T000000Z|DTSTART:20270303", "UID:a|LAST-MODIFIED:20260102T000000Z|DTSTART:20270310"}, "03-10"},
	{"one UID for a whole feed", []string{"UID:a|DTSTART:20270303", "UID:a|DTSTART:20270310", "UID:a|DTSTART:20270317", "UID:a|DTSTART:20270317|STATUS:CANCELLED"}, "03-03 03-10"},
	{"one UID for a feed that took two seconds to write", []string{"UID:a|SUMMARY:Sale|DTSTAMP:20260101T000000Z|DTSTART:20270303", "UID:a|SUMMARY:Launch|DTSTAMP:20260101T000001Z|DTSTART:20270310"}, "03-03 03-10"},
	{"renamed and cut short", []string{mondays + "|SUMMARY:Sale", "UID:a|SUMMARY:Launch|DTSTAMP:20260101T000000Z|DTSTART:20270301"}, "03-01"},
	{"no UID", []string{"DTSTART:20270303", "SEQUENCE:1|DTSTART:20270310"}, "03-03 03-10"},
	{"a UID has a case", []string{"UID:a|DTSTART:20270303", "UID:A|SEQUENCE:1|DTSTART:20270310"}, "03-03 03-10"},
	{"cancelled later", []string{mondays, "UID:a|RECURRENCE-ID:20270308|DTSTART:20270309", "UID:a|SEQUENCE:1|STATUS:CANCELLED"}, ""},
	{"cancelled, then held after all", []string{"UID:a|SEQUENCE:1|STATUS:CANCELLED", "UID:a|SEQUENCE:2|DTSTART:20270310"}, "03-10"},
	{"moved twice", []string{mondays, "UID:a|SEQUENCE:1|RECURRENCE-ID:20270308|DTSTART:20270309", "UID:a|SEQUENCE:2|RECURRENCE-ID:20270308T000000Z|DTSTART:20270310"}, "03-01 03-10 03-15 03-22"},
	{"moved, then cancelled", []string{mondays, "UID:a|SEQUENCE:1|RECURRENCE-ID:20270308|DTSTART:20270309", "UID:a|SEQUENCE:2|RECURRENCE-ID:20270308|STATUS:CANCELLED"}, "03-01 03-15 03-22"},
	{"cancelled, then moved", []string{mondays, "UID:a|SEQUENCE:2|RECURRENCE-ID:20270308|DTSTART:20270309", "UID:a|SEQUENCE:1|RECURRENCE-ID:20270308|STATUS:CANCELLED"}, "03-01 03-09 03-15 03-22"},
	{"moved, then excluded", []string{mondays + "|SEQUENCE:1|EXDATE:20270308", "UID:a|RECURRENCE-ID:20270308|DTSTART:20270309"}, "03-01 03-15 03-22"},
	{"moved, then the series is revised", []string{mondays + "|SEQUENCE:1", "UID:a|RECURRENCE-ID:20270308|DTSTART:20270309"}, "03-01 03-09 03-15 03-22"},
	{"moved, then the series is cut short", []string{mondays + "|SEQUENCE:1", "UID:a|RECURRENCE-ID:20270329|DTSTART:20270330"}, "03-01 03-08 03-15 03-22"},
	{"moved, with the series' rule and dates", []string{mondays, "UID:a|RECURRENCE-ID:20270308|DTSTART:20270309|RRULE:FREQ=WEEKLY|RDATE:20270401|EXDATE:20270309"}, "03-01 03-09 03-15 03-22"},
	{"moved twice, without a series", []string{"UID:a|RECURRENCE-ID:20270308|DTSTART:20270309", "UID:a|SEQUENCE:1|RECURRENCE-ID:20270308|DTSTART:20270310", "UID:a|RECURRENCE-ID:20270315|DTSTART:20270316"}, "03-10 03-16"},
	{"the future is moved", []string{mondays + "|RDATE:20270401|EXDATE:20270315", "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270308|DTSTART:20270310"}, "03-01 03-10 03-24 04-03"},
	{"the future is moved, but for one", []string{mondays, "UID:a|RECURRENCE-ID;range=thisandfuture:20270308|DTSTART:20270310", "UID:a|RECURRENCE-ID:20270315|DTSTART:20270316"}, "03-01 03-10 03-16 03-24"},
	{"the future is moved twice", []string{mondays, "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270301|DTSTART:20270302", "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270315|DTSTART:20270314"}, "03-02 03-09 03-14 03-21"},
	{"the future is cancelled", []string{mondays, "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20270315|STATUS:CANCELLED"}, "03-01 03-08"},
	{"the future is moved into the year before", []string{"UID:a|DTSTART:20200201|RRULE:FREQ=YEARLY", "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20220201|DTSTART:20211201"}, "12-01"},
}

// separately gives each event a VCALENDAR of its own, in files that are joined as by cat.
func separately(events []string) string {
	var text strings.Builder
	for _, event := range events {
		text.WriteString("\ufeff" + strings.TrimSpace(file(event)))
	}
	return text.String()
}

func TestRevisions(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, c := range revisionCases {
		events := slices.Clone(c.events)
		for range 8 {
			for _, text := range []string{file(events...), separately(events), file(events...) + "\n" + file(events...)} {
				if got := daysOf(mustCompile(t, spec{ICS: text}), 2027); got != c.want {
					t.Fatalf("%s:\ngot  %s\nwant %s\n%s", c.name, got, c.want, text)
				}
			}
			r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		}
	}
}

func TestMethods(t *testing.T) {
	for method, want := range map[string]string{"REQUEST": "03-30", "cancel": "", "ADD": "03-01 03-08 03-15 03-22 03-30"} {
		message := strings.Replace(file("UID:a|SEQUENCE:1|DTSTART:20270330"), "VERSION", "METHOD:"+method+"\nVERSION", 1)
		if got := daysOf(mustCompile(t, spec{ICS: file(mondays) + message}), 2027); got != want {
			t.Errorf("%s: got %s, want %s", method, got, want)
		}
	}
}

func TestFilterSeesOnlyTheLatestNames(t *testing.T) {
	c := mustCompile(t, spec{Include: []string{"closed"}, ICS: file(
		"UID:b|SUMMARY:Closed|DTSTART:20270101", "UID:b|SEQUENCE:1|SUMMARY:Open|DTSTART:20270101",
		mondays+"|SUMMARY:Open|EXDATE:20270301",
		"UID:a|SUMMARY:Closed|RECURRENCE-ID:20270301|DTSTART:20270301",
		"UID:a|SUMMARY:Closed|RECURRENCE-ID;RANGE=THISANDFUTURE:20270315|DTSTART:20270315",
		"UID:c|SUMMARY:Open|DTSTART:20270101|RRULE:FREQ=SECONDLY", "UID:c|SUMMARY:Closed|RECURRENCE-ID:20270501|DTSTART:20270501",
	)})
	if got := daysOf(c, 2027); got != "03-15 03-22 05-01" {
		t.Errorf("got %s", got)
	}
}

func TestMovingTheFutureIsEndingOneSeriesAndStartingAnother(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 100 {
		interval, before, shift := 1+r.IntN(40), 1+r.IntN(30), r.IntN(1600)-800
		date := func(days int) string { return newYear(2026).AddDate(0, 0, days).Format("20060102") }
		series := func(start int) string {
			return fmt.Sprintf("DTSTART:%s|RRULE:FREQ=DAILY;INTERVAL=%d", date(start), interval)
		}
		at := before * interval
		moved := file("UID:a|"+series(0), "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:"+date(at)+"|DTSTART:"+date(at+shift))
		split := file(fmt.Sprint(series(0), ";COUNT=", before), series(at+shift))
		if got, want := daysOf(mustCompile(t, spec{ICS: moved}), 2027), daysOf(mustCompile(t, spec{ICS: split}), 2027); got != want {
			t.Fatalf("%s\ngot  %s\nwant %s", moved, got, want)
		}
	}
}
