// Package target knows the kinds that can be scheduled: how each is read, paired, selected and written.
// Each kind is one adapter, in a file of its own. The package does no I/O.
package target

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// Kinds are those that Tidetable knows. Among autoscalers of one workload, the earliest here is written.
var Kinds = []*Kind{Deployment, StatefulSet, ScaledObject, FederatedHPA, HPA, CronJob, NodePool, SpannerAutoscaler}

// Raw is an object as the API server has it.
type Raw interface {
	metav1.Object
	runtime.Object
}

// Kind is the adapter for one kind of object.
type Kind struct {
	schema.GroupVersionKind
	Resource      string
	ClusterScoped bool
	Shape         plan.Shape
	// Autoscaler is true for a kind that governs a workload.
	Autoscaler bool

	// typed makes an empty object, for a kind whose Go type is at hand.
	typed func() Raw
	// paths locates each field in the object.
	paths func(field string) []string
	// accepts reports whether the kind has such a field, and the value is of its type.
	accepts func(field Field) bool
	// read fills in the fields and whatever else is particular to the kind.
	read func(o *Object, raw Raw)
	// values interprets fields, and fields is its inverse. What the original already says is left as it is spelled.
	values func(f Fields) plan.Values
	fields func(v plan.Values, original Fields) Fields

	// The rest is optional.
	legal    func(v, original plan.Values) plan.Values
	check    func(rule *plan.Rule, problems *problem.List)
	ceilings func(name string, original Fields) []*plan.Rule
	// hindrances says why the workload cannot be put to sleep or held at a floor.
	hindrances func(o *Object, original Fields) (sleep, floor string)
	// ahead writes a field ahead of time, in terms that the kind's own controller evaluates.
	ahead func(p *plan.Plan, original Fields, from time.Time) Ahead
	// standing is values for fields that were written ahead: the strictest that they come to.
	standing func(f Fields) plan.Values
	// own picks what someone else declared out of a value that may still contain Tidetable's.
	own func(live string, account *v1alpha1.FieldRecord) string
	// advise warns of what is particular to the kind.
	advise func(o *Object, original Fields, source *plan.Source, problems *problem.List)
	// offAtZero is true for an autoscaler that leaves a workload with no replicas alone.
	offAtZero bool
}

// Known returns the adapter of a kind that Tidetable knows, or nil.
func Known(gk schema.GroupKind) *Kind {
	for _, kind := range Kinds {
		if kind.Kind == gk.Kind && kind.Group == gk.Group {
			return kind
		}
	}
	return nil
}

// Named returns the known kind of that name, or nil.
func Named(name string) *Kind {
	if i := slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Kind == name }); i >= 0 {
		return Kinds[i]
	}
	return nil
}

// New returns an empty object to decode into.
func (k *Kind) New() Raw {
	var raw Raw = &unstructured.Unstructured{}
	if k.typed != nil {
		raw = k.typed()
	}
	raw.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return raw
}

// Decode reads a manifest, which is put in the namespace if it names none.
func (k *Kind) Decode(manifest []byte, namespace string) (*Object, error) {
	raw, err := k.decode(manifest)
	if err != nil {
		return nil, err
	}
	if raw.GetNamespace() == "" {
		raw.SetNamespace(namespace)
	}
	return k.Read(raw), nil
}

func (k *Kind) decode(manifest []byte) (Raw, error) {
	raw := k.New()
	if err := json.Unmarshal(manifest, raw); err != nil {
		return nil, fmt.Errorf("not a %s: %w", k.Kind, err)
	}
	return raw, nil
}

// Label is the kind's name in a metric, where users' kinds must not add series.
func (k *Kind) Label() string {
	if slices.Contains(Kinds, k) {
		return k.Kind
	}
	return "Other"
}

func inSpec(field string) []string { return []string{"spec", field} }

// counts accepts those fields, as counts or absent.
func counts(names ...string) func(Field) bool {
	return func(f Field) bool {
		return slices.Contains(names, f.Name) && (f.Value == "" || Fields{f}.number(f.Name, -1) >= 0)
	}
}
