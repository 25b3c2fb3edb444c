package source_test

import (
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestProblems(t *testing.T) {
	const web, pool = "target: {kind: Deployment, name: web}, ", "target: {kind: NodePool, name: general}, "
	const spanner = "target: {kind: SpannerAutoscaler, name: orders}, "
	for _, c := range []struct{ kind, spec, want string }{
		{"Schedule", web + "default: {min: 2}", "^$"},
		{"Schedule", "target: {kind: deploymnet, name: web}, default: {min: 2}", `^refused spec.target.kind: .*write Deployment`},
		{"Schedule", "target: {kind: HPA, name: web}, default: {min: 2}", `^refused .*write HorizontalPodAutoscaler`},
		{"Schedule", "target: {kind: Fleet, name: web}, default: {min: 2}", `^refused .*TargetKind.*apiVersion`},
		{"Schedule", "target: {kind: Rollout, name: web}, default: {min: 2}", `^$`},
		{"Schedule", "target: {kind: Cluster, name: db}, default: {replicas: 0}", `^refused spec.target.kind.*several projects.*postgresql.cnpg.io/v1`},
		{"Schedule", "target: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db}, default: {min: 5}", `^warn.* spec.default.*only sleeps and wakes`},
		{"Schedule", "target: {kind: '*', name: web}, default: {replicas: 0}", `^refused .*needs a selector`},
		{"Schedule", "target: {kinds: ['*', Job], selector: {}}, default: {replicas: 0, suspendJobs: true}", `^$`},
		{"Schedule", "target: {apiVersion: argoproj.io, kind: Rollout, name: web}, default: {min: 2}", `^refused spec.target.apiVersion`},
		{"Schedule", "target: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}, default: {min: 2}", `^$`},
		{"Schedule", "target: {kind: Deployment}, default: {min: 2}", `^refused spec.target: give either name or selector`},
		{"Schedule", "target: {selector: {}}, default: {original: true}", `^refused spec.target.kind`},
		{"Schedule", "target: {kind: Deployment, name: deploy/web}, default: {min: 2}", `^refused spec.target.name`},
		{"Schedule", "target: {kind: Deployment, selector: {matchExpressions: [{key: a, operator: Is}]}}, default: {min: 2}", `^refused spec.target.selector`},
		{"Schedule", web + "default: {suspendJobs: true}", `^refused spec.default.suspendJobs: a Deployment has no suspendJobs; it takes replicas`},
		{"Schedule", "target: {kind: Deployment, selector: {}}, default: {suspendJobs: true}", `^warned spec.default.suspendJobs`},
		{"Schedule", web + "default: {replicas: 2, min: 1}", `^refused spec.default.replicas`},
		{"Schedule", web + "default: {min: -1, add: 0}", `^refused spec.default.min.*refused spec.default.add`},
		{"Schedule", web + "default: {min: 2}, lead: 25h, linger: soon, onDrift: keep", `^refused spec.lead.*refused spec.linger.*refused spec.onDrift`},
		{"Schedule", web + "default: {min: 2}, ramp: true", `^warned spec.ramp`},
		{"Schedule", web + "rules: [{name: a, set: {min: 1}}, {name: a, set: {}}]", `^refused spec.rules\[1\].name.*warned spec.rules\[1\].set`},
		{"Schedule", web + "rules: [" + strings.Repeat("{name: a, set: {min: 1}},", 101) + "]", `^refused spec.rules: 101 rules`},
		{"Schedule", web + `rules: [{name: a, when: {until: "2020-01-01"}, set: {min: 1}}]`, `^warned .*does not open`},
		{"Schedule", web + `rules: [{name: a, when: {calendar: sales}, set: {min: 1}}]`, `^warned .*Calendar "sales" is missing`},
		{"Schedule", web + `rules: [{name: a, suspend: true, when: {during: someday}, set: {min: 1}}]`, `^warned spec.rules\[0\].when.during`},
		{"Schedule", spanner + "default: {min: 4}", `^refused .*processing units.*write 4000`},
		{"Schedule", spanner + "default: {replicas: 0}", `^refused .*processing units`},
		{"ClusterSchedule", web + "default: {min: 2}", `^refused spec.target.namespaceSelector`},
		{"ClusterSchedule", pool + "default: {disruption: [{nodes: 101%}, {nodes: 1, reasons: [drift]}, {}]}", `^refused .*\[0\].nodes.*refused .*reasons\[0\].*refused .*\[2\].nodes`},
		{"ClusterSchedule", pool + "default: {suspendJobs: true}", `^refused .*it takes replicas, .*disruption, limits`},
		{"Override", pool + "set: {disruption: [{nodes: 0}]}", `^refused .*create it in tidetable-system`},
		{"Override", "target: {selector: {}}, set: {original: true}", `^$`},
		{"Override", "target: {selector: {}}, set: {min: 1}", `^refused spec.target.kind`},
		{"Override", web + `set: {min: 1}, from: "2027-03-02T00:00:00Z", until: "2027-03-01T00:00:00Z"`, `^refused spec.until`},
		{"Override", web + "set: {min: 1}, for: 0s, whileJob: job/x", `^refused spec.for.*refused spec.whileJob`},
	} {
		meta := metav1.ObjectMeta{Namespace: "shop", Name: "x"}
		obj := map[string]object.Raw{
			"Schedule": &v1alpha1.Schedule{ObjectMeta: meta}, "ClusterSchedule": &v1alpha1.ClusterSchedule{ObjectMeta: meta}, "Override": &v1alpha1.Override{ObjectMeta: meta},
		}[c.kind]
		if err := yaml.UnmarshalStrict([]byte("spec: {"+c.spec+"}"), obj); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, p := range source.Compile(obj, fixture.Env()).Problems {
			got += map[bool]string{true: "warned ", false: "refused "}[p.Warning] + p.String() + " "
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s {%.200s}:\n got %s\nwant %s", c.kind, c.spec, got, c.want)
		}
	}
}
