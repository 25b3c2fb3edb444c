package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/test/catalogue"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestCatalogue(t *testing.T) {
	t.Parallel()
	c, entries := newCluster(t), catalogue.Entries()
	var crds []string
	for _, e := range entries {
		if e.IsCustom() {
			crds = append(crds, framework.Must(e.CRDFile(controlplane.Root, t.TempDir()))(t))
		}
	}
	t.Logf("%d of %d CRDs are real", lo.CountBy(entries, func(e catalogue.Entry) bool { return e.RealCRD(controlplane.Root) != "" }), len(crds))
	c.Check(c.InstallCRDFiles(t.Context(), crds...))
	c.installOnLoopback(catalogue.AllOn())()

	for _, line := range strings.Split(strings.TrimSpace(c.Exits(0, "tidetable", "kinds", "--operator-namespace="+namespace)), "\n")[1:] {
		framework.Equal(t, line, strings.Join(strings.Fields(line)[2:5], " "), "catalogue yes yes")
	}
	t.Run("deploys", func(t *testing.T) { testDeploysThatChangeMore(c.For(t).NewNamespace("deploys")) })
	t.Run("withdrawals", func(t *testing.T) { testWithdrawals(c.For(t).NewNamespace("withdrawals")) })
	t.Run("kinds", func(t *testing.T) {
		for _, e := range entries {
			for i, row := range e.Rows {
				name := fmt.Sprint(strings.ToLower(e.Switch), "-", i)
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					k := kindTest{c.For(t).NewNamespace(name), e, row}
					k.sleepAndWake()
					k.leaveAlone()
				})
			}
		}
	})
}

// kindTest runs one row, in a namespace of its own.
type kindTest struct {
	*framework.Cluster
	catalogue.Entry
	row catalogue.Row
}

func (k kindTest) sleepAndWake() {
	// Both of kubectl's ways to apply. An autoscaler comes alone, since the two would share a workload.
	tools := map[string]func(){"server": func() { k.apply("server") }, "client": func() { k.KubectlOn(k.manifest("client"), "apply") }}
	if k.Kind.Autoscaler || k.Kind.Group == v1alpha1.GroupVersion.Group {
		delete(tools, "client")
	}
	began := map[string]*unstructured.Unstructured{}
	for name, deploy := range tools {
		deploy()
		began[name] = k.Object(k.ref(name))
	}
	awaitAll := func(patches ...json.RawMessage) {
		for name, o := range began {
			k.awaitLike(name, catalogue.Patched(framework.Must(o.MarshalJSON())(k.T), patches...))
		}
	}

	schedule := k.schedule("sleep", "", k.row.Settings())
	awaitAll(k.row.Asleep)
	for name, deploy := range tools {
		k.AwaitDisowned(k.ref(name))
		asleep := k.Follow(k.ref(name), "{.spec}")
		spec := k.Get(k.ref(name), "{.spec}")
		deploy()
		asleep.Were(spec)
	}
	awaitAll(k.row.Asleep)

	home := k.In(lo.Ternary(k.Kind.ClusterScoped, namespace, k.Namespace))
	wake := build.Override(k.Namespace, build.Original()).Target(k.Kind.Kind, k.name("server")).OfAPIVersion(k.apiVersion())
	home.Apply(wake)
	k.awaitLike("server", began["server"])
	if k.row.Ready != nil {
		if o := framework.Must(k.Kind.Decode(framework.Must(began["server"].MarshalJSON())(k.T), ""))(k.T); k.Kind.Values(o.Fields).Min > 0 {
			home.AwaitCondition("Override/"+k.Namespace, "Ready", "False WaitingForCapacity")
		}
		k.patchStatus("server", k.row.Ready)
		home.AwaitReady("Override/" + k.Namespace)
	}
	home.Delete("Override/" + k.Namespace)
	k.awaitLike("server", catalogue.Patched(framework.Must(began["server"].MarshalJSON())(k.T), k.row.Asleep))

	k.Delete(schedule)
	awaitAll()
	for name := range tools {
		if k.Kind.Group != v1alpha1.GroupVersion.Group { // whose status is Tidetable's for good
			k.AwaitNoTrace(k.ref(name))
		}
		k.Await(k.ref(name), framework.Originals, "")
	}
	k.Eventually(func() error { // managedFields are set right after the annotation has gone
		if diff := cmp.Diff(appliedFields(began["server"]), appliedFields(k.Object(k.ref("server")))); diff != "" {
			return fmt.Errorf("the deploy tool owns other fields than it did:\n%s", diff)
		}
		return nil
	})
}

// leaveAlone makes each guard and each skip true. The row's own object has shown them all false.
func (k kindTest) leaveAlone() {
	check := func(name string, patch json.RawMessage, set *v1alpha1.Settings, reason v1alpha1.SkipReason, message string) {
		k.apply(name, patch)
		k.patchStatus(name, patch)
		began := k.Object(k.ref(name))
		schedule := k.schedule(name, k.name(name), set)
		k.Await(schedule, "{.status.skipped.objects[*].reason}", string(reason))
		framework.Contains(k.T, k.AwaitCondition(schedule, "Ready", "False Obstructed"), message)
		if message := k.Get(schedule, "{.status.skipped.objects[0].message}"); strings.Contains(message, "assumed") {
			k.T.Error(message)
		}
		k.awaitLike(name, began)
	}
	if k.row.Guards == nil && k.row.Skip == nil && !slices.Equal(k.row.Object, k.Rows[0].Object) {
		return
	}
	framework.Equal(k.T, "guards in the row", len(k.row.Guards), len(k.Kind.Spec.Guards))
	framework.Equal(k.T, "skips in the row", len(k.row.Skip), len(k.Kind.Spec.Skip))
	for i, patch := range k.row.Guards {
		guard := k.Kind.Spec.Guards[i]
		set := lo.Ternary(guard.AllowSleep, new(build.Settings(build.Max(1))), k.row.Settings())
		check(fmt.Sprint("guard-", i), patch, set, v1alpha1.SkipGuarded, guard.Message)
	}
	for i, patch := range k.row.Skip {
		check(fmt.Sprint("skip-", i), patch, k.row.Settings(), v1alpha1.SkipUnsupported, k.Kind.Spec.Skip[i].Message)
	}
}

func (k kindTest) apiVersion() string { return k.row.Manifest("").GetAPIVersion() }

// name is unique in the cluster, since the kind may be in no namespace.
func (k kindTest) name(name string) string { return k.Namespace + "-" + name }

func (k kindTest) ref(name string) string {
	gvk := k.row.Manifest("").GroupVersionKind()
	return fmt.Sprintf("%s.%s.%s/%s", gvk.Kind, gvk.Version, gvk.Group, k.name(name))
}

func (k kindTest) manifest(name string, patches ...json.RawMessage) framework.YAML {
	o := k.row.Manifest(k.name(name), patches...)
	o.SetLabels(lo.Assign(o.GetLabels(), map[string]string{"row": k.Namespace}))
	if delete(o.Object, "status"); !k.Kind.ClusterScoped {
		o.SetNamespace(k.Namespace)
	}
	return framework.YAML(framework.Must(o.MarshalJSON())(k.T))
}

// apply is an unforced server-side apply.
func (k kindTest) apply(name string, patches ...json.RawMessage) {
	k.T.Helper()
	k.Check(k.Client.Apply(k.T.Context(), client.ApplyConfigurationFromUnstructured(k.manifest(name, patches...).Manifest()), client.FieldOwner("helm")))
}

func (k kindTest) patchStatus(name string, patch json.RawMessage) {
	k.T.Helper()
	var parts struct{ Status json.RawMessage }
	if k.Check(json.Unmarshal(patch, &parts)); parts.Status != nil {
		k.PatchStatus(k.ref(name), `{"status":%s}`, parts.Status)
	}
}

// schedule gives the settings to one object or, without a name, to all of the row's. It returns the ClusterSchedule.
func (k kindTest) schedule(name, target string, set *v1alpha1.Settings) string {
	b := build.ClusterSchedule(k.name(name)).Target(k.Kind.Kind, target)
	if target == "" {
		b.Select(k.Kind.Kind).Labelled("row", k.Namespace)
	}
	if !k.Kind.ClusterScoped {
		b.InNamespacesLabelled("kubernetes.io/metadata.name", k.Namespace)
	}
	supported := *set
	if !k.Kind.Shape.Has(plan.Sized) {
		supported.Replicas = nil
	} else {
		supported.SuspendJobs = nil
	}
	k.Apply(b.OfAPIVersion(k.apiVersion()).With(func(s *v1alpha1.ClusterSchedule) { s.Spec.Default = &supported }))
	return "ClusterSchedule/" + k.name(name)
}

// awaitLike waits until an object has another's spec, labels and annotations, apart from Tidetable's and from side effects.
func (k kindTest) awaitLike(name string, want *unstructured.Unstructured) {
	k.T.Helper()
	content := func(o *unstructured.Unstructured) map[string]any {
		o = o.DeepCopy()
		for _, path := range k.SideEffects {
			unstructured.RemoveNestedField(o.Object, path.Keys()...)
		}
		return map[string]any{"spec": o.Object["spec"], "labels": o.GetLabels(), "annotations": lo.OmitByKeys(o.GetAnnotations(), []string{v1alpha1.OriginalsAnnotation})}
	}
	k.Eventually(func() error {
		if diff := cmp.Diff(content(want), content(k.Object(k.ref(name)))); diff != "" {
			return fmt.Errorf("%s (-want +got):\n%s", k.ref(name), diff)
		}
		return nil
	})
}

func appliedFields(o *unstructured.Unstructured) string {
	entry, _ := lo.Find(o.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "helm" })
	return string(entry.FieldsV1.GetRawBytes())
}
