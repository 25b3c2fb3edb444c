package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator/spanner"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

func TestBadValuesAreRefused(t *testing.T) {
	for values, named := range map[string]string{
		`replicaCount: 3`:                                                     "replicaCount",
		`replicas: -1`:                                                        "replicas",
		`targets: {Deployments: true}`:                                        "Deployments",
		`targets: {NodePool: "false"}`:                                        "NodePool",
		`customTargets: [{group: "*", resource: rollouts}]`:                   "group",
		`customTargets: [{group: argoproj.io, resource: "*"}]`:                "resource",
		`customTargets: [{group: argoproj.io, resource: Rollout}]`:            "resource",
		`spanner: {secretNamespaces: ["*"]}`:                                  "secretNamespaces",
		`spanner: {grants: [{namespace: a}]}`:                                 "instance",
		`spanner: {grants: [{namespace: a, instance: "*", impersonate: ""}]}`: "impersonate",
		`spanner: {insecure: true}`:                                           "spanner.endpoint",
		`webhook: {url: "http://127.0.0.1:9443"}`:                             "url",
		`webhook: {timeoutSeconds: 31}`:                                       "timeoutSeconds",
		`image: {repository: "example.com/tidetable:v1"}`:                     "repository",
		`ports: {health: 8080}`:                                               "ports",
		`install: operator`:                                                   "kubeconfig.secretName",
		`kubeconfig: {secretName: karmada}`:                                   "install=operator",
	} {
		// Helm's message comes after the command line, which names none of these.
		if _, err := template(t, values); !strings.Contains(fmt.Sprint(err), named) {
			t.Errorf("%s: want a refusal that names %s, got %v", values, named, err)
		}
	}
}

func TestChartCarriesTheCRDsUnchanged(t *testing.T) {
	want, got := map[string]any{}, map[string]any{}
	for _, path := range framework.Must(filepath.Glob(filepath.Join(controlplane.Root, "config", "crd", "*.yaml")))(t) {
		crd := framework.YAML(framework.Must(os.ReadFile(path))(t)).Manifest()
		want[crd.GetName()] = crd.Object["spec"]
	}
	for _, object := range render(t, "") {
		if object.GetKind() == "CustomResourceDefinition" {
			got[object.GetName()] = object.Object["spec"]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
		t.Errorf("run `make generate`:\n%s", diff)
	}
}

func TestSpannerValuesBecomeFlags(t *testing.T) {
	args := deployment(t, render(t, `
spanner:
  endpoint: 127.0.0.1:9010
  insecure: true
  grants:
  - {namespace: team-a, instance: my-project/orders, impersonate: scaler@my-project.iam.gserviceaccount.com}
  - {namespace: team-b, instance: "*"}
`)).Spec.Template.Spec.Containers[0].Args
	var got spanner.Options
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	got.AddFlags(flags)
	framework.Check(t, flags.Parse(slices.DeleteFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "--spanner-") })))
	want := spanner.Options{Endpoint: "127.0.0.1:9010", Insecure: true, Grants: []spanner.Grant{
		{Namespace: "team-a", Instance: "my-project/orders", Impersonate: "scaler@my-project.iam.gserviceaccount.com"},
		{Namespace: "team-b", Instance: "*"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPodValuesReachThePod(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0", 64)
	pod := deployment(t, render(t, `
image: {repository: "registry.example.com:5000/tidetable", digest: "`+digest+`"}
imagePullSecrets: [{name: pull}]
hostNetwork: true
priorityClassName: high
tolerations: [{operator: Exists}]
topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
podLabels: {team: platform, app.kubernetes.io/name: other}
extraArgs: ["--a=b: c"]
extraEnv: [{name: A, value: b}]
extraVolumes: [{name: extra, emptyDir: {}}]
extraVolumeMounts: [{name: extra, mountPath: /extra}]
`)).Spec.Template
	spec, container := pod.Spec, pod.Spec.Containers[0]
	got := []string{
		container.Image, spec.ImagePullSecrets[0].Name, string(spec.DNSPolicy), spec.PriorityClassName, string(spec.Tolerations[0].Operator),
		spec.TopologySpreadConstraints[0].TopologyKey, pod.Labels["team"], pod.Labels["app.kubernetes.io/name"],
		container.Args[len(container.Args)-1], container.Env[0].Name, spec.Volumes[0].Name, container.VolumeMounts[0].MountPath,
	}
	want := []string{
		"registry.example.com:5000/tidetable@" + digest, "pull", "ClusterFirstWithHostNet", "high", "Exists",
		"rack", "platform", "tidetable",
		"--a=b: c", "A", "extra", "/extra",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestGOMEMLIMITFollowsTheMemoryLimit(t *testing.T) {
	limit := &corev1.ResourceFieldSelector{Resource: "limits.memory", Divisor: resource.MustParse("1")}
	for values, want := range map[string][]corev1.EnvVar{
		``:                                    {{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: limit}}},
		`resources: {limits: {memory: null}}`: nil,
		`resources: {limits: null}`:           nil,
		`extraEnv: [{name: GOMEMLIMIT, value: 800MiB}]`: {{Name: "GOMEMLIMIT", Value: "800MiB"}},
	} {
		if diff := cmp.Diff(want, deployment(t, render(t, values)).Spec.Template.Spec.Containers[0].Env); diff != "" {
			t.Errorf("%s:\n%s", values, diff)
		}
	}
}

func TestPlainManifestsApplyAndTheirPodIsRestricted(t *testing.T) {
	c := newCluster(t)
	path := filepath.Join(controlplane.Root, "config", "install.yaml")
	c.Kubectl("apply", "--warnings-as-errors", "--server-side", "-f", path)
	c.Kubectl("diff", "--server-side", "-f", path)

	operator := c.installedOperator(v1alpha1.DefaultNamespace)
	pod := &corev1.Pod{Spec: operator.Spec.Template.Spec}
	pod.Namespace, pod.Name = v1alpha1.DefaultNamespace, "tidetable"
	c.Check(c.Client.Create(t.Context(), pod, client.DryRunAll))
	if *operator.Spec.Replicas != 2 || operator.Labels[v1alpha1.ExcludeLabel] != "true" || !*pod.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
		t.Errorf("want two read-only replicas that no selector picks, got %v", operator)
	}

	pod.Spec.SecurityContext = nil
	framework.Refused(t, c.Client.Create(t.Context(), pod, client.DryRunAll), `violates PodSecurity "restricted`)
}
