package status

import (
	"time"

	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/shrink"
)

// Usage is replicas and what they request: at an instant, or summed over hours.
type Usage struct {
	Replicas float64
	Requests savings.Resources
}

func (u Usage) plus(o Usage, times float64) Usage {
	sum := Usage{u.Replicas + times*o.Replicas, u.Requests.Plus(o.Requests.Times(times))}
	// Rounding must not leave a rate below zero, which would make a counter fall.
	sum.Requests = savings.Resources{CPU: max(sum.Requests.CPU, 0), Memory: max(sum.Requests.Memory, 0), GPU: max(sum.Requests.GPU, 0)}
	if sum.Replicas == 0 {
		return Usage{}
	}
	return sum
}

// Savings are the usage below the originals, and that above them.
type Savings struct{ Saved, Added Usage }

// integral sums the savings of some targets over time.
type integral struct {
	targets    int
	now, hours Savings
	since      time.Time
}

func (i *integral) until(now time.Time) Savings {
	if elapsed := now.Sub(i.since).Hours(); elapsed > 0 {
		i.hours = Savings{i.hours.Saved.plus(i.now.Saved, elapsed), i.hours.Added.plus(i.now.Added, elapsed)}
	}
	i.since = now
	return i.hours
}

// count adds a report, which may be nil, with a sign of 1, or takes it away with -1.
func (i *integral) count(report *Report, sign int) {
	if report == nil {
		return
	}
	i.targets += sign
	replica, replicas := Usage{1, ptr.Deref(report.Requests, savings.Resources{})}, float64(sign)*float64(report.Saved)
	if report.Saved > 0 {
		i.now.Saved = i.now.Saved.plus(replica, replicas)
	} else {
		i.now.Added = i.now.Added.plus(replica, -replicas)
	}
}

// countSavings replaces one target's report with another. Either may be nil.
func (t *Tracker) countSavings(namespace string, before, after *Report) {
	if t.saved[namespace] == nil {
		t.saved[namespace] = &integral{}
	}
	for _, i := range []*integral{&t.ever, t.saved[namespace]} {
		i.until(t.clock.Now())
		i.count(before, -1)
		i.count(after, 1)
	}
	if t.saved[namespace].targets == 0 {
		shrink.Delete(&t.saved, namespace)
	}
}
