package window

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

func mustZone(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// utc reads a time in UTC unless it has an offset.
func utc(t testing.TB, text string) time.Time {
	t.Helper()
	parsed, err := ParseInstant(text, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// specsOf reads windows written as the inside of a YAML flow mapping.
func specsOf(t testing.TB, whens ...string) []Spec {
	t.Helper()
	specs := make([]Spec, len(whens))
	for i, text := range whens {
		specs[i] = Spec{&v1alpha1.Window{}, field.NewPath("when")}
		if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), specs[i].When); err != nil {
			t.Fatal(err)
		}
	}
	return specs
}

func compile(t testing.TB, zone string, whens ...string) ([]Window, problem.List) {
	t.Helper()
	return Compile(specsOf(t, whens...), Env{Zone: mustZone(t, zone)})
}

// first compiles windows together and returns the first.
func first(t testing.TB, zone string, whens ...string) Window {
	t.Helper()
	windows, problems := compile(t, zone, whens...)
	if problems.Refused() {
		t.Fatal(problems.Err())
	}
	return windows[0]
}

func show(intervals []Interval) string {
	var texts []string
	for _, in := range intervals {
		texts = append(texts, in.Start.Format("01-02T15:04")+"/"+in.End.Format("01-02T15:04"))
	}
	return strings.Join(texts, " ")
}

// checkContract checks what Window promises, and that cutting the range in two changes nothing.
func checkContract(t testing.TB, w Window, from, cut, until time.Time) {
	t.Helper()
	whole := w.Intervals(from, until)
	for i, in := range whole {
		if !in.Start.Before(in.End) || in.Start.Before(from) || in.End.After(until) || i > 0 && !whole[i-1].End.Before(in.Start) ||
			in.Start.Location() != time.UTC || in.End.Location() != time.UTC {
			t.Fatalf("interval %d of %v breaks the contract for [%v, %v)", i, whole, from, until)
		}
	}
	halves := merge(append(append([]Interval{}, w.Intervals(from, cut)...), w.Intervals(cut, until)...))
	if !same(whole, halves) {
		t.Fatalf("cut at %v:\nwhole  %s\nhalves %s", cut, show(whole), show(halves))
	}
	if got := w.Intervals(until, from); len(got) > 0 || w.Density() < 1 {
		t.Fatalf("a backward range has %v; the density is %d", got, w.Density())
	}
}

func same(a, b []Interval) bool {
	return slices.EqualFunc(a, b, func(a, b Interval) bool { return a.Start.Equal(b.Start) && a.End.Equal(b.End) })
}
