package ledger

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
)

// announcedSteps is how many edges can pass, one request each, before the record must be written again.
const announcedSteps = 4

// forecast is the coming steps, kept so that an edge finds its answer ready.
type forecast struct {
	// What it was made from.
	sources  []*source.Source
	unknown  *source.Source
	kind     *object.Kind
	guard    plan.Guard
	original object.Fields
	details  object.Fields
	resets   int

	plan    *plan.Plan
	steps   []plan.Step
	through time.Time // there is no other step before this
	ahead   *object.Ahead
}

func (f *forecast) current(obs *Observed, original object.Fields, now time.Time) bool {
	return f != nil && !now.Before(f.steps[0].At) && now.Before(f.through) &&
		f.kind == obs.Settable().Kind && f.guard == obs.Guard().Original && slices.Equal(f.original, original) && slices.Equal(f.details, obs.Settable().Details) &&
		f.unknown == obs.Unknown && slices.Equal(f.sources, obs.Sources)
}

// updateForecast plans from now on, unless the forecast is current.
func (e *Entry) updateForecast(obs *Observed, now time.Time) {
	original := e.Records().Originals(obs.Settable())
	if e.forecast.current(obs, original, now) && e.forecast.resets == e.resets && e.forecast.plan.AutoLead == e.spec.Lead {
		return
	}
	subject := e.subject(obs)
	subject.Ceilings = nil // the target's own controller applies those
	f := &forecast{sources: obs.Sources, unknown: obs.Unknown, kind: obs.Settable().Kind, guard: obs.Guard().Original, original: original, resets: e.resets}
	f.details, f.plan = obs.Settable().Details, plan.New(subject, e.ruleSets(obs))
	f.steps, f.through = f.plan.Upcoming(now, announcedSteps)
	f.ahead = obs.Ahead(f.plan, e.Records(), e.spec.Ahead, now)
	if f.ahead != nil && f.ahead.Refresh.Before(f.through) {
		f.through = f.ahead.Refresh
	}
	e.forecast = f
}

// dropPassedForecast has the target planned again once a step has passed, since there is then room to announce another.
func (e *Entry) dropPassedForecast(now time.Time) {
	if e.forecast != nil && len(plan.StepsFrom(e.forecast.steps, now)) < len(e.forecast.steps) {
		e.forecast = nil
	}
}

func (w *workingRecord) subject(obs *Observed) plan.Subject {
	subject := obs.Subject(w.Records())
	subject.AutoLead = w.spec.Lead
	return subject
}

// ruleSets returns what the plan is made of. While a source is unknown, what the Schedules last gave stands in for them all.
func (w *workingRecord) ruleSets(obs *Observed) []*plan.RuleSet {
	if obs.Unknown == nil {
		return obs.RuleSets()
	}
	if w.spec.Scheduled == nil {
		w.spec.Scheduled = &v1alpha1.Settings{}
		if held := obs.HeldValues(w.Records()); held != nil {
			w.spec.Scheduled = obs.Settable().Shape.Settings(*held)
		}
	}
	sets := []*plan.RuleSet{plan.Constant(obs.Unknown.ID, w.spec.Scheduled)}
	for _, s := range obs.overrides() {
		sets = append(sets, s.RuleSet)
	}
	return sets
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

func (f *forecast) describe(a *plan.Answer) (values string, because []string) {
	if a == nil {
		return "", nil
	}
	return f.plan.Shape.Format(a.Values), a.RuleIDs()
}
