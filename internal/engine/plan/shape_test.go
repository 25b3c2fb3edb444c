package plan_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

func TestSettingsGiveTheValuesBack(t *testing.T) {
	for _, c := range []struct {
		subject plan.Subject
		values  plan.Values
	}{
		{workload, plan.Values{Min: 1, Max: 1}},
		{autoscaler, plan.Values{Min: 12, Max: 40}},
		{cronJob, plan.Values{Suspended: true}},
		{pool, plan.Values{
			Disruption: plan.Disruption{{}, {Count: 5, Percent: 20}, plan.Unlimited},
			Limits:     corev1.ResourceList{"cpu": resource.MustParse("8")},
		}},
	} {
		shape := c.subject.Shape
		got := plan.New(c.subject, []*plan.RuleSet{plan.Constant("c", shape.Settings(c.values))}).At(day)
		if !got.Equal(c.values) {
			t.Errorf("got %s, want %s", shape.Format(got.Values), shape.Format(c.values))
		}
	}
}

func TestSettingsOfAShape(t *testing.T) {
	set := parse[v1alpha1.Settings](t, "min: 1, suspendJobs: true, limits: {cpu: 1}")
	if got := (plan.Count | plan.Jobs).UnsupportedSettings(set); !slices.Equal(got, []string{"limits"}) {
		t.Errorf("workloads and CronJobs lack %v", got)
	}
	if got := plan.Pool.SettingNames(); !slices.Equal(got, []string{"disruption", "limits"}) {
		t.Errorf("a NodePool has %v", got)
	}
}
