package calendar

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const startInZone = `DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":`

// withZone is a file that defines the zone of startInZone.
func withZone(observances, event string) string {
	definition := `BEGIN:VTIMEZONE|TZID:(UTC+01:00) Amsterdam\, Berlin|` + observances + "END:VTIMEZONE|BEGIN:VEVENT"
	return strings.Replace(file(event), "BEGIN:VEVENT", strings.ReplaceAll(definition, "|", "\n"), 1)
}

func observance(kind, start, from, to, more string) string {
	return fmt.Sprintf("BEGIN:%s|DTSTART:%s|TZOFFSETFROM:%s|TZOFFSETTO:%s|%s|END:%[1]s|", kind, start, from, to, more)
}

var berlin = observance("STANDARD", "16010101T030000", "+0200", "+0100", "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10") +
	observance("DAYLIGHT", "16010101T020000", "+0100", "+0200", "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3")

func TestADefinedZoneIsTheZoneThatItDescribes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for name, observances := range map[string]string{
		"Europe/Berlin": berlin,
		"Asia/Kolkata":  observance("STANDARD", "16010101T000000", "+0530", "+0530", "") + observance("DAYLIGHT", "16010101T000000", "+0530", "+053000", ""),
		"Australia/Sydney": observance("STANDARD", "20080406T030000", "+1100", "+1000", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=4") +
			observance("DAYLIGHT", "20081005T020000", "+1000", "+1100", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=10"),
		"America/Mexico_City": observance("STANDARD", "20191027T020000", "-0500", "-0600", "RDATE:20201025T020000,20211031T020000,20221030T020000") +
			observance("DAYLIGHT", "20190407T020000", "-0600", "-0500", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=4;UNTIL=20220403T080000Z"),
	} {
		for range 4 {
			event := fmt.Sprintf("20200101T%02d3000|DURATION:PT%dH|RRULE:FREQ=DAILY", r.IntN(4), 1+r.IntN(20))
			defined, known := mustCompile(t, spec{ICS: withZone(observances, startInZone+event)}), mustCompile(t, spec{ICS: file("DTSTART;TZID=" + name + ":" + event)})
			from, until := newYear(2020), newYear(2030)
			if diff := cmp.Diff(known.In(time.UTC).Intervals(from, until), defined.In(time.UTC).Intervals(from, until)); diff != "" {
				t.Fatalf("%s, %s: %s", name, event, diff)
			}
		}
	}
}

func TestAKnownNameWinsOverItsDefinition(t *testing.T) {
	text := strings.Replace(withZone(berlin, "DTSTART;TZID=Asia/Tokyo:20270302T080000|DURATION:PT1H"), `(UTC+01:00) Amsterdam\, Berlin`, "Asia/Tokyo", 1)
	if got := daysOf(mustCompile(t, spec{ICS: text}), 2027); got != "03-01" {
		t.Errorf("got %s", got)
	}
}
