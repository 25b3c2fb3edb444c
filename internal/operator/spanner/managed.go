package spanner

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// limits are the managed autoscaler's present ones; zero if the instance has none.
func (rc *reconciliation) limits() sizing.Limits {
	return limitsOf(rc.instance.GetAutoscalingConfig().GetAutoscalingLimits())
}

// reconcileLimits is for an instance that has Google's managed autoscaler.
func (rc *reconciliation) reconcileLimits(ctx context.Context) error {
	present, in := rc.limits(), rc.unmeasured()
	limits, decision := rc.policy.DecideLimits(present, in, rc.now)
	var metricsErr error
	// A raised min does not wait for Monitoring. A max that should fall meanwhile follows in the next update.
	if decision.Reason.LacksMetrics() && limits.Min == present.Min {
		metricsErr = rc.api.readFloors(ctx, &in, rc.now)
		limits, decision = rc.policy.DecideLimits(present, in, rc.now)
	}
	rc.setDecision(decision)
	if limits == present {
		rc.clearScalingLimited()
		return metricsError(metricsErr)
	}
	return rc.resizeWithinQuota(ctx, present.Min, limits.Min, func(least int32) v1alpha1.SpannerResize {
		return v1alpha1.SpannerResize{AutoscalingLimits: new(v1alpha1.ProcessingUnits(limits.WithMin(least)))}
	})
}

// reportManaged sets the ManagedAutoscaler condition, and warns of replicas that the bounds miss.
func (rc *reconciliation) reportManaged() {
	config := rc.instance.GetAutoscalingConfig()
	if config == nil {
		meta.RemoveStatusCondition(&rc.object.Status.Conditions, v1alpha1.ConditionManagedAutoscaler)
		return
	}
	reason := v1alpha1.ReasonEnabled
	for _, option := range config.GetAsymmetricAutoscalingOptions() {
		if own := option.GetOverrides().GetAutoscalingLimits(); own != nil {
			reason = v1alpha1.ReasonAsymmetricAutoscaling
			rc.policy.CheckReplicas(option.GetReplicaSelection().GetLocation(), limitsOf(own), &rc.problems)
		}
	}
	rc.conditions().Set(v1alpha1.ConditionManagedAutoscaler, true, reason, fmt.Sprintf("its limits are %s processing units", rc.limits()))
}
