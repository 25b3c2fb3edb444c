package status

import (
	"errors"
	"fmt"
	"strings"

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

// SetAdvice sets Contested and Warning, which leave a source working.
func (c Conditions) SetAdvice(sum *Summary) {
	if len(sum.fights) > 0 {
		c.setOrRemove(v1alpha1.ConditionContested, "Fighting", strings.TrimSuffix(join(sum.fights)+"; "+join(sum.gitOpsAdvice), "; "))
	} else {
		c.setOrRemove(v1alpha1.ConditionContested, "GitOpsOwner", join(sum.gitOpsAdvice))
	}
	c.SetWarnings(sum.warnings)
}
