package timeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func targetOf(inv *target.Inventory, key object.Ref) *timeline.Target {
	return timeline.NewTarget(inv, ledger.Cluster{Inventory: inv}.Preview(key, fixture.Monday))
}

func office(kind string, set build.Setting) *build.ScheduleBuilder {
	return build.Schedule("office").Target(kind, "web").Rule("day", build.During("09:00-17:00"), set)
}

// show writes a range where a missing original matters.
func show(t *timeline.Target, s timeline.State) string {
	texts := slices.Compact([]string{t.Plan.Shape.Format(s.Least), t.Plan.Shape.Format(s.Most)})
	return strings.ReplaceAll(strings.Join(texts, ".."), fmt.Sprint(timeline.Huge), "any")
}

func TestTimeline(t *testing.T) {
	pool := build.ClusterSchedule("office").Target("NodePool", "web").Rule("day", build.During("09:00-17:00"), build.Disruption("0"), build.Limit("cpu", "8"))
	for _, c := range []struct {
		kind    string
		objects []build.Builder
		want    string
	}{
		{"Deployment", []build.Builder{office("Deployment", build.Min(10)).Lead("1h"), build.Deployment("web").Replicas(2)},
			"0-8 replicas=2 [original], 8-17 replicas=10 [Schedule/office/day], 17-0 replicas=2 [original]"},
		{"Deployment", []build.Builder{office("Deployment", build.Min(10)).Default(build.Replicas(1))},
			"0-9 replicas=1 [Schedule/office/default], 9-17 replicas=10 [Schedule/office/day], 17-0 replicas=1 [Schedule/office/default]"},
		{"Deployment", []build.Builder{office("Deployment", build.Min(10)).Lead("1h")},
			"0-8 replicas=0..replicas=any [original], 8-9 replicas=10..replicas=any [Schedule/office/day], " +
				"9-17 replicas=10..replicas=any [Schedule/office/day], 17-0 replicas=0..replicas=any [original]"},
		{"HorizontalPodAutoscaler", []build.Builder{office("HorizontalPodAutoscaler", build.Replicas(4)).Default(build.Max(9))},
			"0-9 min=0 max=9..min=9 max=9 [Schedule/office/default], 9-17 min=4 max=4 [Schedule/office/day], 17-0 min=0 max=9..min=9 max=9 [Schedule/office/default]"},
		{"CronJob", []build.Builder{office("CronJob", build.SuspendJobs(true)).Default(build.SuspendJobs(false))},
			"0-9 suspendJobs=false [Schedule/office/default], 9-17 suspendJobs=true [Schedule/office/day], 17-0 suspendJobs=false [Schedule/office/default]"},
		{"NodePool", []build.Builder{pool},
			"0-9 disruption=0 cpu=0..disruption=100% [original], 9-17 disruption=0 cpu=8 [ClusterSchedule/office/day], 17-0 disruption=0 cpu=0..disruption=100% [original]"},
	} {
		web := targetOf(fixture.Inventory(t, c.objects...), fixture.Ref(c.kind, "web"))
		line := web.Timeline(fixture.Monday, fixture.Hour(24))
		var spans []string
		for step, end := range line.Spans() {
			state := line.States[step.State]
			spans = append(spans, fmt.Sprintf("%d-%d %s %v", step.At.Hour(), end.Hour(), show(web, state), state.Reasons()))
		}
		if got := strings.Join(spans, ", "); got != c.want || !web.Scheduled() || web.Missing != (len(c.objects) == 1) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestChangesSkipStepsThatLookAlike(t *testing.T) {
	web := targetOf(fixture.Inventory(t, office("Deployment", build.Min(10)).Lead("1h")), fixture.Web)
	line := web.Timeline(fixture.Monday, fixture.Hour(24))
	var texts []string
	for _, state := range line.States {
		texts = append(texts, show(web, state))
	}
	if got := slices.Collect(line.Changes(texts)); len(got) != 3 || len(line.Steps) != 4 {
		t.Errorf("%v has the changes %v", line.Steps, got)
	}
	if got := show(web, web.Unshifted().At(fixture.Hour(8))); got != show(web, web.Original()) {
		t.Errorf("without its lead it has %s at eight", got)
	}
}

func TestWhatATargetTellsOfItsSources(t *testing.T) {
	inv := fixture.Inventory(t, build.Deployment("web"), build.HPA("web").Max(9), office("HorizontalPodAutoscaler", build.Min(3)).Name("off").Suspend())
	env := fixture.Env()
	env.Calendars["sales"], _ = calendar.Compile(&build.Calendar("sales").Dates("2027-03-05").Obj().Spec, fixture.Monday)
	for _, name := range []string{"a", "b"} {
		inv.PutSource(source.Compile(fixture.Typed(office("Deployment", build.Min(3)).Name(name).TimeZone("Asia/Tokyo").Rule("sale", build.OnDatesOf("sales"), build.Min(5))), env))
	}
	web := targetOf(inv, fixture.Web)
	got := fmt.Sprintln(web.Type.ShortName, web.Names, web.Ignored[0].ID, len(web.Ignored), timeline.Zones([]*timeline.Target{web}), len(web.Holidays()))
	if want := "hpa [HorizontalPodAutoscaler/web Deployment/web] Schedule/off 1 [Asia/Tokyo] 1\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if day, year := web.Work(fixture.Monday, fixture.Hour(1)), web.Work(fixture.Monday, fixture.Hour(24*365)); day == 0 || year != 366*day {
		t.Errorf("an hour costs %d, and a year %d", day, year)
	}
}
