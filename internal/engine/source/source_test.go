package source_test

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func web() *build.ScheduleBuilder {
	return build.Schedule("office").Target("Deployment", "web").Default(build.Min(1))
}

func envWithSales() source.Env {
	env := fixture.Env()
	env.Calendars["sales"], _ = calendar.Compile(&v1alpha1.CalendarSpec{Dates: []string{"2027-03-05"}}, fixture.Monday)
	return env
}

func TestState(t *testing.T) {
	on := func(name string) *build.ScheduleBuilder {
		return web().Rule("sale", build.OnDatesOf(name), build.Min(9))
	}
	hold := func() *build.OverrideBuilder { return build.Override("hold", build.Min(3)).Target("Deployment", "web") }
	for name, c := range map[string]struct {
		source    build.Builder
		state     source.State
		reason    string
		maySelect bool
	}{
		"valid":                    {web(), source.InEffect, "", true},
		"suspended":                {web().Suspend(), source.Absent, "", false},
		"invalid":                  {web().Lead("soon"), source.Unknown, source.ReasonInvalid, true},
		"invalid and suspended":    {web().Lead("soon").Suspend(), source.Absent, source.ReasonInvalid, false},
		"an invalid target":        {web().Target("Deploymint", "web"), source.Unknown, source.ReasonInvalid, false},
		"its Calendar is there":    {on("sales"), source.InEffect, "", true},
		"its Calendar is missing":  {on("gone"), source.Unknown, source.ReasonCalendarMissing, true},
		"invalid beside that":      {on("gone").Lead("soon"), source.Unknown, source.ReasonInvalid, true},
		"in a suspended rule":      {on("gone").With(func(s *v1alpha1.Schedule) { s.Spec.Rules[0].Suspend = true }), source.InEffect, "", true},
		"an Override":              {hold(), source.InEffect, "", true},
		"an Override that is done": {hold().With(func(o *v1alpha1.Override) { o.Spec.Done = true }), source.Absent, "", false},
		"an invalid Override":      {hold().For("soon"), source.Unknown, source.ReasonInvalid, true},
	} {
		s := source.Compile(fixture.Typed(c.source), envWithSales())
		if s.State != c.state || s.Reason != c.reason || s.MaySelect() != c.maySelect || (s.Message == "") != (c.reason == "") || s.Dense() {
			t.Errorf("%s: state %d, reason %q (%s), may select: %v", name, s.State, s.Reason, s.Message, s.MaySelect())
		}
	}
}

func TestACallerThatCannotSeeCalendarsIsNotWarnedOfThem(t *testing.T) {
	env := fixture.Env()
	env.Calendars = nil
	if s := source.Compile(fixture.Typed(web().Rule("sale", build.OnDatesOf("sales"), build.Min(9))), env); len(s.Problems) > 0 || s.State != source.Unknown {
		t.Errorf("state %d with %v", s.State, s.Problems)
	}
}

func TestAKnownNameBesideAnAPIVersion(t *testing.T) {
	for _, c := range []struct {
		apiVersion string
		served     bool
		err        error
		want       string
	}{
		{"example.com/v1", false, nil, `apps, 1 ambiguous, ""`},
		{"example.com/v1", true, nil, `example.com, 1 ambiguous, ""`},
		{"example.com/v1", false, errors.New("not read yet"), `example.com, 1 ambiguous, "Progressing"`},
		{"apps.kruise.io/v1beta1", false, nil, `apps.kruise.io, 0 ambiguous, ""`},
	} {
		env := fixture.Env()
		env.Serves = func(schema.GroupKind) (bool, error) { return c.served, c.err }
		s := source.Compile(fixture.Typed(build.Schedule("s").Select("StatefulSet", "Cache").OfAPIVersion(c.apiVersion).Default(build.Min(1))), env)
		if got := fmt.Sprintf("%s, %d ambiguous, %q", s.Kinds[0].Group, len(s.Ambiguous), s.Reason); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestCalendarsAreListedOncePerZone(t *testing.T) {
	except := build.When(v1alpha1.Span{During: "09:00-17:00"}, v1alpha1.Span{Calendar: "sales"}, v1alpha1.Span{Calendar: "sales", TimeZone: "Asia/Tokyo"})
	s := source.Compile(fixture.Typed(web().Rule("a", build.OnDatesOf("sales"), build.Min(9)).Rule("b", except, build.Min(5))), envWithSales())
	got := ""
	for _, use := range s.Calendars {
		got += fmt.Sprintln(use.Zone, use.Path, use.Calendar != nil)
	}
	if want := "UTC spec.rules[0].when.calendar true\nAsia/Tokyo spec.rules[1].when.except[1].calendar true\n"; got != want || !s.UsesCalendar("sales") || s.UsesCalendar("other") {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestParseID(t *testing.T) {
	for id, want := range map[string]source.Key{
		"Schedule/office":           {Kind: "Schedule", Namespace: "shop", Name: "office"},
		"Schedule/office/a/b":       {Kind: "Schedule", Namespace: "shop", Name: "office"},
		"ClusterSchedule/night/day": {Kind: "ClusterSchedule", Name: "night"},
	} {
		if got := source.ParseID("shop", id); got != want {
			t.Errorf("%s: got %v", id, got)
		}
	}
}
