package preview

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

var monday = time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)

func onlyTarget(t *testing.T, manifests string) *timeline.Target {
	t.Helper()
	p, _, err := Files([]string{"-"}, strings.NewReader(manifests), Options{Now: monday, Namespace: "default"}, importer.Options{})
	if err != nil || manifest.Refused(p.Findings) || len(p.Targets) != 1 {
		t.Fatalf("%v %v\n%s", err, p.Findings, manifests)
	}
	return p.Targets[0]
}

// What is shown as certain for a missing target must hold whatever its original turns out to be.
func TestCertainValuesHoldForEveryOriginal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	set := func() string {
		n := random.IntN(12)
		return []string{
			fmt.Sprint("min: ", n), fmt.Sprint("max: ", n), fmt.Sprint("replicas: ", n), fmt.Sprint("add: ", n+1),
			fmt.Sprintf("min: %d, max: %d", n, n+3), "original: true",
		}[random.IntN(6)]
	}
	certain, trials := 0, 300
	if testing.Short() {
		trials = 60
	}
	for range trials {
		var rules []string
		for i := range 1 + random.IntN(4) {
			start := random.IntN(24)
			rules = append(rules, fmt.Sprintf(`{name: r%d, priority: %d, when: {during: "%d:00-%d:30"}, set: {%s}}`, i, random.IntN(2), start, (start+random.IntN(12))%24, set()))
		}
		least := 1 + random.IntN(15)
		kind, object := "Deployment", fmt.Sprintf("apiVersion: apps/v1\nspec: {replicas: %d}", least-1)
		if random.IntN(2) == 0 {
			kind = "HorizontalPodAutoscaler"
			object = fmt.Sprintf("apiVersion: autoscaling/v2\nspec: {scaleTargetRef: {name: w}, minReplicas: %d, maxReplicas: %d}", least, least+random.IntN(9))
		}
		schedule := fmt.Sprintf("apiVersion: tidetable.dev/v1alpha1\nkind: Schedule\nmetadata: {name: s}\n"+
			"spec: {target: {kind: %s, name: web}, lead: %dm, linger: %dm, ramp: %t, rules: [%s]}\n",
			kind, 20*random.IntN(3), 20*random.IntN(3), random.IntN(2) == 0, strings.Join(rules, ", "))
		present := onlyTarget(t, schedule+"---\nkind: "+kind+"\nmetadata: {name: web}\n"+object)
		line := onlyTarget(t, schedule).Timeline(monday, monday.AddDate(0, 0, 1))
		for step, end := range line.Spans() {
			s := line.States[step.State]
			for _, actual := range present.Plan.Steps(step.At, end) {
				if s.Least.Min == s.Most.Min {
					certain++
				}
				if s.Least.Min == s.Most.Min && actual.Min != s.Least.Min || s.Least.Max == s.Most.Max && actual.Max != s.Least.Max {
					t.Fatalf("at %s: %v is not between %v and %v\n%s%s", actual.At, actual.Values, s.Least, s.Most, schedule, object)
				}
			}
		}
	}
	if certain < trials/3 {
		t.Errorf("only %d values were certain", certain)
	}
}
