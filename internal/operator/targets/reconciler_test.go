package targets

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/events"
	"tidetable.dev/tidetable/internal/operator/metrics"
	"tidetable.dev/tidetable/internal/operator/status"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

// oneTarget is a cache with the Deployment web.
type oneTarget struct{ *fixture.Client }

func (c oneTarget) Target(key object.Ref) target.Target         { return c.Inventory.Target(key) }
func (c oneTarget) Object(ref object.Ref) *object.Object        { return c.Inventory.Object(ref) }
func (c oneTarget) TargetKeys() []object.Ref                    { return []object.Ref{fixture.Web} }
func (c oneTarget) Concerns(key object.Ref) bool                { return len(c.Target(key).Sources) > 0 }
func (c oneTarget) Record(object.Ref) *v1alpha1.ScheduledTarget { return c.Client.Record }
func (c oneTarget) ForgetDeletedRecord(object.Ref) bool         { return c.Client.Record == nil }
func (c oneTarget) ClientFor(*ledger.Entry) ledger.Client       { return c.Client }

// start runs a reconciler on synctest's clock, which starts at midnight. Its Schedule raises web from 00:01 to 00:03.
func start(t *testing.T, refuse func(object.Patch) error) (*Reconciler, *fixture.Client) {
	client := &fixture.Client{Clock: time.Now, Refuse: refuse, Inventory: fixture.Inventory(t, build.Deployment("web").Replicas(2),
		build.Schedule("s").Target("Deployment", "web").Rule("day", build.During("00:01-00:03"), build.Min(10)))}
	empty := cache.New(&kube.Client{}, clock.RealClock{}, kinds.Builtin, v1alpha1.DefaultNamespace)
	r := New(Options{
		Cache: oneTarget{client}, Changes: &empty.Changes, Clock: clock.RealClock{},
		Tracker: status.NewTracker(empty, clock.RealClock{}), Metrics: &metrics.Metrics{Cache: empty},
		Emit:        func(events.Event) {},
		AwaitOutage: func(context.Context, error) bool { return false },
	})
	go func() { _ = r.Start(t.Context()) }()
	return r, client
}

// writesAfter sleeps, and returns the writes so far and how many targets are held.
func writesAfter(d time.Duration, r *Reconciler, client *fixture.Client) string {
	time.Sleep(d)
	synctest.Wait()
	return fmt.Sprintf("[%s], %d held", strings.Join(client.Writes, " "), r.Tracker.Totals().Held)
}

func TestATargetIsWrittenAtItsEdgesAndThenForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, client := start(t, nil)
		for _, step := range []struct {
			after      time.Duration
			want       string
			gateClosed bool
		}{
			{59 * time.Second, "[], 0 held", false},
			{time.Second - 1, "[], 0 held", true},
			{1, "[replicas=10]", false},
			{time.Second, "[replicas=10], 1 held", false},
			{2 * time.Minute, "[replicas=10 replicas=2], 0 held", false},
		} {
			if got := writesAfter(step.after, r, client); !strings.HasPrefix(got, step.want) || r.Gate.Closed() != step.gateClosed {
				t.Fatalf("at %v: got %s, want %s; the gate is closed: %v", time.Now(), got, step.want, r.Gate.Closed())
			}
		}

		client.Inventory.RemoveSource(client.Inventory.Target(fixture.Web).Sources[0].Key)
		api := fixture.Ref("Deployment", "api")
		r.Changes.OnTargets.Notify([]object.Ref{fixture.Web, api})
		if writesAfter(time.Second, r, client); client.Record != nil || r.states.get(fixture.Web) == nil || r.states.get(api) != nil {
			t.Fatalf("the record is %v, with the states %v", client.Record, r.states.byKey)
		}
		if writesAfter(forgetAfter, r, client); r.states.get(fixture.Web) != nil {
			t.Error("the target is still remembered")
		}
	})
}

func TestAFailedWriteIsRetriedButDelaysNoEdge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		r, client := start(t, func(patch object.Patch) error {
			if patch.Scales() && attempts.Add(1) < 12 {
				return errors.New("denied")
			}
			return nil
		})
		// The backoff doubles from 0.1 s, so the tenth attempt is 51.1 s after the edge, and the next 30 s later.
		if got := writesAfter(2*time.Minute, r, client); attempts.Load() != 10 || r.Gate.Closed() || !r.states.get(fixture.Web).failing.Load() {
			t.Fatalf("%s after %d attempts", got, attempts.Load())
		}
		if got, want := writesAfter(time.Minute, r, client), "[replicas=10 replicas=2]"; !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestReport(t *testing.T) {
	for _, c := range []struct {
		objects []build.Builder
		set     build.Setting
		want    string
	}{
		{nil, build.Min(10), "missing:true held:false desired:0 saved:0"},
		{[]build.Builder{build.Deployment("web").Replicas(2)}, build.Min(10), "missing:false held:true desired:10 saved:-8"},
		{[]build.Builder{build.Deployment("web").Replicas(2)}, build.Original(), "missing:false held:false desired:2 saved:0"},
		{[]build.Builder{build.Deployment("web").Replicas(7), build.HPA("web").Min(3).Max(9)}, build.Replicas(0), "missing:false held:true desired:0 saved:3"},
	} {
		inv := fixture.Inventory(t, append(c.objects, build.Schedule("s").Target("Deployment", "web").Default(c.set))...)
		entry := ledger.Open(fixture.Web, nil)
		result, err := entry.Apply(t.Context(), &fixture.Client{Inventory: inv, Clock: func() time.Time { return fixture.Monday }})
		r := reportOf(entry, &result, "", true)
		if got := fmt.Sprintf("missing:%v held:%v desired:%d saved:%d", r.Missing, r.Held, r.Desired, r.Saved); got != c.want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}
