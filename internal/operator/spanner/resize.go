package spanner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// UpdateInstance has no request ID and no etag, so a second resize is prevented here, in four steps:
//
//  1. Ask Google for a running update, and adopt it if there is one.
//  2. Store status.resize, on condition that the object is unchanged, which a stale copy fails.
//  3. Call UpdateInstance.
//  4. Store the operation's name.
//
// A resize without a name may or may not have reached Google. Nothing is sent until that is known.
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

// startResize sends a request that sets a size, or limits if the size is 0.
func (rc *reconciliation) startResize(ctx context.Context, size int32, request *instancepb.UpdateInstanceRequest, note string) error {
	if rc.dryRun {
		log.FromContext(ctx).Info("Would resize an instance", "change", note)
		rc.decision.Message = "this dry run sends nothing: " + note
		return nil
	}
	// Listing takes a permission that an account may lack. Google then still rejects a second update.
	running, err := rc.api.runningUpdate(ctx)
	if err != nil {
		log.FromContext(ctx).V(1).Info("Cannot list operations", "error", err)
	}
	if running != nil {
		rc.adopt(running)
		rc.reportResize()
		return nil
	}

	resize := &v1alpha1.SpannerResize{ProcessingUnits: size, StartTime: metav1.NewTime(rc.clock.Now()).Rfc3339Copy()}
	rc.object.Status.Resize = resize
	if err := rc.patchStatus(ctx); err != nil {
		// If the write did arrive, the next reconciliation treats it as any other resize without a name.
		rc.object.Status.Resize = nil
		return fmt.Errorf("storing the resize before sending it: %w", err)
	}
	rc.sent = true
	resize.Operation, err = rc.api.update(ctx, request)
	if err != nil {
		if refused(err) {
			rc.object.Status.Resize = nil
		}
		return callError(err, permissionUpdate)
	}
	log.FromContext(ctx).Info(note, "operation", resize.Operation)
	rc.events.Eventf(rc.object, nil, corev1.EventTypeNormal, string(sizing.Resizing), "Resize", "%s", note)
	rc.reportResize()
	return nil
}

// refused reports whether an error proves that the call changed nothing.
func refused(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.FailedPrecondition, codes.OutOfRange, codes.Aborted, codes.AlreadyExists, codes.NotFound,
		codes.PermissionDenied, codes.Unauthenticated, codes.ResourceExhausted, codes.Unimplemented:
		return true
	}
	return false
}

// adopt makes a running update the resize under way, whoever started it.
func (rc *reconciliation) adopt(operation *longrunningpb.Operation) {
	resize := &v1alpha1.SpannerResize{Operation: operation.GetName(), StartTime: metav1.NewTime(rc.now).Rfc3339Copy()}
	if goal := updateMetadata(operation).GetInstance(); goal.GetAutoscalingConfig() == nil {
		resize.ProcessingUnits = sizeOf(goal)
	}
	rc.object.Status.Resize = resize
}

// reportResize reports the resize under way. CPU is not read meanwhile, so the wanted size is the last one.
func (rc *reconciliation) reportResize() {
	d := sizing.Decision{Reason: sizing.Resizing, Wanted: rc.decision.Wanted}
	resize := rc.object.Status.Resize
	if d.Wanted == 0 {
		last := cmp.Or(rc.stored.Status.DesiredProcessingUnits, resize.ProcessingUnits, sizeOf(rc.instance))
		d.Wanted = min(max(last, rc.policy.Min), max(rc.policy.Max, resize.ProcessingUnits))
	}
	switch {
	case resize.Operation == "":
		d.Message = "an update was requested but Google's answer is missing; no other is sent while it may be running"
	case resize.ProcessingUnits == 0:
		d.Message = "Google is updating the instance"
	default:
		d.Message = fmt.Sprintf("Google is resizing the instance to %d processing units", resize.ProcessingUnits)
	}
	rc.setDecision(d)
}

// pollResize returns how the stored resize ended, or nil if there is none or it may still be running.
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
		// The object's resize is running, so no duplicate may take over.
		return nil, callError(err, permissionPoll).keepAuthorized()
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
	if running != nil {
		rc.adopt(running)
		return nil
	}
	timeout := arrivalLimit
	if err != nil {
		timeout = longestResize
	}
	if rc.now.Before(rc.object.Status.Resize.StartTime.Add(timeout)) {
		return nil
	}
	return &resizeResult{notFound: true}
}

// finishResize clears a resize that is over, and returns an error if it failed or fell short.
func (rc *reconciliation) finishResize(ended *resizeResult) error {
	resize, size := rc.object.Status.Resize, sizeOf(rc.instance)
	if resize == nil {
		return nil
	}
	// Reads show the old size until the operation ends, so the new size proves that a resize without a name is over.
	reachedUnnamed := resize.Operation == "" && size == resize.ProcessingUnits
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
