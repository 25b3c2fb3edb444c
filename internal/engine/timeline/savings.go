package timeline

import (
	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/savings"
)

// Savings returns the hours of each resource that the target's pods request under its originals, less those under a
// timeline of its plan. An autoscaler counts at its min. It returns nil if the requests are unknown.
func (t *Target) Savings(line Timeline) *savings.Resources {
	if t.requests == nil {
		return nil
	}
	planned, original := t.Hours(line)
	return new(t.requests.Times(original - planned))
}

// Hours returns the replica-hours of a timeline, and those of the same time under the original.
func (t *Target) Hours(line Timeline) (planned, original float64) {
	running := lo.Ternary(t.switchedOff, 0, t.Plan.Original.Min)
	for step, end := range line.Spans() {
		seconds := float64(end.Unix() - step.At.Unix())
		saved := plan.ReplicasSaved(t.Plan.Original.Min, line.States[step.State].Least.Min, t.switchedOff)
		planned, original = planned+float64(running-saved)*seconds, original+float64(running)*seconds
	}
	return planned / 3600, original / 3600
}
