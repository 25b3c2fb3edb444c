// Package validate checks and compiles one object. The webhook, the operator and the command line all use it.
package validate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/sizing"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Env is what an object is checked against.
type Env struct {
	Now               time.Time
	OperatorNamespace string
	// Calendars returns nil for one that is missing or invalid. Without it, nothing is said of Calendars.
	Calendars func(name string) window.Calendar
	// Serves is that of target.Scope.
	Serves func(schema.GroupVersionKind) (bool, error)
}

func (env Env) scope() target.Scope {
	return target.Scope{OperatorNamespace: env.OperatorNamespace, Serves: env.Serves}
}

// Object checks any of Tidetable's kinds. The claim is nil for a kind that has no targets.
// A claim that cannot be evaluated says why in Unknown.
func Object(object runtime.Object, env Env) (*target.Claim, problem.List) {
	var claim *target.Claim
	var problems problem.List
	switch o := object.(type) {
	case *v1alpha1.Schedule:
		claim, problems = Schedule(target.ClaimKey{Kind: v1alpha1.KindSchedule, Namespace: o.Namespace, Name: o.Name}, &o.Spec, env)
	case *v1alpha1.ClusterSchedule:
		claim, problems = Schedule(target.ClaimKey{Kind: v1alpha1.KindClusterSchedule, Name: o.Name}, &o.Spec, env)
	case *v1alpha1.Override:
		claim, _, problems = Override(o, env)
	case *v1alpha1.Calendar:
		_, problems = calendar.Compile(&o.Spec, env.Now)
	case *v1alpha1.SpannerAutoscaler:
		problems = sizing.Validate(&o.Spec, env.Calendars)
	}
	if meta, ok := object.(metav1.Object); ok {
		path := field.NewPath("metadata", "name")
		if name := meta.GetName(); name == "" && meta.GetGenerateName() == "" {
			problems.Refuse(path, "the object needs a name, such as name: office-hours")
		} else if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
			problems.Refuse(path, "%q cannot be a name; use lower-case letters, digits, dashes and dots, such as office-hours", name)
		}
	}
	return claim, problems
}

// Schedule compiles a Schedule or a ClusterSchedule.
func Schedule(key target.ClaimKey, spec *v1alpha1.ScheduleSpec, env Env) (*target.Claim, problem.List) {
	source, problems := plan.CompileSchedule(key.ID(), spec, env.Calendars)
	claim, found := target.Aim(key, &spec.Target, source, env.scope())
	problems = append(problems, found...)
	claim.Absent = spec.Suspend
	if err := problems.Err(); err != nil {
		claim.Unknown = err.Error()
		return claim, problems
	}
	dense := source.Dense()
	for i, rule := range spec.Rules {
		if rule.Suspend {
			continue
		}
		path := field.NewPath("spec", "rules").Index(i).Child("when")
		for _, name := range window.CalendarNames(rule.When) {
			missing := fmt.Sprintf("Calendar %q is missing or invalid", name)
			if env.Calendars == nil {
				claim.Unknown = cmp.Or(claim.Unknown, missing)
			} else if env.Calendars(name) == nil {
				problems.Warn(path, "%s; until it is there, the targets stay as they are", missing)
				claim.Unknown = cmp.Or(claim.Unknown, missing)
			}
		}
		compiled := source.Rules[slices.IndexFunc(source.Rules, func(r *plan.Rule) bool { return r.Name == rule.Name })]
		if claim.Unknown == "" && !dense && neverOpens(compiled.Window, env.Now) {
			problems.Warn(path, "the window does not open in the next 400 days, so the rule changes nothing; check its dates, or remove it")
		}
	}
	return claim, problems
}

func neverOpens(w window.Window, now time.Time) bool {
	const day, sparse = 24 * time.Hour, 100 // a denser window would cost too much to search
	if w.Density() > sparse || len(w.Intervals(now, now.Add(day))) > 0 {
		return false
	}
	start, _ := window.Next(w, now)
	return start.IsZero()
}

// Override compiles an Override. One that was never created starts now.
func Override(o *v1alpha1.Override, env Env) (*target.Claim, plan.Life, problem.List) {
	key := target.ClaimKey{Kind: v1alpha1.KindOverride, Namespace: o.Namespace, Name: cmp.Or(o.Name, o.GenerateName)}
	created := o.CreationTimestamp.Time
	if created.IsZero() {
		created = env.Now
	}
	source, life, problems := plan.CompileOverride(key.ID(), &o.Spec, created)
	claim, found := target.Aim(key, &o.Spec.Target, source, env.scope())
	problems = append(problems, found...)
	if job := o.Spec.WhileJob; job != "" && len(validation.IsDNS1123Subdomain(job)) > 0 {
		problems.Refuse(field.NewPath("spec", "whileJob"), "%q cannot be a Job's name; write the name alone, such as reindex", job)
	}
	claim.Absent = o.Spec.Done
	if err := problems.Err(); err != nil {
		claim.Unknown = err.Error()
	}
	return claim, life, problems
}
