package manifest

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/parallel"
)

const (
	// MaxFileSize is the most that is read from one file, or from standard input.
	MaxFileSize = 128 << 20
	// Stdin is the File of documents that came from standard input.
	Stdin = "<stdin>"
)

var extensions = []string{".yaml", ".yml", ".json"}

// file is one input, and what came of reading it.
type file struct {
	name     string
	inFolder bool // found by a walk, so maybe not meant as a manifest

	chunks    []*chunk
	oversized bool
	err       error
}

// Load reads files, folders (recursively, without hidden entries) and "-" for stdin, and returns their objects in order.
// Bad YAML is a Finding, and the other documents are still read. A file that cannot be read is an error.
func Load(paths []string, stdin io.Reader) ([]*Document, []Finding, error) {
	files, err := listFiles(paths)
	if err != nil {
		return nil, nil, err
	}
	parallel.For(len(files), func(i int) { files[i].err = files[i].read(stdin) })

	var chunks []*chunk
	for _, f := range files {
		if f.err != nil {
			return nil, nil, f.err
		}
		chunks = append(chunks, f.chunks...)
	}
	parallel.For(len(chunks), func(i int) { chunks[i].load() })

	var docs []*Document
	var findings []Finding
	for _, f := range files {
		before := len(docs) + len(findings)
		for _, c := range f.chunks {
			docs = append(docs, c.docs...)
			findings = append(findings, c.findings...)
		}
		whole := &Document{File: f.name}
		switch {
		case f.oversized:
			message := fmt.Sprintf("larger than %d MiB; split it into several files", MaxFileSize>>20)
			findings = append(findings, Finding{whole, problem.Problem{Message: message}})
		case !f.inFolder && before == len(docs)+len(findings):
			message := "holds no object; a manifest has apiVersion and kind"
			findings = append(findings, Finding{whole, problem.Problem{Message: message, Warning: true}})
		}
	}
	return docs, findings, nil
}

// listFiles expands folders, and names each file once.
func listFiles(paths []string) ([]*file, error) {
	var files []*file
	for _, path := range paths {
		if path == "-" {
			files = append(files, &file{name: Stdin})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, &file{name: path})
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", path, err)
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
				files = append(files, &file{name: filepath.Join(path, name), inFolder: true})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return lo.UniqBy(files, func(f *file) string { return filepath.Clean(f.name) }), nil
}

func (f *file) read(input io.Reader) error {
	if f.name != Stdin {
		opened, err := os.Open(f.name)
		if err != nil {
			return err
		}
		defer opened.Close()
		if info, err := opened.Stat(); err == nil && info.Size() > MaxFileSize {
			f.oversized = true
			return nil
		}
		input = opened
	}
	raw, err := io.ReadAll(io.LimitReader(input, MaxFileSize+1))
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if len(raw) > MaxFileSize {
		f.oversized = true
		return nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	// A folder may have YAML and JSON that is no manifest. It is not parsed, so it need not be valid.
	if !f.inFolder || bytes.Contains(text, []byte("apiVersion")) || bytes.Contains(text, []byte("kind")) {
		f.chunks = split(f.name, text)
	}
	return nil
}
