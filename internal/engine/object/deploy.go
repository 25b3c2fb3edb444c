package object

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Deploy is someone else's update of a chosen object, as admission sees it.
type Deploy struct {
	Old, New *Object
	// Declared are the values that its manifest gives, whether or not they change the object.
	Declared Fields
	// Exported are held values in a manifest that was exported from the cluster. Declared has their originals instead.
	Exported Fields

	originals Originals
	managers  []manager
}

// ReadDeploy compares a stored object with an update of it. It returns nil if the stored one shows a write that the
// operator has not recorded yet, because amending the update would erase the signs of that write.
func (k *Kind) ReadDeploy(stored, proposed []byte, fieldManager string) (*Deploy, error) {
	before, err := k.unmarshal(stored)
	if err != nil {
		return nil, err
	}
	after, err := k.unmarshal(proposed)
	if err != nil {
		return nil, err
	}
	d := &Deploy{Old: k.trim(before), New: k.trim(after), managers: managersOf(after)}
	d.originals = d.Old.Annotation.Originals
	count := d.Old.Fields.Get(Replicas)
	unrecordedCount := k.UsesScale() && (count.Value == "" || count.Writer == Declarer)
	if d.originals == nil || d.Old.Annotation.Foreign || unrecordedCount {
		return nil, nil
	}
	for _, field := range d.Old.Fields.With(d.New.Fields...) {
		name, value := field.Name, d.New.Fields.Get(field.Name).Value
		changed := value != d.Old.Fields.Get(name).Value
		if !changed && Value(value) == d.originals[name].Value {
			continue
		}
		// Told to ignore a field, Argo CD sends back the live value.
		if !changed && (slices.Contains(argoManagers, fieldManager) || !d.repeats(name, before, after)) && !d.withdraws(name, before, after, fieldManager) {
			continue
		}
		if brought := d.New.Annotation.Originals[name]; brought.Holds(value) && d.bringsAnnotation(name, after) {
			if !changed {
				continue
			}
			d.Exported, value = append(d.Exported, Field{Name: name, Value: value}), string(brought.Value)
		}
		if declared := (Field{Name: name, Value: value}); k.Accepts(declared) {
			d.Declared = append(d.Declared, declared)
		}
	}
	for _, field := range d.Declared {
		for _, name := range k.Dependents[field.Name] {
			if Value(field.Value) != d.Original(field.Name).Value && !d.Declared.Has(name) {
				d.Declared = append(d.Declared, Field{Name: name, Value: d.New.Fields.Get(name).Value})
			}
		}
	}
	return d, nil
}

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

// Original is a field's original before the deploy.
func (d *Deploy) Original(name string) Original {
	if original, ok := d.originals[name]; ok {
		return original
	}
	return Original{Value: Value(d.Old.Fields.Get(name).Value)}
}

// Patch amends the deploy: the annotation takes the new originals, and the kept fields keep their values.
// It depends only on its arguments and the two objects, so that a dry run of an unchanged manifest shows no drift.
func (d *Deploy) Patch(newOriginals Fields, kept []Desired) Patch {
	originals, values := maps.Clone(d.originals), slices.Clone(d.Declared)
	for _, field := range newOriginals {
		originals[field.Name] = Original{Value: Value(field.Value), Held: originals[field.Name].Held}
	}
	for _, keep := range kept {
		values = values.With(Field{Name: keep.Field, Value: keep.Value})
		if !keep.Autoscaled {
			originals[keep.Field] = originals[keep.Field].withHeld(keep.Value)
		}
	}
	values = slices.DeleteFunc(values, func(f Field) bool { return f.Value == d.New.Fields.Get(f.Name).Value })
	return Patch{
		Object: d.New, Fields: values, Annotation: new(d.New.annotationOf(originals, d.Old.Annotation.Former)),
		ManagedFields: d.New.Kind.repairManagedFields(d.managers, d.New.Fields.With(values...), originals),
	}
}
