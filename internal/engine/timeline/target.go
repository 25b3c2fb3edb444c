// Package timeline evaluates a target's plan over a range of time, in the form that previews show.
package timeline

import (
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Huge stands for the highest count that a missing target might have.
const Huge = 1 << 30

// Target is one target and its plan.
type Target struct {
	// Ref names the object that takes the settings: the autoscaler, if there is one.
	object.Ref
	// Type describes that object's kind.
	Type *object.Kind
	// Workload is what the autoscaler scales, and otherwise Ref.
	Workload object.Ref
	// Names are all those by which the target may be called.
	Names   []object.Ref
	Sources []*source.Source
	// Ignored are the sources that name the target, but are absent or unknown.
	Ignored []*source.Source
	// FrozenBy is the unknown source for which the target stays as it is, or nil.
	FrozenBy *source.Source
	// Blocked says why the target cannot be written. There is then no Plan.
	Blocked string
	// Guard says why a guard keeps it from following its rules, or is "".
	Guard string
	// SkippedBy are the sources that match it and leave it alone, and Skip says why.
	SkippedBy []*source.Source
	Skip      string
	// Wave is its place in the order of waking. Awaited is a target for which it waits now, or nil.
	Wave    int32
	Awaited *object.Ref
	// StartupTimes are how long its recent raises took to be ready.
	StartupTimes []metav1.Duration
	// Pause is the one that lasts now, or nil.
	Pause *source.Pause
	// Live are the values that it has now. Ready counts its replicas or units that are up, of Wanted.
	Live          plan.Values
	Ready, Wanted int32
	// Missing is true if there is no such object, so that its original is unknown.
	Missing bool
	// Plan of a missing target starts from the lowest original that it might have.
	Plan *plan.Plan

	// highest starts from the highest original of a missing target. A higher original never gives a lower answer,
	// so where the two plans agree, every original gives that value.
	highest *plan.Plan
	// requests are those of each replica, or nil.
	requests    *savings.Resources
	switchedOff bool
}

// NewTarget prepares a target of the inventory.
func NewTarget(inv *target.Inventory, p ledger.Planned) *Target {
	t := &Target{Ref: p.Key, Workload: p.Key, Sources: p.Sources, FrozenBy: p.Unknown, Blocked: p.Blocked, Plan: p.Plan}
	t.SkippedBy, t.Skip, t.Pause = p.SkippedBy, p.Skip.Message, p.Pause
	t.Wave, t.Awaited, t.StartupTimes = p.Wave(), p.Awaited, p.StartupTimes
	t.Ignored = slices.DeleteFunc(inv.Naming(p.Target), func(s *source.Source) bool { return s.State == source.InEffect })
	if p.Plan != nil {
		t.Ref, t.Type, t.Guard = p.Settable().Ref(), p.Settable().Kind, p.WhyGuarded(p.Records)
		t.Live, t.requests, t.switchedOff = p.LiveValues(p.Records), p.Requests(), p.SwitchedOff(p.Records)
	} else {
		t.Type = inv.Kinds().GetOrScalable(p.Key.GroupKind)
	}
	if p.Main != nil {
		t.Ready, t.Wanted = p.Main.Ready, p.Main.Kind.Values(p.Main.Fields).Min
	}
	if p.Plan == nil && p.Blocked == "" {
		shape, lowest, highest := extremes(t.Type.Shape, p.Sources)
		t.Missing, t.Plan, t.highest = true, plan.New(t.Type.Subject(shape, lowest), p.RuleSets()), plan.New(t.Type.Subject(shape, highest), p.RuleSets())
	}
	t.Names = slices.Compact([]object.Ref{t.Ref, t.Workload})
	for _, o := range p.UnwrittenAutoscalers() {
		t.Names = append(t.Names, o.Ref())
	}
	return t
}

// extremes returns the shape that a missing target must have for its sources, and the range of its originals.
func extremes(possible plan.Shape, sources []*source.Source) (shape plan.Shape, lowest, highest plan.Values) {
	rules := lo.FlatMap(sources, func(s *source.Source, _ int) []*plan.Rule { return s.Rules })
	if shape = possible; shape.Has(plan.Pool) && !slices.ContainsFunc(rules, (*plan.Rule).SetsCount) {
		shape = plan.Pool
	}
	switch {
	case shape.Has(plan.Count):
		highest.Min, highest.Max = Huge, Huge
	case shape.Has(plan.Bounds):
		lowest.Max, highest.Min, highest.Max = 1, Huge, Huge
	case shape.Has(plan.Sleep):
		highest.Min, highest.Max = 1, 1
	}
	if lowest.Suspended = shape.Has(plan.Jobs); shape.Has(plan.Pool) {
		lowest.Limits, highest.Disruption = corev1.ResourceList{}, plan.NoBudget
		for _, rule := range rules {
			for name := range rule.Set.Limits {
				lowest.Limits[name] = resource.Quantity{}
			}
		}
	}
	return shape, lowest, highest
}

// Scheduled reports whether any source decides the target's values.
func (t *Target) Scheduled() bool { return t.Plan != nil && (len(t.Sources) > 0 || t.FrozenBy != nil) }

// Original is the state that the target has where no rule decides.
func (t *Target) Original() State {
	if t.Missing {
		return State{Least: t.Plan.Original, Most: t.highest.Original}
	}
	return State{Least: t.Plan.Original, Most: t.Plan.Original}
}

// Holidays are the entries of one Calendar, read in one zone.
type Holidays struct {
	Name     string
	Zone     *time.Location
	Calendar *calendar.Calendar
}

// Holidays lists the Calendars that the target's rules read.
func (t *Target) Holidays() []Holidays {
	return lo.Uniq(lo.FlatMap(t.Sources, func(s *source.Source, _ int) []Holidays {
		return lo.Map(s.Calendars, func(use source.CalendarUse, _ int) Holidays { return Holidays{use.Name, use.Zone, use.Calendar} })
	}))
}

// CheckRange refuses a range for which a Calendar of the targets is unknown, and warns of one for which it is incomplete.
func CheckRange(targets []*Target, from, until time.Time) (problems problem.List) {
	for _, h := range lo.Uniq(lo.FlatMap(targets, func(t *Target, _ int) []Holidays { return t.Holidays() })) {
		for _, p := range h.Calendar.CheckRange(from, until) {
			p.Field = v1alpha1.KindCalendar + "/" + h.Name
			problems = append(problems, p)
		}
	}
	return lo.Uniq(problems)
}

// Zones lists the time zones of the targets' Schedules, without repeats.
func Zones(targets []*Target) []*time.Location {
	var zones []*time.Location
	for _, t := range targets {
		for _, s := range t.Sources {
			same := func(zone *time.Location) bool { return zone.String() == s.Zone.String() }
			if !s.Override && !slices.ContainsFunc(zones, same) {
				zones = append(zones, s.Zone)
			}
		}
	}
	return zones
}

// Work estimates how many window edges a timeline of the target examines.
func (t *Target) Work(from, until time.Time) int64 {
	var perDay int64
	for _, rule := range t.Plan.Rules() {
		perDay += int64(rule.Window.Density())
	}
	return perDay * int64(1+(until.Sub(from)+t.Plan.LongestLead()+t.Plan.Linger)/(24*time.Hour))
}
