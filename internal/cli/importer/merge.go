package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/parallel"
)

// merge applies the conversions that were not refused.
func merge(in *input, conversions []*conversion) Result {
	if len(conversions) == 0 {
		return Result{Documents: in.docs}
	}
	var result Result
	var objects []*newObject
	var edited []*manifest.Document
	var steps []step
	replaced := map[object.Ref]*manifest.Document{}
	for _, c := range conversions {
		if c.refused() {
			// Warnings about a refused import are dropped, except those about an ignored key, which may be the cause.
			result.Findings = append(result.Findings, slices.DeleteFunc(c.findings, func(f manifest.Finding) bool {
				return f.Warning && !strings.HasPrefix(f.Message, "not imported")
			})...)
			continue
		}
		result.Findings = append(result.Findings, c.findings...)
		objects, edited, steps = append(objects, c.objects...), append(edited, c.edited...), append(steps, c.steps...)
		for _, doc := range c.removed {
			replaced[in.refOf(doc)] = nil
		}
		for _, doc := range c.edited {
			replaced[in.refOf(doc)] = doc
		}
	}
	result.Findings = lo.Uniq(append(result.Findings, checkOverlaps(in, objects)...))

	assignNames(in, objects)
	added := make([]*manifest.Document, len(objects))
	parallel.For(len(objects), func(i int) { added[i] = objects[i].document() })

	for _, doc := range in.docs {
		if replacement, ok := replaced[in.refOf(doc)]; !ok {
			result.Documents = append(result.Documents, doc)
		} else if replacement != nil {
			result.Documents = append(result.Documents, replacement)
			replaced[in.refOf(doc)] = nil
		}
	}
	result.Documents = append(result.Documents, added...)
	result.Output = slices.Concat(added, edited)
	result.Steps = orderSteps(steps, result.Output)
	return result
}

// checkOverlaps warns of workloads that several tools schedule.
func checkOverlaps(in *input, objects []*newObject) []manifest.Finding {
	c := conversion{input: in}
	first := map[key]*newObject{}
	for _, o := range objects {
		if o.schedule == nil || o.workload.Name == "" {
			continue
		}
		workload := in.key(o.workload.Kind, o.namespace, o.workload.Name)
		other := first[workload]
		switch {
		case other == nil:
			first[workload] = o
		case len(o.schedule.Rules) == 1 && o.schedule.Rules[0].Priority == exemptPriority:
			// A workload that is exempt from one tool follows the other. The exemption would hide that tool's default, so it repeats it.
			if other.schedule.Default != nil {
				o.schedule.Rules[0].Set = *other.schedule.Default
				o.spec = mustJSON(o.schedule)
			}
		case other.importedFrom[0].GVK != o.importedFrom[0].GVK:
			c.warn(fieldRef{doc: o.importedFrom[0]}, "%s schedules %s/%s too; Tidetable gives one answer for both, so check it with `tidetable plan`",
				other.importedFrom[0], workload.kind, workload.name)
		}
	}
	c.warnOfHiddenSelectors(objects)
	return c.findings
}

// warnOfHiddenSelectors warns where one tool's exemption also outranks another tool's selector.
func (c *conversion) warnOfHiddenSelectors(objects []*newObject) {
	fromKubeGreen := func(o *newObject) bool { return o.importedFrom[0].GVK.GroupKind() == sleepInfoKind.GroupKind() }
	type toolsKind struct {
		key
		kubeGreen bool
	}
	selectors := map[toolsKind]*newObject{}
	objects = lo.Filter(objects, func(o *newObject, _ int) bool { return o.schedule != nil && len(o.schedule.Rules) > 0 })
	for _, o := range objects {
		if target := o.schedule.Target; target.Selector != nil && o.schedule.Rules[0].Priority == selectorPriority {
			for _, kind := range kindNames(catalogueKinds(target)) {
				selectors[toolsKind{c.key(kind, o.namespace, ""), fromKubeGreen(o)}] = o
			}
		}
	}
	for _, o := range objects {
		target := o.schedule.Target
		if other := selectors[toolsKind{c.key(target.Kind, o.namespace, ""), !fromKubeGreen(o)}]; other != nil && o.schedule.Rules[0].Priority == exemptPriority {
			c.warn(fieldRef{doc: o.importedFrom[0]}, "the rule exempt keeps %s/%s awake under %s too; if that should put it to sleep, add its times as a rule",
				target.Kind, target.Name, other.importedFrom[0])
		}
	}
}

// assignNames gives each object a name that no other of its kind has.
func assignNames(in *input, objects []*newObject) {
	taken := maps.Clone(in.existing().names)
	for _, o := range objects {
		if len(o.name) > validation.DNS1123SubdomainMaxLength {
			o.name = shortName(o.name)
		}
		base := shortName(o.name)
		for n := 2; taken[in.key(o.kind, o.namespace, o.name)]; n++ {
			o.name = fmt.Sprintf("%s-%d", base, n)
		}
		taken[in.key(o.kind, o.namespace, o.name)] = true
	}
}

// shortName leaves room for a suffix.
func shortName(name string) string {
	return strings.TrimRight(name[:min(len(name), validation.DNS1123SubdomainMaxLength-10)], ".-")
}

func (o *newObject) document() *manifest.Document {
	origins := lo.Map(o.importedFrom, func(doc *manifest.Document, _ int) string { return doc.String() })
	return o.importedFrom[0].Derive(mustJSON(kubeObject[json.RawMessage]{
		APIVersion: v1alpha1.GroupVersion.String(),
		Kind:       o.kind,
		Metadata:   metav1.ObjectMeta{Name: o.name, Namespace: o.namespace, Annotations: map[string]string{importedFromAnnotation: strings.Join(origins, ",")}},
		Spec:       o.spec,
	}))
}
