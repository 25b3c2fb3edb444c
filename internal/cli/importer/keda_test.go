package importer

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/plan"
)

func trigger(zone, start, end string, desired int) string {
	return fmt.Sprintf(`{type: cron, metadata: {timezone: %s, start: %q, end: %q, desiredReplicas: "%d"}}`, zone, start, end, desired)
}

func scaledObject(annotations, fields string, triggers ...string) string {
	return fmt.Sprintf(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a, annotations: {%s}},
 spec: {scaleTargetRef: {name: a}, triggers: [%s], %s}}`, annotations, strings.Join(triggers, ", "), fields)
}

const (
	queueTrigger = `{type: rabbitmq, metadata: {queueName: jobs}}`
	cpuTrigger   = `{type: cpu, metricType: Utilization, metadata: {value: "60"}}`
)

// steps lists a plan's lower bound at each change, as in "Mon 08:00=4".
func steps(p *plan.Plan, from time.Time, length time.Duration) string {
	var texts []string
	for at, last := from, int32(-1); at.Before(from.Add(length)); at = at.Add(time.Minute) {
		if now := p.At(at).Min; now != last {
			texts, last = append(texts, fmt.Sprintf("%s=%d", at.Format("Mon 15:04"), now)), now
		}
	}
	return strings.Join(texts, " ")
}

func TestKEDAGapsAndPauses(t *testing.T) {
	morning, noon := trigger(utc, "0 8 * * *", "59 11 * * *", 4), trigger(utc, "0 12 * * *", "0 18 * * *", 4)
	early := trigger(utc, "0 8 * * *", "30 11 * * *", 4)
	const (
		bridged = "Mon 00:00=0 Mon 08:00=4 Mon 18:00=0"
		stops   = "Mon 00:00=0 Mon 08:00=4 Mon 11:59=0 Mon 12:00=4 Mon 18:00=0"
		prefix  = "autoscaling.keda.sh/"
	)
	for _, c := range []struct{ name, text, want, warning string }{
		{"the default cooldown", scaledObject("", "", morning, noon), bridged, ""},
		{"no cooldown", scaledObject("", "cooldownPeriod: 0", morning, noon), stops, ""},
		{"a short cooldown", scaledObject("", "cooldownPeriod: 30", morning, noon), stops, "cooldownPeriod"},
		{"a long gap", scaledObject("", "", early, noon), "Mon 00:00=0 Mon 08:00=4 Mon 11:30=0 Mon 12:00=4 Mon 18:00=0", ""},
		{"a long cooldown", scaledObject("", "cooldownPeriod: 3600", early, noon), bridged, "cooldownPeriod"},
		{"idle", scaledObject("", "cooldownPeriod: 3600, idleReplicaCount: 0, minReplicaCount: 2", early, noon), bridged, "cooldownPeriod"},
		{"a minimum", scaledObject("", "minReplicaCount: 2, cooldownPeriod: 0", morning, noon), "Mon 00:00=2 Mon 08:00=4 Mon 18:00=2", ""},
		{"no stabilization", scaledObject("", "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}", morning, noon),
			bridged, "horizontalPodAutoscalerConfig"},
		{"no cooldown while another is active", scaledObject("", "cooldownPeriod: 3600", early, noon, trigger(utc, "0 8 * * *", "0 18 * * *", 2)),
			"Mon 00:00=0 Mon 08:00=4 Mon 11:30=2 Mon 12:00=4 Mon 18:00=0", "cooldownPeriod"},
		{"another count", scaledObject("", "", morning, trigger(utc, "0 12 * * *", "0 18 * * *", 2)), "Mon 00:00=0 Mon 08:00=4 Mon 12:00=2 Mon 18:00=0", ""},
		{"another zone", scaledObject("", "", morning, trigger("Asia/Kolkata", "30 17 * * *", "30 23 * * *", 4)), bridged, ""},
		{"midnight", scaledObject("", "", trigger(utc, "0 0 * * *", "59 23 * * *", 4)), "Mon 00:00=4", ""},
		{"the last midnight", scaledObject("", "", trigger(utc, "0 0 * * 0,1", "59 23 * * 0,1", 4)), "Mon 00:00=4 Mon 23:59=0", ""},
		{"beside a queue", scaledObject("", "", morning, noon, queueTrigger), bridged, ""},
		{"beside cpu", scaledObject("", "initialCooldownPeriod: 60", morning, noon, cpuTrigger), bridged, "initialCooldownPeriod"},
		{"empty modifiers", scaledObject("", "advanced: {scalingModifiers: {}}", morning, noon), bridged, ""},

		{"paused", scaledObject(prefix+`paused: "yes"`, "", noon), "Mon 00:00=3", "suspend: true"},
		{"not paused", scaledObject(prefix+`paused: "0", `+prefix+`paused-scale-in: "false"`, "", morning, noon), bridged, ""},
		{"paused at a count", scaledObject(prefix+`paused-replicas: "2", `+prefix+`paused: "false"`, "", noon), "Mon 00:00=2", "paused-replicas"},
		{"paused at zero", scaledObject(prefix+`paused-replicas: "0"`, "minReplicaCount: 1", noon), "Mon 00:00=0", "paused-replicas"},
		{"paused at no count", scaledObject(prefix+`paused-replicas: "false"`, "", noon), "Mon 00:00=3", "suspend: true"},
		{"paused beneath a downscaler", scaledObject(prefix+`paused-replicas: "0", downscaler/original-replicas: "2"`, "", noon), "Mon 00:00=2", "paused-replicas"},
		{"paused by a downscaler", scaledObject(prefix+`paused-replicas: "0", downscaler/original-replicas: "-1"`, "", morning, noon), bridged, "original-replicas"},
		{"paused beside a queue", scaledObject(prefix+`paused: "true"`, "", morning, noon, queueTrigger), bridged, "stays paused"},
		{"no scale-in", scaledObject(prefix+`paused-scale-in: "true"`, "", noon), "Mon 00:00=3", "paused-scale-in"},
		{"no scale-out", scaledObject(prefix+`paused-scale-out: "true"`, "", noon, queueTrigger), "Mon 00:00=0", "paused-scale-out"},
		{"forced", scaledObject(prefix+`force-activation: "true"`, "", noon), "Mon 00:00=1 Mon 12:00=4 Mon 18:00=1", "force-activation"},
		{"forced beside cpu", scaledObject(prefix+`force-activation: "true"`, "", noon, cpuTrigger), "Mon 00:00=1 Mon 12:00=4 Mon 18:00=1", "force-activation"},
	} {
		t.Run(c.name, func(t *testing.T) {
			subject := plan.Subject{Shape: plan.Count, Original: count(3)}
			if strings.Contains(c.text, queueTrigger) || strings.Contains(c.text, cpuTrigger) {
				subject = plan.Subject{Shape: plan.Bounds, Original: plan.Values{Max: 100}}
			}
			result := Convert(load(t, c.text), Options{})
			if got := steps(plan.New(subject, checkOutput(t, result)), sampleMonday, day); got != c.want {
				t.Errorf("got  %s\nwant %s\n%s", got, c.want, written(t, result.Output))
			}
			checkWarning(t, result, c.warning)
		})
	}
}

// The model runs KEDA and its HPA minute by minute. The import may end a window on time, but must keep what they kept through a gap.
func TestKEDAScalesDownInNoGapThatItBridged(t *testing.T) {
	const minutes, stabilization = 3 * minutesADay, 5
	from := time.Date(2027, time.March, 26, 0, 0, 0, 0, time.UTC)
	g := newGenerator()
	for range 3 * trials() {
		cooldown, lowest, idle := []int{0, 1, 5, 20, 90}[g.IntN(5)], g.IntN(3), g.IntN(2) == 0
		fields, base := fmt.Sprintf("cooldownPeriod: %d, minReplicaCount: %d", 60*cooldown, lowest), lowest
		if idle && lowest > 0 {
			fields, base = fields+", idleReplicaCount: 0", 0
		}
		var triggers []string
		desired := make([]int, minutes)
		for range 1 + g.IntN(4) {
			zone, days, n := g.pick(utc, utc, utc, "Europe/London"), g.weekdays(), 3+g.IntN(4)
			start, end := fmt.Sprintf("0 %d * * %s", 4*(1+g.IntN(3)), days), fmt.Sprintf("%s %d * * %s", g.pick("59", "56", "45"), 4*(1+g.IntN(3))+3, days)
			if g.IntN(4) == 0 {
				start, end = "0 * * * *", g.pick("58", "50")+" * * * *"
			}
			triggers = append(triggers, trigger(zone, start, end, n))
			markActive(desired, from, inZone(t, start, zone), inZone(t, end, zone), n)
		}
		text := scaledObject("", fields, triggers...)
		result := Convert(load(t, text), Options{})
		p := plan.New(fourReplicas, checkOutput(t, result))
		for m := 100; m < minutes-100; m++ {
			since, until := 0, 0 // minutes from the last active one, and to the next
			for ; desired[m-since] == 0 && since < 100; since++ {
			}
			for ; desired[m+until] == 0 && until < 100; until++ {
			}
			most, least, gap := max(lowest, 1), base, since+until-1
			for _, n := range desired[m-max(stabilization, lo.Ternary(base == 0, cooldown, 0)) : m+1] {
				most = max(most, n)
			}
			switch {
			case since == 0:
				least = desired[m]
			case base == 0 && since > cooldown:
				most = 0
			case gap <= lo.Ternary(base == 0, cooldown, stabilization):
				least = desired[m-since]
			}
			if at := from.Add(time.Duration(m) * time.Minute); int(p.At(at).Min) < least || int(p.At(at).Min) > most {
				t.Fatalf("%s\nas\n%s\nat %s: got %d, want %d to %d", text, written(t, result.Output), at, p.At(at).Min, least, most)
			}
		}
	}
}

// markActive raises each minute to n in which a cron trigger is active.
func markActive(desired []int, from time.Time, starts, ends cron.Schedule, n int) {
	var start, end time.Time
	for m := range desired {
		if at := from.Add(time.Duration(m) * time.Minute); !at.Before(start) || !at.Before(end) {
			start, end = starts.Next(at), ends.Next(at)
		}
		if !end.After(start) {
			desired[m] = max(desired[m], n)
		}
	}
}
