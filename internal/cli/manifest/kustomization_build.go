package manifest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/samber/lo"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// build adds the objects of a kustomization that check has found valid.
func (l *loader) build(k *kustomization) {
	docs, err := l.runKustomize(k)
	if err != nil {
		message := fmt.Sprintf("cannot be built: %s; mend it, or %s with the flags that it needs", oneLine(err), pipeKustomize)
		l.findings = append(l.findings, Finding{k.source, problem.Problem{Message: message}})
	}
	l.docs = append(l.docs, docs...)
}

func (l *loader) runKustomize(k *kustomization) (docs []*Document, err error) {
	defer recoverAsError(&err)
	// Kustomize keeps a schema of one build for the next. Parsing its own again is slow, so that is only done if need be.
	defer func() {
		if openapi.GetSchemaVersion() != defaultSchemaVersion {
			openapi.ResetOpenAPI()
		}
	}()
	spec := k.spec
	spec.BuildMetadata = append(slices.Clip(spec.BuildMetadata), types.OriginAnnotations)
	spec.SortOptions = nil // the order changes no answer, and kustomize would log a warning about a flag
	text, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(checkedFiles{filesys.MakeFsOnDisk(), l.used, k.file.path, text}, k.folder.path)
	if err != nil {
		return nil, err
	}
	return lo.MapErr(built.Resources(), func(r *resource.Resource, _ int) (*Document, error) { return l.builtDocument(k, r) })
}

var defaultSchemaVersion = openapi.GetSchemaVersion()

// checkedFiles gives kustomize only the files that check has seen, and the kustomization with origins switched on.
type checkedFiles struct {
	filesys.FileSystem
	used     map[string]bool
	rootPath string
	rootText []byte
}

func (c checkedFiles) ReadFile(path string) ([]byte, error) {
	switch {
	case path == c.rootPath:
		return c.rootText, nil
	case c.used[path]:
		return c.FileSystem.ReadFile(path)
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
}

// builtDocument points to where the object is written, as far as that can be known.
func (l *loader) builtDocument(k *kustomization, r *resource.Resource) (*Document, error) {
	origin, _ := r.GetOrigin() // a patch may have replaced the annotation
	if !slices.Contains(k.spec.BuildMetadata, types.OriginAnnotations) {
		if err := r.SetOrigin(nil); err != nil {
			return nil, err
		}
	}
	data, err := r.MarshalJSON()
	if err != nil {
		return nil, err
	}
	doc := FromJSON(k.file.name, data)
	doc.derived = true
	if f := l.files[k.folder.join(lo.FromPtr(origin).Path).resolved().path]; f != nil {
		doc.File, doc.kustomization = f.name, k.file.name
		if source := f.sourceOf(doc); source != nil {
			doc.Line, doc.location = source.Line, source.location
		}
	}
	return doc, nil
}

// sourceOf returns the document that an object was built from, which may have got a prefix or a suffix. It is nil if in doubt.
func (f *file) sourceOf(built *Document) *Document {
	alike := lo.Filter(f.docs, func(doc *Document, _ int) bool { return doc.GVK == built.GVK })
	if len(alike) > 1 {
		alike = lo.Filter(alike, func(doc *Document, _ int) bool { return strings.Contains(built.Name, doc.Name) })
		longest := lo.MaxBy(alike, func(a, b *Document) bool { return len(a.Name) > len(b.Name) })
		alike = lo.Filter(alike, func(doc *Document, _ int) bool { return len(doc.Name) == len(longest.Name) })
	}
	if len(alike) > 1 {
		alike = lo.Filter(alike, func(doc *Document, _ int) bool { return doc.Namespace == built.Namespace })
	}
	return lo.Ternary(len(alike) == 1, lo.FirstOrEmpty(alike), nil)
}

// recoverAsError is deferred around kustomize, which panics on some bad input.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
