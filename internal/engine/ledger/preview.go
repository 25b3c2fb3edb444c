package ledger

import (
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Planned is a target with the plan that the operator would follow.
type Planned struct {
	Observed
	// Plan is nil for a target that is missing or blocked.
	Plan    *plan.Plan
	Records target.Records
}

// Preview plans a target without writing anything. The record, which supplies the originals, may be nil.
func Preview(inv *target.Inventory, key object.Ref, record *v1alpha1.ScheduledTarget, now time.Time) Planned {
	e := openReadOnly(key, record)
	p := Planned{Observed: Observe(inv, key, &e.spec)}
	if p.Settable() != nil {
		learner{&e.workingRecord, &p.Observed, now, now}.learn()
		p.Records = e.Records()
		p.Plan = plan.New(p.Subject(p.Records), e.ruleSets(&p.Observed))
	}
	return p
}
