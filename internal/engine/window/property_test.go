package window

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// clockChanges are days on which a zone does something awkward.
var clockChanges = [][2]string{
	{"America/New_York", "2027-03-14"}, {"America/New_York", "2027-11-07"}, {"Europe/Berlin", "2027-03-28"}, {"Europe/Berlin", "2027-10-31"},
	{"Australia/Lord_Howe", "2027-04-04"}, {"Australia/Lord_Howe", "2027-10-03"}, // half an hour
	{"America/Santiago", "2027-04-04"}, {"America/Santiago", "2027-09-05"}, {"America/Havana", "2027-11-07"}, // at midnight
	{"Pacific/Chatham", "2027-04-04"}, {"Pacific/Chatham", "2027-09-26"}, // at 02:45
	{"Antarctica/Troll", "2027-03-28"}, {"Antarctica/Troll", "2027-10-31"}, // two hours
	{"America/St_Johns", "2006-10-29"},                               // at 00:01, back into the day before
	{"Pacific/Apia", "2011-12-30"},                                   // a whole day is skipped
	{"Europe/Berlin", "2040-12-31"}, {"Europe/Dublin", "2028-12-31"}, // the end of a leap year past the zone's table
	{"Asia/Kathmandu", "2028-02-29"}, {"UTC", "2027-01-01"},
}

const (
	minutesPerDay = 24 * 60
	warmUp        = 9 * minutesPerDay // in which every generated cron fires
	compared      = 4 * minutesPerDay
)

// generator writes random windows, and with each its truth by the model.
type generator struct {
	*rand.Rand
	*model
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (g generator) cron() string {
	return strings.Join([]string{
		pick(g.Rand, "0", "0", "30", "15,45", "*/20", "50", "10", "59", "0-5", "*"),
		pick(g.Rand, "*", "*", "0", "1", "2", "2", "3", "23", "1-3", "22-2", "*/6", "0-22"),
		"* *", pick(g.Rand, "*", "*", "*", "0", "6", "sat-sun", "1-5", "fri-mon"),
	}, " ")
}

func (g generator) clock() int {
	return pick(g.Rand, 0, 1, 2, 2, 3, 9, 23)*60 + pick(g.Rand, 0, 0, 15, 30, 45)
}

func clockText(n int) string { return fmt.Sprintf("%02d:%02d", n/60, n%60) }

func (g generator) during(s *v1alpha1.Span) truth {
	firstDay, lastDay, opens, closes := g.IntN(7), g.IntN(7), g.clock(), g.clock()
	if opens == closes {
		closes = minutesPerDay
	}
	span := g.IntN(4) == 0 && firstDay != lastDay && closes < minutesPerDay
	s.During = fmt.Sprintf("%.3s-%.3s %s-%s", time.Weekday(firstDay), time.Weekday(lastDay), clockText(opens), clockText(closes))
	if span {
		s.During = fmt.Sprintf("%.3s %s-%.3s %s", time.Weekday(firstDay), clockText(opens), time.Weekday(lastDay), clockText(closes))
	}
	listed := func(d int) bool { return (d-firstDay+14)%7 <= (lastDay-firstDay+7)%7 }
	return g.each(func(i int) bool {
		d, n := int(g.highs[i].Weekday()), g.highs[i].Hour()*60+g.highs[i].Minute()
		switch {
		case span:
			return listed(d) && (d != firstDay || n >= opens) && (d != lastDay || n < closes)
		case opens < closes:
			return listed(d) && n >= opens && n < closes
		}
		return listed(d) && n >= opens || listed(d-1) && n < closes
	})
}

func (g generator) someDay() time.Time {
	return g.walls[warmUp+g.IntN(compared)].Truncate(24 * time.Hour)
}

func (g generator) dates(s *v1alpha1.Span) truth {
	from, layout := g.someDay(), pick(g.Rand, "2006-01-02", "01-02")
	to := from.AddDate(0, 0, g.IntN(3))
	s.Dates = []string{from.Format(layout) + ".." + to.Format(layout)}
	return g.each(func(i int) bool { return !g.highs[i].Before(from) && g.highs[i].Before(to.Add(24*time.Hour)) })
}

func (g generator) cronFor(s *v1alpha1.Span) truth {
	days, minutes := pick(g.Rand, 0, 0, 0, 0, 1, 2), pick(g.Rand, 1, 10, 20, 30, 45, 60, 90, 300, 1440)
	if days > 0 && g.IntN(2) == 0 {
		minutes = 0
	}
	s.Cron, s.Duration = g.cron(), fmt.Sprintf("%dd%dm", days, minutes)
	return g.cronDuration(s.Cron, days, minutes)
}

func (g generator) startEnd(s *v1alpha1.Span) truth {
	s.Start, s.End = g.cron(), g.cron()
	return g.startAndEnd(s.Start, s.End)
}

func (g generator) bound() (text string, index int) {
	wall := g.someDay().Add(time.Duration(g.clock()) * time.Minute)
	return wall.Format("2006-01-02T15:04"), g.reaches(wall)
}

// span fills in s, and returns its truth and the minute of its `until`.
func (g generator) span(s *v1alpha1.Span, forms int, excepts []truth) (truth, int) {
	var parts []truth
	for _, i := range g.Perm(4)[:forms] {
		parts = append(parts, []func(*v1alpha1.Span) truth{g.during, g.dates, g.cronFor, g.startEnd}[i](s))
	}
	s.Invert = s.At == "" && g.IntN(5) == 0
	from, until := 0, len(g.walls)
	if g.IntN(8) == 0 {
		s.From, from = g.bound()
	} else if g.IntN(8) == 0 {
		s.Until, until = g.bound()
	}
	return g.each(func(i int) bool {
		holds := true
		for _, part := range parts {
			holds = holds && part[i]
		}
		for _, except := range excepts {
			holds = holds && !except[i]
		}
		return holds != s.Invert && i >= from && i < until
	}), until
}

func (g generator) window(w *v1alpha1.Window, forms int) (truth, int) {
	w.Except = make([]v1alpha1.Span, pick(g.Rand, 0, 0, 0, 1, 2))
	var excepts []truth
	for i := range w.Except {
		except, _ := g.span(&w.Except[i], 1, nil)
		excepts = append(excepts, except)
	}
	return g.span(&w.Span, forms, excepts)
}

func (g generator) rules() (specs []Spec, truths []truth) {
	if g.IntN(3) > 0 {
		w := &v1alpha1.Window{}
		values, _ := g.window(w, pick(g.Rand, 1, 1, 1, 2))
		return []Spec{{When: w}}, []truth{values}
	}
	var firings [][]time.Time
	var untils []int
	for range 2 + g.IntN(2) {
		w := &v1alpha1.Window{Span: v1alpha1.Span{At: g.cron()}}
		counts, until := g.window(w, pick(g.Rand, 0, 0, 1))
		// The model knows nothing before its first minute, and its forms need a week to settle.
		const settled = warmUp - minutesPerDay
		if w.From == "" {
			w.From = g.at(settled).Format(time.RFC3339)
		}
		fired := g.firings(w.At, selectsEveryHour(w.At))
		for i := range fired {
			if !counts[i] || i < settled {
				fired[i] = time.Time{}
			}
		}
		specs, firings, untils = append(specs, Spec{When: w}), append(firings, fired), append(untils, until)
	}
	for rule, until := range untils {
		holds := g.atRule(firings, rule)
		truths = append(truths, g.each(func(i int) bool { return holds[i] && i < until }))
	}
	return specs, truths
}

func TestEngineAgreesWithMinuteByMinuteModel(t *testing.T) {
	rounds := 20
	if testing.Short() {
		rounds = 3
	}
	for seed, change := range clockChanges {
		t.Run(change[0]+" "+change[1], func(t *testing.T) {
			zone := mustZone(t, change[0])
			start := utc(t, change[1]).Add(-(warmUp + compared/2) * time.Minute)
			g := generator{rand.New(rand.NewPCG(uint64(seed), 1)), newModel(zone, start, warmUp+compared)}
			for checked, tried := 0, 0; checked < rounds; tried++ {
				specs, truths := g.rules()
				windows, problems := Compile(specs, Env{Zone: zone})
				if problems.Refused() {
					if tried > 2*rounds+10 || !strings.Contains(problems.Err().Error(), "never closes") {
						t.Fatal(problems.Err())
					}
					continue
				}
				checked++
				for i, w := range windows {
					if g.compare(t, w, truths[i]); t.Failed() {
						text, _ := json.Marshal(specs)
						t.Fatalf("in rule %d of %s", i, text)
					}
				}
			}
		})
	}
}

func (g generator) compare(t *testing.T, w Window, values truth) {
	from, until := g.at(warmUp), g.at(len(values))
	want := g.intervals(values, warmUp, len(values))
	if got := w.Intervals(from, until); !same(got, want) {
		t.Errorf("got  %s\nwant %s", show(got), show(want))
		return
	}
	for range 8 {
		i := warmUp + g.IntN(compared)
		probe := g.at(i).Add(pick(g.Rand, 0, time.Nanosecond, time.Minute-time.Nanosecond))
		checkContract(t, w, from, probe, until)
		start, end := Next(w, probe)
		for _, next := range []struct {
			got   time.Time
			opens bool
		}{{start, true}, {end, false}} {
			j := i + 1
			for j < len(values) && (values[j] == values[j-1] || values[j] != next.opens) {
				j++
			}
			if j < len(values) && !next.got.Equal(g.at(j)) || j == len(values) && !next.got.IsZero() && next.got.Before(until) {
				t.Errorf("Next(%v) = %v, %v; want one at %v", probe, start, end, g.at(j))
			}
		}
	}
	for i := warmUp; i < len(values); i += 1 + g.IntN(30) {
		if Active(w, g.at(i)) != values[i] {
			t.Errorf("Active(%v) = %v", g.at(i), !values[i])
		}
	}
}
