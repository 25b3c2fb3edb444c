package target_test

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

type builders = []build.Builder

func TestWhatASourceSelects(t *testing.T) {
	sleep := build.Replicas(0)
	all := func() *build.ScheduleBuilder {
		return build.Schedule("s").Select("Deployment", "CronJob").Default(sleep)
	}
	dev := build.ClusterSchedule("s").Select("Deployment").InNamespacesLabelled("env", "dev").Default(sleep)
	in := func(namespace, name string) builders {
		return builders{build.Namespace(namespace).Label("env", "dev"), build.Deployment(name).Namespace(namespace)}
	}
	wake, web := build.Override("wake", build.Original()).Select(), build.Deployment("web")
	for name, c := range map[string]struct {
		source build.Builder
		others builders
		want   string
	}{
		"a missing name":              {build.Schedule("s").Target("Deployment", "web").Default(sleep), nil, "shop/Deployment/web"},
		"an autoscaler's name":        {build.Schedule("s").Target("HorizontalPodAutoscaler", "web").Default(sleep), builders{build.HPA("web")}, "shop/Deployment/web"},
		"labels":                      {all().Labelled("app", "web"), builders{web, build.Deployment("api")}, "shop/Deployment/web"},
		"kinds that take a setting":   {all(), builders{web, build.CronJob("report"), build.StatefulSet("db")}, "shop/Deployment/web"},
		"its own namespace":           {all(), in("other", "web"), ""},
		"not while it is suspended":   {all().Suspend(), builders{web}, ""},
		"not while it is invalid":     {all().Lead("soon"), builders{web}, ""},
		"no excluded workload":        {all(), builders{build.Deployment("web").Label(v1alpha1.ExcludeLabel, "true")}, ""},
		"no excluded autoscaler":      {all(), builders{web, build.HPA("web").Label(v1alpha1.ExcludeLabel, "true")}, ""},
		"no excluded namespace":       {all(), builders{web, build.Namespace("shop").Label(v1alpha1.ExcludeLabel, "true")}, ""},
		"nothing that is owned":       {all(), builders{build.Deployment("web").ControlledBy(metav1.OwnerReference{Kind: "Database"})}, ""},
		"namespaces by label":         {dev, append(in("dev", "api"), web), "dev/Deployment/api"},
		"no system namespace":         {dev, in("kube-system", "dns"), ""},
		"not the operator":            {dev, in(v1alpha1.DefaultNamespace, "tidetable"), ""},
		"no namespace not yet listed": {dev, in("dev", "api")[1:], ""},
		"a NodePool":                  {build.Override("o", build.Disruption("0")).Namespace(v1alpha1.DefaultNamespace).Select("NodePool"), builders{build.NodePool("general")}, "NodePool/general"},
		"a wake, what is scheduled":   {wake, builders{web, build.Deployment("api"), all().Labelled("app", "web")}, "shop/Deployment/web"},
		"a wake, what is frozen":      {wake, builders{web, all().Lead("soon")}, "shop/Deployment/web"},
	} {
		inv, s := fixture.Inventory(t, c.others...), fixture.Source(c.source)
		inv.PutSource(s)
		var got []string
		for _, key := range inv.SelectedBy(s).Keys {
			if got = append(got, key.Qualified()); !slices.Contains(inv.Target(key).Sources, s) {
				t.Errorf("%s: %s does not list the source", name, key)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPairing(t *testing.T) {
	kedasHPA := build.HPA("keda-hpa-web").Scales("Deployment", "web").Label("app.kubernetes.io/managed-by", "keda-operator")
	inv := fixture.Inventory(t, build.Deployment("web"), build.HPA("web"), kedasHPA, build.ScaledObject("web"),
		build.Schedule("s").Target("HorizontalPodAutoscaler", "web").Default(build.Min(2)))
	expect := func(want string, sources int) {
		t.Helper()
		web, got := inv.Target(fixture.Web), ""
		for _, o := range append(web.Objects(), web.UnwrittenAutoscalers()...) {
			got += " " + o.Kind.ShortName + "/" + o.Name
		}
		if got != " "+want || len(web.Sources) != sources {
			t.Fatalf("got%s with %d sources, want %s with %d", got, len(web.Sources), want, sources)
		}
	}
	expect("so/web deploy/web hpa/keda-hpa-web hpa/web", 1)
	inv.RemoveObject(fixture.Ref("ScaledObject", "web"))
	expect("hpa/web deploy/web hpa/keda-hpa-web", 1)
	inv.RemoveSource(source.Key{Kind: "Schedule", Namespace: fixture.Namespace, Name: "s"})
	fixture.Put(t, inv, build.HPA("web").Scales("Deployment", "api"))
	expect("deploy/web hpa/keda-hpa-web", 0)
}

func TestMarkedKeys(t *testing.T) {
	marked := build.HPA("web").Annotation(v1alpha1.OriginalsAnnotation, `{"object":"HorizontalPodAutoscaler/web","fields":{}}`)
	inv := fixture.Inventory(t, marked, build.Deployment("api"))
	if got := inv.MarkedKeys(); !slices.Equal(got, []object.Ref{fixture.Web}) || !inv.Target(fixture.Web).Marked() {
		t.Errorf("got %v", got)
	}
}
