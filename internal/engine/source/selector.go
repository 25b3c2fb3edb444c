package source

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
)

// Selector is a source's spec.target, compiled.
type Selector struct {
	// Kinds is empty for an Override that wakes whatever is scheduled.
	Kinds []schema.GroupVersionKind
	// Wildcard is true if spec.target has "*".
	Wildcard bool
	// UnknownKind is true if it names a kind that the table lacks, and gives no apiVersion.
	UnknownKind bool
	// TargetName is "" if objects are selected by label.
	TargetName string
	// Ambiguous are kinds in spec.target's API group that have the name of a known kind.
	// The source must be compiled again when one of them comes or goes.
	Ambiguous []schema.GroupKind

	listedKinds        int
	named              *object.Ref
	labels, namespaces labels.Selector
	valid              bool
}

// Named returns the one object that the source names, if there is just one.
func (s *Selector) Named() (object.Ref, bool) {
	if s.named == nil {
		return object.Ref{}, false
	}
	return *s.named, true
}

// ListedKinds returns the Kinds that spec.target names. The others come from "*", and may be absent or forbidden.
func (s *Selector) ListedKinds() []schema.GroupVersionKind { return s.Kinds[:s.listedKinds] }

// HasKind reports whether a kind is among the Kinds.
func (s *Selector) HasKind(gk schema.GroupKind) bool {
	return slices.ContainsFunc(s.Kinds, func(gvk schema.GroupVersionKind) bool { return gvk.GroupKind() == gk })
}

// Matches reports whether an object has one of the kinds, and the name or the labels.
func (s *Selector) Matches(o *object.Object) bool {
	if !s.HasKind(o.Kind.GroupKind()) {
		return false
	}
	if s.labels == nil {
		return o.Name == s.TargetName
	}
	return s.labels.Matches(labels.Set(o.Labels))
}

// Wakes reports whether the source is an Override without a kind, and an object has its labels.
func (s *Selector) Wakes(o *object.Object) bool {
	return len(s.Kinds) == 0 && s.labels.Matches(labels.Set(o.Labels))
}

// WakesAll reports whether the source is an Override that wakes whatever is scheduled in its namespace.
func (s *Selector) WakesAll() bool {
	return s.valid && len(s.Kinds) == 0 && s.labels != nil && s.labels.Empty()
}

// MatchesNamespace reports whether a ClusterSchedule selects in a namespace with these labels.
func (s *Selector) MatchesNamespace(namespaceLabels map[string]string) bool {
	return s.namespaces != nil && s.namespaces.Matches(labels.Set(namespaceLabels))
}
