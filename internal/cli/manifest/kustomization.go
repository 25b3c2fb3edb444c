package manifest

import (
	"errors"
	"os"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"tidetable.dev/tidetable/internal/engine/problem"
)

const kustomizeGroup = "kustomize.config.k8s.io"

// kustomization is a folder's kustomization.yaml.
type kustomization struct {
	folder, file place
	spec         types.Kustomization
	// source finds the lines of its fields.
	source *Document

	state    checkState
	problems problem.List
	unlisted []string // the manifests beneath its folder that nothing uses
}

type checkState int

const (
	unchecked checkState = iota
	checking
	valid
	invalid // itself, or in something that it uses
)

func (k *kustomization) isComponent() bool { return k.spec.Kind == types.ComponentKind }

// isAt reports whether there is a kustomization, and this is its file.
func (k *kustomization) isAt(file place) bool { return k != nil && k.file.path == file.path }

// kustomizationIn returns a folder's kustomization, or nil.
func (l *loader) kustomizationIn(folder place) *kustomization {
	if k, known := l.kustomizations[folder.path]; known {
		return k
	}
	var first *kustomization
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		switch k := readKustomization(folder, name); {
		case first == nil:
			first = k
		case k != nil:
			first.problems.Refuse(nil, "%s is a kustomization too; keep one in a folder", k.file.name)
		}
	}
	l.kustomizations[folder.path] = first
	return first
}

// readKustomization returns nil if there is no such file, or if it holds a manifest, such as Flux's Kustomization.
func readKustomization(folder place, name string) *kustomization {
	at := folder.join(name)
	if info, err := os.Stat(at.path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f := &file{place: at.resolved(), named: true}
	text, err := f.read(nil)
	err = errors.Join(err, readFiles([]*file{f}, nil))
	if len(f.docs) > 0 && f.docs[0].GVK.Group != kustomizeGroup && f.docs[0].Name != "" {
		return nil
	}
	k := &kustomization{folder: folder, file: f.place, source: &Document{File: f.name, location: location{chunk: &chunk{line: 1, text: text}}}}
	if err == nil {
		err = k.spec.Unmarshal(text)
	}
	if err != nil {
		k.problems.Refuse(nil, "%s", oneLine(err))
	}
	return k
}
