package schedules

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/window"
	"tidetable.dev/tidetable/internal/operator/queue"
	"tidetable.dev/tidetable/internal/operator/status"
)

const (
	defaultHistory = 3
	// searchAgainAfter is for a window with no edge in sight.
	searchAgainAfter = 24 * time.Hour
)

// statusOf returns a Schedule's status, and when it changes by itself.
func statusOf(sum *status.Summary, now time.Time) (_ *v1alpha1.ScheduleStatus, requeueAt time.Time) {
	schedule := sum.Schedule()
	next := &v1alpha1.ScheduleStatus{
		ObservedGeneration: schedule.Generation, Conditions: slices.Clone(schedule.Status.Conditions),
		Targets: sum.Targets, Skipped: sum.Skipped, Horizon: status.Time(sum.Horizon), Rules: histories(sum),
	}
	conditions := status.Conditions{List: &next.Conditions, Generation: schedule.Generation, Now: now}
	conditions.SetReady(ready(sum))
	conditions.SetCapacity(sum)
	conditions.SetAdvice(sum)

	requeueAt = now.Add(searchAgainAfter).Truncate(time.Hour)
	for _, rule := range sum.Rules {
		if sum.State == source.InEffect && !rule.IsDefault() {
			requeueAt = queue.Earliest(requeueAt, describeRule(next, rule, now))
		}
	}
	return next, requeueAt
}

func ready(sum *status.Summary) status.Ready {
	switch notReady := sum.NotReady(); {
	case notReady != nil:
		return *notReady
	case sum.State == source.Absent:
		return status.Ready{True: true, Reason: "Suspended", Message: "The Schedule is suspended, and counts as absent"}
	}
	if unfollowed := sum.Unfollowed(); unfollowed != nil { // a deploy that waits for Ready must not fail for that
		unfollowed.True = true
		return *unfollowed
	}
	message := "Following the schedule on " + status.Targets(sum.Targets)
	if sum.Skipped.Count > 0 || len(sum.Skipped.NotPermitted) > 0 {
		message += "; status.skipped says what is left alone"
	}
	return status.Ready{True: true, Reason: "Scheduled", Message: message}
}

// describeRule fills in whether a rule is active and what comes next, and returns its next edge.
func describeRule(s *v1alpha1.ScheduleStatus, rule *plan.Rule, now time.Time) time.Time {
	r := findRule(s.Rules, rule.Name)
	start, end := window.Next(rule.Window, now)
	r.Active, r.NextStart, r.NextEnd = window.Active(rule.Window, now), status.Time(start), status.Time(end)
	edge, verb := start, "starts"
	if r.Active {
		edge, verb = end, "ends"
		s.ActiveRules = append(s.ActiveRules, rule.Name)
	}
	if !edge.IsZero() && (s.NextTime == nil || edge.Before(s.NextTime.Time)) {
		s.Next, s.NextTime = rule.Name+" "+verb, status.Time(edge)
	}
	return edge
}

func findRule(rules []v1alpha1.RuleStatus, name string) *v1alpha1.RuleStatus {
	if i := slices.IndexFunc(rules, func(r v1alpha1.RuleStatus) bool { return r.Name == name }); i >= 0 {
		return &rules[i]
	}
	return nil
}

// histories returns an entry for the default and for each rule, with the changes that it caused.
func histories(sum *status.Summary) []v1alpha1.RuleStatus {
	spec := &sum.Schedule().Spec
	var rules []v1alpha1.RuleStatus
	if spec.Default != nil {
		rules = append(rules, history(sum, plan.DefaultName))
	}
	for _, rule := range spec.Rules {
		rules = append(rules, history(sum, rule.Name))
	}
	return rules
}

func history(sum *status.Summary, rule string) v1alpha1.RuleStatus {
	schedule, r := sum.Schedule(), v1alpha1.RuleStatus{Name: rule}
	if old := findRule(schedule.Status.Rules, rule); old != nil {
		r.Successes, r.Failures = old.Successes, old.Failures
	}
	for _, change := range sum.Changes {
		switch {
		case !slices.Contains(change.Causes, sum.ID+"/"+rule):
		case change.Failure != "":
			r.Failures = change.PrependTo(r.Failures)
		case !change.Revert:
			r.Successes = change.PrependTo(r.Successes)
		}
	}
	newest := func(changes []v1alpha1.Change, limit *int32) []v1alpha1.Change {
		return changes[:min(len(changes), int(ptr.Deref(limit, defaultHistory)))]
	}
	r.Successes, r.Failures = newest(r.Successes, schedule.Spec.SuccessfulHistoryLimit), newest(r.Failures, schedule.Spec.FailedHistoryLimit)
	r.Successes = slices.Clone(r.Successes)
	for i := range r.Successes {
		r.Successes[i].ReadyTime = cmp.Or(r.Successes[i].ReadyTime, sum.ReadyTime(&r.Successes[i]))
	}
	return r
}
