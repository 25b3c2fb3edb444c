package importer

import (
	"slices"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
)

type mercariScheduleSpec struct {
	TargetResource            string `json:"targetResource"`
	AdditionalProcessingUnits int32  `json:"additionalProcessingUnits"`
	MaxPUPolicy               string `json:"maxPUPolicy"`
	Schedule                  struct {
		Cron     string `json:"cron"`
		Duration string `json:"duration"`
	} `json:"schedule"`
}

type mercariManualSpec struct {
	mercariSteps    `json:",inline"`
	TargetResource  string       `json:"targetResource"`
	ProcessingUnits int32        `json:"processingUnits"`
	ExpiresAt       *metav1.Time `json:"expiresAt"`
}

// mercariSchedules makes one Schedule of an autoscaler's schedules. bounds is nil if it is not in the input.
func (c *conversion) mercariSchedules(docs []*manifest.Document, bounds *v1alpha1.ProcessingUnits) {
	if len(docs) == 0 {
		return
	}
	sb := newSchedule(docs[0], v1alpha1.Target{Kind: v1alpha1.KindSpannerAutoscaler})
	sb.importedFrom = docs
	capped := ""
	for _, doc := range docs {
		old, ok := decode[mercariScheduleSpec](c, doc)
		if !ok {
			return
		}
		spec, at := &old.Spec, specOf(doc)
		c.checkName(at.child("targetResource"), spec.TargetResource)
		sb.name, sb.Target.Name = spec.TargetResource, spec.TargetResource
		set := v1alpha1.Settings{Add: &spec.AdditionalProcessingUnits}
		switch policy := at.child("maxPUPolicy"); {
		case spec.AdditionalProcessingUnits <= 0:
			c.refuse(at.child("additionalProcessingUnits"), "must be positive, as in additionalProcessingUnits: 1000")
		case spec.MaxPUPolicy == "" || spec.MaxPUPolicy == "Exceed":
		case spec.MaxPUPolicy != "Cap":
			c.refuse(policy, "%q is not a policy; write Exceed or Cap", spec.MaxPUPolicy)
		case bounds == nil:
			c.refuse(policy, "Cap depends on the bounds of SpannerAutoscaler %s; add it to the input", spec.TargetResource)
		default:
			set = v1alpha1.Settings{Min: new(bounds.Min + min(spec.AdditionalProcessingUnits, bounds.Max-bounds.Min))}
			c.warn(policy, "Cap is imported as min: %d, which does not follow later changes of the autoscaler's bounds", *set.Min)
			if capped != "" {
				c.warn(policy, "where this overlaps %s, which is capped too, the larger min now wins; mercari added both", capped)
			}
			capped = doc.Name
		}
		at = at.child("schedule")
		zone, cron := splitZone(spec.Schedule.Cron)
		if cron == "" || spec.Schedule.Duration == "" {
			c.refuse(at, `needs a cron and a duration, as in {cron: "0 2 * * *", duration: 3h}`)
		}
		span := v1alpha1.Span{Cron: cron, Duration: shortDuration(spec.Schedule.Duration), TimeZone: c.zone(at.child("cron"), zone)}
		sb.addRule(at, v1alpha1.Rule{Name: doc.Name, When: when(c.simplify(span)), Set: set})
		c.remove(doc, removeOld)
	}
	c.addSchedule(sb)
}

// mercariManualScalings makes an Override of the newest manual scaling that has not ended.
func (c *conversion) mercariManualScalings(docs []*manifest.Document) {
	var newest *kubeObject[mercariManualSpec]
	var winner *manifest.Document
	for _, doc := range docs {
		old, ok := decode[mercariManualSpec](c, doc)
		ended := slices.Contains([]string{"Expired", "Superseded", "Invalid"}, doc.Text("status.phase"))
		if ok && !ended && (newest == nil || !old.Metadata.CreationTimestamp.Before(&newest.Metadata.CreationTimestamp)) {
			newest, winner = old, doc
		}
		c.remove(doc, removeOld)
	}
	for _, doc := range docs {
		if doc != winner {
			c.warn(fieldRef{doc: doc}, "not imported: it has ended, or a newer manual scaling replaces it")
		}
	}
	if newest == nil {
		return
	}
	spec, at := &newest.Spec, specOf(winner)
	c.checkName(at.child("targetResource"), spec.TargetResource)
	if spec.ProcessingUnits < v1alpha1.MinProcessingUnits {
		c.refuse(at.child("processingUnits"), "must be at least %d, as in processingUnits: 1000", v1alpha1.MinProcessingUnits)
	}
	if spec.mercariSteps != (mercariSteps{}) {
		c.warn(at, "scaleupStepSize, scaleupInterval, scaledownStepSize and scaledownInterval are not imported: an Override moves the bounds at once, and the autoscaler sets the pace")
	}
	importedFrom := append([]*manifest.Document{winner}, docs...)
	c.add(&newObject{kind: v1alpha1.KindOverride, namespace: winner.Namespace, name: winner.Name, importedFrom: lo.Uniq(importedFrom)}, v1alpha1.OverrideSpec{
		Target: v1alpha1.Target{Kind: v1alpha1.KindSpannerAutoscaler, Name: spec.TargetResource},
		Set:    v1alpha1.Settings{Replicas: &spec.ProcessingUnits},
		Until:  spec.ExpiresAt,
	})
}
