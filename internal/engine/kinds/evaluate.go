package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/expression"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// checks are what a TargetKind asks of each object: whether it is ready, guarded or skipped.
type checks struct {
	*description
	ready      *expression.Expression
	readyCount object.Path
	guards     []guard
	skip       []check
}

type check struct {
	when    expression.Expression
	message string
}

type guard struct {
	check
	forbids plan.Guard
	// readsState is true if the guard reads the status or a field that is written, so that lowering may itself make it true.
	readsState bool
}

// content converts an object for its expressions, if it has any.
type content func() map[string]any

func newChecks(spec *v1alpha1.TargetKindSpec, d *description) *checks {
	compile := func(c v1alpha1.Check, _ int) check { return check{expression.New(c.When), c.Message} }
	c := &checks{description: d, skip: lo.Map(spec.Skip, compile)}
	if spec.Ready != "" {
		c.ready = new(expression.New(spec.Ready))
	}
	if spec.ReadyCount != "" {
		c.readyCount = mustParse(spec.ReadyCount)
	}
	for _, g := range spec.Guards {
		mentioned := func(f describedField) bool { return strings.Contains(g.When, f.path[len(f.path)-1].Key) }
		c.guards = append(c.guards, guard{
			check:      compile(g.Check, 0),
			forbids:    plan.Guard{NoLowering: true, NoRaising: !g.AllowRaising, NoSleep: !g.AllowSleep},
			readsState: strings.Contains(g.When, "status") || slices.ContainsFunc(d.fields, mentioned),
		})
	}
	return c
}

// reason returns the message of a check that is true or cannot be evaluated, or "".
func (c check) reason(self content) string {
	switch holds, err := c.when.Eval(self()); {
	case err != nil:
		return fmt.Sprintf("%s (assumed, since the test failed: %v)", c.message, err)
	case holds:
		return c.message
	}
	return ""
}

func (c *checks) evaluate(o *object.Object, raw object.Raw) {
	c.restoreDroppedZero(o)
	self := sync.OnceValue(func() map[string]any { return object.Content(raw).Unstructured().(map[string]any) })
	if o.Skip = cmp.Or(o.Skip, c.skipReason(o, raw, self)); raw.GetAnnotations()[v1alpha1.AllowDataLossAnnotation] != "true" {
		o.Guard = c.guardOf(o, self)
	}
	if !o.Kind.Autoscaler {
		o.Ready, o.Requests = c.readyOf(o, raw, self), requestsOf(o, raw)
	}
}

// restoreDroppedZero reads an absent count as the zero at which it is held. Controllers written in Go often drop a zero.
func (c *checks) restoreDroppedZero(o *object.Object) {
	for _, n := range lo.Compact([]*number{c.min, c.max}) {
		if n.whenAbsent != nil && *n.whenAbsent == 0 && o.Fields.Get(n.name).Value == "" && o.Annotation.Originals[n.name].Holds("0") {
			o.Fields = o.Fields.With(object.Field{Name: n.name, Value: "0"})
		}
	}
}

func (c *checks) skipReason(o *object.Object, raw object.Raw, self content) string {
	for _, skip := range c.skip {
		if reason := skip.reason(self); reason != "" {
			return reason
		}
	}
	for _, f := range c.fields {
		switch value, entry := o.Fields.Get(f.name).Value, f.path.Entry(); {
		case len(entry) > 0 && entry.Read(object.Content(raw)) == "":
			return "it has no " + entry.String()
		case value == "" && blockedAt(f.path, raw) != nil:
			return fmt.Sprintf("its %s has no fields in it", blockedAt(f.path, raw))
		case f.name == object.Replicas || f.accepts(value): // the ledger explains a count that /scale lacks
		case value == "":
			return "it gives no count; set " + f.path.String()
		default:
			return fmt.Sprintf("its %s, %.40s, is not of the type that is written there", f.path, value)
		}
	}
	return ""
}

// blockedAt returns the part of a path at which there is something that a write would replace, or nil.
func blockedAt(path object.Path, raw object.Raw) object.Path {
	content := object.Content(raw)
	for n := 2; n < len(path); n++ {
		if parent := path[:n].Read(content); parent != "" && parent[0] != '{' && !path[n].InList {
			return path[:n]
		}
	}
	return nil
}

func (c *checks) guardOf(o *object.Object, self content) (all object.Guard) {
	var reasons []string
	for _, g := range c.guards {
		reason := g.reason(self)
		if reason == "" {
			continue
		}
		reasons = append(reasons, reason)
		// Giving the original back would make such a guard false again, and the target would go up and down without end.
		staysLowered := g.readsState && isLowered(o)
		if !staysLowered {
			all.Original = all.Original.And(g.forbids)
		}
		if staysLowered || g.forbids.NoRaising {
			all.Live = all.Live.And(plan.Guard{NoLowering: true, NoSleep: g.forbids.NoSleep})
		}
	}
	all.Message = strings.Join(reasons, "; and ")
	return all
}

// isLowered reports whether an object is held below the originals in its annotation.
func isLowered(o *object.Object) bool {
	original := o.Fields
	for name, listed := range o.Annotation.Originals {
		if listed.Holds(o.Fields.Get(name).Value) {
			original = original.With(object.Field{Name: name, Value: string(listed.Value)})
		}
	}
	live := o.Kind.Values(o.Fields)
	return !plan.Guard{NoLowering: true, NoSleep: true}.Limit(live, o.Kind.Values(original)).Equal(live)
}

// readyOf takes a kind that shows no readiness at its word.
func (c *checks) readyOf(o *object.Object, raw object.Raw, self content) int32 {
	if c.ready != nil {
		if ready, _ := c.ready.Eval(self()); !ready {
			return 0
		}
	}
	if c.readyCount == nil {
		return o.Kind.Values(o.Fields).Min
	}
	n, _ := strconv.ParseInt(c.readyCount.Read(object.Content(raw)), 10, 32)
	return int32(n)
}
