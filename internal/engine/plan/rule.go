package plan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// RuleSet is the compiled rules of a Schedule, a ClusterSchedule or an Override. It never changes once compiled.
type RuleSet struct {
	ID           string  // such as "Schedule/shop"
	Rules        []*Rule // the default first, then the unsuspended rules as written
	Zone         *time.Location
	Lead, Linger time.Duration
	AutoLead     bool
	Ramp         bool
	KeepDrift    bool
	Override     bool
}

// Dense reports whether the rules have so many edges that evaluating them may take a noticeable time.
func (s *RuleSet) Dense() bool {
	const edgesPerDay = 5000 // a window every other minute has 1440
	return density(s.Rules) > edgesPerDay
}

func density(rules []*Rule) int {
	return 1 + lo.SumBy(rules, func(r *Rule) int { return r.Window.Density() })
}

// Rule is a Schedule's default, one of its rules, or an Override.
type Rule struct {
	ID       string // such as "Schedule/shop/office-hours" or "Override/reindex"
	Name     string
	Window   window.Window
	Set      *v1alpha1.Settings
	Priority int32

	index      int // in spec.rules
	rank       int64
	isAtRule   bool                         // an `at` rule, whose firing ends the others
	disruption Disruption                   // the budgets of Set, combined
	covers     [len(DisruptionReasons)]bool // the reasons that those budgets name
}

// DefaultName is the Name of a Schedule's default.
const DefaultName = "default"

// A rule's rank is its priority. These ranks are below or above every priority.
const (
	defaultRank  = math.MinInt64
	overrideRank = math.MaxInt64 - 2
	pauseRank    = math.MaxInt64 - 1
	ceilingRank  = math.MaxInt64
)

// IsDefault reports whether the rule is a Schedule's default.
func (r *Rule) IsDefault() bool { return r.rank == defaultRank }

// SetsCount reports whether the rule sets or bounds a count.
func (r *Rule) SetsCount() bool {
	return cmp.Or(r.Set.Replicas, r.Set.Min, r.Set.Max, r.Set.Add) != nil
}

// Raises reports whether the rule asks for at least one replica.
func (r *Rule) Raises() bool {
	least := cmp.Or(r.Set.Replicas, r.Set.Min, r.Set.Add)
	return least != nil && *least > 0
}

// Sleeps reports whether the rule asks for no replica.
func (r *Rule) Sleeps() bool {
	most := cmp.Or(r.Set.Replicas, r.Set.Max)
	return most != nil && *most == 0
}

// Freezes reports whether the rule forbids all disruption for some reason.
func (r *Rule) Freezes() bool { return slices.Contains(r.disruption[:], Allowance{}) }

// SetPath is where the rule's settings stand in its manifest.
func (r *Rule) SetPath() *field.Path {
	spec := field.NewPath("spec")
	switch r.rank {
	case defaultRank:
		return spec.Child("default")
	case overrideRank:
		return spec.Child("set")
	}
	return spec.Child("rules").Index(r.index).Child("set")
}

// Ceiling is a budget that restricts whatever the ranks give, while its window is open.
func Ceiling(id string, w window.Window, d Disruption) *Rule {
	return &Rule{ID: id, Name: id, Window: w, Set: &v1alpha1.Settings{}, rank: ceilingRank, disruption: d}
}

// Constant is a source that always gives the same settings, ranked below any Override.
func Constant(id string, set *v1alpha1.Settings) *RuleSet {
	rule := &Rule{ID: id, Name: DefaultName, Window: window.Always, Set: set, rank: defaultRank}
	rule.compileSettings()
	return &RuleSet{ID: id, Rules: []*Rule{rule}, Zone: time.UTC}
}
