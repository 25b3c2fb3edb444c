package targets

import (
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/operator/status"
)

// reportOf describes a target for the statuses and the metrics.
func reportOf(entry *ledger.Entry, result *ledger.Result, failure string, webhook bool) *status.Report {
	report := &status.Report{
		Sources: result.Sources, FrozenBy: result.Unknown, At: result.At, RequeueAt: result.RequeueAt,
		Missing: result.Settable() == nil, Fighting: result.Fighting, Undone: result.Undone, Failure: failure, Obstacle: result.Blocked,
	}
	if result.Paused {
		report.Pause = result.Pause
	}
	if result.Answer == nil && !result.Paused || len(result.Sources) == 0 || report.Missing {
		return report
	}
	if result.Autoscaler != nil || result.Main.Shape.Has(plan.Count) && result.Main.Kind.Unit == "" {
		report.Saved, report.Requests = result.ReplicasSaved(entry.Records()), result.Requests()
	}
	if stored := entry.Stored(); stored != nil && stored.Spec.Ahead != nil && failure == "" {
		report.Horizon = stored.Spec.Ahead.Horizon.Time
	}
	if result.Paused {
		report.Held = entry.Holds()
		return report
	}
	report.Unwritten = result.Unwritten
	report.Obstacle, report.GitOpsAdvice = result.Obstacle(entry.Records()), result.GitOpsAdvice(entry.Records(), webhook)
	report.Guard, report.Unannotated = result.WhyGuarded(entry.Records()), result.Unannotated
	report.Raise, report.Late, report.Waiting = entry.Raise(), result.Capacity.Late, result.Awaited != nil
	report.Desired, report.Held = result.Answer.Min, result.Answer.Held || !result.Answer.Equal(result.Original)
	return report
}
