package importer

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
)

var cronFederatedHPAKind = schema.GroupVersionKind{Group: "autoscaling.karmada.io", Version: "v1alpha1", Kind: "CronFederatedHPA"}

// karmadaAutoscalers are the kinds of which a rule sets the min and max. Of any other it sets the replicas.
var karmadaAutoscalers = []string{"FederatedHPA"}

const defaultHistoryLimit = 3

type karmadaSpec struct {
	ScaleTargetRef targetRef     `json:"scaleTargetRef"`
	Rules          []karmadaRule `json:"rules"`
}

type karmadaRule struct {
	Name                   string `json:"name"`
	Schedule               string `json:"schedule"`
	TimeZone               string `json:"timeZone"`
	TargetReplicas         *int32 `json:"targetReplicas"`
	TargetMinReplicas      *int32 `json:"targetMinReplicas"`
	TargetMaxReplicas      *int32 `json:"targetMaxReplicas"`
	Suspend                bool   `json:"suspend"`
	SuccessfulHistoryLimit *int32 `json:"successfulHistoryLimit"`
	FailedHistoryLimit     *int32 `json:"failedHistoryLimit"`
}

func fromKarmada(in *input) []*conversion {
	return convertEach(in, in.byTarget(in.pending(cronFederatedHPAKind, "")), (*conversion).karmada)
}

func (c *conversion) karmada(docs []*manifest.Document) {
	var base scheduleBuilder
	var firings []firing
	var successes, failures []int32
	for _, doc := range docs {
		object, ok := decode[karmadaSpec](c, doc)
		if !ok {
			return
		}
		base = *newSchedule(docs[0], object.Spec.ScaleTargetRef.target())
		if slices.Contains(karmadaAutoscalers, base.Target.Kind) {
			base.Target.APIVersion = "" // Karmada goes by the kind alone
		}
		for i, rule := range object.Spec.Rules {
			firings = append(firings, c.karmadaFiring(specOf(doc).child("rules").index(i), rule, base.Target))
			successes = append(successes, *cmp.Or(rule.SuccessfulHistoryLimit, new(int32(defaultHistoryLimit))))
			failures = append(failures, *cmp.Or(rule.FailedHistoryLimit, new(int32(defaultHistoryLimit))))
		}
		c.remove(doc, removeOld)
	}
	if len(firings) == 0 {
		c.refuse(specOf(docs[0]).child("rules"), "has no rules; add one, or delete the object")
		return
	}
	base.importedFrom = docs
	base.SuccessfulHistoryLimit, base.FailedHistoryLimit = c.historyLimit(docs[0], successes), c.historyLimit(docs[0], failures)

	// A firing ends the others of its Schedule, but in Karmada only for the bounds that it sets.
	var mins, maxes []firing
	for _, f := range firings {
		lower, upper := f, f
		lower.set.Max, upper.set.Min = nil, nil
		if f.set.Min != nil {
			mins = append(mins, lower)
		}
		if f.set.Max != nil {
			maxes = append(maxes, upper)
		}
	}
	if len(mins) == 0 || len(maxes) == 0 || len(mins)+len(maxes) == 2*len(firings) {
		c.scheduleFirings(base, firings)
		return
	}
	lower, upper := base, base
	lower.name, upper.name = base.name+"-min", base.name+"-max"
	c.scheduleFirings(lower, mins)
	c.scheduleFirings(upper, maxes)
}

func (c *conversion) karmadaFiring(at fieldRef, rule karmadaRule, target v1alpha1.Target) firing {
	zone, schedule := splitZone(rule.Schedule)
	f := firing{origin: at, name: cmp.Or(rule.Name, "rule"), suspend: rule.Suspend}
	f.when.At, f.when.TimeZone = schedule, c.zone(at.child("timeZone"), cmp.Or(zone, rule.TimeZone))
	var err error
	if f.parsed, err = parseRobfigCron(schedule); schedule == "" {
		c.refuse(at.child("schedule"), `is missing; write a cron, such as "0 8 * * 1-5"`)
	} else if err != nil {
		c.checkCron(at.child("schedule"), schedule)
		c.warn(at.child("schedule"), "Karmada cannot run %q (%v), so the rule never fired; from now on it does", schedule, err)
	}

	bounds := rule.TargetMinReplicas != nil || rule.TargetMaxReplicas != nil
	if slices.Contains(karmadaAutoscalers, target.Kind) {
		f.set = v1alpha1.Settings{Min: rule.TargetMinReplicas, Max: rule.TargetMaxReplicas}
		if !bounds {
			c.refuse(at, "a rule for a %s needs targetMinReplicas, targetMaxReplicas or both", target.Kind)
		} else if rule.TargetReplicas != nil {
			c.warn(at.child("targetReplicas"), "not imported: Karmada ignores it for a %s", target.Kind)
		}
		return f
	}
	f.set = v1alpha1.Settings{Replicas: rule.TargetReplicas}
	if rule.TargetReplicas == nil {
		c.refuse(at, "a rule for a %s needs targetReplicas, as in targetReplicas: 5", target.Kind)
	} else if bounds {
		c.warn(at, "targetMinReplicas and targetMaxReplicas are not imported: Karmada ignores them for a %s", target.Kind)
	}
	return f
}

// historyLimit returns one limit for all rules, or nil for the default.
func (c *conversion) historyLimit(doc *manifest.Document, limits []int32) *int32 {
	largest := slices.Max(limits)
	if slices.Min(limits) != largest {
		c.warn(specOf(doc).child("rules"), "the rules have different history limits; a Schedule has one for all, so the largest, %d, is used", largest)
	}
	if largest == defaultHistoryLimit {
		return nil
	}
	return &largest
}
