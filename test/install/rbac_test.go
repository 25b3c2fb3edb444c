package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"tidetable.dev/tidetable/test/controlplane"
)

const operatorAccount = "system:serviceaccount:" + namespace + ":tidetable"

// expect waits until the API server gives these answers for a user. Each is "can" or "cannot", then
// "VERB RESOURCE[.GROUP][/SUBRESOURCE] NAMESPACE[/NAME]", where the namespace may be empty.
func expect(t *testing.T, c *controlplane.ControlPlane, user string, answers ...string) {
	t.Helper()
	controlplane.Eventually(t, func() (wrong error) {
		for _, answer := range answers {
			words := append(strings.Fields(answer), "")
			request := &authorizationv1.ResourceAttributes{Verb: words[1]}
			request.Resource, request.Subresource, _ = strings.Cut(words[2], "/")
			request.Resource, request.Group, _ = strings.Cut(request.Resource, ".")
			request.Namespace, request.Name, _ = strings.Cut(words[3], "/")
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: request}}
			must(t, c.Client.Create(t.Context(), review))
			if review.Status.Allowed != (words[0] == "can") {
				wrong = errors.Join(wrong, fmt.Errorf("not so: %s %s", user, answer))
			}
		}
		return wrong
	})
}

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
	install(t, c, chart, "")
	for _, write := range writes {
		expect(t, c, operatorAccount, "can "+write)
	}
	expect(t, c, operatorAccount,
		"can patch deployments.apps default", "cannot update statefulsets.apps default", "cannot patch schedules.tidetable.dev default",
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
	helm(t, c, "upgrade", "tidetable", chart, "--values", file(t, values+"}}"))
	for kind, write := range writes {
		if kind != "StatefulSet" {
			expect(t, c, operatorAccount, "cannot "+write)
		}
	}
	expect(t, c, operatorAccount,
		"can "+writes["StatefulSet"], "can watch horizontalpodautoscalers.autoscaling",
		"cannot list deployments.apps", "cannot list nodepools.karpenter.sh", "cannot list scaledobjects.keda.sh",
		"cannot list cronjobs.batch", "cannot list federatedhpas.autoscaling.karmada.io",
		"can watch rollouts.argoproj.io", "can patch rollouts.argoproj.io/scale", "can patch rollouts.argoproj.io", "cannot update rollouts.argoproj.io",
		"can get secrets default/gcp", "cannot list secrets default", "cannot get secrets kube-system/gcp", "cannot get secrets tides/tidetable-webhook",
	)
}

func TestRolesForPeopleAndCustomKinds(t *testing.T) {
	c := newCluster(t, "clusterrole-aggregation")
	install(t, c, chart, "")
	for _, role := range []string{"view", "edit", "admin", "tidetable-overrider"} {
		kubectl(t, c, "create", "rolebinding", role, "--clusterrole", role, "--user", role)
	}
	kubectl(t, c, "create", "clusterrolebinding", "platform", "--clusterrole", "tidetable-cluster-editor", "--user", "platform")
	kubectl(t, c, "create", "clusterrolebinding", "edit-everywhere", "--clusterrole", "edit", "--user", "edit-everywhere")

	expect(t, c, "view", "can list scheduledtargets.tidetable.dev default", "cannot create overrides.tidetable.dev default")
	expect(t, c, "edit", "can create schedules.tidetable.dev default", "cannot create schedules.tidetable.dev tides")
	expect(t, c, "admin", "can delete spannerautoscalers.tidetable.dev default")
	expect(t, c, "edit-everywhere", "can list calendars.tidetable.dev", "cannot create clusterschedules.tidetable.dev")
	expect(t, c, "platform", "can create clusterschedules.tidetable.dev", "can patch calendars.tidetable.dev")
	for _, verb := range []string{"create", "update", "patch", "delete"} {
		expect(t, c, "tidetable-overrider", "can "+verb+" overrides.tidetable.dev default", "can watch overrides.tidetable.dev default",
			"cannot "+verb+" schedules.tidetable.dev default")
		for _, user := range []string{"view", "edit", "admin", "tidetable-overrider", "platform"} {
			for _, resource := range []string{
				"scheduledtargets.tidetable.dev", "schedules.tidetable.dev/status", "clusterschedules.tidetable.dev/status",
				"overrides.tidetable.dev/status", "calendars.tidetable.dev/status", "spannerautoscalers.tidetable.dev/status",
			} {
				expect(t, c, user, "cannot "+verb+" "+resource+" default")
			}
		}
	}

	must(t, c.Apply(t.Context(), `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tidetable-rollouts, labels: {tidetable.dev/aggregate-to-operator: "true"}}
rules: [{apiGroups: [argoproj.io], resources: [rollouts/scale], verbs: [patch]}]
`))
	expect(t, c, operatorAccount, "can patch rollouts.argoproj.io/scale")
	helm(t, c, "upgrade", "tidetable", chart) // must not conflict with the aggregated rules
}
