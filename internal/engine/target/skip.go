package target

import (
	"strings"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Skip is why sources that match a target leave it alone. The zero value is no reason.
type Skip struct {
	Reason  v1alpha1.SkipReason
	Message string
}

// skip says why a source that matches a target leaves it alone. One that names it overlooks what hides it from selectors.
func (inv *Inventory) skip(s *source.Source, t Target) Skip {
	if t.Main != nil && t.Main.Skip != "" {
		return Skip{v1alpha1.SkipUnsupported, t.Main.Skip}
	}
	if _, named := s.Named(); named {
		return Skip{}
	}
	return inv.hidden(t)
}

// hidden says why a target is hidden from selectors.
func (inv *Inventory) hidden(t Target) Skip {
	const labelled = " has the label " + v1alpha1.ExcludeLabel
	switch labels, known := inv.namespaces[t.Key.Namespace]; {
	case t.Key.Namespace == "":
	case !known:
		return Skip{v1alpha1.SkipExcluded, "its namespace has not been read"}
	case labels[v1alpha1.ExcludeLabel] == "true":
		return Skip{v1alpha1.SkipExcluded, "its namespace" + labelled}
	case strings.HasPrefix(t.Key.Namespace, "kube-"):
		return Skip{v1alpha1.SkipExcluded, "its namespace is one of Kubernetes' own"}
	}
	for _, o := range [...]*object.Object{t.Main, t.Autoscaler} {
		if o == nil {
			continue
		}
		subject := "it"
		if o != t.Main {
			subject = o.Ref().String()
		}
		switch {
		case o.Labels[v1alpha1.ExcludeLabel] == "true":
			return Skip{v1alpha1.SkipExcluded, subject + labelled}
		case o.Namespace == inv.operatorNamespace && o.Kind.IsOperator != nil && o.Kind.IsOperator(o):
			return Skip{v1alpha1.SkipExcluded, "it is Tidetable's operator"}
		case o.Controller != nil:
			return Skip{v1alpha1.SkipOwned, inv.ownedBy(*o.Controller, subject)}
		}
	}
	return Skip{}
}

func (inv *Inventory) ownedBy(owner v1alpha1.ObjectRef, owned string) string {
	message := owner.Kind + "/" + owner.Name + " owns " + owned + "; schedule that instead"
	switch kind := inv.kinds.Get(object.GroupKindOf(owner)); {
	case kind == nil:
		return message + ", with apiVersion: " + owner.APIVersion + " and, unless it has /scale, a TargetKind"
	case kind.NeedsAPIVersion:
		return message + ", with apiVersion: " + owner.APIVersion
	}
	return message
}
