package manifest

import (
	"cmp"
	"fmt"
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
		return l.walk(at)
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
// themselves, unless the folder is one: it then gives just what kubectl kustomize does.
func (l *loader) walk(root place) error {
	owners := map[string]*kustomization{}
	return fs.WalkDir(os.DirFS(root.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root.name, err)
		}
		at, base, parent := root.join(name), entry.Name(), filepath.Dir(name)
		hidden := name != "." && strings.HasPrefix(base, ".")
		switch {
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() && isTemplates(at.path):
			l.charts = append(l.charts, chart{name: filepath.Dir(at.name), named: parent == "."})
			return fs.SkipDir
		case entry.IsDir():
			owners[filepath.Clean(name)] = cmp.Or(l.kustomizationIn(at), owners[parent])
		case !hidden && mayBeManifest(base):
			if entry.Type()&fs.ModeSymlink != 0 {
				at = at.resolved()
			}
			f := &file{place: at, owner: owners[parent]}
			if f.owner.isAt(at) {
				f.kustomization, f.owner, f.named = f.owner, owners["."], parent == "."
			}
			l.listFile(f)
		}
		return nil
	})
}

func mayBeManifest(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) || slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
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
