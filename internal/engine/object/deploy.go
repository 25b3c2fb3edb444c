package object

import (
	"maps"
	"slices"
)

// Deploy is someone else's update of a chosen object, as admission sees it.
type Deploy struct {
	Old, New *Object
	// Declared are the values that its manifest gives, whether or not they change the object.
	Declared Fields
	// Exported are held values in a manifest that was exported from the cluster. Declared has their originals instead.
	Exported Fields
	// ByHand is true for a person's edit with kubectl, which has no manifest.
	ByHand bool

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
	d := &Deploy{Old: k.trim(before), New: k.trim(after), managers: managersOf(after), ByHand: fieldManager == "kubectl-edit" || fieldManager == "kubectl-patch"}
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
	d.declareDependents()
	return d, nil
}

// declareDependents counts a field as declared when the one that it depends on gets a new original.
func (d *Deploy) declareDependents() {
	for _, field := range d.Declared {
		for _, name := range d.New.Kind.Dependents[field.Name] {
			if Value(field.Value) != d.Original(field.Name).Value && !d.Declared.Has(name) {
				d.Declared = append(d.Declared, Field{Name: name, Value: d.New.Fields.Get(name).Value})
			}
		}
	}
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
