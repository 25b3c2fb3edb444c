package kinds

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const suspend, noDeadline = "suspend", "no startingDeadlineSeconds"

var cronJob = addition{
	kind:        schema.GroupKind{Group: batchv1.GroupName, Kind: "CronJob"},
	storedNames: map[string]string{"spec.suspend": suspend},
	complete: func(kind *object.Kind) {
		kind.NewTyped = func() object.Raw { return &batchv1.CronJob{} }
		kind.Advise = warnOfMissedRun
		kind.Defaults = object.Fields{{Name: suspend, Value: "false"}}
		alsoRead(kind, func(o *object.Object, raw object.Raw) {
			if raw.(*batchv1.CronJob).Spec.StartingDeadlineSeconds == nil {
				o.Details = object.Fields{{Name: noDeadline}}
			}
		})
	},
}

var job = addition{
	kind: schema.GroupKind{Group: batchv1.GroupName, Kind: "Job"},
	complete: func(kind *object.Kind) {
		kind.AlwaysReadable = true // for an Override's whileJob
		kind.Defaults = object.Fields{{Name: "spec.suspend", Value: "false"}}
	},
}

func warnOfMissedRun(o *object.Object, _ object.Fields, rules []*plan.Rule, problems *problem.List) {
	i := slices.IndexFunc(rules, func(r *plan.Rule) bool { return r.Set.SuspendJobs != nil })
	if i >= 0 && o.Details.Has(noDeadline) {
		problems.Warn(rules[i].SetPath().Child("suspendJobs"),
			"when %s is resumed, its last missed run starts at once; to skip that run give it startingDeadlineSeconds: 60", o.Ref().Qualified())
	}
}
