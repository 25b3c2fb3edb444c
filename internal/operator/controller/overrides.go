package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
)

// jobPatience is how long a Job may be absent before its Override ends.
const jobPatience = 5 * time.Minute

// reconcileOverride takes an Override through its life. What must outlast a backup, which drops the status and the
// creation time, is written into the spec: the start of one that lasts `for` a while, and the end.
func (c *Controller) reconcileOverride(ctx context.Context, key target.ClaimKey) error {
	c.mu.RLock()
	s := c.sources[key]
	if s == nil {
		c.mu.RUnlock()
		return nil
	}
	version, jobFinished := s.compiled, s.jobFinished
	c.mu.RUnlock()
	o, life, now := version.object.(*v1alpha1.Override), version.life, c.clock.Now()

	status := &v1alpha1.OverrideStatus{ObservedGeneration: o.Generation, Conditions: slices.Clone(o.Status.Conditions), EndTime: instant(life.Until)}
	end, jobErr := life.Until, error(nil)
	if o.Spec.WhileJob != "" && !o.Spec.Done {
		var state job
		switch state, jobErr = c.jobs.state(client.ObjectKey{Namespace: o.Namespace, Name: o.Spec.WhileJob}); {
		case jobFinished || state.endsOverride(life.From):
			end = now
		case jobErr != nil:
			status.JobAbsentSince = o.Status.JobAbsentSince
		case !state.running && !now.Before(life.From):
			if status.JobAbsentSince = o.Status.JobAbsentSince; status.JobAbsentSince == nil {
				status.JobAbsentSince = instant(now)
			}
			end = sooner(end, status.JobAbsentSince.Add(jobPatience))
		}
	}

	wake := end
	switch edited := o.DeepCopy(); {
	case o.Spec.Done:
		status.Phase = v1alpha1.OverrideFinished
		if status.EndTime = o.Status.EndTime; o.Status.Phase != v1alpha1.OverrideFinished || status.EndTime == nil {
			status.EndTime = instant(sooner(life.Until, now))
		}
		if wake = status.EndTime.Add(life.TTL); !now.Before(wake) && !version.problems.Refused() {
			return client.IgnoreNotFound(c.client.Delete(ctx, o, client.Preconditions{UID: &o.UID}))
		}
	case version.problems.Refused():
		status.Phase, wake = v1alpha1.OverridePending, time.Time{}
	case !end.IsZero() && !now.Before(end):
		edited.Spec.Done = true
		return c.editOverride(ctx, o, edited)
	case o.Spec.For != "" && o.Spec.From == nil:
		edited.Spec.From = instant(life.From)
		return c.editOverride(ctx, o, edited)
	case now.Before(life.From):
		status.Phase, wake = v1alpha1.OverridePending, life.From
	default:
		status.Phase = v1alpha1.OverrideActive
	}
	if !wake.After(now) {
		wake = time.Time{}
	}
	c.statusAlarm.set(key, wake, false)

	var since time.Time
	if status.Phase == v1alpha1.OverrideActive { // capacity that was asked for before the start says nothing
		since = life.From
	}
	v := c.survey(key, since)
	if v == nil || v.claim != version.claim {
		return nil
	}
	status.Targets = v.targets
	set := conditions{&status.Conditions, o.Generation, now}
	set.ready(c.overrideVerdict(v, status, jobErr))
	set.set(v1alpha1.ConditionFinished, o.Spec.Done, string(status.Phase), "")
	c.advisories(set, v)
	return saveStatus(ctx, c, v, &o.Status, status)
}

func (c *Controller) overrideVerdict(v *survey, status *v1alpha1.OverrideStatus, jobErr error) verdict {
	switch trouble := c.trouble(v); {
	case !trouble.ok:
		return trouble
	case status.Phase == v1alpha1.OverrideFinished:
		return verdict{reason: "Finished", message: "The Override has ended"}
	case status.Phase == v1alpha1.OverridePending:
		return verdict{reason: "Pending", message: "The Override starts at " + v.life.From.UTC().Format(time.RFC3339)}
	case apierrors.IsForbidden(jobErr):
		return verdict{stalled: true, reason: "JobUnreadable", message: jobErr.Error()}
	case v.targets == 0 && len(v.claim.Kinds) > 0:
		return verdict{reason: v1alpha1.ReasonTargetMissing, message: "The selector matches nothing"}
	}
	status.ReadyTargets = v.ready
	progress := fmt.Sprintf("%d of %d ready", v.up, v.wanted)
	if v.ready < v.targets {
		return verdict{reason: "WaitingForCapacity", message: progress}
	}
	return verdict{ok: true, reason: "CapacityReady", message: progress}
}

// editOverride patches the spec, unless someone has just extended it. Either way the watch calls again.
func (c *Controller) editOverride(ctx context.Context, o, edited *v1alpha1.Override) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := c.client.Patch(ctx, edited, client.MergeFromWithOptions(o, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
