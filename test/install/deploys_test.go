package install

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

// version is one state of a team's manifests. Every count in it differs from those of the other versions.
type version struct {
	n         int
	suspended bool
}

var firstVersion = version{n: 2}

func (v version) next() version { return version{v.n + 1, v.suspended} }

// team is a namespace, and a NodePool, that one tool deploys.
type team struct {
	*controlplane.ControlPlane
	name string
}

var workloads = []string{"plain", "under-hpa", "under-keda"}

func (team *team) manifests(v version) string {
	var text string
	for _, name := range workloads {
		text += strings.Replace(controlplane.Deployment(team.name, name, v.n), "invalid/app", fmt.Sprint("invalid/app:", v.n), 1)
	}
	return text + fmt.Sprintf(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop, namespace: %[1]s}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: under-hpa}, minReplicas: %[2]d, maxReplicas: %[3]d}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: shop, namespace: %[1]s}
spec: {scaleTargetRef: {name: under-keda}, minReplicaCount: %[2]d, maxReplicaCount: %[3]d, triggers: [{type: cpu, metadata: {value: "50"}}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: shop, namespace: %[1]s}
spec:
  schedule: "@daily"
  suspend: %[4]t
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "example.invalid/app:%[2]d"}]}}}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %[1]s}
spec:
  template: {spec: {nodeClassRef: {group: example.com, kind: NodeClass, name: default}, requirements: []}}
  limits: {cpu: "%[2]d"}
  disruption: {consolidateAfter: 0s, budgets: [{nodes: "%[2]d"}]}
`, team.name, v.n, v.n+5, v.suspended)
}

// state gives the values of some of the fields.
type state map[field]string

// field is a JSONPath template on an object.
type field struct{ object, template string }

var (
	plainCount = field{"Deployment/plain", "{.spec.replicas}"}
	hpaCount   = field{"Deployment/under-hpa", "{.spec.replicas}"}
	kedaCount  = field{"Deployment/under-keda", "{.spec.replicas}"}
	hpaBounds  = field{"HorizontalPodAutoscaler/shop", "{.spec.minReplicas}-{.spec.maxReplicas}"}
	kedaBounds = field{"ScaledObject/shop", "{.spec.minReplicaCount}-{.spec.maxReplicaCount}"}
	kedaPause  = field{"ScaledObject/shop", `{.metadata.annotations.autoscaling\.keda\.sh/paused-replicas}`}
	suspended  = field{"CronJob/shop", "{.spec.suspend}"}
	cpuLimit   = field{"NodePool/", "{.spec.limits.cpu}"}
	budgets    = field{"NodePool/", "{.spec.disruption.budgets[-1:].nodes}"}
)

// declared leaves out the counts under autoscalers, which are theirs to set.
func (v version) declared() state {
	n, bounds := fmt.Sprint(v.n), fmt.Sprintf("%d-%d", v.n, v.n+5)
	return state{plainCount: n, hpaBounds: bounds, kedaBounds: bounds, kedaPause: "", suspended: fmt.Sprint(v.suspended), cpuLimit: n, budgets: n}
}

// window is what the Schedules ask for, and the values that they then hold.
type window struct {
	set, setPool string
	held         state
}

var (
	peak = &window{"min: 40, max: 50, suspendJobs: false", "limits: {cpu: 400}", state{
		plainCount: "40", hpaCount: "40", kedaCount: "40", hpaBounds: "40-50", kedaBounds: "40-50", suspended: "false", cpuLimit: "400",
	}}
	night = &window{"replicas: 0, suspendJobs: true", "limits: {cpu: 0}, disruption: [{nodes: 0}]", state{
		plainCount: "0", hpaCount: "0", kedaCount: "0", kedaPause: "0", suspended: "true", cpuLimit: "0", budgets: "0",
	}}
)

func (team *team) object(ref string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(ref, "/")
	o := &unstructured.Unstructured{}
	o.SetKind(kind)
	o.SetAPIVersion(map[string]string{
		"Deployment": "apps/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "ScaledObject": "keda.sh/v1alpha1", "CronJob": "batch/v1", "NodePool": "karpenter.sh/v1",
	}[kind])
	if o.SetName(name); name == "" {
		o.SetName(team.name)
	} else {
		o.SetNamespace(team.name)
	}
	return o
}

func (team *team) get(t *testing.T, ref, template string) string {
	t.Helper()
	o := team.object(ref)
	must(t, team.Client.Get(t.Context(), client.ObjectKeyFromObject(o), o))
	text, err := controlplane.JSONPath(o, template)
	must(t, err)
	return text
}

func (team *team) await(t *testing.T, ref, template, want string) {
	t.Helper()
	controlplane.Eventually(t, func() error {
		if got := team.get(t, ref, template); got != want {
			return fmt.Errorf("%s: %s %s is %q, want %q", team.name, ref, template, got, want)
		}
		return nil
	})
}

// reach waits for a state, and until Tidetable has given up the fields that it wrote.
func (team *team) reach(t *testing.T, want state) {
	t.Helper()
	for f, value := range want {
		team.await(t, f.object, f.template, value)
		team.await(t, f.object, `{.metadata.managedFields[?(@.manager=="tidetable")].fieldsV1}`, "")
	}
}

// follow returns a check that none of the fields has moved since.
func (team *team) follow(t *testing.T, held state) (check func()) {
	histories := map[field]*controlplane.History{}
	for f := range held {
		history, err := team.Follow(t.Context(), team.object(f.object), f.template)
		must(t, err)
		histories[f] = history
	}
	return func() {
		for f, history := range histories {
			values, err := history.Values(t.Context())
			if must(t, err); !slices.Equal(values, []string{held[f]}) {
				t.Errorf("%s %s went through %q while it was held at %s", f.object, f.template, values, held[f])
			}
		}
	}
}

// scheduleTeams gives every team one rule.
func scheduleTeams(t *testing.T, c *controlplane.ControlPlane, w *window, when string) {
	const manifest = `{apiVersion: tidetable.dev/v1alpha1, kind: ClusterSchedule, metadata: {name: %s},
  spec: {target: {selector: {}, %s}, rules: [{name: rule, when: {%s}, set: {%s}}]}}`
	must(t, c.Apply(t.Context(), fmt.Sprintf(manifest, "teams", "kinds: [Deployment, CronJob], namespaceSelector: {matchLabels: {team: shop}}", when, w.set)+
		"\n---\n"+fmt.Sprintf(manifest, "pools", "kind: NodePool", when, w.setPool)))
}

func inSeconds(n time.Duration) string {
	return time.Now().Add(n * time.Second).UTC().Format(time.RFC3339)
}

// TestDeploysNeverNotice has each tool deploy each kind at each moment of a Schedule's life.
func TestDeploysNeverNotice(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "deployment")
	must(t, c.InstallCRDs(t.Context(), controlplane.KEDA, controlplane.Karpenter))
	start := installOnLoopback(t, c)
	operator := start()

	eachTeam := func(t *testing.T, test func(*testing.T, *team)) {
		for _, name := range slices.Sorted(maps.Keys(deployTools)) {
			t.Run(name, func(t *testing.T) { test(t, &team{c, name}) })
		}
		if t.Failed() {
			t.FailNow()
		}
	}
	v := firstVersion
	eachTeam(t, func(t *testing.T, team *team) {
		must(t, c.Apply(t.Context(), fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {team: shop}}}", team.name)))
		deployTools[team.name](t, team, v)
	})

	for _, moment := range []struct {
		name          string
		prepare       func(t *testing.T)
		window        *window
		operatorDown  bool
		nothingChosen bool
	}{
		{name: "before", prepare: func(t *testing.T) {
			scheduleTeams(t, c, peak, `from: "2099-01-01"`)
			kubectl(t, c, "wait", "--for=condition=Ready", "clusterschedules", "--all")
		}},
		{name: "at the peak", window: peak},
		{name: "asleep", window: night},
		{name: "after"},
		{name: "at the peak with the operator down", window: peak, operatorDown: true},
		{name: "asleep with the operator down", window: night, operatorDown: true},
		{name: "with the Schedule deleted", nothingChosen: true, prepare: func(t *testing.T) { kubectl(t, c, "delete", "clusterschedules", "--all") }},
	} {
		before, w := v, moment.window
		v = version{v.n + 2, w == peak} // what no window holds
		passed := t.Run(moment.name, func(sub *testing.T) {
			if moment.prepare != nil {
				moment.prepare(sub)
			}
			if w != nil {
				scheduleTeams(sub, c, w, fmt.Sprintf("from: %q", inSeconds(2)))
				for name := range deployTools {
					(&team{c, name}).reach(sub, w.held)
				}
			}
			if moment.operatorDown {
				must(sub, operator.Stop())
			}
			eachTeam(sub, func(t *testing.T, team *team) {
				switch {
				case moment.nothingChosen:
					team.awaitNoTrace(t)
					fallthrough
				case w == nil || moment.operatorDown:
					deployTools[team.name](t, team, v)
				default:
					team.deployWhileHeld(t, w, before, v)
				}
			})
			if moment.operatorDown {
				operator = start()
			}
			if w != nil {
				for name := range deployTools {
					(&team{c, name}).reach(sub, w.held)
				}
				scheduleTeams(sub, c, w, fmt.Sprintf("from: %q, until: %q", "2020-01-01", inSeconds(2)))
			}
			for name := range deployTools {
				want := v.declared()
				if w == night { // a freeze is written in whole minutes
					delete(want, budgets)
				}
				(&team{c, name}).reach(sub, want)
			}
		})
		if !passed {
			return
		}
	}
}

func (team *team) deployWhileHeld(t *testing.T, w *window, before, v version) {
	unmoved := team.follow(t, w.held)
	noDrift := func(v version) {
		if team.name != "flux" {
			return
		}
		if drift := team.fluxDrift(t, v); drift != "" {
			t.Errorf("Flux sees drift: %s", drift)
		}
	}
	noDrift(before)
	out := deployTools[team.name](t, team, v)
	noDrift(v)
	unmoved()
	warning := fmt.Sprintf(`replicas stays at %s \(ClusterSchedule/teams/rule\); %d is the original from now on`, w.held[plainCount], v.n)
	if team.name != "flux" && !regexp.MustCompile(warning).MatchString(out) {
		t.Errorf("no warning that %s:\n%s", warning, out)
	}
}

// awaitNoTrace waits until the objects carry nothing of Tidetable's.
func (team *team) awaitNoTrace(t *testing.T) {
	for f := range peak.held {
		controlplane.Eventually(t, func() error {
			if text := team.get(t, f.object, "{.metadata}"); strings.Contains(text, "tidetable") {
				return fmt.Errorf("%s is left with %s", f.object, text)
			}
			return nil
		})
	}
}
