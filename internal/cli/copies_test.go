package cli

import (
	"strings"
	"testing"
)

// In each of these, two copies differ only in N.
func TestCopiesThatDiffer(t *testing.T) {
	schedule := webSchedule(officeHours)
	selector := tidetableYAML("Schedule", "name: all", "target: {kind: Deployment, selector: {matchLabels: {tier: '1'}}}, default: {min: 1}")
	everywhere := tidetableYAML("ClusterSchedule", "name: all", "target: {namespaceSelector: {matchLabels: {tier: '1'}}, kind: Deployment, selector: {}}, default: {min: 1}")
	hpa := func(scaled string) string {
		return objectYAML("autoscaling/v2", "HorizontalPodAutoscaler", "name: a", "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+scaled+"}, maxReplicas: 20")
	}
	crd := objectYAML("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: shops.a.example, labels: {v: 'N'}", "group: a.example, names: {kind: Shop}")
	for name, c := range map[string]struct {
		twice, others string
		refused       bool
	}{
		"a Schedule":                        {webSchedule("default: {min: N}"), web, true},
		"a Calendar, in any namespace":      {tidetableYAML("Calendar", "name: a, namespace: nN", "dates: ['12-0N']"), "", true},
		"a target":                          {objectYAML("apps/v1", "Deployment", "name: web", "replicas: N"), schedule, true},
		"a target by one copy's labels":     {objectYAML("apps/v1", "Deployment", "name: web, labels: {tier: 'N'}", ""), selector, true},
		"an autoscaler of it in one copy":   {hpa("webN"), strings.ReplaceAll(schedule, "name: web}", "name: web1}"), true},
		"what a named autoscaler scales":    {objectYAML("apps/v1", "Deployment", "name: web", "replicas: N"), hpa("web") + tidetableYAML("Schedule", "name: s", "target: {kind: HorizontalPodAutoscaler, name: a}, default: {min: 1}"), true},
		"a Namespace":                       {objectYAML("v1", "Namespace", "name: default, labels: {tier: 'N'}", ""), web + everywhere, true},
		"a target's CRD":                    {crd, tidetableYAML("Schedule", "name: s", "target: {apiVersion: a.example/v1, kind: Shop, name: a}, default: {min: 1}"), true},
		"another tool's schedule":           {objectYAML("kube-green.com/v1alpha1", "SleepInfo", "name: a", "weekdays: '1-5', sleepAt: '2N:00', wakeUpAt: '07:00'"), web, true},
		"an annotation that one copy has":   {objectYAML("apps/v1", "Deployment", "name: web, annotations: {ANNOTATION: Mon-Fri 08:00-18:00 UTC}", "replicas: 2"), "", true},
		"a ConfigMap":                       {objectYAML("v1", "ConfigMap", "name: web, labels: {v: 'N'}", ""), web + schedule, false},
		"a Service":                         {objectYAML("v1", "Service", "name: web", "ports: [{port: N}]"), web + schedule, false},
		"a workload that nothing schedules": {objectYAML("apps/v1", "Deployment", "name: other", "replicas: N"), web + schedule, false},
		"a Namespace that nothing reaches":  {objectYAML("v1", "Namespace", "name: other, labels: {tier: 'N'}", ""), web + schedule, false},
		"another CRD":                       {crd, web + schedule, false},
		"one name in two namespaces":        {objectYAML("apps/v1", "Deployment", "name: web, namespace: nN", "replicas: N"), everywhere, false},
		"a Calendar that overlays share":    {tidetableYAML("Calendar", "name: a, namespace: nN", "dates: ['12-25']"), "", false},
	} {
		first := strings.NewReplacer("Namespace", "Namespace", "ANNOTATION", "downscaler/uptime", "N", "1").Replace(c.twice)
		second := strings.NewReplacer("Namespace", "Namespace", "ANNOTATION", "note", "N", "2").Replace(c.twice)
		for _, manifests := range []string{first + second + c.others, second + first + c.others} {
			r := tidetable(manifests, "validate", "-f", "-")
			named := strings.Contains(r.stderr, "<stdin>:6: ") && strings.Contains(r.stderr, "differs from its copy at <stdin>:1;")
			if named != c.refused || (r.code != 0) != c.refused {
				t.Errorf("%s: exit %d: %s", name, r.code, r.stderr)
			}
		}
		succeed(t, first+first+c.others, "validate", "-f", "-")
	}
}

func TestCopiesOfANamedWorkloadMustAgree(t *testing.T) {
	manifests := web + objectYAML("apps/v1", "Deployment", "name: web", "replicas: 3")
	contains(t, tidetable(manifests, "explain", "-f", "-", "deployment/web").stderr, "differs from its copy")
}

func TestTheDefaultNamespaceMayBeWrittenOut(t *testing.T) {
	manifests := web + `{"spec": {"replicas": 2}, "metadata": {"namespace": "shop", "name": "web"}, "kind": "Deployment", "apiVersion": "apps/v1"}` + "\n---\n" + webSchedule(officeHours)
	if targets := planJSON(t, manifests, "-f", "-", "-n", "shop"); len(targets) != 1 || canonical(t, targets[0].Steps[0].Values) != `{"replicas":2}` {
		t.Errorf("got %v", targets)
	}
}

func TestWhatImportPrintsMayStandBesideItsInput(t *testing.T) {
	edited := 0
	eachCase(t, func(t *testing.T, c testCase) {
		original, printed := c.stdin, tidetable(c.stdin, "import", "-f", c.path).stdout
		if strings.Count("\n"+printed, "\napiVersion: ") == strings.Count("\n"+printed, "\napiVersion: tidetable.dev/") {
			return
		}
		edited++
		for _, c.stdin = range []string{original + "\n---\n" + printed, printed + "\n---\n" + original} {
			checkPlan(t, c)
		}
	})
	if edited == 0 {
		t.Error("import edits no object of any case")
	}
}
