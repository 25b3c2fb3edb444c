package render

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// KindRow is a kind, and what a cluster says of it. What is not known is nil.
type KindRow struct {
	*object.Kind
	Served, Permitted *bool
	// Problem says why a kind cannot be scheduled, whatever the rights.
	Problem string
}

// Kinds writes one line for each kind.
func Kinds(w *bufio.Writer, rows []KindRow) error {
	answer := func(yes *bool) string {
		if yes == nil {
			return "?"
		}
		return lo.Ternary(*yes, "yes", "no")
	}
	table := newTable(w)
	row(table, "KIND", "GROUP", "FROM", "SERVED", "PERMITTED", "WRITES", "GUARDS")
	for _, r := range rows {
		from := lo.Ternary(r.DescribedBy == "", "catalogue", "TargetKind")
		writes := strings.Join(lo.Map(r.Writes, func(path object.Path, _ int) string { return path.String() }), ",")
		guards := lo.Map(r.Spec.Guards, func(g v1alpha1.Guard, _ int) string { return Cause(g.Message) })
		row(table, r.Kind.Kind, cmp.Or(r.Group, "core"), from, answer(r.Served), answer(r.Permitted), cmp.Or(writes, "-"), cmp.Or(r.Problem, strings.Join(guards, "; "), "-"))
	}
	table.Flush()
	return w.Flush()
}

// Cause is the part of a guard's message that comes before the cure.
func Cause(message string) string {
	cause, _, _ := strings.Cut(message, ";")
	return cause
}
