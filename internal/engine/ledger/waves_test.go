package ledger_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func inWave(name, wave string) *build.DeploymentBuilder {
	return build.Deployment(name).Replicas(1).Annotation(v1alpha1.WaveAnnotation, wave)
}

func nightOf(name, lead string) build.Builder {
	return build.Schedule(name).Target("Deployment", name).Lead(lead).Rule("night", build.During("20:00-08:00"), build.Replicas(0))
}

func TestTheLeadsOfWavesAddUp(t *testing.T) {
	cluster := ledger.Cluster{Inventory: fixture.Inventory(t,
		inWave("db", "-1"), nightOf("db", "auto"),
		web(2), nightOf("web", "auto"), inWave("worker", "0"), nightOf("worker", "7m"),
		inWave("edge", "+3"), nightOf("edge", "auto"),
		inWave("awake", "2"), build.Schedule("awake").Target("Deployment", "awake").Lead("auto").Rule("day", build.During("08:00-20:00"), build.Min(3)),
	)}
	for name, minutes := range map[string]time.Duration{"db": 5 + 7 + 5, "web": 5 + 5, "worker": 7, "edge": 5, "awake": 5} {
		steps := cluster.Preview(fixture.Ref("Deployment", name), fixture.Monday).Plan.Steps(fixture.Monday, fixture.Hour(9))
		if lead := fixture.Hour(8).Sub(steps[1].At); lead != minutes*time.Minute {
			t.Errorf("%s has a lead of %v, want %d minutes", name, lead, minutes)
		}
	}
}

func TestWhoWaitsForWhom(t *testing.T) {
	morning := build.Schedule("morning").Select("Deployment").Rule("day", build.During("08:00-20:00"), build.Min(1))
	lingering := build.Schedule("linger").Target("Deployment", "web").Linger("5m")
	for name, c := range map[string]struct {
		others []build.Builder
		hour   float64
		waking bool
		want   bool
	}{
		"a lower wave that is due to wake":   {[]build.Builder{morning, web(0), inWave("db", "-1").Replicas(0)}, 8, true, true},
		"one that stays asleep":              {[]build.Builder{night(), web(0), inWave("db", "-1").Replicas(0)}, 8, true, false},
		"one that is awake, and not ready":   {[]build.Builder{morning, web(0), inWave("db", "-1")}, 8, true, false},
		"the same wave":                      {[]build.Builder{morning, web(0), inWave("db", "0").Replicas(0)}, 8, true, false},
		"a wave that is no number":           {[]build.Builder{morning, web(0), inWave("db", "first").Replicas(0)}, 8, true, false},
		"another namespace":                  {[]build.Builder{morning, web(0), inWave("db", "-1").Replicas(0).Namespace("other")}, 8, true, false},
		"a higher wave that is due to sleep": {[]build.Builder{night(), web(2), inWave("db", "-1")}, 20, false, true},
		"one that lingers":                   {[]build.Builder{night(), lingering, web(2), inWave("db", "-1")}, 20, false, true},
		"one that is down":                   {[]build.Builder{night(), web(0), inWave("db", "-1")}, 20, false, false},
		"one that stays awake":               {[]build.Builder{morning, web(2), inWave("db", "-1")}, 20, false, false},
	} {
		cluster, waiter := ledger.Cluster{Inventory: fixture.Inventory(t, c.others...)}, fixture.Ref("Deployment", "db")
		if c.waking {
			waiter = fixture.Web
		}
		if _, got := cluster.Awaited(cluster.Target(waiter), c.waking, waiter, fixture.Hour(c.hour)); got != c.want {
			t.Errorf("%s: %s waits: %v", name, waiter, got)
		}
	}
}

// namespace reconciles several targets that see each other's records.
type namespace struct {
	t       *testing.T
	inv     *target.Inventory
	now     time.Time
	clients map[object.Ref]*waved
}

type waved struct {
	*fixture.Client
	ns    *namespace
	entry *ledger.Entry
}

func (w *waved) Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Observed {
	obs := w.Client.Observe(key, record)
	obs.Waves = w.ns.cluster()
	return obs
}

func (n *namespace) cluster() ledger.Cluster {
	return ledger.Cluster{Inventory: n.inv, Record: func(key object.Ref) *v1alpha1.ScheduledTarget {
		if c := n.clients[key]; c != nil {
			return c.Record
		}
		return nil
	}}
}

func newNamespace(t *testing.T, builders ...build.Builder) *namespace {
	return &namespace{t: t, inv: fixture.Inventory(t, builders...), clients: map[object.Ref]*waved{}}
}

func (n *namespace) ready(name string, count int32) {
	o := *n.inv.Object(fixture.Ref("Deployment", name))
	o.Ready = count
	n.inv.PutObject(&o)
}

func (n *namespace) at(hour float64, names ...string) (result ledger.Result) {
	n.now = fixture.Hour(hour)
	for _, name := range names {
		key := fixture.Ref("Deployment", name)
		if n.clients[key] == nil {
			n.clients[key] = &waved{&fixture.Client{Inventory: n.inv, Clock: func() time.Time { return n.now }}, n, ledger.Open(key, nil)}
		}
		for c, done := n.clients[key], false; !done; {
			var err error
			if result, err = c.entry.ApplyAndAnnotate(n.t.Context(), c); err == nil {
				done, err = c.entry.SaveRecord(n.t.Context(), c, &result)
			}
			if err != nil {
				n.t.Fatal(err)
			}
		}
	}
	return result
}

func TestNothingWaitsForWhatCannotSleep(t *testing.T) {
	n := newNamespace(t, inWave("db", "-1"), web(1), build.ScaledObject("web").Min(1).Max(9).Annotation("autoscaling.keda.sh/paused", "true"), night())
	n.ready("web", 1)
	n.at(12, "web", "db")
	if r := n.at(20, "web", "db"); r.Awaited != nil {
		t.Errorf("db waits for %v, which is never put to sleep", r.Awaited)
	}
}

func TestALongerLeadDoesNotOvertakeALowerWave(t *testing.T) {
	n := newNamespace(t, inWave("db", "-1"), web(2), nightOf("db", ""), nightOf("web", "auto"))
	n.at(1, "web", "db")
	n.at(8-5*minute+justAfter, "db", "web")
	if !n.inv.Object(fixture.Web).Asleep() && n.inv.Object(fixture.Ref("Deployment", "db")).Asleep() {
		t.Error("web woke at 07:55, and db sleeps until 08:00")
	}
}

func TestARecordOfTheFirstReleaseKeepsTheOrder(t *testing.T) {
	n := newNamespace(t, inWave("db", "-1"), web(2), night())
	n.at(1, "web", "db")
	for key, c := range n.clients {
		c.Record.Spec.Asleep = false
		c.entry = ledger.Open(key, c.Record)
	}
	if n.at(8.1, "db", "web").Awaited == nil {
		t.Error("web woke without waiting")
	}
}

func TestWavesAlwaysSleepAndWakeAcrossCrashes(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := build.Schedule("n").Select("Deployment").Lead([]string{"", "auto"}[seed%2]).Rule("n", build.Cron("0 */4 * * *", "2h"), build.Replicas(0)).
			With(func(s *v1alpha1.Schedule) { s.Spec.Ramp = seed%4 == 3 })
		objects := []build.Builder{inWave("db", "-1").Replicas(3), web(4), inWave("edge", "1"), s}
		objects = append(objects, [][]build.Builder{nil, {build.HPA("web").Min(4).Max(9)}, {build.ScaledObject("web").Min(4).Max(9)}}[seed%3]...)
		n, want := newNamespace(t, objects...), map[string]int32{"db": 3, "web": 4, "edge": 1}
		names := []string{"db", "web", "edge"}
		n.at(2.5, names...)
		for h := 2.5; h < 26; h += float64(1+random.IntN(240)) * second {
			random.Shuffle(3, func(i, j int) { names[i], names[j] = names[j], names[i] })
			for _, name := range names {
				key := fixture.Ref("Deployment", name)
				if random.IntN(4) == 0 {
					n.ready(name, n.inv.Object(key).Fields.Int(object.Replicas, 0))
				}
				if c := n.clients[key]; random.IntN(10) == 0 { // it writes, and ends before the record is saved
					n.now = fixture.Hour(h)
					if _, err := c.entry.Apply(t.Context(), c); err != nil {
						t.Fatal(err)
					}
					c.entry = ledger.Open(key, c.Record)
				}
				r := n.at(h, name)
				if !r.RequeueAt.After(n.now) {
					t.Fatalf("seed %d: %s at %v requeues at %v", seed, name, n.now, r.RequeueAt)
				}
				got, m := n.inv.Object(key).Fields.Int(object.Replicas, 0), n.now.Hour()%4*60+n.now.Minute()
				if m > 140 && got != want[name] || m > 20 && m < 55 && got != 0 {
					t.Fatalf("seed %d: %s is %d at %v: %+v", seed, name, got, n.now, n.clients[key].Record.Spec)
				}
			}
		}
	}
}
