// Package budget reads and writes Karpenter's disruption budgets.
package budget

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	karpentercron "github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/window"
)

// karpenterDefault is the budget of a pool that gives none, and the nodes of a budget that gives none.
const karpenterDefault = "10%"

// Budget is one entry of a NodePool's list. The keys are in the order in which the API server returns them.
type Budget struct {
	Duration string              `json:"duration,omitempty"`
	Nodes    *intstr.IntOrString `json:"nodes,omitempty"`
	Reasons  []string            `json:"reasons,omitzero"` // empty matches none
	Schedule string              `json:"schedule,omitempty"`

	raw string // as it was read, with any key that a later Karpenter adds
}

func newBudget(nodes string) Budget { return Budget{Nodes: new(intstr.FromString(nodes))} }

// List is a NodePool's spec.disruption.budgets.
type List []Budget

// Parse reads a list from JSON; "" is an absent one. What cannot be read counts as a freeze, as it does for Karpenter.
func Parse(text string) List {
	var entries []json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(text, `[{"nodes":"`+karpenterDefault+`"}]`)), &entries) != nil {
		return List{newBudget("0")}
	}
	list := make(List, len(entries))
	for i, entry := range entries {
		if json.Unmarshal(entry, &list[i]) != nil {
			list[i] = newBudget("0")
		}
		list[i].raw = string(entry)
	}
	return list
}

func (l List) String() string {
	entries := make([]string, len(l))
	for i, b := range l {
		entries[i] = b.raw
		if b.raw == "" {
			text, _ := json.Marshal(b) // strings cannot fail
			entries[i] = string(text)
		}
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func (b Budget) scheduled() bool { return b.Schedule != "" }

func (b Budget) allowance() plan.Allowance {
	nodes := karpenterDefault
	if b.Nodes != nil {
		nodes = b.Nodes.String()
	}
	allowance, _ := plan.ParseAllowance(nodes) // zero if it cannot be read
	return allowance
}

func (b Budget) same(o Budget) bool {
	length := func(b Budget) time.Duration {
		d, _ := time.ParseDuration(b.Duration)
		return d
	}
	return b.Schedule == o.Schedule && length(b) == length(o) && b.allowance() == o.allowance() && slices.Equal(b.Reasons, o.Reasons)
}

// Check says why Karpenter will not do what the budget seems to say.
func (b Budget) Check() error {
	if !b.scheduled() {
		return nil
	}
	schedule, err := karpentercron.ParseStandard("TZ=UTC " + b.Schedule)
	if err != nil {
		return fmt.Errorf("its own budget %q cannot be parsed by Karpenter, which then blocks all disruption at all times; "+
			"a range must run forward from Sunday, so write sat,sun for sat-sun (%w)", b.Schedule, err)
	}
	if schedule.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return fmt.Errorf("its own budget %q never fires, which Karpenter reads as always active; correct the date or remove it", b.Schedule)
	}
	return nil
}

// Unscheduled is what the budgets without a schedule allow.
func (l List) Unscheduled() plan.Disruption { return l.without(Budget.scheduled).Strictest() }

// Strictest is what the budgets would allow if all were active.
func (l List) Strictest() plan.Disruption {
	d := plan.NoBudget
	for _, b := range l {
		d = d.Restrict(b.allowance(), b.Reasons)
	}
	return d
}

// Ceilings are the scheduled budgets as rules. A cron that only Karpenter refuses, such as sat-sun, is read as it
// was meant. One that cannot be read at all always applies.
func (l List) Ceilings(pool string) []*plan.Rule {
	var ceilings []*plan.Rule
	for i, b := range l {
		if !b.scheduled() {
			continue
		}
		when := &v1alpha1.Window{Span: v1alpha1.Span{Cron: b.Schedule, Duration: b.Duration}}
		windows, problems := window.Compile([]window.Spec{{When: when, Path: field.NewPath(pool)}}, window.Env{Zone: time.UTC})
		if problems.Refused() {
			windows[0] = window.Always
		}
		id := fmt.Sprintf("%s/budgets[%d]", pool, i)
		ceilings = append(ceilings, plan.Ceiling(id, windows[0], plan.NoBudget.Restrict(b.allowance(), b.Reasons)))
	}
	return ceilings
}

func (l List) without(drop func(Budget) bool) List { return slices.DeleteFunc(slices.Clone(l), drop) }

func (l List) contains(b Budget) bool { return slices.ContainsFunc(l, b.same) }

// hasUnscheduledNotIn reports whether l has an unscheduled budget that other lacks.
func (l List) hasUnscheduledNotIn(other List) bool {
	return slices.ContainsFunc(l, func(b Budget) bool { return !b.scheduled() && !other.contains(b) })
}

// OwnAfterEdit returns the pool's own budgets after someone edited a list that Tidetable wrote, one of the candidates.
// The edit may have added entries, or removed some of the original.
// If no entry of Tidetable's is left, the list was replaced, and edited is false.
func (l List) OwnAfterEdit(candidates []List, original List) (own List, edited bool) {
	// The list that was edited is the candidate that explains the most entries.
	var written List
	own = l
	for _, candidate := range candidates {
		rest := l.without(func(b Budget) bool { return candidate.contains(b) && !original.contains(b) })
		if len(rest) < len(own) {
			written, own = candidate, rest
		}
	}
	if written == nil {
		return nil, false
	}
	// Tidetable's base may have replaced the original's unscheduled budgets. They come back, unless the edit changed that base.
	baseEdited := written.hasUnscheduledNotIn(l) && own.hasUnscheduledNotIn(written)
	if !baseEdited {
		replaced := original.without(func(b Budget) bool { return written.contains(b) || own.contains(b) })
		own = append(replaced, own...)
	}
	if len(own) == 0 { // an empty list would lift every limit
		return original, true
	}
	return own, true
}
