// Package controlplane runs a real Kubernetes control plane, and the operator, on loopback.
//
// Tests use it through the package framework; a program calls [Start] and [ControlPlane.Stop]. There are no nodes, so pods
// stay Pending. It starts the processes itself, since envtest's outlive a parent that is killed or times out.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Options say what a control plane has besides etcd and the API server.
type Options struct {
	// Controllers are those that kube-controller-manager runs, such as "horizontalpodautoscaling".
	// Without any it is not started.
	Controllers []string
	// Peers are the other projects whose CRDs are installed at the start.
	Peers []Peer
	// Bare leaves out Tidetable's CRDs.
	Bare bool
	// Values, if set, are the chart's values for the operator's roles, policy and webhooks, in place of its defaults.
	Values string
	// Audit records every request; see [ControlPlane.OpenAudit].
	Audit bool
	// APIServerArgs and ControllerManagerArgs are further flags.
	APIServerArgs, ControllerManagerArgs []string
}

// ErrNoControllerManager means that controllers were asked for, and the binaries lack their program.
var ErrNoControllerManager = errors.New("kube-controller-manager is not among the binaries: install micromamba, or add it to KUBEBUILDER_ASSETS")

// ControlPlane is a running cluster without nodes.
type ControlPlane struct {
	// User is the administrator: its Config, Client and Kubeconfig.
	*User
	// Dir holds the data and the logs, and is removed by Stop.
	Dir string
	// CertDir holds ca.crt, and a tls.crt and tls.key that it signed for localhost, for servers and clients alike.
	CertDir string
	// EtcdURL is where an aggregated API server may keep its data.
	EtcdURL string

	binaries  string
	values    string
	address   string
	authority *authority
	apiServer *Process
	// operatorUser installs the shipped RBAC on its first call.
	operatorUser func() (*User, error)

	mu        sync.Mutex
	processes []*Process
}

// SkipIfShort comes before anything that starts or builds a program.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs no other program")
	}
}

// New starts a control plane that ends with the test. It skips the test if the controllers cannot be had,
// and shows the end of the operator's log if the test fails.
func New(t testing.TB, o Options) *ControlPlane {
	t.Helper()
	SkipIfShort(t)
	c, err := Start(t.Context(), o)
	if errors.Is(err, ErrNoControllerManager) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, p := range c.started() {
			if t.Failed() && filepath.Dir(p.cmd.Path) != c.binaries {
				t.Log(p.tail())
			}
		}
		c.Stop()
	})
	return c
}

// Start returns a control plane that is ready. The context bounds only the start.
func Start(ctx context.Context, o Options) (*ControlPlane, error) {
	setLogger()
	binaries, err := Binaries(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(binaries, "kube-controller-manager")); err != nil && len(o.Controllers) > 0 {
		return nil, ErrNoControllerManager
	}
	dir, err := os.MkdirTemp("", "tidetable-controlplane-")
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{Dir: dir, CertDir: filepath.Join(dir, "certs"), EtcdURL: "http://" + FreeAddress(), binaries: binaries, values: o.Values, address: FreeAddress()}
	c.operatorUser = sync.OnceValues(c.installShippedRBAC)
	if err := c.start(ctx, o); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, o Options) (err error) {
	if c.authority, err = newAuthority(c.CertDir); err != nil {
		return err
	}
	if c.User, err = c.NewUser("admin", "system:masters"); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, o); err != nil {
		return err
	}
	if !o.Bare {
		if err := c.InstallCRDFiles(ctx, filepath.Join(Root, "config", "crd")); err != nil {
			return err
		}
	}
	if err := c.InstallCRDs(ctx, o.Peers...); err != nil {
		return err
	}
	if len(o.Controllers) == 0 {
		return nil
	}
	_, err = c.Run(filepath.Join(c.binaries, "kube-controller-manager"), append([]string{
		"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=" + strings.Join(o.Controllers, ","),
	}, o.ControllerManagerArgs...)...)
	return err
}

// StartScheduler runs kube-scheduler, which comes with kube-controller-manager, with further flags.
func (c *ControlPlane) StartScheduler(args ...string) error {
	_, err := c.Run(filepath.Join(c.binaries, "kube-scheduler"), append(args, "--kubeconfig="+c.Kubeconfig, "--secure-port=0", "--leader-elect=false")...)
	return err
}

func (c *ControlPlane) startAPIServer(ctx context.Context, o Options) error {
	etcd, peer := c.EtcdURL, "http://"+FreeAddress()
	_, err := c.Run(filepath.Join(c.binaries, "etcd"), "--data-dir="+filepath.Join(c.Dir, "etcd"),
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--quota-backend-bytes=8589934592")
	if err != nil {
		return err
	}
	ca, cert, key := filepath.Join(c.CertDir, "ca.crt"), filepath.Join(c.CertDir, "tls.crt"), filepath.Join(c.CertDir, "tls.key")
	args := []string{
		"--etcd-servers=" + etcd, "--bind-address=127.0.0.1", "--secure-port=" + Port(c.address),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file=" + cert, "--tls-private-key-file=" + key, "--client-ca-file=" + ca,
		"--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount",
		"--service-account-issuer=https://" + c.address, "--service-account-key-file=" + cert, "--service-account-signing-key-file=" + key,
		// For aggregated API servers.
		"--proxy-client-cert-file=" + cert, "--proxy-client-key-file=" + key,
		"--requestheader-client-ca-file=" + ca, "--requestheader-allowed-names=localhost",
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	}
	if o.Audit {
		audit, err := c.auditArgs()
		if err != nil {
			return err
		}
		args = append(args, audit...)
	}
	if c.apiServer, err = c.Run(filepath.Join(c.binaries, "kube-apiserver"), append(args, o.APIServerArgs...)...); err != nil {
		return err
	}
	return c.awaitAPIServer(ctx)
}

func (c *ControlPlane) awaitAPIServer(ctx context.Context) error {
	return c.apiServer.Await(ctx, func() error {
		for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
			if err := c.Clientset.RESTClient().Get().AbsPath(path).Do(ctx).Error(); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return nil
	})
}

// RestartAPIServer kills the API server and starts it again on the same port, with the same data.
// It also brings back one that StopAPIServer ended.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	c.StopAPIServer()
	next, err := c.Run(c.apiServer.cmd.Path, c.apiServer.cmd.Args[1:]...)
	if err != nil {
		return err
	}
	c.apiServer = next
	return c.awaitAPIServer(ctx)
}

// StopAPIServer kills the API server.
func (c *ControlPlane) StopAPIServer() { c.apiServer.Kill() }

// Stop kills every process that the control plane started, and removes its files.
func (c *ControlPlane) Stop() {
	for _, p := range slices.Backward(c.started()) {
		p.Kill()
	}
	os.RemoveAll(c.Dir)
}

func (c *ControlPlane) started() []*Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.processes)
}

// setLogger keeps controller-runtime from printing a stack. It runs once, since parallel calls of SetLogger race.
var setLogger = sync.OnceFunc(func() { log.SetLogger(logr.Discard()) })
