package target

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Target returns the objects of a key, and the sources in effect that select them.
func (inv *Inventory) Target(key object.Ref) Target {
	t := inv.pair(key)
	if t.Main == nil && inv.Object(key) != nil { // an autoscaler is part of another target
		return t
	}
	add := func(s *source.Source) {
		if skip := inv.skip(s, t); skip.Reason == "" {
			t.Sources = append(t.Sources, s)
		} else {
			t.SkippedBy, t.Skip = append(t.SkippedBy, s), skip
		}
	}
	for _, s := range inv.Naming(t) {
		if s.MaySelect() {
			add(s)
		}
	}
	for _, namespace := range []string{"", inv.RecordNamespace(key)} {
		for _, s := range inv.selecting[namespace] {
			if inv.selects(s, t) {
				add(s)
			}
		}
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
	if t.Main != nil && t.Main.ScaleTarget != nil {
		return Target{Key: key}
	}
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
	return o != nil && (s.Matches(o) || t.Main != nil && o != t.Main && s.Matches(t.Main)) &&
		slices.ContainsFunc(s.Rules, func(rule *plan.Rule) bool { return o.Shape.Supports(rule.Set) })
}

// Selection is what one source matches, in no order.
type Selection struct {
	// Keys are those of its targets. A named one is there even if it is missing.
	Keys    []object.Ref
	Skipped []v1alpha1.SkippedObject
}

// SelectedBy looks at no other source, unless this one wakes whatever they schedule.
func (inv *Inventory) SelectedBy(s *source.Source) (selection Selection) {
	_, named := s.Named()
	candidates := inv.candidates(s)
	selection.Keys = candidates[:0] // they are filtered in place
	for _, key := range candidates {
		t := inv.pair(key)
		if !named && !inv.selects(s, t) {
			if len(s.Kinds) == 0 && slices.Contains(inv.Target(key).Sources, s) {
				selection.Keys = append(selection.Keys, key)
			}
		} else if skip := inv.skip(s, t); skip.Reason == "" {
			selection.Keys = append(selection.Keys, key)
		} else {
			selection.Skipped = append(selection.Skipped, v1alpha1.SkippedObject{Object: key.Qualified(), Reason: skip.Reason, Message: skip.Message})
		}
	}
	return selection
}

// candidates returns the keys of the targets that are within a source's reach.
func (inv *Inventory) candidates(s *source.Source) []object.Ref {
	if s.State != source.InEffect {
		return nil
	}
	if ref, ok := s.Named(); ok {
		if o := inv.Object(ref); o != nil {
			ref = inv.KeyOf(o)
		}
		return []object.Ref{ref}
	}
	namespaces := []string{s.Key.Namespace}
	switch s.Key.Namespace {
	case "":
		namespaces = lo.Filter(lo.Keys(inv.objects), func(name string, _ int) bool { return name == "" || s.MatchesNamespace(inv.namespaces[name]) })
	case inv.operatorNamespace:
		namespaces = append(namespaces, "")
	}
	return slices.Concat(lo.Map(namespaces, func(namespace string, _ int) []object.Ref { return inv.KeysIn(namespace) })...)
}
