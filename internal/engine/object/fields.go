package object

import (
	"slices"
	"strconv"
)

// Replicas names a count that is written through /scale, wherever in the object it is.
const Replicas = "replicas"

// Field is one value that Tidetable may write.
type Field struct {
	Name string
	// Value is JSON; "" is absent.
	Value string
	// Manager is the field manager of someone else who set it, if managedFields shows one.
	Manager string
	Writer  Writer
	// ServerSideApplied is true if someone declares the field by server-side apply.
	ServerSideApplied bool
	// GitOps is the field manager of the GitOps controller that declares it, if any.
	GitOps string
}

// Fields are few, so a list serves.
type Fields []Field

func (f Fields) index(name string) int {
	return slices.IndexFunc(f, func(field Field) bool { return field.Name == name })
}

// Has reports whether a field is listed.
func (f Fields) Has(name string) bool { return f.index(name) >= 0 }

// Get returns a field, which is absent if it is not listed.
func (f Fields) Get(name string) Field {
	if i := f.index(name); i >= 0 {
		return f[i]
	}
	return Field{Name: name}
}

// Int returns a field as a number, or the default if it is none.
func (f Fields) Int(name string, defaultValue int32) int32 {
	n, err := strconv.ParseInt(f.Get(name).Value, 10, 32)
	if err != nil {
		return defaultValue
	}
	return int32(n)
}

// With returns a copy in which those fields are replaced or added.
func (f Fields) With(changes ...Field) Fields {
	f = slices.Clone(f)
	for _, change := range changes {
		if i := f.index(change.Name); i >= 0 {
			f[i] = change
		} else {
			f = append(f, change)
		}
	}
	return f
}

// Desired is what one field of an object should be.
type Desired struct {
	Object       *Object
	Field, Value string
	// Held is false where the value is just the original.
	Held bool
	// Autoscaled marks a count that an autoscaler moves. Value is then a count to raise it to at once, or "".
	Autoscaled bool
}

// Live is the value that the field has now.
func (d Desired) Live() string { return d.Object.Fields.Get(d.Field).Value }

// Pinned reports whether the field is held at exactly Value.
func (d Desired) Pinned() bool { return d.Held && !d.Autoscaled }
