package status

import (
	"cmp"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
)

// shownSkipped keeps a status small, however many objects are left alone.
const shownSkipped = 20

// skipReasons are in the order of how likely a person is to want to hear of them.
var skipReasons = []v1alpha1.SkipReason{v1alpha1.SkipGuarded, v1alpha1.SkipOwned, v1alpha1.SkipUnsupported, v1alpha1.SkipExcluded}

// addSkipped adds to the guarded targets the objects that are no targets at all.
func (sum *Summary) addSkipped(objects []v1alpha1.SkippedObject) {
	for _, o := range objects {
		if sum.TargetName != "" {
			sum.obstacles = append(sum.obstacles, o.Object+" is skipped: "+o.Message)
		}
	}
	objects = append(objects, sum.Skipped.Objects...)
	slices.SortFunc(objects, func(a, b v1alpha1.SkippedObject) int {
		return cmp.Or(slices.Index(skipReasons, a.Reason)-slices.Index(skipReasons, b.Reason), cmp.Compare(a.Object, b.Object))
	})
	sum.Skipped.Count, sum.Skipped.Objects = int32(len(objects)), slices.Clone(objects[:min(len(objects), shownSkipped)])
	for i, o := range sum.Skipped.Objects {
		sum.Skipped.Objects[i].Message = shorten(o.Message, longestMessage)
	}
}

// addKinds notes the kinds that are not watched. It asks for none that the source cannot use, or that only "*" stands for.
func (t *Tracker) addKinds(sum *Summary) {
	if sum.State == source.Absent || sum.Reason != "" && sum.Reason != source.ReasonProgressing {
		return
	}
	for i, gvk := range sum.Kinds {
		listed, stateOf := i < len(sum.ListedKinds()), t.cache.KindState
		if listed {
			stateOf = t.cache.NeedKind
		}
		state := stateOf(gvk.GroupKind())
		if apierrors.IsForbidden(state) {
			sum.Skipped.NotPermitted = append(sum.Skipped.NotPermitted, gvk.GroupKind().String())
		}
		switch {
		case !listed && errors.Is(state, kube.ErrUnschedulable):
			sum.warnings = append(sum.warnings, state.Error())
		case listed || !apierrors.IsForbidden(state) && !errors.Is(state, kube.ErrAbsent):
			sum.kindError = cmp.Or(sum.kindError, state)
		}
	}
	slices.Sort(sum.Skipped.NotPermitted)
}
