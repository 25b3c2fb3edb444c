package ledger_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func (o *operator) pauseUntil(hour float64) {
	o.Inventory.PutPause(&source.Pause{Key: source.Key{Kind: v1alpha1.KindClusterPause, Name: "pause"}, Until: fixture.Hour(hour)})
}

func TestAPauseHoldsThroughAnEdgeWithoutARequest(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)))
	o.expect(10, "replicas=10")
	stored := o.Record
	o.pauseUntil(20)
	o.restart()
	if result := o.expect(18, ""); !result.Paused || !result.RequeueAt.Equal(fixture.Hour(20)) || o.Record != stored {
		t.Fatalf("got %+v, and the record %+v", result, o.Record)
	}
	o.scale("30")
	o.expect(19, "")
	if answer := o.preview().Plan.At(fixture.Hour(19.5)); answer.Min != 30 || answer.RuleIDs()[0] != "ClusterPause/pause" {
		t.Errorf("the plan during the pause is %+v", answer)
	}
	if answer := o.preview().Plan.At(fixture.Hour(20)); answer.Min != 2 {
		t.Errorf("the plan after the pause is %+v", answer)
	}
	if change := o.expect(20, "replicas=2").Change; !change.Waited || change.From != "replicas=30" {
		t.Errorf("the change is %+v", change)
	}
}

func TestAPauseKeepsWhatNoSourceSelectsAnyMore(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), build.HPA("web").Min(2).Max(20), office(build.Replicas(0)))
	o.expect(10, "replicas=0")
	o.pauseUntil(12)
	o.Inventory.RemoveSource(fixture.Source(office(build.Replicas(0))).Key)
	o.expect(11, "")
	o.restart()
	if o.expect(12, "replicas=2"); o.Record != nil {
		t.Errorf("the record is %+v", o.Record)
	}
}

func TestThePlanOfAPausedPoolHasOnlyTheBudgetsThatWereWritten(t *testing.T) {
	freeze := func(name string, from, until float64) build.Builder {
		return build.ClusterSchedule(name).Target("NodePool", "general").Rule("once", build.Between(fixture.Hour(from), fixture.Hour(until)), build.Disruption("0"))
	}
	o := newOperator(t, fixture.Ref("NodePool", "general"), build.NodePool("general").Budgets(build.Budget{Nodes: "20%"}), freeze("written", 9, 10))
	o.at(8)
	o.pauseUntil(12)
	fixture.Put(t, o.Inventory, freeze("unwritten", 11, 13))
	o.expect(8, "")
	for hour, want := range map[float64]string{8.5: "20%", 9.5: "0", 11.5: "20%", 12.5: "0", 13.5: "20%"} {
		if got := o.preview().Plan.At(fixture.Hour(hour)).Disruption.String(); got != "disruption="+want {
			t.Errorf("at hour %v the plan has %s, want %s", hour, got, want)
		}
	}
}

func TestPausesAndRestartsAtAnyTimeLoseNoOriginal(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := newOperator(t, fixture.Web, web(2), office(build.Replicas(0)).Rule("evening", build.During("19:00-21:00"), build.Add(5)))
		o.at(0)
		for hour, until := 0.0, 0.0; hour < 200; hour += float64(1 + random.IntN(9)) {
			switch random.IntN(6) {
			case 0:
				until = hour + float64(random.IntN(60))
				o.pauseUntil(until)
			case 1:
				o.restart()
			}
			want := o.count()
			if clock := int(hour) % 24; hour >= until {
				want = map[bool]int32{true: 0, false: 2}[clock >= 9 && clock < 17] + map[bool]int32{true: 5}[clock >= 19 && clock < 21]
			}
			if o.at(hour); o.count() != want || o.Record.Spec.Original != "replicas=2" {
				t.Fatalf("seed %d, hour %v: the count is %d, want %d; the original is %s", seed, hour, o.count(), want, o.Record.Spec.Original)
			}
		}
	}
}

func TestADryRunTellsEachChangeOnceAndWritesNothing(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)))
	for _, step := range []struct {
		hour              float64
		change, unwritten string
	}{
		{8, "", ""}, {9.5, "replicas=2 replicas=10 9", "replicas=10"}, {10, "", "replicas=10"}, {17, "replicas=10 replicas=2 17", ""}, {18, "", ""},
	} {
		o.now = fixture.Hour(step.hour)
		result, err := o.entry.DryRun(t.Context(), o)
		change := ""
		if c := result.Change; c != nil {
			change = c.From + " " + c.Values + " " + strconv.Itoa(c.Due.Hour())
		}
		if err != nil || change != step.change || result.Unwritten != step.unwritten || o.Record != nil || o.Inventory.Object(fixture.Web).Marked() || o.count() != 2 {
			t.Errorf("at hour %v the change is %q and %q is unwritten (%v)", step.hour, change, result.Unwritten, err)
		}
	}
	o.scale("5")
	if result, _ := o.entry.DryRun(t.Context(), o); result.Change != nil {
		t.Errorf("it would have written someone else's count: %+v", result.Change)
	}
}
