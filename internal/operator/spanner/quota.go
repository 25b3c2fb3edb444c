package spanner

import (
	"context"
	"fmt"

	"github.com/googleapis/gax-go/v2/apierror"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// resizeWithinQuota moves a size, or a managed min, to a new value. Google refuses growth past the node quota whole,
// so smaller values are then tried. The rest is asked for by the reconciliations that follow.
func (rc *reconciliation) resizeWithinQuota(ctx context.Context, from, to int32, goalAt func(int32) v1alpha1.SpannerResize) error {
	err := rc.startResize(ctx, goalAt(to))
	refusal := nodeQuotaRefusal(err)
	if refusal == nil || to <= from {
		if err == nil {
			rc.clearScalingLimited()
		}
		return err
	}
	sizes := sizing.SmallerSizes(from, to)
	if rc.wasAtQuota() {
		// Unless the smallest fits now, none of the others will.
		sizes = sizes[max(len(sizes)-1, 0):]
	}
	message := fmt.Sprintf("the node quota does not allow %d processing units, so the instance gets what fits and the rest is tried again: %s", to, refusal.Message())
	rc.conditions().Set(v1alpha1.ConditionScalingLimited, true, reasonQuotaExceeded, truncate(message))
	for _, size := range sizes {
		if err := rc.send(ctx, goalAt(size)); nodeQuotaRefusal(err) == nil {
			return err
		}
	}
	return conditionErrorf(transient, reasonQuotaExceeded, "%s", message)
}

// nodeQuotaRefusal returns Google's answer if it is a lack of nodes, or nil. Too many requests have the same code,
// and must not be answered with more.
func nodeQuotaRefusal(err error) *status.Status {
	answer, ok := apierror.FromError(asConditionError(err).cause)
	if !ok || answer.GRPCStatus().Code() != codes.ResourceExhausted || answer.Reason() == "RATE_LIMIT_EXCEEDED" {
		return nil
	}
	return answer.GRPCStatus()
}

// wasAtQuota reports whether the last reconciliation was refused every size.
func (rc *reconciliation) wasAtQuota() bool {
	conditions := rc.object.Status.Conditions
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == reasonQuotaExceeded && meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionScalingLimited)
}

func (rc *reconciliation) clearScalingLimited() {
	meta.RemoveStatusCondition(&rc.object.Status.Conditions, v1alpha1.ConditionScalingLimited)
}
