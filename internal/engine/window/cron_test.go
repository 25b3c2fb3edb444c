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

func TestCronVectors(t *testing.T) {
	text, err := os.ReadFile("../../../../shared/data/cron-vectors.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the vectors are not beside this checkout")
	}
	var vectors []struct {
		Cron, Zone, Source string
		After, Next        time.Time
	}
	if err := errors.Join(err, json.Unmarshal(text, &vectors)); err != nil || len(vectors) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, v := range vectors {
		c, err := ParseCron(v.Cron)
		if err != nil {
			t.Errorf("%s: %v", v.Source, err)
			continue
		}
		zone := mustZone(t, v.Zone)
		if got := c.Next(v.After, zone); !got.Equal(v.Next) {
			t.Errorf("%s: %q after %v is %v, want %v", v.Source, v.Cron, v.After, got.In(zone), v.Next)
		}
		if got := c.Prev(v.Next.Add(time.Second/2), zone); !got.Equal(v.Next) {
			t.Errorf("%s: Prev of %q just after %v is %v", v.Source, v.Cron, v.Next, got)
		}
		if got := c.Prev(v.Next.Add(-time.Nanosecond), zone); got.After(v.After) {
			t.Errorf("%s: Prev of %q just before %v is %v", v.Source, v.Cron, v.Next, got)
		}
	}
	t.Log(len(vectors), "vectors")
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
		c, err := ParseCron(text)
		if never := library.Next(at).IsZero(); never != (err != nil) {
			t.Fatalf("%q: the library finds no firing: %v; error: %v", text, never, err)
		} else if never {
			continue
		}
		if got, want := c.Next(at, time.UTC), library.Next(at); !got.Equal(want) {
			t.Errorf("%q after %v is %v, want %v", text, at, got, want)
		}
		if got, want := c.Prev(at, time.UTC), library.Prev(at.Truncate(time.Minute).Add(time.Minute)); !got.Equal(want) {
			t.Errorf("%q before %v is %v, want %v", text, at, got, want)
		}
	}
}

func TestRareHourlyCronCrossesClockChanges(t *testing.T) {
	c, err := ParseCron("30 * * 2 MON#5")
	if err != nil {
		t.Fatal(err)
	}
	zone, now := mustZone(t, "Europe/Berlin"), utc(t, "2027-07-01")
	if got := c.Next(now, zone); !got.Equal(utc(t, "2044-02-28T23:30")) {
		t.Errorf("Next = %v", got)
	}
	if got := c.Prev(now, zone); !got.Equal(utc(t, "2016-02-29T22:30")) {
		t.Errorf("Prev = %v", got)
	}
}
