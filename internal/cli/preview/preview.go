// Package preview works out what the operator would do, from files or from a cluster, and writes nothing.
package preview

import (
	"io"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

// Options say how objects are read.
type Options struct {
	Now time.Time
	// Namespace is for manifests that name none. In a cluster it is the one to read, and "" is all.
	Namespace         string
	OperatorNamespace string
	// Wanted, which may be nil, returns the names of a kind that are read from files even if no source selects them.
	Wanted func(*object.Kind) []string
}

// Preview is a set of objects, checked and planned.
type Preview struct {
	// Targets are those that a source selects, by namespace, kind and name.
	Targets []*timeline.Target
	// Findings are all that is wrong with the objects. The plan means nothing if any is a refusal.
	Findings []manifest.Finding
	// Checked counts the objects of Tidetable's kinds.
	Checked int

	options   Options
	live      bool
	inventory *target.Inventory
	// namespaces are those that are mentioned; "" is the cluster scope.
	namespaces map[string]bool
	sources    map[source.Key]sourceDocument
	records    map[object.Ref]*v1alpha1.ScheduledTarget
	// ended are the Overrides that are done, as they were while they held.
	ended []sourceDocument
	// notPermitted are the kinds that, by the sources' statuses, the operator may not write.
	notPermitted sets.Set[schema.GroupKind]
	// unscheduled are the targets that no source selects.
	unscheduled []*timeline.Target
}

func newPreview(o Options, live bool) *Preview {
	return &Preview{
		options: o, live: live, inventory: target.NewInventory(kinds.Builtin, o.OperatorNamespace),
		namespaces:   map[string]bool{"": true},
		sources:      map[source.Key]sourceDocument{},
		records:      map[object.Ref]*v1alpha1.ScheduledTarget{},
		notPermitted: sets.New[schema.GroupKind](),
	}
}

// Files previews files, folders and "-". Other tools' manifests are read as import would convert them.
func Files(paths []string, stdin io.Reader, o Options, importOptions importer.Options) (*Preview, importer.Result, error) {
	docs, findings, err := manifest.Load(paths, stdin)
	if err != nil {
		return nil, importer.Result{}, err
	}
	importOptions.Namespace = o.Namespace
	p := newPreview(o, false)
	docs = p.withoutImported(docs, importOptions)
	distinct, _ := manifest.Distinct(docs, p.refOf)
	converted := importer.Convert(distinct, importOptions)
	p.Findings = append(findings, converted.Findings...)
	p.readTidetableObjects(converted.Documents, kindsAmong(converted.Documents))
	p.readTargets(converted.Documents)
	p.readNamespaces(converted.Documents)
	p.planTargets()
	p.refuseDifferingCopies(docs, importOptions)
	return p, converted, nil
}

// report adds problems. In a cluster they are only warnings, since the plan shows what the operator makes of an invalid object.
func (p *Preview) report(doc *manifest.Document, problems problem.List) {
	for _, finding := range doc.Findings(problems) {
		finding.Warning = finding.Warning || p.live
		p.Findings = append(p.Findings, finding)
	}
}

// planTargets plans every target, once the inventory is complete.
func (p *Preview) planTargets() {
	var keys []object.Ref
	for namespace := range p.namespaces {
		keys = append(keys, p.inventory.KeysIn(namespace)...)
	}
	for _, s := range p.sources {
		if _, named := s.Named(); named {
			keys = append(keys, p.inventory.SelectedBy(s.Source).Keys...)
		}
	}
	slices.SortFunc(keys, object.Ref.Compare)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key object.Ref) bool { return !p.inScope(p.inventory.RecordNamespace(key)) })

	targets := make([]*timeline.Target, len(keys))
	advice := make([][]manifest.Finding, len(keys))
	cluster := ledger.Cluster{Inventory: p.inventory, Record: func(key object.Ref) *v1alpha1.ScheduledTarget { return p.records[key] }}
	parallel.For(len(keys), func(i int) {
		planned := cluster.Preview(keys[i], p.options.Now)
		targets[i], advice[i] = timeline.NewTarget(p.inventory, planned), p.advise(planned)
	})
	p.reportAdvice(slices.Concat(advice...))
	p.Targets, p.unscheduled = lo.FilterReject(targets, func(t *timeline.Target, _ int) bool { return t.Scheduled() })
	slices.SortFunc(p.Targets, func(a, b *timeline.Target) int { return a.Compare(b.Ref) })
}

// AddEndedOverrides plans again for a time in the past, with the Overrides that have ended and are still kept.
func (p *Preview) AddEndedOverrides() {
	for _, s := range p.ended {
		p.sources[s.Key] = s
		p.inventory.PutSource(s.Source)
	}
	p.planTargets()
}

func (p *Preview) inScope(namespace string) bool {
	return !p.live || p.options.Namespace == "" || p.options.Namespace == namespace
}

// All returns the scheduled targets, then the others.
func (p *Preview) All() []*timeline.Target { return slices.Concat(p.Targets, p.unscheduled) }
