package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/plan"
)

func TestDownscalerExclusionsOfAWorkloadAndItsNamespace(t *testing.T) {
	excludes, untils := []string{"", "true", "false"}, []string{"", "2025-06-01T00:00:00Z", "2027-03-26T00:00:00Z", "2027-03-29T12:00:00Z"}
	for _, c := range lo.CrossJoin5([]Dialect{Python, Go}, excludes, excludes, untils, untils) {
		dialect, own, inherited, ownUntil, inheritedUntil := c.Unpack()
		given := func(settings map[string]string) map[string]string { return lo.OmitByValues(settings, []string{""}) }
		docs := append(annotatedDeployment(given(map[string]string{keyExclude: own, keyExcludeUntil: ownUntil})),
			annotatedObject("v1", "Namespace", "default", given(map[string]string{keyUptime: "never", keyExclude: inherited, keyExcludeUntil: inheritedUntil})))
		compare(t, docs, Options{Downscaler: dialect}, fourReplicas, func(at time.Time) plan.Values {
			excluded := own == "true" || inherited == "true" && (own == "" || dialect == Python)
			return count(lo.Ternary(excluded || at.Format(time.RFC3339) < max(ownUntil, inheritedUntil), 4, 0))
		})
	}
}

func TestGoDownscalerWakesWhatIsExcludedOnlyIfTold(t *testing.T) {
	for wakes, want := range map[string]string{"true": "", "false": "left a sleeping workload asleep"} {
		docs := annotatedDeployment(map[string]string{keyUptime: "never", keyExclude: "Sat-Sun 00:00-24:00 UTC", keyUpscaleExcluded: wakes})
		checkWarning(t, Convert(docs, Options{Downscaler: Go}), want)
	}
}

func TestEachSleepInfoHasItsOwnExclusions(t *testing.T) {
	g, names := newGenerator(), []string{"web", "api", "db"}
	for range trials() {
		var texts []string
		tiers, asleep := map[string]string{}, map[string][]func(time.Time) bool{}
		for _, name := range names {
			tiers[name] = g.pick("front", "back")
			texts = append(texts, fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: {tier: %s}}}", name, tiers[name]))
		}
		for i := range 2 + g.IntN(3) {
			sleepAt, wakeAt, days, zone, spared := g.hour(), g.hour(), g.weekdays(), g.zone(), g.pick("front", "back", "none", "none")
			sleeps, wakes := inZone(t, fmt.Sprintf("0 %d * * %s", sleepAt, days), zone), inZone(t, fmt.Sprintf("30 %d * * %s", wakeAt, days), zone)
			filters := "{matchLabels: {tier: " + spared + "}}"
			for _, name := range names {
				if g.IntN(3) == 0 {
					filters += ", {apiVersion: apps/v1, kind: Deployment, name: " + name + "}"
				} else if tiers[name] != spared {
					asleep[name] = append(asleep[name], func(at time.Time) bool { return latest(sleeps, at).After(latest(wakes, at)) })
				}
			}
			texts = append(texts, fmt.Sprintf(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: s%d},
 spec: {weekdays: %q, sleepAt: "%02d:00", wakeUpAt: "%02d:30", timeZone: %s, excludeRef: [%s]}}`, i, days, sleepAt, wakeAt, zone, filters))
		}
		docs := load(t, strings.Join(texts, "\n---\n"))
		all := Convert(docs, Options{})
		for _, name := range names {
			result := all
			result.Output = lo.Filter(all.Output, func(doc *manifest.Document, _ int) bool {
				var s v1alpha1.Schedule
				doc.Decode(&s)
				return s.Spec.Target.Name == name || lo.Must(metav1.LabelSelectorAsSelector(s.Spec.Target.Selector)).Matches(labels.Set{"tier": tiers[name]})
			})
			compareResult(t, docs, result, fourReplicas, func(at time.Time) plan.Values {
				return count(lo.Ternary(slices.ContainsFunc(asleep[name], func(sleeps func(time.Time) bool) bool { return sleeps(at) }), 0, 4))
			})
		}
	}
}
