package cache

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

var (
	errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role"))
	officeKey    = source.Key{Kind: v1alpha1.KindSchedule, Namespace: fixture.Namespace, Name: "office"}
)

// kindStates gives each kind a state, and watches nothing.
type kindStates func(schema.GroupKind) error

func (kindStates) Start(context.Context, kinds.Table)      {}
func (kindStates) SetKinds(kinds.Table)                    {}
func (kindStates) Retain(sets.Set[schema.GroupKind])       {}
func (s kindStates) Need(gk schema.GroupKind) error        { return s(gk) }
func (s kindStates) NeedObjects(gk schema.GroupKind) error { return s(gk) }
func (s kindStates) State(gk schema.GroupKind) error       { return s(gk) }

// newCache returns a leader's cache without watches, and a function that returns what it has notified since the last call.
func newCache() (*Cache, func() string) {
	c, notified := New(&kube.Client{}, clocktesting.NewFakePassiveClock(fixture.Monday), kinds.Builtin, v1alpha1.DefaultNamespace), sets.New[string]()
	c.kinds = kindStates(func(schema.GroupKind) error { return nil })
	c.OnTargets.Add(func(keys []object.Ref) {
		for _, key := range keys {
			notified.Insert(key.Name)
		}
	})
	c.OnRecheck.Add(func(matches func(object.Ref) bool) { notified.Insert(fmt.Sprint("recheck:", matches(fixture.Web))) })
	c.OnReadiness.Add(func(object.Ref) { notified.Insert("ready") })
	c.OnSource.Add(func(key source.Key) { notified.Insert(key.ID()) })
	c.OnCalendar.Add(func(name string) { notified.Insert("Calendar/" + name) })
	return c, func() string {
		defer notified.Clear()
		return strings.Join(sets.List(notified), " ")
	}
}

func at(t *testing.T, version string, b build.Builder) *object.Object {
	o := fixture.Object(t, b)
	o.ResourceVersion = version
	return o
}

func TestWhichWatchEventsAreNews(t *testing.T) {
	web := func(replicas int) build.Builder { return build.Deployment("web").Replicas(replicas) }
	ready := at(t, "6", web(2))
	ready.Ready = 2
	for name, c := range map[string]struct {
		old, event *object.Object
		writing    string
		want       string
	}{
		"an edit":                {at(t, "5", web(2)), at(t, "6", web(3)), "", "web"},
		"nothing that matters":   {at(t, "5", web(2)), at(t, "6", build.Deployment("web").Replicas(2).Tag("2")), "", ""},
		"readiness":              {at(t, "5", web(2)), ready, "", "ready"},
		"older than an answer":   {at(t, "5", web(2)), at(t, "4", web(3)), "", ""},
		"the echo of a write":    {at(t, "5", web(2)), at(t, "6", web(10)), "10", ""},
		"an edit during a write": {at(t, "5", web(2)), at(t, "6", web(3)), "10", "web"},
		"another scaleTargetRef": {at(t, "5", build.HPA("web")), at(t, "6", build.HPA("web").Scales("Deployment", "api")), "", "api web"},
	} {
		cache, notified := newCache()
		cache.putObject(c.old)
		if notified(); c.writing != "" {
			cache.patches[fixture.Web] = &object.Patch{Object: c.old, Fields: object.Fields{{Name: object.Replicas, Value: c.writing}}}
		}
		cache.putObject(c.event)
		if got := notified(); got != c.want || cache.Object(c.old.Ref()).ResourceVersion != max(c.old.ResourceVersion, c.event.ResourceVersion) {
			t.Errorf("%s: notified %q, want %q; the cache has %+v", name, got, c.want, cache.Object(c.old.Ref()))
		}
	}
}

func TestTheLatestRecordWins(t *testing.T) {
	version := func(v string) *v1alpha1.ScheduledTarget {
		r := &v1alpha1.ScheduledTarget{}
		r.ResourceVersion = v
		return r
	}
	c, _ := newCache()
	watched := func(r *v1alpha1.ScheduledTarget, v string) bool { return c.putWatchedRecord(fixture.Web, record{r, v}) }
	expect := func(what string, ok bool, want *v1alpha1.ScheduledTarget) {
		t.Helper()
		if got := c.Record(fixture.Web); !ok || got != want {
			t.Fatalf("%s: %v, with %v", what, ok, got)
		}
	}
	ours, theirs, restored := version("5"), version("8"), version("2")
	c.putAnsweredRecord(fixture.Web, ours, nil)
	expect("the echo of a write is no news", !watched(version("5"), "5"), ours)
	expect("another operator's write is", watched(theirs, "8"), theirs)
	c.putAnsweredRecord(fixture.Web, version("6"), ours)
	expect("a late answer does not undo that", true, theirs)
	c.putAnsweredRecord(fixture.Web, restored, theirs)
	expect("a fresh answer counts though etcd went back", !c.ForgetDeletedRecord(fixture.Web), restored)
	c.putAnsweredRecord(fixture.Web, nil, restored)
	expect("a late event does not undo a deletion", !watched(version("1"), "1") && c.Concerns(fixture.Web), nil)
	expect("the deletion can be forgotten", c.ForgetDeletedRecord(fixture.Web) && !c.Concerns(fixture.Web), nil)
}

func TestASourceFollowsItsCalendar(t *testing.T) {
	c, notified := newCache()
	put := func(generation int64, version string) {
		schedule := fixture.Typed(build.Schedule("office").Target("Deployment", "web").Rule("sale", build.OnDatesOf("sales"), build.Min(9)))
		schedule.SetGeneration(generation)
		schedule.SetResourceVersion(version)
		c.compiler.putSource(officeKey, schedule)
	}
	expect := func(state source.State, want string) {
		t.Helper()
		if s, _ := c.Source(officeKey); s.State != state || (len(c.TargetKeys()) == 1) != (state == source.InEffect) {
			t.Fatalf("the state is %d, with the targets %v", s.State, c.TargetKeys())
		}
		if got := notified(); got != want {
			t.Fatalf("notified %q, want %q", got, want)
		}
	}
	put(1, "1")
	expect(source.Unknown, "Schedule/office")
	c.putCalendar(build.Calendar("sales").Dates("2027-03-05").Obj())
	expect(source.InEffect, "Calendar/sales Schedule/office recheck:true web")
	put(1, "2") // only the status changed
	expect(source.InEffect, "Schedule/office")
	put(2, "3")
	expect(source.InEffect, "Schedule/office web")
	c.putCalendar(build.Calendar("other").Dates("2027-03-05").Obj())
	expect(source.InEffect, "Calendar/other")
	c.removeCalendar(client.ObjectKey{Name: "sales"}, "")
	expect(source.Unknown, "Calendar/sales Schedule/office web")
	c.compiler.removeSource(officeKey)
	if _, exists := c.Source(officeKey); exists || notified() != "Schedule/office recheck:true" {
		t.Error("the targets of an unknown source were not rechecked when it went")
	}
}

func TestAKindThatIsNotWatchedBlocksItsTargets(t *testing.T) {
	web, hpa := build.Deployment("web"), build.HPA("web")
	kedasHPA := build.HPA("web").Label("app.kubernetes.io/managed-by", "keda-operator")
	for name, c := range map[string]struct {
		objects  []build.Builder
		recorded string
		kind     string
		state    error
		blocked  bool
	}{
		"its own kind":                    {[]build.Builder{web}, "", "Deployment", errForbidden, true},
		"another kind":                    {[]build.Builder{web}, "", "ScaledObject", errForbidden, false},
		"the kind that manages its HPA":   {[]build.Builder{web, kedasHPA}, "", "ScaledObject", errForbidden, true},
		"a recorded kind":                 {[]build.Builder{web}, "ScaledObject", "ScaledObject", errForbidden, true},
		"a recorded kind that is gone":    {[]build.Builder{web}, "ScaledObject", "ScaledObject", kube.ErrAbsent, false},
		"a workload that is being listed": {[]build.Builder{hpa}, "", "Deployment", kube.ErrPending, true},
		"a workload that is forbidden":    {[]build.Builder{hpa}, "", "Deployment", errForbidden, false},
	} {
		cache, _ := newCache()
		cache.kinds = kindStates(func(gk schema.GroupKind) error { return map[string]error{c.kind: c.state}[gk.Kind] })
		fixture.Put(t, cache.inventory, append(c.objects, build.Schedule("s").Target("Deployment", "web").Default(build.Min(2)))...)
		record := &v1alpha1.ScheduledTargetSpec{}
		if c.recorded != "" {
			record.Objects = []v1alpha1.ObjectRecord{{ObjectRef: v1alpha1.ObjectRef{Kind: c.recorded}}}
		}
		if got := cache.ClientFor(nil).Observe(fixture.Web, record).Blocked; (got != "") != c.blocked {
			t.Errorf("%s: blocked by %q", name, got)
		}
	}
}

func TestTheStartWaitsForAutoscalers(t *testing.T) {
	for _, c := range []struct {
		kind           string
		state          error
		timedOut, want bool
	}{
		{"ScaledObject", kube.ErrAbsent, false, true},
		{"ScaledObject", kube.ErrPending, false, false},
		{"ScaledObject", kube.ErrPending, true, true},
		{"HorizontalPodAutoscaler", kube.ErrPending, true, false},
		{"HorizontalPodAutoscaler", errors.New("unavailable"), true, false},
		{"HorizontalPodAutoscaler", errForbidden, false, true},
	} {
		s := &initialSync{kinds: func() kinds.Table { return kinds.Builtin }, done: make(chan struct{}), unlisted: sets.New(&kube.Watcher{})}
		s.state = func(gk schema.GroupKind) error { return map[string]error{c.kind: c.state}[gk.Kind] }
		s.update(func() { s.timedOut = c.timedOut })
		beforeLists := s.isDone()
		s.update(func() { s.unlisted.Clear() })
		if got := []bool{beforeLists, s.isDone()}; !slices.Equal(got, []bool{false, c.want}) {
			t.Errorf("%+v: done before and after the lists: %v", c, got)
		}
	}
}
