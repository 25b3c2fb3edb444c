// Command image packs a Linux binary into a tarball that `docker load` and `crane push` read.
//
// ko cannot replace it: ko 0.18 reads its base image only from a registry or a Docker daemon, neither of which
// `make dist` needs, and it moves the entry point to /ko-app.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"flag"
	"io"
	"log"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// epoch dates the image and its files, so that the same source gives the same bytes.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type options struct {
	binary, license, arch, tag, output string
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "", "the path of the tidetable binary")
	flag.StringVar(&o.license, "license", "", "the path of the LICENSE file")
	flag.StringVar(&o.arch, "arch", "", "the binary's architecture, such as amd64")
	flag.StringVar(&o.tag, "tag", "", "the image's name, such as localhost/tidetable:v0.1.0")
	flag.StringVar(&o.output, "output", "", "the path of the tarball")
	flag.Parse()
	if err := writeImage(o); err != nil {
		log.Fatal(err)
	}
}

func writeImage(o options) error {
	tag, err := name.NewTag(o.tag)
	if err != nil {
		return err
	}
	layer, err := newLayer(o)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: o.arch, Created: v1.Time{Time: epoch}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/tidetable"},
			User:       "65532:65532", // numeric, so that the kubelet can check runAsNonRoot
			Labels: map[string]string{
				"org.opencontainers.image.title":    "Tidetable",
				"org.opencontainers.image.version":  tag.TagStr(),
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	})
	if err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return err
	}
	return tarball.WriteToFile(o.output, tag, image)
}

// newLayer returns the image's whole file system.
func newLayer(o options) (v1.Layer, error) {
	binary, err := os.ReadFile(o.binary)
	if err != nil {
		return nil, err
	}
	license, err := os.ReadFile(o.license)
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	for _, file := range []struct {
		name    string
		mode    int64
		content []byte
	}{
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificateRoots()},
		{"LICENSE", 0o644, license},
		{"tidetable", 0o755, binary},
	} {
		if err := archive.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(file.content)), ModTime: epoch}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(file.content); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(layer.Bytes())), nil
	}, tarball.WithCompressedCaching)
}

// certificateRoots are Mozilla's, for the calls to Google. A PEM file cannot carry a root's constraint,
// so a constrained root is left out.
func certificateRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
