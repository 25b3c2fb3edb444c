package status

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

func (sum *Summary) addCapacity(ref object.Ref, report *Report) {
	switch {
	case report.Waiting:
		sum.waiting = append(sum.waiting, ref.Qualified()+" waits for another wave")
	case report.Late:
		sum.short = append(sum.short, fmt.Sprintf("%s has fewer than %d ready", ref.Qualified(), report.Desired))
	}
	if sum.late = sum.late || report.Late; report.Raise != nil && report.Raise.WriteTime != nil {
		sum.raises = append(sum.raises, report.Raise)
	}
}

// SetCapacity sets CapacityReady. It names one target and counts no pods, so that it seldom has to be written.
func (c Conditions) SetCapacity(sum *Summary) {
	first := func(messages []string) string {
		if len(messages) > 1 {
			return slices.Min(messages) + "; so do other targets"
		}
		return messages[0]
	}
	switch {
	case len(sum.short) > 0:
		c.Set(v1alpha1.ConditionCapacityReady, false, "NotReady", first(sum.short))
	case len(sum.waiting) > 0:
		c.Set(v1alpha1.ConditionCapacityReady, !sum.late, "WaitingForWave", first(sum.waiting))
	default:
		c.Set(v1alpha1.ConditionCapacityReady, true, "Ready", "")
	}
}

// ReadyTime returns when all that a change in a history raised was ready, or nil.
func (sum *Summary) ReadyTime(change *v1alpha1.Change) (ready *metav1.MicroTime) {
	awaited := change.Raised
	for _, raise := range sum.raises {
		if raise.WriteTime.Before(&change.ScheduledTime) || change.ActualTime.Before(raise.WriteTime) {
			continue
		}
		if raise.ReadyTime == nil {
			return nil
		}
		if awaited--; ready == nil || ready.Before(raise.ReadyTime) {
			ready = raise.ReadyTime
		}
	}
	return lo.Ternary(change.Raised > 0 && awaited <= 0, ready, nil) // a raise that has ended unready is no longer reported
}
