package controller

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// report is what statuses and metrics need to know of a target.
type report struct {
	claims      []*target.Claim
	missing     bool
	held        bool
	fighting    bool
	at, wake    time.Time
	frozenBy    *target.Claim
	wanted      int32 // replicas or units
	saved       int32 // replicas below the original; negative above it
	failure     string
	obstacle    string
	contested   string
	guard       string
	unannotated string
	horizon     time.Time
}

// publish hands a target's state and what happened to it to its sources.
func (c *Controller) publish(t *tracked, out *ledger.Outcome, failure string) {
	r := report{claims: out.Claims, at: out.At, wake: out.Wake, missing: out.Settable() == nil, fighting: out.Fighting, frozenBy: out.Unknown, failure: failure, obstacle: out.Blocked}
	if out.Answer != nil && len(out.Claims) > 0 {
		accounts := t.entry.Accounts()
		r.wanted, r.obstacle, r.contested = out.Answer.Min, out.Obstacle(accounts), out.Contest(accounts, c.webhook)
		r.guard, r.unannotated = out.Guard(), out.Unannotated
		r.held = out.Answer.Held || !out.Answer.Equal(out.Original)
		if out.Autoscaler != nil || out.Main.Kind.Shape == plan.Count {
			r.saved = out.Original.Min - out.Answer.Min
		}
		if stored := t.entry.Stored(); stored != nil && stored.Spec.Ahead != nil && failure == "" {
			r.horizon = stored.Spec.Ahead.Horizon.Time
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	before := t.report
	t.report = r
	t.unrecorded.Store(false)
	c.savings.change(c.clock.Now(), before.saved, r.saved)
	for _, h := range t.changes {
		c.remember(h, c.inventory.Home(t.key), r.claims)
	}
	t.changes = nil
	for _, claim := range slices.Concat(before.claims, r.claims) {
		c.refreshSoon(claim.ClaimKey)
	}
}

// refreshSoon has a status brought up to date, the later the more targets it must sum up. It needs mu.
func (c *Controller) refreshSoon(key target.ClaimKey) {
	if s := c.sources[key]; s != nil {
		delay := time.Duration(s.reach.Load()) * 20 * time.Microsecond
		if c.records.Len() > 0 { // more is to come
			delay *= 5
		}
		c.queueOf(key).AddAfter(key, delay)
	}
}
