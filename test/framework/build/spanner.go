package build

import "tidetable.dev/tidetable/api/v1alpha1"

// SpannerAutoscalerBuilder builds a SpannerAutoscaler.
type SpannerAutoscalerBuilder struct {
	base[*SpannerAutoscalerBuilder, *v1alpha1.SpannerAutoscaler]
}

// SpannerAutoscaler is for the instance my-project/orders.
func SpannerAutoscaler(name string) *SpannerAutoscalerBuilder {
	b := &SpannerAutoscalerBuilder{}
	b.base = newBase(b, &v1alpha1.SpannerAutoscaler{}, apiVersion, v1alpha1.KindSpannerAutoscaler, name)
	return b.Instance("my-project", "orders")
}

// Instance names the instance.
func (b *SpannerAutoscalerBuilder) Instance(project, id string) *SpannerAutoscalerBuilder {
	b.obj.Spec.Instance = v1alpha1.SpannerInstance{ProjectID: project, InstanceID: id}
	return b
}

// Units sets the bounds, in processing units.
func (b *SpannerAutoscalerBuilder) Units(least, most int) *SpannerAutoscalerBuilder {
	b.obj.Spec.ProcessingUnits = v1alpha1.ProcessingUnits{Min: int32(least), Max: int32(most)}
	return b
}

// HighPriorityCPU sets targetCPU.highPriority.
func (b *SpannerAutoscalerBuilder) HighPriorityCPU(percent int32) *SpannerAutoscalerBuilder {
	ensure(&b.obj.Spec.TargetCPU).HighPriority = &percent
	return b
}

// TotalCPU sets targetCPU.total.
func (b *SpannerAutoscalerBuilder) TotalCPU(percent int32) *SpannerAutoscalerBuilder {
	ensure(&b.obj.Spec.TargetCPU).Total = &percent
	return b
}

// ScaleDown sets scaleDown's interval and window.
func (b *SpannerAutoscalerBuilder) ScaleDown(interval string, when *v1alpha1.Window) *SpannerAutoscalerBuilder {
	b.obj.Spec.ScaleDown = &v1alpha1.ScaleDown{Interval: interval, When: when}
	return b
}

// Key sets credentials.secretRef.
func (b *SpannerAutoscalerBuilder) Key(secret, entry string) *SpannerAutoscalerBuilder {
	ensure(&b.obj.Spec.Credentials).SecretRef = &v1alpha1.SecretKeyRef{Name: secret, Key: entry}
	return b
}

// Impersonate sets credentials.impersonate.
func (b *SpannerAutoscalerBuilder) Impersonate(account string) *SpannerAutoscalerBuilder {
	ensure(&b.obj.Spec.Credentials).Impersonate = account
	return b
}

func ensure[T any](optional **T) *T {
	if *optional == nil {
		*optional = new(T)
	}
	return *optional
}
