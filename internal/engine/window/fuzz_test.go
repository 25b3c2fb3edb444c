package window

import (
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// fuzzSpan checks that whatever is accepted keeps the contract across a skipped midnight.
func fuzzSpan(f *testing.F, span func(a, b string) v1alpha1.Span, seeds ...[2]string) {
	for _, seed := range seeds {
		f.Add(seed[0], seed[1])
	}
	zone, from := mustZone(f, "America/Santiago"), utc(f, "2027-09-01")
	f.Fuzz(func(t *testing.T, a, b string) {
		windows, _ := Compile([]Spec{{When: &v1alpha1.Window{Span: span(a, b)}}}, Env{Zone: zone})
		checkContract(t, windows[0], from, from.Add(100*time.Hour), from.AddDate(0, 0, 8))
	})
}

func FuzzDuring(f *testing.F) {
	fuzzSpan(f, func(a, b string) v1alpha1.Span { return v1alpha1.Span{During: a, TimeZone: b} },
		[2]string{"Mon-Fri,Sun 22:00-06:00,9:00-24:00"}, [2]string{"friday 18:00 – Mon 08:00", "UTC+2"})
}

func FuzzDates(f *testing.F) {
	fuzzSpan(f, func(a, b string) v1alpha1.Span { return v1alpha1.Span{Dates: []string{a, b}} },
		[2]string{"2027-09-05T00:00:00Z", "12-31..09-02"}, [2]string{"02-29", "2027-9-1..2028-01-01"})
}

func FuzzInstants(f *testing.F) {
	fuzzSpan(f, func(a, b string) v1alpha1.Span { return v1alpha1.Span{From: a, Until: b} },
		[2]string{"2027-09-05", "2027-09-06T09:00:00.5+01:00"}, [2]string{"2027-09-02 09:00"})
}

func FuzzCronAndDuration(f *testing.F) {
	fuzzSpan(f, func(a, b string) v1alpha1.Span { return v1alpha1.Span{Cron: a, Duration: b} },
		[2]string{"*/7 22-2 L-3,15W sep-feb FRI#2,1L", "1d12h"}, [2]string{"@hourly", "1.5s"}, [2]string{"* 0-5 * * sunday", "1M"})
}

func FuzzStartAndEnd(f *testing.F) {
	fuzzSpan(f, func(a, b string) v1alpha1.Span { return v1alpha1.Span{Start: a, End: b} },
		[2]string{"* * * * 1-5", "*/2 * * * *"}, [2]string{"30 0 * * *", "0 1 LW * *"})
}

func FuzzDuration(f *testing.F) {
	f.Add("1d12h30m")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDuration(text); err == nil && (d.Days < 0 || d.Elapsed < 0 || d.Nominal() < d.Elapsed) {
			t.Errorf("%q is %v", text, d)
		}
	})
}
