package ledger_test

import (
	"errors"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func night() *build.ScheduleBuilder {
	return build.Schedule("night").Select("Deployment").Rule("night", build.During("20:00-08:00"), build.Replicas(0))
}

func TestCapacityIsLateOnlyInItsWindow(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("30m").Linger("30m"))
	o.ready(2)
	if result := o.expect(8.5, "replicas=10"); result.Capacity.Late || !result.RequeueAt.Equal(fixture.Hour(9)) {
		t.Errorf("in the lead the capacity is %+v until %v", result.Capacity, result.RequeueAt)
	}
	if !o.expect(9, "").Capacity.Late || o.expect(17.25, "").Capacity.Late {
		t.Error("it is not late in the window, or is while it lingers")
	}
}

func TestAWorkloadThatIsSwitchedOffIsNotLate(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), build.HPA("web").Min(2).Max(9), night().Lead("auto"))
	o.expect(1, "replicas=0")
	o.expect(8-5*minute+justAfter, "replicas=2")
	o.scale("0")
	if r := o.expect(9, ""); r.Capacity.Late {
		t.Errorf("switched off by hand, no rule open, and late: %+v", r.Capacity)
	}
	o.scale("2")
	o.at(14)
	o.ready(2)
	o.at(14 + minute)
	o.expectLead(5 * time.Minute)
}

func TestWhatNeverSleptIsNotLateToWake(t *testing.T) {
	o := newOperator(t, fixture.Web, web(1), build.ScaledObject("web").Min(3).Max(9).Annotation("autoscaling.keda.sh/paused-replicas", "1"), night())
	o.ready(1)
	o.expect(1, "")
	if o.Record.Spec.Asleep {
		t.Error("the record says asleep, with 1 running")
	}
	if r := o.expect(12, ""); r.Capacity.Late {
		t.Errorf("nothing was written, no rule is open, and it is late: %+v", o.Record.Spec.Raise)
	}
}

func TestLateIsLookedAtAgainWhenTheWindowEnds(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Linger("2h"))
	o.ready(2)
	o.at(8)
	if r := o.expect(9, "replicas=10"); !r.Capacity.Late || r.RequeueAt.After(fixture.Hour(17)) {
		t.Errorf("late=%v, and the next look is at %v", r.Capacity.Late, r.RequeueAt)
	}
}

func TestAnOriginalThatIsShortIsNotLateInTheLead(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("1h"))
	o.ready(1)
	if o.at(7).Capacity.Late {
		t.Fatal("late at 07:00")
	}
	r := o.expect(8, "replicas=10")
	if r.Capacity.Late {
		t.Errorf("late an hour before any window: %+v, next look %v", r.Capacity, r.RequeueAt)
	}
}

func TestLateEndsOnceWhatIsDueIsReady(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)).Lead("1h").Default(build.Min(3)))
	o.ready(2)
	o.at(7)
	before := o.expect(8, "replicas=10").Capacity
	o.ready(9)
	after := o.expect(8.1, "").Capacity
	if !before.Late || after.Late || !before.ChangesAt(9) {
		t.Errorf("with 2 ready it is %+v, and with 9 %+v", before, after)
	}
}

func TestARefusedRaiseIsLate(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)))
	o.ready(2)
	o.at(8)
	o.Refuse = func(object.Patch) error { return errors.New("denied") }
	o.now = fixture.Hour(10)
	if r, err := o.entry.Apply(t.Context(), o); err == nil || !r.Capacity.Late {
		t.Errorf("2 of 10 ready an hour into the window: err=%v capacity=%+v", err, r.Capacity)
	}
}

func TestARestartRevivesNoRaise(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), night())
	o.expect(1, "replicas=0")
	o.expect(8, "replicas=2")
	o.ready(2)
	o.at(8 + minute)
	o.ready(1)
	if o.at(14).Capacity.Late {
		t.Fatal("late before the restart")
	}
	o.restart()
	if o.at(14.1).Capacity.Late {
		t.Error("late after the restart, though it was ready at 08:01")
	}
	o.ready(2)
	if r := o.at(14.2); r.Ready != nil {
		t.Errorf("the histogram gets %v", r.Ready.ReadyTime.Sub(r.Ready.WindowStart.Time))
	}
}
