package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/window"
)

// recheck is when a window with no change in sight is searched again.
const recheck = 24 * time.Hour

func (c *Controller) updateScheduleStatus(ctx context.Context, v *survey) error {
	schedule, now := v.schedule(), c.clock.Now()
	status := &v1alpha1.ScheduleStatus{
		ObservedGeneration: schedule.Generation, Conditions: slices.Clone(schedule.Status.Conditions),
		Targets: v.targets, Horizon: instant(v.horizon),
	}
	ready := c.trouble(v)
	switch {
	case ready.ok && v.claim.Absent:
		ready.reason, ready.message = "Suspended", "The Schedule is suspended, and counts as absent"
	case ready.ok:
		ready.reason, ready.message = "Scheduled", fmt.Sprintf("Following the schedule on %s", counted(v.targets, "target"))
	}
	set := conditions{&status.Conditions, schedule.Generation, now}
	set.ready(ready)
	c.advisories(set, v)

	status.Rules = ruleHistories(schedule, v.happenings)
	wake := now.Add(recheck).Truncate(time.Hour)
	for _, rule := range v.claim.Source.Rules {
		if v.claim.Absent || v.claim.Unknown != "" || rule.IsDefault() {
			continue
		}
		i := slices.IndexFunc(status.Rules, func(r v1alpha1.RuleStatus) bool { return r.Name == rule.Name })
		wake = sooner(wake, describeRule(status, &status.Rules[i], rule, now))
	}
	c.statusAlarm.set(v.claim.ClaimKey, wake, false)
	return saveStatus(ctx, c, v, &schedule.Status, status)
}

// describeRule fills in a rule's present and future, and returns its next edge.
func describeRule(status *v1alpha1.ScheduleStatus, r *v1alpha1.RuleStatus, rule *plan.Rule, now time.Time) time.Time {
	start, end := window.Next(rule.Window, now)
	r.Active, r.NextStart, r.NextEnd = window.Active(rule.Window, now), instant(start), instant(end)
	next, verb := start, "starts"
	if r.Active {
		next, verb = end, "ends"
		status.ActiveRules = append(status.ActiveRules, rule.Name)
	}
	if !next.IsZero() && (status.NextTime == nil || next.Before(status.NextTime.Time)) {
		status.Next, status.NextTime = rule.Name+" "+verb, instant(next)
	}
	return next
}

func instant(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}

func counted(n int32, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
