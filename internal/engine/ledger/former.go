package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// renameFormerFields hands an original to the field that has the same path under another name.
func renameFormerFields(o *object.Object, r *v1alpha1.ObjectRecord) {
	for i, field := range r.Fields {
		if o.Kind.Path(field.Name) != nil {
			continue
		}
		name := o.PresentName(field.Name, field.Original)
		if name != "" && !slices.ContainsFunc(r.Fields, func(f v1alpha1.FieldRecord) bool { return f.Name == name }) {
			r.Fields[i].Name = name
		}
	}
}

// releaseFormerField gives back one field that is in the record and that its kind no longer has, and reports whether there was one.
func (w *workingRecord) releaseFormerField(ctx context.Context, c Client, obs *Observed, latest time.Time) (found bool, err error) {
	for _, o := range obs.recordedObjects() {
		r := w.Records().Object(o)
		if r == nil {
			continue
		}
		renameFormerFields(o, r)
		i := slices.IndexFunc(r.Fields, func(f v1alpha1.FieldRecord) bool { return o.Kind.Path(f.Name) == nil })
		if i < 0 {
			continue
		}
		if original, held := formerOriginal(o, &r.Fields[i], latest); held {
			if !o.CanWrite(original.Name) {
				return true, fmt.Errorf("%s cannot get %s back, which was %s; describe that field in a TargetKind again", o.Ref().Qualified(), original.Name, shorten(original.Value))
			}
			if err := c.Patch(ctx, object.Patch{Object: o, Fields: object.Fields{original}}); outdated(err) {
				return true, c.Refresh(ctx, o)
			} else if err != nil && (o.Former.Has(original.Name) || !errors.Is(err, ErrNoEffect)) {
				return true, err
			}
		}
		r.Fields = slices.Delete(r.Fields, i, i+1)
		return true, nil
	}
	return false, nil
}

// formerOriginal returns a former field's original, and whether a value of Tidetable's may still be in its place.
func formerOriginal(o *object.Object, record *v1alpha1.FieldRecord, latest time.Time) (_ object.Field, held bool) {
	original := object.Field{Name: record.Name, Value: record.Original}
	if annotated, ok := o.Annotation.Former[record.Name]; ok && !o.Annotation.Foreign { // a deploy may have declared a newer one
		return object.Field{Name: record.Name, Value: string(annotated.Value)}, true
	}
	if !o.Former.Has(record.Name) { // its value cannot be seen, and doubt keeps the stored original
		return original, (record.Held || dueToHold(record, latest)) && (!o.Annotated() || o.Annotation.Foreign)
	}
	live := o.Former.Get(record.Name)
	return original, live.Value != record.Original && (live.Writer == object.Tidetable || mayHold(record, live.Value, latest))
}
