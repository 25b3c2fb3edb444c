package object_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestWhatADeployDeclares(t *testing.T) {
	const originals = `{"object":"Deployment/web","fields":{"replicas":{"original":%d,"held":[10]}}}`
	web := func(replicas, original int, owners string) *build.DeploymentBuilder {
		return build.Deployment("web").Replicas(replicas).Annotation("tidetable.dev/originals", fmt.Sprintf(originals, original)).
			With(func(d *appsv1.Deployment) { d.ManagedFields = entries("replicas", owners) })
	}
	stored := web(10, 3, "helm Apply placeholder")
	for name, c := range map[string]struct {
		stored, proposed build.Builder
		manager, want    string
	}{
		"a new count":                    {stored, web(5, 3, "helm Apply field"), "helm", "5, stays at 10"},
		"the held count, server-side":    {stored, web(10, 3, "helm Apply field"), "helm", "10"},
		"the held count, client-side":    {stored, web(10, 3, "helm Apply placeholder").Annotation(corev1.LastAppliedConfigAnnotation, `{"spec":{"replicas":10}}`), "kubectl", "10"},
		"the held count, from Argo CD":   {stored, web(10, 3, "helm Apply field"), "argocd-controller", ""},
		"no count":                       {stored, web(10, 3, "helm Apply placeholder").Tag("2"), "kubectl", ""},
		"an export from an older window": {web(0, 3, "helm Apply placeholder"), web(10, 4, "helm Apply field"), "helm", "4, stays at 0"},
		"after an unrecorded write":      {web(7, 3, "kubectl Update field"), web(5, 3, "helm Apply field"), "helm", "not amended"},
		"of an object that is not held":  {build.Deployment("web"), build.Deployment("web").Replicas(5), "helm", "not amended"},
	} {
		deploy, err := deployment.ReadDeploy(fixture.JSON(c.stored), fixture.JSON(c.proposed), c.manager)
		if err != nil {
			t.Fatal(err)
		}
		got := "not amended"
		if deploy != nil {
			got = deploy.Declared.Get("replicas").Value
			patch := deploy.Patch(deploy.Declared, []object.Desired{{Field: "replicas", Value: deploy.Old.Fields[0].Value}})
			if original := patch.Result("").Annotation.Originals["replicas"].Value; got != "" && string(original) != got || got == "" && original != deploy.Original("replicas").Value {
				t.Errorf("%s: the annotation's original is %s", name, original)
			}
			if len(patch.Fields) > 0 {
				got += ", stays at " + patch.Fields[0].Value
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
