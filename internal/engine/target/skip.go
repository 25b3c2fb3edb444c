package target

import (
	"slices"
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

// unsupported says why not even a source that names a target can have it.
func unsupported(t Target) Skip {
	if t.Main == nil || t.Main.Skip == "" {
		return Skip{}
	}
	return Skip{v1alpha1.SkipUnsupported, t.Main.Skip}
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
	for _, o := range slices.Backward(t.Objects()) {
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

// SkippedBy lists the objects that a source matches and leaves alone, in no order.
func (inv *Inventory) SkippedBy(s *source.Source) []v1alpha1.SkippedObject {
	var skipped []v1alpha1.SkippedObject
	for _, key := range inv.candidates(s) {
		if t := inv.Target(key); slices.Contains(t.SkippedBy, s) {
			skipped = append(skipped, v1alpha1.SkippedObject{Object: key.Qualified(), Reason: t.Skip.Reason, Message: t.Skip.Message})
		}
	}
	return skipped
}
