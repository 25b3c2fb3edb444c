package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/window"
)

var day = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func schedule(t testing.TB, name, text string) *plan.RuleSet {
	t.Helper()
	rules, problems := plan.CompileSchedule(name, parse[v1alpha1.ScheduleSpec](t, text), nil)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return rules
}

func override(t *testing.T, name, set string) *plan.RuleSet {
	t.Helper()
	rules, _, problems := plan.CompileOverride(name, parse[v1alpha1.OverrideSpec](t, "set: {"+set+"}"), day)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return rules
}

var (
	workload   = plan.Subject{Shape: plan.Count, Original: plan.Values{Min: 4, Max: 4}}
	autoscaler = plan.Subject{Shape: plan.Bounds, Original: plan.Values{Min: 3, Max: 10}}
	cronJob    = plan.Subject{Shape: plan.Jobs}
	pool       = plan.Subject{Shape: plan.Pool, Original: plan.Values{
		Disruption: plan.NoBudget.Restrict(plan.Allowance{Count: plan.Unlimited.Count, Percent: 10}, nil),
		Limits:     corev1.ResourceList{"cpu": resource.MustParse("100")},
	}}
)

// The expected values are model-labelled from the design.
func TestRanks(t *testing.T) {
	for _, c := range []struct {
		subject plan.Subject
		ranks   string // ranks are split by ">", rules by "|"; "!" marks an Override
		want    string
	}{
		{workload, "min: 2", "replicas=4 held"},
		{workload, "min: 6 | min: 9", "replicas=9 held s/b"},
		{workload, "max: 2 | min: 3", "replicas=3 held s/b"},
		{workload, "max: 1 | max: 2", "replicas=2 held s/b"},
		{workload, "min: 9 > max: 5", "replicas=5 held s/b"},
		{workload, "add: 2 | add: 3 | max: 1", "replicas=6 held s/a s/b s/c"},
		{workload, "replicas: 0 > original: true", "replicas=4 s/b"},
		{workload, "replicas: 9 > !original: true", "replicas=9 held s/a"},
		{workload, "replicas: 0 > !original: true", "replicas=4 b"},
		{workload, "replicas: 9 > !min: 5", "replicas=9 held s/a"},
		{workload, "replicas: 9 > !replicas: 2 | !min: 5", "replicas=5 held c"},
		{workload, "add: 2147483647 | add: 5", "replicas=2147483647 held s/a s/b"},
		{workload, "suspendJobs: true", "replicas=4"},
		{autoscaler, "min: 1", "min=1 max=10 held s/a"},
		{autoscaler, "min: 12", "min=12 max=12 held s/a"},
		{autoscaler, "max: 2", "min=2 max=2 held s/a"},
		{autoscaler, "max: 0", "min=0 max=0 held s/a"},
		{autoscaler, "replicas: 0 > min: 2", "min=2 max=10 held s/b"},
		{autoscaler, "replicas: 0 | min: 2", "min=2 max=10 held s/b"},
		{autoscaler, "min: 5 | max: 20 > add: 1", "min=6 max=21 held s/a s/b s/c"},
		{autoscaler, "!min: 1", "min=3 max=10 held"},
		{autoscaler, "replicas: 0 > !min: 1", "min=1 max=10 held b"},
		{autoscaler, "min: 1, max: 50 > !original: true", "min=3 max=50 held s/a b"},
		{autoscaler, "min: 8 > !max: 5", "min=5 max=5 held b"},
		{cronJob, "suspendJobs: true | suspendJobs: false", "suspendJobs=false s/b"},
		{cronJob, "suspendJobs: false > suspendJobs: true", "suspendJobs=true s/b"},
		{cronJob, "suspendJobs: true > !original: true", "suspendJobs=false b"},
		{pool, "disruption: [{nodes: 5}] | disruption: [{nodes: 20%}]", "disruption=5,20% cpu=100 s/a s/b"},
		{pool, "disruption: [{nodes: 5}] | disruption: [{nodes: 0%}]", "disruption=0 cpu=100 s/b"},
		{pool, "disruption: [{nodes: 0}] > disruption: [{nodes: 50%, reasons: [Empty]}]", "Drifted=0 Empty=50% Underutilized=0 cpu=100 s/a s/b"},
		{pool, "disruption: [{nodes: 0}] > !original: true", "disruption=10% cpu=100 b"},
		{pool, "limits: {cpu: 10} | limits: {cpu: 50, memory: 1Gi}", "disruption=10% cpu=50 memory=1Gi s/a s/b"},
		{pool, "limits: {cpu: 10, memory: 1Gi} > original: true", "disruption=10% cpu=100 s/b"},
	} {
		var rules []string
		var ruleSets []*plan.RuleSet
		name := 'a'
		for priority, rank := range strings.Split(c.ranks, " > ") {
			for set := range strings.SplitSeq(rank, " | ") {
				if set, ok := strings.CutPrefix(set, "!"); ok {
					ruleSets = append(ruleSets, override(t, string(name), set))
				} else {
					rules = append(rules, fmt.Sprintf("{name: %c, priority: %d, set: {%s}}", name, priority, set))
				}
				name++
			}
		}
		a := plan.New(c.subject, append(ruleSets, schedule(t, "s", "rules: ["+strings.Join(rules, ",")+"]"))).At(day)
		got := []string{c.subject.Shape.Format(a.Values)}
		if a.Held {
			got = append(got, "held")
		}
		reasons := a.RuleIDs()
		slices.SortFunc(reasons, func(a, b string) int { return int(a[len(a)-1]) - int(b[len(b)-1]) })
		if got := strings.Join(append(got, reasons...), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.ranks, got, c.want)
		}
	}
}

func timeline(p *plan.Plan) []string {
	var lines []string
	for _, step := range plan.Changes(p.Steps(day, day.Add(24*time.Hour))) {
		lines = append(lines, step.At.Format("15:04 ")+p.Shape.Format(step.Values))
	}
	return lines
}

func TestShifts(t *testing.T) {
	const office = `rules: [{name: a, when: {during: "09:00-17:00"}, set: {%s}}], `
	for _, c := range []struct {
		subject   plan.Subject
		set, more string
		want      []string
	}{
		{workload, "replicas: 7", "lead: 30m, linger: 15m, ramp: true", []string{
			"00:00 replicas=4", "08:30 replicas=5", "08:40 replicas=6", "08:50 replicas=7", "17:05 replicas=6", "17:10 replicas=5", "17:15 replicas=4"}},
		{workload, "replicas: 0", "lead: 30m, linger: 15m", []string{"00:00 replicas=4", "09:15 replicas=0", "16:30 replicas=4"}},
		{autoscaler, "min: 5, max: 6", "lead: 1h", []string{"00:00 min=3 max=10", "08:00 min=5 max=10", "09:00 min=5 max=6", "16:00 min=5 max=10", "17:00 min=3 max=10"}},
		{cronJob, "suspendJobs: true", "lead: 1h", []string{"00:00 suspendJobs=false", "09:00 suspendJobs=true", "16:00 suspendJobs=false"}},
		{pool, "disruption: [{nodes: 0}]", "lead: 1h", []string{"00:00 disruption=10% cpu=100", "08:00 disruption=0 cpu=100", "17:00 disruption=10% cpu=100"}},
	} {
		got := timeline(plan.New(c.subject, []*plan.RuleSet{schedule(t, "s", fmt.Sprintf(office, c.set)+c.more)}))
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s, %s (-want +got):\n%s", c.set, c.more, diff)
		}
	}
	steep := timeline(plan.New(workload, []*plan.RuleSet{schedule(t, "s", fmt.Sprintf(office, "replicas: 1004")+"lead: 10m, ramp: true")}))
	if len(steep) != 12 || steep[1] != "08:50 replicas=104" || steep[10] != "08:59 replicas=1004" {
		t.Errorf("want ten even steps, got %v", steep)
	}
}

func TestOverridesAreNotShifted(t *testing.T) {
	office := schedule(t, "s", `lead: 1h, rules: [{name: a, when: {during: "09:00-17:00"}, set: {min: 7}}]`)
	for hours, want := range map[[2]int]string{
		{6, 12}:  "00:00 replicas=4, 06:00 replicas=5, 08:00 replicas=8, 12:00 replicas=7, 17:00 replicas=4",
		{8, 17}:  "00:00 replicas=4, 08:00 replicas=8, 17:00 replicas=4",
		{17, 20}: "00:00 replicas=4, 08:00 replicas=7, 17:00 replicas=5, 20:00 replicas=4",
	} {
		spec := fmt.Sprintf("set: {add: 1}, from: 2027-03-01T%02d:00:00Z, until: 2027-03-01T%02d:00:00Z", hours[0], hours[1])
		extra, _, _ := plan.CompileOverride("o", parse[v1alpha1.OverrideSpec](t, spec), day)
		if got := strings.Join(timeline(plan.New(workload, []*plan.RuleSet{office, extra})), ", "); got != want {
			t.Errorf("from %d to %d:\ngot  %s\nwant %s", hours[0], hours[1], got, want)
		}
	}
}

func TestTheSubjectLimitsTheRules(t *testing.T) {
	guarded, even, capped := workload, workload, pool
	guarded.Guard = plan.Guard{NoLowering: true, NoRaising: true, NoSleep: true}
	even.Normalize = func(v plan.Values) plan.Values { return plan.Values{Min: v.Min + v.Min%2, Max: v.Max + v.Max%2} }
	three := plan.NoBudget.Restrict(plan.Allowance{Count: 3, Percent: 100}, nil)
	capped.Ceilings = []*plan.Rule{plan.Ceiling("own", window.Between(day, time.Time{}), three)}
	ruleSets := []*plan.RuleSet{override(t, "o", "replicas: 7, disruption: [{nodes: 50%}]")}
	for want, subject := range map[string]plan.Subject{"replicas=4": guarded, "replicas=8": even, "disruption=3,50% cpu=100": capped} {
		if got := subject.Shape.Format(plan.New(subject, ruleSets).At(day).Values); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDriftIsKeptOnlyIfEveryScheduleSaysSo(t *testing.T) {
	keep, revert, hold := schedule(t, "keep", "onDrift: Keep"), schedule(t, "revert", ""), override(t, "o", "min: 1")
	for i, c := range []struct {
		ruleSets []*plan.RuleSet
		want     bool
	}{
		{[]*plan.RuleSet{keep, hold}, true},
		{[]*plan.RuleSet{keep, revert}, false},
		{[]*plan.RuleSet{hold}, false},
	} {
		if got := plan.New(workload, c.ruleSets).KeepDrift; got != c.want {
			t.Errorf("case %d: KeepDrift is %v", i, got)
		}
	}
}

func TestEffectAndIdle(t *testing.T) {
	for _, c := range []struct {
		spec          string // the last rule is tested
		without, with int32
		idle          bool
	}{
		{"rules: [{name: a, set: {min: 9}}]", 4, 9, false},
		{"rules: [{name: a, set: {min: 2}}]", 4, 4, true},
		{"default: {replicas: 0}, rules: [{name: a, set: {min: 2}}]", 0, 2, false},
		{"rules: [{name: a, set: {max: 1}}, {name: b, set: {min: 2}}]", 4, 4, false},        // it raises a's count
		{`rules: [{name: a, when: {at: "0 8 * * *"}, set: {original: true}}]`, 4, 4, false}, // it ends other at rules
	} {
		rules := schedule(t, "s", c.spec)
		p, rule := plan.New(workload, []*plan.RuleSet{rules}), rules.Rules[len(rules.Rules)-1]
		if without, with := p.Effect(rule); without.Min != c.without || with.Min != c.with || p.HasNoEffect(rule) != c.idle {
			t.Errorf("%s: from %d to %d, idle: %v", c.spec, without.Min, with.Min, p.HasNoEffect(rule))
		}
	}
}

func randomRules(r *rand.Rand) string {
	var rules []string
	for i := range 1 + r.IntN(5) {
		start, length := r.IntN(1440), 1+r.IntN(600)
		end := (start + length) % 1440
		rules = append(rules, fmt.Sprintf(`{name: r%d, priority: %d, when: {during: "%02d:%02d-%02d:%02d"}, set: {%s: %d}}`,
			i, r.IntN(2), start/60, start%60, end/60, end%60, []string{"min", "max", "replicas", "add"}[r.IntN(4)], 1+r.IntN(30)))
	}
	return "rules: [" + strings.Join(rules, ",") + "]"
}

// With lead and linger, each minute has the largest values of the minutes around it; a ramp stays between that and the plain plan.
func TestShiftsAgreeWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	rounds := 60
	if testing.Short() {
		rounds = 20
	}
	for range rounds {
		rules, lead, linger, subject := randomRules(r), r.IntN(90), r.IntN(90), []plan.Subject{workload, autoscaler}[r.IntN(2)]
		planOf := func(more string) *plan.Plan { return plan.New(subject, []*plan.RuleSet{schedule(t, "s", rules+more)}) }
		shifts := fmt.Sprintf(", lead: %dm, linger: %dm", lead, linger)
		from, until := day.Add(-3*time.Hour), day.Add(27*time.Hour)
		plain, shifted, ramp := planOf("").Steps(from, until), planOf(shifts).Steps(from, until), planOf(shifts+", ramp: true")
		ramped := ramp.Steps(from, until)
		at := func(steps []plan.Step, minute int) plan.Values {
			return plan.StepsFrom(steps, day.Add(time.Duration(minute)*time.Minute))[0].Values
		}
		for minute := range 1440 {
			var want plan.Values
			for m := minute - linger; m <= minute+lead; m++ {
				want.Min, want.Max = max(want.Min, at(plain, m).Min), max(want.Max, at(plain, m).Max)
			}
			if got := at(shifted, minute); !got.Equal(want) {
				t.Fatalf("%s%s at minute %d: got %v, want %v", rules, shifts, minute, got, want)
			}
			got, least := at(ramped, minute), at(plain, minute)
			if got.Min < least.Min || got.Min > want.Min || got.Max < least.Max || got.Max > want.Max || got.Min > got.Max {
				t.Fatalf("%s%s ramped at minute %d: %v is not between %v and %v", rules, shifts, minute, got, least, want)
			}
			if minute%37 == 0 && !ramp.At(day.Add(time.Duration(minute)*time.Minute)).Equal(got) {
				t.Fatalf("%s%s ramped at minute %d: the answer depends on where the search starts", rules, shifts, minute)
			}
		}
	}
}

func TestUpcoming(t *testing.T) {
	upcoming := func(when string) ([]plan.Step, time.Time) {
		return plan.New(workload, []*plan.RuleSet{schedule(t, "s", "rules: [{name: a, set: {min: 9}, when: {"+when+"}}]")}).Upcoming(day, 2)
	}
	if steps, through := upcoming(`dates: ["12-24"]`); len(steps) != 3 || steps[1].At.Month() != 12 || through.Before(steps[2].At) {
		t.Errorf("a far edge: got %v through %v", steps, through)
	}
	if steps, through := upcoming(`during: "09:00-17:00"`); len(steps) != 3 || !through.Equal(day.Add(33*time.Hour)) {
		t.Errorf("near edges: got %v through %v", steps, through)
	}
	if steps, through := upcoming(`cron: "* * * * *", duration: 1m`); len(steps) != 1 || !through.After(day) {
		t.Errorf("no edge: got %v through %v", steps, through)
	}
}

func BenchmarkYear(b *testing.B) {
	ruleSets := []*plan.RuleSet{schedule(b, "s", `timeZone: Europe/Berlin, default: {min: 2}, rules: [{name: a, when: {during: "Mon-Fri 09:00-17:00"}, set: {min: 10}}]`)}
	for b.Loop() {
		plan.New(workload, ruleSets).Steps(day, day.AddDate(1, 0, 0))
	}
}
