package kinds

import (
	"slices"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// description is the fields of a TargetKind. Of the parts, those that it does not have are nil.
type description struct {
	storedNames map[string]string
	fields      []describedField

	// min and max are the same number for a count.
	min, max           *number
	zeroMaxIsUnlimited bool
	sleep, suspendJobs *offSwitch
}

type describedField struct {
	name    string
	path    object.Path
	accepts func(value string) bool
}

// describe turns a spec that Check has passed into a kind.
func describe(spec *v1alpha1.TargetKindSpec) *object.Kind {
	gk := groupKindOf(spec)
	addition := additionFor(gk)
	d := &description{storedNames: addition.storedNames}
	kind := &object.Kind{
		GroupVersionKind: gk.WithVersion(lo.FirstOrEmpty(spec.Versions)), ClusterScoped: spec.Scope == apiextensionsv1.ClusterScoped,
		Spec: spec, Shape: d.addParts(spec), Unit: spec.Unit,
		ShortName: spec.ShortName, NeedsAPIVersion: spec.NeedsAPIVersion, NamedOnly: spec.NamedOnly,
		Path:       func(name string) object.Path { return d.field(name).path },
		Accepts:    func(f object.Field) bool { return d.field(f.Name).path != nil && d.field(f.Name).accepts(f.Value) },
		ReadFields: d.read, Values: d.values, Fields: d.write, Normalize: d.normalize,
		Evaluate:    newChecks(spec, d).evaluate,
		Writes:      lo.Map(d.fields, func(f describedField, _ int) object.Path { return f.path }),
		StoredNames: lo.MapEntries(d.storedNames, func(path, name string) (string, object.Path) { return name, mustParse(path) }),
	}
	if d.sleep != nil {
		kind.Dependents = map[string][]string{d.sleep.name: d.sleep.removed}
	}
	if kind.UsesScale() {
		kind.ScalePath = kind.Path(object.Replicas)
	}
	alsoRead(kind, readDownscaler)
	addition.complete(kind)
	return kind
}

func groupKindOf(spec *v1alpha1.TargetKindSpec) schema.GroupKind {
	return schema.GroupKind{Group: spec.Group, Kind: spec.Kind}
}

func mustParse(path string) object.Path { return lo.Must(object.ParsePath(path)) }

func (d *description) addParts(spec *v1alpha1.TargetKindSpec) (shape plan.Shape) {
	switch {
	case spec.Count != nil:
		d.min = d.addCount(spec.Count)
		d.max, shape = d.min, plan.Count
	case spec.Bounds != nil:
		d.min, d.max = d.addBounds(spec.Bounds)
		d.zeroMaxIsUnlimited, shape = spec.Bounds.ZeroMaxIsUnlimited, plan.Bounds
	case spec.Sleep != nil:
		shape = plan.Sleep
	}
	if spec.Sleep != nil {
		d.sleep = d.addSleep(spec.Sleep)
	}
	if spec.SuspendJobs != nil {
		d.suspendJobs, shape = d.addSwitch(spec.SuspendJobs), shape|plan.Jobs
	}
	return shape
}

// addField returns the field's name, which is its path unless records know it by another.
func (d *description) addField(text string, accepts func(value string) bool) string {
	path := mustParse(text)
	name := lo.ValueOr(d.storedNames, path.String(), path.String())
	d.fields = append(d.fields, describedField{name, path, accepts})
	return name
}

func (d *description) field(name string) describedField {
	if i := slices.IndexFunc(d.fields, func(f describedField) bool { return f.name == name }); i >= 0 {
		return d.fields[i]
	}
	return describedField{}
}

func (d *description) read(o *object.Object, raw object.Raw) {
	content := object.Content(raw)
	o.Fields = lo.Map(d.fields, func(f describedField, _ int) object.Field { return o.ReadField(f.name, content) })
}

// values takes a kind that has only sleep for a count of one.
func (d *description) values(f object.Fields) (v plan.Values) {
	switch {
	case d.sleep != nil && d.sleep.isOff(f):
	case d.min != nil:
		v.Min, v.Max = d.min.read(f), d.max.read(f)
	case d.sleep != nil:
		v.Min, v.Max = 1, 1
	}
	v.Suspended = d.suspendJobs != nil && d.suspendJobs.isOff(f)
	return v
}

func (d *description) write(v plan.Values, original object.Fields) object.Fields {
	var fields object.Fields = lo.Map(d.fields, func(f describedField, _ int) object.Field {
		return object.Field{Name: f.name, Value: original.Get(f.name).Value}
	})
	if d.min != nil && (d.sleep == nil || v.Max > 0) {
		fields = fields.With(d.min.write(v.Min, original), d.max.write(v.Max, original))
	}
	if d.sleep != nil {
		fields = fields.With(d.sleep.write(v.Max == 0, original)...)
	}
	if d.suspendJobs != nil {
		fields = fields.With(d.suspendJobs.write(v.Suspended, original)...)
	}
	return fields
}

func (d *description) normalize(v, original plan.Values) plan.Values {
	switch {
	case d.sleep != nil && original.Max == 0 && d.sleep.staysOff():
		v.Min, v.Max = 0, 0
	case d.sleep != nil && d.min == nil:
		v.Min, v.Max = min(v.Min, 1), min(v.Max, 1)
	case d.sleep == nil && d.zeroMaxIsUnlimited && v.Max == 0:
		v.Max = original.Max
	}
	if d.suspendJobs != nil && d.suspendJobs.staysOff() {
		v.Suspended = v.Suspended || original.Suspended
	}
	return v
}
