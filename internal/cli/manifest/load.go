package manifest

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// Load reads files, folders (recursively, without hidden entries) and "-" for stdin, and returns their objects in order.
// A kustomization is built, and a Helm chart's templates are left out.
// Bad YAML is a Finding, and the other documents are still read. A file that cannot be read is an error.
func Load(paths []string, stdin io.Reader) ([]*Document, []Finding, error) {
	l := &loader{files: map[string]*file{}, kustomizations: map[string]*kustomization{}, used: map[string]bool{}}
	for _, path := range paths {
		if err := l.list(path); err != nil {
			return nil, nil, err
		}
	}
	if err := readFiles(l.listed, stdin); err != nil {
		return nil, nil, err
	}
	for _, f := range l.listed {
		if k := f.kustomization; k != nil && f.owner == nil && (f.named || !k.isComponent()) {
			l.check(k)
		}
	}
	for _, f := range l.listed {
		l.add(f)
	}
	l.reportUnlisted()
	l.reportCharts()
	return l.docs, l.findings, nil
}

// loader is the state of one Load. Its maps are by real path.
type loader struct {
	listed         []*file
	files          map[string]*file
	kustomizations map[string]*kustomization // by folder; nil if it has none
	// used are the files that some kustomization reads, those of its bases and components included.
	used   map[string]bool
	charts []chart

	docs     []*Document
	findings []Finding
}

// add takes a file's objects, unless they are a kustomization's to give.
func (l *loader) add(f *file) {
	switch k := f.kustomization; {
	case l.used[f.path]:
	case k != nil && k.state == valid:
		l.build(k)
	case k != nil && k.state == unchecked:
		l.warn(f.name, "is not built, since no kustomization that is built lists it; to build it, name it with -f")
	case k != nil:
	case f.owner != nil:
		if len(f.docs) > 0 {
			f.owner.unlisted = append(f.owner.unlisted, f.name)
		}
	case f.named && len(f.docs)+len(f.findings) == 0:
		l.warn(f.name, "holds no object; a manifest has apiVersion and kind")
	default:
		l.docs, l.findings = append(l.docs, f.docs...), append(l.findings, f.findings...)
		if i := slices.IndexFunc(f.docs, func(doc *Document) bool { return doc.GVK.Group == kustomizeGroup }); i >= 0 {
			l.warn(f.name, "its %s is not built, since only a file named kustomization.yaml is; %s", f.docs[i].GVK.Kind, pipeKustomize)
		}
	}
}

// reportUnlisted names the manifests in a kustomization's folder that it leaves out, since one may have been forgotten.
func (l *loader) reportUnlisted() {
	const shown = 3
	for _, f := range l.listed {
		if k := f.kustomization; k != nil && k.state == valid && len(k.unlisted) > 0 {
			names := strings.Join(lo.Slice(k.unlisted, 0, shown), ", ")
			if len(k.unlisted) > shown {
				names += fmt.Sprintf(" and %d more", len(k.unlisted)-shown)
			}
			l.warn(f.name, "does not list %s; to read such a file, add it under resources, or name it with -f", names)
		}
	}
}

func (l *loader) warn(file, format string, args ...any) {
	l.findings = append(l.findings, Finding{&Document{File: file}, problem.Problem{Message: fmt.Sprintf(format, args...), Warning: true}})
}
