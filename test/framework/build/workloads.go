package build

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const image = "example.invalid/app"

func appLabels(name string) map[string]string { return map[string]string{"app": name} }

func appPods(name string) (*metav1.LabelSelector, corev1.PodTemplateSpec) {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")}
	return &metav1.LabelSelector{MatchLabels: appLabels(name)}, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: appLabels(name)},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image, Resources: corev1.ResourceRequirements{Requests: requests}}}},
	}
}

// DeploymentBuilder builds a Deployment.
type DeploymentBuilder struct {
	base[*DeploymentBuilder, *appsv1.Deployment]
}

// Deployment is labelled app=NAME, and declares no count.
func Deployment(name string) *DeploymentBuilder {
	b := &DeploymentBuilder{}
	b.base = newBase(b, &appsv1.Deployment{}, "apps/v1", "Deployment", name)
	b.obj.Spec.Selector, b.obj.Spec.Template = appPods(name)
	return b.Label("app", name)
}

// Replicas declares the count.
func (b *DeploymentBuilder) Replicas(n int) *DeploymentBuilder {
	b.obj.Spec.Replicas = new(int32(n))
	return b
}

// Tag gives the image a tag, as a new release does.
func (b *DeploymentBuilder) Tag(tag string) *DeploymentBuilder {
	b.obj.Spec.Template.Spec.Containers[0].Image = image + ":" + tag
	return b
}

// StatefulSetBuilder builds a StatefulSet.
type StatefulSetBuilder struct {
	base[*StatefulSetBuilder, *appsv1.StatefulSet]
}

// StatefulSet is labelled app=NAME, and declares no count.
func StatefulSet(name string) *StatefulSetBuilder {
	b := &StatefulSetBuilder{}
	b.base = newBase(b, &appsv1.StatefulSet{}, "apps/v1", "StatefulSet", name)
	b.obj.Spec.Selector, b.obj.Spec.Template = appPods(name)
	return b.Label("app", name)
}

// Replicas declares the count.
func (b *StatefulSetBuilder) Replicas(n int) *StatefulSetBuilder {
	b.obj.Spec.Replicas = new(int32(n))
	return b
}

// WhenScaled says what becomes of the volumes of the pods that go: Retain or Delete.
func (b *StatefulSetBuilder) WhenScaled(policy appsv1.PersistentVolumeClaimRetentionPolicyType) *StatefulSetBuilder {
	b.obj.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenScaled: policy}
	return b
}

// HPABuilder builds a HorizontalPodAutoscaler.
type HPABuilder struct {
	base[*HPABuilder, *autoscalingv2.HorizontalPodAutoscaler]
}

// HPA scales the Deployment of the same name.
func HPA(name string) *HPABuilder {
	b := &HPABuilder{}
	b.base = newBase(b, &autoscalingv2.HorizontalPodAutoscaler{}, "autoscaling/v2", "HorizontalPodAutoscaler", name)
	return b.Scales("Deployment", name)
}

// Scales names the workload, whose kind is in apps/v1.
func (b *HPABuilder) Scales(kind, name string) *HPABuilder {
	b.obj.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: kind, Name: name}
	return b
}

// Min sets minReplicas.
func (b *HPABuilder) Min(n int) *HPABuilder {
	b.obj.Spec.MinReplicas = new(int32(n))
	return b
}

// Max sets maxReplicas.
func (b *HPABuilder) Max(n int) *HPABuilder {
	b.obj.Spec.MaxReplicas = int32(n)
	return b
}

// External has it scale by an external metric, as it must to scale to zero.
func (b *HPABuilder) External(metric string) *HPABuilder {
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: new(resource.MustParse("1"))}
	b.obj.Spec.Metrics = []autoscalingv2.MetricSpec{{
		Type:     autoscalingv2.ExternalMetricSourceType,
		External: &autoscalingv2.ExternalMetricSource{Metric: autoscalingv2.MetricIdentifier{Name: metric}, Target: target},
	}}
	return b
}

func jobSpec() batchv1.JobSpec {
	pod := corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: image}}}
	return batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod}}
}

// JobBuilder builds a Job.
type JobBuilder struct {
	base[*JobBuilder, *batchv1.Job]
}

// Job has not started.
func Job(name string) *JobBuilder {
	b := &JobBuilder{}
	b.base = newBase(b, &batchv1.Job{Spec: jobSpec()}, "batch/v1", "Job", name)
	return b
}

// CronJobBuilder builds a CronJob.
type CronJobBuilder struct {
	base[*CronJobBuilder, *batchv1.CronJob]
}

// CronJob runs daily, and does not declare suspend.
func CronJob(name string) *CronJobBuilder {
	b := &CronJobBuilder{}
	b.base = newBase(b, &batchv1.CronJob{}, "batch/v1", "CronJob", name)
	b.obj.Spec.JobTemplate.Spec = jobSpec()
	return b.Schedule("@daily")
}

// Schedule sets the cron, in UTC.
func (b *CronJobBuilder) Schedule(cron string) *CronJobBuilder {
	b.obj.Spec.Schedule, b.obj.Spec.TimeZone = cron, new("UTC")
	return b
}

// Suspend declares suspend.
func (b *CronJobBuilder) Suspend(suspend bool) *CronJobBuilder {
	b.obj.Spec.Suspend = &suspend
	return b
}

// Tag gives the image a tag, as a new release does.
func (b *CronJobBuilder) Tag(tag string) *CronJobBuilder {
	b.obj.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image = image + ":" + tag
	return b
}

// StartingDeadline sets startingDeadlineSeconds.
func (b *CronJobBuilder) StartingDeadline(seconds int64) *CronJobBuilder {
	b.obj.Spec.StartingDeadlineSeconds = &seconds
	return b
}
