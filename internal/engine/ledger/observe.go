package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// keepMissing is how long the originals of a held object outlive it. A backup may restore the record first.
const keepMissing = time.Hour

// observe brings the working record up to date with the objects. It returns one that is older than the record, if any:
// that is a stale read, from which nothing may be learnt. A step may have been written if it is due by latest.
func (e *Entry) observe(s *Situation, now, latest time.Time) (stale *target.Object) {
	objects := append(s.Objects(), s.Former...)
	for _, o := range objects {
		if r := e.Accounts().Of(o); r != nil && target.Older(o.ResourceVersion, r.ResourceVersion) {
			return o
		}
	}
	for _, o := range objects {
		if e.Accounts().Of(o) == nil {
			e.spec.Objects = append(e.spec.Objects, v1alpha1.ObjectRecord{ObjectRef: o.ObjectRef(), UID: o.UID})
		}
		e.observeObject(s, o, e.Accounts().Of(o), now, latest)
	}

	kept := e.spec.Objects[:0]
	for _, r := range e.spec.Objects {
		present := slices.ContainsFunc(objects, func(o *target.Object) bool { return o.Name == r.Name && o.Kind.Kind == r.Kind })
		if !present && r.MissingSince == nil {
			r.MissingSince = new(metav1.NewTime(now.Truncate(time.Second)))
		}
		held := func(f v1alpha1.FieldRecord) bool { return f.Held || dueToHold(&f, r.MissingSince.Time) }
		if present || slices.ContainsFunc(r.Fields, held) && now.Sub(r.MissingSince.Time) < keepMissing {
			kept = append(kept, r)
		}
	}
	e.spec.Objects = kept
	return nil
}

func (e *Entry) observeObject(s *Situation, o *target.Object, r *v1alpha1.ObjectRecord, now, latest time.Time) {
	replaced, count := r.UID != o.UID, o.Kind.Shape == plan.Count
	// Where no owner shows a `replace`, the loss of the annotation does: /scale could not have removed it.
	rewritten := o.Untracked && o.Annotation.Text == "" && r.AnnotationHash != ""
	var annotated target.Originals
	if hash := hashOf(o.Annotation.Text); believable(s, o, r) && (hash != r.AnnotationHash || replaced) {
		annotated, r.AnnotationHash = o.Annotation.Originals, hash
		e.adopt(o, annotated)
	} else if !count {
		annotated = o.Annotation.Originals
	}
	for _, live := range o.Fields {
		if e.Accounts().Field(o, live.Name) == nil {
			account := v1alpha1.FieldRecord{Name: live.Name, Original: s.FirstOriginal(o, live)}
			if account.Original != live.Value { // another downscaler left it asleep; waking it is now Tidetable's job
				account.Held, account.Applied = true, live.Value
			}
			r.Fields = append(r.Fields, account)
		}
	}
	for i := range r.Fields {
		account := &r.Fields[i]
		seen := sighting{Field: o.Fields.Get(account.Name), account: account, replaced: replaced || rewritten}
		// The annotation is written with any field but a count, and then says exactly what Tidetable wrote.
		exact := !count && annotated != nil && !o.Annotation.Foreign
		announced := !exact && (e.mayHaveWritten(account, seen.Value, latest) || seen.Writer == target.Nobody && e.overlap.permits(o, seen.Field, latest))
		seen.ours = seen.Writer == target.Tidetable || annotated[account.Name].Holds(seen.Value) ||
			seen.Value != "" && (account.Held && seen.Value == account.Applied || announced)
		// A step that is due may have been written just before a crash, and overwritten since. A write through
		// /scale has no timestamp, so only the generation can show that there was no room for both.
		if count && dueToHold(account, now) && (replaced || o.Generation > r.Generation+1) {
			account.Held = true
		}
		before := account.Original
		switch {
		case o == s.Main && s.Autoscaler != nil:
			seen.governedCount(s.Parks(), now)
		case seen.ours:
			seen.claim()
		case seen.Value == account.Original:
			account.Seen = ""
		case seen.Value != "" && seen.Value == account.Seen:
		case !count || seen.declared() || !account.Held:
			if account.Original = o.Kind.Own(seen.Value, account); account.Original != seen.Value {
				account.Seen = seen.Value
			}
		}
		// Only the record says that a count was free when someone scaled it, and another operator may have moved that on.
		e.doubt = e.doubt || count && account.Original != before && !seen.declared()
	}
	r.UID, r.ResourceVersion, r.Generation, r.MissingSince = o.UID, o.ResourceVersion, o.Generation, nil
}

// mayHaveWritten reports whether a value is announced, and due by latest or by the clock of whoever stored the record.
func (e *Entry) mayHaveWritten(account *v1alpha1.FieldRecord, value string, latest time.Time) bool {
	return slices.ContainsFunc(account.Announced, func(a v1alpha1.Announcement) bool {
		return a.Held && a.Value == value && (!a.NotBefore.After(latest) || e.spec.Next == nil || a.NotBefore.Before(e.spec.Next.At))
	})
}

func hashOf(annotation string) string {
	sum := sha256.Sum256([]byte(annotation))
	return hex.EncodeToString(sum[:8])
}

// believable reports whether an object's annotation is at least as new as its account. Someone else's write brings
// an old one, which counts only for an object that Tidetable does not know.
func believable(s *Situation, o *target.Object, r *v1alpha1.ObjectRecord) bool {
	switch a := o.Annotation; {
	case a.Text == "":
		return false
	case !a.Foreign || r.UID != o.UID:
		return true
	default:
		return len(r.Fields) == 0 && (!a.Alone || s.chosen())
	}
}

// adopt takes the originals from an annotation that the webhook, another operator or a backup wrote.
func (e *Entry) adopt(o *target.Object, annotated target.Originals) {
	for _, name := range slices.Sorted(maps.Keys(annotated)) {
		original, account := annotated[name], e.account(target.Want{Object: o, Field: name})
		if account.Original != string(original.Value) {
			account.Original, account.Seen = string(original.Value), ""
		}
		if o.Kind.Shape != plan.Count && len(original.Held) > 0 {
			account.Held, account.Applied = true, string(original.Held[len(original.Held)-1])
		}
	}
}

// sighting is a live field beside its account.
type sighting struct {
	target.Field
	account *v1alpha1.FieldRecord
	// ours is true if Tidetable wrote the value, perhaps just before a crash. Doubt says yes, which keeps the original.
	ours bool
	// replaced is true for an object that was recreated, restored or rewritten whole, whose field managers may be anyone's.
	replaced bool
}

func (s sighting) claim() {
	if s.account.Seen = ""; s.Value != s.account.Original {
		s.account.Held, s.account.Applied = true, s.Value
	}
}

func (s sighting) declared() bool {
	return s.Writer == target.Declarer || s.replaced && s.Writer == target.Nobody
}

func dueToHold(account *v1alpha1.FieldRecord, now time.Time) bool {
	return slices.ContainsFunc(account.Announced, func(a v1alpha1.Announcement) bool { return a.Held && !a.NotBefore.After(now) })
}

// governedCount accounts for a count that an autoscaler moves. Its moves are not recorded: the original is what was
// declared, and matters only for whether the workload is parked at zero, and for the day when the autoscaler goes.
func (s sighting) governedCount(parks bool, now time.Time) {
	floored := s.ours || (s.account.Held || dueToHold(s.account, now)) && s.account.Applied != "0"
	switch parked := s.account.Original == "0"; {
	case s.ours && s.Value == "0":
		s.claim()
	case s.declared() && !s.ours:
		s.account.Original = s.Value
	case parked && s.Value != "0" && floored: // a floor woke it, and from now on the autoscaler keeps it up
		s.account.Original = "1"
	case parks && !s.account.Held && parked != (s.Value == "0"):
		s.account.Original = s.Value
	}
}
