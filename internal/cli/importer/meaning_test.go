package importer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/internal/engine/window"
)

// These tests compare the plan of an import with a model of the old tool's documented rule, for random input.

func trials() int {
	if testing.Short() {
		return 6
	}
	return 60
}

// checkOutput reads the printed output back, and checks it as `validate` does.
func checkOutput(t *testing.T, result Result) []*plan.RuleSet {
	t.Helper()
	if len(result.Output) == 0 {
		return nil
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	var ruleSets []*plan.RuleSet
	text := written(t, result.Output)
	for _, doc := range load(t, text) {
		obj, err := scheme.New(doc.GVK)
		if err != nil {
			continue // another tool's
		}
		problems := doc.DecodeStrict(obj)
		compiled, found := validate.Object(obj.(client.Object), source.Env{Now: sampleMonday, Kinds: kinds.Builtin})
		if err := append(problems, found...).Err(); err != nil {
			t.Fatalf("%s: %v\n%s", doc, err, text)
		}
		if compiled != nil && compiled.State != source.Absent {
			ruleSets = append(ruleSets, compiled.RuleSet)
		}
	}
	return ruleSets
}

// compare checks the plan at each half hour of nine days. Some zones change their clocks within them.
func compare(t *testing.T, docs []*manifest.Document, o Options, subject plan.Subject, want func(time.Time) plan.Values) {
	t.Helper()
	compareResult(t, docs, Convert(docs, o), subject, want)
}

func compareResult(t *testing.T, docs []*manifest.Document, result Result, subject plan.Subject, want func(time.Time) plan.Values) {
	t.Helper()
	if manifest.Refused(result.Findings) {
		t.Fatalf("%s\nis refused: %v", written(t, docs), result.Findings)
	}
	p := plan.New(subject, checkOutput(t, result))
	start := time.Date(2027, time.March, 24, 0, 0, 0, 0, time.UTC)
	for at := start; at.Before(start.Add(9 * day)); at = at.Add(30 * time.Minute) {
		if got, want := p.At(at).Values, want(at); !got.Equal(want) {
			t.Fatalf("%s\nas\n%s\nat %s: got %s, want %s", written(t, docs), written(t, result.Output),
				at.Format("Mon "+time.RFC3339), subject.Shape.Format(got), subject.Shape.Format(want))
		}
	}
}

func count(n int) plan.Values { return plan.Values{Min: int32(n), Max: int32(n)} }

var fourReplicas = plan.Subject{Shape: plan.Count, Original: count(4)}

type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(6, 1))} }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) zone() string {
	return g.pick("UTC", "Europe/Berlin", "Asia/Kolkata", "America/New_York")
}

// hour leaves out 2, which Berlin skips once: there the old tools' library drops a firing.
func (g generator) hour() int { return (3 + g.IntN(23)) % 24 }

func (g generator) weekdays() string { return g.pick("*", "1-5", "0,6", "5", "1,3,4", "0-4") }

func (g generator) cron() string {
	return fmt.Sprintf("%s %d %s * %s", g.pick("0", "0", "30"), g.hour(), g.pick("*", "*", "*", "1,26"), g.weekdays())
}

func inZone(t *testing.T, text, zone string) cron.Schedule {
	schedule, err := cron.ParseStandard("CRON_TZ=" + zone + " " + text)
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

// latest is the last firing at or before an instant.
func latest(schedule cron.Schedule, at time.Time) (last time.Time) {
	for back := day; last.IsZero(); back *= 4 {
		for next := schedule.Next(at.Add(-back)); !next.After(at); next = schedule.Next(next) {
			last = next
		}
	}
	return last
}

func TestKEDAKeepsItsMeaningOrSaysSo(t *testing.T) {
	g, compared := newGenerator(), 0
	for range trials() {
		start, end, zone, days := g.cron(), g.cron(), g.zone(), g.weekdays()
		if g.IntN(3) > 0 {
			start, end = fmt.Sprintf("30 %d * * %s", g.hour(), days), fmt.Sprintf("0 %d * * %s", g.hour(), days)
		}
		docs := load(t, fmt.Sprintf(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a}, spec: {scaleTargetRef: {name: a}, minReplicaCount: 1,
 triggers: [{type: cron, metadata: {timezone: %s, start: %q, end: %q, desiredReplicas: "7"}}]}}`, zone, start, end))
		if len(Convert(docs, Options{}).Findings) > 0 {
			continue
		}
		compared++
		starts, ends := inZone(t, start, zone), inZone(t, end, zone)
		compare(t, docs, Options{}, fourReplicas, func(at time.Time) plan.Values {
			if !ends.Next(at).After(starts.Next(at)) {
				return count(7)
			}
			return count(1)
		})
	}
	if compared < trials()/2 {
		t.Errorf("only %d triggers were imported without a warning", compared)
	}
}

func TestKarmadaHoldsEachBoundUntilItsNextFiring(t *testing.T) {
	type rule struct {
		schedule cron.Schedule
		value    int32
	}
	g := newGenerator()
	for range trials() {
		var rules []string
		var mins, maxes []rule
		zone := g.zone()
		for i := range 2 + g.IntN(3) {
			text, fields, which := g.cron(), "", g.IntN(3)
			if which != 0 {
				mins = append(mins, rule{inZone(t, text, zone), 1 + g.Int32N(9)})
				fields += fmt.Sprint(", targetMinReplicas: ", mins[len(mins)-1].value)
			}
			if which != 1 {
				maxes = append(maxes, rule{inZone(t, text, zone), 10 + g.Int32N(20)})
				fields += fmt.Sprint(", targetMaxReplicas: ", maxes[len(maxes)-1].value)
			}
			rules = append(rules, fmt.Sprintf("{name: r%d, schedule: %q, timeZone: %s%s}", i, text, zone, fields))
		}
		holds := func(rules []rule, value int32, at time.Time) int32 {
			var newest time.Time
			for _, r := range rules {
				if last := latest(r.schedule, at); last.After(newest) || last.Equal(newest) && r.value > value {
					newest, value = last, r.value
				}
			}
			return value
		}
		docs := load(t, `{apiVersion: autoscaling.karmada.io/v1alpha1, kind: CronFederatedHPA, metadata: {name: a},
 spec: {scaleTargetRef: {kind: FederatedHPA, name: a}, rules: [`+strings.Join(rules, ", ")+`]}}`)
		compare(t, docs, Options{}, plan.Subject{Shape: plan.Bounds, Original: plan.Values{Min: 2, Max: 15}}, func(at time.Time) plan.Values {
			return plan.Values{Min: holds(mins, 2, at), Max: holds(maxes, 15, at)}
		})
	}
}

func TestCronHPASkipsExcludedDays(t *testing.T) {
	g := newGenerator()
	for range trials() {
		up, down, zone, skipped := fmt.Sprintf("30 %d * * *", g.hour()), fmt.Sprintf("0 %d * * *", g.hour()), g.zone(), 24+g.IntN(8)
		docs := load(t, fmt.Sprintf(`{apiVersion: autoscaling.alibabacloud.com/v1beta1, kind: CronHorizontalPodAutoscaler, metadata: {name: a},
 spec: {scaleTargetRef: {kind: Deployment, name: a}, excludeDates: ["* * * %d 3 *"],
 jobs: [{name: up, schedule: "0 %s", targetSize: 9}, {name: down, schedule: "0 %s", targetSize: 1}]}}`, skipped, up, down))
		location, _ := window.Zone(zone)
		ran := func(schedule cron.Schedule, at time.Time) time.Time {
			last := latest(schedule, at)
			if last.In(location).Day() == skipped {
				return latest(schedule, last.Add(-time.Second))
			}
			return last
		}
		ups, downs := inZone(t, up, zone), inZone(t, down, zone)
		compare(t, docs, Options{ControllerZone: zone}, fourReplicas, func(at time.Time) plan.Values {
			if ran(ups, at).After(ran(downs, at)) {
				return count(9)
			}
			return count(1)
		})
	}
}

func TestKarpenterSmallestActiveBudgetWins(t *testing.T) {
	type entry struct {
		allowance plan.Allowance
		reasons   []string
		schedule  cron.Schedule
		duration  time.Duration
	}
	g := newGenerator()
	for range trials() {
		var entries []entry
		var texts []string
		original := plan.NoBudget
		for range 1 + g.IntN(5) {
			nodes, reasons := g.pick("0", "2", "5", "10%", "50%"), g.pick("", "", "Drifted", "Empty,Underutilized")
			var e entry
			e.allowance, _ = plan.ParseAllowance(nodes)
			text := fmt.Sprintf("nodes: %q", nodes)
			if reasons != "" {
				e.reasons, text = strings.Split(reasons, ","), text+", reasons: ["+reasons+"]"
			}
			if schedule := g.cron(); g.IntN(3) > 0 {
				duration := g.pick("30m", "8h", "16h30m0s", "24h", "60h", "200h")
				e.schedule, text = inZone(t, schedule, "UTC"), fmt.Sprintf("%s, schedule: %q, duration: %s", text, schedule, duration)
				e.duration, _ = time.ParseDuration(duration)
			} else {
				original = original.Restrict(e.allowance, e.reasons)
			}
			entries, texts = append(entries, e), append(texts, "{"+text+"}")
		}
		docs := load(t, "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, spec: {disruption: {budgets: ["+strings.Join(texts, ", ")+"]}}}")
		compare(t, docs, Options{}, plan.Subject{Shape: plan.Pool, Original: plan.Values{Disruption: original}}, func(at time.Time) plan.Values {
			want := original
			for _, e := range entries {
				if e.schedule != nil && !e.schedule.Next(at.Add(-e.duration)).After(at) {
					want = want.Restrict(e.allowance, e.reasons)
				}
			}
			return plan.Values{Disruption: want}
		})
	}
}

func TestMercariSumsAdditions(t *testing.T) {
	g := newGenerator()
	for range trials() {
		texts := []string{`{apiVersion: spanner.mercari.com/v1beta1, kind: SpannerAutoscaler, metadata: {name: a},
 spec: {targetInstance: {projectId: p, instanceId: db}, scaleConfig: {processingUnits: {min: 1000, max: 3000}}}}`}
		var active []func(time.Time) bool
		var units []int32
		for i, policy := range []string{"Cap", "Exceed", ""} {
			text, zone, hours := g.cron(), g.zone(), 1+g.IntN(30)
			schedule := inZone(t, text, zone)
			active = append(active, func(at time.Time) bool { return !schedule.Next(at.Add(-time.Duration(hours) * time.Hour)).After(at) })
			units = append(units, 1000*(1+g.Int32N(3)))
			texts = append(texts, fmt.Sprintf(`{apiVersion: spanner.mercari.com/v1beta1, kind: SpannerAutoscaleSchedule, metadata: {name: s%d},
 spec: {targetResource: a, additionalProcessingUnits: %d, maxPUPolicy: %q, schedule: {cron: "CRON_TZ=%s %s", duration: %dh}}}`, i, units[i], policy, zone, text, hours))
		}
		base := plan.Values{Min: 1000, Max: 3000}
		compare(t, load(t, strings.Join(texts, "\n---\n")), Options{}, plan.Subject{Shape: plan.Bounds, Original: base}, func(at time.Time) plan.Values {
			want := base
			for i := range active {
				if active[i](at) {
					want.Min += units[i]
					want.Max += units[i] * int32(min(i, 1))
				}
			}
			want.Min = min(want.Min, want.Max)
			return want
		})
	}
}

func TestKubeGreenSleepsUntilTheNextWake(t *testing.T) {
	g := newGenerator()
	for range trials() {
		sleepAt, wakeAt, days, zone := g.hour(), g.hour(), g.weekdays(), g.zone()
		docs := load(t, fmt.Sprintf(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: a},
 spec: {weekdays: %q, sleepAt: "%02d:00", wakeUpAt: "%02d:30", timeZone: %s}}`, days, sleepAt, wakeAt, zone))
		sleeps, wakes := inZone(t, fmt.Sprintf("0 %d * * %s", sleepAt, days), zone), inZone(t, fmt.Sprintf("30 %d * * %s", wakeAt, days), zone)
		compare(t, docs, Options{}, fourReplicas, func(at time.Time) plan.Values {
			if latest(sleeps, at).After(latest(wakes, at)) {
				return count(0)
			}
			return count(4)
		})
	}
}
