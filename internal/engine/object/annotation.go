package object

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/lru"

	"tidetable.dev/tidetable/api/v1alpha1"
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
	// Former are the former fields that it shows as still held. They stay in it, and are never written on its word.
	Former Originals

	// surplus is true if it lists anything else.
	surplus bool
}

func (a Annotation) equal(b Annotation) bool {
	return a.Text == b.Text && a.Foreign == b.Foreign && a.WithoutFields == b.WithoutFields && len(a.Former) == len(b.Former)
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

// UnmarshalJSON spells a value as one that is read from a field, or it could never equal that.
func (v *Value) UnmarshalJSON(text []byte) error {
	var decoded any
	err := utiljson.Unmarshal(text, &decoded)
	if *v = ""; decoded != nil {
		text, _ = json.Marshal(decoded) // it was decoded from JSON
		*v = Value(text)
	}
	return err
}

type annotationJSON struct {
	// Object tells the annotation from the copies that controllers put on what they make.
	Object string    `json:"object"`
	Fields Originals `json:"fields"`
}

// readAnnotation also reads the former fields: those that it names, and the one behind /scale.
func (o *Object) readAnnotation(raw Raw) {
	text := raw.GetAnnotations()[v1alpha1.OriginalsAnnotation]
	listed := o.parseAnnotation(text)
	readFormer := func(name string) {
		if o.Kind.Path(name) == nil && o.Kind.FormerPath(name) != nil {
			o.Former = o.Former.With(o.ReadField(name, Content(raw)))
		}
	}
	readFormer(Replicas)
	for name := range listed {
		readFormer(name)
	}
	o.Annotation = o.annotationFrom(text, listed)
}

// parseAnnotation returns nil for one that cannot be read, or that is about another object.
func (o *Object) parseAnnotation(text string) Originals {
	var read annotationJSON
	if text == "" || o.Propagated || json.Unmarshal([]byte(text), &read) != nil || read.Object != o.Ref().String() && read.Object != o.nameWithGroup() {
		return nil
	}
	_, withoutName, _ := strings.Cut(text, ",")
	return shared(withoutName, read.Fields)
}

// sharedOriginals saves a map for each object, since most have one of a few counts and are held at one of a few others.
var sharedOriginals = lru.New(256)

func shared(text string, originals Originals) Originals {
	const short = 200
	if found, ok := sharedOriginals.Get(text); ok && originals != nil && maps.EqualFunc(found.(Originals), originals, Original.equal) {
		return found.(Originals)
	}
	if len(text) < short && originals != nil {
		sharedOriginals.Add(text, originals)
	}
	return originals
}

func (o Original) equal(p Original) bool { return o.Value == p.Value && slices.Equal(o.Held, p.Held) }

func (o *Object) nameWithGroup() string { return o.Kind.GroupKind().String() + "/" + o.Name }

// annotationFrom sorts what an annotation lists. Whoever can edit the object can forge one, so only the kind's own fields count.
func (o *Object) annotationFrom(text string, listed Originals) Annotation {
	if listed == nil {
		return Annotation{}
	}
	a := Annotation{Text: text, Originals: make(Originals, len(listed))}
	for name, original := range listed {
		own := name
		if o.Former.Has(name) {
			own = o.PresentName(name, string(original.Value))
		}
		refused := func(v Value) bool { return !o.Kind.Accepts(Field{Name: own, Value: string(v)}) }
		switch live := o.Former.Get(name).Value; {
		case !refused(original.Value) && !slices.ContainsFunc(original.Held, refused):
			a.Originals[own], a.surplus = original, a.surplus || own != name
		case o.Former.Has(name) && original.Holds(live) && Value(live) != original.Value:
			a.Former = lo.Assign(a.Former, Originals{name: original})
		default:
			a.surplus = true
		}
	}
	if !a.surplus && a.Former == nil {
		a.Originals = listed
	}
	return a
}

func (o *Object) annotationOf(originals, former Originals) string {
	name := o.Ref().String()
	if o.Kind.NeedsAPIVersion { // Knative copies a Service's annotations to a core Service of the same name
		name = o.nameWithGroup()
	}
	text, _ := json.Marshal(annotationJSON{name, lo.Assign(former, originals)}) // the values were read as JSON
	return string(text)
}

// AnnotationOnRelease is "", unless the annotation is all that is left of a former field's original.
func (o *Object) AnnotationOnRelease() string {
	if len(o.Annotation.Former) == 0 {
		return ""
	}
	return o.annotationOf(nil, o.Annotation.Former)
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
		if present.Value == needed.Value && !slices.ContainsFunc(needed.Held, unlisted) && !o.Annotation.surplus {
			return o.Annotation.Text
		}
		// The webhook may have kept the live count, and nothing else would then show that it is not the original.
		if live := o.Fields.Get(Replicas).Value; present.Holds(live) {
			originals[Replicas] = needed.withHeld(live)
		}
	}
	return o.annotationOf(originals, o.Annotation.Former)
}
