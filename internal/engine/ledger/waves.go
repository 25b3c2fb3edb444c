package ledger

import (
	"cmp"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// WaveTimeout is the longest that a target waits for other waves.
const WaveTimeout = 10 * time.Minute

// Waves tells a target of the others in its namespace. It is a Cluster, or one behind a lock.
type Waves interface {
	Awaited(t target.Target, waking bool, last object.Ref, now time.Time) (object.Ref, bool)
	LeadOfHigherWaves(t target.Target) time.Duration
}

// Awaited returns a target that must be ready before this one wakes, or down before it sleeps. It goes by the other's
// stored record, objects and plan, so the answer is the same whichever is reconciled first, and after a restart.
// The one that was awaited last is preferred, which spares a search.
func (c Cluster) Awaited(t target.Target, waking bool, last object.Ref, now time.Time) (object.Ref, bool) {
	others, pending, order := c.HigherWaves(t), c.fallingAsleep, 1
	if waking {
		due := c.dueAwake(t, now)
		others, pending, order = c.LowerWaves(t), func(other target.Target, now time.Time) bool { return c.waking(other, now, due) }, -1
	}
	awaits := func(key object.Ref) bool {
		other := c.Target(key)
		return other.Main != nil && len(other.Sources) > 0 && cmp.Compare(other.Wave(), t.Wave()) == order && pending(other, now)
	}
	if awaits(last) {
		return last, true
	}
	for key := range others {
		if awaits(key) {
			return key, true
		}
	}
	return object.Ref{}, false
}

// dueAwake is the start of a target's window, since a lower wave with less lead wakes only then. If no wait could last that long, it is now.
func (c Cluster) dueAwake(t target.Target, now time.Time) time.Time {
	if p := c.plan(t.Key, now).Plan; p != nil {
		if start := p.WindowStart(now, 1); start.Sub(now) <= WaveTimeout {
			return start
		}
	}
	return now
}

func (c Cluster) waking(t target.Target, now, due time.Time) bool {
	record := c.spec(t.Key)
	if record.Asleep || t.StandsAsleep() {
		p := c.plan(t.Key, now)
		return p.Plan != nil && (!p.sleepsAt(now) || !p.sleepsAt(due))
	}
	return record.Raise != nil && record.Raise.Wakes && record.Raise.ReadyTime == nil && t.Main.Ready < record.Raise.Count
}

// fallingAsleep is also true while a target lingers after its window.
func (c Cluster) fallingAsleep(t target.Target, now time.Time) bool {
	if t.Main.Asleep() && t.Main.Ready == 0 {
		return false
	}
	p := c.plan(t.Key, now)
	return p.Plan != nil && (p.sleepsAt(now) || p.sleepsAt(now.Add(p.Plan.Linger)))
}

func (p Planned) sleepsAt(at time.Time) bool { return p.Sleeps(p.Plan.At(at)) }

// LeadOfHigherWaves sums the longest lead of each wave that waits for a target. Only what sleeps waits, or is waited for.
func (c Cluster) LeadOfHigherWaves(t target.Target) time.Duration {
	if !t.MaySleep(c.spec(t.Key)) {
		return 0
	}
	leads := map[int32]time.Duration{}
	for key := range c.HigherWaves(t) {
		if other, record := c.Target(key), c.spec(key); other.MaySleep(record) {
			leads[other.Wave()] = max(leads[other.Wave()], ownLead(other, record))
		}
	}
	return lo.Sum(lo.Values(leads))
}

// ownLead is a target's lead without that of the higher waves.
func ownLead(t target.Target, record *v1alpha1.ScheduledTargetSpec) time.Duration {
	learnt := v1alpha1.AutoLead{Duration: metav1.Duration{Duration: plan.LeadFor(record.StartupTimes)}}
	return plan.New(plan.Subject{AutoLead: learnt}, t.RuleSets()).LongestLead()
}

// Place is what the leads of other waves depend on. It is zero in a namespace without waves.
type Place struct {
	Wave int32
	Lead time.Duration
}

// Place returns that of a target that has been applied.
func (e *Entry) Place(result *Result) Place {
	if result.Waves == nil || !result.MaySleep(e.spec) {
		return Place{}
	}
	return Place{result.Wave(), ownLead(result.Target, e.spec)}
}

// waitsForWaves reports whether a write that wakes the target, or puts it to sleep, must wait. A release never does.
func (e *Entry) waitsForWaves(result *Result) bool {
	if result.Waves == nil || result.Answer == nil || !result.chosen() || !e.change.Written.IsZero() {
		return false
	}
	waking := e.spec.Asleep
	if waking == result.Sleeps(result.Answer) {
		return false
	}
	since := lo.CoalesceOrEmpty(e.spec.WaitingSince, new(metav1.NewTime(result.At.Truncate(time.Second))))
	if result.At.Sub(since.Time).Abs() >= WaveTimeout {
		return false
	}
	awaited, waits := result.Waves.Awaited(result.Target, waking, e.awaited, result.At)
	if waits {
		result.Awaited, e.awaited, e.spec.WaitingSince = &awaited, awaited, since
		result.requeueBy(since.Add(WaveTimeout), true)
	}
	return waits
}
