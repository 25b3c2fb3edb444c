// Package preview works out what the operator would do, from files or from a cluster, and writes nothing.
package preview

import (
	"cmp"
	"io"
	"slices"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Options say how objects are read.
type Options struct {
	Now time.Time
	// Namespace is that of manifests which name none. In a cluster it is the one to read, and "" is all.
	Namespace         string
	OperatorNamespace string
}

// Preview is a set of objects, checked and planned.
type Preview struct {
	// Targets are those that something is aimed at, by namespace, kind and name.
	Targets []*Target
	// Findings are all that is wrong with the objects. The plan means nothing if any is a refusal.
	Findings []manifest.Finding
	// Checked counts the objects of Tidetable's kinds.
	Checked int

	options   Options
	live      bool
	inventory *target.Inventory
	// namespaces are those that are mentioned; "" is the cluster scope.
	namespaces map[string]bool
	calendars  map[string]*calendar.Calendar
	sources    map[target.ClaimKey]*source
	records    map[target.Ref]*v1alpha1.ScheduledTarget
	// shadowed are warnings about objects that are given twice, which matter only if they are scheduled.
	shadowed map[target.Ref]manifest.Finding
	// unscheduled are the targets that nothing is aimed at.
	unscheduled []*Target
}

func newPreview(o Options, live bool) *Preview {
	return &Preview{
		options: o, live: live, inventory: target.NewInventory(o.OperatorNamespace),
		namespaces: map[string]bool{"": true},
		calendars:  map[string]*calendar.Calendar{},
		sources:    map[target.ClaimKey]*source{},
		records:    map[target.Ref]*v1alpha1.ScheduledTarget{},
		shadowed:   map[target.Ref]manifest.Finding{},
	}
}

// Files previews files, folders and "-". Other tools' manifests are read as import would convert them.
func Files(paths []string, stdin io.Reader, o Options, foreign importer.Options) (*Preview, importer.Result, error) {
	docs, findings, err := manifest.Load(paths, stdin)
	if err != nil {
		return nil, importer.Result{}, err
	}
	p, converted := Documents(docs, o, foreign)
	p.Findings = append(findings, p.Findings...)
	return p, converted, nil
}

// Documents is Files for what has been loaded.
func Documents(docs []*manifest.Document, o Options, foreign importer.Options) (*Preview, importer.Result) {
	foreign.Namespace = o.Namespace
	converted := importer.Convert(docs, foreign)
	p := newPreview(o, false)
	p.Findings = slices.Clone(converted.Findings)
	p.readOwn(converted.Documents, kindsAmong(converted.Documents))
	p.readTargets(converted.Documents)
	p.readNamespaces(converted.Documents)
	p.foresee()
	return p, converted
}

// Refused reports whether any finding is more than a warning.
func Refused(findings []manifest.Finding) bool {
	return slices.ContainsFunc(findings, func(f manifest.Finding) bool { return !f.Warning })
}

// report adds problems. A cluster's are only warnings: the plan shows what the operator makes of an invalid object.
func (p *Preview) report(doc *manifest.Document, problems problem.List) {
	for _, finding := range doc.Findings(problems) {
		finding.Warning = finding.Warning || p.live
		p.Findings = append(p.Findings, finding)
	}
}

// foresee plans every target, once the inventory is complete.
func (p *Preview) foresee() {
	var keys []target.Ref
	for namespace := range p.namespaces {
		keys = append(keys, p.inventory.KeysIn(namespace)...)
	}
	for _, s := range p.sources {
		if _, named := s.Named(); named {
			keys = append(keys, p.inventory.Reach(s.Claim)...)
		}
	}
	slices.SortFunc(keys, compareRefs)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key target.Ref) bool { return !p.shows(p.inventory.Home(key)) })

	targets := make([]*Target, len(keys))
	advice := make([][]manifest.Finding, len(keys))
	manifest.Parallel(len(keys), func(i int) {
		foreseen := ledger.Foresee(p.inventory, keys[i], p.records[keys[i]], p.options.Now)
		targets[i], advice[i] = p.newTarget(foreseen), p.advise(foreseen)
	})
	p.reportAdvice(slices.Concat(advice...))
	for _, t := range targets {
		if t.scheduled() {
			p.Targets = append(p.Targets, t)
		} else {
			p.unscheduled = append(p.unscheduled, t)
		}
	}
	slices.SortFunc(p.Targets, func(a, b *Target) int { return compareRefs(a.Ref, b.Ref) })
}

func (p *Preview) shows(namespace string) bool {
	return !p.live || p.options.Namespace == "" || p.options.Namespace == namespace
}

func compareRefs(a, b target.Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
}
