package target

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
)

// KeyOf names the target that an object is part of. Kubernetes and KEDA know every kind by its name in lower case too,
// and by no other spelling.
func (inv *Inventory) KeyOf(o *object.Object) object.Ref {
	key := o.TargetKey()
	if o.ScaleTarget != nil {
		if name, known := inv.kindNames[key.GroupKind]; known {
			key.Kind = name
		}
	}
	return key
}

// learnKindName pairs the autoscalers that name a kind in lower case with its objects, from now on.
func (inv *Inventory) learnKindName(gk schema.GroupKind) {
	if _, known := inv.kindNames[gk]; known {
		return
	}
	lower := schema.GroupKind{Group: gk.Group, Kind: strings.ToLower(gk.Kind)}
	inv.kindNames[lower], inv.kindNames[gk] = gk.Kind, gk.Kind
	for key, autoscalers := range inv.autoscalers {
		if key.GroupKind == lower && lower != gk {
			delete(inv.autoscalers, key)
			for _, o := range autoscalers {
				inv.addAutoscaler(o)
			}
		}
	}
}
