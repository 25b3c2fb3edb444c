package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	maxBudgets = 16
	maxLimits  = 32
)

// compileSettings checks the rule's Set, and fills in what the rule derives from it.
func (r *Rule) compileSettings() problem.List {
	var problems problem.List
	set, path := r.Set, r.SetPath()
	atLeast := func(name string, value *int32, least int32) {
		if value != nil && *value < least {
			problems.Refuse(path.Child(name), "%d is too small; write %d or more", *value, least)
		}
	}
	atLeast("replicas", set.Replicas, 0)
	atLeast("min", set.Min, 0)
	atLeast("max", set.Max, 0)
	atLeast("add", set.Add, 1)
	if set.Replicas != nil && (set.Min != nil || set.Max != nil) {
		problems.Refuse(path.Child("replicas"), "replicas is short for min and max; give either replicas or the bounds")
	}
	if set.Min != nil && set.Max != nil && *set.Min > *set.Max {
		problems.Refuse(path.Child("min"), "min %d is above max %d; lower min or raise max", *set.Min, *set.Max)
	}
	if !set.Original && OnlyOriginal(set) {
		problems.Warn(path, "it sets nothing, so it changes nothing; write a setting, such as {min: 2}")
	}
	if len(set.Limits) > maxLimits {
		problems.Refuse(path.Child("limits"), "%d resources are more than the limit of %d", len(set.Limits), maxLimits)
	}
	for _, name := range slices.Sorted(maps.Keys(set.Limits)) {
		if limit := set.Limits[name]; limit.Sign() < 0 {
			problems.Refuse(path.Child("limits", string(name)), "%s is negative; write 0 or more", limit.String())
		}
	}
	return append(problems, r.compileBudgets(path.Child("disruption"))...)
}

func (r *Rule) compileBudgets(path *field.Path) problem.List {
	var problems problem.List
	if len(r.Set.Disruption) > maxBudgets {
		problems.Refuse(path, "%d budgets are more than the limit of %d; one count and one percentage for each reason say everything", len(r.Set.Disruption), maxBudgets)
	}
	r.disruption = NoBudget
	for i, budget := range r.Set.Disruption {
		if budget.Nodes == nil {
			problems.Refuse(path.Index(i).Child("nodes"), `a budget needs nodes, such as nodes: 0 or nodes: "10%%"`)
			continue
		}
		allowance, err := ParseAllowance(budget.Nodes.String())
		if err != nil {
			problems.Refuse(path.Index(i).Child("nodes"), "%v", err)
		}
		reasons := budget.Reasons
		if len(reasons) == 0 {
			reasons = DisruptionReasons[:]
		}
		for j, reason := range reasons {
			if k := slices.Index(DisruptionReasons[:], reason); k >= 0 {
				r.covers[k] = true
			} else {
				problems.Refuse(path.Index(i).Child("reasons").Index(j), "%q is not a reason; write one of %s", reason, strings.Join(DisruptionReasons[:], ", "))
			}
		}
		r.disruption = r.disruption.Restrict(allowance, reasons)
	}
	return problems
}
