package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

type sleepFilter struct {
	targetRef   `json:",inline"`
	MatchLabels map[string]string `json:"matchLabels"`
}

// kindAmong returns the kind of the object that the filter names, or nil. Of two kinds with one name, the apiVersion decides.
func (f sleepFilter) kindAmong(suspended []*object.Kind) *object.Kind {
	named := lo.Filter(suspended, func(kind *object.Kind, _ int) bool { return f.Name != "" && kind.Kind == f.Kind })
	return lo.FindOrElse(named, lo.FirstOrEmpty(named), func(kind *object.Kind) bool { return strings.HasPrefix(f.APIVersion, kind.Group+"/") })
}

// checkFilters refuses what is no name or no label, and warns of what kube-green ignores.
func (s *sleepInfo) checkFilters(list fieldRef, filters []sleepFilter) {
	for i, f := range filters {
		at := list.index(i)
		if _, err := labels.ValidatedSelectorFromSet(f.MatchLabels); err != nil {
			s.refuse(at.child("matchLabels"), "%v", err)
		}
		switch kind := f.kindAmong(s.suspended); {
		case f.Name == "" && f.Kind != "":
			s.warn(at.child("kind"), "not imported: kube-green reads a kind only beside a name")
		case f.Name == "":
		case kind == nil:
			s.warn(at, "not imported: it has no effect, since kind %q is not among those that the SleepInfo suspends", f.Kind)
		case len(validation.IsDNS1123Subdomain(f.Name)) > 0:
			s.refuse(at.child("name"), "%q cannot be a name; write one whole name in lower case, such as web, or use matchLabels", f.Name)
		case !strings.HasPrefix(f.APIVersion, kind.Group+"/"):
			s.warn(at.child("apiVersion"), "kube-green ignores the entry unless this is %s; the import does what was written", kind.GroupVersion())
		}
	}
}

// sleepSelector requires every included label, and none of the excluded.
func (c *conversion) sleepSelector(at fieldRef, spec *sleepInfoSpec) *metav1.LabelSelector {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for i, f := range spec.IncludeRef {
		for _, label := range slices.Sorted(maps.Keys(f.MatchLabels)) {
			if other, ok := selector.MatchLabels[label]; ok && other != f.MatchLabels[label] {
				c.refuse(at.child("includeRef").index(i), "kube-green wants every entry to match, and %s cannot be both %q and %q; write a SleepInfo for each",
					label, other, f.MatchLabels[label])
			}
			selector.MatchLabels[label] = f.MatchLabels[label]
		}
	}
	excluded := map[string][]string{}
	for i, f := range spec.ExcludeRef {
		if len(f.MatchLabels) > 1 {
			c.warn(at.child("excludeRef").index(i), "kube-green excludes a workload that has any one of these labels, not only all; so does the import")
		}
		for label, value := range f.MatchLabels {
			excluded[label] = append(excluded[label], value)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(excluded)) {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: label, Operator: metav1.LabelSelectorOpNotIn, Values: excluded[label]})
	}
	return selector
}

// excludesByName reports whether the SleepInfo's selector needs exemptions, and so ranks beneath those of every SleepInfo.
func (s *sleepInfo) excludesByName() bool {
	return slices.ContainsFunc(s.spec.ExcludeRef, func(f sleepFilter) bool { return slices.Contains(s.selected, f.kindAmong(s.suspended)) })
}

func (s *sleepInfo) excludes(kind *object.Kind, name string) bool {
	return slices.ContainsFunc(s.spec.ExcludeRef, func(f sleepFilter) bool { return f.Name == name && f.kindAmong(s.suspended) == kind })
}

func (s *sleepInfo) goesByLabels() bool {
	return len(s.selector.MatchLabels)+len(s.selector.MatchExpressions) > 0
}

func (s *sleepInfo) matches(workload *metav1.ObjectMeta) bool {
	selector, err := metav1.LabelSelectorAsSelector(s.selector)
	return err == nil && selector.Matches(labels.Set(workload.Labels))
}

// exemption returns the Schedule that keeps a workload out of the selector. Its rule would hide the selectors of
// the other SleepInfos that exclude by name too, so it leaves out the times when those put the workload to sleep.
func (s *sleepInfo) exemption(at fieldRef, f sleepFilter, excluding []*sleepInfo) *scheduleBuilder {
	sb, kind := s.scheduleFor(f), f.kindAmong(s.suspended)
	sb.exempt(at, exemptPriority)
	sb.OnDrift = v1alpha1.DriftKeep // a workload can be woken by hand only if all its Schedules allow it
	if len(excluding) > maxSpans {
		s.refuse(at, "more than %d SleepInfos of this namespace exclude by name; exclude by label, as in matchLabels: {sleep: never}", maxSpans)
		return sb
	}
	var asleep []v1alpha1.Span
	for _, other := range excluding {
		if other == s || !slices.Contains(other.selected, kind) || other.excludes(kind, f.Name) {
			continue
		}
		if other.goesByLabels() {
			workload := s.workload(kind, f.Name)
			if workload == nil {
				s.warn(at, "%s/%s is not in the input, so its labels are unknown, and it stays awake under %s too; add its manifest", f.Kind, f.Name, other.doc)
			}
			if workload == nil || !other.matches(workload) {
				continue
			}
		}
		asleep = append(asleep, other.night)
	}
	if len(asleep) > 0 {
		sb.Rules[0].When = outside(asleep)
	}
	return sb
}

// workload returns the metadata of an object in the SleepInfo's namespace, or nil if it is not in the input.
func (s *sleepInfo) workload(kind *object.Kind, name string) *metav1.ObjectMeta {
	doc := s.byRef()[object.Ref{GroupKind: kind.GroupKind(), Namespace: s.keyOf(s.doc).namespace, Name: name}]
	if doc == nil {
		return nil
	}
	var partial metav1.PartialObjectMetadata
	doc.Decode(&partial)
	return &partial.ObjectMeta
}
