// Package ledger keeps a target's originals safe while it is written.
//
// The rule is write-ahead: a field is held only once the object's annotation and the stored record both have the
// original and the value that replaces it. Planned steps are announced long before they are due, so an edge costs one request.
// The package makes its requests, and reads the time, through a Client.
package ledger

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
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
	workingRecord
	annotator annotator
	forecast  *forecast
	change    *Change // under way
	fight     fight
	// awaited is the target of another wave that it last waited for.
	awaited object.Ref
	// wasPaused is true from a pause until the target has its values again.
	wasPaused bool
	// undone is true while the last change was the revert of a GitOps controller's write.
	undone bool
}

// Open starts from a stored record, or from nil.
func Open(key object.Ref, record *v1alpha1.ScheduledTarget) *Entry {
	e := &Entry{workingRecord: workingRecord{key: key, spec: &v1alpha1.ScheduledTargetSpec{}}}
	e.annotator = annotator{record: &e.workingRecord, limiter: rate.NewLimiter(1, annotationBurst)}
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
