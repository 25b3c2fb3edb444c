//go:build unix

package chaos

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	tidetable "tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/test/controlplane"
)

// fault starts with one operator running, and leaves one running.
type fault struct {
	name   string
	strike func(*world)
}

var faults = []fault{
	{"a spell of failing writes", (*world).failWrites},
	{"a spell of lagging watches", (*world).lagWatches},
	{"all watches expired", (*world).expireWatches},
	{"two operators", (*world).runTwins},
	{"two operators, one paused", (*world).pauseTwin},
	{"a leader killed", (*world).killLeader},
	{"a leader paused", (*world).pauseLeader},
	{"an API server restart", (*world).restartAPIServer},
	{"the clock set ten minutes forward", func(w *world) { w.jumpFar(10 * time.Minute) }},
	{"the clock set ten minutes back", func(w *world) { w.jumpFar(-10 * time.Minute) }},
	{"a backup restored", (*world).restoreBackup},
	{"the records lost", (*world).loseRecords},
}

// spell is long enough for an edge or two.
const spell = 1500 * time.Millisecond

func (w *world) await(what string, happened func() bool) {
	w.must(controlplane.Until(w.ctx, func() error {
		if !happened() {
			return errors.New(what)
		}
		return nil
	}))
}

func (w *world) awaitWatching(op *operator) { w.await(op.String()+" does not watch", op.watching.Load) }

func (w *world) awaitWrite(op *operator) {
	before := op.writes.Load()
	w.await(op.String()+" writes nothing", func() bool { return op.writes.Load() > before })
}

// killAndRestart kills the operator at an instant of one of six sorts, which take turns.
func (w *world) killAndRestart() {
	op, when := w.operator, "at a random instant"
	switch w.aims++; w.aims % 6 {
	case 0: // perhaps while it starts
		time.Sleep(between(w.random, 0, 600*time.Millisecond))
	case 1:
		w.awaitWatching(op)
		edge := w.clock.now().Truncate(time.Second).Add(time.Second)
		time.Sleep(edge.Sub(w.clock.now()) + between(w.random, -2*time.Millisecond, 20*time.Millisecond))
		when = "within 20 ms of an edge"
	default:
		w.awaitWatching(op)
		time.Sleep(between(w.random, 0, 200*time.Millisecond))
		trap := &trap{record: w.aims%6 >= 4, landed: w.aims%2 == 0, sprung: make(chan struct{})}
		op.trap.Store(trap)
		select {
		case <-trap.sprung:
			when = []string{"after a write of a target", "before a write of a target", "after a write of a record", "before a write of a record"}[w.aims%6-2]
		case <-time.After(2 * time.Second):
		}
	}
	w.kill(op, when)
	if w.random.IntN(8) == 0 { // edges pass, and users act, while no operator runs
		time.Sleep(between(w.random, 0, spell))
	}
	w.operator = w.launch(false)
}

// killRepeatedly mixes small faults among the kills.
func (w *world) killRepeatedly(times int) {
	w.proxy.spoil([]float64{0, 0.15}[w.random.IntN(2)])
	defer w.proxy.spoil(0)
	for range times {
		switch w.random.IntN(12) {
		case 0:
			w.figures.add("fault: the clock set seconds forward")
			w.jump(between(w.random, 0, 4*time.Second))
		case 1:
			w.figures.add("fault: the clock set seconds back")
			w.jump(-between(w.random, 0, 4*time.Second))
		case 2:
			w.awaitWatching(w.operator)
			w.lag()
		}
		w.killAndRestart()
	}
}

func (w *world) failWrites() {
	w.proxy.spoil(0.5)
	defer w.proxy.spoil(0)
	time.Sleep(spell)
	w.await("not every mishap has befallen a write", func() bool {
		return !slices.ContainsFunc(mishaps, func(m string) bool { return w.figures.get(m) == 0 })
	})
}

func (w *world) lag() {
	w.announce("watches lag")
	w.proxy.lag()
}

func (w *world) lagWatches() {
	w.await("no watch lags", func() bool {
		w.lag()
		return w.figures.get(watchLagging) > 0
	})
	time.Sleep(spell)
}

func (w *world) expireWatches() {
	before := w.figures.get(watchExpired)
	w.await("no watch has expired", func() bool {
		w.proxy.expire()
		return w.figures.get(watchExpired) > before
	})
	time.Sleep(spell)
}

func (w *world) jump(by time.Duration) {
	w.must(w.clock.jump(by))
	w.announce("the clock jumps by %s", by)
}

func (w *world) jumpFar(by time.Duration) {
	time.Sleep(spell / 2)
	w.jump(by)
	time.Sleep(spell)
}

// keepOne kills either of two operators.
func (w *world) keepOne(a, b *operator) {
	if w.random.IntN(2) == 0 {
		a, b = b, a
	}
	w.kill(b, "beside another")
	w.operator = a
}

func (w *world) runTwins() {
	twin := w.launch(false)
	w.awaitWatching(twin)
	time.Sleep(spell / 2)
	w.lag()
	time.Sleep(spell)
	w.keepOne(w.operator, twin)
}

// paused stops an operator while something else happens, and then lets it act on what it last knew.
func (w *world) paused(op *operator, meanwhile func()) {
	w.must(op.Signal(syscall.SIGSTOP))
	w.announce("%s is paused", op)
	meanwhile()
	time.Sleep(spell)
	w.announce("%s goes on", op)
	w.must(op.Signal(syscall.SIGCONT))
	time.Sleep(spell / 2)
}

func (w *world) pauseTwin() {
	twin := w.launch(false)
	w.paused(w.operator, func() { w.awaitWrite(twin) })
	w.keepOne(w.operator, twin)
}

// elect replaces the operator with a leader and a standby.
func (w *world) elect() (leader, standby *operator) {
	w.kill(w.operator, "to make way")
	w.must(client.IgnoreNotFound(w.Client.Delete(w.ctx, lease())))
	leader = w.launch(true)
	w.awaitWrite(leader)
	standby = w.launch(true)
	w.awaitWatching(standby)
	return leader, standby
}

func lease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.DefaultNamespace, Name: tidetable.LeaseName}}
}

// succeed waits for the standby to take over. It shortens the Lease, so that the time goes to faults and not to waiting.
func (w *world) succeed(standby *operator) {
	if n := standby.writes.Load(); n > 0 {
		w.t.Errorf("%s made %d writes while it was a standby", standby, n)
	}
	w.await(fmt.Sprint(standby, " does not take over"), func() bool {
		w.must(w.Client.Patch(w.ctx, lease(), mergePatch(`{"spec":{"leaseDurationSeconds":1}}`)))
		time.Sleep(spell / 2)
		return standby.writes.Load() > 0
	})
	w.operator = standby
}

func (w *world) killLeader() {
	leader, standby := w.elect()
	w.kill(leader, "while it leads")
	w.succeed(standby)
}

func (w *world) pauseLeader() {
	leader, standby := w.elect()
	w.paused(leader, func() { w.succeed(standby) })
	w.kill(leader, "after it lost its Lease")
}

// restartAPIServer first lets the writes under way end, so that the oracle knows of each whether it landed.
func (w *world) restartAPIServer() {
	w.users.Lock()
	defer w.users.Unlock()
	w.proxy.open.Lock()
	defer w.proxy.open.Unlock()
	w.must(w.RestartAPIServer(w.ctx))
}
