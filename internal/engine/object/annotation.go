package object

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// Annotation is the annotation in which an object carries its originals.
type Annotation struct {
	// Text is "" if there is none, or only a copy of another object's.
	Text string
	// Foreign is true if neither the operator nor the webhook wrote it last, as after a restore from a backup.
	Foreign bool
	// WithoutFields is true if that writer set none of the fields, as when `rollout undo` brings back an old annotation.
	WithoutFields bool
	Originals     Originals
}

func (a Annotation) equal(b Annotation) bool {
	return a.Text == b.Text && a.Foreign == b.Foreign && a.WithoutFields == b.WithoutFields
}

// Originals are what an annotation says, by field.
type Originals map[string]Original

// Original is one field in the annotation.
type Original struct {
	Value Value `json:"original"`
	// Held is the value in the original's place. A write to /scale cannot annotate, so a count lists its coming values too.
	Held []Value `json:"held,omitempty"`
}

// Holds reports whether a value is one that Tidetable puts in the original's place.
func (o Original) Holds(value string) bool { return slices.Contains(o.Held, Value(value)) }

func (o Original) withHeld(value string) Original {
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

// ReadAnnotation parses an annotation. Whoever can edit the object can forge one, so only the kind's own fields count.
func (o *Object) ReadAnnotation(text string) Annotation {
	var read annotationJSON
	if text == "" || o.Propagated || json.Unmarshal([]byte(text), &read) != nil || read.Object != o.Ref().String() || read.Fields == nil {
		return Annotation{}
	}
	maps.DeleteFunc(read.Fields, func(name string, original Original) bool {
		refused := func(v Value) bool { return !o.Kind.Accepts(Field{Name: name, Value: string(v)}) }
		return refused(original.Value) || slices.ContainsFunc(original.Held, refused)
	})
	return Annotation{Text: text, Originals: read.Fields}
}

func (o *Object) annotationOf(originals Originals) string {
	text, _ := json.Marshal(annotationJSON{o.Ref().String(), originals}) // the values were read as JSON
	return string(text)
}

// AnnotationFor returns the annotation that lists the object's originals, and the desired values that replace them.
// A count keeps its present annotation while that lists them all, so that an edge need not write it.
func (o *Object) AnnotationFor(original Fields, desired []Desired) string {
	originals := Originals{}
	for _, field := range original {
		originals[field.Name] = Original{Value: Value(field.Value)}
	}
	for _, d := range desired {
		if d.Object == o && d.Pinned() {
			originals[d.Field] = originals[d.Field].withHeld(d.Value)
		}
	}
	if o.Kind.UsesScale() {
		present, needed := o.Annotation.Originals[Replicas], originals[Replicas]
		unlisted := func(v Value) bool { return !present.Holds(string(v)) }
		if present.Value == needed.Value && !slices.ContainsFunc(needed.Held, unlisted) {
			return o.Annotation.Text
		}
	}
	return o.annotationOf(originals)
}
