package kinds

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/expression"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// The limits of the CRD, for the manifests that no API server has seen.
const maxChecks, maxRemoved, maxExpressionLength = 16, 8, 2048

var specPath = field.NewPath("spec")

// Check returns the problems of a TargetKind.
func Check(spec *v1alpha1.TargetKindSpec) problem.List {
	c := &checker{}
	c.checkName(spec)
	c.checkNumbers(spec)
	if spec.Sleep != nil {
		c.checkSleep(spec.Sleep)
	}
	if spec.SuspendJobs != nil {
		c.checkSwitch(spec.SuspendJobs, specPath.Child("suspendJobs"))
	}
	c.checkReadiness(spec)
	c.checkGuards(spec)
	return c.List
}

type checker struct {
	problem.List
	written []object.Path
}

func (c *checker) checkName(spec *v1alpha1.TargetKindSpec) {
	if spec.Group != "" && len(validation.IsDNS1123Subdomain(spec.Group)) > 0 {
		c.Refuse(specPath.Child("group"), "%q cannot be an API group; write it without a version, such as example.com", spec.Group)
	}
	if len(validation.IsDNS1035Label(strings.ToLower(spec.Kind))) > 0 {
		c.Refuse(specPath.Child("kind"), "%q cannot be a kind's name; write it as its manifests do, such as Cache", spec.Kind)
	}
	if spec.Group == v1alpha1.GroupVersion.Group || additionFor(groupKindOf(spec)).fixed {
		c.Refuse(specPath.Child("kind"), "Tidetable does more with a %s than a TargetKind can say, so it cannot be replaced; remove this TargetKind", spec.Kind)
	}
	for i, version := range spec.Versions {
		if len(validation.IsDNS1035Label(version)) > 0 {
			c.Refuse(specPath.Child("versions").Index(i), "%q cannot be a version; write it without its group, such as v1", version)
		}
	}
	if spec.Scope != "" && spec.Scope != apiextensionsv1.NamespaceScoped && spec.Scope != apiextensionsv1.ClusterScoped {
		c.Refuse(specPath.Child("scope"), "%q is not a scope; write Namespaced or Cluster", spec.Scope)
	}
}

func (c *checker) checkNumbers(spec *v1alpha1.TargetKindSpec) {
	atLeast := func(n *int32, least int32, path *field.Path) {
		if n != nil && *n < least {
			c.Refuse(path, "%d is too small; write %d or more", *n, least)
		}
	}
	switch count, bounds := specPath.Child("count"), specPath.Child("bounds"); {
	case spec.Count != nil && spec.Bounds != nil:
		c.Refuse(bounds, "give either count or bounds")
	case spec.Count != nil:
		c.checkField(spec.Count.Field, count.Child("field"))
		atLeast(spec.Count.WhenAbsent, 0, count.Child("whenAbsent"))
		if quantity := spec.Count.Quantity; quantity != nil && quantity.Sign() <= 0 {
			c.Refuse(count.Child("quantity"), "%s is not above zero; write for example 1 or 1Gi", quantity)
		}
		if spec.Count.Scale && (spec.Count.WhenAbsent != nil || spec.Count.Quantity != nil || spec.Sleep != nil || spec.SuspendJobs != nil) {
			c.Refuse(count.Child("scale"), "/scale writes nothing but a number; remove this, or whenAbsent, quantity, sleep and suspendJobs")
		}
	case spec.Bounds != nil:
		c.checkField(spec.Bounds.Min, bounds.Child("min"))
		c.checkField(spec.Bounds.Max, bounds.Child("max"))
		atLeast(&spec.Bounds.MinWhenAbsent, 0, bounds.Child("minWhenAbsent"))
		atLeast(spec.Bounds.MaxWhenAbsent, 1, bounds.Child("maxWhenAbsent"))
	case spec.Sleep == nil && spec.SuspendJobs == nil:
		c.Refuse(specPath, "it writes nothing; give count, bounds, sleep or suspendJobs, such as count: {field: spec.size}")
	}
}

// checkField returns nil for a field that cannot be written.
func (c *checker) checkField(text string, at *field.Path) object.Path {
	const examples = `spec.size, metadata.annotations["example.com/off"] or spec.pools[name="gpu"].size`
	path, err := object.ParsePath(text)
	overlaps := func(other object.Path) bool {
		n := min(len(path), len(other))
		return slices.Equal(path[:n], other[:n])
	}
	switch {
	case err != nil:
		c.Refuse(at, "%q is not a path: %v; write for example %s", text, err, examples)
	case !path.Writable():
		c.Refuse(at, "%q is neither a field under spec nor one annotation of the object's own; write for example %s", text, examples)
	case slices.ContainsFunc(c.written, overlaps):
		c.Refuse(at, "%q is already written for another purpose; give each field once", text)
	default:
		c.written = append(c.written, path)
		return path
	}
	return nil
}

func (c *checker) checkSleep(sleep *v1alpha1.SleepFields) {
	at := specPath.Child("sleep")
	c.checkSwitch(&sleep.Switch, at)
	if sleep.Instead != nil {
		c.checkSwitch(sleep.Instead, at.Child("instead"))
	}
	if c.withinLimit(len(sleep.Remove), maxRemoved, "fields", at.Child("remove")) {
		for i, text := range sleep.Remove {
			c.checkField(text, at.Child("remove").Index(i))
		}
	}
}

func (c *checker) checkSwitch(s *v1alpha1.Switch, at *field.Path) {
	path, off := c.checkField(s.Field, at.Child("field")), textOf(s.Value)
	checkValue := func(value string, at *field.Path) {
		if value == "" || !isScalar(value) {
			c.Refuse(at, `it must be a string, a number or a boolean, such as true or "stopped"`)
		} else if path.IsAnnotation() && value[0] != '"' {
			c.Refuse(at, "an annotation is a string; write %q", value)
		}
	}
	checkValue(off, at.Child("value"))
	if s.Awake != nil {
		if checkValue(textOf(*s.Awake), at.Child("awake")); textOf(*s.Awake) == off {
			c.Refuse(at.Child("awake"), "it is the same as value; write what turns the object on, or remove this")
		}
	}
}

func (c *checker) checkReadiness(spec *v1alpha1.TargetKindSpec) {
	if spec.Ready != "" {
		c.checkExpression(spec.Ready, specPath.Child("ready"))
	}
	if path, err := object.ParsePath(spec.ReadyCount); spec.ReadyCount != "" && (err != nil || len(path) < 2 || path[0].Key != "status") {
		c.Refuse(specPath.Child("readyCount"), "%q is not a field under status; write for example status.readyReplicas", spec.ReadyCount)
	}
}

func (c *checker) checkGuards(spec *v1alpha1.TargetKindSpec) {
	checkOne := func(one v1alpha1.Check, at *field.Path) {
		c.checkExpression(one.When, at.Child("when"))
		if strings.TrimSpace(one.Message) == "" {
			c.Refuse(at.Child("message"), "people need to know why; write for example: its data lives in its pods")
		}
	}
	if at := specPath.Child("guards"); c.withinLimit(len(spec.Guards), maxChecks, "guards", at) {
		for i, g := range spec.Guards {
			if checkOne(g.Check, at.Index(i)); g.AllowSleep && spec.Sleep == nil && spec.SuspendJobs == nil {
				c.Refuse(at.Index(i).Child("allowSleep"), "without sleep, a count of 0 is a lowering like any other; remove this")
			}
		}
	}
	if at := specPath.Child("skip"); c.withinLimit(len(spec.Skip), maxChecks, "tests", at) {
		for i, skip := range spec.Skip {
			checkOne(skip, at.Index(i))
		}
	}
}

func (c *checker) checkExpression(text string, at *field.Path) {
	if c.withinLimit(len(text), maxExpressionLength, "characters", at) {
		if err := expression.New(text).Check(); err != nil {
			c.Refuse(at, "%v", err)
		}
	}
}

func (c *checker) withinLimit(n, limit int, noun string, at *field.Path) bool {
	if n > limit {
		c.Refuse(at, "%d %s are more than the limit of %d", n, noun, limit)
	}
	return n <= limit
}
