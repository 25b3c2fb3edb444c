package status

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
)

// NotReady returns the first reason why a source does not do what its spec says, or nil.
func (sum *Summary) NotReady() *Ready {
	switch {
	case sum.Reason == source.ReasonInvalid:
		return &Ready{Stalled: true, Reason: sum.Reason, Message: sum.Message}
	case sum.State == source.Absent:
		return nil
	case sum.Reason == source.ReasonCalendarMissing:
		return &Ready{Stalled: true, Reason: sum.Reason, Message: sum.Message + "; the targets stay as they are"}
	case sum.kindError != nil:
		return KindNotReady(sum.kindError)
	case sum.State == source.Unknown:
		return &Ready{Reason: sum.Reason, Message: sum.Message}
	case len(sum.failures) > 0:
		return &Ready{Reason: "WriteFailed", Message: join(sum.failures)}
	case len(sum.obstacles) > 0:
		return &Ready{Reason: "Obstructed", Message: join(sum.obstacles)}
	case len(sum.missing) > 0:
		return &Ready{Reason: v1alpha1.ReasonTargetMissing, Message: join(sum.missing)}
	case len(sum.frozen) > 0:
		return &Ready{Reason: "OtherSourceUnknown", Message: join(sum.frozen)}
	case len(sum.fights) > 0:
		return &Ready{Reason: "Fighting", Message: join(sum.fights)}
	case sum.unreported > 0:
		return &Ready{Reason: source.ReasonProgressing, Message: fmt.Sprintf("%d of %d targets are still to be written", sum.unreported, sum.Targets)}
	}
	return nil
}

// KindNotReady explains the state of a kind that is not watched.
func KindNotReady(err error) *Ready {
	switch {
	case errors.Is(err, kube.ErrAbsent):
		return &Ready{Stalled: true, Reason: "KindNotInstalled", Message: err.Error() + "; it is scheduled as soon as it is"}
	case apierrors.IsForbidden(err):
		return &Ready{Stalled: true, Reason: "KindForbidden", Message: err.Error() + "; turn the kind on in the chart's targets, or list it in customTargets"}
	case errors.Is(err, kube.ErrPending):
		return &Ready{Reason: source.ReasonProgressing, Message: err.Error()}
	}
	return &Ready{Stalled: errors.Is(err, kube.ErrUnschedulable), Reason: "KindUnavailable", Message: err.Error()}
}

// SetAdvice sets Contested, Warning, Paused and DryRun, none of which is a fault of the source.
func (c Conditions) SetAdvice(sum *Summary) {
	switch {
	case len(sum.fights) > 0:
		c.Set(v1alpha1.ConditionContested, true, "Fighting", strings.TrimSuffix(join(sum.fights)+"; "+join(sum.gitOpsAdvice), "; "))
	case len(sum.undone) > 0:
		c.Set(v1alpha1.ConditionContested, true, "GitOpsOwner", join(sum.undone))
	case len(sum.gitOpsAdvice) > 0: // a controller may own a field that it has been told to ignore
		c.Set(v1alpha1.ConditionContested, false, "GitOpsOwner", join(sum.gitOpsAdvice))
	default:
		c.setOrRemove(v1alpha1.ConditionContested, "", "")
	}
	c.SetWarnings(sum.warnings)
	c.setOrRemove(v1alpha1.ConditionPaused, "Paused", sum.paused())
	c.setOrRemove(v1alpha1.ConditionDryRun, "DryRun", sum.unwrittenByDryRun())
}

// Unfollowed says why targets are not written although nothing is wrong, or is nil.
func (sum *Summary) Unfollowed() *Ready {
	switch {
	case len(sum.pauses) > 0:
		return &Ready{Reason: "Paused", Message: sum.paused()}
	case sum.dryRun:
		return &Ready{Reason: "DryRun", Message: sum.unwrittenByDryRun()}
	}
	return nil
}

func (sum *Summary) paused() string {
	return join(lo.MapToSlice(sum.pauses, func(pause *source.Pause, targets int32) string {
		return "Tidetable is paused for " + Targets(targets) + " (" + pause.Describe(time.UTC) + ")"
	}))
}

func (sum *Summary) unwrittenByDryRun() string {
	if !sum.dryRun {
		return ""
	}
	return "The operator writes no target; " + cmp.Or(join(sum.unwritten), "none would differ now")
}
