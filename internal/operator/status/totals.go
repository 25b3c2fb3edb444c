package status

import (
	"time"

	"tidetable.dev/tidetable/internal/operator/queue"
)

// Totals sum up all reports, for the metrics.
type Totals struct {
	Targets, Held, Fighting, Late int
	// Horizon is the earliest of any target, or zero.
	Horizon time.Time
	// Saved and Added are the replica-seconds below and above the originals.
	Saved, Added float64
}

// Totals returns them as of now.
func (t *Tracker) Totals() Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.savings.change(t.clock.Now(), 0, 0)
	totals := Totals{Saved: t.savings.saved, Added: t.savings.added}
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
		totals.Horizon = queue.Earliest(totals.Horizon, report.Horizon)
	}
	return totals
}

// savings integrates the replicas below and above the originals over time.
type savings struct {
	below, above int64
	saved, added float64
	since        time.Time
}

// change tells that one target, which was some replicas below its original, is now at another number.
func (s *savings) change(now time.Time, before, after int32) {
	if elapsed := now.Sub(s.since).Seconds(); elapsed > 0 {
		s.saved += float64(s.below) * elapsed
		s.added += float64(s.above) * elapsed
	}
	s.since = now
	s.below += int64(max(after, 0) - max(before, 0))
	s.above += int64(max(-after, 0) - max(-before, 0))
}
