package ledger_test

import (
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

const second, minute, tomorrow = 1.0 / 3600, 1.0 / 60, 24.0

// justAfter keeps a sum of fractions of an hour from falling short of the instant that it means.
const justAfter = second / 1e5

func (o *operator) ready(n int32) {
	web := *o.Inventory.Object(fixture.Web)
	web.Ready = n
	o.Inventory.PutObject(&web)
}

func (o *operator) at(hour float64) ledger.Result {
	o.now = fixture.Hour(hour)
	return o.reconcile()
}

func (o *operator) count() int32 {
	return o.Inventory.Object(fixture.Web).Fields.Int(object.Replicas, 0)
}

func (o *operator) restart() { o.entry = ledger.Open(o.entry.Key(), o.Record) }

func (o *operator) expectLead(want time.Duration) {
	o.t.Helper()
	if got := o.Record.Spec.Lead.Duration.Duration; got != want {
		o.t.Fatalf("the lead is %v after %v, want %v", got, o.Record.Spec.StartupTimes, want)
	}
}

func (o *operator) preview() ledger.Planned {
	return ledger.Cluster{Inventory: o.Inventory, Record: func(object.Ref) *v1alpha1.ScheduledTarget { return o.Record }}.Preview(o.entry.Key(), o.now)
}

func TestTheLeadIsLearntAndKeepsAnEdgeThatHasBegun(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("auto"))
	o.ready(2)
	o.expect(9-5*minute-second, "")
	o.expect(9-5*minute+justAfter, "replicas=10")
	o.restart()
	o.expect(9-4*minute, "")
	o.ready(10)
	result := o.expect(9-5*minute+100*second+justAfter, "")
	o.expectLead(115 * time.Second)
	if want := fixture.Hour(9); !o.Record.Spec.Raise.WindowStart.Time.Equal(want) || result.Capacity.Short {
		t.Errorf("the raise is %+v and the capacity %+v, want a window from %v", o.Record.Spec.Raise, result.Capacity, want)
	}
	o.restart()
	o.expect(9-3*minute, "")

	steps := o.preview().Plan.Steps(o.now, fixture.Hour(tomorrow+10))
	if len(steps) != 3 || steps[0].Min != 10 || !steps[2].At.Equal(fixture.Hour(tomorrow+9).Add(-115*time.Second)) {
		t.Errorf("the preview has the steps %v", steps)
	}
	o.expect(17, "replicas=2")
	o.ready(2)
	o.expect(tomorrow+9-116*second, "")
	o.expect(tomorrow+9-115*second+justAfter, "replicas=10")
}

func TestWhatTeachesTheLead(t *testing.T) {
	raise := func(t *testing.T, ready int32) *operator {
		o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("auto"), build.Override("batch", build.Min(6)).Target("Deployment", "web").Until(fixture.Hour(5)))
		o.ready(ready)
		o.expect(1, "replicas=6")
		return o
	}
	for name, c := range map[string]struct {
		ready int32
		then  func(o *operator)
		want  time.Duration
	}{
		"an Override's raise":      {2, func(o *operator) { o.ready(6); o.expect(1+30*minute, "") }, 33*time.Minute + 5*time.Second},
		"one that took hours":      {2, func(o *operator) { o.ready(6); o.expect(4, "") }, time.Hour},
		"one that was never ready": {2, func(o *operator) { o.ready(5); o.expect(5, "replicas=2"); o.ready(6); o.expect(6, "") }, 5 * time.Minute},
		"one that was there":       {6, func(o *operator) { o.expect(2, "") }, 5 * time.Minute},
		"one that nobody saw end":  {2, func(o *operator) { o.ready(6); o.restart(); o.expect(2, "") }, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			o := raise(t, c.ready)
			c.then(o)
			o.expectLead(c.want)
		})
	}
}

func TestWithoutAutoBeingReadyCostsNoRecordButIsRemembered(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), build.HPA("web").Min(2).Max(20), office(build.Min(10)))
	o.ready(2)
	o.expect(8, "")
	if result := o.expect(9, "minReplicas=10 replicas=10"); !result.Capacity.Late {
		t.Error("2 of 10 count as ready")
	}
	stored := o.Record
	o.ready(10)
	if result := o.expect(9+10*minute+justAfter, ""); result.Capacity.Late || o.Record != stored {
		t.Errorf("the capacity is %+v, and the record %+v", result.Capacity, o.Record.Spec)
	}
	fixture.Put(t, o.Inventory, office(build.Min(10)).Lead("auto"))
	o.expect(10, "")
	o.expectLead(11*time.Minute + 5*time.Second)
}

// Whatever the start-up times and the restarts, a count rises only before its window and falls only after it.
func TestALeadThatChangesNeverTakesCapacityBack(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := newOperator(t, fixture.Web, web(2), build.Schedule("hourly").Target("Deployment", "web").Lead("auto").
			With(func(s *v1alpha1.Schedule) { s.Spec.Ramp = seed%2 == 0 }).Rule("peak", build.Cron("0 */2 * * *", "10m"), build.Min(12)))
		var count int32
		for o.now = fixture.Hour(1); o.now.Before(fixture.Hour(13)); o.now = o.now.Add(time.Duration(1+random.IntN(120)) * time.Second) {
			if random.IntN(4) == 0 {
				o.ready(count)
			}
			if random.IntN(30) == 0 {
				o.restart()
			}
			o.reconcile()
			before, minutes := count, o.now.Hour()%2*60+o.now.Minute()
			count = o.count()
			if count < before && (minutes < 10 || minutes > 12) || minutes < 10 && count != 12 {
				t.Fatalf("seed %d: at %v it went from %d to %d under the lead %+v", seed, o.now, before, count, o.Record.Spec.Lead)
			}
		}
	}
}

func TestALeadThatBridgesEveryGapStartsOver(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), build.Schedule("hourly").Target("Deployment", "web").Lead("auto").Rule("peak", build.Cron("0 * * * *", "30m"), build.Min(12)))
	o.ready(2)
	o.expect(0.75, "")
	o.expect(1-5*minute+justAfter, "replicas=12")
	o.ready(12)
	o.at(1 + 24*minute) // one slow start of 29m
	for h := 1.5; h < 24*14; h += 5 * minute {
		o.at(h)
		if o.ready(o.count()); o.count() == 2 {
			return
		}
	}
	t.Errorf("at 12 for 14 days; lead %v, times %v", o.Record.Spec.Lead.Duration, o.Record.Spec.StartupTimes)
}

func TestTimeUnderAnInvalidSourceIsNotStartUp(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("auto"))
	o.ready(2)
	o.expect(8, "")
	o.expect(9-5*minute+justAfter, "replicas=10")
	fixture.Put(t, o.Inventory, office(build.Min(10)).Lead("auto").Linger("soon"))
	o.expect(9-4.5*minute, "")
	o.ready(10)
	o.expect(9-4*minute, "")
	fixture.Put(t, o.Inventory, office(build.Min(10)).Lead("auto"))
	o.expect(11, "")
	if lead := o.Record.Spec.Lead.Duration.Duration; lead > 5*time.Minute {
		t.Errorf("ready in 1m, lead %v from %v", lead, o.Record.Spec.StartupTimes)
	}
}

func TestAPausedOperatorLearnsNothing(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("auto"))
	o.ready(2)
	o.expect(8, "")
	o.expect(9-5*minute+justAfter, "replicas=10")
	o.ready(10)
	o.entry.MarkStale()
	o.expect(11, "")
	o.expectLead(5 * time.Minute)
}

func TestKeptDriftIsNotStartUp(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("auto").KeepDrift())
	o.ready(2)
	o.expect(8, "")
	o.expect(9-5*minute+justAfter, "replicas=10")
	o.scale("4")
	o.ready(4)
	o.expect(10, "")
	o.scale("10")
	o.expect(14, "")
	o.ready(10)
	o.expect(14+minute, "")
	o.expectLead(5 * time.Minute)
}

func TestAPauseOfAScaledObjectIsNotStartUp(t *testing.T) {
	so := func() *build.ScaledObjectBuilder { return build.ScaledObject("web").Min(2).Max(20) }
	o := newOperator(t, fixture.Web, web(2), so().Annotation("autoscaling.keda.sh/paused", "true"), office(build.Min(10)).Lead("auto"))
	o.ready(2)
	o.at(8)
	o.expect(9-5*minute+justAfter, "minReplicaCount=10")
	unpaused := *o.Inventory.Object(fixture.Ref("ScaledObject", "web"))
	unpaused.Details = nil
	o.Inventory.PutObject(&unpaused)
	o.at(14)
	o.ready(10)
	o.at(14 + minute)
	o.expectLead(5 * time.Minute)
}

func TestARampThatHasBegunUnderAFixedLeadIsNotTakenBack(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(12)).Lead("30m").Ramp(), build.Schedule("all").Select("Deployment").Lead("auto").Rule("n", build.During("01:00-02:00"), build.Min(1)))
	o.ready(2)
	var most int32
	for s := 0; s < 3600; s += 5 {
		o.now = fixture.Hour(8).Add(time.Duration(s) * time.Second)
		if s >= 45*60 { // the nodes come at 08:45
			o.ready(o.count())
		}
		o.reconcile()
		if o.count() < most {
			t.Fatalf("at %v it went from %d to %d; lead %+v", o.now, most, o.count(), o.Record.Spec.Lead)
		}
		most = o.count()
	}
}

func TestARampCountsAsOneRaise(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(12)).Lead("auto").Ramp())
	o.ready(2)
	o.at(1)
	o.Record.Spec.StartupTimes = append(o.Record.Spec.StartupTimes, metav1.Duration{Duration: 4 * time.Minute})
	o.restart()
	samples := 0
	for s := 0; s < 3600; s += 5 {
		o.now = fixture.Hour(8).Add(time.Duration(s) * time.Second)
		o.ready(o.count())
		if o.reconcile().Ready != nil {
			samples++
		}
	}
	if lead := o.Record.Spec.Lead.Duration.Duration; lead < 4*time.Minute {
		t.Errorf("one window gave %d samples, and yesterday's 4m is gone: lead %v", samples, lead)
	}
}
