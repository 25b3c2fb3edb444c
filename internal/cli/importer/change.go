package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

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
)

// change is the import of one object, or of a few that belong together. It is made whole or not at all.
type change struct {
	*input
	findings []manifest.Finding
	objects  []*object
	removed  []*manifest.Document
	edited   []*manifest.Document
	steps    []step
}

// object is one of Tidetable's, with the name that it would like.
type object struct {
	kind, namespace, name string
	sources               []*manifest.Document
	spec                  json.RawMessage

	schedule *v1alpha1.ScheduleSpec // nil for other kinds
	subject  v1alpha1.Target        // the workload behind its target
}

// convertEach makes a change of each item.
func convertEach[T any](in *input, items []T, convert func(*change, T)) []*change {
	changes := make([]*change, len(items))
	parallel.For(len(items), func(i int) {
		changes[i] = &change{input: in}
		convert(changes[i], items[i])
	})
	return changes
}

// place is a field of an input document.
type place struct {
	doc  *manifest.Document
	path *field.Path
}

func (p place) child(name string, more ...string) place {
	return place{p.doc, p.path.Child(name, more...)}
}
func (p place) index(i int) place { return place{p.doc, p.path.Index(i)} }

func specOf(doc *manifest.Document) place { return place{doc, specPath} }

func (c *change) warn(at place, format string, args ...any) {
	var problems problem.List
	problems.Warn(at.path, format, args...)
	c.findings = append(c.findings, at.doc.Findings(problems)...)
}

func (c *change) refuse(at place, format string, args ...any) {
	var problems problem.List
	problems.Refuse(at.path, format, args...)
	c.findings = append(c.findings, at.doc.Findings(problems)...)
}

func (c *change) refused() bool {
	return slices.ContainsFunc(c.findings, func(f manifest.Finding) bool { return !f.Warning })
}

// foreign is another tool's object, whose spec has every key that the importer knows.
type foreign[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
	Status          json.RawMessage   `json:"status"`
}

// decode warns of each key that would be dropped because the importer does not know it.
func decode[Spec any](c *change, doc *manifest.Document) (*foreign[Spec], bool) {
	var object foreign[Spec]
	problems := doc.DecodeLenient(&object)
	for i, p := range problems {
		if p.Warning {
			problems[i].Message = "not imported: " + p.Message
		}
	}
	c.findings = append(c.findings, doc.Findings(problems)...)
	return &object, !problems.Refused()
}

// status returns one text of the status, which an object from a file seldom has.
func (f *foreign[Spec]) status(name string) string {
	var texts map[string]string
	_ = json.Unmarshal(f.Status, &texts) // values that are no text are skipped
	return texts[name]
}

// zone checks a zone's name. Where there is none, the old controller's own counts.
func (c *change) zone(at place, name string) string {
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

func (c *change) add(o *object, spec any) {
	for _, source := range o.sources {
		if len(validation.IsDNS1123Subdomain(source.Name)) > 0 {
			c.refuse(place{source, field.NewPath("metadata", "name")},
				"%q cannot be a name; use lower-case letters, digits, dashes and dots, such as web", source.Name)
		}
	}
	o.spec = mustJSON(spec)
	c.objects = append(c.objects, o)
}

// edit keeps another tool's object in a changed form, without what the API server added to it.
func (c *change) edit(doc *manifest.Document, change func(spec map[string]any)) {
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON(doc.JSON); err != nil {
		c.refuse(place{doc: doc}, "%v", err)
		return
	}
	if spec, ok := u.Object["spec"].(map[string]any); ok {
		change(spec)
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
func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return data
}
