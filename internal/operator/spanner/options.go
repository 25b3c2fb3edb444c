package spanner

import (
	"errors"
	"fmt"
	"net"

	"github.com/spf13/pflag"
)

// Options are an administrator's settings. The zero value calls Google and grants nothing.
type Options struct {
	// Endpoint is the HOST:PORT of both the instance admin API and Cloud Monitoring; "" is Google's own.
	Endpoint string
	// Insecure calls Endpoint in plaintext, with no credentials at all.
	Insecure bool
	// Grants say who may use the operator's own Google identity.
	Grants []Grant
	// DryRun keeps any instance from being changed.
	DryRun bool
}

// AddFlags registers the --spanner-* flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Endpoint, "spanner-endpoint", o.Endpoint,
		"`HOST:PORT` of one gRPC server for Spanner's instance admin API and Cloud Monitoring, in place of Google's")
	flags.BoolVar(&o.Insecure, "spanner-insecure", o.Insecure,
		"call --spanner-endpoint in plaintext and without credentials, for emulators and fakes")
	flags.Func("spanner-grant",
		"a `GRANT` of the operator's own Google identity, as namespace=NAME,instance=PROJECT/INSTANCE[,impersonate=ACCOUNT]; "+
			"the instance may be PROJECT/* or * (repeatable)",
		func(text string) error {
			grant, err := parseGrant(text)
			if err == nil {
				o.Grants = append(o.Grants, grant)
			}
			return err
		})
}

// Validate refuses flags that do not go together. Setup calls it.
func (o *Options) Validate() error {
	if o.Endpoint == "" {
		if o.Insecure {
			return errors.New("--spanner-insecure is for emulators and fakes, and needs one: add --spanner-endpoint=127.0.0.1:9010")
		}
		return nil
	}
	if host, port, err := net.SplitHostPort(o.Endpoint); err != nil || host == "" || port == "" || port[0] == '/' {
		return fmt.Errorf("--spanner-endpoint: %q is not HOST:PORT, such as 127.0.0.1:9010", o.Endpoint)
	}
	return nil
}
