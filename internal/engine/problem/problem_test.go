package problem_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

func TestOnlyRefusalsMakeAnError(t *testing.T) {
	var problems problem.List
	problems.Warn(field.NewPath("spec", "ramp"), "needs a %s", "lead")
	if problems.Refused() || problems.Err() != nil {
		t.Errorf("a warning refuses: %v", problems.Err())
	}

	problems.Refuse(field.NewPath("spec", "rules").Index(1), "%d is too small", 0)
	problems.Refuse(nil, "not an object")
	const want = "spec.rules[1]: 0 is too small; not an object"
	if err := problems.Err(); !problems.Refused() || err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if got := problems.Warnings(); !slices.Equal(got, []string{"spec.ramp: needs a lead"}) {
		t.Errorf("the warnings are %q", got)
	}
}

func TestClosest(t *testing.T) {
	choices := []string{"max", "min", "replicas", "timeZone"}
	for word, want := range map[string]string{
		"replica":  "replicas",
		"TIMEZONE": "timeZone",
		"mins":     "min",
		"mix":      "max", // the first of two that are equally near
		"zone":     "",
		"":         "",
	} {
		if got := problem.Closest(word, choices); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got, want := problem.Printable("büro\n\x1b[2J"), `büro\n\x1b[2J`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
