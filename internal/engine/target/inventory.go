package target

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/shrink"
)

// Inventory indexes objects, namespaces and sources. It is not safe for concurrent writes.
type Inventory struct {
	kinds             kinds.Table
	kindNames         map[schema.GroupKind]string // of the table's kinds and the objects', also by their lower case
	operatorNamespace string

	namespaces  map[string]map[string]string // their labels
	objects     byNamespace
	waved       byNamespace                     // those of them that are not in wave 0
	autoscalers map[object.Ref][]*object.Object // by workload
	sources     map[source.Key]*source.Source
	naming      map[object.Ref][]*source.Source // by the object that they name
	selecting   map[string][]*source.Source     // the other sources, by their namespace
	pauses      map[string][]*source.Pause      // by their namespace
}

// NewInventory returns an empty inventory.
func NewInventory(table kinds.Table, operatorNamespace string) *Inventory {
	inv := &Inventory{
		operatorNamespace: operatorNamespace,
		kindNames:         map[schema.GroupKind]string{},
		namespaces:        map[string]map[string]string{},
		objects:           byNamespace{},
		waved:             byNamespace{},
		autoscalers:       map[object.Ref][]*object.Object{},
		sources:           map[source.Key]*source.Source{},
		naming:            map[object.Ref][]*source.Source{},
		selecting:         map[string][]*source.Source{},
		pauses:            map[string][]*source.Pause{},
	}
	inv.SetKinds(table)
	return inv
}

// Kinds returns the table of known kinds.
func (inv *Inventory) Kinds() kinds.Table { return inv.kinds }

// SetKinds replaces the table. The caller must put the objects of any kind that changed again.
func (inv *Inventory) SetKinds(table kinds.Table) {
	inv.kinds = table
	for _, kind := range table {
		inv.learnKindName(kind.GroupKind())
	}
}

// RecordNamespace is the namespace of a target's record, and of its Overrides.
func (inv *Inventory) RecordNamespace(key object.Ref) string {
	return cmp.Or(key.Namespace, inv.operatorNamespace)
}

// PutNamespace stores a namespace's labels. Nothing is selected by label in a namespace that was not put, since it may be excluded.
func (inv *Inventory) PutNamespace(name string, labels map[string]string) {
	inv.namespaces[name] = labels
}

// HasNamespace reports whether a namespace was put with those labels.
func (inv *Inventory) HasNamespace(name string, labels map[string]string) bool {
	old, known := inv.namespaces[name]
	return known && maps.Equal(old, labels)
}

// RemoveNamespace forgets a namespace's labels.
func (inv *Inventory) RemoveNamespace(name string) { delete(inv.namespaces, name) }

// Object returns an object, or nil.
func (inv *Inventory) Object(ref object.Ref) *object.Object { return inv.objects[ref.Namespace][ref] }

// PutObject adds or replaces an object.
func (inv *Inventory) PutObject(o *object.Object) {
	inv.unpair(inv.Object(o.Ref()))
	inv.objects.put(o)
	if inv.waved.remove(o.Ref()); o.Wave != 0 {
		inv.waved.put(o)
	}
	if inv.learnKindName(o.Kind.GroupKind()); o.ScaleTarget != nil {
		inv.addAutoscaler(o)
	}
}

func (inv *Inventory) addAutoscaler(o *object.Object) {
	paired := append(slices.Clone(inv.autoscalers[inv.KeyOf(o)]), o)
	slices.SortFunc(paired, func(a, b *object.Object) int {
		return cmp.Or(inv.kinds.Index(a.Kind.GroupKind())-inv.kinds.Index(b.Kind.GroupKind()), cmp.Compare(a.Name, b.Name))
	})
	inv.autoscalers[inv.KeyOf(o)] = paired
}

// RemoveObject forgets an object.
func (inv *Inventory) RemoveObject(ref object.Ref) {
	inv.unpair(inv.Object(ref))
	inv.objects.remove(ref)
	inv.waved.remove(ref)
}

type byNamespace map[string]map[object.Ref]*object.Object

func (index byNamespace) put(o *object.Object) {
	if index[o.Namespace] == nil {
		index[o.Namespace] = map[object.Ref]*object.Object{}
	}
	index[o.Namespace][o.Ref()] = o
}

func (index byNamespace) remove(ref object.Ref) {
	if delete(index[ref.Namespace], ref); len(index[ref.Namespace]) == 0 {
		delete(index, ref.Namespace)
	}
}

func (inv *Inventory) unpair(o *object.Object) {
	if o != nil && o.ScaleTarget != nil {
		removeFrom(&inv.autoscalers, inv.KeyOf(o), o)
	}
}

func removeFrom[K, V comparable](index *map[K][]V, key K, value V) {
	if rest := lo.Without((*index)[key], value); len(rest) > 0 {
		(*index)[key] = rest
	} else {
		shrink.Delete(index, key)
	}
}

// Source returns a source, or nil.
func (inv *Inventory) Source(key source.Key) *source.Source { return inv.sources[key] }

// PutSource adds or replaces a source.
func (inv *Inventory) PutSource(s *source.Source) {
	inv.RemoveSource(s.Key)
	inv.sources[s.Key] = s
	if ref, ok := s.Named(); ok {
		inv.naming[ref] = append(inv.naming[ref], s)
	} else if s.MaySelect() {
		inv.selecting[s.Key.Namespace] = append(inv.selecting[s.Key.Namespace], s)
	}
}

// RemoveSource forgets a source.
func (inv *Inventory) RemoveSource(key source.Key) {
	s := inv.sources[key]
	if s == nil {
		return
	}
	shrink.Delete(&inv.sources, key)
	if ref, ok := s.Named(); ok {
		removeFrom(&inv.naming, ref, s)
	} else {
		removeFrom(&inv.selecting, key.Namespace, s)
	}
}

// KeysIn returns the keys of the targets that have an object in a namespace, in no order; "" is the cluster scope.
func (inv *Inventory) KeysIn(namespace string) []object.Ref {
	keys := make([]object.Ref, 0, len(inv.objects[namespace]))
	for _, o := range inv.objects[namespace] {
		key := inv.KeyOf(o)
		if o.ScaleTarget == nil || inv.autoscalers[key][0] == o && !inv.hasMain(key) { // the first autoscaler stands for a missing workload
			keys = append(keys, key)
		}
	}
	return keys
}

// hasMain reports whether a target's key names an object that is no autoscaler.
func (inv *Inventory) hasMain(ref object.Ref) bool {
	o := inv.Object(ref)
	return o != nil && o.ScaleTarget == nil
}

// MarkedKeys returns the keys of the targets that have a marked object, in no order.
func (inv *Inventory) MarkedKeys() []object.Ref {
	keys := sets.New[object.Ref]()
	for _, objects := range inv.objects {
		for _, o := range objects {
			if o.Marked() {
				keys.Insert(inv.KeyOf(o))
			}
		}
	}
	return keys.UnsortedList()
}

// KindsInUse returns the kinds that a source names or an autoscaler scales.
func (inv *Inventory) KindsInUse() sets.Set[schema.GroupKind] {
	inUse := sets.New[schema.GroupKind]()
	for _, s := range inv.sources {
		inUse.Insert(s.Ambiguous...)
		for _, gvk := range s.ListedKinds() {
			inUse.Insert(gvk.GroupKind())
		}
	}
	for workload := range inv.autoscalers {
		inUse.Insert(workload.GroupKind)
	}
	return inUse
}
