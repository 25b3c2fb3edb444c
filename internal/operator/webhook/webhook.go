// Package webhook serves the admission webhooks and manages their certificate. The validating one reports an object's
// problems at `kubectl apply`, and the mutating one keeps a deploy from changing a held field, and records who makes an Override.
// Anyone who reaches the port can call them, so no answer reveals what the caller could not read.
package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/spf13/pflag"
	utilnet "k8s.io/utils/net"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const (
	// Name is that of both webhook configurations, and of the Secret in the operator's namespace. The chart creates all three.
	Name = "tidetable-webhook"
	// Path is the validating webhook's, and DeployPath the mutating one's.
	Path, DeployPath = "/validate", "/deploy"

	off = "0"
)

// Options configure the webhook. The zero value turns it off.
type Options struct {
	BindAddress string
}

// AddFlags registers the webhook's flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.BindAddress, "webhook-bind-address", off,
		`address of the admission webhooks, such as ":9443"; 0 is off`)
}

// Enabled reports whether the webhook is served.
func (o Options) Enabled() bool { return o.BindAddress != "" && o.BindAddress != off }

// Setup serves the webhook, on the leader and the standby alike. The manager's scheme must know v1alpha1.
func Setup(mgr manager.Manager, namespace string, validate ValidateFunc, admit Admitter, o Options) error {
	if !o.Enabled() {
		return nil
	}
	host, port, err := splitAddress(o.BindAddress)
	if err != nil {
		return fmt.Errorf(`--webhook-bind-address: %w; write it as ":9443" or "127.0.0.1:9443"`, err)
	}
	certificates, err := addCertificateReconciler(mgr, namespace)
	if err != nil {
		return err
	}
	server := webhook.NewServer(webhook.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){
		func(config *tls.Config) { config.GetCertificate = certificates.getCertificate },
	}})
	server.Register(Path, &admission.Webhook{Handler: validator{scheme: mgr.GetScheme(), validate: validate}})
	// A recovered panic would deny the deploy. A dropped connection lets it go ahead.
	server.Register(DeployPath, &admission.Webhook{Handler: admit, RecoverPanic: new(false)})
	return errors.Join(mgr.Add(shutdownTimeoutServer{server}), mgr.AddReadyzCheck("webhook", certificates.checkReady))
}

// shutdownTimeoutServer shortens the server's shutdown, because the manager releases the Lease only afterwards.
// controller-runtime's timeout is fixed at a minute, and connections that the API server never used delay it by seconds.
type shutdownTimeoutServer struct{ webhook.Server }

func (s shutdownTimeoutServer) Start(ctx context.Context) error {
	const timeout = 100 * time.Millisecond
	stopped := make(chan error, 1)
	go func() { stopped <- s.Server.Start(ctx) }()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(timeout, func() { stopped <- nil }) })()
	return <-stopped
}

func splitAddress(address string) (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	port, err = utilnet.ParsePort(portText, false)
	return host, port, err
}
