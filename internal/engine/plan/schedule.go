package plan

import (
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
	maxHistory  = 32
	maxShift    = 24 * time.Hour
)

// CompileSchedule compiles the spec of a Schedule or a ClusterSchedule, all but its target.
// The source is usable only if nothing is refused.
func CompileSchedule(id string, spec *v1alpha1.ScheduleSpec, calendars func(string) window.Calendar) (*RuleSet, problem.List) {
	var problems problem.List
	path := field.NewPath("spec")
	set := &RuleSet{ID: id, Ramp: spec.Ramp, KeepDrift: spec.OnDrift == v1alpha1.DriftKeep}
	var err error
	if set.Zone, err = window.Zone(spec.TimeZone); err != nil {
		problems.Refuse(path.Child("timeZone"), "%v", err)
		set.Zone = time.UTC
	}
	if set.AutoLead = isAuto(spec.Lead); !set.AutoLead {
		set.Lead = parseShift(spec.Lead, path.Child("lead"), &problems)
	}
	set.Linger = parseShift(spec.Linger, path.Child("linger"), &problems)
	checkOptions(spec, set, path, &problems)
	if len(spec.Rules) > maxRules {
		problems.Refuse(path.Child("rules"), "%d rules are more than the limit of %d; split them over several Schedules", len(spec.Rules), maxRules)
		return set, problems
	}

	if spec.Default != nil {
		rule := &Rule{ID: id + "/" + DefaultName, Name: DefaultName, Window: window.Always, Set: spec.Default, rank: defaultRank}
		problems = append(problems, rule.compileSettings()...)
		set.Rules = append(set.Rules, rule)
	}
	env := window.Env{Zone: set.Zone, Calendars: calendars}
	set.Rules = append(set.Rules, compileRules(id, spec, env, &problems)...)
	return set, problems
}

// compileRules returns the rules that are not suspended.
func compileRules(id string, spec *v1alpha1.ScheduleSpec, env window.Env, problems *problem.List) []*Rule {
	var rules []*Rule
	var whens []window.Spec
	for i := range spec.Rules {
		r, path := &spec.Rules[i], field.NewPath("spec", "rules").Index(i)
		checkName(spec, i, path.Child("name"), problems)
		rule := &Rule{
			ID: id + "/" + r.Name, Name: r.Name, Set: &r.Set, Priority: r.Priority,
			index: i, rank: int64(r.Priority), isAtRule: r.When != nil && r.When.At != "",
		}
		*problems = append(*problems, rule.compileSettings()...)
		when := window.Spec{When: r.When, Path: path.Child("when")}
		if r.Suspend {
			checkSuspended(when, env.Zone, problems)
			continue
		}
		rules, whens = append(rules, rule), append(whens, when)
	}
	windows, found := window.Compile(whens, env)
	*problems = append(*problems, found...)
	for i, w := range windows {
		rules[i].Window = w
	}
	return rules
}

// checkSuspended turns the refusals of a suspended rule's window into warnings. The rule counts as absent,
// so it must not stop the others, but a typo should show before it is resumed.
func checkSuspended(when window.Spec, zone *time.Location, problems *problem.List) {
	_, found := window.Compile([]window.Spec{when}, window.Env{Zone: zone})
	for _, p := range found {
		if !p.Warning {
			p.Warning = true
			*problems = append(*problems, p)
		}
	}
}

func checkOptions(spec *v1alpha1.ScheduleSpec, set *RuleSet, path *field.Path, problems *problem.List) {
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
	if spec.Ramp && set.Lead == 0 && !set.AutoLead && set.Linger == 0 {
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

func isAuto(lead string) bool { return strings.EqualFold(strings.TrimSpace(lead), "auto") }

// parseShift reads lead or linger.
func parseShift(text string, path *field.Path, problems *problem.List) time.Duration {
	d := parseDuration(text, 0, path, problems)
	if d > maxShift {
		problems.Refuse(path, "%s is more than the limit; write 24h or less", text)
	}
	return d
}

func parseDuration(text string, ifEmpty time.Duration, path *field.Path, problems *problem.List) time.Duration {
	if text == "" {
		return ifEmpty
	}
	d, err := window.ParseDuration(text)
	if err != nil {
		problems.Refuse(path, "%v", err)
	}
	return d.Nominal()
}
