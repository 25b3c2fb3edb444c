package controller

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// statusPatience is how long a status waits for all its targets to be recorded, so as to be written once.
const statusPatience = 30 * time.Second

// survey sums up a source's targets.
type survey struct {
	compiled
	keys       []target.Ref
	happenings []happening
	targets    int32
	unsettled  int // targets that have not yet been given this version of the source
	ready      int32
	up, wanted int64 // replicas or units
	horizon    time.Time

	missing, failures, obstacles, frozen, contests, fights, warnings []string
}

// survey returns nil for a source that is gone, or whose targets are still being written and will call again.
// A target that was last settled before since is settled anew.
func (c *Controller) survey(key target.ClaimKey, since time.Time) *survey {
	c.mu.RLock()
	s := c.sources[key]
	if s == nil {
		c.mu.RUnlock()
		return nil
	}
	v := &survey{compiled: s.compiled, keys: c.inventory.Reach(s.claim)}
	unrecorded, now := false, c.clock.Now()
	for _, ref := range v.keys {
		t := c.targets[ref]
		if t == nil || !slices.Contains(t.report.claims, v.claim) {
			v.targets++
			v.unsettled++
			continue
		}
		if t.report.at.Before(since) {
			v.unsettled++
			c.edges.Add(ref)
		}
		unrecorded = unrecorded || t.unrecorded.Load() || !t.report.wake.IsZero() && !t.report.wake.After(now)
		v.count(ref, &t.report, c.inventory.Object(ref))
	}
	c.mu.RUnlock()
	s.reach.Store(int32(len(v.keys)))

	c.mu.Lock()
	defer c.mu.Unlock()
	if unrecorded || v.unsettled > 0 {
		if s.waitingSince.IsZero() {
			s.waitingSince = time.Now()
		}
		if left := statusPatience - time.Since(s.waitingSince); left > 0 {
			c.queueOf(key).AddAfter(key, left)
			return nil
		}
	}
	v.happenings, s.happenings, s.waitingSince = s.happenings, nil, time.Time{}
	return v
}

func (v *survey) count(ref target.Ref, r *report, main *target.Object) {
	note := func(list *[]string, message string) {
		if message != "" {
			*list = append(*list, message)
		}
	}
	note(&v.failures, r.failure)
	note(&v.obstacles, r.obstacle)
	note(&v.contests, r.contested)
	note(&v.warnings, r.unannotated)
	note(&v.warnings, r.guard)
	if v.claim.TargetName != "" { // a selector's other targets are no less ready for it
		note(&v.obstacles, r.guard)
	}
	if r.missing {
		note(&v.missing, ref.Qualified()+" does not exist")
		return
	}
	if r.fighting {
		note(&v.fights, "another writer keeps changing "+ref.Qualified()+", so it is put back less and less often; stop that writer, or set onDrift: Keep")
	}
	if r.frozenBy != nil && !v.claim.Source.Override {
		note(&v.frozen, fmt.Sprintf("%s stays as it is until %s can be evaluated again", ref.Qualified(), r.frozenBy.ID()))
	}
	v.targets++
	v.horizon = sooner(v.horizon, r.horizon)
	up := int32(0)
	if main != nil {
		up = min(main.Ready, r.wanted)
	}
	if v.up, v.wanted = v.up+int64(up), v.wanted+int64(r.wanted); up == r.wanted && r.failure == "" {
		v.ready++
	}
}

// trouble says why a source does not do what its spec says. It is ok if there is no such reason.
func (c *Controller) trouble(v *survey) verdict {
	if err := v.problems.Err(); err != nil {
		return verdict{stalled: true, reason: reasonInvalid, message: err.Error()}
	}
	if v.claim.Absent {
		return verdict{ok: true}
	}
	undecided := func(kind schema.GroupKind) bool { _, err := kube.Serves(c.kinds.Need(kind)); return err != nil }
	if v.claim.Unknown != "" && !slices.ContainsFunc(v.claim.Ambiguous, undecided) {
		return verdict{stalled: true, reason: "CalendarMissing", message: v.claim.Unknown + "; the targets stay as they are"}
	}
	for _, gvk := range v.claim.Kinds {
		switch err := c.kinds.Need(gvk.GroupKind()); {
		case err == nil:
		case errors.Is(err, kube.ErrAbsent):
			return verdict{stalled: true, reason: "KindNotInstalled", message: err.Error() + "; it is scheduled as soon as it is"}
		case apierrors.IsForbidden(err):
			return verdict{stalled: true, reason: "KindForbidden", message: err.Error() + "; enable the kind in the operator's role"}
		case errors.Is(err, kube.ErrPending):
			return verdict{reason: "Progressing", message: err.Error()}
		default:
			return verdict{stalled: errors.Is(err, kube.ErrUnscalable), reason: "KindUnavailable", message: err.Error()}
		}
	}
	switch {
	case len(v.failures) > 0:
		return verdict{reason: "WriteFailed", message: summary(v.failures)}
	case len(v.obstacles) > 0:
		return verdict{reason: "Obstructed", message: summary(v.obstacles)}
	case len(v.missing) > 0:
		return verdict{reason: v1alpha1.ReasonTargetMissing, message: summary(v.missing)}
	case len(v.frozen) > 0:
		return verdict{reason: "OtherSourceUnknown", message: summary(v.frozen)}
	case len(v.fights) > 0:
		return verdict{reason: "Fighting", message: summary(v.fights)}
	case v.unsettled > 0:
		return verdict{reason: "Progressing", message: fmt.Sprintf("%d of %d targets are still to be written", v.unsettled, v.targets)}
	}
	return verdict{ok: true}
}

// advisories sets the conditions that leave a source working.
func (c *Controller) advisories(set conditions, v *survey) {
	if len(v.fights) > 0 {
		set.while(v1alpha1.ConditionContested, "Fighting", strings.TrimSuffix(summary(v.fights)+"; "+summary(v.contests), "; "))
	} else {
		set.while(v1alpha1.ConditionContested, "GitOpsOwner", summary(v.contests))
	}
	set.while(v1alpha1.ConditionWarning, reasonCheck, summary(slices.Concat(v.warnings, v.problems.Warnings(), c.advise(v.claim, v.keys).Warnings())))
}
