package framework

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// Templates for the fields that Tidetable writes.
const (
	Replicas   = "{.spec.replicas}"
	Bounds     = "{.spec.minReplicas}-{.spec.maxReplicas}"
	KEDABounds = "{.spec.minReplicaCount}-{.spec.maxReplicaCount}"
	KEDAPause  = `{.metadata.annotations.autoscaling\.keda\.sh/paused-replicas}`
	Suspend    = "{.spec.suspend}"
	Originals  = `{.metadata.annotations.tidetable\.dev/originals}`
)

// YAML is one object as text, for what no builder makes.
type YAML string

// Manifest implements build.Builder.
func (y YAML) Manifest() *unstructured.Unstructured {
	objects, err := controlplane.Decode(string(y))
	utilruntime.Must(err)
	return objects[0]
}

// Text returns the YAML documents of some objects.
func Text(objects ...build.Builder) string {
	var text strings.Builder
	for _, o := range objects {
		document, err := yaml.Marshal(o.Manifest())
		utilruntime.Must(err)
		fmt.Fprintf(&text, "---\n%s", document)
	}
	return text.String()
}

// TryApply is a forced server-side apply of each object, in order.
func (c *Cluster) TryApply(objects ...build.Builder) error {
	for _, b := range objects {
		o := b.Manifest()
		if err := c.place(o); err != nil {
			return err
		}
		if err := c.ApplyObjects(c.T.Context(), o); err != nil {
			return err
		}
	}
	return nil
}

// Apply is TryApply that must succeed.
func (c *Cluster) Apply(objects ...build.Builder) {
	c.T.Helper()
	c.Check(c.TryApply(objects...))
}

// ApplyCRD applies a CRD, and waits until its kind is served.
func (c *Cluster) ApplyCRD(crd *build.CRDBuilder) {
	c.T.Helper()
	c.Check(c.InstallCRDFiles(c.T.Context(), TempFile(c.T, Text(crd))))
}

// place puts an object into the namespace, unless it names another or has none.
func (c *Cluster) place(o *unstructured.Unstructured) error {
	namespaced, err := c.Client.IsObjectNamespaced(o)
	if namespaced && o.GetNamespace() == "" {
		o.SetNamespace(c.Namespace)
	}
	return err
}

var apiVersions = map[string]string{
	"Secret": "v1", "Deployment": "apps/v1", "StatefulSet": "apps/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "CronJob": "batch/v1", "Job": "batch/v1",
	"ScaledObject": "keda.sh/v1alpha1", "NodePool": "karpenter.sh/v1", "FederatedHPA": "autoscaling.karmada.io/v1alpha1",
}

// empty returns an object that has only a kind, a namespace and a name.
func (c *Cluster) empty(ref string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(ref, "/")
	o := build.Custom(v1alpha1.GroupVersion.String(), kind, name).Obj()
	if qualified, _ := schema.ParseKindArg(kind); qualified != nil {
		o.SetGroupVersionKind(*qualified)
	} else if apiVersion, ok := apiVersions[kind]; ok {
		o.SetAPIVersion(apiVersion)
	}
	_ = c.place(o) // a request for a kind that is not served fails too
	return o
}

func (c *Cluster) read(ref string) (*unstructured.Unstructured, error) {
	o := c.empty(ref)
	return o, c.Client.Get(c.T.Context(), client.ObjectKeyFromObject(o), o)
}

// Object reads an object.
func (c *Cluster) Object(ref string) *unstructured.Unstructured {
	c.T.Helper()
	return Must(c.read(ref))(c.T)
}

// Read reads an object into its Go type.
func Read[O any](c *Cluster, ref string) *O {
	c.T.Helper()
	return Must(typed[O](c.Object(ref)))(c.T)
}

func typed[O any](o *unstructured.Unstructured) (*O, error) {
	into := new(O)
	return into, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, into)
}

// TryGet fills in a template. A missing field gives no text.
func (c *Cluster) TryGet(ref, template string) (string, error) {
	o, err := c.read(ref)
	if err != nil {
		return "", err
	}
	return fill(o, template)
}

// Get is TryGet that must succeed.
func (c *Cluster) Get(ref, template string) string {
	c.T.Helper()
	return Must(c.TryGet(ref, template))(c.T)
}

func fill(o *unstructured.Unstructured, template string) (string, error) {
	path := jsonpath.New(o.GetName()).AllowMissingKeys(true)
	if err := path.Parse(template); err != nil {
		return "", err
	}
	var text strings.Builder
	err := path.Execute(&text, o.Object)
	return text.String(), err
}

// MergePatch formats a JSON merge patch.
func MergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

// TryPatch formats and sends a merge patch.
func (c *Cluster) TryPatch(ref, format string, args ...any) error {
	return c.Client.Patch(c.T.Context(), c.empty(ref), MergePatch(format, args...))
}

// Patch is TryPatch that must succeed.
func (c *Cluster) Patch(ref, format string, args ...any) {
	c.T.Helper()
	c.Check(c.TryPatch(ref, format, args...))
}

// PatchStatus is Patch for the status.
func (c *Cluster) PatchStatus(ref, format string, args ...any) {
	c.T.Helper()
	c.Check(c.Client.Status().Patch(c.T.Context(), c.empty(ref), MergePatch(format, args...)))
}

// PodsReady stands in for the nodes that the control plane lacks: it reports a Deployment's pods as ready.
func (c *Cluster) PodsReady(deployment string, n int) {
	c.T.Helper()
	c.PatchStatus("Deployment/"+deployment, `{"status":{"replicas":%d,"readyReplicas":%[1]d}}`, n)
}

// Scale sets a Deployment's count through /scale.
func (c *Cluster) Scale(deployment string, n int) {
	c.T.Helper()
	c.Check(c.Client.SubResource("scale").Patch(c.T.Context(), c.empty("Deployment/"+deployment), MergePatch(`{"spec":{"replicas":%d}}`, n)))
}

// Delete deletes an object without waiting for what it owns.
func (c *Cluster) Delete(ref string) {
	c.T.Helper()
	c.Check(c.Client.Delete(c.T.Context(), c.empty(ref), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}
