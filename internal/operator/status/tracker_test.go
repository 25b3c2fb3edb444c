package status

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

var api = fixture.Ref("Deployment", "api")

// oneSource is a cache with one source, and the Deployments web and api.
type oneSource struct {
	*target.Inventory
	source    cache.Source
	kindState error
}

func (c *oneSource) Source(key source.Key) (cache.Source, bool) { return c.source, key == c.source.Key }
func (c *oneSource) KindState(schema.GroupKind) error           { return c.kindState }
func (c *oneSource) NeedKind(schema.GroupKind) error            { return c.kindState }
func (c *oneSource) Preview(key object.Ref) ledger.Planned {
	return ledger.Cluster{Inventory: c.Inventory}.Preview(key, fixture.Monday)
}

func (c *oneSource) SourceWithTargets(source.Key) (cache.Source, target.Selection) {
	return c.source, c.SelectedBy(c.source.Source)
}

func newTracker(t *testing.T, b build.Builder) (*Tracker, *oneSource, []*source.Source) {
	c := &oneSource{Inventory: fixture.Inventory(t, build.Deployment("web"), build.Deployment("api")), source: cache.Source{Source: fixture.Source(b), Object: fixture.Typed(b)}}
	c.PutSource(c.source.Source)
	return NewTracker(c, clocktesting.NewFakePassiveClock(fixture.Monday)), c, []*source.Source{c.source.Source}
}

func named() *build.ScheduleBuilder {
	return build.Schedule("s").Target("Deployment", "web").Default(build.Min(2))
}

func all() *build.ScheduleBuilder {
	return build.Schedule("s").Select("Deployment").Default(build.Min(2))
}

func TestConditions(t *testing.T) {
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role"))
	for _, c := range []struct {
		source    build.Builder
		kindState error
		report    Report
		want      string
	}{
		{named(), nil, Report{}, "Ready:Fine"},
		{named().Suspend(), forbidden, Report{}, "Ready:Fine"},
		{named().Suspend().Lead("soon"), nil, Report{}, "Ready:Invalid Stalled:Invalid"},
		{named().Rule("sale", build.OnDatesOf("sales"), build.Min(9)), forbidden, Report{}, "Ready:CalendarMissing Stalled:CalendarMissing Warning:CheckTheSpec"},
		{named(), forbidden, Report{Missing: true}, "Ready:KindForbidden Stalled:KindForbidden"},
		{named(), kube.ErrAbsent, Report{}, "Ready:KindNotInstalled Stalled:KindNotInstalled"},
		{named(), kube.ErrUnschedulable, Report{}, "Ready:KindUnavailable Stalled:KindUnavailable"},
		{named(), errors.New("timeout"), Report{}, "Ready:KindUnavailable"},
		{named(), kube.ErrPending, Report{}, "Ready:Progressing"},
		{named(), nil, Report{Failure: "denied", Obstacle: "paused"}, "Ready:WriteFailed"},
		{named(), nil, Report{Obstacle: "paused"}, "Ready:Obstructed"},
		{named(), nil, Report{Missing: true}, "Ready:TargetMissing"},
		{build.Schedule("s").Target("Deployment", "web").Default(build.Original()), nil, Report{Missing: true}, "Ready:Fine Warning:CheckTheSpec"},
		{named(), nil, Report{FrozenBy: fixture.Source(all())}, "Ready:OtherSourceUnknown"},
		{named(), nil, Report{Fighting: true}, "Ready:Fighting Contested:Fighting"},
		{named(), nil, Report{GitOpsAdvice: "ignore it"}, "Ready:Fine Contested:GitOpsOwner"},
		{named(), nil, Report{Guard: "volumes"}, "Ready:Obstructed Warning:CheckTheSpec"},
		{all(), nil, Report{Guard: "volumes"}, "Ready:Fine Warning:CheckTheSpec"},
		{named().Rule("idle", build.During("09:00-17:00"), build.Min(1)), nil, Report{}, "Ready:Fine Warning:CheckTheSpec"},
	} {
		tracker, cache, sources := newTracker(t, c.source)
		cache.kindState, c.report.Sources = c.kindState, sources
		tracker.Report(fixture.Web, &c.report, nil, false)
		tracker.Report(api, &Report{Sources: sources}, nil, false)
		sum, _ := tracker.Summarize(cache.source.Key, time.Time{})

		conditions, ready := Conditions{List: &[]metav1.Condition{}}, Ready{True: true, Reason: "Fine"}
		if notReady := sum.NotReady(); notReady != nil {
			ready = *notReady
		}
		conditions.SetReady(ready)
		conditions.SetAdvice(sum)
		var got []string
		for _, condition := range *conditions.List {
			got = append(got, condition.Type+":"+condition.Reason)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v and %v: got %q, want %q", c.report, c.kindState, got, c.want)
		}
	}
}

func TestAStatusWaitsForItsTargets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker, cache, sources := newTracker(t, all())
		expect := func(since time.Time, want string) {
			t.Helper()
			sum, stale := tracker.Summarize(cache.source.Key, since)
			got := fmt.Sprintf("waits, %d stale", len(stale))
			if sum != nil {
				got = fmt.Sprint(sum.Targets, sum.NotReady())
			}
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		report := func(key object.Ref) { tracker.Report(key, &Report{Sources: sources, At: fixture.Monday}, nil, false) }
		report(fixture.Web)
		expect(time.Time{}, "waits, 0 stale")
		time.Sleep(reportTimeout)
		expect(time.Time{}, "2 &{false false Progressing 1 of 2 targets are still to be written}")
		report(api)
		expect(time.Time{}, "2 <nil>")
		expect(fixture.Hour(1), "waits, 2 stale")
		tracker.MarkOutdated(api)
		expect(time.Time{}, "waits, 0 stale")
	})
}

func TestOneEdgeIsOneEntry(t *testing.T) {
	tracker, cache, sources := newTracker(t, all())
	report := func(key object.Ref, due, late float64) {
		change := ledger.Change{Due: fixture.Hour(due), Planned: true, Causes: []string{"Schedule/s/day", "Schedule/other/night"}}
		tracker.Report(key, &Report{Sources: sources}, []Change{{Change: change, Target: key, RecordNamespace: key.Namespace, At: fixture.Hour(due + late)}}, false)
	}
	var history []v1alpha1.Change
	expect := func(want string) {
		t.Helper()
		sum, _ := tracker.Summarize(cache.source.Key, time.Time{})
		for _, change := range sum.Changes {
			if history = change.PrependTo(history); len(change.Causes) != 1 {
				t.Errorf("the causes are %q", change.Causes)
			}
		}
		got := ""
		for _, entry := range history {
			got += fmt.Sprintf("%s %s x%d; ", entry.ActualTime.Format("15:04"), entry.Target, entry.Targets)
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	report(api, 9, 0.5)
	report(fixture.Web, 9, 0.25)
	report(fixture.Web, 17, 0)
	expect("17:00 shop/Deployment/web x0; 09:30 shop/Deployment/api x2; ")
	report(api, 17, 0.5) // after the status was written
	expect("17:30 shop/Deployment/api x2; 09:30 shop/Deployment/api x2; ")
}

func TestTotals(t *testing.T) {
	tracker, _, sources := newTracker(t, all())
	clock := tracker.clock.(*clocktesting.FakePassiveClock)
	pod := &savings.Resources{CPU: 0.5, Memory: 2, GPU: 1}
	tracker.Report(fixture.Web, &Report{Sources: sources, Held: true, Saved: 3, Requests: pod}, nil, false)
	clock.SetTime(fixture.Hour(1))
	tracker.Report(fixture.Web, &Report{Sources: sources, Held: true, Saved: -2, Requests: pod, Horizon: fixture.Hour(9), Pause: &source.Pause{}}, nil, false)
	tracker.Report(api, &Report{Sources: sources, Missing: true}, nil, false)
	clock.SetTime(fixture.Hour(2))
	saved := Savings{Saved: Usage{3, pod.Times(3)}, Added: Usage{2, pod.Times(2)}}
	want := Totals{Targets: 1, Held: 1, Paused: 1, Horizon: fixture.Hour(9), Savings: saved, ByNamespace: map[string]Savings{"shop": saved}}
	if diff := cmp.Diff(want, tracker.Totals()); diff != "" {
		t.Error(diff)
	}
	tracker.ForgetTarget(fixture.Web)
	tracker.ForgetTarget(api)
	clock.SetTime(fixture.Hour(3))
	if diff := cmp.Diff(Totals{Savings: saved, ByNamespace: map[string]Savings{}}, tracker.Totals()); diff != "" {
		t.Error(diff)
	}
}
