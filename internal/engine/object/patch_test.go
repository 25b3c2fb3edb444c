package object_test

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestRequest(t *testing.T) {
	web, autoscaler := fixture.Object(t, build.Deployment("web")), fixture.Object(t, build.HPA("web").Min(2))
	web.ResourceVersion, autoscaler.ResourceVersion = "7", "7"
	for want, patch := range map[string]object.Patch{
		`{"metadata":{"resourceVersion":"7"},"spec":{"replicas":0}}`:                                                     {Object: web, Fields: object.Fields{{Name: "replicas", Value: "0"}}},
		`{"metadata":{"annotations":{"tidetable.dev/originals":null},"resourceVersion":"7"}}`:                            {Object: web, Annotation: new("")},
		`{"metadata":{"managedFields":[{}],"resourceVersion":"7"}}`:                                                      {Object: web, ManagedFields: []metav1.ManagedFieldsEntry{}},
		`{"metadata":{"annotations":{"tidetable.dev/originals":"x"},"resourceVersion":"7"},"spec":{"minReplicas":null}}`: {Object: autoscaler, Fields: object.Fields{{Name: "minReplicas"}}, Annotation: new("x")},
	} {
		if got := string(patch.Request()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// The operator drops the echo of its own write by comparing it with Result.
func TestOperationsAndResultAgree(t *testing.T) {
	for _, c := range []struct {
		object build.Builder
		field  object.Field
	}{
		{build.Deployment("web").Replicas(2), object.Field{Name: "replicas", Value: "10"}},
		{build.HPA("web").Min(2), object.Field{Name: "minReplicas"}},
		{build.NodePool("general"), object.Field{Name: "limits.nvidia.com/gpu", Value: `"4"`}},
	} {
		o := fixture.Object(t, c.object)
		annotation := o.AnnotationFor(o.Fields, []object.Desired{{Object: o, Field: c.field.Name, Value: c.field.Value, Held: true}})
		patch := object.Patch{Object: o, Fields: object.Fields{c.field}, Annotation: &annotation}
		text, _ := json.Marshal(patch.Operations(fixture.JSON(c.object)))
		operations, err := jsonpatch.DecodePatch(text)
		if err == nil {
			text, err = operations.Apply(fixture.JSON(c.object))
		}
		if err != nil {
			t.Fatal(err)
		}
		patched, err := o.Kind.Decode(text, fixture.Namespace)
		if err != nil {
			t.Fatal(err)
		}
		predicted := patch.Result("")
		for _, got := range []*object.Object{patched, predicted} {
			if got.Fields.Get(c.field.Name).Value != c.field.Value || !got.Annotation.Originals[c.field.Name].Holds(c.field.Value) || !got.Marked() || got.Equivalent(o) {
				t.Errorf("%s became %+v", o.Ref().Qualified(), got)
			}
		}
		if patch.Scales() && !predicted.Equivalent(patched) {
			t.Errorf("predicted %+v, got %+v", predicted, patched)
		}
	}
}

func TestACountKeepsAnAnnotationThatListsItsValue(t *testing.T) {
	const listed = `{"object":"Deployment/web","fields":{"replicas":{"original":2,"held":[10,0]}}}`
	o := fixture.Object(t, build.Deployment("web").Replicas(2).Annotation("tidetable.dev/originals", listed))
	for value, want := range map[string]string{"0": listed, "7": `{"object":"Deployment/web","fields":{"replicas":{"original":2,"held":[7]}}}`} {
		if got := o.AnnotationFor(o.Fields, []object.Desired{{Object: o, Field: "replicas", Value: value, Held: true}}); got != want {
			t.Errorf("for %s: got %s, want %s", value, got, want)
		}
	}
}

// The webhook has kept 2 in place of a declared 5. Without that entry, the next operator would take 2 for the original.
func TestAnAnnotationKeepsListingTheLiveCount(t *testing.T) {
	o := fixture.Object(t, build.Deployment("web").Replicas(2).Annotation("tidetable.dev/originals", `{"object":"Deployment/web","fields":{"replicas":{"original":5,"held":[2]}}}`))
	got := o.AnnotationFor(object.Fields{{Name: "replicas", Value: "5"}}, []object.Desired{{Object: o, Field: "replicas", Value: "0", Held: true}})
	if want := `{"object":"Deployment/web","fields":{"replicas":{"original":5,"held":[0,2]}}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOlder(t *testing.T) {
	for versions, want := range map[[2]string]bool{{"9", "10"}: true, {"10", "9"}: false, {"9", "9"}: false, {"", "9"}: false, {"9", "x"}: false} {
		if got := object.Older(versions[0], versions[1]); got != want {
			t.Errorf("%q: got %v", versions, got)
		}
	}
}
