package window

import (
	"time"

	cron "github.com/netresearch/go-cron"
)

// model evaluates windows minute by minute, straight from their definitions. It shares no code with the engine:
// it reads the clock with Time.In, and matches crons with the library's own search.
type model struct {
	start time.Time
	walls []time.Time // what the clock shows in each minute
	highs []time.Time // the most that it has shown so far
}

// truth has a value for each minute of a model.
type truth []bool

func newModel(zone *time.Location, start time.Time, minutes int) *model {
	m := &model{start: start}
	var high time.Time
	for i := range minutes {
		t := m.at(i).In(zone)
		wall := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
		if wall.After(high) {
			high = wall
		}
		m.walls, m.highs = append(m.walls, wall), append(m.highs, high)
	}
	return m
}

func (m *model) at(i int) time.Time { return m.start.Add(time.Duration(i) * time.Minute) }

func (m *model) each(holds func(i int) bool) truth {
	out := make(truth, len(m.walls))
	for i := range out {
		out[i] = holds(i)
	}
	return out
}

// reaches is the first minute in which the clock reads wall or later.
func (m *model) reaches(wall time.Time) int {
	i := max(0, min(int(wall.Sub(m.start).Minutes())-15*60, len(m.walls)))
	for i < len(m.walls) && m.walls[i].Before(wall) {
		i++
	}
	return i
}

func libraryCron(text string) *cron.SpecSchedule {
	schedule, err := cronParser.WithMaxSearchYears(50).Parse(text)
	if err != nil {
		panic(err)
	}
	return schedule.(*cron.SpecSchedule)
}

func selectsEveryHour(text string) bool { return libraryCron(text).Hour&0xffffff == 0xffffff }

// firings gives, for each minute, the last wall-clock time that fires in it, or the zero time.
func (m *model) firings(text string, asShown bool) []time.Time {
	schedule, matches := libraryCron(text), map[int64]bool{}
	for t := m.walls[0].Add(-24 * time.Hour); t.Before(m.highs[len(m.highs)-1]); {
		t = schedule.Next(t)
		matches[t.Unix()] = true
	}
	out := make([]time.Time, len(m.walls))
	for i := 1; i < len(out); i++ {
		if asShown {
			if matches[m.walls[i].Unix()] {
				out[i] = m.walls[i]
			}
			continue
		}
		for wall := m.highs[i-1].Add(time.Minute); !wall.After(m.highs[i]); wall = wall.Add(time.Minute) {
			if matches[wall.Unix()] {
				out[i] = wall
			}
		}
	}
	return out
}

func (m *model) cronDuration(text string, days, minutes int) truth {
	firings, end := m.firings(text, selectsEveryHour(text)), 0
	return m.each(func(i int) bool {
		if wall := firings[i]; !wall.IsZero() && days == 0 {
			end = max(end, i+minutes)
		} else if !wall.IsZero() {
			end = max(end, m.reaches(wall.AddDate(0, 0, days))+minutes)
		}
		return i < end
	})
}

func (m *model) startAndEnd(start, end string) truth {
	asShown := selectsEveryHour(start) && selectsEveryHour(end)
	starts, ends, open := m.firings(start, asShown), m.firings(end, asShown), false
	return m.each(func(i int) bool {
		if !starts[i].IsZero() || !ends[i].IsZero() {
			open = !starts[i].Before(ends[i])
		}
		return open
	})
}

// atRule is when one rule holds, given the filtered firings of every rule.
func (m *model) atRule(firings [][]time.Time, rule int) truth {
	holds := false
	return m.each(func(i int) bool {
		var latest time.Time
		for _, f := range firings {
			if f[i].After(latest) {
				latest = f[i]
			}
		}
		if !latest.IsZero() {
			holds = firings[rule][i].Equal(latest)
		}
		return holds
	})
}

func (m *model) intervals(values truth, from, until int) []Interval {
	var out []Interval
	for i := from; i < until; i++ {
		if values[i] && (i == from || !values[i-1]) {
			out = append(out, Interval{Start: m.at(i)})
		}
		if values[i] {
			out[len(out)-1].End = m.at(i + 1)
		}
	}
	return out
}
