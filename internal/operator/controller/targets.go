package controller

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
)

// forgetAfter is how long a target is remembered after its record, so that a late watch event cannot bring that back.
const forgetAfter = 10 * time.Minute

// tracked is the controller's state for one target.
type tracked struct {
	key target.Ref
	// unrecorded is true from a settling until its bookkeeping.
	unrecorded atomic.Bool
	failing    atomic.Bool
	writing    atomic.Pointer[target.Patch]

	// working is held across requests, by whichever queue has the target.
	working   sync.Mutex
	entry     *ledger.Entry
	changes   []happening // since the last report
	idleSince time.Time
	pauses    int64 // of the process, when the entry was last used

	// The rest is under the controller's mu.
	record        *v1alpha1.ScheduledTarget
	recordVersion string
	report        report
}

// expects reports whether an object is only the echo of a patch whose answer is still on its way.
func (t *tracked) expects(o *target.Object) bool {
	patch := t.writing.Load()
	return patch != nil && patch.Object.Ref() == o.Ref() && patch.Result("").Like(o)
}

// track returns a target's state. It needs mu, for writing.
func (c *Controller) track(key target.Ref) *tracked {
	if c.targets[key] == nil {
		c.targets[key] = &tracked{key: key, entry: ledger.Open(key, nil), pauses: c.targetAlarm.pauses()}
	}
	return c.targets[key]
}

// acquire returns a target, locked, with its entry on the latest record.
func (c *Controller) acquire(key target.Ref) *tracked {
	for {
		c.mu.RLock()
		t := c.targets[key]
		c.mu.RUnlock()
		if t == nil {
			c.mu.Lock()
			t = c.track(key)
			c.mu.Unlock()
		}
		t.working.Lock()
		c.mu.RLock()
		record, forgotten := t.record, c.targets[key] != t
		c.mu.RUnlock()
		if !forgotten {
			if record != t.entry.Stored() {
				t.entry.Adopt(record)
			}
			return t
		}
		t.working.Unlock()
	}
}

// reconcileEdge is all that stands between an edge and its write.
func (c *Controller) reconcileEdge(ctx context.Context, key target.Ref) error {
	c.mu.RLock()
	t, claims := c.targets[key], c.inventory.Target(key).Claims
	c.mu.RUnlock()
	switch {
	case slices.ContainsFunc(claims, func(claim *target.Claim) bool { return claim.Source.Dense() }):
		c.denseTargets.Add(key)
	case t != nil && t.failing.Load():
		c.retries.AddWithOpts(priorityqueue.AddOpts{Priority: new(edgePriority)}, key)
	default:
		c.gate.close()
		defer c.gate.open()
		if err := c.reconcileTarget(ctx, key); err != nil && ctx.Err() == nil {
			c.log.Error(err, "Writing a target failed", "target", key.Qualified())
			c.retries.AddRateLimited(key)
		}
	}
	return nil
}

func (c *Controller) reconcileTarget(ctx context.Context, key target.Ref) error {
	err := c.write(ctx, key)
	if err == nil {
		c.records.Add(key)
	}
	return err
}

func (c *Controller) reconcileDense(ctx context.Context, key target.Ref) error {
	if err := c.write(ctx, key); err != nil {
		return err
	}
	return c.keepBooks(ctx, key)
}

// write gives a target its present values.
func (c *Controller) write(ctx context.Context, key target.Ref) error {
	t := c.acquire(key)
	defer t.working.Unlock()
	t.unrecorded.Store(true)
	out, err := c.settle(ctx, t, t.entry.Settle)
	if t.failing.Store(err != nil); err != nil {
		return c.fail(t, &out, err)
	}
	return nil
}

func (c *Controller) settle(ctx context.Context, t *tracked, step func(context.Context, ledger.World) (ledger.Outcome, error)) (ledger.Outcome, error) {
	if pauses := c.targetAlarm.pauses(); pauses != t.pauses {
		t.pauses = pauses
		t.entry.Doubt()
	}
	out, err := step(ctx, world{c, t})
	c.targetAlarm.set(t.key, out.Wake, out.Edge)
	if change := out.Change; err == nil && change != nil && !change.Landed.IsZero() {
		t.changes = append(t.changes, happening{Change: *change, target: t.key, at: change.Landed})
		observeChange(out.Settable(), change)
	}
	return out, err
}

// fail reports a failure at once, and returns it to be retried. The alarm for the next edge stands.
func (c *Controller) fail(t *tracked, out *ledger.Outcome, err error) error {
	if errors.Is(err, context.Canceled) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	if o := out.Settable(); o != nil {
		failedWrites.WithLabelValues(o.Kind.Label()).Inc()
	}
	if out.Change != nil && !out.Change.Failed {
		out.Change.Failed = true
		t.changes = append(t.changes, happening{Change: *out.Change, target: t.key, at: c.clock.Now(), failure: err.Error()})
	}
	c.publish(t, out, err.Error())
	return err
}

// reconcileRecord does a target's bookkeeping, once no write is waiting.
func (c *Controller) reconcileRecord(ctx context.Context, key target.Ref) error {
	return c.gate.pass(ctx, func() error { return c.keepBooks(ctx, key) })
}

func (c *Controller) keepBooks(ctx context.Context, key target.Ref) error {
	t := c.acquire(key)
	defer t.working.Unlock()
	if t.failing.Load() {
		return nil // its retry comes back here
	}
	done := false
	out, err := c.settle(ctx, t, t.entry.Annotate)
	if err == nil {
		done, err = t.entry.Record(ctx, world{c, t}, &out)
	}
	switch {
	case err != nil:
		return c.fail(t, &out, err)
	case !done:
		c.edges.Add(key)
	default:
		c.targetAlarm.set(key, out.Wake, out.Edge)
		c.publish(t, &out, "")
		c.forgetIfIdle(t, &out)
	}
	return nil
}

func (c *Controller) forgetIfIdle(t *tracked, out *ledger.Outcome) {
	now := c.clock.Now()
	if t.entry.Stored() != nil || len(out.Claims) > 0 {
		t.idleSince = time.Time{}
		return
	}
	if t.idleSince.IsZero() {
		t.idleSince = now
	}
	if now.Sub(t.idleSince) < forgetAfter {
		c.targetAlarm.set(t.key, t.idleSince.Add(forgetAfter), false)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.record == nil {
		delete(c.targets, t.key)
	}
}
