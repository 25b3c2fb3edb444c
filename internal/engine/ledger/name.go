package ledger

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

// unhashed are the kinds whose records have no hash in their names. The list is part of the stored format, and has
// nothing to do with which kinds are known: any change to it would orphan stored originals.
var unhashed = sets.New(
	"Deployment.apps", "StatefulSet.apps", "CronJob.batch", "HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh",
	"FederatedHPA.autoscaling.karmada.io", "NodePool.karpenter.sh", "SpannerAutoscaler.tidetable.dev",
)

// RecordName is the name of a target's record. It depends on nothing but the key.
func RecordName(key object.Ref) string {
	name := strings.ToLower(key.Kind) + "-" + key.Name
	if unhashed.Has(key.GroupKind.String()) && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	// Two groups may have a kind of the same name, and an autoscaler may refer to any text at all.
	sum := sha256.Sum256([]byte(key.Group + "/" + key.String()))
	name = strings.TrimRight(name[:min(len(name), 200)], "-.")
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		name = "target"
	}
	return fmt.Sprintf("%s-%x", name, sum[:5])
}

// KeyOf returns the target that a record is about, and whether the record has that target's name and namespace.
// Any other record must be ignored, so that no namespace can speak for a cluster-scoped object.
func KeyOf(inv *target.Inventory, record *v1alpha1.ScheduledTarget) (object.Ref, bool) {
	key := kinds.Builtin.Ref(record.Namespace, record.Spec.Target) // a record must outlast its TargetKind
	if record.Spec.ClusterScoped {
		key.Namespace = ""
	}
	return key, record.Name == RecordName(key) && record.Namespace == inv.RecordNamespace(key)
}
