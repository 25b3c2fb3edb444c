package schedules

import (
	"fmt"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/status"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func office() *build.ScheduleBuilder {
	return build.Schedule("office").Target("Deployment", "web").Default(build.Min(1)).
		Rule("day", build.During("09:00-17:00"), build.Min(5)).Rule("lunch", build.During("12:00-13:00"), build.Min(9))
}

func summary(b build.Builder, changes ...status.Change) *status.Summary {
	return &status.Summary{Source: cache.Source{Source: fixture.Source(b), Object: fixture.Typed(b)}, Targets: 1, Changes: changes}
}

func TestWhatIsActiveAndNext(t *testing.T) {
	for _, c := range []struct {
		schedule      build.Builder
		hour, requeue float64
		want          string
	}{
		{office(), 8, 9, `Scheduled [] "day starts"`},
		{office(), 9, 12, `Scheduled [day] "lunch starts"`},
		{office(), 12.5, 13, `Scheduled [day lunch] "lunch ends"`},
		{office().Suspend(), 12.5, 36, `Suspended [] ""`},
		{office().Lead("soon"), 12.5, 36, `Invalid [] ""`},
		{build.ClusterSchedule("pool").Target("NodePool", "general").Rule("ever", build.Always, build.Disruption("0")), 1, 25, `Scheduled [ever] ""`},
	} {
		next, requeueAt := statusOf(summary(c.schedule), fixture.Hour(c.hour))
		if got := fmt.Sprintf("%s %v %q", next.Conditions[0].Reason, next.ActiveRules, next.Next); got != c.want || !requeueAt.Equal(fixture.Hour(c.requeue)) {
			t.Errorf("at hour %v: got %s until %v, want %s", c.hour, got, requeueAt, c.want)
		}
	}
}

func TestEachRuleKeepsItsLatestChanges(t *testing.T) {
	change := func(hour float64, rule, failure string, revert bool) status.Change {
		return status.Change{Change: ledger.Change{Due: fixture.Hour(hour), Revert: revert, Causes: []string{"Schedule/office/" + rule}}, Failure: failure}
	}
	sum := summary(office().With(func(s *v1alpha1.Schedule) { s.Spec.SuccessfulHistoryLimit = new(int32(2)) }),
		change(9, "day", "", false), change(12, "lunch", "denied", false))
	sum.Schedule().Status.Rules = histories(sum)
	sum.Changes = []status.Change{change(17, "day", "", false), change(33, "day", "", false), change(34, "day", "", true), change(41, "removed", "", false)}

	got := ""
	for _, rule := range histories(sum) {
		got += fmt.Sprintf("%s: %d failed,", rule.Name, len(rule.Failures))
		for _, success := range rule.Successes {
			got += fmt.Sprint(" ", success.ScheduledTime.Sub(fixture.Monday).Hours())
		}
		got += "; "
	}
	if want := "default: 0 failed,; day: 0 failed, 33 17; lunch: 1 failed,; "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
