package preview

import (
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Kinds returns the catalogue with the TargetKinds that were read.
func (p *Preview) Kinds() kinds.Table { return p.inventory.Kinds() }

// kindsInUse returns the kinds without which a plan could be wrong, and those without which it only lacks their own targets.
func (p *Preview) kindsInUse() (needed, optional sets.Set[schema.GroupKind]) {
	needed, optional = sets.New[schema.GroupKind](), sets.New[schema.GroupKind]()
	autoscalers := p.autoscalerKinds()
	for _, record := range p.records {
		for _, gk := range target.Records(record.Spec.Objects).Kinds() {
			lo.Ternary(autoscalers.Has(gk), needed, optional).Insert(gk)
		}
	}
	for _, s := range p.ended {
		for _, gvk := range s.Kinds {
			optional.Insert(gvk.GroupKind())
		}
	}
	for _, s := range p.sources {
		for i, gvk := range s.Kinds {
			switch {
			case s.State == source.Absent:
			case i < len(s.ListedKinds()):
				needed.Insert(gvk.GroupKind())
			default:
				optional.Insert(gvk.GroupKind())
			}
		}
	}
	return needed, optional.Difference(needed)
}

// autoscalerKinds are read first, since they show which kinds of workload matter.
func (p *Preview) autoscalerKinds() sets.Set[schema.GroupKind] {
	autoscalers := sets.New[schema.GroupKind]()
	for _, kind := range p.Kinds() {
		if kind.Autoscaler {
			autoscalers.Insert(kind.GroupKind())
		}
	}
	return autoscalers
}

// otherKinds returns those that are in use or that one of the autoscalers scales, without the autoscalers' own.
func (p *Preview) otherKinds(autoscalers []*object.Object) sets.Set[schema.GroupKind] {
	needed, optional := p.kindsInUse()
	for _, o := range autoscalers {
		needed.Insert(p.inventory.KeyOf(o).GroupKind)
	}
	return needed.Union(optional).Difference(p.autoscalerKinds())
}
