package target

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const suspend, noDeadline = "suspend", "no startingDeadlineSeconds"

// CronJob is suspended and resumed.
var CronJob = &Kind{
	GroupVersionKind: batchv1.SchemeGroupVersion.WithKind("CronJob"),
	Resource:         "cronjobs", Shape: plan.Jobs,
	typed:   func() Raw { return &batchv1.CronJob{} },
	paths:   inSpec,
	accepts: func(f Field) bool { return f.Name == suspend && (f.Value == "true" || f.Value == "false") },
	read: func(o *Object, raw Raw) {
		spec := &raw.(*batchv1.CronJob).Spec
		suspended := spec.Suspend != nil && *spec.Suspend
		o.Fields = Fields{{Name: suspend, Value: strconv.FormatBool(suspended)}}
		if n, ok := savedCount(raw); ok && n > 0 && suspended {
			o.Saved = &Saved{Field: suspend, Original: "false", InForce: true}
		}
		if spec.StartingDeadlineSeconds == nil {
			o.Caveat = noDeadline
		}
	},
	values: func(f Fields) plan.Values { return plan.Values{Suspended: f.Get(suspend).Value == "true"} },
	fields: func(v plan.Values, _ Fields) Fields {
		return Fields{{Name: suspend, Value: strconv.FormatBool(v.Suspended)}}
	},
	advise: func(o *Object, _ Fields, source *plan.Source, problems *problem.List) {
		i := slices.IndexFunc(source.Rules, func(r *plan.Rule) bool { return r.Set.SuspendJobs != nil })
		if i >= 0 && o.Caveat == noDeadline {
			problems.Warn(source.Rules[i].SetPath().Child("suspendJobs"),
				"when %s is resumed, its last missed run starts at once; to skip that run give it startingDeadlineSeconds: 60", o.Ref().Qualified())
		}
	},
}
