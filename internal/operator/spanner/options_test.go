package spanner

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"tidetable.dev/tidetable/test/framework"
)

func parseFlags(args ...string) (o Options, err error) {
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	o.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	return o, o.Validate()
}

func TestBadFlagsAreRefusedWithACure(t *testing.T) {
	for arg, says := range map[string]string{
		"--spanner-insecure":                                                 "--spanner-endpoint=",
		"--spanner-endpoint=localhost":                                       "HOST:PORT",
		"--spanner-endpoint=http://localhost":                                "HOST:PORT",
		"--spanner-endpoint=http://localhost:9010":                           "HOST:PORT",
		"--spanner-grant=":                                                   "write namespace=",
		"--spanner-grant=namespace=a":                                        "write instance=",
		"--spanner-grant=instance=*":                                         "write namespace=",
		"--spanner-grant=namespace=*,instance=*":                             "one namespace",
		"--spanner-grant=namespace=a,namespace=b,instance=*":                 "repeat the flag",
		"--spanner-grant=namespace=a,instance=orders":                        "PROJECT/INSTANCE",
		"--spanner-grant=namespace=a,instance=*/orders":                      "such as my-project",
		"--spanner-grant=namespace=a,instance=p/orders-*":                    "such as orders",
		"--spanner-grant=namespace=a,instance=*,impersonate=":                "empty",
		"--spanner-grant=namespace=a,instance=*,impersonate=*":               "gserviceaccount.com",
		"--spanner-grant=namespace=a,instance=*,impersonating=x@example.com": "unknown",
	} {
		if _, err := parseFlags(arg); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: want an error with %q, got %v", arg, says, err)
		}
	}
}

func TestGrantsCoverWhatTheyNameAndNoMore(t *testing.T) {
	o := framework.Must(parseFlags(
		"--spanner-grant=namespace=one, instance=shop/orders",
		"--spanner-grant=namespace=project,instance=shop/*",
		"--spanner-grant=instance=*,namespace=as,impersonate="+scaler,
	))(t)
	for needed, want := range map[Grant]bool{
		{"one", "shop/orders", ""}:          true,
		{"one", "shop/orders-2", ""}:        false,
		{"one", "shop/orders", scaler}:      false,
		{"other", "shop/orders", ""}:        false,
		{"project", "shop/users", ""}:       true,
		{"project", "shop-2/users", ""}:     false,
		{"as", "bank/ledger", scaler}:       true,
		{"as", "bank/ledger", ""}:           false,
		{"as", "bank/ledger", "x" + scaler}: false,
	} {
		framework.Equal(t, needed.String(), slices.ContainsFunc(o.Grants, needed.coveredBy), want)
		framework.Equal(t, "the grant that its text spells", framework.Must(parseGrant(needed.String()))(t), needed)
	}
}
