// Package ui serves the live page: to one user on loopback, or to a company that signs in by OIDC. It reads the cluster
// through the operator's cache, so an open page costs no request for any target.
package ui

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
)

// Options configure the server.
type Options struct {
	Listen string
	// Namespace is the only one to show, or "". FallbackNamespace is tried for a user who may not list the others.
	Namespace, FallbackNamespace string
	OperatorNamespace            string
	Prices                       savings.Prices
	OIDC                         OIDCOptions
	Clock                        clock.PassiveClock
}

// AddFlags registers every flag but the namespaces.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.Prices = savings.DefaultPrices
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:0", "The address to serve on; port 0 is any free one")
	flags.Var(&o.Prices, "price", savings.PricesUsage)
	o.OIDC.addFlags(flags)
}

// Validate refuses to serve anyone who is not on this machine, unless they must sign in.
func (o *Options) Validate() error {
	host, _, err := net.SplitHostPort(o.Listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen: %w; write for example 127.0.0.1:8080", err)
	case o.OIDC.given():
		return o.OIDC.validate()
	case !isLoopback(host):
		return fmt.Errorf("--listen: others can reach %s, and would act with your rights; write 127.0.0.1:PORT, or add --oidc-issuer-url", o.Listen)
	}
	return nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Serve tells the page's URL once it has read the cluster, and serves until the context ends.
func Serve(ctx context.Context, c *kube.Client, o Options, serving func(url string)) (err error) {
	c.ReadOnly = true
	if c.Namespaces, err = readableNamespaces(ctx, c, o); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	cluster := cache.New(c, o.Clock, kinds.Builtin, o.OperatorNamespace)
	page := &api{client: c, clock: o.Clock, plans: &plans{cache: cluster, clock: o.Clock, prices: o.Prices}, access: newAccess(c, o.OperatorNamespace)}
	var handler http.Handler
	var url string
	if o.OIDC.given() {
		handler, url, err = behindSignIn(ctx, page.routes(), o.OIDC, o.Clock)
	} else {
		handler, url, err = behindToken(ctx, page.routes(), listener.Addr(), c)
	}
	if err != nil {
		return err
	}

	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	group.Go(func() error { return cluster.Start(ctx) })
	group.Go(func() error {
		if !cluster.WaitForSync(ctx) {
			return nil
		}
		page.plans.start()
		serving(url)
		return server.Serve(listener)
	})
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
