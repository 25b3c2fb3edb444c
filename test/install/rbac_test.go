package install

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"tidetable.dev/tidetable/test/framework/build"
)

const operatorAccount = "system:serviceaccount:" + namespace + ":tidetable"

func TestNoRoleHasAWildcard(t *testing.T) {
	objects := render(t, `{spanner: {secretNamespaces: [shop]}, customTargets: [{group: argoproj.io, resource: rollouts}]}`)
	roles := all[rbacv1.ClusterRole](t, objects, "Role", "ClusterRole")
	if len(roles) == 0 {
		t.Fatal("no roles")
	}
	for _, role := range roles {
		for _, rule := range role.Rules {
			if strings.Contains(strings.Join(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), ""), "*") {
				t.Errorf("%s: %v", role.Name, rule)
			}
		}
	}
}

func TestOperatorsPermissionsFollowTheValues(t *testing.T) {
	writes := map[string]string{
		"Deployment":              "patch deployments.apps/scale",
		"StatefulSet":             "patch statefulsets.apps/scale",
		"HorizontalPodAutoscaler": "patch horizontalpodautoscalers.autoscaling",
		"FederatedHPA":            "patch federatedhpas.autoscaling.karmada.io",
		"ScaledObject":            "patch scaledobjects.keda.sh",
		"NodePool":                "patch nodepools.karpenter.sh",
		"CronJob":                 "patch cronjobs.batch",
		"SpannerAutoscaler":       "patch spannerautoscalers.tidetable.dev",
	}
	c := newCluster(t)
	c.install(chart, "")
	for _, write := range writes {
		c.AwaitAccess(operatorAccount, "can "+write)
	}
	c.AwaitAccess(operatorAccount,
		"can patch deployments.apps default", "cannot update statefulsets.apps default", "cannot list services", "cannot patch jobs.batch",
		"cannot list prometheuses.monitoring.coreos.com", "cannot update targetkinds.tidetable.dev", "cannot list clusterroles.rbac.authorization.k8s.io", "cannot patch schedules.tidetable.dev default",
		"can update secrets tides/tidetable-webhook", "cannot get secrets tides/other", "cannot list secrets tides", "cannot create secrets tides",
		"cannot get secrets default/tidetable-webhook", "cannot get secrets default/gcp",
		"cannot patch validatingwebhookconfigurations.admissionregistration.k8s.io /other",
		"cannot patch mutatingwebhookconfigurations.admissionregistration.k8s.io /other",
		"can update leases.coordination.k8s.io tides/tidetable", "cannot update leases.coordination.k8s.io tides/other",
	)

	values := "{webhook: {enabled: false}, spanner: {secretNamespaces: [default]}, customTargets: [{group: argoproj.io, resource: rollouts}], targets: {"
	for kind := range writes {
		values += fmt.Sprintf("%s: %t, ", kind, kind == "StatefulSet")
	}
	c.upgrade(0, values+"}}")
	for kind, write := range writes {
		if kind != "StatefulSet" {
			c.AwaitAccess(operatorAccount, "cannot "+write)
		}
	}
	c.AwaitAccess(operatorAccount,
		"can "+writes["StatefulSet"], "can watch horizontalpodautoscalers.autoscaling",
		"cannot list deployments.apps", "cannot list nodepools.karpenter.sh", "cannot list scaledobjects.keda.sh",
		"cannot list cronjobs.batch", "cannot list federatedhpas.autoscaling.karmada.io",
		"can watch rollouts.argoproj.io", "can patch rollouts.argoproj.io/scale", "can patch rollouts.argoproj.io", "cannot update rollouts.argoproj.io",
		"can get secrets default/gcp", "cannot list secrets default", "cannot get secrets kube-system/gcp", "cannot get secrets tides/tidetable-webhook",
	)
}

func TestRolesForPeopleAndCustomKinds(t *testing.T) {
	c := newCluster(t, "clusterrole-aggregation")
	c.install(chart, "")
	for _, role := range []string{"view", "edit", "admin", "tidetable-overrider"} {
		c.Kubectl("create", "rolebinding", role, "--clusterrole", role, "--user", role)
	}
	c.Kubectl("create", "clusterrolebinding", "platform", "--clusterrole", "tidetable-cluster-editor", "--user", "platform")
	c.Kubectl("create", "clusterrolebinding", "edit-everywhere", "--clusterrole", "edit", "--user", "edit-everywhere")

	c.Kubectl("get", "targetkinds", "--as=nobody")
	c.AwaitAccess("view", "can list scheduledtargets.tidetable.dev default", "cannot create overrides.tidetable.dev default")
	c.AwaitAccess("edit", "can create schedules.tidetable.dev default", "cannot create schedules.tidetable.dev tides")
	c.AwaitAccess("admin", "can delete spannerautoscalers.tidetable.dev default")
	c.AwaitAccess("edit-everywhere", "can list calendars.tidetable.dev", "cannot create clusterschedules.tidetable.dev")
	c.AwaitAccess("platform", "can create clusterschedules.tidetable.dev", "can patch calendars.tidetable.dev")
	for _, verb := range []string{"create", "update", "patch", "delete"} {
		c.AwaitAccess("tidetable-overrider", "can "+verb+" overrides.tidetable.dev default", "can watch overrides.tidetable.dev default",
			"cannot "+verb+" schedules.tidetable.dev default")
		for _, user := range []string{"view", "edit", "admin", "tidetable-overrider", "platform"} {
			for _, resource := range []string{
				"targetkinds.tidetable.dev", "scheduledtargets.tidetable.dev", "schedules.tidetable.dev/status", "clusterschedules.tidetable.dev/status",
				"overrides.tidetable.dev/status", "calendars.tidetable.dev/status", "spannerautoscalers.tidetable.dev/status",
			} {
				c.AwaitAccess(user, "cannot "+verb+" "+resource+" default")
			}
		}
	}

	c.Apply(build.ClusterRole("tidetable-rollouts").Label("tidetable.dev/aggregate-to-operator", "true").Allow("patch", "argoproj.io", "rollouts/scale"))
	c.AwaitAccess(operatorAccount, "can patch rollouts.argoproj.io/scale")
	c.upgrade(0, "") // must not conflict with the aggregated rules
}
