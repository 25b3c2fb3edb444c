package overrides

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

// absentJobTimeout is how long a Job may be absent before its Override ends.
const absentJobTimeout = 5 * time.Minute

// step is what to do with an Override now: delete it, edit its spec, or write its status.
type step struct {
	delete    bool
	edited    *v1alpha1.Override
	status    *v1alpha1.OverrideStatus
	requeueAt time.Time
}

// nextStep writes into the spec what must outlast a backup, which drops the status and the creation time: the start of
// an Override that lasts `for` a while, and the end.
func nextStep(o *v1alpha1.Override, s *source.Source, job job, now time.Time) step {
	life, invalid := s.Lifetime, s.Reason == source.ReasonInvalid
	next := &v1alpha1.OverrideStatus{ObservedGeneration: o.Generation, Conditions: slices.Clone(o.Status.Conditions), EndTime: status.Time(life.Until)}
	end := life.Until
	if o.Spec.WhileJob != "" && !o.Spec.Done {
		var jobEnd time.Time
		jobEnd, next.JobAbsentSince = endByJob(job, life.From, o.Status.JobAbsentSince, now)
		end = queue.Earliest(end, jobEnd)
	}

	requeueAt := end
	switch edited := o.DeepCopy(); {
	case o.Spec.Done:
		next.Phase, next.EndTime = v1alpha1.OverrideFinished, o.Status.EndTime
		if o.Status.Phase != v1alpha1.OverrideFinished || next.EndTime == nil {
			next.EndTime = status.Time(queue.Earliest(life.Until, now))
		}
		requeueAt = next.EndTime.Add(life.TTL)
		if !now.Before(requeueAt) && !invalid {
			return step{delete: true}
		}
	case invalid:
		next.Phase, requeueAt = v1alpha1.OverridePending, time.Time{}
	case !end.IsZero() && !now.Before(end):
		edited.Spec.Done = true
		return step{edited: edited}
	case o.Spec.For != "" && o.Spec.From == nil:
		edited.Spec.From = status.Time(life.From)
		return step{edited: edited}
	case now.Before(life.From):
		next.Phase, requeueAt = v1alpha1.OverridePending, life.From
	default:
		next.Phase = v1alpha1.OverrideActive
	}
	if !requeueAt.After(now) {
		requeueAt = time.Time{}
	}
	return step{status: next, requeueAt: requeueAt}
}

// endByJob returns when a Job ends its Override, or zero, and since when the Job has been absent, or nil.
func endByJob(job job, start time.Time, absentSince *metav1.Time, now time.Time) (time.Time, *metav1.Time) {
	switch {
	case job.finishedAfter(start):
		return now, nil
	case job.err != nil:
		return time.Time{}, absentSince
	case job.running || now.Before(start):
		return time.Time{}, nil
	case absentSince == nil:
		absentSince = status.Time(now)
	}
	return absentSince.Add(absentJobTimeout), absentSince
}

// addTargets completes a status with the state of the targets, and with the conditions.
func addTargets(next *v1alpha1.OverrideStatus, sum *status.Summary, job job, now time.Time) {
	next.Targets, next.Skipped = sum.Targets, sum.Skipped
	ready := notActive(next.Phase, sum, job)
	if ready == nil {
		next.ReadyTargets = sum.ReadyTargets
		ready = &status.Ready{Reason: "WaitingForCapacity", Message: fmt.Sprintf("%d of %d ready", sum.ReadyCapacity, sum.DesiredCapacity)}
		if sum.ReadyTargets == sum.Targets {
			ready.True, ready.Reason = true, "CapacityReady"
		}
	}
	conditions := status.Conditions{List: &next.Conditions, Generation: next.ObservedGeneration, Now: now}
	conditions.SetReady(*ready)
	conditions.Set(v1alpha1.ConditionFinished, next.Phase == v1alpha1.OverrideFinished, string(next.Phase), "")
	conditions.SetAdvice(sum)
}

// notActive returns why an Override holds no capacity, or nil.
func notActive(phase v1alpha1.OverridePhase, sum *status.Summary, job job) *status.Ready {
	switch notReady, unfollowed := sum.NotReady(), sum.Unfollowed(); {
	case notReady != nil:
		return notReady
	case phase == v1alpha1.OverrideFinished:
		return &status.Ready{Reason: "Finished", Message: "The Override has ended"}
	case phase == v1alpha1.OverridePending:
		return &status.Ready{Reason: "Pending", Message: "The Override starts at " + sum.Lifetime.From.UTC().Format(time.RFC3339)}
	case unfollowed != nil:
		unfollowed.Stalled = true
		return unfollowed
	case apierrors.IsForbidden(job.err):
		return &status.Ready{Stalled: true, Reason: "JobUnreadable", Message: job.err.Error()}
	case sum.Targets == 0 && len(sum.Kinds) > 0:
		return &status.Ready{Reason: v1alpha1.ReasonTargetMissing, Message: "The selector matches nothing"}
	}
	return nil
}
