package targets

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/status"
)

// logChange writes one line for a change that was written.
func logChange(ctx context.Context, key object.Ref, change *ledger.Change) {
	logger := log.FromContext(ctx).WithValues("target", key.Qualified(), "from", change.From, "to", change.Values,
		"rule", cmp.Or(strings.Join(change.Because, ","), "original"), "lateness", change.Written.Sub(change.Due).Round(time.Microsecond))
	switch {
	case change.DryRun:
		logger.Info("Would write a target")
	case change.Revert:
		logger.Info("Reverted a target", "manager", change.Manager)
	default:
		logger.Info("Wrote a target")
	}
}

// emitEvents tells the workload of its changes. An edge has three requests for each target, and a source that names
// one takes the third for its status. At a large edge, such a target is told only of what went wrong, as a dense one always is.
func (r *Reconciler) emitEvents(result *ledger.Result, changes []status.Change) {
	o := cmp.Or(result.Main, result.Autoscaler)
	if o == nil || r.DryRun {
		return
	}
	regarding := corev1.ObjectReference{APIVersion: o.ObjectRef().APIVersion, Kind: o.Kind.Kind, Namespace: o.Namespace, Name: o.Name, UID: types.UID(o.UID)}
	named := slices.ContainsFunc(result.Sources, func(s *source.Source) bool { _, named := s.Named(); return named })
	dense := slices.ContainsFunc(result.Sources, (*source.Source).Dense)
	for _, change := range changes {
		if event := change.Event(regarding); event.Warning || !dense && (!named || !r.Tracker.Crowded()) {
			r.Emit(event)
		}
	}
}
