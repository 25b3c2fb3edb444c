package sizing

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
)

func empty(size int32) Instance { return Instance{Size: size, Storage: used(0), DiskLoad: used(0)} }

// The expected values are model-labelled.
func TestDecideLimits(t *testing.T) {
	const (
		closed = `scaleDown: {when: {during: "22:00-06:00"}}`
		wide   = "processingUnits: {min: 1000, max: 50000}"
		small  = "processingUnits: {min: 1000, max: 2000}"
	)
	for _, c := range []struct {
		spec          string
		in            Instance
		present, want Limits
		reason        Reason
	}{
		{"", empty(4000), Limits{4000, 20000}, Limits{1000, 10000}, Managed},
		{"processingUnits: {min: 200, max: 500}", empty(2000), Limits{2000, 4000}, Limits{1000, 1000}, Managed},
		{"processingUnits: {min: 2000000000, max: 2000000000}", empty(2e9), Limits{1000, 1000}, Limits{2e9, 2e9}, Managed},
		{wide, empty(5000), Limits{5000, 50000}, Limits{1000, 10000}, Managed},
		{wide, Instance{Size: 8000}, Limits{1000, 10000}, Limits{2000, 20000}, Managed},
		{wide, Instance{Size: 30000}, Limits{3000, 30000}, Limits{5000, 50000}, Managed},
		{wide, Instance{Size: 2000}, Limits{2000, 20000}, Limits{2000, 20000}, MetricsUnknown},
		{wide, Instance{Size: 2000, Resized: ago(1)}, Limits{2000, 20000}, Limits{2000, 20000}, WaitingMetrics},
		{small, Instance{Size: 30000, Storage: used(0.5), DiskLoad: used(0)}, Limits{4000, 40000}, Limits{2000, 20000}, StorageFloor},
		{small, Instance{Size: 30000, Storage: used(0.9), DiskLoad: used(0)}, Limits{4000, 40000}, Limits{3000, 30000}, StorageFloor},
		{"", Instance{Size: 8000, Storage: used(0), DiskLoad: used(0.3)}, Limits{8000, 10000}, Limits{4000, 10000}, StorageFloor},
		{closed, empty(4000), Limits{4000, 5000}, Limits{4000, 10000}, WaitingWindow},
		{closed, empty(1000), Limits{1000, 5000}, Limits{1000, 10000}, Managed},
		{"scaleDown: {when: {calendar: gone}}", empty(4000), Limits{4000, 20000}, Limits{4000, 20000}, CalendarMissing},
	} {
		if got, d := policyWith(t, c.spec).DecideLimits(c.present, c.in, noon); got != c.want || d.Reason != c.reason {
			t.Errorf("%s from %v with %+v: got %v (%s), want %v (%s)", c.spec, c.present, c.in, got, d.Reason, c.want, c.reason)
		}
	}
}

func TestDecideLimitsKeepsItsPromises(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	bound := func() int32 {
		return v1alpha1.LegalProcessingUnits(random.Int32N([]int32{3000, 90000}[random.IntN(2)]))
	}
	nodes := func(least, most int32) int32 { return least + node*random.Int32N((most-least)/node+1) }
	reading := func() Reading {
		return Reading{Fraction: random.Float64() * random.Float64(), Known: random.IntN(5) > 0}
	}
	for range 300 {
		a, b := bound(), bound()
		p := policyWith(t, fmt.Sprintf("processingUnits: {min: %d, max: %d}", min(a, b), max(a, b)))
		for range 100 {
			present := Limits{Min: nodes(node, 12*node)}
			present.Max = nodes(present.Min, 10*present.Min)
			in := Instance{Size: nodes(present.Min, present.Max), Storage: reading(), DiskLoad: reading()}
			got, d := p.DecideLimits(present, in, noon)
			again, _ := p.DecideLimits(got, in, noon)
			overfull := func(r Reading, size int32) bool {
				return size < in.Size && r.Fraction*100*float64(in.Size)/float64(size) > floorTarget+1e-6
			}
			known, most := in.Storage.Known && in.DiskLoad.Known, max(p.Max, node)
			for promise, broken := range map[string]bool{
				"Google accepts them":      got.Min%node != 0 || got.Max%node != 0 || got.Min < node || got.Max < got.Min || got.Max > 10*got.Min,
				"at least min":             got.Min < p.Min,
				"never raised past max":    got.Max > max(most, present.Max),
				"no growth past max":       known && got.Max > max(most, in.Size),
				"past max for a reason":    got.Max > most && d.Reason == Managed,
				"min buys nothing unasked": got.Min > max(p.Min, in.Size),
				"room to double":           got.Max < min(p.Max, 2*in.Size),
				"unknown lowers nothing":   !known && (got.Min < present.Min || got.Max < present.Max),
				"storage fits":             overfull(in.Storage, got.Max),
				"disk load fits":           got.Min < present.Min && overfull(in.DiskLoad, got.Min),
				"they settle":              again != got,
			} {
				if broken {
					t.Fatalf("%s: %+v from %v with %+v gave %v, %+v", promise, p, present, in, got, d)
				}
			}
		}
	}
}
