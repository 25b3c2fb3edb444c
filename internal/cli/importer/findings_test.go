package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// checkWarning wants no refusal, and a warning with the text, or none if that is empty.
func checkWarning(t *testing.T, result Result, want string) {
	t.Helper()
	if got := fmt.Sprint(result.Findings); manifest.Refused(result.Findings) || !strings.Contains(got, want) || want == "" && len(result.Findings) > 0 {
		t.Errorf("got %s, want a warning with %q", got, want)
	}
}

func manifestOf(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a, %s}, %s}\n", apiVersion, kind, metadata, rest)
}

func sleepInfoWith(fields string) string {
	return manifestOf("kube-green.com/v1alpha1", "SleepInfo", "", "spec: {"+fields+"}")
}

func cronHPAWith(fields string) string {
	return manifestOf("autoscaling.alibabacloud.com/v1beta1", "CronHorizontalPodAutoscaler", "", "spec: {scaleTargetRef: {kind: Deployment, name: a}, "+fields+"}")
}

func karmadaWith(rule string) string {
	return manifestOf("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", "", "spec: {scaleTargetRef: {kind: Deployment, name: a}, rules: [{"+rule+"}]}")
}

func nodePoolWith(budget string) string {
	return manifestOf("karpenter.sh/v1", "NodePool", "", `spec: {weight: 1, disruption: {budgets: [{nodes: "9"}, {`+budget+"}]}}")
}

func mercariWith(fields, config string) string {
	return manifestOf("spanner.mercari.com/v1beta1", "SpannerAutoscaler", "",
		"spec: {targetInstance: {projectId: p, instanceId: db}, scaleConfig: {processingUnits: {min: 1000, max: 3000}, "+config+"}, "+fields+"}")
}

const (
	nights          = `weekdays: "*", sleepAt: "20:00", wakeUpAt: "08:00", `
	ownedByOperator = "ownerReferences: [{apiVersion: example.com/v1, kind: Collector, name: main, uid: u, controller: true}]"
)

func TestNoSettingIsDroppedInSilence(t *testing.T) {
	daily := trigger(utc, "0 8 * * *", "0 18 * * *", 3)
	deployment := func(settings string) string {
		return manifestOf("apps/v1", "Deployment", "annotations: {"+settings+"}", "")
	}
	const weekend = `downscaler/downtime: "Sat-Sun 00:00-24:00 UTC", `
	for _, c := range []struct{ text, want string }{
		{scaledObject(`autoscaling.keda.sh/pause: "true"`, "", daily), "did you mean autoscaling.keda.sh/paused?"},
		{scaledObject(`new.keda.sh/limit: "1"`, "", daily), "[new.keda.sh/limit]: not imported"},
		{scaledObject(`validations.keda.sh/hpa-ownership: "false", notkeda.sh/a: b`, "", daily), ""},
		{scaledObject("", "advanced: {burst: 2}", daily), "spec.advanced.burst: not imported"},
		{strings.Replace(scaledObject("", "", daily), "name: a,", "name: a, "+ownedByOperator+",", 1), "will bring it back"},
		{karmadaWith(`name: up, schedule: "0 8 * * *", targetReplicas: 2, jitter: 5`), "spec.rules[0].jitter: not imported"},
		{cronHPAWith(`jobs: [{name: up, schedule: "0 0 8 * * *", targetSize: 2, maxSize: 5}]`), "spec.jobs[0].maxSize: not imported"},
		{nodePoolWith(`nodes: "0", schedule: "0 9 * * *", duration: 1h, timeZone: Europe/Rome`), "budgets[1].timeZone: not imported"},
		{nodePoolWith(`nodes: "0", schedule: "0 9 * * *", duration: 1h`), ""},
		{mercariWith("", "nodes: {min: 2, max: 5}"), "processingUnits: not imported"},
		{mercariWith("authentication: {iamKeySecret: {name: a, key: b}, impersonateConfig: {targetServiceAccount: a@p.iam.gserviceaccount.com}}", ""),
			"impersonateConfig: not imported"},
		{sleepInfoWith(nights + "excludeRef: [{kind: Deployment, name: api}]"), "excludeRef[0].apiVersion"},
		{sleepInfoWith(nights + "excludeRef: [{apiVersion: apps/v1, kind: Deployment}]"), "excludeRef[0].kind"},
		{sleepInfoWith(`weekdays: "6-0", sleepAt: "20:00", wakeUpAt: "08:00"`), "spec.weekdays"},
		{sleepInfoWith(nights+"includeRef: [{apiVersion: apps/v1, kind: Deployment, name: a}]") + "---\n" + manifestOf("apps/v1", "Deployment", ownedByOperator, ""),
			"a controller owns it"},
		{sleepInfoWith(nights+"excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: a}]") + "---\n" +
			`{apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {` + weekend + `}}}`, "awake under Namespace/default too"},
		{deployment(weekend + "downscaler/warm-up: 5m"), "[downscaler/warm-up]: not imported"},
		{deployment(weekend + `downscaler/scale-children: "true"`), "[downscaler/scale-children]: not imported"},
		{deployment(weekend + `downscaler/upscale-excluded: "true"`), ""},
		{deployment(weekend + `downscaler/force-uptime: "Sat-Sat 10:00-12:00 UTC"`), "reads this from a Namespace"},
		{deployment(weekend + `downscaler/exclude-until: "2027-03-01T00:00:00+01:00"`), "would exclude nothing"},
		{manifestOf("apps/v1", "Deployment", "namespace: kube-system, "+uptime, ""), "skip kube-system"},
		{manifestOf("apps.openshift.io/v1", "DeploymentConfig", uptime, ""), "neither downscaler handles"},
		{manifestOf("v1", "Pod", `annotations: {downscaler/force-uptime: "true"}`, ""), "keeps every workload up"},
	} {
		checkWarning(t, Convert(load(t, c.text), Options{ControllerZone: utc}), c.want)
	}
}

func TestSchedulesWithinOtherObjectsAreMentioned(t *testing.T) {
	daily := trigger(utc, "0 8 * * *", "0 18 * * *", 3)
	release := func(spec string) string {
		return manifestOf("helm.toolkit.fluxcd.io/v2beta1", "HelmRelease", "", "spec: {"+spec+"}")
	}
	application := func(helm string) string {
		return manifestOf("argoproj.io/v1alpha1", "Application", "", "spec: {sources: [{helm: {"+helm+"}}]}")
	}
	patch := func(text string) string {
		return manifestOf("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "", fmt.Sprintf("spec: {patches: [{patch: %q}]}", text))
	}
	for _, c := range []struct{ text, want string }{
		{manifestOf("keda.sh/v1alpha1", "ScaledJob", "", "spec: {triggers: ["+queueTrigger+", "+daily+"]}"), "spec.triggers[1].metadata: not imported: a ScaledJob"},
		{manifestOf("keda.k8s.io/v1alpha1", "ScaledObject", "", "spec: {triggers: ["+daily+"]}"), "cron trigger"},
		{release("values: {" + uptime + "}"), "spec.values.annotations: not imported"},
		{release("values: {keda: {triggers: [" + daily + "]}}"), "cron trigger"},
		{release(`values: {scaling: [{type: cron, start: "0 8 * * *", replicas: 2}]}`), "cron trigger"},
		{release("values: {extraObjects: [" + sleepInfoWith(nights) + "]}"), "SleepInfo"},
		{release("values: {extraObjects: [" + karmadaWith(`schedule: "@daily", targetReplicas: 1`) + "]}"), "CronFederatedHPA"},
		{release("values: {extraObjects: [" + cronHPAWith(`jobs: [{schedule: "@daily", targetSize: 1}]`) + "]}"), "CronHPA"},
		{release(`values: {pool: {budgets: [{nodes: "0", schedule: "@daily", duration: 1h}]}}`), "Karpenter"},
		{release(`chart: {spec: {chart: py-kube-downscaler}}, values: {extraConfig: "DEFAULT_UPTIME: never"}`), "--downscaler-default"},
		{application(fmt.Sprintf("values: %q", "triggers: ["+daily+"]")), "spec.sources[0].helm.values: not imported"},
		{application("parameters: [{name: annotations.downscaler/uptime, value: never}]"), "parameters[0].name"},
		{application(`parameters: [{name: "keda.triggers[0].metadata.start", value: "0 8 * * *"}]`), "cron trigger"},
		{manifestOf("argoproj.io/v1alpha1", "ApplicationSet", "", "spec: {template: {spec: {syncPolicy: {managedNamespaceMetadata: {"+uptime+"}}}}}"), "ApplicationSet"},
		{patch("- {op: add, path: /metadata/annotations/downscaler~1exclude, value: 'true'}"), "spec.patches[0].patch"},
		{manifestOf("v1", "ConfigMap", "", fmt.Sprintf("data: {values.yaml: %q}", uptime)), "ConfigMap"},
		{manifestOf("apps/v1", "Deployment", "", "spec: {template: {metadata: {"+uptime+"}}}"), "move it there"},
		{manifestOf("batch/v1", "Job", "", `spec: {template: {metadata: {annotations: {downscaler/force-uptime: "true"}}}}`), "keeps every workload up"},

		{manifestOf("keda.sh/v1alpha1", "ScaledJob", "", "spec: {triggers: ["+queueTrigger+"]}"), ""},
		{release(`values: {controller: {type: cronjob, start: now}, args: [--exclude-namespaces=a]}`), ""},
		{manifestOf("apps/v1", "ReplicaSet", uptime+", "+ownedByOperator, "spec: {template: {metadata: {"+uptime+"}}}"), ""},
		{manifestOf("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {properties: {sleepAt: {}}}"), ""},
		{manifestOf("argoproj.io/v1alpha1", "Application", "", "status: {history: [{"+uptime+"}]}"), ""},
	} {
		checkWarning(t, Convert(load(t, c.text), Options{}), c.want)
	}
}

func TestRefusalNamesTheFieldAtFault(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{sleepInfoWith(`weekdays: "1-9", sleepAt: "20:00", wakeUpAt: "08:00"`), "spec.weekdays"},
		{sleepInfoWith(`weekdays: "1, 2", sleepAt: "20:00", wakeUpAt: "08:00"`), "spec.weekdays"},
		{sleepInfoWith(`sleepAt: "20:00", wakeUpAt: "08:00"`), "spec.weekdays"},
		{sleepInfoWith(`weekdays: "*", sleepAt: "24:00", wakeUpAt: "08:00"`), "spec.sleepAt"},
		{sleepInfoWith(`weekdays: "*", wakeUpAt: "08:00"`), "spec.sleepAt"},
		{sleepInfoWith(`weekdays: "*", sleepAt: "20:00", wakeUpAt: "8:00 am"`), "spec.wakeUpAt"},
		{sleepInfoWith(`weekdays: "*", sleepAt: "20:00", wakeUpAt: "08:60"`), "spec.wakeUpAt"},
		{sleepInfoWith(`weekdays: "*", sleepAt: "20:00", wakeUpAt: "20:00"`), "spec.wakeUpAt"},
		{sleepInfoWith(nights + "timeZone: Rome"), "spec.timeZone"},
		{sleepInfoWith(nights + `excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: "api-*"}]`), "spec.excludeRef[0].name"},
		{sleepInfoWith(nights + `includeRef: [{matchLabels: {a: b}}, {matchLabels: {c: "d e"}}]`), "spec.includeRef[1].matchLabels"},
		{scaledObject("", "", trigger(utc, "0 8 * * *", "0 24 * * *", 1)), "spec.triggers[0].metadata.end"},
		{karmadaWith(`name: up, schedule: "0 25 * * *", targetReplicas: 2`), "spec.rules[0].schedule"},
		{karmadaWith(`name: up, schedule: "0 8 * * *", targetReplicas: -2`), "spec.rules[0]"},
		{cronHPAWith(`jobs: [{name: up, schedule: "0 0 25 * * *", targetSize: 2}]`), "spec.jobs[0].schedule"},
		{cronHPAWith(`excludeDates: ["* * * 32 * *"], jobs: [{name: up, schedule: "0 0 8 * * *", targetSize: 2}]`), "spec.excludeDates[0]"},
		{nodePoolWith(`nodes: "0", schedule: "0 25 * * *", duration: 1h`), "spec.disruption.budgets[1].schedule"},
	} {
		findings := Convert(load(t, c.text), Options{ControllerZone: utc}).Findings
		if len(findings) != 1 || findings[0].Warning || findings[0].Field != c.want {
			t.Errorf("%s\ngot %s, want a refusal of %s", c.text, findings, c.want)
		}
	}
}

func TestCronHPADateThatHasPassed(t *testing.T) {
	date := func(text string, size int) string {
		return fmt.Sprintf(`{name: size%d, schedule: "@date %s", targetSize: %[1]d}`, size, text)
	}
	// It is 08:00 on Monday 4 January in Shanghai.
	o, evening := Options{ControllerZone: "Asia/Shanghai", Now: sampleMonday}, `{name: down, schedule: "0 0 20 * * *", targetSize: 1}`
	for _, c := range []struct {
		jobs []string
		want string
	}{
		{[]string{date("2021-10-27 21:54:00", 40)}, "Mon 00:00=4"},
		{[]string{date("2027-01-04 07:00:00", 40), date("2027-01-04 09:00:00", 9)}, "Mon 00:00=4 Mon 01:00=9"},
		{[]string{date("2021-10-27 21:54:00", 40), evening}, "Mon 00:00=1"},
		{[]string{date("2027-01-04 07:00:00", 40), evening}, "Mon 00:00=40 Mon 12:00=1"},
	} {
		result := Convert(load(t, cronHPAWith("jobs: ["+strings.Join(c.jobs, ", ")+"]")), o)
		if got := steps(plan.New(fourReplicas, checkOutput(t, result)), sampleMonday, 23*time.Hour); got != c.want {
			t.Errorf("%s: got %s, want %s", c.jobs, got, c.want)
		}
		checkWarning(t, result, "jobs[0].schedule: the date has passed")
	}
}

func TestWhatHasAnOwnerSleepsAsWithItsDownscaler(t *testing.T) {
	owner := func(kind string, controller bool) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: example.com/v1, kind: %s, name: main, uid: u, controller: %t}]", kind, controller)
	}
	for _, c := range []struct {
		apiVersion, kind, owner string
		sleepsWith              []Dialect
	}{
		{"apps/v1", "Deployment", owner("Collector", true), []Dialect{Python}},
		{"apps/v1", "Deployment", owner("Collector", false), []Dialect{Python, Go}},
		{"apps/v1", "Deployment", owner("Stack", true), nil},
		{"apps/v1", "Deployment", owner("Stack", false), []Dialect{Go}},
		{"apps/v1", "StatefulSet", owner("Prometheus", true), []Dialect{Python}},
		{"batch/v1", "CronJob", owner("Backup", true), []Dialect{Python}},
		{"batch/v1", "Job", owner("CronJob", true), nil},
		{"batch/v1", "Job", owner("Backup", false), []Dialect{Go}},
		{"autoscaling/v2", "HorizontalPodAutoscaler", owner("ScaledObject", true), nil},
		{"autoscaling/v2", "HorizontalPodAutoscaler", owner("Collector", true), []Dialect{Python}},
	} {
		for _, dialect := range []Dialect{"", Python, Go} {
			result := Convert(load(t, manifestOf(c.apiVersion, c.kind, uptime+", "+c.owner, "")), Options{Downscaler: dialect})
			asks := dialect == "" && len(c.sleepsWith) == 1
			sleeps := slices.Contains(c.sleepsWith, dialect) || len(c.sleepsWith) == 2
			if manifest.Refused(result.Findings) != asks || len(result.Output) > 0 != sleeps {
				t.Errorf("%s with %s, as %q: %s\n%s", c.kind, c.owner, dialect, result.Findings, written(t, result.Output))
			}
		}
	}
}

func TestGoDownscalerGoesByTheScaledObject(t *testing.T) {
	docs := load(t, manifestOf("apps/v1", "Deployment", uptime, "")+"---\n"+scaledObject("", "", queueTrigger))
	got, findings := convert(t, docs, "--downscaler=go", "--downscaler-kinds=deployments,scaledobjects")
	if len(got) > 0 || !strings.Contains(findings, "ScaledObject/a scales") {
		t.Errorf("got %s; %s", got, findings)
	}
}
