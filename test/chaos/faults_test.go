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
	operatorlease "tidetable.dev/tidetable/internal/operator/lease"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

// fault starts with one operator running, and leaves one running.
type fault struct {
	name   string
	inject func(*run)
}

var faults = []fault{
	{"failing writes", (*run).failWrites},
	{"lagging watches", (*run).lagWatches},
	{"all watches expired", (*run).expireWatches},
	{"two operators", (*run).runTwo},
	{"two operators, one paused", (*run).pauseOneOfTwo},
	{"a leader killed", (*run).killLeader},
	{"a leader paused", (*run).pauseLeader},
	{"an API server restart", (*run).restartAPIServer},
	{"the clock set ten minutes forward", func(r *run) { r.jumpFar(10 * time.Minute) }},
	{"the clock set ten minutes back", func(r *run) { r.jumpFar(-10 * time.Minute) }},
	{"a backup restored", (*run).restoreBackup},
	{"the records lost", (*run).loseRecords},
}

// faultLength is long enough for an edge or two.
const faultLength = 1500 * time.Millisecond

func (r *run) await(what string, happened func() bool) {
	r.Check(controlplane.Until(r.ctx, func() error {
		if !happened() {
			return errors.New(what)
		}
		return nil
	}))
}

func (r *run) awaitWatching(op *operator) { r.await(op.String()+" does not watch", op.watching.Load) }

func (r *run) awaitWrite(op *operator) {
	before := op.writes.Load()
	r.await(op.String()+" writes nothing", func() bool { return op.writes.Load() > before })
}

// killAndRestart kills the operator at an instant of one of six sorts, which take turns.
func (r *run) killAndRestart() {
	op, when := r.operator, "at a random instant"
	switch r.attempts++; r.attempts % 6 {
	case 0: // perhaps while it starts
		time.Sleep(between(r.random, 0, 600*time.Millisecond))
	case 1:
		r.awaitWatching(op)
		edge := r.clock.now().Truncate(time.Second).Add(time.Second)
		time.Sleep(edge.Sub(r.clock.now()) + between(r.random, -2*time.Millisecond, 20*time.Millisecond))
		when = "within 20 ms of an edge"
	default:
		r.awaitWatching(op)
		time.Sleep(between(r.random, 0, 200*time.Millisecond))
		trap := &trap{record: r.attempts%6 >= 4, landed: r.attempts%2 == 0, triggered: make(chan struct{})}
		op.trap.Store(trap)
		select {
		case <-trap.triggered:
			when = []string{"after a write of a target", "before a write of a target", "after a write of a record", "before a write of a record"}[r.attempts%6-2]
		case <-time.After(2 * time.Second):
		}
	}
	r.kill(op, when)
	if r.random.IntN(8) == 0 { // edges pass, and users act, while no operator runs
		time.Sleep(between(r.random, 0, faultLength))
	}
	r.operator = r.launch(false)
}

// killRepeatedly mixes small faults among the kills.
func (r *run) killRepeatedly(times int) {
	r.proxy.spoil([]float64{0, 0.15}[r.random.IntN(2)])
	defer r.proxy.spoil(0)
	for range times {
		switch r.random.IntN(12) {
		case 0:
			r.counters.add("fault: the clock set seconds forward")
			r.jump(between(r.random, 0, 4*time.Second))
		case 1:
			r.counters.add("fault: the clock set seconds back")
			r.jump(-between(r.random, 0, 4*time.Second))
		case 2:
			r.awaitWatching(r.operator)
			r.lag()
		}
		r.killAndRestart()
	}
}

func (r *run) failWrites() {
	r.proxy.spoil(0.5)
	defer r.proxy.spoil(0)
	time.Sleep(faultLength)
	r.await("some write fault has not happened", func() bool {
		return !slices.ContainsFunc(writeFaults, func(m string) bool { return r.counters.get(m) == 0 })
	})
}

func (r *run) lag() {
	r.announce("watches lag")
	r.proxy.lag()
}

func (r *run) lagWatches() {
	r.await("no watch lags", func() bool {
		r.lag()
		return r.counters.get(watchLagging) > 0
	})
	time.Sleep(faultLength)
}

func (r *run) expireWatches() {
	before := r.counters.get(watchExpired)
	r.await("no watch has expired", func() bool {
		r.proxy.expire()
		return r.counters.get(watchExpired) > before
	})
	time.Sleep(faultLength)
}

func (r *run) jump(by time.Duration) {
	r.Check(r.clock.jump(by))
	r.announce("the clock jumps by %s", by)
}

func (r *run) jumpFar(by time.Duration) {
	time.Sleep(faultLength / 2)
	r.jump(by)
	time.Sleep(faultLength)
}

// keepOne kills either of two operators.
func (r *run) keepOne(a, b *operator) {
	if r.random.IntN(2) == 0 {
		a, b = b, a
	}
	r.kill(b, "beside another")
	r.operator = a
}

func (r *run) runTwo() {
	second := r.launch(false)
	r.awaitWatching(second)
	time.Sleep(faultLength / 2)
	r.lag()
	time.Sleep(faultLength)
	r.keepOne(r.operator, second)
}

// paused stops an operator while something else happens, and then lets it act on what it last knew.
func (r *run) paused(op *operator, meanwhile func()) {
	r.Check(op.Signal(syscall.SIGSTOP))
	r.announce("%s is paused", op)
	meanwhile()
	time.Sleep(faultLength)
	r.announce("%s goes on", op)
	r.Check(op.Signal(syscall.SIGCONT))
	time.Sleep(faultLength / 2)
}

func (r *run) pauseOneOfTwo() {
	second := r.launch(false)
	r.paused(r.operator, func() { r.awaitWrite(second) })
	r.keepOne(r.operator, second)
}

// elect replaces the operator with a leader and a standby.
func (r *run) elect() (leader, standby *operator) {
	r.kill(r.operator, "to make way")
	r.Check(client.IgnoreNotFound(r.Client.Delete(r.ctx, lease())))
	leader = r.launch(true)
	r.awaitWrite(leader)
	standby = r.launch(true)
	r.awaitWatching(standby)
	return leader, standby
}

func lease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.DefaultNamespace, Name: operatorlease.Name}}
}

// awaitTakeover waits for the standby to take over. It shortens the Lease, so that the time goes to faults and not to waiting.
func (r *run) awaitTakeover(standby *operator) {
	if n := standby.writes.Load(); n > 0 {
		r.T.Errorf("%s made %d writes while it was a standby", standby, n)
	}
	r.await(fmt.Sprint(standby, " does not take over"), func() bool {
		r.Check(r.Client.Patch(r.ctx, lease(), framework.MergePatch(`{"spec":{"leaseDurationSeconds":1}}`)))
		time.Sleep(faultLength / 2)
		return standby.writes.Load() > 0
	})
	r.operator = standby
}

func (r *run) killLeader() {
	leader, standby := r.elect()
	r.kill(leader, "while it leads")
	r.awaitTakeover(standby)
}

func (r *run) pauseLeader() {
	leader, standby := r.elect()
	r.paused(leader, func() { r.awaitTakeover(standby) })
	r.kill(leader, "after it lost its Lease")
}

// restartAPIServer first lets the writes under way end, so that the oracle knows of each whether it landed.
func (r *run) restartAPIServer() {
	r.users.Lock()
	defer r.users.Unlock()
	r.proxy.open.Lock()
	defer r.proxy.open.Unlock()
	r.Check(r.RestartAPIServer(r.ctx))
}
