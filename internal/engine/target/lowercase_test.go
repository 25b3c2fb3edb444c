package target_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestAKindInLowerCaseThatIsKnownOnlyByItsObjects(t *testing.T) {
	inv := fixture.Inventory(t, build.HPA("web").Max(5).With(func(hpa *autoscalingv2.HorizontalPodAutoscaler) {
		hpa.Spec.ScaleTargetRef.APIVersion, hpa.Spec.ScaleTargetRef.Kind = "example.com/v1", "memcache"
	}))
	cache := &object.Object{Kind: kinds.Builtin.GetOrScalable(schema.GroupKind{Group: "example.com", Kind: "MemCache"}), Namespace: fixture.Web.Namespace, Name: "web"}
	inv.PutObject(cache)
	autoscaler := inv.Target(cache.Ref()).Autoscaler
	if autoscaler == nil || len(inv.KeysIn(cache.Namespace)) != 1 {
		t.Fatalf("the targets are %v", inv.KeysIn(cache.Namespace))
	}
	if inv.RemoveObject(autoscaler.Ref()); inv.Target(cache.Ref()).Autoscaler != nil {
		t.Error("the HPA outlives its removal")
	}
}

func TestOriginalsInARecordOfTheLowerCaseKindAreKept(t *testing.T) {
	inv := fixture.Inventory(t, web(10), build.HPA("web").Scales("deployment", "web").Min(10).Max(20),
		build.Schedule("s").Target("HorizontalPodAutoscaler", "web").Default(build.Min(10)))
	released := &v1alpha1.ScheduledTarget{Spec: v1alpha1.ScheduledTargetSpec{Objects: []v1alpha1.ObjectRecord{{
		ObjectRef: inv.Target(fixture.Web).Autoscaler.ObjectRef(),
		Fields:    []v1alpha1.FieldRecord{{Name: "minReplicas", Original: "3", Held: true, Applied: "10"}, {Name: "maxReplicas", Original: "20"}},
	}}}}
	key := object.Ref{GroupKind: schema.GroupKind{Group: appsv1.GroupName, Kind: "deployment"}, Namespace: fixture.Web.Namespace, Name: "web"}
	records := map[object.Ref]*v1alpha1.ScheduledTarget{key: released}
	p := ledger.Cluster{Inventory: inv, Record: func(key object.Ref) *v1alpha1.ScheduledTarget { return records[key] }}.Preview(fixture.Web, fixture.Monday)
	if got := p.Plan.Shape.Format(p.Plan.Original); got != "min=3 max=20" {
		t.Errorf("the original is %s", got)
	}
}
