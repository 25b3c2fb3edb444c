package importer

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
)

// convert returns the target and the last settings of each Schedule, and the findings.
func convert(t *testing.T, docs []*manifest.Document, flags ...string) (schedules []string, findings string) {
	t.Helper()
	o, err := parseFlags(flags...)
	if err != nil {
		t.Fatal(err)
	}
	result := Convert(docs, o)
	checkOutput(t, result)
	for _, doc := range result.Output {
		schedules = append(schedules, gjson.GetBytes(doc.JSON, "spec.target").Raw+" "+gjson.GetBytes(doc.JSON, "spec.rules.@reverse.0.set").Raw)
	}
	return schedules, fmt.Sprint(result.Findings)
}

func TestEveryKindOfTheDownscalers(t *testing.T) {
	const asleep, suspended = `{"replicas":0}`, `{"suspendJobs":true}`
	always := map[string]string{keyDowntime: "always"}
	for _, c := range []struct {
		resource, apiVersion, kind, set string
		python                          bool
	}{
		{"deployments", "apps/v1", "Deployment", asleep, true},
		{"statefulsets", "apps/v1", "StatefulSet", asleep, true},
		{"daemonsets", "apps/v1", "DaemonSet", asleep, true},
		{"cronjobs", "batch/v1", "CronJob", suspended, true},
		{"jobs", "batch/v1", "Job", suspended, true},
		{"horizontalpodautoscalers", "autoscaling/v2", "HorizontalPodAutoscaler", `{"min":1}`, true},
		{"poddisruptionbudgets", "policy/v1", "PodDisruptionBudget", asleep, true},
		{"scaledobjects", "keda.sh/v1alpha1", "ScaledObject", asleep, true},
		{"rollouts", "argoproj.io/v1alpha1", "Rollout", asleep, true},
		{"stacks", "zalando.org/v1", "Stack", asleep, true},
		{"autoscalingrunnersets", "actions.github.com/v1alpha1", "AutoscalingRunnerSet", `{"min":0}`, true},
		{"prometheuses", "monitoring.coreos.com/v1", "Prometheus", asleep, false},
		{"postgresqls", "acid.zalan.do/v1", "postgresql", asleep, false},
		{"kafkabridges", "kafka.strimzi.io/v1", "KafkaBridge", asleep, false},
		{"kafkaconnects", "kafka.strimzi.io/v1", "KafkaConnect", asleep, false},
		{"kafkamirrormaker2s", "kafka.strimzi.io/v1", "KafkaMirrorMaker2", asleep, false},
		{"services", "v1", "Service", asleep, false},
		{"awsnlbservices,awselbservices", "v1", "Service", asleep, false},
		{"ingresses", "networking.k8s.io/v1", "Ingress", asleep, false},
		{"gateways", "gateway.networking.k8s.io/v1", "Gateway", asleep, false},
	} {
		for target, doc := range map[string]*manifest.Document{
			`"name":"a"`:    annotatedObject(c.apiVersion, c.kind, "a", always),
			`"selector":{}`: annotatedObject("v1", "Namespace", "dev", always),
		} {
			docs, included := []*manifest.Document{doc}, "--downscaler-kinds="+c.resource
			want := []string{fmt.Sprintf(`{"kind":%q,%s} %s`, c.kind, target, c.set)}
			got, findings := convert(t, docs, included, "--downscaler=go")
			if !slices.Equal(got, want) || strings.Contains(findings, "targets."+c.kind+": true") == slices.Contains(defaultKinds, c.kind) {
				t.Errorf("%s: got %s, want %s; %s", c.resource, got, want, findings)
			}
			got, findings = convert(t, docs, included, "--downscaler=python")
			if slices.Equal(got, want) != c.python || strings.Contains(findings, "handles no "+c.kind) == c.python {
				t.Errorf("%s with py-kube-downscaler: got %s; %s", c.resource, got, findings)
			}
		}
	}
}

func TestCountForAKindThatTakesNone(t *testing.T) {
	settings := map[string]string{keyDowntime: "always", keyPythonReplicas: "1", keyGoReplicas: "1"}
	docs := []*manifest.Document{annotatedObject("apps/v1", "DaemonSet", "a", settings)}
	asleep := []string{`{"kind":"DaemonSet","name":"a"} {"replicas":0}`}
	for _, c := range []struct {
		flag, warning string
		want          []string
	}{
		{"--downscaler=go", "takes no count", asleep},
		{"--downscaler=python", "leaves every DaemonSet awake", nil},
		{"--downscaler-kinds=daemonsets", "pass --downscaler python", asleep},
	} {
		if got, findings := convert(t, docs, c.flag); !slices.Equal(got, c.want) || !strings.Contains(findings, c.warning) {
			t.Errorf("%s: got %s; %s", c.flag, got, findings)
		}
	}
}

func TestSleepInfoWithMoreKindsThanAScheduleTakes(t *testing.T) {
	var patches []sleepPatch
	for _, kind := range kinds.Builtin {
		if count := kind.Spec.Count; count != nil && !kind.ClusterScoped && !kind.NeedsAPIVersion {
			p := sleepPatch{Patch: "- {op: add, value: 0, path: /" + strings.ReplaceAll(count.Field, ".", "/") + "}"}
			p.Target.Group, p.Target.Kind = kind.Group, kind.Kind
			patches = append(patches, p)
		}
	}
	got, _ := convert(t, load(t, `{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: a},
  spec: {weekdays: "*", sleepAt: "20:00", wakeUpAt: "08:00", patches: `+string(mustJSON(patches))+`}}`))
	if listed := lo.SumBy(got, func(s string) int { return int(gjson.Get(s, "kinds.#").Int()) }); len(got) != 2 || listed != len(patches) {
		t.Errorf("%d kinds became %s", len(patches), got)
	}
}

func TestScaleThatWritesAnotherField(t *testing.T) {
	for _, tool := range []string{
		`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a}, spec: {scaleTargetRef: %s,
  triggers: [{type: cron, metadata: {timezone: UTC, start: "0 8 * * *", end: "0 18 * * *", desiredReplicas: "3"}}]}}`,
		`{apiVersion: autoscaling.karmada.io/v1alpha1, kind: CronFederatedHPA, metadata: {name: a}, spec: {scaleTargetRef: %s,
  rules: [{name: up, schedule: "0 8 * * *", targetReplicas: 3}]}}`,
		`{apiVersion: autoscaling.alibabacloud.com/v1beta1, kind: CronHorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: %s,
  jobs: [{name: up, schedule: "0 0 8 * * *", targetSize: 3}]}}`,
	} {
		for _, c := range []struct{ apiVersion, kind, target, warning string }{
			{"monitoring.coreos.com/v1", "Prometheus", `{"kind"`, "writes them to spec.replicas"},
			{"postgresql.cnpg.io/v1", "Cluster", `{"apiVersion":"postgresql.cnpg.io/v1"`, "only puts it to sleep at 0"},
			{"kibana.k8s.elastic.co/v1", "Kibana", `{"kind"`, ""},
			{"argoproj.io/v1alpha1", "Rollout", `{"kind"`, ""},
			{"apps.kruise.io/v1beta1", "StatefulSet", `{"apiVersion":"apps.kruise.io/v1beta1"`, ""},
			{"example.com/v1", "Prometheus", `{"apiVersion":"example.com/v1"`, ""},
		} {
			text := fmt.Sprintf(tool, mustJSON(targetRef{c.apiVersion, c.kind, "a"}))
			got, findings := convert(t, load(t, text), "--controller-zone=UTC")
			if len(got) != 1 || !strings.HasPrefix(got[0], c.target) || !strings.Contains(findings, c.warning) || strings.Contains(findings, "/scale") != (c.warning != "") {
				t.Errorf("%s\ngave %s; %s", text, got, findings)
			}
		}
	}
}

func TestDefaultKindsAreTheCharts(t *testing.T) {
	var values struct{ Targets map[string]bool }
	if err := yaml.Unmarshal(lo.Must(os.ReadFile("../../../charts/tidetable/values.yaml")), &values); err != nil {
		t.Fatal(err)
	}
	if on := lo.Keys(lo.PickByValues(values.Targets, []bool{true})); !lo.ElementsMatch(on, defaultKinds) {
		t.Errorf("the chart turns on %s", on)
	}
}

func TestOnlyIncludedKindsMustBeReadable(t *testing.T) {
	o, _ := parseFlags("--downscaler-kinds=awsnlbservices")
	for name, want := range map[string]bool{"Service": true, "StatefulSet": true, "NodePool": true, "Gateway": false} {
		if got := o.Needs(kinds.Builtin.Named(name).GroupVersionKind); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
