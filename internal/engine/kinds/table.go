// Package kinds turns TargetKinds, the catalogue's among them, into the table of the kinds that can be scheduled.
// No kind is exported, so that other code must ask a kind what to do and cannot test which one it is.
package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Table lists known kinds, and is never modified. Of several autoscalers on one workload, the one whose kind comes first is written.
type Table []*object.Kind

// Compile returns the kind that a TargetKind describes, which may be invalid.
func Compile(described *v1alpha1.TargetKind) *object.Kind {
	spec := &described.Spec
	if err := Check(spec).Err(); err != nil {
		return invalid(spec, described.Name, fmt.Errorf("TargetKind %s is invalid: %w", described.Name, err))
	}
	kind := describe(spec)
	kind.DescribedBy = described.Name
	return kind
}

// invalid has every shape, so that a source is not blamed for its settings.
func invalid(spec *v1alpha1.TargetKindSpec, name string, err error) *object.Kind {
	kind := Undescribed(Served{GroupVersionKind: groupKindOf(spec).WithVersion(""), ClusterScoped: spec.Scope == apiextensionsv1.ClusterScoped})
	kind.Spec, kind.DescribedBy, kind.Invalid, kind.Shape = spec, name, err, plan.Count|plan.Jobs
	kind.NeedsAPIVersion, kind.NamedOnly = spec.NeedsAPIVersion, spec.NamedOnly
	return kind
}

// With returns the catalogue with compiled TargetKinds in it. Two for one kind make it invalid, since either may have a guard that the other lacks.
func (t Table) With(compiled ...*object.Kind) Table {
	t = slices.Clone(t)
	for _, kind := range slices.SortedFunc(slices.Values(compiled), func(a, b *object.Kind) int { return cmp.Compare(a.DescribedBy, b.DescribedBy) }) {
		switch i := t.Index(kind.GroupKind()); {
		case i < 0:
			t = append(t, kind)
		case additionFor(kind.GroupKind()).fixed: // Check has refused it
		case t[i].DescribedBy == "":
			t[i] = kind
		default:
			t[i] = invalid(kind.Spec, kind.DescribedBy, fmt.Errorf("TargetKinds %s and %s both describe %s; delete one", t[i].DescribedBy, kind.DescribedBy, kind.GroupKind()))
		}
	}
	return t
}

// Index returns the place of a kind, or -1.
func (t Table) Index(gk schema.GroupKind) int {
	return slices.IndexFunc(t, func(k *object.Kind) bool { return k.Kind == gk.Kind && k.Group == gk.Group })
}

// Get returns a kind, or nil if it is not in the table.
func (t Table) Get(gk schema.GroupKind) *object.Kind {
	if i := t.Index(gk); i >= 0 {
		return t[i]
	}
	return nil
}

// Spelling returns the name of a kind that is given in another case, such as "deployment", and any other text as it is.
// The group may be "".
func (t Table) Spelling(group, name string) string {
	spelling := name
	for _, kind := range t {
		if kind.Kind == name {
			return name
		} else if strings.EqualFold(kind.Kind, name) && (group == "" || group == kind.Group) {
			spelling = kind.Kind
		}
	}
	return spelling
}

// AllNamed returns the kinds of that name, in whichever group.
func (t Table) AllNamed(name string) Table {
	return lo.Filter(t, func(k *object.Kind, _ int) bool { return k.Kind == name })
}

// Named returns the kind that a name means by itself, or nil. A TargetKind never takes a name from a kind of the catalogue.
func (t Table) Named(name string) *object.Kind {
	named := lo.Reject(t.AllNamed(name), func(k *object.Kind, _ int) bool { return k.NeedsAPIVersion })
	if len(named) == 1 || len(named) > 1 && Builtin.Get(named[0].GroupKind()) != nil {
		return named[0]
	}
	return nil
}

// ShortNamed returns the kind that kubectl knows by that short name, or nil.
func (t Table) ShortNamed(name string) *object.Kind {
	return lo.FindOrElse(t, nil, func(k *object.Kind) bool { return name != "" && k.ShortName == name })
}

// Wildcard returns the kinds that "*" stands for.
func (t Table) Wildcard() Table {
	return lo.Reject(t, func(k *object.Kind, _ int) bool { return k.ClusterScoped || k.NamedOnly })
}

// GetOrScalable is Get, but takes a kind that is not in the table for a workload with a /scale subresource.
func (t Table) GetOrScalable(gk schema.GroupKind) *object.Kind {
	if kind := t.Get(gk); kind != nil {
		return kind
	}
	return Scalable(gk.WithVersion(""), "", nil)
}

// ClusterScoped reports whether a kind is in the table, and in no namespace.
func (t Table) ClusterScoped(gk schema.GroupKind) bool {
	kind := t.Get(gk)
	return kind != nil && kind.ClusterScoped
}

// Ref names the object that a record or a source in the namespace refers to.
func (t Table) Ref(namespace string, ref v1alpha1.ObjectRef) object.Ref {
	gk := object.GroupKindOf(ref)
	if t.ClusterScoped(gk) {
		namespace = ""
	}
	return object.Ref{GroupKind: gk, Namespace: namespace, Name: ref.Name}
}
