package ledger

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// announcedSteps is how many edges can pass, one request each, before the record must be written again.
const announcedSteps = 4

// forecast is the coming steps, kept so that an edge finds its answer ready.
type forecast struct {
	claims   []*target.Claim
	unknown  *target.Claim
	kind     *target.Kind
	original target.Fields

	plan    *plan.Plan
	steps   []plan.Step
	through time.Time
	ahead   *target.Ahead
}

func (f *forecast) fits(s *Situation, original target.Fields, now time.Time) bool {
	return f != nil && f.kind == s.Settable().Kind && f.unknown == s.Unknown && f.plan.Guarded == s.Guarded() &&
		slices.Equal(f.claims, s.Claims) &&
		slices.Equal(f.original, original) && !now.Before(f.steps[0].At) && now.Before(f.through)
}

// lookAhead plans from now on, unless the last look still serves.
func (e *Entry) lookAhead(s *Situation, now time.Time) {
	original := e.Accounts().Originals(s.Settable())
	if e.forecast.fits(s, original, now) {
		return
	}
	subject := s.Subject(e.Accounts())
	subject.Ceilings = nil // the target's own controller applies those
	f := &forecast{claims: s.Claims, unknown: s.Unknown, kind: s.Settable().Kind, original: original, plan: plan.New(subject, e.sources(s))}
	f.steps, f.through = f.plan.Upcoming(now, announcedSteps)
	if f.ahead = s.Ahead(f.plan, e.Accounts(), e.spec.Ahead, now); f.ahead != nil && f.ahead.Refresh.Before(f.through) {
		f.through = f.ahead.Refresh
	}
	e.forecast = f
}

// sources returns what the answer is made of. While a source is unknown, what the Schedules last gave stands in for them all.
func (e *Entry) sources(s *Situation) []*plan.Source {
	if s.Unknown == nil {
		return s.Sources()
	}
	if e.spec.Scheduled == nil {
		e.spec.Scheduled = &v1alpha1.Settings{}
		if standing := s.Standing(e.Accounts()); standing != nil {
			e.spec.Scheduled = s.Settable().Kind.Shape.Settings(*standing)
		}
	}
	sources := []*plan.Source{plan.Constant(s.Unknown.ID(), e.spec.Scheduled)}
	for _, c := range s.overrides() {
		sources = append(sources, c.Source)
	}
	return sources
}

// scheduled returns what the Schedules alone give now. Of budgets, which are written ahead, it is the strictest to come.
func (f *forecast) scheduled(now time.Time) *v1alpha1.Settings {
	until := now.Add(time.Nanosecond)
	if f.ahead != nil && f.ahead.Horizon.After(now) {
		until = f.ahead.Horizon
	}
	steps := f.plan.Scheduled(now, until)
	values := steps[0].Values
	for _, step := range steps {
		values.Disruption = values.Disruption.Stricter(step.Disruption)
	}
	if values.Equal(f.plan.Original) && !steps[0].Held {
		return &v1alpha1.Settings{}
	}
	return f.plan.Shape.Settings(values)
}

// Preview is a target's plan as the operator would follow it.
type Preview struct {
	Situation
	// Plan is nil for a target that is missing or blocked.
	Plan     *plan.Plan
	Accounts target.Accounts
}

// Foresee plans a target without writing anything. The record, which supplies the originals, may be nil.
func Foresee(inv *target.Inventory, key target.Ref, record *v1alpha1.ScheduledTarget, now time.Time) Preview {
	e := openReadOnly(key, record)
	p := Preview{Situation: Look(inv, key, &e.spec)}
	if p.Settable() != nil {
		e.observe(&p.Situation, now, now)
		p.Accounts = e.Accounts()
		p.Plan = plan.New(p.Subject(p.Accounts), e.sources(&p.Situation))
	}
	return p
}

// openReadOnly is Open for objects that may be older than the record, and are still what was asked about.
func openReadOnly(key target.Ref, record *v1alpha1.ScheduledTarget) *Entry {
	e := Open(key, record)
	for i := range e.spec.Objects {
		e.spec.Objects[i].ResourceVersion = ""
	}
	return e
}
