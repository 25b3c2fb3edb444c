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
)

var (
	kills    = flag.Int("kills", 12, "kill the operator at least this many times")
	seed     = flag.Uint64("seed", 1, "the seed of every choice")
	only     = flag.String("only", "", "besides the kills, strike only with the faults that have this in their name")
	patience = flag.Duration("patience", controlplane.Patience, "how long a target may take to converge")
)

// killsPerRound is the most that come between two other faults.
const killsPerRound = 14

func TestChaos(t *testing.T) {
	chosen := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !strings.Contains(f.name, *only) })
	if len(chosen) == 0 {
		t.Fatalf("-only: no fault has %q in its name", *only)
	}
	w := newWorld(t)
	defer w.report(time.Now())
	ctx, stopUsers := context.WithCancel(w.ctx)
	var users sync.WaitGroup
	defer users.Wait()
	defer stopUsers()
	users.Go(func() { w.eachLane(func(l *lane) { l.use(ctx) }) })

	rounds := max(len(chosen), *kills/killsPerRound)
	for round := range rounds {
		if round%len(chosen) == 0 {
			w.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		}
		w.killRepeatedly(max(1, (*kills-w.aims)/(rounds-round)))
		w.awaitWatching(w.operator)
		f := chosen[round%len(chosen)]
		w.announce("fault: %s", f.name)
		w.figures.add("fault: " + f.name)
		f.strike(w)
		w.converge((*lane).settled)
	}

	stopUsers()
	users.Wait()
	w.eachLane(func(l *lane) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.deleteSchedule()
		l.remove(overrideKind)
		l.override.add()
	})
	w.converge((*lane).settled)
	w.jump(2 * time.Hour) // past any time for which a record is kept
	w.converge((*lane).givenBack)
}

// world is one run.
type world struct {
	*controlplane.ControlPlane
	t       *testing.T
	ctx     context.Context
	clock   *wallClock
	proxy   *proxy
	lanes   []*lane
	figures *figures
	// users is read-locked by each action of a user.
	users   sync.RWMutex
	closing sync.WaitGroup

	// These are the faults'.
	random   *rand.Rand
	operator *operator
	aims     int

	mu        sync.Mutex
	operators []*operator
	events    []string
	began     time.Time
}

func newWorld(t *testing.T) *world {
	cluster, err := controlplane.Start(t.Context(), controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	streams := uint64(0)
	random := func() *rand.Rand {
		streams++
		return rand.New(rand.NewPCG(*seed, streams))
	}
	w := &world{
		ControlPlane: cluster, t: t, ctx: context.WithoutCancel(t.Context()), random: random(), began: time.Now(),
		clock:   &wallClock{path: filepath.Join(cluster.Dir, "clock"), eras: []era{{}}},
		figures: &figures{counts: map[string]int{originalLost: 0, earlyWrite: 0, notConverged: 0, heldValueMoved: 0}},
	}
	w.must(w.clock.jump(0))
	user, err := w.OperatorUser()
	w.must(err)
	w.proxy = newProxy(w, user.Config, random())
	for i, s := range []*shape{deployment, deployment, deployment, deployment, statefulSet, hpa, hpa, scaledObject, cronJob(false), cronJob(true), nodePool} {
		l := newLane(w, fmt.Sprint(strings.ToLower(s.Kind), i), s, random())
		if l.applyTarget(s); s.autoscaler {
			l.applyTarget(deployment)
		}
		l.editSchedule()
		w.lanes = append(w.lanes, l)
	}
	t.Cleanup(func() {
		for _, op := range w.operatorsSince(time.Now()) {
			if t.Failed() {
				lines := strings.Split(op.Log(), "\n")
				t.Logf("the log of %s ends:\n%s", op, strings.Join(lines[max(0, len(lines)-15):], "\n"))
			}
			w.kill(op, "at the end")
		}
		w.closing.Wait()
	})
	w.serveWebhook()
	w.operator = w.launch(false)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// stamp starts a line of history with the elapsed time, by which lines sort, and the operators' clock.
func (w *world) stamp(format string, args ...any) string {
	return fmt.Sprintf("%011.6f %s ", time.Since(w.began).Seconds(), w.clock.now().Format("15:04:05.000")) + fmt.Sprintf(format, args...)
}

// announce adds to the history of every lane.
func (w *world) announce(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, w.stamp("* "+format, args...))
}

// story is the end of a lane's history, among the faults.
func (w *world) story(history []string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := slices.Sorted(slices.Values(slices.Concat(history, w.events)))
	return strings.Join(lines[max(0, len(lines)-60):], "\n")
}

func (w *world) report(began time.Time) {
	edges := 0
	for _, l := range w.lanes {
		l.mu.Lock()
		edges += l.edgesPassed(w.clock, began)
		l.mu.Unlock()
	}
	w.t.Logf("seed %d, %d targets, %s\n%6d edges\n%s", *seed, len(w.lanes), time.Since(began).Round(time.Second), edges, w.figures)
}

// figures count what happened.
type figures struct {
	mu     sync.Mutex
	counts map[string]int
}

func (f *figures) add(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts[name]++
}

func (f *figures) get(name string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[name]
}

func (f *figures) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f.counts)) {
		fmt.Fprintf(&text, "%6d %s\n", f.counts[name], name)
	}
	return text.String()
}
