// Package webhook reports an object's problems at `kubectl apply`, and keeps deploys from moving what is held, under a
// certificate of its own making. Anyone who reaches the port may call it, so it tells no caller what they could not read.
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
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	// Name is that of both webhook configurations, and of the Secret in the operator's namespace. The chart creates all three.
	Name = "tidetable-webhook"
	// Path is where reviews are served, and DeployPath the updates of chosen objects.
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

// Reviewer finds the problems of a typed v1alpha1 object, from that object alone.
type Reviewer func(ctx context.Context, object client.Object) problem.List

// Setup serves the webhook, on the leader and the standby alike. The manager's scheme must know v1alpha1.
func Setup(mgr manager.Manager, namespace string, review Reviewer, admit Admitter, o Options) error {
	if !o.Enabled() {
		return nil
	}
	host, port, err := splitAddress(o.BindAddress)
	if err != nil {
		return fmt.Errorf(`--webhook-bind-address: %w; write it as ":9443" or "127.0.0.1:9443"`, err)
	}
	keeper, err := newKeeper(mgr, namespace)
	if err != nil {
		return err
	}
	server := webhook.NewServer(webhook.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){
		func(config *tls.Config) { config.GetCertificate = keeper.certificate },
	}})
	server.Register(Path, &admission.Webhook{Handler: handler{scheme: mgr.GetScheme(), review: review}})
	// A recovered panic would be a refusal, where a dropped connection lets the deploy go ahead.
	server.Register(DeployPath, &admission.Webhook{Handler: admit, RecoverPanic: new(false)})
	return errors.Join(mgr.Add(keeper), mgr.Add(promptServer{server}), mgr.AddReadyzCheck("webhook", keeper.ready))
}

// promptServer stops soon after it is asked to, since the Lease is given up only afterwards. The server would wait for
// seconds on connections that the API server opened in a burst and never used.
type promptServer struct{ webhook.Server }

func (s promptServer) Start(ctx context.Context) error {
	const lastAnswers = 100 * time.Millisecond
	stopped := make(chan error, 1)
	go func() { stopped <- s.Server.Start(ctx) }()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastAnswers, func() { stopped <- nil }) })()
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
