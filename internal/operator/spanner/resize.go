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
// A resize without a name may or may not have reached Google. Nothing is sent until that is settled.
const (
	// arrivalLimit is how long a request may still be on its way, as from a leader that was just replaced.
	arrivalLimit = 3 * callTimeout
	// longestResize is the hour that Google allows itself, and a margin.
	longestResize = 65 * time.Minute
)

// outcome is how a resize ended.
type outcome struct {
	at      time.Time // zero if unknown
	failure string
	unseen  bool // the operation was never found, so perhaps there was none
}

// startResize sends a request that sets a size, or limits if the size is 0.
func (p *pass) startResize(ctx context.Context, size int32, request *instancepb.UpdateInstanceRequest, note string) error {
	// Listing takes a permission that an account may lack. Google then still rejects a second update.
	running, err := p.remote.runningUpdate(ctx)
	if err != nil {
		log.FromContext(ctx).V(1).Info("Cannot list operations", "error", err)
	}
	if running != nil {
		p.adopt(running)
		p.awaitResize()
		return nil
	}

	resize := &v1alpha1.SpannerResize{ProcessingUnits: size, StartTime: metav1.NewTime(p.clock.Now()).Rfc3339Copy()}
	p.object.Status.Resize = resize
	if err := p.store(ctx); err != nil {
		// If the write did arrive, the next pass finds it and settles it as any other resize without a name.
		p.object.Status.Resize = nil
		return fmt.Errorf("storing the resize before sending it: %w", err)
	}
	p.sent = true
	if resize.Operation, err = p.remote.update(ctx, request); err != nil {
		if refused(err) {
			p.object.Status.Resize = nil
		}
		return callFault(err, permissionUpdate)
	}
	log.FromContext(ctx).Info(note, "operation", resize.Operation)
	p.events.Eventf(p.object, nil, corev1.EventTypeNormal, string(sizing.Resizing), "Resize", "%s", note)
	p.awaitResize()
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

func (p *pass) adopt(operation *longrunningpb.Operation) {
	resize := &v1alpha1.SpannerResize{Operation: operation.GetName(), StartTime: metav1.NewTime(p.now).Rfc3339Copy()}
	if goal := updateMetadata(operation).GetInstance(); goal.GetAutoscalingConfig() == nil {
		resize.ProcessingUnits = sizeOf(goal)
	}
	p.object.Status.Resize = resize
}

// awaitResize reports the resize under way. CPU is not read meanwhile, so the wanted size is the last one.
func (p *pass) awaitResize() {
	d := sizing.Decision{Reason: sizing.Resizing, Wanted: p.decision.Wanted}
	resize := p.object.Status.Resize
	if d.Wanted == 0 {
		last := cmp.Or(p.stored.Status.DesiredProcessingUnits, resize.ProcessingUnits, sizeOf(p.instance))
		d.Wanted = min(max(last, p.policy.Min), max(p.policy.Max, resize.ProcessingUnits))
	}
	switch {
	case resize.Operation == "":
		d.Message = "an update was requested but Google's answer is missing; no other is sent while it may be running"
	case resize.ProcessingUnits == 0:
		d.Message = "Google is updating the instance"
	default:
		d.Message = fmt.Sprintf("Google is resizing the instance to %d processing units", resize.ProcessingUnits)
	}
	p.decide(d)
}

// pollResize returns how the stored resize ended, or nil if there is none or it may still be running.
func (p *pass) pollResize(ctx context.Context) (*outcome, error) {
	resize := p.object.Status.Resize
	if resize == nil {
		return nil, nil
	}
	if resize.Operation == "" {
		return p.findResize(ctx), nil
	}
	operation, err := p.remote.operation(ctx, resize.Operation)
	switch {
	case status.Code(err) == codes.NotFound: // Google forgets operations some days after they end
		return &outcome{unseen: true}, nil
	case err != nil:
		f := callFault(err, permissionPoll)
		f.severity = min(f.severity, stalled) // its resize is running, so the object keeps its claim
		return nil, f
	case !operation.GetDone():
		return nil, nil
	}
	ended := &outcome{}
	if end := updateMetadata(operation).GetEndTime(); end != nil {
		ended.at = end.AsTime()
	}
	if failure := operation.GetError(); failure != nil {
		ended.failure = cmp.Or(failure.GetMessage(), codes.Code(failure.GetCode()).String())
	}
	return ended, nil
}

// findResize looks for the operation of a resize whose name was never stored.
func (p *pass) findResize(ctx context.Context) *outcome {
	running, err := p.remote.runningUpdate(ctx)
	if running != nil {
		p.adopt(running)
		return nil
	}
	patience := arrivalLimit
	if err != nil {
		patience = longestResize
	}
	if p.now.Before(p.object.Status.Resize.StartTime.Add(patience)) {
		return nil
	}
	return &outcome{unseen: true}
}

// settleResize forgets a resize that is over, and returns a fault if it did not deliver.
func (p *pass) settleResize(ended *outcome) error {
	resize, size := p.object.Status.Resize, sizeOf(p.instance)
	// Reads show the old size until the operation ends, so the new size settles a resize without a name.
	if ended == nil && (resize == nil || resize.Operation != "" || size != resize.ProcessingUnits) {
		return nil
	}
	p.object.Status.Resize = nil
	switch {
	case ended == nil || ended.unseen:
		return nil
	case ended.failure != "":
		return newFault(passing, reasonResizeFailed, "the update failed, and the instance has %d processing units: %s", size, ended.failure)
	case size < resize.ProcessingUnits:
		return newFault(passing, reasonResizeFailed, "Google delivered %d of the %d processing units that were asked for", size, resize.ProcessingUnits)
	}
	return nil
}
