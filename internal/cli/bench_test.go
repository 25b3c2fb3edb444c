package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	clocktesting "k8s.io/utils/clock/testing"
)

var benchZones = []string{"Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Sydney", "UTC"}

func benchDeployment(i int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: team-%[2]d
spec:
  replicas: 4
  selector:
    matchLabels:
      app: app-%[1]d
  template:
    metadata:
      labels:
        app: app-%[1]d
    spec:
      containers:
      - name: app
        image: example.invalid/app
---
`, i, i/20)
}

// schedules is n Deployments, each with a Schedule of three rules.
func schedules(n int) string {
	var b strings.Builder
	b.WriteString(tidetableYAML("Calendar", "name: holidays", "holidays: [US]"))
	for i := range n {
		b.WriteString(benchDeployment(i))
		fmt.Fprintf(&b, `apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: app-%[1]d
  namespace: team-%[2]d
spec:
  target: {kind: Deployment, name: app-%[1]d}
  timeZone: %[3]s
  lead: %[4]dm
  rules:
  - name: office-hours
    when:
      during: "Mon-Fri %02[5]d:%02[6]d-17:00"
      except:
      - calendar: holidays
    set: {min: 10}
  - name: night
    when:
      start: "%[6]d 22 * * *"
      end: "0 5 * * *"
    set: {replicas: 0}
  - name: month-end
    when:
      cron: "0 20 L * *"
      duration: 6h
    set: {min: 20}
---
`, i, i/20, benchZones[i%len(benchZones)], i%3*5, 6+i%4, i%60)
	}
	return b.String()
}

// otherToolsSchedules is n Deployments, each with a KEDA cron trigger or a CronFederatedHPA.
func otherToolsSchedules(n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(benchDeployment(i))
		metadata, zone := fmt.Sprintf("name: app-%d, namespace: team-%d", i, i/20), benchZones[i%len(benchZones)]
		if i%2 == 0 {
			b.WriteString(objectYAML("keda.sh/v1alpha1", "ScaledObject", metadata, fmt.Sprintf(`scaleTargetRef: {name: app-%d}, minReplicaCount: 1,
  triggers: [{type: cron, metadata: {timezone: %s, start: "%d 8 * * 1-5", end: "0 18 * * 1-5", desiredReplicas: "10"}}]`, i, zone, i%60)))
		} else {
			b.WriteString(objectYAML("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", metadata, fmt.Sprintf(`scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app-%d},
  rules: [{name: up, schedule: "%[3]d 8 * * *", timeZone: %[2]s, targetReplicas: 9}, {name: down, schedule: "0 20 * * *", timeZone: %[2]s, targetReplicas: 1}]`, i, zone, i%60)))
		}
	}
	return b.String()
}

func benchmark(b *testing.B, manifests string, args ...string) {
	file := filepath.Join(b.TempDir(), "estate.yaml")
	if err := os.WriteFile(file, []byte(manifests), 0o600); err != nil {
		b.Fatal(err)
	}
	streams := genericiooptions.IOStreams{Out: io.Discard, ErrOut: io.Discard}
	for b.Loop() {
		if code := Main(b.Context(), append([]string{"tidetable", "-f", file}, args...), streams, clocktesting.NewFakeClock(monday)); code != 0 {
			b.Fatal("exit", code)
		}
	}
}

func BenchmarkPlan1000SchedulesForAYear(b *testing.B) {
	for _, format := range []string{"json", "table", "html"} {
		b.Run(format, func(b *testing.B) { benchmark(b, schedules(1000), "plan", "--until", "365d", "-o", format) })
	}
}

func BenchmarkPlan100ClusterSchedulesOver2000Deployments(b *testing.B) {
	var manifests strings.Builder
	for i := range 2000 {
		manifests.WriteString(benchDeployment(i))
	}
	for i := range 100 {
		manifests.WriteString(tidetableYAML("ClusterSchedule", fmt.Sprint("name: s", i), fmt.Sprintf(`target: {kind: Deployment, selector: {}, namespaceSelector: {}},
  timeZone: %s, rules: [{name: peak, when: {during: "Mon-Fri %02d:%02d-20:00"}, set: {min: %d}}]`, benchZones[i%len(benchZones)], 6+i%12, i%60, 10+i)))
	}
	benchmark(b, manifests.String(), "plan")
}

func BenchmarkValidate10000Manifests(b *testing.B) { benchmark(b, schedules(5000), "validate") }

func BenchmarkImport10000Manifests(b *testing.B) { benchmark(b, otherToolsSchedules(5000), "import") }
