package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/parallel"
)

// identity tells apart kinds of the same name, as mercari's SpannerAutoscaler and Tidetable's.
type identity struct {
	group schema.GroupKind
	key
}

// merge applies the changes that were not refused.
func merge(in *input, changes []*change) Result {
	if len(changes) == 0 {
		return Result{Documents: in.docs}
	}
	identify := func(doc *manifest.Document) identity { return identity{doc.GVK.GroupKind(), in.keyOf(doc)} }
	var result Result
	var objects []*object
	var edited []*manifest.Document
	var steps []step
	replaced := map[identity]*manifest.Document{}
	for _, c := range changes {
		if c.refused() {
			// Warnings describe an import that is not made. An unknown key, though, may be the cause.
			result.Findings = append(result.Findings, slices.DeleteFunc(c.findings, func(f manifest.Finding) bool {
				return f.Warning && !strings.HasPrefix(f.Message, "not imported")
			})...)
			continue
		}
		result.Findings = append(result.Findings, c.findings...)
		objects, edited, steps = append(objects, c.objects...), append(edited, c.edited...), append(steps, c.steps...)
		for _, doc := range c.removed {
			replaced[identify(doc)] = nil
		}
		for _, doc := range c.edited {
			replaced[identify(doc)] = doc
		}
	}
	result.Findings = distinct(append(result.Findings, reconcileTools(in, objects)...))

	nameAll(in, objects)
	added := make([]*manifest.Document, len(objects))
	parallel.For(len(objects), func(i int) { added[i] = objects[i].document() })

	for _, doc := range in.docs {
		if replacement, ok := replaced[identify(doc)]; !ok {
			result.Documents = append(result.Documents, doc)
		} else if replacement != nil {
			result.Documents = append(result.Documents, replacement)
			replaced[identify(doc)] = nil
		}
	}
	result.Documents = append(result.Documents, added...)
	result.Output = slices.Concat(added, edited)
	result.Steps = orderSteps(steps, result.Output)
	return result
}

// distinct drops repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// reconcileTools looks at workloads that several tools schedule.
func reconcileTools(in *input, objects []*object) []manifest.Finding {
	c := change{input: in}
	first := map[key]*object{}
	for _, o := range objects {
		if o.schedule == nil || o.subject.Name == "" {
			continue
		}
		subject := in.key(o.subject.Kind, o.namespace, o.subject.Name)
		other := first[subject]
		switch {
		case other == nil:
			first[subject] = o
		case len(o.schedule.Rules) == 1 && o.schedule.Rules[0].Priority == exemptPriority:
			// Being left alone by one tool means following the other, whose default would otherwise be hidden.
			if other.schedule.Default != nil {
				o.schedule.Rules[0].Set = *other.schedule.Default
				o.spec = mustJSON(o.schedule)
			}
		case other.sources[0].GVK != o.sources[0].GVK:
			c.warn(place{doc: o.sources[0]}, "%s schedules %s/%s too; Tidetable gives one answer for both, so check it with `tidetable plan`",
				other.sources[0], subject.kind, subject.name)
		}
	}
	return c.findings
}

// nameAll gives each object a name that no other of its kind has.
func nameAll(in *input, objects []*object) {
	if len(objects) == 0 {
		return
	}
	taken := maps.Clone(in.own().names)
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

func (o *object) document() *manifest.Document {
	type metadata struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace,omitempty"`
		Annotations map[string]string `json:"annotations"`
	}
	var sources []string
	for _, source := range o.sources {
		sources = append(sources, source.String())
	}
	return o.sources[0].Derive(mustJSON(struct {
		APIVersion string          `json:"apiVersion"`
		Kind       string          `json:"kind"`
		Metadata   metadata        `json:"metadata"`
		Spec       json.RawMessage `json:"spec"`
	}{
		v1alpha1.GroupVersion.String(), o.kind,
		metadata{o.name, o.namespace, map[string]string{SourceAnnotation: strings.Join(sources, ",")}},
		o.spec,
	}))
}
