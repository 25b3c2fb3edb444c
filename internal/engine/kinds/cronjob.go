package kinds

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const suspend, noDeadline = "suspend", "no startingDeadlineSeconds"

// cronJob is suspended and resumed.
var cronJob = &object.Kind{
	GroupVersionKind: batchv1.SchemeGroupVersion.WithKind("CronJob"),
	Resource:         "cronjobs", ShortName: "cj", Shape: plan.Jobs,
	NewTyped: func() object.Raw { return &batchv1.CronJob{} },
	Path:     inSpec,
	Accepts:  func(f object.Field) bool { return f.Name == suspend && (f.Value == "true" || f.Value == "false") },
	ReadFields: func(o *object.Object, raw object.Raw) {
		spec := &raw.(*batchv1.CronJob).Spec
		suspended := spec.Suspend != nil && *spec.Suspend
		o.Fields = object.Fields{{Name: suspend, Value: strconv.FormatBool(suspended)}}
		if n, ok := downscalerOriginal(raw); ok && n > 0 && suspended {
			o.Downscaler = &object.DownscalerState{Field: suspend, Original: "false", Asleep: true}
		}
		if spec.StartingDeadlineSeconds == nil {
			o.Detail = noDeadline
		}
	},
	Values: func(f object.Fields) plan.Values { return plan.Values{Suspended: f.Get(suspend).Value == "true"} },
	Fields: func(v plan.Values, _ object.Fields) object.Fields {
		return object.Fields{{Name: suspend, Value: strconv.FormatBool(v.Suspended)}}
	},
	Advise: func(o *object.Object, _ object.Fields, rules []*plan.Rule, problems *problem.List) {
		i := slices.IndexFunc(rules, func(r *plan.Rule) bool { return r.Set.SuspendJobs != nil })
		if i >= 0 && o.Detail == noDeadline {
			problems.Warn(rules[i].SetPath().Child("suspendJobs"),
				"when %s is resumed, its last missed run starts at once; to skip that run give it startingDeadlineSeconds: 60", o.Ref().Qualified())
		}
	},
}
