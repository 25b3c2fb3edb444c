package target

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Deploy is someone else's update of a chosen object, as admission sees it.
type Deploy struct {
	Old, New *Object
	// Declared are the values that it means, whether or not they change the object.
	Declared Fields
	// Exported are values of Tidetable's that an exported manifest brought. It declares the originals that came with them.
	Exported Fields

	originals Originals
	managers  []manager
}

// ReadDeploy compares an object with what a field manager would make of it. It returns nil where the object shows a write
// that the operator has yet to account for, since a deploy that the webhook takes up erases the traces.
func (k *Kind) ReadDeploy(stored, proposed []byte, fieldManager string) (*Deploy, error) {
	before, err := k.decode(stored)
	if err != nil {
		return nil, err
	}
	after, err := k.decode(proposed)
	if err != nil {
		return nil, err
	}
	d := &Deploy{Old: k.trim(before), New: k.trim(after), managers: managersOf(after.GetManagedFields())}
	d.originals = d.Old.Annotation.Originals
	if count := d.Old.Fields[0]; d.originals == nil || d.Old.Annotation.Foreign || k.Shape == plan.Count && (count.Value == "" || count.Writer == Declarer) {
		return nil, nil
	}
	for _, field := range d.Old.Fields.With(d.New.Fields) {
		name, value := field.Name, d.New.Fields.Get(field.Name).Value
		changed := value != d.Old.Fields.Get(name).Value
		// Told to ignore a field, Argo CD sends back the live value.
		if !changed && (Value(value) == d.originals[name].Value || slices.Contains(argoManagers, fieldManager) || !d.repeats(name, before, after)) {
			continue
		}
		if brought := d.New.Annotation.Originals[name]; brought.Holds(value) && d.bringsAnnotation(name, after) {
			if !changed {
				continue
			}
			d.Exported, value = append(d.Exported, Field{Name: name, Value: value}), string(brought.Value)
		}
		if declared := (Field{Name: name, Value: value}); k.accepts(declared) {
			d.Declared = append(d.Declared, declared)
		}
	}
	return d, nil
}

// repeats reports whether an apply declares the value that a field has already.
func (d *Deploy) repeats(name string, before, after Raw) bool {
	path := d.New.Kind.paths(name)
	freshlyApplied := func(m manager) bool { return m.applies() && m.owns(path) && !m.hasPlaceholder(name) }
	if slices.ContainsFunc(d.managers, freshlyApplied) && !slices.ContainsFunc(managersOf(before.GetManagedFields()), freshlyApplied) {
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
	var manifest map[string]any
	value := d.New.Fields.Get(name).Value
	return value != "" && json.Unmarshal([]byte(lastApplied(after)), &manifest) == nil && valueAt(manifest, d.New.Kind.paths(name)) == value
}

// Original is a field's original before the deploy.
func (d *Deploy) Original(name string) Original {
	if original, ok := d.originals[name]; ok {
		return original
	}
	return Original{Value: Value(d.Old.Fields.Get(name).Value)}
}

// Patch returns the amendment of the deploy: the annotation takes the new originals, and the wants stand in for what it
// declared. It depends on nothing but the objects and the wants, so that a dry run of an unchanged manifest shows no drift.
func (d *Deploy) Patch(newOriginals Fields, kept []Want) Patch {
	originals, values := maps.Clone(d.originals), slices.Clone(d.Declared)
	for _, field := range newOriginals {
		originals[field.Name] = Original{Value: Value(field.Value), Held: originals[field.Name].Held}
	}
	for _, want := range kept {
		values = values.With(Fields{{Name: want.Field, Value: want.Value}})
		if !want.Governed {
			originals[want.Field] = originals[want.Field].hold(want.Value)
		}
	}
	values = slices.DeleteFunc(values, func(f Field) bool { return f.Value == d.New.Fields.Get(f.Name).Value })
	return Patch{
		Object: d.New, Fields: values, Annotation: new(d.New.annotationOf(originals)),
		ManagedFields: d.New.Kind.rightOwners(d.managers, d.New.Fields.With(values), originals),
	}
}
