package target

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Target returns the objects of a key, and the sources in effect that select them.
func (inv *Inventory) Target(key object.Ref) Target {
	if o := inv.Object(key); o != nil && o.ScaleTarget != nil { // part of another target
		return Target{Key: key}
	}
	t := inv.pair(key)
	t.Sources = slices.DeleteFunc(inv.Naming(t), func(s *source.Source) bool { return !s.MaySelect() })
	selecting := slices.DeleteFunc(slices.Concat(inv.selecting[""], inv.selecting[inv.RecordNamespace(key)]), func(s *source.Source) bool { return !inv.selects(s, t) })
	if t.Skip = unsupported(t); t.Skip.Reason != "" {
		t.Sources, t.SkippedBy = nil, append(t.Sources, selecting...)
	} else if t.Skip = inv.hidden(t); t.Skip.Reason != "" {
		t.SkippedBy = selecting
	} else {
		t.Sources = append(t.Sources, selecting...)
	}
	// Unknown sources still count here, so that what a broken Schedule left asleep can be woken.
	if t.Main != nil && slices.ContainsFunc(t.Sources, func(s *source.Source) bool { return !s.Override }) {
		for _, s := range inv.selecting[key.Namespace] {
			if s.Wakes(t.Main) {
				t.Sources = append(t.Sources, s)
			}
		}
	}
	t.Sources, t.SkippedBy = inEffect(t.Sources), inEffect(t.SkippedBy)
	return t
}

func inEffect(sources []*source.Source) []*source.Source {
	sources = slices.DeleteFunc(sources, func(s *source.Source) bool { return s.State != source.InEffect })
	slices.SortFunc(sources, func(a, b *source.Source) int { return cmp.Compare(a.ID, b.ID) })
	return sources
}

// pair returns a target without its sources.
func (inv *Inventory) pair(key object.Ref) Target {
	t := Target{Key: key, Main: inv.Object(key)}
	if t.Main != nil && t.Main.Shape.Has(plan.Bounds|plan.Jobs|plan.Pool) {
		return t // nothing that an autoscaler can scale
	}
	for _, o := range inv.autoscalers[key] {
		switch {
		case o.Managed():
			t.ManagedAutoscaler = o
		case t.Autoscaler == nil:
			t.Autoscaler = o
		default:
			t.OtherAutoscalers = append(t.OtherAutoscalers, o)
		}
	}
	return t
}

// Naming returns the sources that name a target or one of its autoscalers, whatever their state.
func (inv *Inventory) Naming(t Target) []*source.Source {
	sources := slices.Clone(inv.naming[t.Key])
	for _, o := range append(withoutNil(t.Autoscaler), t.UnwrittenAutoscalers()...) {
		sources = append(sources, inv.naming[o.Ref()]...)
	}
	return sources
}

func (inv *Inventory) selects(s *source.Source, t Target) bool {
	if s.Key.Namespace == "" && t.Key.Namespace != "" && !s.MatchesNamespace(inv.namespaces[t.Key.Namespace]) {
		return false
	}
	o := t.Settable()
	return o != nil && slices.ContainsFunc(t.Objects(), s.Matches) &&
		slices.ContainsFunc(s.Rules, func(rule *plan.Rule) bool { return o.Shape.Supports(rule.Set) })
}

// SelectedBy returns the keys of a source's targets, in no order. A named one is there even if it is missing.
func (inv *Inventory) SelectedBy(s *source.Source) []object.Ref {
	_, named := s.Named()
	return slices.DeleteFunc(inv.candidates(s), func(key object.Ref) bool {
		t := inv.Target(key)
		return slices.Contains(t.SkippedBy, s) || !named && !slices.Contains(t.Sources, s)
	})
}

// candidates returns the keys of the targets that are within a source's reach.
func (inv *Inventory) candidates(s *source.Source) []object.Ref {
	if s.State != source.InEffect {
		return nil
	}
	if ref, ok := s.Named(); ok {
		if o := inv.Object(ref); o != nil {
			ref = o.TargetKey()
		}
		return []object.Ref{ref}
	}
	namespaces := []string{s.Key.Namespace}
	switch s.Key.Namespace {
	case "":
		namespaces = slices.Collect(maps.Keys(inv.objects))
	case inv.operatorNamespace:
		namespaces = append(namespaces, "")
	}
	return lo.FlatMap(namespaces, func(namespace string, _ int) []object.Ref { return inv.KeysIn(namespace) })
}
