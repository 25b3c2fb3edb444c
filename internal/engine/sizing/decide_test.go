package sizing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
)

var noon = time.Date(2027, 2, 1, 12, 0, 0, 0, time.UTC)

func used(fraction float64) Reading { return Reading{Fraction: fraction, Known: true} }

func ago(minutes int) time.Time { return noon.Add(-time.Duration(minutes) * time.Minute) }

// The expected values are model-labelled.
func TestDecide(t *testing.T) {
	const (
		high = "targetCPU: {highPriority: 60}\n"
		both = "targetCPU: {highPriority: 60, total: 80}\n"
	)
	idle := Instance{Size: 8000, HighPriority: used(0.01), Storage: used(0), DiskLoad: used(0)}
	idleSince := func(t time.Time) Instance { in := idle; in.Resized = t; return in }
	for _, c := range []struct {
		name, spec   string
		in           Instance
		wanted, size int32
		reason       Reason
		until        time.Time
	}{
		{name: "on target", spec: high, in: Instance{Size: 3000, HighPriority: used(0.1 + 0.2 + 0.3)}, wanted: 3000, size: 3000, reason: Steady},
		{name: "just over", spec: high, in: Instance{Size: 3000, HighPriority: used(0.601)}, wanted: 4000, size: 4000, reason: Resizing},
		{name: "growth waits for nothing", spec: high + `scaleDown: {when: {calendar: gone}}`, in: Instance{Size: 3000, HighPriority: used(1), Resized: ago(5)}, wanted: 5000, size: 5000, reason: Resizing},
		{name: "hundreds", spec: high + "processingUnits: {min: 100}", in: Instance{Size: 400, HighPriority: used(0.8)}, wanted: 600, size: 600, reason: Resizing},
		{name: "at max", spec: high, in: Instance{Size: 10000, HighPriority: used(1e12)}, wanted: 10000, size: 10000, reason: AtMax},
		{name: "the larger need wins", spec: both, in: Instance{Size: 4000, HighPriority: used(0.1), Total: used(1)}, wanted: 5000, size: 5000, reason: Resizing},
		{name: "one known CPU grows", spec: both, in: Instance{Size: 4000, Total: used(1)}, wanted: 5000, size: 5000, reason: Resizing},
		{name: "one known CPU does not shrink", spec: both, in: idle, wanted: 8000, size: 8000, reason: MetricsUnknown},
		{name: "unknown just after a resize", spec: high, in: Instance{Size: 4000, Resized: ago(3)}, wanted: 4000, size: 4000, reason: WaitingMetrics},
		{name: "the floor needs no metrics", spec: high, in: Instance{Size: 300}, wanted: 1000, size: 1000, reason: Resizing},
		{name: "max needs no CPU", spec: high, in: Instance{Size: 20000, Storage: used(0), DiskLoad: used(0)}, wanted: 10000, size: 18000, reason: Resizing},
		{name: "without a target it follows min", in: idle, wanted: 1000, size: 6000, reason: Resizing},
		{name: "a step is not exceeded", spec: "scaleDown: {step: 2500}", in: idle, wanted: 1000, size: 6000, reason: Resizing},
		{name: "a small step still moves", spec: "scaleDown: {step: 100}", in: idle, wanted: 1000, size: 7000, reason: Resizing},
		{name: "the interval", spec: high, in: idleSince(ago(54)), wanted: 1000, size: 8000, reason: WaitingInterval, until: ago(-1)},
		{name: "the interval is over", spec: high, in: idleSince(ago(55)), wanted: 1000, size: 6000, reason: Resizing},
		{name: "outside the window", spec: `scaleDown: {when: {during: "22:00-06:00", timeZone: Asia/Tokyo}}`, in: idle, wanted: 1000, size: 8000, reason: WaitingWindow, until: ago(-60)},
		{name: "a window that is over", spec: `scaleDown: {when: {until: "2020-01-01"}}`, in: idle, wanted: 1000, size: 8000, reason: WaitingWindow},
		{name: "inside a calendar", spec: `scaleDown: {when: {calendar: every-day}}`, in: idle, wanted: 1000, size: 6000, reason: Resizing},
		{name: "a missing exception", spec: `scaleDown: {when: {except: [{calendar: gone}]}}`, in: idle, wanted: 1000, size: 8000, reason: CalendarMissing},
		{name: "a missing calendar is told early", spec: `scaleDown: {when: {calendar: gone}}`, in: Instance{Size: 1000}, wanted: 1000, size: 1000, reason: CalendarMissing},
		{name: "storage limits a shrink", in: Instance{Size: 4000, Storage: used(0.5), DiskLoad: used(0.1)}, wanted: 3000, size: 3000, reason: Resizing},
		{name: "storage beats max", in: Instance{Size: 12000, Storage: used(0.9)}, wanted: 12000, size: 12000, reason: StorageFloor},
		{name: "disk load limits a shrink", in: Instance{Size: 4000, Storage: used(0.1), DiskLoad: used(0.5)}, wanted: 3000, size: 3000, reason: Resizing},
		{name: "disk load grows nothing", in: Instance{Size: 4000, Storage: used(0.1), DiskLoad: used(1.2)}, wanted: 4000, size: 4000, reason: StorageFloor},
		{name: "unknown disk load", in: Instance{Size: 4000, Storage: used(0)}, wanted: 1000, size: 4000, reason: MetricsUnknown},
		{name: "unknown storage", in: Instance{Size: 4000}, wanted: 1000, size: 4000, reason: MetricsUnknown},
	} {
		d := policyWith(t, c.spec).Decide(c.in, noon)
		if d.Wanted != c.wanted || d.Size != c.size || d.Reason != c.reason || !d.Until.Equal(c.until) {
			t.Errorf("%s: got %+v, want %d now and %d in the end, %s until %v", c.name, d, c.size, c.wanted, c.reason, c.until)
		}
	}
}

func TestDecideKeepsItsPromises(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	size := func() int32 {
		return v1alpha1.LegalProcessingUnits(random.Int32N([]int32{1200, 20000}[random.IntN(2)]))
	}
	reading := func() Reading { return Reading{Fraction: random.Float64() * 1.1, Known: random.IntN(5) > 0} }
	for range 300 {
		a, b, step, target := size(), size(), 100+random.Int32N(4000), 1+random.Int32N(99)
		p := policyWith(t, fmt.Sprintf("{processingUnits: {min: %d, max: %d}, targetCPU: {highPriority: %d}, scaleDown: {step: %d}}", min(a, b), max(a, b), target, step))
		for range 100 {
			in := Instance{Size: size(), Resized: ago(random.IntN(120)), HighPriority: reading(), Storage: reading(), DiskLoad: reading()}
			d := p.Decide(in, noon)
			after := func(r Reading) float64 { return r.Fraction * 100 * float64(in.Size) / float64(d.Size) }
			shrinks := d.Size < in.Size
			for promise, broken := range map[string]bool{
				"a legal size":            d.Size != v1alpha1.LegalProcessingUnits(d.Size),
				"at least min":            d.Size < p.Min,
				"no growth past max":      d.Size > max(p.Max, in.Size),
				"CPU on target below max": in.HighPriority.Known && d.Size < p.Max && after(in.HighPriority) > float64(target)+1e-6,
				"unknown CPU is not 0%":   shrinks && !in.HighPriority.Known && d.Size < p.Max,
				"storage fits":            shrinks && (!in.Storage.Known || after(in.Storage) > floorTarget+1e-6),
				"disk load fits":          shrinks && (!in.DiskLoad.Known || after(in.DiskLoad) > floorTarget+1e-6),
				"the interval":            shrinks && noon.Sub(in.Resized) < defaultInterval,
				"the step":                in.Size-d.Size > step && v1alpha1.LegalProcessingUnits(d.Size+1) != in.Size,
				"a reason":                (d.Reason == Resizing) != (d.Size != in.Size) || d.Size == in.Size && d.Message == "",
			} {
				if broken {
					t.Fatalf("%s: %+v with %+v gave %+v", promise, p, in, d)
				}
			}
		}
	}
}

func TestRead(t *testing.T) {
	type regions = map[string][]Point
	for _, c := range []struct {
		name    string
		regions regions
		resized time.Time
		want    Reading
	}{
		{name: "nothing"},
		{name: "a true zero", regions: regions{"a": {{ago(3), 0}}}, want: used(0)},
		{name: "the busiest region", regions: regions{"a": {{ago(3), 0.3}}, "b": {{ago(4), 0.5}}}, want: used(0.5)},
		{name: "the recent peak", regions: regions{"a": {{ago(3), 0.1}, {ago(7), 0.4}, {ago(8), 0.9}}}, want: used(0.4)},
		{name: "stale", regions: regions{"a": {{ago(7), 0.3}}}},
		{name: "one region is stale", regions: regions{"a": {{ago(3), 0.1}}, "b": {{ago(9), 0.9}}}},
		{name: "one region is empty", regions: regions{"a": {{ago(3), 0.1}}, "b": nil}},
		{name: "only the old size", regions: regions{"a": {{ago(3), 0.9}}}, resized: ago(4)},
		{name: "the old size is left out", regions: regions{"a": {{ago(3), 0.2}, {ago(4), 0.9}}}, resized: ago(5), want: used(0.2)},
		{name: "not numbers", regions: regions{"a": {{ago(3), math.NaN()}, {ago(4), math.Inf(1)}, {ago(5), -1}}}},
	} {
		if got := Read(c.regions, c.resized, noon); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
