package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// phase orders the steps of all tools before and after the output is applied.
type phase int

const (
	prepare phase = iota
	stopOld
	wakeOld
	apply
	removeOld
	finish
)

type step struct {
	phase phase
	text  string
}

func (c *conversion) addStep(when phase, format string, args ...any) {
	c.steps = append(c.steps, step{when, problem.Printable(fmt.Sprintf(format, args...))})
}

// remove drops an object of the old tool, and says how.
func (c *conversion) remove(doc *manifest.Document, when phase) {
	c.removed = append(c.removed, doc)
	if hasController(doc) {
		c.warn(fieldRef{doc, ownersPath}, "a controller owns it and will bring it back; turn it off in its owner at the switch")
	}
	c.addStep(when, "Delete from Git and from the cluster: %s", c.kubectl("delete", doc, "--ignore-not-found"))
}

// kubectl returns a command for one object. A name cannot pass for a flag, since it follows the kind.
func (c *conversion) kubectl(verb string, doc *manifest.Document, args ...string) string {
	words := []string{"kubectl", verb, strings.ToLower(doc.GVK.GroupKind().String()) + "/" + doc.Name}
	if namespace := c.keyOf(doc).namespace; namespace != "" && cmp.Or(doc.Namespace, c.Namespace) != "" {
		words = append(words, "--namespace="+namespace)
	}
	words = append(words, args...)
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

var shellSafe = regexp.MustCompile(`^[-A-Za-z0-9_./=]+$`)

func orderSteps(steps []step, output []*manifest.Document) []string {
	if len(output) > 0 {
		steps = append(steps, step{apply, "Apply the output, and commit it where Git owns these objects."})
	}
	for _, kind := range []string{v1alpha1.KindSchedule, v1alpha1.KindClusterSchedule} {
		if slices.ContainsFunc(output, func(doc *manifest.Document) bool { return doc.GVK.Kind == kind }) {
			steps = append(steps, step{apply, "Wait until the originals are recorded: kubectl wait --for=condition=Ready " +
				strings.ToLower(kind) + "s.tidetable.dev --all --all-namespaces"})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.phase, b.phase) })
	return lo.Map(lo.Uniq(steps), func(s step, _ int) string { return s.text })
}
