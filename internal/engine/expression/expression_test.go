package expression_test

import (
	"fmt"
	"strings"
	"testing"

	"tidetable.dev/tidetable/internal/engine/expression"
)

func TestExpressions(t *testing.T) {
	self := map[string]any{"spec": map[string]any{"size": int64(3), "long": make([]any, 2000)}}
	for text, want := range map[string]string{
		"self.spec.size >= 2.5":                               "true",
		`self.?status.?phase.orValue("").lowerAscii() == "x"`: "false",
		"self.status.up > 0":                                  "no such key",
		"self.spec.size":                                      "neither true nor false",
		"self.spec.long.all(a, self.spec.long.all(b, true))":  "cost limit exceeded",
		" ":                    "refused: it is empty",
		"spec.size > 0":        "refused: column 1: undeclared reference to 'spec'",
		"size(self.spec.long)": "refused: it gives a value of type int",
		"self.a.all(a, self.a.all(b, self.a.all(c, true)))": "refused: its estimated cost",
	} {
		e := expression.New(text)
		got := fmt.Sprint(e.Eval(self))
		if err := e.Check(); err != nil {
			got = "refused: " + err.Error()
		}
		if !strings.Contains(got, want) || strings.HasPrefix(got, "refused") != strings.HasPrefix(want, "refused") {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
