package preview

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Huge stands for the highest count that a missing target might have.
const Huge = 1 << 30

// Target is one target and its plan.
type Target struct {
	// Ref names the object that takes the settings: the autoscaler, if there is one.
	target.Ref
	// Workload is what that autoscaler scales, and otherwise Ref.
	Workload target.Ref
	Claims   []*target.Claim
	// Frozen is the source for whose sake the target stays as it is, or nil.
	Frozen *target.Claim
	// Blocked says why the target cannot be touched. There is then no Plan.
	Blocked string
	// Missing is true if there is no such object, so that its original is unknown.
	Missing bool
	// Plan of a missing target starts from the lowest original that it might have.
	Plan *plan.Plan

	// highest starts from the highest original of a missing target. A plan is monotone in the original,
	// so where the two agree, every original gives that value.
	highest *plan.Plan
	aliases []target.Ref
	preview *Preview
}

func (p *Preview) newTarget(f ledger.Preview) *Target {
	t := &Target{Ref: f.Key, Workload: f.Key, Claims: f.Claims, Frozen: f.Unknown, Blocked: f.Blocked, Plan: f.Plan, preview: p}
	for _, o := range append([]*target.Object{f.Delegate}, f.Rivals...) {
		if o != nil {
			t.aliases = append(t.aliases, o.Ref())
		}
	}
	switch {
	case f.Plan != nil:
		t.Ref = f.Settable().Ref()
	case f.Blocked == "":
		kind := target.Known(f.Key.GroupKind)
		if kind == nil {
			kind = target.Deployment // any scalable kind is planned alike
		}
		lowest, highest := extremes(kind.Shape, f.Sources())
		t.Missing, t.Plan, t.highest = true, plan.New(kind.Subject(lowest), f.Sources()), plan.New(kind.Subject(highest), f.Sources())
	}
	return t
}

func extremes(shape plan.Shape, sources []*plan.Source) (lowest, highest plan.Values) {
	switch shape {
	case plan.Count:
		return plan.Values{}, plan.Values{Min: Huge, Max: Huge}
	case plan.Bounds:
		return plan.Values{Max: 1}, plan.Values{Min: Huge, Max: Huge}
	case plan.Jobs:
		return plan.Values{Suspended: true}, plan.Values{}
	}
	lowest.Limits = corev1.ResourceList{}
	for _, source := range sources {
		for _, rule := range source.Rules {
			for name := range rule.Set.Limits {
				lowest.Limits[name] = resource.Quantity{}
			}
		}
	}
	return lowest, plan.Values{Disruption: plan.NoBudget}
}

func (t *Target) scheduled() bool { return t.Plan != nil && (len(t.Claims) > 0 || t.Frozen != nil) }

// Names lists every object by which the target may be called.
func (t *Target) Names() []target.Ref {
	return slices.Compact(append([]target.Ref{t.Ref, t.Workload}, t.aliases...))
}

// Inactive lists the sources that name the target but have no say, since they are suspended, done or invalid.
func (t *Target) Inactive() []*target.Claim {
	var claims []*target.Claim
	for _, s := range t.preview.sortedSources() {
		if ref, named := s.Named(); named && slices.Contains(t.Names(), ref) && !slices.Contains(t.Claims, s.Claim) {
			claims = append(claims, s.Claim)
		}
	}
	return claims
}

// All returns the scheduled targets, then the others.
func (p *Preview) All() []*Target { return slices.Concat(p.Targets, p.unscheduled) }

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
	var all []Holidays
	for _, c := range t.Claims {
		for _, use := range t.preview.sources[c.ClaimKey].calendars {
			if h := (Holidays{use.name, use.zone, t.preview.calendars[use.name]}); !slices.Contains(all, h) {
				all = append(all, h)
			}
		}
	}
	return all
}

// Zones lists the time zones of the targets' Schedules, without repeats.
func Zones(targets []*Target) []*time.Location {
	var zones []*time.Location
	for _, t := range targets {
		for _, c := range t.Claims {
			same := func(zone *time.Location) bool { return zone.String() == c.Source.Zone.String() }
			if !c.Source.Override && !slices.ContainsFunc(zones, same) {
				zones = append(zones, c.Source.Zone)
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
	return perDay * int64(1+(until.Sub(from)+t.Plan.Lead+t.Plan.Linger)/(24*time.Hour))
}
