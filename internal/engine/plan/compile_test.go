package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// parse reads the inside of a YAML flow mapping.
func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

const refusal, warning = false, true

type problemCase struct {
	spec, field, says string
	warning           bool
}

func (c problemCase) check(t *testing.T, problems problem.List) {
	t.Helper()
	if len(problems) != 1 {
		t.Errorf("%.80s: got %.300v, want one problem", c.spec, problems)
		return
	}
	if p := problems[0]; p.Field != "spec."+c.field || p.Warning != c.warning || !strings.Contains(p.Message, c.says) {
		t.Errorf("%.80s: got %+v, want %q at %s (warning: %v)", c.spec, p, c.says, c.field, c.warning)
	}
}

func TestScheduleProblems(t *testing.T) {
	const valid = "default: {min: 1}, "
	var manyLimits string
	for i := range 33 {
		manyLimits += fmt.Sprintf("r%d: 1,", i)
	}
	for _, c := range []problemCase{
		{valid + "timeZone: Berlin", "timeZone", "Europe/Berlin", refusal},
		{valid + "lead: 24h1s", "lead", "24h or less", refusal},
		{valid + "linger: soon", "linger", "not a duration", refusal},
		{valid + "onDrift: Ignore", "onDrift", "Revert or Keep", refusal},
		{valid + "successfulHistoryLimit: 33", "successfulHistoryLimit", "0 to 32", refusal},
		{valid + "failedHistoryLimit: -1", "failedHistoryLimit", "0 to 32", refusal},
		{valid + "ramp: true", "ramp", "add lead", warning},
		{"", "rules", "changes nothing", warning},
		{"rules: [" + strings.Repeat("{},", 101) + "]", "rules", "limit of 100", refusal},
		{"rules: [{set: {min: 1}}]", "rules[0].name", "needs a name", refusal},
		{"rules: [{set: {min: 1}, name: " + strings.Repeat("a", 254) + "}]", "rules[0].name", "253", refusal},
		{valid + "rules: [{name: default, set: {min: 1}}]", "rules[0].name", "spec.default", refusal},
		{"rules: [{name: a, set: {min: 1}}, {name: a, set: {min: 1}}]", "rules[1].name", `"a-2"`, refusal},
		{"rules: [{name: a, set: {min: 1}, when: {during: someday}}]", "rules[0].when.during", "not a day", refusal},
		{"rules: [{name: a, set: {min: 1}, when: {during: someday}, suspend: true}]", "rules[0].when.during", "not a day", warning},
		{"rules: [{name: a, set: {}}]", "rules[0].set", "sets nothing", warning},
		{"default: {min: -1}", "default.min", "0 or more", refusal},
		{"default: {add: 0}", "default.add", "1 or more", refusal},
		{"default: {replicas: 1, max: 2}", "default.replicas", "either", refusal},
		{"default: {min: 3, max: 2}", "default.min", "above max", refusal},
		{"default: {limits: {cpu: -1}}", "default.limits.cpu", "negative", refusal},
		{"default: {limits: {" + manyLimits + "}}", "default.limits", "limit of 32", refusal},
		{"default: {disruption: [{}]}", "default.disruption[0].nodes", "needs nodes", refusal},
		{"default: {disruption: [{nodes: 101%}]}", "default.disruption[0].nodes", "up to 100", refusal},
		{"default: {disruption: [{nodes: 1, reasons: [Empty, Old]}]}", "default.disruption[0].reasons[1]", "Underutilized", refusal},
		{"default: {disruption: [" + strings.Repeat("{nodes: 1},", 17) + "]}", "default.disruption", "limit of 16", refusal},
	} {
		_, problems := plan.CompileSchedule("s", parse[v1alpha1.ScheduleSpec](t, c.spec), nil)
		c.check(t, problems)
	}
}

func TestASuspendedRuleIsAbsent(t *testing.T) {
	rules := schedule(t, "s", `default: {min: 5}, rules: [
		{name: a, suspend: true, set: {min: 9}},
		{name: b, when: {during: "09:00-17:00"}, set: {min: 7}}]`)
	want := []string{"00:00 replicas=5", "09:00 replicas=7", "17:00 replicas=5"}
	if got := timeline(plan.New(workload, []*plan.RuleSet{rules})); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOverrideProblems(t *testing.T) {
	const valid = "set: {min: 1}, "
	for _, c := range []problemCase{
		{valid + "for: 1h, until: 2027-03-02T00:00:00Z", "for", "either", refusal},
		{valid + "from: 2027-03-02T00:00:00Z, until: 2027-03-02T00:00:00Z", "until", "2027-03-02T01:00:00Z", refusal},
		{valid + "for: 0s", "for", "never hold", refusal},
		{valid + "for: long", "for", "not a duration", refusal},
		{valid + "ttlAfterFinished: -1h", "ttlAfterFinished", "negative", refusal},
		{"set: {max: -1}", "set.max", "0 or more", refusal},
	} {
		_, _, problems := plan.CompileOverride("o", parse[v1alpha1.OverrideSpec](t, c.spec), day)
		c.check(t, problems)
	}
}

func TestOverrideLife(t *testing.T) {
	at := func(hour time.Duration) time.Time { return day.Add(hour * time.Hour) }
	for spec, want := range map[string]plan.Lifetime{
		"":                                    {From: day, TTL: 24 * time.Hour},
		"for: 2h, ttlAfterFinished: 0s":       {From: day, Until: at(2)},
		"from: 2027-03-01T09:00:00Z, for: 1d": {From: at(9), Until: at(33), TTL: 24 * time.Hour},
		"until: 2027-02-28T23:00:00Z":         {From: day, Until: at(-1), TTL: 24 * time.Hour}, // created too late, but valid
	} {
		_, got, problems := plan.CompileOverride("o", parse[v1alpha1.OverrideSpec](t, "set: {min: 1}, "+spec), day)
		if len(problems) > 0 || !got.From.Equal(want.From) || !got.Until.Equal(want.Until) || got.TTL != want.TTL {
			t.Errorf("%s: got %+v with %v, want %+v", spec, got, problems, want)
		}
	}
}

func TestWhatARuleAsksFor(t *testing.T) {
	for set, want := range map[string][3]bool{ // raises, sleeps, freezes
		"min: 1":                   {true, false, false},
		"add: 1":                   {true, false, false},
		"min: 0, max: 5":           {},
		"replicas: 0":              {false, true, false},
		"max: 0":                   {false, true, false},
		"disruption: [{nodes: 1}]": {},
		"disruption: [{nodes: 0, reasons: [Empty]}]": {false, false, true},
	} {
		rule := override(t, "o", set).Rules[0]
		if got := [3]bool{rule.Raises(), rule.Sleeps(), rule.Freezes()}; got != want {
			t.Errorf("%s: raises, sleeps and freezes are %v, want %v", set, got, want)
		}
	}
}
