package install

import (
	"fmt"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestTheOperatorCannotChangeWhatAPodRuns(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Check(c.InstallCRDs(t.Context(), controlplane.KEDA, controlplane.Karpenter))
	c.ApplyCRD(fleets)
	c.ApplyCRD(build.CRD("example.com", "Boat"))
	c.install(chart, `{targets: {DaemonSet: true}, customTargets: [{group: example.com, resource: fleets},
  {group: example.com, resource: boats, fields: [spec.run.state, 'spec.pools[name="a"].size', 'metadata.annotations["example.com/off"]']}]}`)
	c.Apply(build.Custom("example.com/v1", "Boat", "a").Field("spec.size", 2), daemonSet(nil))
	c.Apply(append(firstVersion.objects("default"), fleet(3))...)

	const image = `{"spec":{"containers":[{"name":"app","image":"example.invalid/other"}]}}`
	for _, account := range []string{"tidetable", "tidetable-uninstall"} {
		user := framework.Must(c.ServiceAccount(t.Context(), namespace, account))(t)
		for _, write := range []struct {
			object, patch string
			allowed       bool
		}{
			{"deployment/plain", `{"spec":{"template":` + image + `}}`, false},
			{"deployment/plain", `{"spec":{"template":{"metadata":{"annotations":{"inject":"true"}}}}}`, false},
			{"deployment/plain", `{"spec":{"paused":true}}`, false},
			{"deployment/plain", `{"metadata":{"annotations":{"inject":"true"}}}`, false},
			{"deployment/plain", `{"metadata":{"labels":null}}`, false},
			{"deployment/plain", `{"metadata":{"finalizers":["example.com/stay"]}}`, false},
			{"deployment/plain", `{"metadata":{"annotations":{"tidetable.dev/originals":"{}"},"managedFields":[{}]}}`, true},
			{"cronjob/shop", `{"spec":{"jobTemplate":{"spec":{"template":` + image + `}}}}`, false},
			{"cronjob/shop", `{"spec":{"schedule":"* * * * *"}}`, false},
			{"cronjob/shop", `{"spec":{"suspend":true}}`, true},
			{"hpa/shop", `{"spec":{"scaleTargetRef":{"name":"plain"}}}`, false},
			{"hpa/shop", `{"spec":{"minReplicas":3,"maxReplicas":9}}`, true},
			{"scaledobject/shop", `{"spec":{"triggers":[{"type":"memory","metadata":{}}]}}`, false},
			{"scaledobject/shop", `{"metadata":{"annotations":{"autoscaling.keda.sh/paused-replicas":"0"}},"spec":{"minReplicaCount":null}}`, true},
			{"nodepool/default", `{"spec":{"template":{"spec":{"nodeClassRef":{"name":"other"}}}}}`, false},
			{"nodepool/default", `{"spec":{"disruption":{"consolidateAfter":"1h"}}}`, false},
			{"nodepool/default", `{"spec":{"limits":{"memory":"1Ti"},"disruption":{"budgets":[{"nodes":"0"}]}}}`, true},
			{"fleet/ships", `{"spec":{"image":"other"}}`, false},
			{"fleet/ships", `{"spec":{"template":{"spec":{"hostPID":true}}}}`, false},
			{"fleet/ships", `{"metadata":{"annotations":{"off":"true"}},"spec":{"size":1,"jobs":{"suspend":true}}}`, true},
			{"boat/a", `{"spec":{"size":1}}`, false},
			{"boat/a", `{"metadata":{"annotations":{"off":"true"}}}`, false},
			{"boat/a", `{"metadata":{"annotations":{"example.com/off":"true"}},"spec":{"run":{"state":"stopped"},"pools":[{"name":"a"}]}}`, true},
			{"daemonset/agent", `{"spec":{"template":{"spec":{"nodeSelector":{"other":"true"}}}}}`, false},
			{"daemonset/agent", `{"spec":{"template":{"spec":{"nodeSelector":{"tidetable.dev/asleep":"true"}}}}}`, true},
			{"fleet/ships", `{"command":"other"}`, false},
			{"fleet/ships", `{"metadata":{"annotations":{"tidetable.dev/originals":"{}"}}}`, true},
			// A mutating webhook that saw pods could change them.
			{"mutatingwebhookconfiguration/tidetable-webhook", `[{"op":"replace","path":"/webhooks/0/rules/0/resources","value":["pods"]}]`, false},
			{"mutatingwebhookconfiguration/tidetable-webhook", `[{"op":"replace","path":"/webhooks/0/clientConfig/service/name","value":"other"}]`, false},
			{"mutatingwebhookconfiguration/tidetable-webhook", `[{"op":"copy","from":"/webhooks/0","path":"/webhooks/1"},
				{"op":"replace","path":"/webhooks/1/name","value":"other.tidetable.dev"}]`, false},
			{"mutatingwebhookconfiguration/tidetable-webhook", `[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":"YQ=="}]`, true},
		} {
			patchType := map[byte]string{'{': "merge", '[': "json"}[write.patch[0]]
			c.Eventually(func() error {
				_, err := user.Kubectl(t.Context(), "patch", write.object, "--dry-run=server", "--type="+patchType, "--patch="+write.patch)
				if write.allowed && err != nil || !write.allowed && !strings.Contains(fmt.Sprint(err), "Tidetable may not") {
					return fmt.Errorf("%s patches %s with %s: %w", account, write.object, write.patch, err)
				}
				return nil
			})
		}
	}
}

func TestNetworkPolicy(t *testing.T) {
	if policies := all[networkingv1.NetworkPolicy](t, render(t, ""), "NetworkPolicy"); len(policies) > 0 {
		t.Error("there is one by default")
	}
	objects := render(t, "networkPolicy: {enabled: true, webhookFrom: [{ipBlock: {cidr: 10.0.0.0/28}}]}")
	policy, pod := all[networkingv1.NetworkPolicy](t, objects, "NetworkPolicy")[0].Spec, deployment(t, objects).Spec
	var got []string
	for _, rule := range policy.Ingress {
		got = append(got, rule.Ports[0].Port.String())
		for _, peer := range rule.From {
			got = append(got, peer.IPBlock.CIDR)
		}
	}
	if want := "metrics webhook 10.0.0.0/28"; strings.Join(got, " ") != want || policy.PodSelector.String() != pod.Selector.String() {
		t.Errorf("%v lets in %q, want %v to let in %q", policy.PodSelector, got, pod.Selector, want)
	}
}
