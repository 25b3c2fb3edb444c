package calendar

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

// filter chooses holidays and events by parts of their names.
type filter struct{ include, exclude []namePart }

// namePart is one item of include or exclude.
type namePart struct {
	text    string
	path    *field.Path
	matched bool
}

var apostrophes = strings.NewReplacer("’", "'")

// normalize lets names match whatever their case, spaces and apostrophes.
func normalize(name string) string {
	return apostrophes.Replace(strings.ToLower(strings.Join(strings.Fields(name), " ")))
}

func readNameParts(texts []string, path *field.Path, problems *problem.List) []namePart {
	if !window.CheckListLimits(texts, maxFilters, maxNameLength, path, problems) {
		return nil
	}
	parts := make([]namePart, len(texts))
	for i, text := range texts {
		parts[i] = namePart{text: normalize(text), path: path.Index(i)}
		if parts[i].text == "" {
			problems.Refuse(path.Index(i), `is empty, which every name contains; write part of a name, such as "Christmas"`)
		}
	}
	return parts
}

// keeps takes all the names of one holiday or event.
func (f filter) keeps(names ...string) bool {
	included, excluded := match(f.include, names), match(f.exclude, names)
	return (included || len(f.include) == 0) && !excluded
}

// match marks the parts that are in any of the names, and reports whether there is one.
func match(parts []namePart, names []string) (found bool) {
	if len(parts) == 0 {
		return false
	}
	for _, name := range names {
		name = normalize(name)
		for i := range parts {
			if strings.Contains(name, parts[i].text) {
				parts[i].matched, found = true, true
			}
		}
	}
	return found
}

// unmatched warns of each part that was in no name. The code is one to look the names up by.
func (f filter) unmatched(code string) (problems problem.List) {
	for _, part := range slices.Concat(f.include, f.exclude) {
		if !part.matched {
			problems.Warn(part.path, "no holiday or event has %q in its name; `tidetable calendar names --holidays %s --next 30` lists them", part.text, code)
		}
	}
	return problems
}
