package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// keepMissing is how long the originals of a held object outlive it. A backup may restore the record first.
const keepMissing = time.Hour

// learner brings a record up to date with its objects.
type learner struct {
	*workingRecord
	obs *Observed
	// Any step that is due by latest may have been written.
	now, latest time.Time
}

func (l learner) learn() {
	objects := l.obs.recordedObjects()
	for _, o := range objects {
		if l.Records().Object(o) == nil {
			first := cmp.Or(l.obs.inherited.Object(o).DeepCopy(), &v1alpha1.ObjectRecord{ObjectRef: o.ObjectRef(), UID: o.UID})
			l.spec.Objects = append(l.spec.Objects, *first)
		}
		l.learnObject(o)
	}

	kept := l.spec.Objects[:0]
	for _, r := range l.spec.Objects {
		present := slices.ContainsFunc(objects, func(o *object.Object) bool { return o.Name == r.Name && o.Kind.Kind == r.Kind })
		if !present && r.MissingSince == nil {
			r.MissingSince = new(metav1.NewTime(l.now.Truncate(time.Second)))
		}
		held := func(f v1alpha1.FieldRecord) bool { return f.Held || dueToHold(&f, r.MissingSince.Time) }
		if present || slices.ContainsFunc(r.Fields, held) && l.now.Sub(r.MissingSince.Time) < keepMissing {
			kept = append(kept, r)
		}
	}
	l.spec.Objects = kept
}

func (l learner) learnObject(o *object.Object) {
	r, count := l.Records().Object(o), o.Kind.UsesScale()
	recreated := r.UID != o.UID
	// Where no owner shows a `kubectl replace`, the loss of the annotation does: /scale could not have removed it.
	replaced := recreated || o.Untracked && !o.Annotated() && r.AnnotationHash != ""
	renameFormerFields(o, r)
	annotated := l.learnAnnotation(o)
	l.addNewFields(o)

	var outdated []string
	for i := range r.Fields {
		if o.Kind.Path(r.Fields[i].Name) == nil {
			continue // a former field is only given back
		}
		live := liveField{Field: o.Fields.Get(r.Fields[i].Name), record: &r.Fields[i]}
		live.ours = l.wrote(o, live, annotated)
		live.declared = live.Writer == object.Declarer || replaced && live.Writer == object.Nobody
		// A step that is due may have been written just before a crash, and overwritten since. A write through
		// /scale has no timestamp, so only the generation can show that there was no room for both.
		if count && dueToHold(live.record, l.obs.writableUntil(l.now)) && (recreated || o.Generation > r.Generation+1) {
			live.record.Held = true
		}
		if count && l.obs.Autoscaler == nil && dueToAutoscale(live.record, l.obs.writableUntil(l.now)) { // the autoscaler went before the step was recorded
			live.record.Held = true
		}
		before := live.record.Original
		if o == l.obs.Main && l.obs.Autoscaled() {
			live.learnAutoscaled(l.obs.Target, l.now)
		} else {
			live.learn(o.Kind)
		}
		// Only the record says that a count was free when someone scaled it, and another operator may have changed that.
		if count && live.record.Original != before && !live.declared {
			l.stale = true
		}
		if live.record.Original != before {
			outdated = append(outdated, o.Kind.Dependents[live.Name]...)
		}
	}
	for _, name := range outdated {
		l.field(o, name).Original = o.Fields.Get(name).Value
	}
	r.UID, r.ResourceVersion, r.Generation, r.MissingSince = o.UID, o.ResourceVersion, o.Generation, nil
}

// learnAnnotation takes the originals from an annotation that is newer than the record. It returns the annotation's
// fields if they show what Tidetable wrote; a count's otherwise lists values that are not due yet.
func (l learner) learnAnnotation(o *object.Object) object.Originals {
	r := l.Records().Object(o)
	sum := sha256.Sum256([]byte(o.Annotation.Text))
	hash := hex.EncodeToString(sum[:8])
	// A field that was a former one until its TargetKind came is in an annotation that has been seen before.
	unrecorded := lo.SomeBy(o.Fields, func(f object.Field) bool { return l.Records().Field(o, f.Name) == nil })
	if l.trustAnnotation(o, r) && (hash != r.AnnotationHash || r.UID != o.UID || unrecorded) {
		r.AnnotationHash = hash
		l.takeOriginals(o)
	} else if o.Kind.UsesScale() {
		return nil
	}
	return o.Annotation.Originals
}

// trustAnnotation reports whether an object's annotation is at least as new as its record. Someone else's write brings
// an old one, which counts only for an object that is new to Tidetable.
func (l learner) trustAnnotation(o *object.Object, r *v1alpha1.ObjectRecord) bool {
	switch {
	case !o.Annotated():
		return false
	case !o.Annotation.Foreign || r.UID != o.UID:
		return true
	}
	return len(r.Fields) == 0 && (!o.Annotation.WithoutFields || l.obs.chosen())
}

// takeOriginals copies them from an annotation that the webhook, another operator or a backup wrote.
func (l learner) takeOriginals(o *object.Object) {
	for _, name := range slices.Sorted(maps.Keys(o.Annotation.Originals)) {
		original, record := o.Annotation.Originals[name], l.field(o, name)
		if record.Original != string(original.Value) {
			record.Original, record.Seen = string(original.Value), ""
		}
		if !o.Kind.UsesScale() && len(original.Held) > 0 {
			record.Held, record.Applied = true, string(original.Held[len(original.Held)-1])
		}
	}
}

func (l learner) addNewFields(o *object.Object) {
	for _, live := range o.Fields {
		if l.Records().Field(o, live.Name) != nil {
			continue
		}
		record := l.field(o, live.Name)
		record.Original = l.obs.FirstOriginal(o, live)
		if record.Original != live.Value { // a downscaler left it asleep, and Tidetable must wake it
			record.Held, record.Applied = true, live.Value
		}
	}
}

// wrote reports whether Tidetable may have written a value, perhaps just before a crash. In doubt it says yes, which keeps the original.
func (l learner) wrote(o *object.Object, live liveField, annotated object.Originals) bool {
	switch {
	case live.Writer == object.Tidetable || annotated[live.Name].Holds(live.Value):
		return true
	case live.Value == "" && o.Kind.UsesScale(): // any other field may be held absent
		return false
	case !o.Kind.UsesScale() && annotated != nil && !o.Annotation.Foreign:
		// The annotation went with the field in one patch, so no announced value is missing from it.
		return live.record.Held && live.record.Applied == live.Value
	}
	return mayHold(live.record, live.Value, l.dueBy()) || live.Writer == object.Nobody && l.handover.mayHold(o, live.Field, l.latest)
}

// dueBy is latest, extended over the steps that were due by the clock of whoever stored the record.
func (l learner) dueBy() time.Time {
	if l.spec.Next == nil || l.spec.Next.At == nil {
		return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	if beforeNext := l.spec.Next.At.Add(-1); beforeNext.After(l.latest) {
		return beforeNext
	}
	return l.latest
}
