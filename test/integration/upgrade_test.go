package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/catalogue"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// loadReleased stores the objects as the released operator left them. The API server gives them new identities, so the
// records are changed to match, as they do in an upgrade.
func (c cluster) loadReleased() {
	list := framework.YAML(framework.RepositoryFile(c.T, "test/integration/testdata/released/stored.yaml")).Manifest()
	created := map[string]*unstructured.Unstructured{}
	for _, stored := range framework.Must(list.ToList())(c.T).Items {
		objects, _, _ := unstructured.NestedFieldNoCopy(stored.Object, "spec", "objects")
		for i := 0; stored.GetKind() == v1alpha1.KindScheduledTarget && i < len(objects.([]any)); i++ {
			recorded := objects.([]any)[i].(map[string]any)
			o := created[recorded["uid"].(string)]
			recorded["uid"], recorded["resourceVersion"], recorded["generation"] = string(o.GetUID()), o.GetResourceVersion(), o.GetGeneration()
		}
		created[string(stored.GetUID())] = c.restore(&stored, true)
	}
}

func TestUpgradeFromTheRelease(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter}})
	c.at(12)
	c.operator.stop()
	c.loadReleased()
	fields := []struct{ ref, template, held, original string }{
		{"Deployment/asleep", framework.Replicas, "0", "3"},
		{"Deployment/asleep-under-hpa", framework.Replicas, "0", "3"},
		{"Deployment/asleep-under-keda", framework.Replicas, "0", "3"},
		{"Deployment/floor", framework.Replicas, "10", "10"}, // it is the HPA's to lower
		{"Deployment/released", framework.Replicas, "3", "3"},
		{"HorizontalPodAutoscaler/floor", framework.Bounds, "10-20", "3-8"},
		{"HorizontalPodAutoscaler/asleep-under-hpa", framework.Bounds, "3-8", "3-8"},
		{"ScaledObject/asleep-under-keda", "{.spec.minReplicaCount} " + framework.KEDAPause, "3 0", "3 "},
		{"CronJob/report", framework.Suspend, "true", "false"},
		{"NodePool/general", "{.spec.limits.cpu} {.spec.disruption.budgets[-1:].nodes}", "0 0", "100 20%"},
	}
	var histories []*framework.History
	for _, f := range fields {
		histories = append(histories, c.Follow(f.ref, f.template))
	}
	deployWith := func(changes ...string) {
		for _, f := range fields {
			c.AwaitDisowned(f.ref)
		}
		declared := strings.NewReplacer(changes...).Replace(framework.RepositoryFile(t, "test/integration/testdata/released/declared.yaml"))
		c.Kubectl("apply", "--server-side", "--field-manager=helm", "-f", framework.TempFile(t, declared))
	}

	c.operator.start()
	deployWith("invalid/app", "invalid/next")
	for i, f := range fields {
		histories[i].Were(f.held)
	}
	c.at(18)
	for _, f := range fields {
		c.Await(f.ref, f.template, f.original)
	}
	deployWith(": 3", ": 4", "suspend: false", "suspend: true", `"100"`, `"200"`)
	c.AwaitReplicas("released", 4)
}

// The release reached every kind through /scale, and recorded that as "replicas", whichever field it wrote.
func TestUpgradeOfKindsThatWentThroughScale(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{Values: catalogue.AllOn()})
	c.operator.stop()
	cases := []struct {
		kind, scaled, template string
		held                   int
		// steps are all that the template gives from the upgrade until the Schedule has gone.
		steps []string
	}{
		{"Prometheus", "shards", "{.spec.shards} {.spec.replicas}", 0, []string{"0 2", "3 2", "3 0", "3 2"}},
		{"Cluster", "instances", `{.spec.instances} {.metadata.annotations.cnpg\.io/hibernation}`, 1, []string{"1 ", "3 "}},
		{"Kibana", "count", "{.spec.count}", 0, []string{"0", "3"}},
		{"Rollout", "replicas", "{.spec.replicas}", 0, []string{"0", "3"}},
	}
	var checks []func()
	for _, test := range cases {
		e, _ := lo.Find(catalogue.Entries(), func(e catalogue.Entry) bool { return e.Switch == test.kind })
		o := e.Rows[0].Manifest("a", fmt.Appendf(nil, `{"spec":{%q:3}}`, test.scaled))
		c.ApplyCRD(build.ScalableCRD(e.Kind.Group, e.Kind.Kind).Plural(e.Kind.Resource).With(func(crd *apiextensionsv1.CustomResourceDefinition) {
			crd.Spec.Versions[0].Name, crd.Spec.Versions[0].Subresources.Scale.SpecReplicasPath = o.GroupVersionKind().Version, ".spec."+test.scaled
		}))
		ref, name := fmt.Sprintf("%s.%s.%s/a", e.Kind.Kind, o.GroupVersionKind().Version, e.Kind.Group), strings.ToLower(test.kind)
		c.Deploy("helm", framework.YAML(framework.Must(o.MarshalJSON())(t)), build.Schedule(name).Target(test.kind, "a").OfAPIVersion(o.GetAPIVersion()).Default(build.Replicas(test.held)))
		c.Kubectl("patch", e.Name+"/a", "--subresource=scale", "--type=merge", "--field-manager=tidetable", fmt.Sprintf(`--patch={"spec":{"replicas":%d}}`, test.held))
		o = c.Object(ref)
		record := ledger.RecordName(object.Ref{GroupKind: e.Kind.GroupKind(), Namespace: c.Namespace, Name: "a"})
		c.Apply(framework.YAML(fmt.Sprintf(`{apiVersion: tidetable.dev/v1alpha1, kind: ScheduledTarget, metadata: {name: %s}, spec: {
  target: {apiVersion: %s, kind: %s, name: a}, sources: [Schedule/%s], original: replicas=3, present: {values: replicas=%d},
  objects: [{apiVersion: %[2]s, kind: %[3]s, name: a, uid: %[6]q, resourceVersion: %[7]q, generation: %[8]d, fields: [{name: replicas, original: "3", held: true, applied: "%[5]d"}]}]}}`,
			record, o.GetAPIVersion(), test.kind, name, test.held, o.GetUID(), o.GetResourceVersion(), o.GetGeneration())))
		history := c.Follow(ref, test.template)
		checks = append(checks, func() {
			c.AwaitReady("Schedule/" + name)
			c.Delete("Schedule/" + name)
			c.AwaitGone("ScheduledTarget/" + record)
			c.AwaitNoTrace(ref)
			history.Were(test.steps...)
		})
	}
	c.operator.start()
	for _, check := range checks {
		check()
	}
}
