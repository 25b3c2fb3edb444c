package integration

import (
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

func (s scene) readFile(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(path)
	s.check(err)
	return string(text)
}

// loadReleased stores the objects as the released operator left them. The API server gives them new identities, so the
// records are changed to match, as they do in an upgrade.
func (s scene) loadReleased() {
	decoded, err := controlplane.Decode(s.readFile("testdata/released/stored.yaml"))
	s.check(err)
	list, err := decoded[0].ToList()
	s.check(err)
	created := map[string]*unstructured.Unstructured{}
	for _, stored := range list.Items {
		accounts, _, _ := unstructured.NestedFieldNoCopy(stored.Object, "spec", "objects")
		for i := 0; stored.GetKind() == v1alpha1.KindScheduledTarget && i < len(accounts.([]any)); i++ {
			account := accounts.([]any)[i].(map[string]any)
			o := created[account["uid"].(string)]
			account["uid"], account["resourceVersion"], account["generation"] = string(o.GetUID()), o.GetResourceVersion(), o.GetGeneration()
		}
		created[string(stored.GetUID())] = s.restore(&stored, true)
	}
}

// restore creates an object from a backup as Velero does, which patches the managedFields back.
func (s scene) restore(backup *unstructured.Unstructured, withManagedFields bool) *unstructured.Unstructured {
	s.t.Helper()
	o := &unstructured.Unstructured{Object: map[string]any{"spec": backup.DeepCopy().Object["spec"]}}
	o.SetGroupVersionKind(backup.GroupVersionKind())
	o.SetNamespace(backup.GetNamespace())
	o.SetName(backup.GetName())
	o.SetLabels(backup.GetLabels())
	o.SetAnnotations(backup.GetAnnotations())
	s.check(client.IgnoreAlreadyExists(s.Client.Create(s.t.Context(), o, client.FieldOwner("velero"))))
	if withManagedFields && o.GetUID() != "" {
		created := o.DeepCopy()
		o.SetManagedFields(backup.GetManagedFields())
		s.check(client.IgnoreNotFound(s.Client.Patch(s.t.Context(), o, client.MergeFrom(created), client.FieldOwner("velero"))))
	}
	return o
}

func TestUpgradeFromTheRelease(t *testing.T) {
	t.Parallel()
	r := newRigWithWebhook(t, controlplane.Options{Peers: []controlplane.Peer{controlplane.KEDA, controlplane.Karpenter}})
	s := r.scene(t, "default")
	s.at(12)
	r.stop()
	s.loadReleased()
	const pause = `{.spec.minReplicaCount} {.metadata.annotations.autoscaling\.keda\.sh/paused-replicas}`
	fields := []struct{ ref, template, held, original string }{
		{"Deployment/asleep", count, "0", "3"},
		{"Deployment/asleep-under-hpa", count, "0", "3"},
		{"Deployment/asleep-under-keda", count, "0", "3"},
		{"Deployment/floor", count, "10", "10"}, // it is the HPA's to lower
		{"Deployment/released", count, "3", "3"},
		{"HorizontalPodAutoscaler/floor", bounds, "10-20", "3-8"},
		{"HorizontalPodAutoscaler/asleep-under-hpa", bounds, "3-8", "3-8"},
		{"ScaledObject/asleep-under-keda", pause, "3 0", "3 "},
		{"CronJob/report", "{.spec.suspend}", "true", "false"},
		{"NodePool/general", "{.spec.limits.cpu} {.spec.disruption.budgets[-1:].nodes}", "0 0", "100 20%"},
	}
	var histories []history
	for _, f := range fields {
		histories = append(histories, s.follow(f.ref, f.template))
	}
	declared := s.readFile("testdata/released/declared.yaml")
	deploy := func(manifests string) {
		for _, f := range fields {
			s.awaitDisowned(f.ref)
		}
		s.kubectlApply(manifests, "--server-side", "--field-manager=helm")
	}

	r.start(t)
	deploy(strings.ReplaceAll(declared, "invalid/app", "invalid/next"))
	for i, f := range fields {
		histories[i].were(f.held)
	}
	s.at(18)
	for _, f := range fields {
		s.await(f.ref, f.template, f.original)
	}
	deploy(strings.NewReplacer(": 3", ": 4", "suspend: false", "suspend: true", `"100"`, `"200"`).Replace(declared))
	s.awaitReplicas("released", 4)
}
