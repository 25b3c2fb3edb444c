package source

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Env is what a source is compiled against.
type Env struct {
	Now               time.Time
	OperatorNamespace string
	Kinds             kinds.Table
	// Calendars is nil for a caller that cannot see them. No Calendar is then reported missing.
	Calendars Calendars
	// Serves reports whether a kind exists, or why that is not known yet. It may be nil.
	Serves func(schema.GroupKind) (bool, error)
}

// Compile returns nil for an object that is not a source.
func Compile(obj runtime.Object, env Env) *Source {
	switch o := obj.(type) {
	case *v1alpha1.Schedule:
		return CompileSchedule(Key{v1alpha1.KindSchedule, o.Namespace, o.Name}, &o.Spec, env)
	case *v1alpha1.ClusterSchedule:
		return CompileSchedule(Key{v1alpha1.KindClusterSchedule, "", o.Name}, &o.Spec, env)
	case *v1alpha1.Override:
		return compileOverride(o, env)
	}
	return nil
}

// CompileSchedule compiles the spec of a Schedule or a ClusterSchedule.
func CompileSchedule(key Key, spec *v1alpha1.ScheduleSpec, env Env) *Source {
	s := &Source{Key: key, Calendars: env.Calendars.usedBy(spec)}
	s.RuleSet, s.Problems = plan.CompileSchedule(key.ID(), spec, env.Calendars.Lookup())
	s.compileSelector(&spec.Target, env)
	if !s.Problems.Refused() {
		s.checkWindows(spec, env)
	}
	s.decideState(spec.Suspend)
	return s
}

func (s *Source) checkWindows(spec *v1alpha1.ScheduleSpec, env Env) {
	dense := s.RuleSet.Dense()
	for i, rule := range spec.Rules {
		if rule.Suspend {
			continue
		}
		path := whenPath(i)
		for _, name := range window.CalendarNames(rule.When) {
			if env.Calendars[name].KnownAt(env.Now) {
				continue
			}
			missing := fmt.Sprintf("Calendar %q is missing or invalid", name)
			s.cannotEvaluate(ReasonCalendarMissing, missing)
			if env.Calendars != nil {
				s.Problems.Warn(path, "%s; until it is there, the targets stay as they are", missing)
			}
		}
		compiled := s.Rules[slices.IndexFunc(s.Rules, func(r *plan.Rule) bool { return r.Name == rule.Name })]
		if s.Reason == "" && !dense && neverOpens(compiled.Window, env.Now) {
			s.Problems.Warn(path, "the window does not open in the next 400 days, so the rule changes nothing; check its dates, or remove it")
		}
	}
}

func whenPath(rule int) *field.Path { return field.NewPath("spec", "rules").Index(rule).Child("when") }

func neverOpens(w window.Window, now time.Time) bool {
	const day, sparse = 24 * time.Hour, 100 // a denser window would cost too much to search
	if w.Density() > sparse || len(w.Intervals(now, now.Add(day))) > 0 {
		return false
	}
	start, _ := window.Next(w, now)
	return start.IsZero()
}

// compileOverride starts an Override that was never created at env.Now.
func compileOverride(o *v1alpha1.Override, env Env) *Source {
	s := &Source{Key: Key{v1alpha1.KindOverride, o.Namespace, cmp.Or(o.Name, o.GenerateName)}, Author: o.Annotations[v1alpha1.AuthorAnnotation]}
	created := o.CreationTimestamp.Time
	if created.IsZero() {
		created = env.Now
	}
	s.RuleSet, s.Lifetime, s.Problems = plan.CompileOverride(s.Key.ID(), &o.Spec, created)
	s.compileSelector(&o.Spec.Target, env)
	if job := o.Spec.WhileJob; job != "" && len(validation.IsDNS1123Subdomain(job)) > 0 {
		s.Problems.Refuse(field.NewPath("spec", "whileJob"), "%q cannot be a Job's name; write the name alone, such as reindex", job)
	}
	s.decideState(o.Spec.Done)
	return s
}

// CompileEnded compiles an Override that is done as it was while it held. It returns nil if it never did, or its end is unknown.
func CompileEnded(o *v1alpha1.Override, env Env) *Source {
	if !o.Spec.Done || o.Status.Phase != v1alpha1.OverrideFinished || o.Status.EndTime == nil {
		return nil
	}
	held := o.DeepCopy()
	held.Spec.Done, held.Spec.For, held.Spec.Until = false, "", o.Status.EndTime
	if s := compileOverride(held, env); s.State == InEffect && s.Lifetime.Until.After(s.Lifetime.From) {
		return s
	}
	return nil
}
