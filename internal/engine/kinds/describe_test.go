package kinds_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/test/catalogue"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func targetKind(t *testing.T, name, spec string) *v1alpha1.TargetKind {
	described := &v1alpha1.TargetKind{Spec: v1alpha1.TargetKindSpec{Group: "example.com", Kind: "Cache"}}
	described.Name = name
	framework.Check(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &described.Spec))
	return described
}

func TestWhatATargetKindWrites(t *testing.T) {
	const size, off = "count: {field: spec.size}, ", "sleep: {field: spec.state, value: stopped}"
	const bounds, guard = "bounds: {min: spec.low, max: spec.high", "guards: [{when: 'true', message: m, "
	for _, c := range []struct{ spec, object, set, want string }{
		{size, "size: 3", "min: 5", "replicas=3 to replicas=5: spec.size=5"},
		{"count: {field: spec.size, whenAbsent: 2}", "", "min: 2", "replicas=2 to replicas=2: spec.size="},
		{size, "", "min: 2", "it gives no count; set spec.size"},
		{size, "size: many", "min: 2", `its spec.size, "many", is not of the type that is written there`},
		{"sleep: {field: spec.a.stop, value: true}", "a: x", "max: 0", "its spec.a has no fields in it"},
		{size + off, "size: 3", "max: 0", `replicas=3 to replicas=0: spec.size=3 spec.state="stopped"`},
		{size + off, "size: 3, state: stopped", "min: 2", `replicas=0 to replicas=0: spec.size=3 spec.state="stopped"`},
		{size + "sleep: {field: spec.idle, value: true}", "size: 3, idle: true", "min: 2", "replicas=0 to replicas=2: spec.size=2 spec.idle=false"},
		{off, "", "replicas: 4", "asleep=false to asleep=false: spec.state="},
		{"sleep: {field: spec.state, value: stopped, awake: running}", "state: stopped", "min: 3", `asleep=true to asleep=false: spec.state="running"`},
		{size + "suspendJobs: {field: spec.suspend, value: true}", "size: 1", "replicas: 2, suspendJobs: true",
			"replicas=1 suspendJobs=false to replicas=2 suspendJobs=true: spec.size=2 spec.suspend=true"},
		{"count: {field: spec.memory, quantity: 1Gi}", "memory: 1536Mi", "add: 2", `replicas=2 to replicas=4: spec.memory="4Gi"`},
		{"count: {field: spec.memory, quantity: 1Gi}", "memory: 1536Mi", "min: 1", `replicas=2 to replicas=2: spec.memory="1536Mi"`},
		{`count: {field: 'spec.pools[name="gpu"].size'}`, "pools: [{name: cpu, size: 1}]", "min: 1", "it has no spec.pools[name=gpu]"},
		{"count: {field: spec.template.metadata.annotations.n}", `template: {metadata: {annotations: {"n": "2"}}}`, "min: 3", `replicas=2 to replicas=3: spec.template.metadata.annotations.n="3"`},
		{bounds + "}", "", "min: 2", "min=0 max=unlimited to min=2 max=unlimited: spec.low=2 spec.high="},
		{bounds + "}", "low: 1", "replicas: 0", "min=1 max=unlimited to min=0 max=0: spec.low=0 spec.high=0"},
		{bounds + ", zeroMaxIsUnlimited: true}", "low: 1, high: 0", "replicas: 0", "min=1 max=unlimited to min=0 max=unlimited: spec.low=0 spec.high=0"},
		{size + guard + "}]", "size: 3", "min: 5", "replicas=3 to replicas=3: spec.size=3"},
		{size + guard + "allowRaising: true}]", "size: 3", "min: 5", "replicas=3 to replicas=5: spec.size=5"},
		{size + guard + "allowRaising: true}]", "size: 3", "max: 0", "replicas=3 to replicas=3: spec.size=3"},
		{size + guard + "allowSleep: true}], " + off, "size: 3", "max: 1", "replicas=3 to replicas=3: spec.size=3 spec.state="},
		{size + guard + "allowSleep: true}], " + off, "size: 3", "max: 0", `replicas=3 to replicas=0: spec.size=3 spec.state="stopped"`},
	} {
		kind := kinds.Compile(targetKind(t, "a", c.spec))
		framework.Check(t, kind.Invalid)
		o := framework.Must(kind.Decode(lo.Must(yaml.YAMLToJSON([]byte("{kind: Cache, spec: {"+c.object+"}}"))), "shop"))(t)
		var set v1alpha1.Settings
		framework.Check(t, yaml.UnmarshalStrict([]byte("{"+c.set+"}"), &set))
		subject := kind.Subject(o.Shape, kind.Values(o.Fields))
		subject.Guard = o.Guard.Original
		planned := plan.New(subject, []*plan.RuleSet{plan.Constant("s", &set)}).At(fixture.Monday).Values
		got := o.Shape.Format(subject.Original) + " to " + o.Shape.Format(planned) + ": " + show(kind.Fields(planned, o.Fields))
		framework.Equal(t, c.spec+"; "+c.object+"; "+c.set, lo.CoalesceOrEmpty(o.Skip, got), c.want)
	}
}

func TestProblemsOfATargetKind(t *testing.T) {
	const size = "count: {field: spec.size}, "
	for spec, want := range map[string]string{
		"":                             "^spec: it writes nothing",
		size + "group: example.com/v1": "^spec.group: .*without a version",
		size + "kind: NodePool, group: karpenter.sh":                                  "^spec.kind: .*cannot be replaced",
		size + "scope: cluster":                                                       "^spec.scope: .*Namespaced or Cluster",
		size + "bounds: {min: spec.a, max: spec.b}":                                   "^spec.bounds: give either",
		"count: {field: size}":                                                        "^spec.count.field: .*write for example spec.size",
		"count: {field: metadata.labels.n}":                                           "^spec.count.field: ",
		"count: {field: 'spec.pools[0]'}":                                             "^spec.count.field: ",
		"count: {field: spec.size, scale: true, whenAbsent: 1}":                       "^spec.count.scale: ",
		"count: {field: spec.size, quantity: 0}":                                      "^spec.count.quantity: ",
		"bounds: {min: spec.a, max: spec.a.b}":                                        "^spec.bounds.max: .*already written",
		"sleep: {field: metadata.annotations.example.com/off, value: a}":              `^spec.sleep.field: .*annotations\["example.com/off"\]`,
		`sleep: {field: 'metadata.annotations["tidetable.dev/originals"]', value: a}`: "^spec.sleep.field: ",
		"sleep: {field: metadata.annotations.idle, value: true}":                      `^spec.sleep.value: .*write "true"`,
		"sleep: {field: spec.idle}":                                                   "^spec.sleep.value: ",
		"suspendJobs: {field: spec.idle, value: {a: b}}":                              "^spec.suspendJobs.value: ",
		"sleep: {field: spec.idle, value: a, awake: a}":                               "^spec.sleep.awake: ",
		size + "readyCount: spec.size":                                                "^spec.readyCount: ",
		size + "ready: status.up > 0":                                                 "^spec.ready: .*self is the object",
		size + "guards: [{when: 'true'}]":                                             `^spec.guards\[0\].message: `,
		size + "guards: [{when: 'true', message: m, allowSleep: true}]":               `^spec.guards\[0\].allowSleep: `,
		size + "skip: [" + strings.Repeat("{when: 'true', message: m},", 17) + "]":    "^spec.skip: 17 tests",
	} {
		if problems := kinds.Check(&targetKind(t, "a", spec).Spec); len(problems) != 1 || !regexp.MustCompile(want).MatchString(problems[0].String()) {
			t.Errorf("%s: got %v, want %s", spec, problems, want)
		}
	}
}

func TestTargetKindsInTheTable(t *testing.T) {
	compile := func(name, spec string) *object.Kind {
		return kinds.Compile(targetKind(t, name, "count: {field: spec.size}, "+spec))
	}
	cache, rollout := compile("a", ""), compile("b", "group: argoproj.io, kind: Rollout")
	table := kinds.Builtin.With(cache, rollout, compile("c", "kind: Prometheus"), compile("d", "group: autoscaling, kind: HorizontalPodAutoscaler"))
	framework.Equal(t, "a new kind", table.Named("Cache"), cache)
	framework.Equal(t, "a kind of the catalogue", table.Named("Rollout"), rollout)
	framework.Equal(t, "a name of the catalogue", table.Named("Prometheus"), kinds.Builtin.Named("Prometheus"))
	framework.Equal(t, "an autoscaler", table.Named("HorizontalPodAutoscaler"), kinds.Builtin.Named("HorizontalPodAutoscaler"))
	framework.Equal(t, "a name in two groups", kinds.Builtin.With(cache, compile("e", "group: example.org")).Named("Cache"), nil)
	framework.Refused(t, kinds.Builtin.With(compile("f", ""), cache).Named("Cache").Invalid, "a and f both describe")
}

func TestTheCatalogueIsValid(t *testing.T) {
	for _, described := range kinds.Catalogue() {
		for _, p := range kinds.Check(&described.Spec) {
			if !strings.Contains(p.Message, "cannot be replaced") {
				t.Errorf("%s: %s", described.Name, p)
			}
		}
	}
}

// Whatever is planned, the fields that are written read back as that, and the original values give the original fields.
func TestFieldsAndValuesAreInverse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range catalogue.Entries() {
		if e.Kind.Autoscaler || e.Kind.Ahead != nil {
			continue // these sleep through a workload, or are written ahead
		}
		for _, row := range e.Rows {
			o := framework.Must(e.Kind.Decode(lo.Must(row.Manifest("a").MarshalJSON()), "shop"))(t)
			subject := e.Kind.Subject(o.Shape, e.Kind.Values(o.Fields))
			framework.Equal(t, e.Name, show(e.Kind.Fields(subject.Original, o.Fields)), show(o.Fields))
			for range 50 {
				least := random.Int32N(4)
				set := &v1alpha1.Settings{Min: &least, Max: new(least + random.Int32N(3)), SuspendJobs: new(random.IntN(2) == 0)}
				planned := plan.New(subject, []*plan.RuleSet{plan.Constant("s", set)}).At(fixture.Monday).Values
				written := e.Kind.Fields(planned, o.Fields)
				if read := e.Kind.Values(written); !read.Equal(planned) || !lo.EveryBy(written, e.Kind.Accepts) {
					t.Fatalf("%s: %s is written as %s, and read as %s", e.Name, o.Shape.Format(planned), show(written), o.Shape.Format(read))
				}
			}
		}
	}
}
