package window

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// nextFiring is the first firing after t.
func nextFiring(c *cronExpr, t time.Time, zone *time.Location) time.Time {
	f := c.in(zone)
	return instant(f.after(t.Unix()).at)
}

// latestFiring is the last firing at or before t.
func latestFiring(c *cronExpr, t time.Time, zone *time.Location) time.Time {
	f := c.in(zone)
	return instant(f.latest(t.Unix()).at)
}

// cronVector says that Next is the first firing of a cron after After.
type cronVector struct {
	Cron, Zone  string
	After, Next time.Time
}

// check searches in both directions.
func (v cronVector) check(t *testing.T) {
	t.Helper()
	c, err := parseCron(v.Cron)
	if err != nil {
		t.Error(err)
		return
	}
	zone := mustZone(t, v.Zone)
	if got := nextFiring(c, v.After, zone); !got.Equal(v.Next) {
		t.Errorf("%q after %v is %v, want %v", v.Cron, v.After.In(zone), got.In(zone), v.Next.In(zone))
	}
	if got := latestFiring(c, v.Next.Add(time.Second/2), zone); !got.Equal(v.Next) {
		t.Errorf("the latest of %q just after %v is %v", v.Cron, v.Next.In(zone), got.In(zone))
	}
	if got := latestFiring(c, v.Next.Add(-time.Nanosecond), zone); got.After(v.After) {
		t.Errorf("the latest of %q just before %v is %v", v.Cron, v.Next.In(zone), got.In(zone))
	}
}

// The firings are model-labelled from docs/windows.md. 1 January 2027 is a Friday.
func TestCronFirings(t *testing.T) {
	const newYork, berlin, lordHowe = "America/New_York", "Europe/Berlin", "Australia/Lord_Howe"
	for _, c := range []struct {
		name, cron, zone string
		times            string // where the search starts, then each firing in turn
	}{
		{"every minute", "* * * * *", "", "2027-12-31T23:58:59 2027-12-31T23:59 2028-01-01"},
		{"a list and a range", "15,45 9-10 * * *", "", "2027-03-01T09:15 2027-03-01T09:45 2027-03-01T10:15 2027-03-01T10:45 2027-03-02T09:15"},
		{"a step restarts each hour", "*/25 * * * *", "", "2027-03-01T09:01 2027-03-01T09:25 2027-03-01T09:50 2027-03-01T10:00"},
		{"a step in a range", "0 8-17/4 * * *", "", "2027-03-01T08:00 2027-03-01T12:00 2027-03-01T16:00 2027-03-02T08:00"},
		{"a step from a value", "0 0 20/5 * *", "", "2027-02-01 2027-02-20 2027-02-25 2027-03-20"},
		{"hours that wrap", "0 23-1 * * *", "", "2027-03-01T12:00 2027-03-01T23:00 2027-03-02 2027-03-02T01:00 2027-03-02T23:00"},
		{"months that wrap", "0 0 1 nov-feb *", "", "2027-01-15 2027-02-01 2027-11-01 2027-12-01 2028-01-01"},
		{"weekdays that wrap", "0 0 * * sat-mon", "", "2027-03-02 2027-03-06 2027-03-07 2027-03-08 2027-03-13"},
		{"7 is Sunday", "0 0 * * 7", "", "2027-03-01 2027-03-07 2027-03-14"},
		{"full names", "0 0 * June Wednesday", "", "2027-06-24 2027-06-30 2028-06-07"},
		{"either day field selects", "0 0 10 * fri", "", "2027-03-01 2027-03-05 2027-03-10 2027-03-12"},
		{"? is *", "0 0 ? * fri", "", "2027-03-01 2027-03-05 2027-03-12"},
		{"the 31st skips short months", "0 0 31 * *", "", "2027-01-31 2027-03-31 2027-05-31"},
		{"29 February skips 2100", "0 0 29 2 *", "", "2093-01-01 2096-02-29 2104-02-29"},
		{"before 1970", "0 12 L * *", "", "1969-11-15 1969-11-30T12:00 1969-12-31T12:00 1970-01-31T12:00"},
		{"@weekly", "@weekly", "", "2027-03-01 2027-03-07"},
		{"@monthly", "@monthly", "", "2027-03-01 2027-04-01"},
		{"@yearly", "@yearly", "", "2027-03-01 2028-01-01"},

		{"L", "0 0 L * *", "", "2027-01-31 2027-02-28 2027-03-31 2027-04-30"},
		{"L in a leap year", "0 0 L 2 *", "", "2027-03-01 2028-02-29 2029-02-28"},
		{"L in a list", "0 0 15,L * *", "", "2027-04-01 2027-04-15 2027-04-30 2027-05-15"},
		{"L-3", "0 0 L-3 * *", "", "2027-01-01 2027-01-28 2027-02-25 2027-03-28"},
		{"L-30 needs a long month", "0 0 L-30 * *", "", "2027-01-01 2027-03-01 2027-05-01"},
		{"LW", "0 0 LW * *", "", "2027-06-01 2027-06-30 2027-07-30 2027-08-31 2027-09-30 2027-10-29"},
		{"W moves off a weekend", "0 0 15W * *", "", "2027-05-01 2027-05-14 2027-06-15 2027-07-15 2027-08-16"},
		{"W stays in the month at its start", "0 0 1W * *", "", "2027-04-02 2027-05-03 2027-06-01"},
		{"W stays in the month at its end", "0 0 31W * *", "", "2027-09-01 2027-10-29 2027-12-31"},
		{"the second Friday", "0 0 * * FRI#2", "", "2027-01-01 2027-01-08 2027-02-12 2027-03-12"},
		{"the fifth Monday", "0 0 * * 1#5", "", "2027-01-01 2027-03-29 2027-05-31 2027-08-30"},
		{"the last Monday", "0 0 * * MON#L", "", "2027-01-01 2027-01-25 2027-02-22 2027-03-29"},
		{"the last Sunday", "0 0 * * 0L", "", "2027-01-01 2027-01-31 2027-02-28 2027-03-28"},

		{"an offset of 45 minutes", "0 9 * * mon", "Asia/Kathmandu", "2027-02-28 2027-03-01T09:00+05:45"},
		{"the local day", "0 23 L * *", newYork, "2027-02-01T00:00Z 2027-01-31T23:00-05:00 2027-02-28T23:00-05:00"},
		{"a skipped time fires at the jump", "30 2 * * *", newYork, "2027-03-13T02:30-05:00 2027-03-14T03:00-04:00 2027-03-15T02:30-04:00"},
		{"skipped times fire once", "*/20 2-3 * * *", berlin, "2027-03-28T01:00+01:00 2027-03-28T03:00+02:00 2027-03-28T03:20+02:00"},
		{"an hourly cron is not made up", "30 * * * *", berlin, "2027-03-28T01:00+01:00 2027-03-28T01:30+01:00 2027-03-28T03:30+02:00"},
		{"a repeated time fires once", "30 1 * * *", newYork, "2027-11-07T00:00-04:00 2027-11-07T01:30-04:00 2027-11-08T01:30-05:00"},
		{"from inside the repeat", "30 1 * * *", newYork, "2027-11-07T01:10-05:00 2027-11-08T01:30-05:00"},
		{"an hourly cron fires twice", "30 * * * *", berlin, "2027-10-31T02:00+02:00 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00 2027-10-31T03:30+01:00"},
		{"0-23 is hourly too", "0 0-23 * * *", newYork, "2027-11-07T00:30-04:00 2027-11-07T01:00-04:00 2027-11-07T01:00-05:00"},
		{"a skipped midnight", "@daily", "America/Santiago", "2027-09-04T12:00-04:00 2027-09-05T01:00-03:00 2027-09-06T00:00-03:00"},
		{"half an hour skipped", "15 2 * * *", lordHowe, "2027-10-03T00:00+10:30 2027-10-03T02:30+11:00 2027-10-04T02:15+11:00"},
		{"half an hour repeated", "45 * * * *", lordHowe, "2027-04-04T01:00+11:00 2027-04-04T01:45+11:00 2027-04-04T01:45+10:30 2027-04-04T02:45+10:30"},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", "2011-12-29T12:00-10:00 2011-12-31T00:00+14:00 2011-12-31T12:00+14:00"},
		{"a rare hourly cron, many clock changes apart", "30 * * 2 MON#5", berlin, "2016-02-29T23:00+01:00 2016-02-29T23:30+01:00 2044-02-29T00:30+01:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			times := strings.Fields(c.times)
			for i := 1; i < len(times); i++ {
				cronVector{c.cron, c.zone, utc(t, times[i-1]), utc(t, times[i])}.check(t)
			}
		})
	}

	// Other projects' vectors are not ours to commit. They run too where they lie beside the repository.
	text, err := os.ReadFile("../../../../shared/data/cron-vectors.json")
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	t.Run("other projects' vectors", func(t *testing.T) {
		var vectors []cronVector
		if err := errors.Join(err, json.Unmarshal(text, &vectors)); err != nil || len(vectors) == 0 {
			t.Fatal("no vectors: ", err)
		}
		for _, v := range vectors {
			v.check(t)
		}
	})
}

func TestMatcherAgreesWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		text := strings.Join([]string{
			pick(r, "0", "59", "*/7", "50-10", "*"), pick(r, "0", "23", "*/5", "22-2", "*"),
			pick(r, "*", "*", "?", "1", "29", "31", "*/2", "*/1", "28-3", "L", "L-3", "L-29", "LW", "1W", "15W", "30W", "31W", "1,L"),
			pick(r, "*", "*", "2", "nov-feb", "*/3", "4,6"),
			pick(r, "*", "*", "?", "7", "5-7", "fri-mon/2", "*/2", "1/2", "FRI#2", "MON#5", "7#1", "MON#L", "2,SAT#L"),
		}, " ")
		library, at := libraryCron(text), instant(r.Int64N(200*365*day)-50*365*day)
		c, err := parseCron(text)
		if never := library.Next(at).IsZero(); never != (err != nil) {
			t.Fatalf("%q: the library finds no firing: %v; error: %v", text, never, err)
		} else if never {
			continue
		}
		if got, want := nextFiring(c, at, time.UTC), library.Next(at); !got.Equal(want) {
			t.Errorf("%q after %v is %v, want %v", text, at, got, want)
		}
		if got, want := latestFiring(c, at, time.UTC), library.Prev(at.Truncate(time.Minute).Add(time.Minute)); !got.Equal(want) {
			t.Errorf("%q before %v is %v, want %v", text, at, got, want)
		}
	}
}
