package target_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

// planFor schedules the first object, by name, with one rule for office hours.
func planFor(t *testing.T, set build.Setting, objects ...build.Builder) ledger.Planned {
	t.Helper()
	first := fixture.Object(t, objects[0])
	var schedule build.Builder = build.Schedule("s").Target(first.Kind.Kind, first.Name).Rule("day", build.During("09:00-17:00"), set)
	if first.Kind.ClusterScoped {
		schedule = build.ClusterSchedule("s").Target(first.Kind.Kind, first.Name).Rule("day", build.During("09:00-17:00"), set)
	}
	return ledger.Cluster{Inventory: fixture.Inventory(t, append(objects, schedule)...)}.Preview(first.TargetKey(), fixture.Monday)
}

func web(replicas int) *build.DeploymentBuilder { return build.Deployment("web").Replicas(replicas) }

func TestWhatIsHeld(t *testing.T) {
	autoscaler := build.HPA("web").Min(2).Max(20)
	paused := build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused", "true")
	for name, c := range map[string]struct {
		objects builders
		set     build.Setting
		want    string // held fields; a ~ marks a count that the autoscaler moves
	}{
		"a count":                          {builders{web(2)}, build.Min(10), "replicas=10"},
		"a count that meets its rule":      {builders{web(12)}, build.Min(10), "replicas=12"},
		"bounds, and the count at once":    {builders{web(2), autoscaler}, build.Min(10), "minReplicas=10 replicas~10"},
		"bounds, with the count inside":    {builders{web(15), autoscaler}, build.Min(10), "minReplicas=10 replicas~"},
		"asleep under an HPA":              {builders{web(5), autoscaler}, build.Replicas(0), "replicas=0"},
		"asleep under KEDA":                {builders{web(5), build.ScaledObject("web")}, build.Replicas(0), `autoscaling.keda.sh/paused-replicas="0" replicas=0`},
		"awake under a paused KEDA":        {builders{web(5), paused}, build.Replicas(0), "replicas~"},
		"bounds of a missing workload":     {builders{autoscaler}, build.Max(5), "maxReplicas=5"},
		"nothing where data would be lost": {builders{build.StatefulSet("db").Replicas(3).WhenScaled("Delete")}, build.Replicas(0), ""},
	} {
		p := planFor(t, c.set, c.objects...)
		var held []string
		for _, d := range p.Desired(p.Plan.At(fixture.Hour(12)), nil, p.Records) {
			if d.Held {
				held = append(held, d.Field+map[bool]string{false: "=", true: "~"}[d.Autoscaled]+d.Value)
			}
		}
		if got := strings.Join(held, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestThePlanOfAScaledObjectIsWhatKEDAFollows(t *testing.T) {
	so := func() *build.ScaledObjectBuilder { return build.ScaledObject("web").Min(4).Max(20) }
	paused := func(suffix, value string) *build.ScaledObjectBuilder {
		return so().Annotation("autoscaling.keda.sh/paused"+suffix, value)
	}
	for i, c := range []struct {
		autoscaler *build.ScaledObjectBuilder
		set        build.Setting
		want       string
	}{
		{paused("-replicas", "2"), build.Replicas(0), "min=4 max=20"},
		{paused("", "true"), build.Replicas(0), "min=4 max=20"},
		{paused("", "false"), build.Replicas(0), "min=0 max=0"},
		{paused("-scale-out", "true"), build.Replicas(0), "min=4 max=20"},
		{paused("-scale-out", "true"), build.Min(10), "min=4 max=20"},
		{paused("-scale-out", "true"), build.Max(2), "min=2 max=2"},
		{paused("-scale-in", "true"), build.Replicas(0), "min=4 max=20"},
		{paused("-scale-in", "true"), build.Max(8), "min=4 max=20"},
		{paused("-scale-in", "true"), build.Min(10), "min=10 max=20"},
		{so().Trigger("memory", nil), build.Min(0), "min=1 max=20"},
		{so().Trigger("cpu", nil), build.Replicas(0), "min=0 max=0"},
		{so().Field("spec.idleReplicaCount", 0), build.Min(0), "min=0 max=20"},
		{so().Field("spec.idleReplicaCount", 2), build.Replicas(1), "min=3 max=3"},
	} {
		p := planFor(t, c.set, web(5), c.autoscaler)
		if got := p.Plan.Shape.Format(p.Plan.At(fixture.Hour(12)).Values); got != c.want {
			t.Errorf("%d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestAdvice(t *testing.T) {
	neverExpiring := func() *build.NodePoolBuilder {
		return build.NodePool("general").Field("spec.template.spec.expireAfter", "Never")
	}
	for name, c := range map[string]struct {
		objects builders
		set     build.Setting
		want    string
	}{
		"all is well":             {builders{web(2)}, build.Min(10), `^\[\]$`},
		"no effect":               {builders{web(12)}, build.Min(10), "has replicas=12 anyway"},
		"no effect on a pool":     {builders{build.NodePool("general")}, build.Disruption("10%"), "forbids nothing outside its window"},
		"a min above the max":     {builders{web(2), build.HPA("web").Max(5)}, build.Min(10), "moves from 5 to 10"},
		"two autoscalers":         {builders{web(2), build.HPA("web").Max(20), build.ScaledObject("web")}, build.Min(10), "two autoscalers, ScaledObject/web and"},
		"no workload to sleep":    {builders{build.HPA("web").Max(5)}, build.Replicas(0), "cannot sleep or wake"},
		"a paused autoscaler":     {builders{web(2), build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused", "true")}, build.Max(5), "someone paused it"},
		"an idle count":           {builders{web(2), build.ScaledObject("web").Field("spec.idleReplicaCount", 0)}, build.Min(5), "idleReplicaCount"},
		"an idle count, no min":   {builders{web(2), build.ScaledObject("web").Field("spec.idleReplicaCount", 0)}, build.Max(5), `^\[\]$`},
		"scaling in is paused":    {builders{web(2), build.ScaledObject("web").Annotation("autoscaling.keda.sh/paused-scale-in", "yes")}, build.Min(5), "paused its scaling in"},
		"a min that KEDA refuses": {builders{web(2), build.ScaledObject("web").Min(2).Trigger("cpu", nil)}, build.Min(0), "keeps a min of 1.*cannot scale from zero"},
		"expiry":                  {builders{build.NodePool("general")}, build.Disruption("0"), "after 720h.*spares only new nodes"},
		"no expiry":               {builders{neverExpiring()}, build.Disruption("0"), `^\[\]$`},
		"expiry on Auto Mode":     {builders{neverExpiring().Field("spec.template.spec.nodeClassRef.group", "eks.amazonaws.com")}, build.Disruption("0"), "within 21 days"},
		"a guard":                 {builders{build.StatefulSet("db").WhenScaled("Delete")}, build.Replicas(0), "deletes volumes.*allow-data-loss"},
	} {
		p := planFor(t, c.set, c.objects...)
		if got := fmt.Sprint(p.Advise(p.Sources[0], p.Records)) + p.Obstacle(p.Records) + p.WhyGuarded(p.Records); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestGitOpsAdviceComesWithTheFirstWrite(t *testing.T) {
	owner := metav1.ManagedFieldsEntry{Manager: "kustomize-controller", Operation: "Apply", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)}
	p := planFor(t, build.Min(10), web(2).With(func(d *appsv1.Deployment) { d.ManagedFields = append(d.ManagedFields, owner) }))
	before := p.GitOpsAdvice(p.Records, false)
	p.Records[0].Fields[0].Announced = []v1alpha1.Announcement{{Value: "10", Held: true}}
	if after := p.GitOpsAdvice(p.Records, false); before != "" || !strings.Contains(after, "Flux undoes") {
		t.Errorf("got %q, and then %q", before, after)
	}
}

func TestHeldValues(t *testing.T) {
	for _, c := range []struct{ field, applied, want string }{{"", "", "nothing"}, {"minReplicas", "10", "min=10 max=20"}, {"replicas", "0", "min=0 max=0"}} {
		p := planFor(t, build.Min(10), web(2), build.HPA("web").Min(2).Max(20))
		for _, o := range p.Objects() {
			if record := p.Records.Field(o, c.field); record != nil {
				record.Held, record.Applied = true, c.applied
			}
		}
		got := "nothing"
		if values := p.HeldValues(p.Records); values != nil {
			got = p.Plan.Shape.Format(*values)
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Every edit of a NodePool disturbs Karpenter.
func TestBudgetsAreKeptUntilTheirRefresh(t *testing.T) {
	p := planFor(t, build.Disruption("0"), build.NodePool("general"))
	first := p.Ahead(p.Plan, p.Records, nil, fixture.Monday)
	p.Main.Fields = p.Main.Fields.With(first.Field)
	written := &v1alpha1.Ahead{From: metav1.NewTime(first.From)}
	if kept := p.Ahead(p.Plan, p.Records, written, first.Refresh.Add(-1)); *kept != *first {
		t.Errorf("before the refresh got %+v, want %+v", kept, first)
	}
	if fresh := p.Ahead(p.Plan, p.Records, written, first.Refresh); !fresh.Horizon.After(first.Horizon) {
		t.Errorf("at the refresh the horizon is still %v", fresh.Horizon)
	}
}
