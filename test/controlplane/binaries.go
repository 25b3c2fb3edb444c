package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	kubernetesVersion = "1.34"
	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
)

// Root is the repository's folder: the nearest with a go.mod, from where the program was started.
var Root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Binaries returns the folder with etcd, kube-apiserver and kubectl, fetching them if need be: KUBEBUILDER_ASSETS if it
// is set; else conda-forge's if micromamba is there, with kube-controller-manager and helm; else setup-envtest's.
func Binaries(ctx context.Context) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return filepath.Abs(dir)
	}
	if _, err := exec.LookPath("micromamba"); err == nil {
		dir, err := Cached("conda-"+kubernetesVersion, func(dir string) error { return installFromConda(ctx, dir) })
		return filepath.Join(dir, "bin"), err
	}
	var found string
	_, err := Cached("envtest", func(dir string) (err error) {
		found, err = Output(exec.CommandContext(ctx, "go", "run", setupEnvtest, "use", kubernetesVersion+".x", "--bin-dir", dir, "--print", "path"))
		return err
	})
	return strings.TrimSpace(found), err
}

func installFromConda(ctx context.Context, dir string) error {
	complete := filepath.Join(dir, "complete")
	if _, err := os.Stat(complete); err == nil {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil { // what an interrupted install left
		return err
	}
	fmt.Fprintln(os.Stderr, "Installing Kubernetes", kubernetesVersion, "from conda-forge into", dir)
	_, err := Output(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion, "etcd", "kubernetes-helm"))
	if err != nil {
		return err
	}
	return os.WriteFile(complete, nil, 0o644)
}

// Cached returns a path in the user's cache folder, after refresh has brought it up to date. One process refreshes at a time.
func Cached(name string, refresh func(path string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "tidetable", name)
	return path, locked(path, refresh)
}

func locked(path string, refresh func(path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return refresh(path)
}

// Tidetable returns the path of the tidetable binary: TIDETABLE_BINARY if it is set, else the checkout's, built at the first call.
func Tidetable() (string, error) { return tidetable() }

var tidetable = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("TIDETABLE_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(Root, "bin", "test", "tidetable")
	return path, locked(path, func(path string) error {
		_, err := Output(exec.Command("go", "build", "-C", Root, "-tags=grpcnotrace,kustomize_disable_go_plugin_support", "-o", path, "./cmd/tidetable"))
		return err
	})
})
