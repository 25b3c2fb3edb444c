// Package object reads the few fields that Tidetable needs from an object, and builds the patches that change them.
// What differs between kinds is asked of the object's Kind.
package object

import (
	"fmt"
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

// Raw is a whole object, as the API server has it.
type Raw interface {
	metav1.Object
	runtime.Object
}

// Kind says how one kind of object is read, planned and written. Package kinds has the values.
type Kind struct {
	schema.GroupVersionKind
	Resource      string
	ClusterScoped bool
	// Shape is what any object of the kind may have.
	Shape plan.Shape
	// Spec describes the kind. It is nil for one that is known only by its /scale, or not at all.
	Spec *v1alpha1.TargetKindSpec
	// DescribedBy names the TargetKind in the cluster or among the files that has the Spec, or is "" for the catalogue.
	DescribedBy string
	// Invalid says why that TargetKind cannot be used. The kind's objects are then not read, and stay as they are.
	Invalid error
	// Writes lists the paths that may be written.
	Writes []Path

	// Path locates one of the kind's fields, and is nil for any other name.
	Path func(field string) Path
	// Accepts reports whether the kind has the field, and the value is of its type.
	Accepts func(Field) bool
	// ReadFields fills in the object's fields, and whatever else is particular to the kind.
	ReadFields func(o *Object, raw Raw)
	// Evaluate fills in what depends on the fields and on the annotation too: Ready, Requests, Guard and Skip.
	Evaluate func(o *Object, raw Raw)
	// Values interprets fields, and Fields is its inverse. A value that equals the original keeps the original's spelling.
	Values func(Fields) plan.Values
	Fields func(v plan.Values, original Fields) Fields

	// Everything below is optional.

	// ScalePath is the field that the kind's /scale writes, if it has one.
	ScalePath Path
	// StoredNames are the fields that records name by something other than their paths.
	StoredNames map[string]Path
	// Defaults are what the API server puts in place of absent fields. They are known only for Kubernetes' own kinds.
	Defaults Fields
	// Dependents lists, for a field, the others whose originals are valid only beside its own.
	Dependents map[string][]string
	// ShortName is kubectl's, such as "deploy".
	ShortName string
	// NeedsAPIVersion is true if the name alone does not mean this kind. NamedOnly keeps it out of kinds: ["*"].
	NeedsAPIVersion, NamedOnly bool
	// AlwaysReadable is true if the operator may list the kind for another purpose, so that a list shows no right to write it.
	AlwaysReadable bool
	// AlsoIn lists other API groups that are known to have a kind of this name.
	AlsoIn []string
	// Unit is what the kind counts, if not replicas.
	Unit string
	// ReadyTimeout is how long new capacity may take, if that is more than a few minutes.
	ReadyTimeout time.Duration
	// NewTyped makes an empty object of the kind's Go type. Without it objects are unstructured.
	NewTyped func() Raw
	// IsOperator recognizes Tidetable's own workload, among the objects of its namespace.
	IsOperator func(*Object) bool

	// Autoscaler is true for a kind that scales a workload.
	Autoscaler bool
	// OffAtZero is true for an autoscaler that leaves a workload alone that someone else took to zero.
	OffAtZero bool
	// InEveryCluster is true for an autoscaler that the operator must have listed before it writes any workload.
	InEveryCluster bool
	// ManagedBy is another autoscaler that creates objects of this kind. Tidetable never writes those.
	ManagedBy schema.GroupKind

	// Normalize turns planned values into ones that the kind accepts.
	Normalize func(v, original plan.Values) plan.Values
	// Constrain takes its place where that depends on the object.
	Constrain func(o *Object, original Fields, v plan.Values) plan.Values
	// CheckRule refuses settings that no object of the kind can take.
	CheckRule func(rule *plan.Rule, problems *problem.List)
	// Advise warns of settings that one object will not follow as its owner expects.
	Advise func(o *Object, original Fields, rules []*plan.Rule, problems *problem.List)
	// Obstacles says why an object cannot be put to sleep, be kept at a min, or take any count.
	Obstacles func(o *Object, original Fields) Obstacles
	// Ahead is set for a kind whose own controller follows a schedule.
	Ahead *AheadWriter
}

// Obstacles are messages; an empty one is no obstacle.
type Obstacles struct{ Sleep, Min, Count string }

// AheadWriter writes a plan into a field ahead of time, in terms that the kind's own controller evaluates.
type AheadWriter struct {
	Write func(p *plan.Plan, original Fields, from time.Time) Ahead
	// Ceilings are the scheduled entries that the original has itself.
	Ceilings func(name string, original Fields) []*plan.Rule
	// Strictest is the strictest that written fields ever come to.
	Strictest func(Fields) plan.Disruption
	// Strip takes Tidetable's entries out of a value that someone has edited.
	Strip func(live string, record *v1alpha1.FieldRecord) string
}

// Ahead is a field that is written ahead of time.
type Ahead struct {
	Field
	// The value is exact between From and Horizon, and is written again at Refresh.
	From, Horizon, Refresh time.Time
	// Dated is true if the value says anything about time.
	Dated bool
}

// UsesScale reports whether the kind's one field is a count that is written through /scale.
func (k *Kind) UsesScale() bool { return k.Path(Replicas) != nil }

// Subject describes to the plan an object of this kind that has this shape and these original values.
func (k *Kind) Subject(shape plan.Shape, original plan.Values) plan.Subject {
	subject := plan.Subject{Shape: shape, Original: original}
	if k.Normalize != nil {
		subject.Normalize = func(v plan.Values) plan.Values { return k.Normalize(v, original) }
	}
	return subject
}

// OriginalOf returns the original that follows from a value that someone else declared.
func (k *Kind) OriginalOf(declared string, record *v1alpha1.FieldRecord) string {
	if k.Ahead != nil {
		return k.Ahead.Strip(declared, record)
	}
	return declared
}

// New returns an empty object to decode into.
func (k *Kind) New() Raw {
	var raw Raw = &unstructured.Unstructured{}
	if k.NewTyped != nil {
		raw = k.NewTyped()
	}
	raw.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return raw
}

// Decode reads a manifest, which is put in the namespace if it names none.
func (k *Kind) Decode(manifest []byte, namespace string) (*Object, error) {
	raw, err := k.unmarshal(manifest)
	if err != nil {
		return nil, err
	}
	if raw.GetNamespace() == "" {
		raw.SetNamespace(namespace)
	}
	return k.Read(raw), nil
}

func (k *Kind) unmarshal(manifest []byte) (Raw, error) {
	raw := k.New()
	if err := json.Unmarshal(manifest, raw); err != nil {
		return nil, fmt.Errorf("not a %s: %w", k.Kind, err)
	}
	return raw, nil
}
