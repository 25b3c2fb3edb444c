package spanner

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tidetable.dev/tidetable/internal/engine/sizing"
)

const (
	// arrivalLimit is how long a request may still be on its way, as from a leader that was just replaced.
	arrivalLimit = 3 * callTimeout
	// longestResize is the hour that Google allows itself, and a margin.
	longestResize = 65 * time.Minute
)

// resizeResult is how a resize ended.
type resizeResult struct {
	at       time.Time // zero if unknown
	failure  string
	notFound bool // the operation was never found, so perhaps there was none
}

// pollResize returns how the stored resize ended, or nil if there is none or it may still be running.
// An error means that the operation cannot be read.
func (rc *reconciliation) pollResize(ctx context.Context) (*resizeResult, error) {
	resize := rc.object.Status.Resize
	if resize == nil {
		return nil, nil
	}
	if resize.Operation == "" {
		return rc.findResize(ctx), nil
	}
	operation, err := rc.api.operation(ctx, resize.Operation)
	switch {
	case status.Code(err) == codes.NotFound: // Google forgets operations some days after they end
		return &resizeResult{notFound: true}, nil
	case err != nil:
		return nil, callError(err, permissionPoll)
	case !operation.GetDone():
		return nil, nil
	}
	ended := &resizeResult{}
	if end := updateMetadata(operation).GetEndTime(); end != nil {
		ended.at = end.AsTime()
	}
	if failure := operation.GetError(); failure != nil {
		ended.failure = cmp.Or(failure.GetMessage(), codes.Code(failure.GetCode()).String())
	}
	return ended, nil
}

// findResize looks for the operation of a resize whose name was never stored.
func (rc *reconciliation) findResize(ctx context.Context) *resizeResult {
	running, err := rc.api.runningUpdate(ctx)
	switch {
	case running != nil:
		rc.adopt(running)
		return nil
	case err != nil:
		return rc.endedAfter(longestResize)
	}
	return rc.endedAfter(arrivalLimit)
}

// endedAfter gives up on the stored resize once it is that old.
func (rc *reconciliation) endedAfter(timeout time.Duration) *resizeResult {
	if rc.now.Before(rc.object.Status.Resize.StartTime.Add(timeout)) {
		return nil
	}
	return &resizeResult{notFound: true}
}

// inferEnd tells from the instance whether a resize whose operation cannot be read has ended. Reads show the old size
// until then, so any other proves it, even one that falls short. A failure changes nothing, and only time tells of it.
func (rc *reconciliation) inferEnd() *resizeResult {
	last := rc.object.Status.LastResize
	resized := rc.object.Status.Resize.ProcessingUnits > 0 && last != nil && last.ProcessingUnits != sizeOf(rc.instance)
	if resized || rc.reachedGoal() {
		return &resizeResult{}
	}
	return rc.endedAfter(longestResize)
}

// reachedGoal reports whether the instance has the size or the limits that the stored resize asks for.
func (rc *reconciliation) reachedGoal() bool {
	resize := rc.object.Status.Resize
	if resize.AutoscalingLimits != nil {
		return rc.limits() == sizing.Limits(*resize.AutoscalingLimits)
	}
	return sizeOf(rc.instance) == resize.ProcessingUnits
}

// finishResize clears a resize that is over, and returns an error if it failed or fell short.
func (rc *reconciliation) finishResize(ended *resizeResult) error {
	resize, size := rc.object.Status.Resize, sizeOf(rc.instance)
	if resize == nil {
		return nil
	}
	// A resize without a name may never have been sent, so only its very goal proves that it is over.
	reachedUnnamed := resize.Operation == "" && rc.reachedGoal()
	if ended == nil && !reachedUnnamed {
		return nil
	}
	rc.object.Status.Resize = nil
	switch {
	case ended == nil || ended.notFound:
		return nil
	case ended.failure != "":
		return conditionErrorf(transient, reasonResizeFailed, "the update failed, and the instance has %d processing units: %s", size, ended.failure)
	case size < resize.ProcessingUnits:
		return conditionErrorf(transient, reasonResizeFailed, "Google delivered %d of the %d processing units that were asked for", size, resize.ProcessingUnits)
	}
	return nil
}
