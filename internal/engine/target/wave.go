package target

import (
	"cmp"
	"iter"

	"tidetable.dev/tidetable/internal/engine/object"
)

// Wave is the target's place in its namespace's order of waking, lowest first. The workload's counts before its autoscaler's.
func (t Target) Wave() (wave int32) {
	for _, o := range t.Objects() {
		wave = cmp.Or(o.Wave, wave)
	}
	return wave
}

// HasWaves reports whether any object in a namespace is in a wave other than 0.
func (inv *Inventory) HasWaves(namespace string) bool { return len(inv.waved[namespace]) > 0 }

// LowerWaves yields the keys of the targets that wake before a target.
func (inv *Inventory) LowerWaves(t Target) iter.Seq[object.Ref] {
	own := t.Wave()
	return inv.inWaves(t.Key.Namespace, func(wave int32) bool { return wave < own })
}

// HigherWaves yields the keys of the targets that wake after a target.
func (inv *Inventory) HigherWaves(t Target) iter.Seq[object.Ref] {
	own := t.Wave()
	return inv.inWaves(t.Key.Namespace, func(wave int32) bool { return wave > own })
}

func (inv *Inventory) inWaves(namespace string, wanted func(wave int32) bool) iter.Seq[object.Ref] {
	objects := inv.waved[namespace]
	if len(objects) > 0 && wanted(0) {
		objects = inv.objects[namespace]
	}
	return func(yield func(object.Ref) bool) {
		for _, o := range objects {
			if key := inv.KeyOf(o); wanted(inv.pair(key).Wave()) && !yield(key) {
				return
			}
		}
	}
}
