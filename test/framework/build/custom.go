package build

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// untyped has the methods of every builder of a kind whose Go type is in another project.
type untyped[B any] struct {
	base[B, *unstructured.Unstructured]
}

func newUntyped[B any](self B, apiVersion, kind, name string) untyped[B] {
	return untyped[B]{newBase(self, &unstructured.Unstructured{}, apiVersion, kind, name)}
}

// Field sets the field at a path such as "spec.size" to the JSON of a value.
func (b untyped[B]) Field(path string, value any) B {
	text, err := json.Marshal(value)
	utilruntime.Must(err)
	var plain any
	utilruntime.Must(json.Unmarshal(text, &plain))
	utilruntime.Must(unstructured.SetNestedField(b.obj.Object, plain, strings.Split(path, ".")...))
	return b.self
}

// CustomBuilder builds an object of any kind.
type CustomBuilder struct{ untyped[*CustomBuilder] }

// Custom is an empty object.
func Custom(apiVersion, kind, name string) *CustomBuilder {
	b := &CustomBuilder{}
	b.untyped = newUntyped(b, apiVersion, kind, name)
	return b
}

// ScaledObjectBuilder builds one of KEDA's ScaledObjects.
type ScaledObjectBuilder struct{ untyped[*ScaledObjectBuilder] }

// ScaledObject scales the Deployment of the same name by a Prometheus query, and declares no bounds.
func ScaledObject(name string) *ScaledObjectBuilder {
	b := &ScaledObjectBuilder{}
	b.untyped = newUntyped(b, "keda.sh/v1alpha1", "ScaledObject", name)
	return b.Scales(name).Trigger("prometheus", map[string]string{"query": "up"})
}

// Scales names the Deployment.
func (b *ScaledObjectBuilder) Scales(name string) *ScaledObjectBuilder {
	return b.Field("spec.scaleTargetRef.name", name)
}

// Trigger replaces the one trigger.
func (b *ScaledObjectBuilder) Trigger(scaler string, metadata map[string]string) *ScaledObjectBuilder {
	return b.Field("spec.triggers", []map[string]any{{"type": scaler, "metadata": metadata}})
}

// Min sets minReplicaCount.
func (b *ScaledObjectBuilder) Min(n int) *ScaledObjectBuilder {
	return b.Field("spec.minReplicaCount", n)
}

// Max sets maxReplicaCount.
func (b *ScaledObjectBuilder) Max(n int) *ScaledObjectBuilder {
	return b.Field("spec.maxReplicaCount", n)
}

// FederatedHPABuilder builds one of Karmada's FederatedHPAs.
type FederatedHPABuilder struct{ untyped[*FederatedHPABuilder] }

// FederatedHPA scales the Deployment of the same name.
func FederatedHPA(name string) *FederatedHPABuilder {
	b := &FederatedHPABuilder{}
	b.untyped = newUntyped(b, "autoscaling.karmada.io/v1alpha1", "FederatedHPA", name)
	return b.Field("spec.scaleTargetRef", HPA(name).obj.Spec.ScaleTargetRef)
}

// Min sets minReplicas.
func (b *FederatedHPABuilder) Min(n int) *FederatedHPABuilder { return b.Field("spec.minReplicas", n) }

// Max sets maxReplicas.
func (b *FederatedHPABuilder) Max(n int) *FederatedHPABuilder { return b.Field("spec.maxReplicas", n) }

// NodePoolBuilder builds one of Karpenter's NodePools.
type NodePoolBuilder struct{ untyped[*NodePoolBuilder] }

// NodePool declares neither limits nor budgets.
func NodePool(name string) *NodePoolBuilder {
	b := &NodePoolBuilder{}
	b.untyped = newUntyped(b, "karpenter.sh/v1", "NodePool", name)
	return b.Field("spec.template.spec.nodeClassRef", map[string]string{"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "default"}).
		Field("spec.template.spec.requirements", []string{}).
		Field("spec.disruption.consolidateAfter", "0s")
}

// Budget is one of a NodePool's disruption budgets.
type Budget struct {
	Nodes    string   `json:"nodes"`
	Reasons  []string `json:"reasons,omitempty"`
	Schedule string   `json:"schedule,omitempty"`
	Duration string   `json:"duration,omitempty"`
}

// Budgets sets the disruption budgets.
func (b *NodePoolBuilder) Budgets(budgets ...Budget) *NodePoolBuilder {
	return b.Field("spec.disruption.budgets", budgets)
}

// CPULimit sets limits.cpu, as a number.
func (b *NodePoolBuilder) CPULimit(cores int) *NodePoolBuilder {
	return b.Field("spec.limits.cpu", cores)
}
