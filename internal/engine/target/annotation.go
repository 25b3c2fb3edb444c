package target

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"tidetable.dev/tidetable/internal/engine/plan"
)

// Annotation is the annotation in which an object carries its originals.
type Annotation struct {
	// Text is "" if there is none, or only a copy of another object's.
	Text string
	// Foreign is true if it was last written by neither the operator nor the webhook. A backup or an exported manifest
	// brings it along with the fields, while `rollout undo` brings an old one Alone.
	Foreign, Alone bool
	Originals      Originals
}

func (a Annotation) equal(b Annotation) bool {
	return a.Text == b.Text && a.Foreign == b.Foreign && a.Alone == b.Alone
}

// Originals are what an annotation says, by field.
type Originals map[string]Original

// Original is one field in the annotation.
type Original struct {
	Value Value `json:"original"`
	// Held is the value in the original's place. Of a count, whose /scale cannot annotate, it lists the coming ones too.
	Held []Value `json:"held,omitempty"`
}

// Holds reports whether a value is one that Tidetable puts in the original's place.
func (o Original) Holds(value string) bool { return slices.Contains(o.Held, Value(value)) }

// hold lists a value as held.
func (o Original) hold(value string) Original {
	if Value(value) != o.Value && !o.Holds(value) {
		o.Held = append(slices.Clip(o.Held), Value(value))
	}
	return o
}

// Value is a field's value as JSON; "" is absent, which the annotation shows as null.
type Value string

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(v, "null")), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(text []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	if *v = Value(compact.String()); *v == "null" {
		*v = ""
	}
	return err
}

type annotationJSON struct {
	// Object tells the annotation from the copies that controllers put on what they make.
	Object string    `json:"object"`
	Fields Originals `json:"fields"`
}

// ReadAnnotation reads an annotation of the object. Whoever can edit that can forge it, so only the kind's own fields count.
func (o *Object) ReadAnnotation(text string) Annotation {
	var read annotationJSON
	if text == "" || o.Propagated || json.Unmarshal([]byte(text), &read) != nil || read.Object != o.Ref().String() || read.Fields == nil {
		return Annotation{}
	}
	maps.DeleteFunc(read.Fields, func(name string, original Original) bool {
		refused := func(v Value) bool { return !o.Kind.accepts(Field{Name: name, Value: string(v)}) }
		return refused(original.Value) || slices.ContainsFunc(original.Held, refused)
	})
	return Annotation{Text: text, Originals: read.Fields}
}

func (o *Object) annotationOf(originals Originals) string {
	text, _ := json.Marshal(annotationJSON{o.Ref().String(), originals}) // the values were read as JSON
	return string(text)
}

// AnnotationFor returns the annotation that has an object's originals and those of the wants that hold it.
// A count keeps the one that it has while that lists them all, so that an edge need not write it.
func (o *Object) AnnotationFor(accounts Accounts, wants []Want) string {
	originals := Originals{}
	for _, field := range accounts.Originals(o) {
		originals[field.Name] = Original{Value: Value(field.Value)}
	}
	for _, want := range wants {
		if want.Object == o && want.Held && !want.Governed {
			originals[want.Field] = originals[want.Field].hold(want.Value)
		}
	}
	if o.Kind.Shape == plan.Count {
		present, needed := o.Annotation.Originals[Replicas], originals[Replicas]
		if present.Value == needed.Value && !slices.ContainsFunc(needed.Held, func(v Value) bool { return !present.Holds(string(v)) }) {
			return o.Annotation.Text
		}
	}
	return o.annotationOf(originals)
}
