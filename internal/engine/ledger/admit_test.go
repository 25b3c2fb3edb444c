package ledger_test

import (
	"strings"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestAdmit(t *testing.T) {
	const count = `{"object":"Deployment/web","fields":{"replicas":{"original":2,"held":[10]}}}`
	const bounds = `{"object":"HorizontalPodAutoscaler/web","fields":{"maxReplicas":{"original":20},"minReplicas":{"original":2,"held":[10]}}}`
	annotated := func(replicas int) build.Builder { return web(replicas).Annotation(v1alpha1.OriginalsAnnotation, count) }
	held := build.HPA("web").Min(10).Max(20).Annotation(v1alpha1.OriginalsAnnotation, bounds)
	for name, c := range map[string]struct {
		schedule, stored, proposed build.Builder
		hour                       float64
		kept, original, warning    string
	}{
		"in the window":      {office(build.Min(10)), annotated(10), web(5), 10, "10", "5", "replicas stays at 10 until 17:00 (Schedule/office/day); 5 comes back then"},
		"in its time zone":   {office(build.Min(10)).TimeZone("Asia/Tokyo"), annotated(10), web(5), 1, "10", "5", "until 17:00"},
		"with no end":        {office(build.Min(10)).Default(build.Min(10)), annotated(10), web(5), 10, "10", "5", "5 is the original from now on"},
		"outside the window": {office(build.Min(10)), annotated(2), web(5), 18, "", "5", ""},
		"above the min":      {office(build.Min(10)), annotated(10), web(30), 10, "", "30", ""},
		"with onDrift: Keep": {office(build.Min(10)).KeepDrift(), annotated(10), web(5), 10, "", "5", ""},
		"of something else":  {office(build.Min(10)), annotated(10), web(10).Tag("2"), 10, "", "2", ""},
		"of an autoscaler":   {office(build.Min(10)), held, build.HPA("web").Min(3).Max(20), 10, "10", "3", "minReplicas stays at 10 until 17:00"},
		"that drops its min": {office(build.Min(10)), held, build.HPA("web").Max(20), 10, "10", "", "no value comes back then"},
	} {
		o := newOperator(t, fixture.Web, c.schedule, c.stored)
		o.expect(c.hour, "")
		deploy, err := fixture.Object(t, c.stored).Kind.ReadDeploy(fixture.JSON(c.stored), fixture.JSON(c.proposed), "helm")
		if err != nil {
			t.Fatal(err)
		}
		deploy.Old.Namespace = fixture.Namespace
		patch, warnings := ledger.Admit(o.Observe(fixture.Web, &o.Record.Spec), o.Record, deploy, o.now)
		field, warning := deploy.Old.Fields[0].Name, strings.Join(warnings, "\n")
		kept, original := patch.Fields.Get(field).Value, string(patch.Result("").Annotation.Originals[field].Value)
		if kept != c.kept || original != c.original || !strings.Contains(warning, c.warning) || (warning == "") != (c.warning == "") {
			t.Errorf("a deploy %s: kept %q with the original %q, and warned %q", name, kept, original, warning)
		}
	}
}
