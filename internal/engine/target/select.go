package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tidetable.dev/tidetable/api/v1alpha1"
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
	selecting := slices.Concat(inv.selecting[""], inv.selecting[inv.RecordNamespace(key)])
	if len(selecting) > 0 && !inv.excluded(t) {
		for _, s := range selecting {
			if inv.selects(s, t) {
				t.Sources = append(t.Sources, s)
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
	t.Sources = slices.DeleteFunc(t.Sources, func(s *source.Source) bool { return s.State != source.InEffect })
	slices.SortFunc(t.Sources, func(a, b *source.Source) int { return cmp.Compare(a.ID, b.ID) })
	return t
}

// pair returns a target without its sources.
func (inv *Inventory) pair(key object.Ref) Target {
	t := Target{Key: key, Main: inv.Object(key)}
	if t.Main != nil && t.Main.Kind.Shape != plan.Count {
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
		slices.ContainsFunc(s.Rules, func(rule *plan.Rule) bool { return o.Kind.Shape.Supports(rule.Set) })
}

// excluded reports whether a target is hidden from selectors.
func (inv *Inventory) excluded(t Target) bool {
	if name := t.Key.Namespace; name != "" {
		labels, known := inv.namespaces[name]
		if !known || labels[v1alpha1.ExcludeLabel] == "true" || strings.HasPrefix(name, "kube-") {
			return true
		}
	}
	return slices.ContainsFunc(t.Objects(), func(o *object.Object) bool {
		operator := o.Namespace == inv.operatorNamespace && o.Kind.IsOperator != nil && o.Kind.IsOperator(o)
		return operator || o.Controller != "" || o.Labels[v1alpha1.ExcludeLabel] == "true"
	})
}

// SelectedBy returns the keys of a source's targets, in no order. A named one is there even if it is missing.
func (inv *Inventory) SelectedBy(s *source.Source) []object.Ref {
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
	var keys []object.Ref
	for _, namespace := range namespaces {
		for _, key := range inv.KeysIn(namespace) {
			if slices.Contains(inv.Target(key).Sources, s) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
