package ledger

import (
	"cmp"
	"context"

	"github.com/samber/lo"
)

// DryRun is Apply without a request. The result's Change is what would have been written since the last call, and the
// entry's record, which is never stored, remembers that.
func (e *Entry) DryRun(_ context.Context, c Client) (Result, error) {
	e.unshare()
	now := c.Now()
	result := Result{At: now, Observed: c.Observe(e.key, e.spec)}
	if result.Blocked != "" || result.Unknown != nil {
		return result, nil
	}
	learner{&e.workingRecord, &result.Observed, now, now}.learn()
	e.updateLead(&result.Observed, now)
	due, planned := now, e.forecast != nil && len(e.forecast.steps) > 1 && !e.forecast.steps[1].At.After(now)
	if planned {
		due = e.forecast.steps[1].At
	}
	e.dropPassedForecast(now)
	if e.desired(&result); result.Pause.LastsAt(now) {
		result.Paused, result.Answer, result.RequeueAt = true, nil, result.Pause.Until
	}
	if result.Answer == nil {
		return result, nil
	}
	values, because := e.forecast.describe(result.Answer)
	live := e.forecast.plan.Shape.Format(result.LiveValues(e.Records()))
	if len(e.spec.Present.Because) == 0 && !e.Holds() { // with no rule, it would have followed whoever scaled it
		e.spec.Present.Values = live
	}
	if from := cmp.Or(e.spec.Present.Values, live); from != values {
		result.Change = &Change{
			Due: due, Written: now, Planned: planned, DryRun: true,
			From: from, Values: values, Because: because, Causes: lo.Union(because, e.spec.Present.Because),
		}
	}
	if e.spec.Present.Values, e.spec.Present.Because = values, because; values != live {
		result.Unwritten = values
	}
	return result, nil
}
