// Package validate checks an object of any of Tidetable's kinds, for the webhook and the command line.
package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/sizing"
	"tidetable.dev/tidetable/internal/engine/source"
)

// Object returns an object's problems, and the compiled source if it is one.
func Object(obj object.Raw, env source.Env) (*source.Source, problem.List) {
	var problems problem.List
	compiled := source.Compile(obj, env)
	if compiled != nil {
		problems = slices.Clone(compiled.Problems)
	}
	switch o := obj.(type) {
	case *v1alpha1.Calendar:
		_, problems = calendar.Compile(&o.Spec, env.Now)
	case *v1alpha1.TargetKind:
		problems = kinds.Check(&o.Spec)
	case *v1alpha1.SpannerAutoscaler:
		problems = sizing.Validate(&o.Spec, env.Calendars.Lookup())
	}

	path := field.NewPath("metadata", "name")
	if name := obj.GetName(); name == "" && obj.GetGenerateName() == "" {
		problems.Refuse(path, "the object needs a name, such as name: office-hours")
	} else if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		problems.Refuse(path, "%q cannot be a name; use lower-case letters, digits, dashes and dots, such as office-hours", name)
	}
	return compiled, problems
}
