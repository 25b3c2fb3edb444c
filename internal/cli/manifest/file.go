package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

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

var errOversized = fmt.Errorf("larger than %d MiB; split it into several files", MaxFileSize>>20)

// place is a file or a folder.
type place struct {
	name string // as it is shown
	path string // absolute, and without symbolic links
}

// file is one input, and what came of reading it.
type file struct {
	place
	named         bool           // not just found by a walk, so it is meant as a manifest
	kustomization *kustomization // the one that it is, or nil
	owner         *kustomization // the one beneath whose folder a walk found it, or nil

	docs     []*Document
	findings []Finding
	reported bool // its findings, by the first kustomization that lists it
}

// readFiles fills in the documents and the findings of each file.
func readFiles(files []*file, stdin io.Reader) error {
	chunks, errs := make([][]*chunk, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) { chunks[i], errs[i] = files[i].split(stdin) })
	var all []*chunk
	for i, f := range files {
		if errors.Is(errs[i], errOversized) {
			f.findings = []Finding{{&Document{File: f.name}, problem.Problem{Message: errOversized.Error()}}}
		} else if errs[i] != nil {
			return errs[i]
		}
		all = append(all, chunks[i]...)
	}
	parallel.For(len(all), func(i int) { all[i].load() })
	for i, f := range files {
		for _, c := range chunks[i] {
			f.docs, f.findings = append(f.docs, c.docs...), append(f.findings, c.findings...)
		}
	}
	return nil
}

func (f *file) split(stdin io.Reader) ([]*chunk, error) {
	raw, err := f.read(stdin)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	// A folder may have YAML and JSON that is no manifest. It is not parsed, so it need not be valid.
	if f.named || bytes.Contains(text, []byte("apiVersion")) || bytes.Contains(text, []byte("kind")) {
		return split(f.name, text), nil
	}
	return nil, nil
}

func (p place) read(input io.Reader) ([]byte, error) {
	if p.name != Stdin {
		opened, err := os.Open(p.path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		if info, err := opened.Stat(); err == nil && info.Size() > MaxFileSize {
			return nil, errOversized
		}
		input = opened
	}
	raw, err := io.ReadAll(io.LimitReader(input, MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	if len(raw) > MaxFileSize {
		return nil, errOversized
	}
	return raw, nil
}
