package target

import (
	"cmp"
	"slices"

	"tidetable.dev/tidetable/internal/engine/source"
)

// PutPause adds or replaces a pause.
func (inv *Inventory) PutPause(p *source.Pause) {
	inv.RemovePause(p.Key)
	inv.pauses[p.Key.Namespace] = append(inv.pauses[p.Key.Namespace], p)
}

// RemovePause forgets a pause.
func (inv *Inventory) RemovePause(key source.Key) {
	for _, p := range inv.pauses[key.Namespace] {
		if p.Key == key {
			removeFrom(&inv.pauses, key.Namespace, p)
		}
	}
}

// Pause returns the pause that ends last among those of a namespace and of the cluster, or nil. It may have lapsed.
func (inv *Inventory) Pause(namespace string) *source.Pause {
	pauses := slices.Concat(inv.pauses[""], inv.pauses[namespace])
	if len(pauses) == 0 {
		return nil
	}
	return slices.MaxFunc(pauses, func(a, b *source.Pause) int {
		order := a.Until.Compare(b.Until)
		if a.Until.IsZero() || b.Until.IsZero() { // no end is later than any
			order = -order
		}
		return cmp.Or(order, cmp.Compare(b.Key.ID(), a.Key.ID()))
	})
}
