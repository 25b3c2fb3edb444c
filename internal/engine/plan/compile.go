package plan

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

const (
	maxRules    = 100
	maxRuleName = 253
	maxBudgets  = 16
	maxLimits   = 32
	maxHistory  = 32
	maxShift    = 24 * time.Hour
	defaultTTL  = 24 * time.Hour
)

// CompileSchedule compiles the spec of a Schedule or a ClusterSchedule, all but its target.
// The source is usable only if nothing is refused.
func CompileSchedule(id string, spec *v1alpha1.ScheduleSpec, calendars func(string) window.Calendar) (*Source, problem.List) {
	var problems problem.List
	path := field.NewPath("spec")
	source := &Source{ID: id, Ramp: spec.Ramp, KeepDrift: spec.OnDrift == v1alpha1.DriftKeep}
	var err error
	if source.Zone, err = window.Zone(spec.TimeZone); err != nil {
		problems.Refuse(path.Child("timeZone"), "%v", err)
		source.Zone = time.UTC
	}
	source.Lead = shift(spec.Lead, path.Child("lead"), &problems)
	source.Linger = shift(spec.Linger, path.Child("linger"), &problems)
	checkOptions(spec, source, path, &problems)
	if len(spec.Rules) > maxRules {
		problems.Refuse(path.Child("rules"), "%d rules are more than the limit of %d; split them over several Schedules", len(spec.Rules), maxRules)
		return source, problems
	}

	if spec.Default != nil {
		rule := &Rule{ID: id + "/" + DefaultName, Name: DefaultName, Window: always, Set: spec.Default, rank: defaultRank}
		problems = append(problems, rule.compileSettings()...)
		source.Rules = append(source.Rules, rule)
	}
	var windows []window.Spec
	for i := range spec.Rules {
		r, rulePath := &spec.Rules[i], path.Child("rules").Index(i)
		checkName(spec, i, rulePath.Child("name"), &problems)
		rule := &Rule{ID: id + "/" + r.Name, Name: r.Name, Set: new(r.Set), Priority: r.Priority, index: i, rank: int64(r.Priority)}
		rule.relay = r.When != nil && r.When.At != ""
		problems = append(problems, rule.compileSettings()...)
		if r.Suspend { // absent, so nothing in it may stop the others; a typo should still show before it is resumed
			_, found := window.Compile([]window.Spec{{When: r.When, Path: rulePath.Child("when")}}, window.Env{Zone: source.Zone})
			for _, p := range found {
				if !p.Warning {
					problems = append(problems, problem.Problem{Field: p.Field, Message: p.Message, Warning: true})
				}
			}
			continue
		}
		source.Rules = append(source.Rules, rule)
		windows = append(windows, window.Spec{When: r.When, Path: rulePath.Child("when")})
	}
	compiled, found := window.Compile(windows, window.Env{Zone: source.Zone, Calendars: calendars})
	for i, w := range compiled {
		source.Rules[len(source.Rules)-len(windows)+i].Window = w
	}
	return source, append(problems, found...)
}

func checkOptions(spec *v1alpha1.ScheduleSpec, source *Source, path *field.Path, problems *problem.List) {
	if !slices.Contains([]v1alpha1.DriftPolicy{"", v1alpha1.DriftRevert, v1alpha1.DriftKeep}, spec.OnDrift) {
		problems.Refuse(path.Child("onDrift"), "%q is not a policy; write Revert or Keep", spec.OnDrift)
	}
	history := func(name string, limit *int32) {
		if limit != nil && (*limit < 0 || *limit > maxHistory) {
			problems.Refuse(path.Child(name), "%d is out of range; write a number from 0 to %d", *limit, maxHistory)
		}
	}
	history("successfulHistoryLimit", spec.SuccessfulHistoryLimit)
	history("failedHistoryLimit", spec.FailedHistoryLimit)
	if spec.Ramp && source.Lead == 0 && source.Linger == 0 {
		problems.Warn(path.Child("ramp"), "there is no time to spread a change over; add lead: 10m or linger: 10m")
	}
	if spec.Default == nil && len(spec.Rules) == 0 {
		problems.Warn(path.Child("rules"), "with no rules and no default the Schedule changes nothing")
	}
}

func checkName(spec *v1alpha1.ScheduleSpec, i int, path *field.Path, problems *problem.List) {
	name := spec.Rules[i].Name
	switch {
	case name == "":
		problems.Refuse(path, "a rule needs a name, such as name: office-hours")
	case utf8.RuneCountInString(name) > maxRuleName:
		problems.Refuse(path, "the name is longer than %d characters; shorten it", maxRuleName)
	case name == DefaultName && spec.Default != nil:
		problems.Refuse(path, "%q stands for spec.default; choose another name, such as base", name)
	case slices.ContainsFunc(spec.Rules[:i], func(r v1alpha1.Rule) bool { return r.Name == name }):
		problems.Refuse(path, "an earlier rule is named %q too; choose another name, such as %q", name, name+"-2")
	}
}

func shift(text string, path *field.Path, problems *problem.List) time.Duration {
	d := duration(text, 0, path, problems)
	if d > maxShift {
		problems.Refuse(path, "%s is more than the limit; write 24h or less", text)
	}
	return d
}

func duration(text string, absent time.Duration, path *field.Path, problems *problem.List) time.Duration {
	if text == "" {
		return absent
	}
	d, err := window.ParseDuration(text)
	if err != nil {
		problems.Refuse(path, "%v", err)
	}
	return d.Nominal()
}

// Life is when an Override holds, and how long it is kept afterwards.
type Life struct {
	From, Until time.Time // Until is zero while it is open
	TTL         time.Duration
}

// CompileOverride compiles an Override's spec, all but its target. It starts when it was created, unless it says otherwise.
func CompileOverride(id string, spec *v1alpha1.OverrideSpec, created time.Time) (*Source, Life, problem.List) {
	var problems problem.List
	path := field.NewPath("spec")
	life := Life{From: created, TTL: duration(spec.TTLAfterFinished, defaultTTL, path.Child("ttlAfterFinished"), &problems)}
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
		life.Until = life.From.Add(duration(spec.For, 0, path.Child("for"), &problems))
		if len(problems) == before && life.Until.Equal(life.From) {
			problems.Refuse(path.Child("for"), "the Override would never hold; write a length, such as 2h")
		}
	}
	rule := &Rule{ID: id, Name: id, Window: window.Between(life.From, life.Until), Set: new(spec.Set), rank: overrideRank}
	problems = append(problems, rule.compileSettings()...)
	return &Source{ID: id, Rules: []*Rule{rule}, Zone: time.UTC, Override: true}, life, problems
}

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
	if !set.Original && len(Lacks(set)) == 0 {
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
			reasons = Reasons[:]
		}
		for j, reason := range reasons {
			if k := slices.Index(Reasons[:], reason); k >= 0 {
				r.covers[k] = true
			} else {
				problems.Refuse(path.Index(i).Child("reasons").Index(j), "%q is not a reason; write one of %s", reason, strings.Join(Reasons[:], ", "))
			}
		}
		r.disruption = r.disruption.Restrict(allowance, reasons)
	}
	return problems
}
