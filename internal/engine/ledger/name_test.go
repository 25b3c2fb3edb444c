package ledger_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

func TestRecordNamesAreLegalAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 252)
	names := map[string]bool{}
	for _, ref := range []object.Ref{
		key,
		{GroupKind: schema.GroupKind{Group: "example.com", Kind: "Deployment"}, Name: "web"},
		{GroupKind: key.GroupKind, Name: long + "a"},
		{GroupKind: key.GroupKind, Name: long + "b"},
		{GroupKind: key.GroupKind, Name: "Not A Name"},
	} {
		name := ledger.RecordName(ref)
		if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 || names[name] {
			t.Errorf("%v is recorded as %q, which is taken or illegal: %v", ref, name, faults)
		}
		names[name] = true
	}
	if !names["deployment-web"] {
		t.Errorf("an ordinary name is not plain: %v", names)
	}
}

// These names are in users' clusters, so no change to the table of kinds may move them.
func TestRecordNamesAreStable(t *testing.T) {
	for groupKind, want := range map[string]string{
		"Deployment.apps":                     "deployment-web",
		"StatefulSet.apps":                    "statefulset-web",
		"CronJob.batch":                       "cronjob-web",
		"HorizontalPodAutoscaler.autoscaling": "horizontalpodautoscaler-web",
		"ScaledObject.keda.sh":                "scaledobject-web",
		"FederatedHPA.autoscaling.karmada.io": "federatedhpa-web",
		"NodePool.karpenter.sh":               "nodepool-web",
		"SpannerAutoscaler.tidetable.dev":     "spannerautoscaler-web",
		"ReplicaSet.apps":                     "replicaset-web-d508e55c0e",
		"Rollout.argoproj.io":                 "rollout-web-5e29cdd2ca",
	} {
		if got := ledger.RecordName(object.Ref{GroupKind: schema.ParseGroupKind(groupKind), Name: "web"}); got != want {
			t.Errorf("%s: got %s, want %s", groupKind, got, want)
		}
	}
}

func TestARecordCountsOnlyWhereItBelongs(t *testing.T) {
	rollout := v1alpha1.ObjectRef{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Name: "web"}
	pool := v1alpha1.ObjectRef{APIVersion: "karpenter.sh/v1", Kind: "NodePool", Name: "web"}
	withRollout := append(slices.Clone(kinds.Builtin), kinds.Scalable(schema.FromAPIVersionAndKind(rollout.APIVersion, rollout.Kind), "rollouts", nil))
	for _, c := range []struct {
		table           kinds.Table
		target          v1alpha1.ObjectRef
		namespace, name string
		want            bool
	}{
		{kinds.Builtin, pool, "operator", "nodepool-web", true},
		{kinds.Builtin, pool, "shop", "nodepool-web", false},
		{kinds.Builtin, rollout, "shop", "rollout-web", false},
		{kinds.Builtin, rollout, "shop", "rollout-web-5e29cdd2ca", true},
		{withRollout, rollout, "shop", "rollout-web-5e29cdd2ca", true},
	} {
		record := &v1alpha1.ScheduledTarget{Spec: v1alpha1.ScheduledTargetSpec{Target: c.target}}
		record.Namespace, record.Name = c.namespace, c.name
		if _, got := ledger.KeyOf(target.NewInventory(c.table, "operator"), record); got != c.want {
			t.Errorf("%s/%s with %d kinds: got %v", c.namespace, c.name, len(c.table), got)
		}
	}
}
