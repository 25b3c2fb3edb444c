package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

const defaultTTL = 24 * time.Hour

// Lifetime is when an Override holds, and how long it is kept afterwards.
type Lifetime struct {
	From, Until time.Time // Until is zero while it is open
	TTL         time.Duration
}

// CompileOverride compiles an Override's spec, all but its target. It starts when it was created, unless it says otherwise.
func CompileOverride(id string, spec *v1alpha1.OverrideSpec, created time.Time) (*RuleSet, Lifetime, problem.List) {
	var problems problem.List
	path := field.NewPath("spec")
	life := Lifetime{From: created, TTL: parseDuration(spec.TTLAfterFinished, defaultTTL, path.Child("ttlAfterFinished"), &problems)}
	if spec.From != nil {
		life.From = spec.From.Time
	}
	switch {
	case spec.Until != nil && spec.For != "":
		problems.Refuse(path.Child("for"), "give either until or for")
	case spec.Until != nil:
		life.Until = spec.Until.Time
		if spec.From != nil && !life.Until.After(life.From) {
			problems.Refuse(path.Child("until"), "it is not after from; write a later instant, such as %s", life.From.Add(time.Hour).UTC().Format(time.RFC3339))
		}
	case spec.For != "":
		before := len(problems)
		life.Until = life.From.Add(parseDuration(spec.For, 0, path.Child("for"), &problems))
		if len(problems) == before && life.Until.Equal(life.From) {
			problems.Refuse(path.Child("for"), "the Override would never hold; write a length, such as 2h")
		}
	}
	rule := &Rule{ID: id, Name: id, Window: window.Between(life.From, life.Until), Set: new(spec.Set), rank: overrideRank}
	problems = append(problems, rule.compileSettings()...)
	return &RuleSet{ID: id, Rules: []*Rule{rule}, Zone: time.UTC, Override: true}, life, problems
}
