package object

import "slices"

// A former field is one that Tidetable wrote before the kind's description changed or went.
// The annotation can be forged, so only a record can ask for such a field to be written again.

// FormerPath locates a field by its name alone, or is nil. Outside the kinds that keep older names, a field is named by its path.
func (k *Kind) FormerPath(name string) Path {
	if name == Replicas {
		return k.ScalePath
	}
	if path, err := ParsePath(name); err == nil && path.Writable() && path.String() == name {
		return path
	}
	return k.StoredNames[name]
}

// locate finds one of the kind's own fields, or a former one.
func (k *Kind) locate(name string) Path {
	if path := k.Path(name); path != nil {
		return path
	}
	return k.FormerPath(name)
}

// PresentName returns the name under which the kind now writes a former field, or "" if it cannot take over that original.
func (o *Object) PresentName(former, original string) string {
	path := o.Kind.FormerPath(former)
	for _, field := range o.Fields {
		if slices.Equal(o.Kind.Path(field.Name), path) && o.Kind.Accepts(Field{Name: field.Name, Value: original}) {
			return field.Name
		}
	}
	return ""
}

// CanWrite reports whether a patch can reach a field. One in a list needs the list, which is kept only for fields that were read.
func (o *Object) CanWrite(name string) bool {
	path := o.Kind.locate(name)
	return path != nil && (len(path.Entry()) == 0 || o.lists[pointer(path.Keys())] != "")
}
