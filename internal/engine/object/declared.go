package object

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// withdraws reports whether a manifest no longer asks for a field's original, although the held value stays as it is:
// the field is held absent, or at its default.
func (d *Deploy) withdraws(name string, before, after Raw, fieldManager string) bool {
	kind, stored, live := d.New.Kind, managersOf(before), d.New.Fields.Get(name).Value
	atDefault := kind.Defaults.Has(name) && kind.Defaults.Get(name).Value == live
	if name == Replicas || live != "" && !atDefault {
		return false
	}
	declares := func(m manager) bool { return m.hasPlaceholder(name) }
	applies := func(m manager) bool { return m.applies() && declares(m) }
	switch {
	case fieldManager == "kubectl-replace" && !d.New.Annotated():
		return true
	case slices.ContainsFunc(stored, applies):
		return !slices.ContainsFunc(d.managers, applies)
	case fieldManager == "helm": // on Kubernetes' own kinds, its client-side merge sends whatever it declares and does not find
		return len(kind.Defaults) > 0 && slices.ContainsFunc(stored, func(m manager) bool { return m.Manager == fieldManager && declares(m) })
	}
	return d.lastAppliedValue(name, before) != "" && lastApplied(after) != "" && d.lastAppliedValue(name, after) == ""
}

// repeats reports whether an apply declares the value that a field has already.
func (d *Deploy) repeats(name string, before, after Raw) bool {
	path := ownedPath(d.New.Kind.Path(name), d.managers)
	freshlyApplied := func(m manager) bool { return m.applies() && m.owns(path) && !m.hasPlaceholder(name) }
	if slices.ContainsFunc(d.managers, freshlyApplied) && !slices.ContainsFunc(managersOf(before), freshlyApplied) {
		return true
	}
	return lastApplied(before) != lastApplied(after) && d.lastAppliedHas(name, after)
}

// bringsAnnotation reports whether the manifest has Tidetable's annotation in it, as an export or a backup does.
func (d *Deploy) bringsAnnotation(name string, after Raw) bool {
	const restore = "velero.io/restore-name"
	return !d.New.Annotation.equal(d.Old.Annotation) || d.New.Labels[restore] != d.Old.Labels[restore] ||
		strings.Contains(lastApplied(after), v1alpha1.OriginalsAnnotation) && d.lastAppliedHas(name, after)
}

func lastApplied(raw Raw) string { return raw.GetAnnotations()[corev1.LastAppliedConfigAnnotation] }

// lastAppliedHas reports whether the manifest of the last client-side apply gives a field its new value.
func (d *Deploy) lastAppliedHas(name string, after Raw) bool {
	declared := d.New.Fields.Get(name).Value
	return declared != "" && d.lastAppliedValue(name, after) == declared
}

func (d *Deploy) lastAppliedValue(name string, raw Raw) string {
	var manifest map[string]any
	_ = json.Unmarshal([]byte(lastApplied(raw)), &manifest) // without one, nothing is declared
	return d.New.Kind.Path(name).Read(value.NewValueInterface(manifest))
}
