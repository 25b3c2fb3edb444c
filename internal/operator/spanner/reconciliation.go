package spanner

import (
	"context"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// reconciliation is the state of one attempt to reconcile an object with its instance.
type reconciliation struct {
	*reconciler
	object *v1alpha1.SpannerAutoscaler // its status is worked on in place
	stored *v1alpha1.SpannerAutoscaler // as the API server has it
	now    time.Time

	policy   *sizing.Policy
	problems problem.List
	api      *instanceClient
	instance *instancepb.Instance // nil until it has been read
	decision sizing.Decision
	sent     bool // UpdateInstance was called
}

func (rc *reconciliation) run(ctx context.Context) error {
	status := &rc.object.Status
	status.DesiredProcessingUnits, status.CPU = 0, v1alpha1.SpannerCPU{}
	rc.policy, rc.problems = sizing.Compile(&rc.object.Spec, rc.calendars)
	if rc.policy == nil {
		return conditionErrorf(unauthorized, reasonInvalid, "%v", rc.problems.Err())
	}
	id, err := rc.identify(ctx, rc.object)
	if err != nil {
		return err
	}
	rc.api, err = rc.google.clientFor(ctx, client.ObjectKeyFromObject(rc.object), rc.object.Spec.Instance, id)
	if err != nil {
		return err
	}
	if err := rc.observe(ctx); err != nil {
		return err
	}
	if err := rc.checkDuplicates(ctx); err != nil {
		return err
	}
	switch {
	case status.Resize != nil:
		rc.reportResize()
		return nil
	case rc.instance.GetAutoscalingConfig() != nil:
		return rc.reconcileLimits(ctx)
	}
	return rc.reconcileSize(ctx)
}

// observe polls the resize under way before it reads the instance. In the other order, a resize that ended
// in between would seem to have left the old size.
func (rc *reconciliation) observe(ctx context.Context) error {
	ended, pollErr := rc.pollResize(ctx)
	instance, err := rc.api.instance(ctx)
	switch {
	case err != nil:
		return callError(err, permissionGet)
	case instance.GetInstanceType() == instancepb.Instance_FREE_INSTANCE:
		return conditionErrorf(unauthorized, reasonFreeInstance, "spec.instance: a free trial instance cannot be resized; upgrade it to a paid one")
	case instance.GetState() == instancepb.Instance_CREATING || sizeOf(instance) == 0:
		return conditionErrorf(transient, reasonCreating, "the instance is still being created")
	}
	rc.instance = instance
	rc.reportManaged()
	if pollErr != nil {
		rc.problems.Warn(nil, "the resize cannot be polled, so a failure shows only after %.0f minutes: %v", longestResize.Minutes(), pollErr)
		ended = rc.inferEnd()
	}
	rc.updateLastResize(ended)
	return rc.finishResize(ended)
}

// updateLastResize sets status.lastResize. scaleDown.interval counts from it, and older metrics are ignored.
func (rc *reconciliation) updateLastResize(ended *resizeResult) {
	size, last := sizeOf(rc.instance), rc.object.Status.LastResize
	var since time.Time
	switch {
	case last == nil && rc.instance.GetUpdateTime() != nil:
		since = rc.instance.GetUpdateTime().AsTime() // the last change of any kind, so no earlier than the last resize
	case last == nil: // the time is unknown
	case last.ProcessingUnits == size:
		return
	case ended != nil && size == rc.object.Status.Resize.ProcessingUnits && !ended.at.IsZero():
		since = ended.at
	default:
		since = rc.now
	}
	since = lo.Earliest(since, rc.now)
	rc.object.Status.LastResize = &v1alpha1.SpannerLastResize{ProcessingUnits: size, Time: metav1.NewTime(since).Rfc3339Copy()}
}

// unmeasured is the instance before any metric has been read.
func (rc *reconciliation) unmeasured() sizing.Instance {
	return sizing.Instance{Size: sizeOf(rc.instance), Resized: rc.object.Status.LastResize.Time.Time}
}

func (rc *reconciliation) reconcileSize(ctx context.Context) error {
	in := rc.unmeasured()
	var metricsErr error
	// A raised min does not wait for Monitoring, which may be slow or down.
	if in.Size >= rc.policy.Min {
		metricsErr = rc.api.readCPU(ctx, rc.policy, &in, rc.now)
	}
	if metricsErr == nil && rc.policy.Decide(in, rc.now).Wanted < in.Size {
		metricsErr = rc.api.readFloors(ctx, &in, rc.now)
	}
	rc.object.Status.CPU = v1alpha1.SpannerCPU{HighPriority: in.HighPriority.Percent(), Total: in.Total.Percent()}

	rc.setDecision(rc.policy.Decide(in, rc.now))
	if size := rc.decision.Size; size != in.Size {
		return rc.resizeWithinQuota(ctx, in.Size, size, func(size int32) v1alpha1.SpannerResize {
			return v1alpha1.SpannerResize{ProcessingUnits: size}
		})
	}
	// Just after a resize it is not known whether the rest is still wanted.
	if rc.decision.Reason != sizing.WaitingMetrics {
		rc.clearScalingLimited()
	}
	return metricsError(metricsErr)
}

func (rc *reconciliation) setDecision(decision sizing.Decision) {
	rc.decision, rc.object.Status.DesiredProcessingUnits = decision, decision.Wanted
}

// capacity is what the instance can be relied on to have; 0 if unknown. During a shrink Google still reports
// the old size, and a job that waits for an Override would start just as the capacity went away.
func (rc *reconciliation) capacity() int32 {
	size := sizeOf(rc.instance)
	if resize := rc.object.Status.Resize; resize != nil && resize.ProcessingUnits > 0 {
		return min(size, resize.ProcessingUnits)
	}
	return size
}

func (rc *reconciliation) belowMin() bool { return rc.capacity() < rc.policy.Min }
