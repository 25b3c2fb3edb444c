package controller

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	defaultHistory = 3
	// maxHappenings bounds what waits for a status that cannot be written.
	maxHappenings = 256
)

// happening is a change that landed or failed. In a source it stands for all the targets of one edge.
type happening struct {
	ledger.Change
	target  target.Ref
	targets int32
	at      time.Time
	failure string
}

// remember hands a happening to the sources whose rules caused it, or failing that to all. It needs mu.
func (c *Controller) remember(h happening, home string, claims []*target.Claim) {
	causes := map[target.ClaimKey][]string{}
	for _, id := range h.Causes {
		key := target.ClaimKeyOf(home, id)
		causes[key] = append(causes[key], id)
	}
	for _, claim := range claims {
		if len(h.Causes) == 0 {
			causes[claim.ClaimKey] = nil
		}
	}
	for key, ids := range causes {
		s := c.sources[key]
		if s == nil {
			continue
		}
		h.Causes, h.targets = ids, 1
		i := slices.IndexFunc(s.happenings, func(o happening) bool {
			sameEdge := o.Due.Equal(h.Due) || !o.Planned && !h.Planned && o.target != h.target
			return sameEdge && o.Revert == h.Revert && (o.failure == "") == (h.failure == "") && slices.Equal(o.Causes, ids)
		})
		switch {
		case i < 0:
			s.happenings = append(s.happenings[max(0, len(s.happenings)-maxHappenings):], h)
		case h.at.After(s.happenings[i].at):
			merged := h
			merged.Due, merged.targets = sooner(h.Due, s.happenings[i].Due), s.happenings[i].targets+1
			s.happenings[i] = merged
		default:
			s.happenings[i].targets++
		}
		c.refreshSoon(key)
	}
}

// ruleHistories returns an entry for each rule, with its history brought up to date.
func ruleHistories(schedule *v1alpha1.Schedule, happenings []happening) []v1alpha1.RuleStatus {
	var rules []v1alpha1.RuleStatus
	if schedule.Spec.Default != nil {
		rules = append(rules, v1alpha1.RuleStatus{Name: plan.DefaultName})
	}
	for _, rule := range schedule.Spec.Rules {
		rules = append(rules, v1alpha1.RuleStatus{Name: rule.Name})
	}
	for i := range rules {
		r := &rules[i]
		if j := slices.IndexFunc(schedule.Status.Rules, func(old v1alpha1.RuleStatus) bool { return old.Name == r.Name }); j >= 0 {
			r.Successes, r.Failures = schedule.Status.Rules[j].Successes, schedule.Status.Rules[j].Failures
		}
		isRule := func(id string) bool {
			return slices.Equal(strings.SplitN(id, "/", 3)[1:], []string{schedule.Name, r.Name})
		}
		for _, h := range happenings {
			switch {
			case !slices.ContainsFunc(h.Causes, isRule):
			case h.failure != "":
				r.Failures = prepend(r.Failures, h)
			case !h.Revert:
				r.Successes = prepend(r.Successes, h)
			}
		}
		r.Successes = r.Successes[:min(len(r.Successes), int(ptr.Deref(schedule.Spec.SuccessfulHistoryLimit, defaultHistory)))]
		r.Failures = r.Failures[:min(len(r.Failures), int(ptr.Deref(schedule.Spec.FailedHistoryLimit, defaultHistory)))]
	}
	return rules
}

// prepend adds a happening to a history, or to its first entry if that is the same edge.
func prepend(history []v1alpha1.Change, h happening) []v1alpha1.Change {
	micro := func(t time.Time) metav1.MicroTime { return metav1.NewMicroTime(t.Truncate(time.Microsecond)) }
	change := v1alpha1.Change{
		ScheduledTime: micro(h.Due), ActualTime: micro(h.at),
		Target: h.target.Qualified(), Targets: h.targets, Values: h.Values, Error: shorten(h.failure, longestMessage),
	}
	if len(history) > 0 && history[0].ScheduledTime.Equal(&change.ScheduledTime) {
		targets := change.Targets + max(history[0].Targets, 1)
		if change.ActualTime.Before(&history[0].ActualTime) {
			change = history[0]
		}
		change.Targets, history = targets, history[1:]
	}
	if change.Targets == 1 {
		change.Targets = 0
	}
	return append([]v1alpha1.Change{change}, history...)
}

// announce emits a source's Events: failures and drift always, and while there are few, one for an edge.
func (c *Controller) announce(v *survey) {
	var last *happening
	for i, h := range v.happenings {
		switch {
		case h.failure != "":
			c.events.Eventf(v.object, nil, corev1.EventTypeWarning, "WriteFailed", "Scale", "%s", shorten(h.failure, longestMessage-3))
		case h.Revert:
			c.events.Eventf(v.object, nil, corev1.EventTypeWarning, "Reverted", "Scale", "Someone changed %s; it is back at %s", h.subject(), h.Values)
		default:
			last = &v.happenings[i]
		}
	}
	if last != nil && c.notices.Allow() {
		c.events.Eventf(v.object, nil, corev1.EventTypeNormal, "Scaled", "Scale", "Set %s to %s", last.subject(), shorten(last.Values, longestMessage/4))
	}
}

func (h *happening) subject() string {
	if h.targets > 1 {
		return counted(h.targets, "target") + ", the last " + h.target.Qualified() + ","
	}
	return h.target.Qualified()
}
