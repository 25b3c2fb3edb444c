// Package importer turns other tools' schedules into Tidetable's.
//
// Each tool has a file, which turns the input into conversions. They run in parallel and are independent.
// merge then combines them, and gives each new object a unique name.
package importer

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/cli/manifest"
)

// importedFromAnnotation names, on an imported object, the objects that it was made from. They are not imported again.
const importedFromAnnotation = "tidetable.dev/imported-from"

// Result is all that is needed to switch to Tidetable.
type Result struct {
	// Documents is the whole input as it would be after the switch.
	Documents []*manifest.Document
	// Output is what to apply: Tidetable's objects, then the other tools' that stay in an edited form.
	Output []*manifest.Document
	// Findings say what was refused, and where the meaning changes. What is refused stays as it was.
	Findings []manifest.Finding
	// Steps say what to do, in order, so that no original is lost.
	Steps []string
}

// Convert imports whatever docs hold. It is silent about documents that hold nothing to import.
func Convert(docs []*manifest.Document, o Options) Result {
	in := newInput(docs, o)
	return merge(in, slices.Concat(
		misspeltKinds(in),
		fromKEDA(in),
		fromKarmada(in),
		fromAlibaba(in),
		fromKarpenter(in),
		fromMercari(in),
		fromKubeGreen(in),
		fromDownscaler(in),
		embeddedSchedules(in),
	))
}

// Kinds lists what to read from a live cluster. Few clusters have them all.
func Kinds() []schema.GroupVersionKind {
	kinds := []schema.GroupVersionKind{
		namespaceKind, cronFederatedHPAKind, cronHPAKind, nodePoolKind, sleepInfoKind,
		mercariAutoscalerKind, mercariScheduleKind, mercariManualKind,
	}
	for _, kind := range downscalerKinds {
		kinds = append(kinds, kind.GroupVersionKind)
	}
	return slices.Concat(kinds, embeddingKinds, tidetableKinds)
}

// misspeltKinds refuses, as the API server would, what would otherwise pass for an unrelated object.
func misspeltKinds(in *input) []*conversion {
	var conversions []*conversion
	kinds := lo.Without(Kinds(), slices.Concat(embeddingKinds, tidetableKinds)...)
	for _, doc := range in.docs {
		for _, kind := range kinds {
			if doc.GVK.Group == kind.Group && doc.GVK.Kind != kind.Kind && strings.EqualFold(doc.GVK.Kind, kind.Kind) {
				c := &conversion{input: in}
				c.refuse(fieldRef{doc, field.NewPath("kind")}, "unknown kind; did you mean %s?", kind.Kind)
				conversions = append(conversions, c)
			}
		}
	}
	return conversions
}
