package ledger

import (
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Cluster is an inventory with the stored records.
type Cluster struct {
	*target.Inventory
	// Record returns nil for a target without one. It is nil itself if none has.
	Record func(object.Ref) *v1alpha1.ScheduledTarget
}

func (c Cluster) record(key object.Ref) *v1alpha1.ScheduledTarget {
	if c.Record == nil {
		return nil
	}
	return c.Record(key)
}

func (c Cluster) spec(key object.Ref) *v1alpha1.ScheduledTargetSpec {
	if record := c.record(key); record != nil {
		return &record.Spec
	}
	return &v1alpha1.ScheduledTargetSpec{}
}

// Observe reads a target. The first release kept the originals of an autoscaler that names its workload's kind
// in lower case in a record of that spelling, which they are taken from.
func (c Cluster) Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) Observed {
	obs := Observe(c.Inventory, key, record)
	if o := obs.Autoscaler; o != nil && o.TargetKey() != key {
		obs.inherited = c.spec(o.TargetKey()).Objects
	}
	return obs
}

// Planned is a target with the plan that the operator would follow.
type Planned struct {
	Observed
	// Plan is nil for a target that is missing or blocked.
	Plan    *plan.Plan
	Records target.Records
	// StartupTimes are those in its record.
	StartupTimes []metav1.Duration
	// Awaited is a target of another wave for which it waits now, or nil.
	Awaited *object.Ref
}

// Preview plans a target without writing anything. Its Pause is nil unless that lasts.
func (c Cluster) Preview(key object.Ref, now time.Time) Planned {
	p := c.plan(key, now)
	if !p.Pause.LastsAt(now) {
		p.Pause = nil
	} else if p.Plan != nil {
		var written []*plan.Rule
		if o := p.Settable(); o.Kind.Ahead != nil {
			written = o.Kind.Ahead.Ceilings(o.Name, o.Fields)
		}
		since := lo.Earliest(now.Truncate(time.Second), lo.Ternary(p.Pause.Since.IsZero(), now, p.Pause.Since)) // the API server's clock may be ahead
		p.Plan.Pause(p.Pause.Key.ID(), window.Between(since, p.Pause.Until), p.LiveValues(p.Records), written)
	}
	if record := c.spec(key); record.WaitingSince != nil && p.Pause == nil {
		if awaited, waits := c.Awaited(p.Target, record.Asleep, object.Ref{}, now); waits {
			p.Awaited = &awaited
		}
	}
	return p
}

func (c Cluster) plan(key object.Ref, now time.Time) Planned {
	e := openReadOnly(key, c.record(key))
	p := Planned{Observed: c.Observe(key, e.spec), StartupTimes: e.spec.StartupTimes}
	if c.HasWaves(key.Namespace) {
		p.Waves = c
	}
	if p.Settable() != nil {
		learner{&e.workingRecord, &p.Observed, now, now}.learn()
		if e.spec.Lead.Duration.Duration == 0 {
			e.updateLead(&p.Observed, now)
		}
		p.Records = e.Records()
		p.Plan = plan.New(e.subject(&p.Observed), e.ruleSets(&p.Observed))
	}
	return p
}
