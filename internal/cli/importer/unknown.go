package importer

import (
	"maps"
	"slices"
	"strings"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// decode reads another tool's object, and warns of each key and each of the tool's annotations that the importer does not know.
// So a field belongs in Spec only if it is carried over, is warned of, or has no effect on capacity.
func decode[Spec any](c *conversion, doc *manifest.Document, knownAnnotations ...string) (*kubeObject[Spec], bool) {
	var object kubeObject[Spec]
	problems := doc.DecodeLenient(&object)
	c.reportDecoding(doc, problems)
	labels := strings.Split(doc.GVK.Group, ".")
	c.warnOfUnknownAnnotations(doc, object.Metadata.Annotations, strings.Join(labels[max(len(labels)-2, 0):], "."), knownAnnotations)
	return &object, !problems.Refused()
}

// reportDecoding adds the problems of DecodeLenient, whose warnings are about keys that it dropped.
func (c *conversion) reportDecoding(doc *manifest.Document, problems problem.List) {
	for _, f := range doc.Findings(problems) {
		if f.Warning {
			f.Message = "not imported: " + f.Message
		}
		c.findings = append(c.findings, f)
	}
}

// warnOfUnknownAnnotations is for those whose prefix is a tool's domain, or lies beneath it.
func (c *conversion) warnOfUnknownAnnotations(doc *manifest.Document, annotations map[string]string, domain string, known []string) {
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		prefix, rest, ok := strings.Cut(name, "/")
		if !ok || !strings.HasSuffix("."+prefix, "."+domain) || slices.Contains(known, name) {
			continue
		}
		var siblings []string
		for _, other := range known {
			if sibling, ok := strings.CutPrefix(other, prefix+"/"); ok {
				siblings = append(siblings, sibling)
			}
		}
		if meant := problem.Closest(rest, siblings); meant != "" {
			c.warn(annotationOf(doc, name), "not imported: unknown annotation; did you mean %s/%s?", prefix, meant)
		} else {
			c.warn(annotationOf(doc, name), "not imported: unknown annotation; check that nothing depends on it")
		}
	}
}
