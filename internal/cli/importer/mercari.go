package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

var (
	mercariVersion        = schema.GroupVersion{Group: "spanner.mercari.com", Version: "v1beta1"}
	mercariAutoscalerKind = mercariVersion.WithKind("SpannerAutoscaler")
	mercariScheduleKind   = mercariVersion.WithKind("SpannerAutoscaleSchedule")
	mercariManualKind     = mercariVersion.WithKind("SpannerManualScaling")
)

type mercariSpec struct {
	TargetInstance v1alpha1.SpannerInstance `json:"targetInstance"`
	Authentication mercariAuthentication    `json:"authentication"`
	ScaleConfig    mercariScaleConfig       `json:"scaleConfig"`
}

type mercariAuthentication struct {
	Type              string `json:"type"` // follows from the other two
	ImpersonateConfig struct {
		TargetServiceAccount string   `json:"targetServiceAccount"`
		Delegates            []string `json:"delegates"`
	} `json:"impersonateConfig"`
	IAMKeySecret *struct {
		v1alpha1.SecretKeyRef `json:",inline"`
		Namespace             string `json:"namespace"`
	} `json:"iamKeySecret"`
}

type mercariScaleConfig struct {
	mercariSteps             `json:",inline"`
	ComputeType              string                   `json:"computeType"`
	Nodes                    v1alpha1.ProcessingUnits `json:"nodes"`
	ProcessingUnits          v1alpha1.ProcessingUnits `json:"processingUnits"`
	ScaledownAllowedTimes    []string                 `json:"scaledownAllowedTimes"`
	ScaledownNotAllowedTimes []string                 `json:"scaledownNotAllowedTimes"`
	TargetCPUUtilization     *v1alpha1.TargetCPU      `json:"targetCPUUtilization"`
}

type mercariSteps struct {
	ScaledownStepSize intstr.IntOrString `json:"scaledownStepSize"`
	ScaledownInterval string             `json:"scaledownInterval"`
	ScaleupStepSize   intstr.IntOrString `json:"scaleupStepSize"`
	ScaleupInterval   string             `json:"scaleupInterval"`
}

// bounds prefers nodes, as mercari does whatever computeType says.
func (s *mercariScaleConfig) bounds() v1alpha1.ProcessingUnits {
	if s.Nodes.Max == 0 {
		return s.ProcessingUnits
	}
	units := func(nodes int32) int32 { return int32(min(max(int64(nodes), 0)*v1alpha1.NodeProcessingUnits, 2e9)) }
	return v1alpha1.ProcessingUnits{Min: units(s.Nodes.Min), Max: units(s.Nodes.Max)}
}

// fromMercari makes one conversion of each autoscaler with its schedules and manual scalings.
func fromMercari(in *input) []*conversion {
	autoscalerOf := func(doc *manifest.Document) key {
		var object kubeObject[struct {
			TargetResource string `json:"targetResource"`
		}]
		doc.Decode(&object)
		return in.key(v1alpha1.KindSpannerAutoscaler, doc.Namespace, cmp.Or(object.Spec.TargetResource, doc.Name))
	}
	docs := slices.Concat(in.pending(mercariScheduleKind, ""), in.pending(mercariManualKind, ""), in.all(mercariAutoscalerKind))
	return convertEach(in, lo.PartitionBy(docs, autoscalerOf), (*conversion).mercari)
}

func (c *conversion) mercari(docs []*manifest.Document) {
	ofKind := lo.GroupBy(docs, func(doc *manifest.Document) schema.GroupVersionKind { return doc.GVK })
	if i := slices.IndexFunc(docs, func(doc *manifest.Document) bool { return doc.GVK.Version != mercariVersion.Version }); i >= 0 {
		c.warn(fieldRef{doc: docs[i]}, "not imported: only %s is read, which `kubectl get -o yaml` prints", mercariVersion)
		return
	}
	var bounds *v1alpha1.ProcessingUnits
	autoscalers := ofKind[mercariAutoscalerKind]
	for _, doc := range autoscalers {
		var object kubeObject[mercariSpec]
		doc.Decode(&object)
		bounds = new(object.Spec.ScaleConfig.bounds())
	}
	// The autoscaler comes last in the output, so that it does not start by shrinking.
	c.mercariSchedules(ofKind[mercariScheduleKind], bounds)
	c.mercariManualScalings(ofKind[mercariManualKind])
	for _, doc := range autoscalers {
		if !c.imported(doc) {
			c.mercariAutoscaler(doc)
		}
	}
}

func (c *conversion) mercariAutoscaler(doc *manifest.Document) {
	old, ok := decode[mercariSpec](c, doc)
	if !ok {
		return
	}
	if c.existing().names[c.keyOf(doc)] {
		c.warn(fieldRef{doc: doc}, "not imported: Tidetable's SpannerAutoscaler of this name is in the input already")
		c.remove(doc, stopOld)
		return
	}
	config, at := &old.Spec.ScaleConfig, specOf(doc).child("scaleConfig")
	spec := v1alpha1.SpannerAutoscalerSpec{
		Instance:        old.Spec.TargetInstance,
		ProcessingUnits: config.bounds(),
		TargetCPU:       config.TargetCPUUtilization,
		ScaleDown:       c.mercariScaleDown(at, config),
		Credentials:     c.mercariCredentials(specOf(doc).child("authentication"), &old.Spec.Authentication),
	}
	if config.ProcessingUnits != (v1alpha1.ProcessingUnits{}) && config.ProcessingUnits != spec.ProcessingUnits {
		c.warn(at.child("processingUnits"), "not imported: mercari ignores it beside nodes")
	}
	if config.ScaleupStepSize.String() != "0" {
		c.warn(at.child("scaleupStepSize"), "not imported: an instance grows to the size that it needs in one step")
	}
	if config.ScaleupInterval != "" {
		c.warn(at.child("scaleupInterval"), "not imported: an instance grows again as soon as its CPU after the last resize is known")
	}
	for _, p := range sizing.Validate(&spec, nil) {
		if !p.Warning {
			c.refuse(specOf(doc), "cannot be imported as %s", p)
		}
	}
	c.add(&newObject{kind: v1alpha1.KindSpannerAutoscaler, namespace: doc.Namespace, name: doc.Name, importedFrom: []*manifest.Document{doc}}, spec)
	c.remove(doc, stopOld) // two autoscalers must not resize one instance
}

func (c *conversion) mercariScaleDown(at fieldRef, config *mercariScaleConfig) *v1alpha1.ScaleDown {
	const defaultStep = 2000
	down := v1alpha1.ScaleDown{Interval: shortDuration(config.ScaledownInterval)}
	if step := config.ScaledownStepSize; step.Type == intstr.String {
		units, err := intstr.GetScaledValueFromIntOrPercent(&step, int(config.bounds().Min), false)
		if err != nil {
			c.refuse(at.child("scaledownStepSize"), `%q is not a step; write a number without quotes, or a percentage such as "10%%"`, step.StrVal)
			return nil
		}
		down.Step = new(int32(max(units/v1alpha1.MinProcessingUnits, 1) * v1alpha1.MinProcessingUnits))
		c.warn(at.child("scaledownStepSize"), "a step cannot be a percentage; imported as %d, which is about %s of the smallest size", *down.Step, step.StrVal)
	} else if step.IntVal != 0 && step.IntVal != defaultStep {
		down.Step = &step.IntVal
	}

	allowed := c.matchedMinutes(at.child("scaledownAllowedTimes"), config.ScaledownAllowedTimes)
	forbidden := c.matchedMinutes(at.child("scaledownNotAllowedTimes"), config.ScaledownNotAllowedTimes)
	switch {
	case len(allowed) > 0 && len(forbidden) > 0:
		c.refuse(at.child("scaledownNotAllowedTimes"), "cannot stand beside scaledownAllowedTimes; keep one")
	case len(allowed) == 1:
		down.When = when(allowed[0])
	case len(allowed) > 1:
		down.When = &v1alpha1.Window{Span: v1alpha1.Span{Invert: true}, Except: allowed}
	case len(forbidden) > 0:
		down.When = outside(forbidden)
	}
	if down == (v1alpha1.ScaleDown{}) {
		return nil
	}
	return &down
}

// matchedMinutes returns a span for the minutes that each cron matches.
func (c *conversion) matchedMinutes(at fieldRef, crons []string) []v1alpha1.Span {
	var spans []v1alpha1.Span
	for i, text := range crons {
		zone, cron := splitZone(text)
		c.checkCron(at.index(i), cron)
		span := v1alpha1.Span{Cron: cron, Duration: "1m"}
		if hours, ok := strings.CutPrefix(cron, "* "); ok {
			span = v1alpha1.Span{Cron: "0 " + hours, Duration: "1h"}
		}
		if zone = c.zone(at.index(i), zone); zone != utc {
			span.TimeZone = zone
		}
		spans = append(spans, c.simplifyWallClock(span))
	}
	return spans
}

func (c *conversion) mercariCredentials(at fieldRef, auth *mercariAuthentication) *v1alpha1.SpannerCredentials {
	credentials := v1alpha1.SpannerCredentials{Impersonate: auth.ImpersonateConfig.TargetServiceAccount}
	if len(auth.ImpersonateConfig.Delegates) > 0 {
		c.warn(at.child("impersonateConfig", "delegates"), "not imported: Tidetable impersonates the account directly, and needs the Token Creator role on it")
	}
	if secret := auth.IAMKeySecret; secret == nil {
		c.addStep(prepare, "Grant each SpannerAutoscaler without a key the use of the operator's Google identity; see docs/spanner.md.")
	} else {
		if credentials.Impersonate != "" {
			c.warn(at.child("impersonateConfig"), "not imported: mercari ignores it beside iamKeySecret")
		}
		credentials = v1alpha1.SpannerCredentials{SecretRef: &secret.SecretKeyRef}
		if namespace := c.keyOf(at.doc).namespace; cmp.Or(secret.Namespace, namespace) != namespace {
			c.warn(at.child("iamKeySecret", "namespace"), "not imported: a key is read from the autoscaler's own namespace; copy Secret %s to %s", secret.Name, namespace)
		}
		c.addStep(prepare, "Let the operator read the Secrets with Google keys; see docs/spanner.md.")
	}
	if credentials == (v1alpha1.SpannerCredentials{}) {
		return nil
	}
	return &credentials
}
