package kinds_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func show(fields object.Fields) string {
	var texts []string
	for _, field := range fields {
		texts = append(texts, field.Name+"="+field.Value)
	}
	return strings.Join(texts, " ")
}

func orders() *build.SpannerAutoscalerBuilder {
	return build.SpannerAutoscaler("orders").Instance("shop-prod", "orders").Units(1000, 5000)
}

func TestValuesAndFields(t *testing.T) {
	cpu := corev1.ResourceList{"cpu": resource.MustParse("8")}
	for _, c := range []struct {
		object  build.Builder
		values  string // what it is read as
		planned plan.Values
		fields  string // what those are written as
	}{
		{build.Deployment("web"), "replicas=1", plan.Values{Min: 4, Max: 4}, "replicas=4"},
		{build.StatefulSet("db").Replicas(3), "replicas=3", plan.Values{}, "replicas=0"},
		{build.Custom("example.com/v1", "Cache", "c").Field("spec.replicas", 2), "replicas=2", plan.Values{Min: 5, Max: 5}, "replicas=5"},
		{build.HPA("web").Max(9), "min=1 max=9", plan.Values{Min: 1, Max: 20}, "minReplicas= maxReplicas=20"},
		{build.HPA("web").Min(2).Max(9), "min=2 max=9", plan.Values{Max: 4}, "minReplicas=1 maxReplicas=4"},
		{build.HPA("web").Min(0).Max(9), "min=0 max=9", plan.Values{Max: 4}, "minReplicas=0 maxReplicas=4"},
		{build.FederatedHPA("web").Min(2).Max(9), "min=2 max=9", plan.Values{}, "minReplicas=2 maxReplicas=9"},
		{build.ScaledObject("web"), "min=0 max=100", plan.Values{Min: 3, Max: 100}, "minReplicaCount=3 maxReplicaCount= autoscaling.keda.sh/paused-replicas="},
		{build.ScaledObject("web").Min(2), "min=2 max=100", plan.Values{}, `minReplicaCount=2 maxReplicaCount= autoscaling.keda.sh/paused-replicas="0"`},
		{build.CronJob("report"), "suspendJobs=false", plan.Values{Suspended: true}, "suspend=true"},
		{build.NodePool("general").CPULimit(100), "disruption=10% cpu=100", plan.Values{Limits: cpu}, `limits.cpu="8"`},
		{orders(), "min=1000 max=5000", plan.Values{Min: 1500, Max: 5000}, "min=2000 max=5000"},
		{orders().Units(1500, 1800), "min=1500 max=1800", plan.Values{Min: 2000, Max: 2000}, "min=1500 max=1800"},
	} {
		o := fixture.Object(t, c.object)
		original := o.Kind.Values(o.Fields)
		if subject := o.Kind.Subject(o.Shape, original); subject.Normalize != nil {
			c.planned = subject.Normalize(c.planned)
		}
		fields := o.Kind.Fields(c.planned, o.Fields)
		if values := o.Shape.Format(original); values != c.values || show(fields) != c.fields {
			t.Errorf("%s is read as %q and written as %q, want %q and %q", o.Ref(), values, show(fields), c.values, c.fields)
		}
		for _, field := range append(fields, o.Fields...) {
			if !o.Kind.Accepts(field) || o.Kind.Accepts(object.Field{Name: field.Name, Value: "{}"}) || o.Kind.Accepts(object.Field{Name: "image", Value: field.Value}) {
				t.Errorf("%s: %+v must be accepted, and only under its own name and type", o.Ref(), field)
			}
		}
	}
}

func TestWhatElseIsRead(t *testing.T) {
	const retention, saved = "spec.persistentVolumeClaimRetentionPolicy.whenScaled", "downscaler/original-replicas"
	guarded := func(o *object.Object) bool { return o.Guard.Message != "" }
	asleep := func(o *object.Object) bool { return o.Downscaler != nil && o.Downscaler.Asleep }
	noSleep := func(o *object.Object) bool { return o.Kind.Obstacles(o, o.Fields).Sleep != "" }
	noMin := func(o *object.Object) bool { return o.Kind.Obstacles(o, o.Fields).Min != "" }
	isOperator := func(o *object.Object) bool { return o.Kind.IsOperator(o) }
	scalesWeb := func(o *object.Object) bool { return o.TargetKey() == fixture.Web }
	for i, c := range []struct {
		object build.Builder
		check  func(*object.Object) bool
		want   bool
	}{
		{build.StatefulSet("db").WhenScaled("Delete"), guarded, true},
		{build.StatefulSet("db").WhenScaled("Retain"), guarded, false},
		{build.StatefulSet("db").WhenScaled("Delete").Annotation(v1alpha1.AllowDataLossAnnotation, "true"), guarded, false},
		{build.Custom("apps.pingcap.com/v1", "StatefulSet", "db").Field(retention, "Delete"), guarded, true},
		{build.HPA("web").Label("app.kubernetes.io/managed-by", "keda-operator"), (*object.Object).Managed, true},
		{build.HPA("web"), (*object.Object).Managed, false},
		{build.ScaledObject("web"), scalesWeb, true},
		{build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused", "yes"), noSleep, true},
		{build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused", "false"), noSleep, false},
		{build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused-replicas", "2"), noMin, true},
		{build.ScaledObject("web").Field("spec.idleReplicaCount", 0), noMin, true},
		{build.ScaledObject("web").Field("spec.idleReplicaCount", 0), noSleep, false},
		{build.Deployment("web").Replicas(0).Annotation(saved, "4"), asleep, true},
		{build.Deployment("web").Replicas(2).Annotation(saved, "4"), asleep, false},
		{build.CronJob("report").Suspend(true).Annotation(saved, "1"), asleep, true},
		{build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused-replicas", "0").Annotation(saved, "3"), asleep, true},
		{build.Deployment("ops").Label("app.kubernetes.io/name", "tidetable"), isOperator, true},
		{build.Deployment("web"), isOperator, false},
	} {
		if got := c.check(fixture.Object(t, c.object)); got != c.want {
			t.Errorf("case %d, %s: got %v", i, fixture.JSON(c.object), got)
		}
	}
}

func TestAdviceAndChecks(t *testing.T) {
	for _, c := range []struct {
		object build.Builder
		set    build.Setting
		want   string
	}{
		{build.CronJob("report"), build.SuspendJobs(true), "last missed run"},
		{build.CronJob("report").StartingDeadline(60), build.SuspendJobs(true), `^\[\]$`},
		{build.NodePool("general").Field("spec.template.spec.expireAfter", "48h"), build.Disruption("0"), "expire after 48h"},
		{build.NodePool("general").Field("spec.template.spec.expireAfter", "Never"), build.Disruption("0"), `^\[\]$`},
		{build.NodePool("general").Budgets(build.Budget{Nodes: "0", Schedule: "0 0 * * sat-sun", Duration: "1h"}), build.Disruption("1"), "cannot be parsed"},
		{orders(), build.Min(4), "write 4000"},
	} {
		o, rules := fixture.Object(t, c.object), plan.Constant("Schedule/s", new(build.Settings(c.set))).Rules
		var problems problem.List
		if o.Kind.Advise != nil {
			o.Kind.Advise(o, o.Fields, rules, &problems)
		}
		if o.Kind.CheckRule != nil {
			o.Kind.CheckRule(rules[0], &problems)
		}
		if got := fmt.Sprint(problems); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %s, want %s", o.Ref(), got, c.want)
		}
	}
}

func TestBudgetsWrittenAheadCanBeTakenOutAgain(t *testing.T) {
	o := fixture.Object(t, build.NodePool("general").Budgets(build.Budget{Nodes: "5"}, build.Budget{Nodes: "1", Schedule: "0 3 * * *", Duration: "1h"}))
	freeze := fixture.Source(build.ClusterSchedule("s").Target("NodePool", "general").Rule("sale", build.Between(fixture.Hour(48), fixture.Hour(72)), build.Disruption("0")))
	ahead := o.Kind.Ahead.Write(plan.New(o.Kind.Subject(o.Shape, o.Kind.Values(o.Fields)), []*plan.RuleSet{freeze.RuleSet}), o.Fields, fixture.Monday)
	if strictest := o.Kind.Ahead.Strictest(object.Fields{ahead.Field}).String(); !ahead.Dated || strictest != "disruption=0" {
		t.Errorf("wrote %+v, of which the strictest is %s", ahead, strictest)
	}
	if ceilings := o.Kind.Ahead.Ceilings(o.Name, o.Fields); len(ceilings) != 1 || ceilings[0].ID != "NodePool/general/budgets[1]" {
		t.Errorf("the ceilings are %v", ceilings)
	}

	original, added := o.Fields[0].Value, `,{"nodes":"2","reasons":["Drifted"]}]`
	record := &v1alpha1.FieldRecord{Name: ahead.Name, Original: original, Held: true, Applied: ahead.Value}
	if got, want := o.Kind.OriginalOf(strings.TrimSuffix(ahead.Value, "]")+added, record), strings.TrimSuffix(original, "]")+added; got != want {
		t.Errorf("after an edit the original is %s, want %s", got, want)
	}
}

func TestScalableFollowsTheCRD(t *testing.T) {
	kind := kinds.Scalable(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Cache"}, "caches", build.ScalableCRD("example.com", "Cache").Obj())
	o, err := kind.Decode([]byte(`{"kind":"Cache","spec":{"size":3,"replicas":9},"status":{"size":2}}`), "shop")
	if err != nil || show(o.Fields) != "replicas=3" || o.Ready != 2 {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestEveryKindIsFoundByItsNames(t *testing.T) {
	table := kinds.Builtin
	for _, kind := range table {
		if table.Named(kind.Kind) != kind && !kind.NeedsAPIVersion || table.GetOrScalable(kind.GroupKind()) != kind || kind.ShortName != "" && table.ShortNamed(kind.ShortName) != kind {
			t.Errorf("%s is hidden by another kind", kind.Kind)
		}
	}
	if other := (schema.GroupKind{Group: "example.com", Kind: "NodePool"}); table.ShortNamed("") != nil || table.ClusterScoped(other) || !table.GetOrScalable(other).UsesScale() {
		t.Error("another group's kind is taken for a known one")
	}
}
