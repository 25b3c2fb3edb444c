// Package ledger keeps a target's originals safe while it is written.
//
// The rule is write-ahead: a field is held only once the object's annotation and the stored record both have the
// original and the value that replaces it. Planned steps are announced long before they are due, so an edge costs one request.
// The package makes its requests, and reads the time, through a Client.
package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Client is what an Entry needs of the cluster.
type Client interface {
	Now() time.Time
	// Observe reads a cache, and may be stale. It is never older than the last Patch or Refresh.
	Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) Observed
	Patch(ctx context.Context, patch object.Patch) error
	// Refresh reads an object from the API server into the cache.
	Refresh(ctx context.Context, o *object.Object) error

	// GetRecord returns nil if there is no such record.
	GetRecord(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error)
	// PutRecord creates a record, or updates it if it has a resourceVersion. DeleteRecord checks the version too.
	PutRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error
	DeleteRecord(ctx context.Context, record *v1alpha1.ScheduledTarget) error
}

// ErrNoEffect is a Client's answer to a patch that was accepted but changed nothing.
var ErrNoEffect = errors.New("the API server accepted the write but changed nothing; an admission webhook may be undoing it")

// Entry writes one target and its record. It is not safe for concurrent use.
type Entry struct {
	key object.Ref
	// stored is the record as the API server has it, or nil. It belongs to the cache, and is never modified.
	stored *v1alpha1.ScheduledTarget
	// spec is the record as it should be stored next. Until it is edited it shares the stored one's memory.
	spec   v1alpha1.ScheduledTargetSpec
	shared bool

	// stale is true if another operator may have changed the record, which must be read again before the next patch.
	stale bool
	// unconfirmed is true from that read until the next store, which shows other operators what this one may write.
	unconfirmed bool
	// deleted is true if someone else deleted the record.
	deleted  bool
	handover handover

	forecast *forecast
	change   *Change // under way
	fight    fight

	refusals    map[object.Ref]refusal
	annotations *rate.Limiter
}

// Open starts from a stored record, or from nil.
func Open(key object.Ref, record *v1alpha1.ScheduledTarget) *Entry {
	e := &Entry{key: key, annotations: rate.NewLimiter(1, annotationBurst)}
	e.SetStored(record)
	return e
}

// openReadOnly is Open for objects that may be older than the record, and are still the ones to plan for.
func openReadOnly(key object.Ref, record *v1alpha1.ScheduledTarget) *Entry {
	e := Open(key, record)
	e.unshare()
	for i := range e.spec.Objects {
		e.spec.Objects[i].ResourceVersion = ""
	}
	return e
}

// SetStored starts over from a record that someone else stored. After nil, what is known is kept and stored again.
func (e *Entry) SetStored(record *v1alpha1.ScheduledTarget) {
	e.stored, e.deleted = record, record == nil && len(e.spec.Objects) > 0
	if record != nil {
		e.share()
		e.forecast = nil
		e.handover.begin(record)
	}
}

func (e *Entry) share() { e.spec, e.shared = e.stored.Spec, true }

func (e *Entry) unshare() {
	if e.shared {
		e.spec, e.shared = *e.spec.DeepCopy(), false
	}
}

// MarkStale has the record read again before the next patch. It is for a process that was paused, and may have been replaced.
func (e *Entry) MarkStale() {
	e.stale = true
	e.handover.begin(nil)
}

// Key names the target.
func (e *Entry) Key() object.Ref { return e.key }

// Stored returns the record as the API server has it, or nil.
func (e *Entry) Stored() *v1alpha1.ScheduledTarget { return e.stored }

// Records returns what is known about each field. It is valid until the entry is next used.
func (e *Entry) Records() target.Records { return e.spec.Objects }

// Holds reports whether any original has yet to be given back, even to a missing object.
func (e *Entry) Holds() bool {
	return slices.ContainsFunc(e.spec.Objects, func(r v1alpha1.ObjectRecord) bool {
		return r.MissingSince != nil || slices.ContainsFunc(r.Fields, func(f v1alpha1.FieldRecord) bool { return f.Held })
	})
}

// field returns the record of a field. One that the object never had starts as absent.
func (e *Entry) field(o *object.Object, name string) *v1alpha1.FieldRecord {
	if e.Records().Field(o, name) == nil {
		r := e.Records().Object(o)
		r.Fields = append(r.Fields, v1alpha1.FieldRecord{Name: name})
	}
	return e.Records().Field(o, name)
}
