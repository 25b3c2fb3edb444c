//go:build unix

// Package chaos runs the operator through faults on a real control plane, under the shipped RBAC, while users change
// its targets and sources. A model of its own judges each write as it lands: no original is lost, nothing is written
// early, and after each fault everything converges.
//
// The seed fixes what the faults and the users choose, but not how the processes interleave. So a failure prints the
// history of its target.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

var (
	kills    = flag.Int("kills", 12, "kill the operator at least this many times")
	seed     = flag.Uint64("seed", 1, "the seed of every choice")
	only     = flag.String("only", "", "besides the kills, inject only the faults that have this in their name")
	patience = flag.Duration("patience", controlplane.Patience, "how long a target may take to converge")
)

// killsPerRound is the most that come between two other faults.
const killsPerRound = 14

func TestChaos(t *testing.T) {
	chosen := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !strings.Contains(f.name, *only) })
	if len(chosen) == 0 {
		t.Fatalf("-only: no fault has %q in its name", *only)
	}
	r := newRun(t)
	defer r.report(time.Now())
	ctx, stopUsers := context.WithCancel(r.ctx)
	var users sync.WaitGroup
	defer users.Wait()
	defer stopUsers()
	users.Go(func() { r.eachTarget(func(tg *target) { tg.use(ctx) }) })

	rounds := max(len(chosen), *kills/killsPerRound)
	for round := range rounds {
		if round%len(chosen) == 0 {
			r.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		}
		r.killRepeatedly(max(1, (*kills-r.attempts)/(rounds-round)))
		r.awaitWatching(r.operator)
		f := chosen[round%len(chosen)]
		r.announce("fault: %s", f.name)
		r.counters.add("fault: " + f.name)
		f.inject(r)
		r.converge((*target).settled)
	}

	stopUsers()
	users.Wait()
	r.eachTarget(func(tg *target) {
		tg.mu.Lock()
		defer tg.mu.Unlock()
		tg.deleteSchedule()
		tg.remove(overrideKind)
		tg.override.add()
	})
	r.converge((*target).settled)
	r.jump(2 * time.Hour) // past any time for which a record is kept
	r.converge((*target).givenBack)
}

// run is the cluster, the operators and the targets of one run.
type run struct {
	*framework.Cluster
	ctx      context.Context
	clock    *wallClock
	proxy    *proxy
	targets  []*target
	counters *counters
	// users is read-locked by each action of a user.
	users   sync.RWMutex
	closing sync.WaitGroup

	// Only the faults use these.
	random   *rand.Rand
	operator *operator
	attempts int

	mu        sync.Mutex
	operators []*operator
	events    []string
	began     time.Time
}

func newRun(t *testing.T) *run {
	// Shared, since a control plane of the test's own would show the log of every operator that has run.
	shared := &framework.Shared{Options: controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter}}}
	t.Cleanup(shared.Stop)
	cluster := shared.Cluster(t)
	streams := uint64(0)
	random := func() *rand.Rand {
		streams++
		return rand.New(rand.NewPCG(*seed, streams))
	}
	r := &run{
		Cluster: cluster, ctx: context.WithoutCancel(t.Context()), random: random(), began: time.Now(),
		clock:    &wallClock{path: filepath.Join(cluster.Dir, "clock"), periods: []period{{}}},
		counters: &counters{counts: map[string]int{originalLost: 0, earlyWrite: 0, notConverged: 0, heldValueMoved: 0}},
	}
	r.Check(r.clock.jump(0))
	r.proxy = newProxy(r, r.Operator().Config, random())
	for i, s := range []*kind{deployment, deployment, deployment, deployment, statefulSet, hpa, hpa, scaledObject, cronJob(false), cronJob(true), nodePool} {
		tg := newTarget(r, fmt.Sprint(strings.ToLower(s.Kind), i), s, random())
		if tg.applyTarget(s); s.autoscaler {
			tg.applyTarget(deployment)
		}
		tg.editSchedule()
		r.targets = append(r.targets, tg)
	}
	t.Cleanup(func() {
		for _, op := range r.operatorsSince(time.Now()) {
			if t.Failed() {
				lines := strings.Split(op.Log(), "\n")
				t.Logf("the log of %s ends:\n%s", op, strings.Join(lines[max(0, len(lines)-15):], "\n"))
			}
			r.kill(op, "at the end")
		}
		r.closing.Wait()
	})
	r.serveWebhook()
	r.operator = r.launch(false)
	return r
}

// stamp starts a line of history with the elapsed time, by which lines sort, and the operators' clock.
func (r *run) stamp(format string, args ...any) string {
	return fmt.Sprintf("%011.6f %s ", time.Since(r.began).Seconds(), r.clock.now().Format("15:04:05.000")) + fmt.Sprintf(format, args...)
}

// announce adds to the history of every target.
func (r *run) announce(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, r.stamp("* "+format, args...))
}

// timeline is the end of a target's history, among the faults.
func (r *run) timeline(history []string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines := slices.Sorted(slices.Values(slices.Concat(history, r.events)))
	return strings.Join(lines[max(0, len(lines)-60):], "\n")
}

func (r *run) report(began time.Time) {
	edges := 0
	for _, tg := range r.targets {
		tg.mu.Lock()
		edges += tg.edgesPassed(r.clock, began)
		tg.mu.Unlock()
	}
	r.T.Logf("seed %d, %d targets, %s\n%6d edges\n%s", *seed, len(r.targets), time.Since(began).Round(time.Second), edges, r.counters)
}

// counters say what happened.
type counters struct {
	mu     sync.Mutex
	counts map[string]int
}

func (f *counters) add(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts[name]++
}

func (f *counters) get(name string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[name]
}

func (f *counters) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f.counts)) {
		fmt.Fprintf(&text, "%6d %s\n", f.counts[name], name)
	}
	return text.String()
}
