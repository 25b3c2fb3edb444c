package ledger

import (
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Observed is a target as the inventory and its record show it.
type Observed struct {
	target.Target
	RecordNamespace string
	// FormerAutoscalers were written before another took their place, and get their originals back.
	FormerAutoscalers []*object.Object
	// Unknown is a source in the record that cannot be evaluated now, or nil.
	Unknown *source.Source
	// Pause is the one that ends last, or nil. It may have lapsed.
	Pause *source.Pause
	// Waves is nil in a namespace without any.
	Waves Waves
	// Blocked says why the target cannot be written at all, or is "".
	Blocked string

	// inherited are what another record knows of its objects.
	inherited target.Records
}

// Observe reads a target. Its record may be empty.
func Observe(inv *target.Inventory, key object.Ref, record *v1alpha1.ScheduledTargetSpec) Observed {
	obs := Observed{Target: inv.Target(key), RecordNamespace: inv.RecordNamespace(key), Pause: inv.Pause(key.Namespace)}
	if obs.Main != nil && obs.Main.Kind.UsesScale() && obs.Main.Fields[0].Value == "" {
		obs.Main = nil
		if obs.Autoscaler == nil && len(obs.Sources) > 0 {
			obs.Blocked = key.Qualified() + " gives no count, and /scale could not make it absent again; set its replicas"
		}
	}
	for _, o := range obs.UnwrittenAutoscalers() {
		if o.Marked() || target.Records(record.Objects).Object(o) != nil {
			obs.FormerAutoscalers = append(obs.FormerAutoscalers, o)
		}
	}
	for _, id := range record.Sources {
		if s := inv.Source(source.ParseID(obs.RecordNamespace, id)); s != nil && s.State == source.Unknown && (obs.Main == nil || obs.Main.Skip == "") {
			obs.Unknown = s
		}
	}
	return obs
}

// chosen reports whether the target exists, and a source selects it or did before it became unknown.
func (obs *Observed) chosen() bool {
	return obs.Settable() != nil && (len(obs.Sources) > 0 || obs.Unknown != nil)
}

// recordedObjects lists the objects that have a place in the record.
func (obs *Observed) recordedObjects() []*object.Object {
	return append(obs.Objects(), obs.FormerAutoscalers...)
}

func (obs *Observed) overrides() []*source.Source {
	return slices.DeleteFunc(slices.Clone(obs.Sources), func(s *source.Source) bool { return !s.Override })
}
