package spanner

import (
	"cmp"
	"context"
	"fmt"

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

// startResize requests a goal, which is a size or limits, unless an update is running.
func (rc *reconciliation) startResize(ctx context.Context, goal v1alpha1.SpannerResize) error {
	if rc.dryRun {
		_, note := rc.requestFor(goal)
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
	return rc.send(ctx, goal)
}

// send stores a resize and then requests it.
func (rc *reconciliation) send(ctx context.Context, resize v1alpha1.SpannerResize) (err error) {
	request, note := rc.requestFor(resize)
	resize.StartTime = metav1.NewTime(rc.clock.Now()).Rfc3339Copy()
	rc.object.Status.Resize = &resize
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
		failure := callError(err, permissionUpdate)
		failure.cause = err
		return failure
	}
	log.FromContext(ctx).Info(note, "operation", resize.Operation)
	rc.events.Eventf(rc.object, nil, corev1.EventTypeNormal, string(sizing.Resizing), "Resize", "%s", note)
	rc.reportResize()
	return nil
}

// requestFor returns the request for a goal, and a sentence about it.
func (rc *reconciliation) requestFor(goal v1alpha1.SpannerResize) (request *instancepb.UpdateInstanceRequest, note string) {
	if goal.AutoscalingLimits == nil {
		return setSize(goal.ProcessingUnits), fmt.Sprintf("Resizing from %d to %d processing units", sizeOf(rc.instance), goal.ProcessingUnits)
	}
	limits := sizing.Limits(*goal.AutoscalingLimits)
	return setLimits(rc.instance.GetAutoscalingConfig().GetAutoscalingLimits(), limits),
		fmt.Sprintf("Setting the managed autoscaler's limits to %s processing units", limits)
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
