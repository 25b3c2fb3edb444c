package ledger_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

// operator reconciles one target by hand.
type operator struct {
	*fixture.Client
	t     *testing.T
	now   time.Time
	entry *ledger.Entry
}

func newOperator(t *testing.T, key object.Ref, builders ...build.Builder) *operator {
	o := &operator{t: t, entry: ledger.Open(key, nil)}
	o.Client = &fixture.Client{Inventory: fixture.Inventory(t, builders...), Clock: func() time.Time { return o.now }}
	return o
}

// expect reconciles at an hour, and checks the fields that this writes. No stored record may change in place.
func (o *operator) expect(hour float64, writes string) (result ledger.Result) {
	o.t.Helper()
	o.now, o.Writes = fixture.Hour(hour), nil
	stored, text := o.Record, fixture.JSON(build.Custom("v1", "Record", "r").Field("spec", o.Record))
	result = o.reconcile()
	if got := strings.Join(o.Writes, " "); got != writes {
		o.t.Fatalf("at hour %v wrote %q, want %q", hour, got, writes)
	}
	if after := fixture.JSON(build.Custom("v1", "Record", "r").Field("spec", stored)); string(after) != string(text) {
		o.t.Fatalf("the cache's record was changed from\n%s to\n%s", text, after)
	}
	return result
}

func (o *operator) reconcile() (result ledger.Result) {
	o.t.Helper()
	for done := false; !done; {
		var err error
		if result, err = o.entry.ApplyAndAnnotate(o.t.Context(), o); err == nil {
			done, err = o.entry.SaveRecord(o.t.Context(), o, &result)
		}
		if err != nil {
			o.t.Fatal(err)
		}
	}
	return result
}

func (o *operator) scale(replicas string) {
	o.Inventory.PutObject(object.Patch{Object: o.Inventory.Object(fixture.Web), Fields: object.Fields{{Name: "replicas", Value: replicas}}}.Result(""))
}

func office(set build.Setting) *build.ScheduleBuilder {
	return build.Schedule("office").Target("Deployment", "web").Rule("day", build.During("09:00-17:00"), set)
}

func web(replicas int) *build.DeploymentBuilder { return build.Deployment("web").Replicas(replicas) }

func TestAnUnknownSourceReleasesNothingButCanBeOverridden(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Replicas(0)))
	o.expect(10, "replicas=0")
	fixture.Put(t, o.Inventory, office(build.Replicas(0)).Lead("soon"))
	o.expect(18, "")
	fixture.Put(t, o.Inventory, build.Override("wake", build.Original()).Select().Until(fixture.Hour(20)))
	o.expect(19, "replicas=2")
	o.expect(20, "replicas=0")
	fixture.Put(t, o.Inventory, office(build.Replicas(0)))
	o.expect(21, "replicas=2")
}

func TestAnOverrideRecordsWhatTheSchedulesGive(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Min(10)), build.Override("more", build.Min(30)).Target("Deployment", "web"))
	o.expect(10, "replicas=30")
	if got := o.Record.Spec.Scheduled; got == nil || *got.Min != 10 {
		t.Errorf("the record has %+v", got)
	}
}

func TestDrift(t *testing.T) {
	keep := newOperator(t, fixture.Web, web(2), office(build.Min(10)).KeepDrift())
	keep.expect(10, "replicas=10")
	keep.scale("7")
	keep.expect(11, "")
	keep.expect(17, "replicas=2")

	revert := newOperator(t, fixture.Web, web(2), office(build.Min(10)))
	revert.expect(10, "replicas=10")
	for range 3 {
		revert.scale("7")
		revert.expect(11, "replicas=10")
	}
	revert.scale("7")
	if result := revert.expect(11, ""); !result.Fighting || result.RequeueAt.Sub(result.At) != time.Second {
		t.Errorf("the fourth revert is not put off by a second: %+v", result)
	}
}

func TestARefusedAnnotationLeavesTheRecordToKeepTheOriginal(t *testing.T) {
	for writes, objects := range map[[2]string][]build.Builder{
		{"replicas=10", "replicas=2"}:       {web(2)},
		{"minReplicas=10", "minReplicas=2"}: {build.HPA("web").Min(2).Max(20)},
	} {
		o := newOperator(t, fixture.Web, append(objects, office(build.Min(10)))...)
		o.Refuse = func(patch object.Patch) error {
			if patch.Annotation != nil {
				return apierrors.NewForbidden(schema.GroupResource{}, "web", errors.New("by policy"))
			}
			return nil
		}
		if result := o.expect(10, writes[0]); !strings.Contains(result.Unannotated, "by policy") {
			t.Errorf("the warning is %q", result.Unannotated)
		}
		o.expect(17, writes[1])
	}
}

func TestAFormerAutoscalerGetsItsOriginalsBack(t *testing.T) {
	o := newOperator(t, fixture.Web, web(12), build.HPA("web").Min(2).Max(20), office(build.Min(10)))
	o.expect(10, "minReplicas=10")
	fixture.Put(t, o.Inventory, build.ScaledObject("web"))
	o.expect(11, "minReplicas=2 minReplicaCount=10")
	if hpa := o.Inventory.Object(fixture.Ref("HorizontalPodAutoscaler", "web")); hpa.Marked() || len(o.Record.Spec.Objects) != 2 {
		t.Errorf("%+v is still in %+v", hpa, o.Record.Spec.Objects)
	}
}

func TestTheOriginalsOfAMissingObjectAreKeptForAnHour(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), office(build.Replicas(0)))
	o.expect(10, "replicas=0")
	o.Inventory.RemoveObject(fixture.Web)
	if result := o.expect(11, ""); o.Record == nil || !result.RequeueAt.Equal(fixture.Hour(12)) {
		t.Fatalf("the record is %v until %v", o.Record, result.RequeueAt)
	}
	if o.expect(12, ""); o.Record != nil {
		t.Error("the record is still there")
	}
}

func TestAKindWithoutACountIsLeftAlone(t *testing.T) {
	cache := build.Custom("example.com/v1", "Cache", "web")
	o := newOperator(t, fixture.Object(t, cache).Ref(), cache, office(build.Min(10)).Target("Cache", "web").OfAPIVersion("example.com/v1"))
	if result := o.expect(10, ""); !strings.Contains(result.Blocked, "gives no count") || o.Record != nil {
		t.Errorf("got %+v", result)
	}
}

func TestARaiseIsNoOriginalIfItsAutoscalerGoesBeforeItIsRecorded(t *testing.T) {
	o := newOperator(t, fixture.Web, web(2), build.HPA("web").Min(2).Max(20), office(build.Min(10)))
	o.expect(8, "")
	o.now = fixture.Hour(9)
	if _, err := o.entry.Apply(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	o.Inventory.RemoveObject(fixture.Ref("HorizontalPodAutoscaler", "web"))
	o.entry = ledger.Open(fixture.Web, o.Record)
	o.expect(9, "")
	o.expect(17, "replicas=2")
}

func TestAServiceThatIsChangedWhileAsleepForgetsItsLoadBalancer(t *testing.T) {
	service := build.Custom("v1", "Service", "web").Field("spec.type", "LoadBalancer").Field("spec.loadBalancerIP", "192.0.2.1").Field("spec.loadBalancerClass", "a")
	key := fixture.Ref("Service", "web")
	o := newOperator(t, key, service, office(build.Replicas(0)).Target("Service", "web"))
	o.expect(10, `spec.type="ClusterIP" spec.loadBalancerClass=null`)
	annotation := o.Inventory.Object(key).Annotation.Text
	fixture.Put(t, o.Inventory, build.Custom("v1", "Service", "web").Field("spec.type", "NodePort").Annotation("tidetable.dev/originals", annotation))
	if o.expect(11, ""); o.Record != nil || o.Inventory.Object(key).Marked() {
		t.Errorf("it is still held: %+v", o.Record)
	}
}

func TestTheLastDatedBudgetGoesWithItsWindow(t *testing.T) {
	o := newOperator(t, fixture.Ref("NodePool", "general"), build.NodePool("general").Budgets(build.Budget{Nodes: "20%"}),
		build.ClusterSchedule("freeze").Target("NodePool", "general").Rule("once", build.Between(fixture.Hour(9), fixture.Hour(17)), build.Disruption("0")))
	o.expect(8, `budgets=[{"nodes":"20%"},{"duration":"8h0m0s","nodes":"0","schedule":"0 9 1 3 *"}]`)
	o.expect(9, "")
	o.expect(17, `budgets=[{"nodes":"20%"}]`)
}
