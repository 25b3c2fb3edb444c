package manifest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// chart is a Helm chart whose templates were left out. Some would parse as YAML, but none says what Helm makes of it.
type chart struct {
	name string
	// named is true if -f names its folder, and templatesNamed if it names what is left out.
	named, templatesNamed bool
}

func isTemplates(folder string) bool {
	if filepath.Base(folder) != "templates" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(folder), "Chart.yaml"))
	return err == nil
}

// listIfTemplate reports whether a place is among a chart's templates, and if so adds the chart.
func (l *loader) listIfTemplate(at place) bool {
	for up := at; up.path != filepath.Dir(up.path); up = up.join("..") {
		if isTemplates(up.path) {
			l.charts = append(l.charts, chart{name: up.join("..").name, templatesNamed: true})
			return true
		}
	}
	return false
}

// reportCharts refuses a chart whose templates are what was asked for, and warns of any other.
func (l *loader) reportCharts() {
	onlyCRDs := lo.EveryBy(l.docs, func(doc *Document) bool { return doc.GVK.Kind == "CustomResourceDefinition" })
	for _, c := range lo.Uniq(l.charts) {
		message := fmt.Sprintf("is a Helm chart, whose templates are not read; pipe `helm template %s` to -f -", c.name)
		refused := c.templatesNamed || c.named && onlyCRDs
		l.findings = append(l.findings, Finding{&Document{File: c.name}, problem.Problem{Message: message, Warning: !refused}})
	}
}
