package budget_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/budget"
	"tidetable.dev/tidetable/internal/engine/plan"
)

func planOf(t *testing.T, text string, own budget.List, ceilings bool) *plan.Plan {
	t.Helper()
	var spec v1alpha1.ScheduleSpec
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	source, problems := plan.CompileSchedule("s", &spec, nil)
	if err := problems.Err(); err != nil {
		t.Fatal(text, err)
	}
	subject := plan.Subject{Shape: plan.Pool, Original: plan.Values{Disruption: own.Unscheduled()}}
	if ceilings {
		subject.Ceilings = own.Ceilings("pool")
	}
	return plan.New(subject, []*plan.RuleSet{source})
}

// karpenter evaluates a list for each minute by Karpenter's rule: a budget is active from each firing for its duration,
// and the smallest active one wins.
func karpenter(t *testing.T, text string, from time.Time, minutes int) []plan.Disruption {
	t.Helper()
	allowed := slices.Repeat([]plan.Disruption{plan.NoBudget}, minutes)
	for _, b := range budget.Parse(text) {
		allowance, err := plan.ParseAllowance(b.Nodes.StrVal)
		if err != nil {
			t.Fatal(err)
		}
		only := plan.NoBudget.Restrict(allowance, b.Reasons)
		restrict := func(first, end int) {
			for m := max(first, 0); m < min(end, minutes); m++ {
				allowed[m] = allowed[m].Stricter(only)
			}
		}
		if b.Schedule == "" {
			restrict(0, minutes)
			continue
		}
		schedule, err := cron.ParseStandard("TZ=UTC " + b.Schedule)
		length, lengthErr := time.ParseDuration(b.Duration)
		if err != nil || lengthErr != nil || length%time.Minute != 0 || length <= 0 {
			t.Fatalf("Karpenter cannot read %+v", b)
		}
		for hit := schedule.Next(from.Add(-length)); hit.Sub(from) < time.Duration(minutes)*time.Minute; hit = schedule.Next(hit) {
			if hit.IsZero() {
				t.Fatalf("%+v never fires", b)
			}
			restrict(int(hit.Sub(from)/time.Minute), int(hit.Add(length).Sub(from)/time.Minute))
		}
	}
	return allowed
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomSchedule(r *rand.Rand, from time.Time) string {
	set := func() string {
		return fmt.Sprintf("{disruption: [{nodes: %s%s}]}", pick(r, "0", "0", "3", "7", "5%", "50%", "100%"),
			pick(r, "", "", ", reasons: [Drifted]", ", reasons: [Empty, Underutilized]"))
	}
	date := func() string { return from.AddDate(0, 0, r.IntN(300)-20).Format("2006-01-02") }
	var rules []string
	for i := range 1 + r.IntN(3) {
		when := pick(r,
			fmt.Sprintf(`during: "%s %02d:%02d-%02d:00", invert: %t`, pick(r, "Mon-Fri", "Tue", "Sat,Sun", ""), r.IntN(12), 1+r.IntN(59), r.IntN(24), r.IntN(2) == 0),
			fmt.Sprintf(`cron: "%d %s * * *", duration: %dm`, r.IntN(60), pick(r, "*", "*/5", "2"), 1+r.IntN(50)),
			fmt.Sprintf("%s: %q", pick(r, "from", "until"), date()),
			fmt.Sprintf(`dates: [%q, "02-29", "12-24..01-02"]`, date()))
		rules = append(rules, fmt.Sprintf("{name: r%d, priority: %d, when: {%s}, set: %s}", i, r.IntN(2), when, set()))
	}
	return fmt.Sprintf("timeZone: %s, lead: %s, %s rules: [%s]", pick(r, "UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"),
		pick(r, "0s", "15m"), pick(r, "", "default: "+set()+","), strings.Join(rules, ","))
}

func TestWrittenBudgetsEqualThePlan(t *testing.T) {
	const minutes = 364 * 24 * 60
	r := rand.New(rand.NewPCG(3, 4))
	rounds := 60
	if testing.Short() {
		rounds = 10
	}
	for range rounds {
		from := time.Date(2027, 1, 1, 0, r.IntN(2*minutes), 0, 0, time.UTC)
		text := randomSchedule(r, from)
		ownText := pick(r, `[{"nodes":"10%"}]`, `[]`, `[{"nodes":"5"},{"nodes":"20%","reasons":["Empty"]},{"duration":"1h","nodes":"1","schedule":"@daily"}]`)
		own := budget.Parse(ownText)
		written := budget.Write(planOf(t, text, own, false), own, from)
		if written.List != nil {
			if ownText = written.List.String(); len(written.List) == 0 || len(written.List) > 50 {
				t.Fatalf("%s: %d entries", text, len(written.List))
			}
		}
		if !written.Refresh.After(from) || written.Refresh.After(written.Horizon) {
			t.Fatalf("%s from %v: refreshed at %v, with the horizon at %v", text, from, written.Refresh, written.Horizon)
		}
		steps := planOf(t, text, own, true).Steps(from, from.Add(minutes*time.Minute))
		for minute, got := range karpenter(t, ownText, from, minutes) {
			at := from.Add(time.Duration(minute) * time.Minute)
			if len(steps) > 1 && !steps[1].At.After(at) {
				steps = steps[1:]
			}
			if want := steps[0].Disruption; got != want && (at.Before(written.Horizon) || got.Stricter(want) != got) {
				t.Fatalf("%s\nwritten at %v, exact until %v: %s\nat %v Karpenter allows %v, and the plan %v", text, from, written.Horizon, ownText, at, got, want)
			}
		}
	}
}

func TestAWeekdayScheduleHasALongHorizon(t *testing.T) {
	from, own := time.Date(2027, 3, 1, 12, 0, 30, 0, time.UTC), budget.Parse("")
	written := budget.Write(planOf(t, `timeZone: Europe/Berlin, default: {disruption: [{nodes: 0}]}, rules: [
		{name: a, when: {during: "Mon-Fri 08:00-16:00"}, set: {disruption: [{nodes: 10%}]}},
		{name: b, when: {during: "Tue 22:00-04:00"}, set: {disruption: [{nodes: 3, reasons: [Drifted]}]}}]`, own, false), own, from)
	if days := written.Horizon.Sub(from).Hours() / 24; days < 60 {
		t.Errorf("the horizon is %.0f days away: %s", days, written.List)
	}
}

func TestAFullListFailsClosed(t *testing.T) {
	own := budget.Parse("[" + strings.Repeat(`{"duration":"1h","nodes":"9","schedule":"@daily"},`, 49) + `{"nodes":"10%"}]`)
	from := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	written := budget.Write(planOf(t, `rules: [{name: a, when: {during: Tue}, set: {disruption: [{nodes: 0}]}}]`, own, false), own, from)
	if len(written.List) != 50 || written.List.Unscheduled() != (plan.Disruption{}) || !written.Horizon.Equal(from) {
		t.Errorf("got %+v", written)
	}
}
