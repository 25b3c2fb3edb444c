// Package catalogue pairs each kind of the catalogue with its rows in kinds.yaml, the one table from which all are tested.
// The expected values are model-labelled from each project's source.
package catalogue

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

//go:embed kinds.yaml
var table []byte

// Row is one object of a kind. Each patch is a JSON merge patch of that object.
type Row struct {
	// Kind is the name of a TargetKind of the catalogue.
	Kind   string          `json:"kind"`
	CRD    CRD             `json:"crd"`
	Object json.RawMessage `json:"object"`
	// Set is what lowers it, if not {replicas: 0, suspendJobs: true}. Asleep is all that differs then.
	Set    *v1alpha1.Settings `json:"set"`
	Asleep json.RawMessage    `json:"asleep"`
	// Ready makes it ready. Guards and Skip make each of the kind's true, in order.
	Ready  json.RawMessage   `json:"ready"`
	Guards []json.RawMessage `json:"guards"`
	Skip   []json.RawMessage `json:"skip"`
}

// CRD says where a kind's real CRD is: in the folder ../shared/crds, or in a Go module. Without either there is only a stand-in.
type CRD struct {
	Shared string `json:"shared"`
	Module string `json:"module"`
	File   string `json:"file"`
}

// Settings are those under which the object is as Asleep says.
func (r Row) Settings() *v1alpha1.Settings {
	return cmp.Or(r.Set, &v1alpha1.Settings{Replicas: new(int32(0)), SuspendJobs: new(true)})
}

// Manifest returns the object, with a name and with patches applied.
func (r Row) Manifest(name string, patches ...json.RawMessage) *unstructured.Unstructured {
	o := Patched(r.Object, patches...)
	o.SetName(name)
	return o
}

// Patched applies merge patches to an object.
func Patched(text []byte, patches ...json.RawMessage) *unstructured.Unstructured {
	for _, patch := range patches {
		text = lo.Must(jsonpatch.MergePatch(text, patch))
	}
	o := &unstructured.Unstructured{}
	lo.Must0(o.UnmarshalJSON(text))
	return o
}

// Entry is one kind of the catalogue. Its annotations there say what only the chart and the manual need.
type Entry struct {
	Name string
	Kind *object.Kind
	// Switch is its key in the chart's targets.
	Switch string
	// SideEffects are the fields that the API server or the kind's own webhook changes along with Tidetable's write.
	SideEffects []object.Path
	Note        string
	Rows        []Row
}

// IsCustom reports whether the kind comes with another project's CRD.
func (e Entry) IsCustom() bool {
	return strings.Contains(e.Kind.Group, ".") && e.Kind.Group != "networking.k8s.io" && e.Kind.Group != v1alpha1.GroupVersion.Group
}

// Entries returns them by switch. It panics for a kind that has no row.
func Entries() []Entry {
	var rows []Row
	lo.Must0(yaml.UnmarshalStrict(table, &rows))
	entries := lo.Map(kinds.Catalogue(), func(described *v1alpha1.TargetKind, _ int) Entry {
		e := Entry{
			Name: described.Name, Kind: kinds.Builtin.Get(schema.GroupKind{Group: described.Spec.Group, Kind: described.Spec.Kind}),
			Switch: cmp.Or(described.Annotations["tidetable.dev/chart-switch"], described.Spec.Kind), Note: described.Annotations["tidetable.dev/note"],
			Rows: lo.Filter(rows, func(row Row, _ int) bool { return row.Kind == described.Name }),
		}
		lo.Must0(len(e.Rows) > 0, "test/catalogue/kinds.yaml has no row for %s", e.Name)
		for _, text := range lo.Compact(strings.Split(described.Annotations["tidetable.dev/side-effects"], ",")) {
			e.SideEffects = append(e.SideEffects, lo.Must(object.ParsePath(text)))
		}
		return e
	})
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(strings.ToLower(a.Switch), strings.ToLower(b.Switch)) })
	return entries
}

// AllOn returns the chart's values that turn every kind on.
func AllOn() string {
	return "targets:\n" + strings.Join(lo.Map(Entries(), func(e Entry, _ int) string { return "  " + e.Switch + ": true\n" }), "")
}
