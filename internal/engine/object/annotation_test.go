package object_test

import (
	"encoding/json"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestAnOriginalInAnotherSpellingEqualsTheField(t *testing.T) {
	const text = `{"object":"NodePool/web","fields":{"budgets":{"original":[ {"reasons":["Empty"], "nodes":"\u0035"} ]}}}`
	o := fixture.Object(t, build.NodePool("web").Budgets(build.Budget{Nodes: "5", Reasons: []string{"Empty"}}).Annotation(v1alpha1.OriginalsAnnotation, text))
	if got, want := string(o.Annotation.Originals["budgets"].Value), o.Fields.Get("budgets").Value; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Whoever can edit an object can write any annotation. Its release must still write only the kind's own fields, with
// values of their types, and the annotation that Tidetable writes next must read back as the same originals.
func FuzzAnnotation(f *testing.F) {
	const key = v1alpha1.OriginalsAnnotation
	annotated := []func(text string) build.Builder{
		func(text string) build.Builder { return build.Deployment("web").Replicas(0).Annotation(key, text) },
		func(text string) build.Builder { return build.HPA("web").Min(10).Max(20).Annotation(key, text) },
		func(text string) build.Builder { return build.ScaledObject("web").Min(10).Annotation(key, text) },
		func(text string) build.Builder { return build.CronJob("web").Suspend(true).Annotation(key, text) },
		func(text string) build.Builder { return build.NodePool("web").CPULimit(0).Annotation(key, text) },
	}
	f.Add(`{"object":"Deployment/web","fields":{"replicas":{"original":3,"held":[0]},"spec.template.spec.containers[0].image":{"original":"x"}}}`)
	f.Add(`{"object":"HorizontalPodAutoscaler/web","fields":{"minReplicas":{"original":null,"held":[10]},"maxReplicas":{"original":8,"held":[20]}}}`)
	f.Add(`{"object":"ScaledObject/web","fields":{"autoscaling.keda.sh/paused-replicas":{"original":"2"},"minReplicaCount":{"original":1,"held":[10]}}}`)
	f.Add(`{"object":"CronJob/web","fields":{"suspend":{"original":false,"held":[true]}}}`)
	f.Add(`{"object":"NodePool/web","fields":{"limits.cpu":{"original":"1k","held":[0]},"budgets":{"original":[{"nodes":"0","schedule":"@daily","duration":"1h"}],"held":[null]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, with := range annotated {
			inventory, key := fixture.Inventory(t, with(text)), fixture.Object(t, with("")).TargetKey()
			p := ledger.Cluster{Inventory: inventory}.Preview(key, fixture.Monday)
			o := p.Settable()
			desired := p.Desired(p.Plan.At(fixture.Monday), p.Ahead(p.Plan, p.Records, nil, fixture.Monday), p.Records)
			for _, d := range desired {
				if d.Value != "" && !json.Valid([]byte(d.Value)) || o.Kind.Path(d.Field) == nil || !o.Kind.Accepts(object.Field{Name: d.Field, Value: d.Value}) {
					t.Errorf("%s would get %s=%s", o.Ref(), d.Field, d.Value)
				}
			}
			again := fixture.Object(t, with(o.AnnotationFor(p.Records.Originals(o), desired))).Annotation.Originals
			for _, original := range p.Records.Originals(o) {
				if got, listed := again[original.Name]; !listed || string(got.Value) != original.Value {
					t.Errorf("the original %s=%s of %s is read again as %+v", original.Name, original.Value, o.Ref(), got)
				}
			}
		}
	})
}
