package kinds

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

//go:embed catalogue/*.yaml
var catalogueFiles embed.FS

// Builtin are the kinds of the catalogue.
var Builtin = builtin()

// Catalogue returns the TargetKinds that Tidetable ships with, by name. Each has the name of its kind's CRD.
func Catalogue() []*v1alpha1.TargetKind {
	return lo.Map(lo.Must(fs.Glob(catalogueFiles, "catalogue/*.yaml")), func(name string, _ int) *v1alpha1.TargetKind {
		described := &v1alpha1.TargetKind{}
		lo.Must0(yaml.UnmarshalStrict(lo.Must(catalogueFiles.ReadFile(name)), described), name)
		return described
	})
}

func builtin() Table {
	table := lo.Map(Catalogue(), func(described *v1alpha1.TargetKind, _ int) *object.Kind {
		kind := describe(&described.Spec) // a test checks the catalogue, so that no command waits for that
		kind.Resource = schema.ParseGroupResource(described.Name).Resource
		return kind
	})
	slices.SortStableFunc(table, func(a, b *object.Kind) int { return rank(a.GroupKind()) - rank(b.GroupKind()) })
	return table
}

// addition is what a TargetKind cannot say about a kind.
type addition struct {
	kind schema.GroupKind
	// storedNames are the names, by path, under which released records have its fields. They are part of the stored format.
	storedNames map[string]string
	complete    func(*object.Kind)
	// fixed is true if complete relies on the catalogue's fields, so that no TargetKind may replace them.
	fixed bool
}

// additions are in the order of the Table.
var additions = []addition{deployment, statefulSet, scaledObject, federatedHPA, hpa, cronJob, nodePool, spannerAutoscaler, job, service}

func rank(gk schema.GroupKind) int {
	if i := slices.IndexFunc(additions, func(a addition) bool { return a.kind == gk }); i >= 0 {
		return i
	}
	return len(additions)
}

func additionFor(gk schema.GroupKind) addition {
	return lo.FindOrElse(additions, addition{complete: func(*object.Kind) {}}, func(a addition) bool { return a.kind == gk })
}

// alsoRead adds to what a kind reads of an object.
func alsoRead(kind *object.Kind, read func(*object.Object, object.Raw)) {
	first := kind.ReadFields
	kind.ReadFields = func(o *object.Object, raw object.Raw) {
		first(o, raw)
		read(o, raw)
	}
}
