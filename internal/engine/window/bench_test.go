package window

import (
	"testing"
	"time"
)

var typical = map[string][]string{
	"during":    {`during: Mon-Fri 09:00-17:00`},
	"except":    {`during: Mon-Fri 09:00-17:00, except: [{dates: [12-24..01-02, 05-01]}]`},
	"cron":      {`cron: 0 9 * * 1-5, duration: 8h`},
	"start-end": {`start: 0 9 * * 1-5, end: 0 17 * * 1-5`},
	"at":        {`at: 0 8 * * 1-5`, `at: 0 20 * * 1-5`},
}

func benchEach(b *testing.B, windows map[string][]string, use func(Window, time.Time)) {
	for name, whens := range windows {
		b.Run(name, func(b *testing.B) {
			w, now := first(b, "Europe/Berlin", whens...), utc(b, "2027-03-01T12:00")
			b.ReportAllocs()
			for b.Loop() {
				use(w, now)
			}
		})
	}
}

func BenchmarkYear(b *testing.B) {
	benchEach(b, typical, func(w Window, now time.Time) { w.Intervals(now, now.Add(365*24*time.Hour)) })
}

func BenchmarkWeek(b *testing.B) {
	benchEach(b, typical, func(w Window, now time.Time) { w.Intervals(now, now.Add(7*24*time.Hour)) })
}

func BenchmarkNext(b *testing.B) {
	benchEach(b, typical, func(w Window, now time.Time) { Next(w, now) })
}

func BenchmarkCostlyNext(b *testing.B) {
	benchEach(b, costly, func(w Window, now time.Time) { Next(w, now) })
}

func BenchmarkCostlyActive(b *testing.B) {
	benchEach(b, costly, func(w Window, now time.Time) { Active(w, now) })
}

func BenchmarkCompile(b *testing.B) {
	for name, whens := range typical {
		b.Run(name, func(b *testing.B) {
			specs, env := specsOf(b, whens...), Env{Zone: mustZone(b, "Europe/Berlin")}
			b.ReportAllocs()
			for b.Loop() {
				Compile(specs, env)
			}
		})
	}
}
