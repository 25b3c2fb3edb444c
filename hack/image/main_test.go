package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const program = "the program"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// build writes an image and returns its path.
func build(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	o := options{
		binary: filepath.Join(dir, "binary"), license: "../../LICENSE", output: filepath.Join(dir, "image.tar"),
		arch: "arm64", tag: "localhost/tidetable:v1.2.3",
	}
	must(t, os.WriteFile(o.binary, []byte(program), 0o755))
	must(t, writeImage(o))
	return o.output
}

func TestImageIsReproducible(t *testing.T) {
	first, err := os.ReadFile(build(t))
	must(t, err)
	second, err := os.ReadFile(build(t))
	must(t, err)
	if !bytes.Equal(first, second) {
		t.Error("two builds differ")
	}
}

func TestImageRunsAsNonRootAndTrustsGoogle(t *testing.T) {
	tag, err := name.NewTag("localhost/tidetable:v1.2.3")
	must(t, err)
	image, err := tarball.ImageFromPath(build(t), &tag)
	must(t, err)
	config, err := image.ConfigFile()
	must(t, err)
	if config.Platform().String() != "linux/arm64" || config.Config.User != "65532:65532" {
		t.Errorf("the image is for %s and runs as %q", config.Platform(), config.Config.User)
	}

	files := map[string][]byte{}
	for archive := tar.NewReader(mutate.Extract(image)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		files["/"+header.Name], err = io.ReadAll(archive)
		must(t, err)
	}
	if got := files[config.Config.Entrypoint[0]]; string(got) != program {
		t.Errorf("the entry point holds %q", got)
	}
	var roots []string
	for block, rest := pem.Decode(files["/etc/ssl/certs/ca-certificates.crt"]); block != nil; block, rest = pem.Decode(rest) {
		root, err := x509.ParseCertificate(block.Bytes)
		must(t, err)
		roots = append(roots, root.Subject.CommonName)
	}
	if !slices.Contains(roots, "GTS Root R1") {
		t.Errorf("Google's root is not among %q", roots)
	}
}
