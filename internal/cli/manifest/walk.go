package manifest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

var extensions = []string{".yaml", ".yml", ".json"}

// resolved follows symbolic links. What cannot be followed, such as a shell's pipe, stays as it is.
func (p place) resolved() place {
	real, _ := filepath.EvalSymlinks(p.path)
	return place{p.name, cmp.Or(real, p.path)}
}

func (p place) join(name string) place {
	if filepath.IsAbs(name) {
		return place{name, name}
	}
	return place{filepath.Join(p.name, name), filepath.Join(p.path, name)}
}

// list adds what one -f names.
func (l *loader) list(name string) error {
	if name == "-" {
		l.listFile(&file{place: place{Stdin, Stdin}, named: true})
		return nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	// The working directory may be a link, which ".." does not lead back through.
	here, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	given := place{".", here}.resolved().join(name)
	at := given.resolved()
	switch at.name = name; {
	case l.listIfTemplate(at):
	case info.IsDir():
		return l.walk(at, true, nil, nil)
	default:
		f := &file{place: at, named: true}
		if k := l.kustomizationIn(given.join("..").resolved()); k.isAt(at) {
			f.kustomization = k
		}
		l.listFile(f)
	}
	return nil
}

// walk lists a folder's files. Those beneath a kustomization get it as their owner. Other kustomizations stand by
// themselves, unless the folder that -f names is one, top: it then gives just what kubectl kustomize does.
func (l *loader) walk(folder place, named bool, owner, top *kustomization) error {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, isKustomizationFile) {
		owner = cmp.Or(l.kustomizationIn(folder), owner)
	}
	if named {
		top = owner
	}
	for _, entry := range entries {
		switch at := folder.join(entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && isTemplates(at.path):
			l.charts = append(l.charts, chart{name: folder.name, named: named})
		case entry.IsDir():
			if err := l.walk(at, false, owner, top); err != nil {
				return err
			}
		case slices.Contains(extensions, strings.ToLower(filepath.Ext(at.name))) || isKustomizationFile(entry):
			if entry.Type()&fs.ModeSymlink != 0 {
				at = at.resolved()
			}
			if owner.isAt(at) {
				l.listFile(&file{place: at, named: named, kustomization: owner, owner: top})
			} else {
				l.listFile(&file{place: at, owner: owner})
			}
		}
	}
	return nil
}

func isKustomizationFile(entry fs.DirEntry) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name())
}

// listFile keeps each file once. It has an owner only if every -f that reaches it finds one.
func (l *loader) listFile(f *file) {
	first := l.files[f.path]
	if first == nil {
		first, l.files[f.path], l.listed = f, f, append(l.listed, f)
	}
	if first.named = first.named || f.named; f.named || f.owner == nil {
		first.owner = nil
	}
}
