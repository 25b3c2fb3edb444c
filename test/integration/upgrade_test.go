package integration

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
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
