package importer

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
	"tidetable.dev/tidetable/internal/parallel"
)

var (
	specPath        = field.NewPath("spec")
	annotationsPath = field.NewPath("metadata", "annotations")
	ownersPath      = field.NewPath("metadata", "ownerReferences")
)

// conversion is the import of one object, or of a few that belong together. If any part is refused, none of it is output.
type conversion struct {
	*input
	findings []manifest.Finding
	objects  []*newObject
	removed  []*manifest.Document
	edited   []*manifest.Document
	steps    []step
}

// newObject is one of Tidetable's objects. Its name gets a suffix if it is taken.
type newObject struct {
	kind, namespace, name string
	importedFrom          []*manifest.Document
	spec                  json.RawMessage

	schedule *v1alpha1.ScheduleSpec // nil for other kinds
	workload v1alpha1.Target        // the workload behind its target
}

// convertEach converts the items in parallel.
func convertEach[T any](in *input, items []T, convert func(*conversion, T)) []*conversion {
	conversions := make([]*conversion, len(items))
	parallel.For(len(items), func(i int) {
		conversions[i] = &conversion{input: in}
		convert(conversions[i], items[i])
	})
	return conversions
}

// fieldRef is a field of an input document.
type fieldRef struct {
	doc  *manifest.Document
	path *field.Path
}

func (p fieldRef) child(name string, more ...string) fieldRef {
	return fieldRef{p.doc, p.path.Child(name, more...)}
}
func (p fieldRef) index(i int) fieldRef { return fieldRef{p.doc, p.path.Index(i)} }

func specOf(doc *manifest.Document) fieldRef { return fieldRef{doc, specPath} }

func annotationOf(doc *manifest.Document, name string) fieldRef {
	return fieldRef{doc, annotationsPath.Key(name)}
}

func (c *conversion) warn(at fieldRef, format string, args ...any) {
	var problems problem.List
	problems.Warn(at.path, format, args...)
	c.findings = append(c.findings, at.doc.Findings(problems)...)
}

func (c *conversion) refuse(at fieldRef, format string, args ...any) {
	var problems problem.List
	problems.Refuse(at.path, format, args...)
	c.findings = append(c.findings, at.doc.Findings(problems)...)
}

func (c *conversion) refused() bool { return manifest.Refused(c.findings) }

// kubeObject is a Kubernetes object with a spec of the given type.
type kubeObject[Spec any] struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Spec       Spec              `json:"spec"`
	Status     json.RawMessage   `json:"status,omitempty"`
}

// compile returns a span's window. If it is not valid, the refusal names the old tool's field, and the window is empty.
func (c *conversion) compile(at fieldRef, span v1alpha1.Span) window.Window {
	compiled, problems := window.Compile([]window.Spec{{When: when(span), Path: specPath}}, window.Env{Zone: time.UTC})
	if p, refused := lo.Find(problems, func(p problem.Problem) bool { return !p.Warning }); refused {
		c.refuse(at, "%s", p.Message)
		return window.Fixed(nil)
	}
	return compiled[0]
}

// checkCron refuses a cron that Tidetable cannot read.
func (c *conversion) checkCron(at fieldRef, text string) {
	c.compile(at, v1alpha1.Span{Cron: text, Duration: "1m"})
}

// zone checks a zone's name. The default is the zone of the old controller.
func (c *conversion) zone(at fieldRef, name string) string {
	if name = cmp.Or(name, c.ControllerZone); name == "" {
		c.warn(at, "names no time zone, so the old controller's own counts; read as UTC unless you pass --controller-zone")
		return utc
	}
	if _, err := window.Zone(name); err != nil {
		c.refuse(at, "%v", err)
		return utc
	}
	return name
}

func (c *conversion) checkName(at fieldRef, name string) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		c.refuse(at, "%q cannot be a name; use lower-case letters, digits, dashes and dots, such as web", name)
	}
}

func (c *conversion) add(o *newObject, spec any) {
	for _, doc := range o.importedFrom {
		c.checkName(fieldRef{doc, field.NewPath("metadata", "name")}, doc.Name)
	}
	o.spec = mustJSON(spec)
	c.objects = append(c.objects, o)
}

// edit keeps another tool's object in a changed form, without what the API server added to it.
func (c *conversion) edit(doc *manifest.Document, mutate func(spec map[string]any)) {
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON(doc.JSON); err != nil {
		c.refuse(fieldRef{doc: doc}, "%v", err)
		return
	}
	if spec, ok := u.Object["spec"].(map[string]any); ok {
		mutate(spec)
	}
	delete(u.Object, "status")
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "finalizers"} {
		unstructured.RemoveNestedField(u.Object, "metadata", name)
	}
	unstructured.RemoveNestedField(u.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	if annotations, _, _ := unstructured.NestedMap(u.Object, "metadata", "annotations"); len(annotations) == 0 {
		u.SetAnnotations(nil)
	}
	c.edited = append(c.edited, doc.Derive(mustJSON(u.Object)))
}

// textAt returns the text under a key of a decoded mapping.
func textAt(mapping any, name string) string {
	entries, _ := mapping.(map[string]any)
	text, _ := entries[name].(string)
	return text
}

// mustJSON encodes a value that was decoded from JSON, or is one of the API's types.
func mustJSON(value any) []byte { return lo.Must(json.Marshal(value)) }
