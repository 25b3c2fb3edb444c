package status

import (
	"time"

	"tidetable.dev/tidetable/internal/operator/queue"
)

// Totals sum up all reports, for the metrics.
type Totals struct {
	Targets, Held, Fighting, Late, Paused int
	// Horizon is the earliest of any target, or zero.
	Horizon time.Time
	// Savings are those of all targets, and ByNamespace those of each namespace that has any.
	Savings     Savings
	ByNamespace map[string]Savings
}

// Totals returns them as of now.
func (t *Tracker) Totals() Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	totals := Totals{Savings: t.ever.until(t.clock.Now()), ByNamespace: map[string]Savings{}}
	for namespace, saved := range t.saved {
		totals.ByNamespace[namespace] = saved.until(t.clock.Now())
	}
	for _, report := range t.reports {
		if len(report.Sources) > 0 && !report.Missing {
			totals.Targets++
		}
		if report.Held {
			totals.Held++
		}
		if report.Fighting {
			totals.Fighting++
		}
		if report.Late {
			totals.Late++
		}
		if report.Pause != nil && len(report.Sources) > 0 {
			totals.Paused++
		}
		totals.Horizon = queue.Earliest(totals.Horizon, report.Horizon)
	}
	return totals
}
