package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/window"
)

func annotatedObject(apiVersion, kind, name string, settings map[string]string) *manifest.Document {
	annotations := map[string]string{}
	for key, value := range settings {
		annotations[downscalerPrefix+key] = value
	}
	return manifest.FromJSON("test", fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":%q,"annotations":%s},"spec":{"replicas":4}}`,
		apiVersion, kind, name, mustJSON(annotations)))
}

func annotatedDeployment(settings map[string]string) []*manifest.Document {
	return []*manifest.Document{annotatedObject("apps/v1", "Deployment", "web", settings)}
}

// modelScope is a random set of annotations, with whether each matches an instant.
type modelScope struct {
	texts   map[string]string
	matches map[string]func(time.Time) bool
}

func (g generator) scope(dialect Dialect, zone string, keys ...string) modelScope {
	s := modelScope{map[string]string{}, map[string]func(time.Time) bool{}}
	location, _ := window.Zone(zone)
	for _, key := range keys {
		var texts []string
		var spans []func(time.Time) bool
		for range 1 + g.IntN(2) {
			first, last, from, to := g.IntN(7), g.IntN(7), g.hour(), g.hour()
			if to == 0 {
				to = 24
			}
			if strings.HasSuffix(key, "period") && from >= to {
				from, to = 8, 9+g.IntN(10)
			}
			texts = append(texts, fmt.Sprintf("%s-%s %02d:00-%02d:00 %s", dayNames[first], dayNames[last], from, to, zone))
			spans = append(spans, func(at time.Time) bool {
				at = at.In(location)
				onDay, hour := (weekday(at)-first+7)%7 <= (last-first+7)%7, at.Hour()
				if from > to && dialect == Go {
					return onDay && (hour >= from || hour < to)
				}
				return onDay && from <= hour && hour < to
			})
		}
		s.texts[key] = strings.Join(texts, ",")
		s.matches[key] = func(at time.Time) bool {
			return slices.ContainsFunc(spans, func(matches func(time.Time) bool) bool { return matches(at) })
		}
	}
	return s
}

func TestDownscalerInheritsAndOrdersItsSettings(t *testing.T) {
	g := newGenerator()
	for range 2 * trials() {
		dialect, zone := Dialect(g.pick("python", "go")), g.zone()
		keys := func() []string {
			return strings.Fields(g.pick("", keyUptime, keyDowntime) + " " + g.pick("", "", keyForceUp, keyForceDown))
		}
		namespace, workload := g.scope(dialect, zone, keys()...), g.scope(dialect, g.zone(), keys()...)
		var excludedUntil time.Time
		if g.IntN(4) == 0 {
			excludedUntil = time.Date(2027, time.March, 26, g.hour(), 0, 0, 0, time.UTC)
			workload.texts[keyExcludeUntil] = excludedUntil.Format(time.RFC3339)
		}
		low := g.IntN(6)
		workload.texts[keyPythonReplicas], workload.texts[keyGoReplicas] = fmt.Sprint(low), fmt.Sprint(low)
		holds := func(key, sibling string, otherwise bool, at time.Time) bool {
			for _, s := range []modelScope{workload, namespace} {
				if s.matches[key] != nil {
					return s.matches[key](at)
				} else if dialect == Go && s.matches[sibling] != nil {
					break
				}
			}
			return otherwise
		}
		docs := append(annotatedDeployment(workload.texts), annotatedObject("v1", "Namespace", "default", namespace.texts))
		compare(t, docs, Options{Downscaler: dialect}, fourReplicas, func(at time.Time) plan.Values {
			if at.Before(excludedUntil) || holds(keyForceUp, keyForceDown, false, at) {
				return count(4)
			}
			if holds(keyForceDown, keyForceUp, false, at) || !holds(keyUptime, keyDowntime, true, at) || holds(keyDowntime, keyUptime, false, at) {
				return count(min(low, 4))
			}
			return count(4)
		})
	}
}

func TestDownscalerPeriodsHoldUntilTheOtherComes(t *testing.T) {
	g := newGenerator()
	for range trials() {
		s := g.scope(Python, g.zone(), keyDownPeriod, keyUpPeriod)
		asleep, seen := false, time.Date(2027, time.March, 15, 0, 0, 0, 0, time.UTC)
		compare(t, annotatedDeployment(s.texts), Options{}, fourReplicas, func(at time.Time) plan.Values {
			for ; !seen.After(at); seen = seen.Add(30 * time.Minute) {
				if down := s.matches[keyDownPeriod](seen); down != s.matches[keyUpPeriod](seen) {
					asleep = down
				}
			}
			if asleep {
				return count(0)
			}
			return count(4)
		})
	}
}

func TestSleepingWorkloadOutranksItsHPA(t *testing.T) {
	settings := map[string]string{keyDowntime: "always"}
	docs := append(annotatedDeployment(settings), annotatedObject("autoscaling/v2", "HorizontalPodAutoscaler", "web", settings))
	compare(t, docs, Options{}, plan.Subject{Shape: plan.Bounds, Original: plan.Values{Min: 3, Max: 9}}, func(time.Time) plan.Values { return count(0) })
}

func TestNamespaceIsNotImportedOverARefusedWorkload(t *testing.T) {
	docs := append(annotatedDeployment(map[string]string{keyUptime: "soon"}),
		annotatedObject("v1", "Namespace", "default", map[string]string{keyUptime: "never"}))
	if result := Convert(docs, Options{}); len(result.Output) > 0 || !slices.Equal(result.Documents, docs) {
		t.Errorf("the workload would sleep under\n%s", written(t, result.Output))
	}
}
