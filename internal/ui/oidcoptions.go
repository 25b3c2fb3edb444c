package ui

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/pflag"
)

// SecretVariable is the environment variable with the OIDC client's secret.
const SecretVariable = "TIDETABLE_OIDC_CLIENT_SECRET"

// OIDCOptions say how viewers sign in. Their flags mean what those of kube-apiserver mean.
type OIDCOptions struct {
	// URL is where browsers find the page.
	URL                           string
	IssuerURL, CAFile             string
	ClientID, ClientSecret        string
	Scopes                        []string
	UsernameClaim, UsernamePrefix string
	GroupsClaim, GroupsPrefix     string
}

func (o *OIDCOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.URL, "url", "", "With OIDC: where browsers find the page, such as https://tidetable.example.com")
	flags.StringVar(&o.IssuerURL, "oidc-issuer-url", "", "The issuer at which viewers sign in")
	flags.StringVar(&o.CAFile, "oidc-ca-file", "", "The issuer's certificate authority, if the system lacks it")
	flags.StringVar(&o.ClientID, "oidc-client-id", "", "The client, whose redirect URL is --url with /callback")
	flags.StringSliceVar(&o.Scopes, "oidc-scopes", []string{"email"}, "The scopes to ask for besides openid; some issuers need groups")
	flags.StringVar(&o.UsernameClaim, "oidc-username-claim", "email", "The claim with the user's name in RBAC")
	flags.StringVar(&o.UsernamePrefix, "oidc-username-prefix", "", "What RBAC has before that name, such as oidc:")
	flags.StringVar(&o.GroupsClaim, "oidc-groups-claim", "groups", "The claim with the user's groups in RBAC")
	flags.StringVar(&o.GroupsPrefix, "oidc-groups-prefix", "", "What RBAC has before each group")
}

func (o *OIDCOptions) given() bool { return o.IssuerURL != "" || o.ClientID != "" || o.URL != "" }

func (o *OIDCOptions) validate() error {
	if _, err := secureURL(o.IssuerURL); err != nil {
		return fmt.Errorf("--oidc-issuer-url: %w; write for example https://accounts.example.com", err)
	}
	if o.ClientID == "" {
		return errors.New("--oidc-client-id: it is missing; register a client with the issuer, and write its ID")
	}
	page, err := secureURL(o.URL)
	if err == nil && strings.Trim(page.Path, "/") != "" {
		err = errors.New("the page needs a host of its own, with no path")
	}
	if err != nil {
		return fmt.Errorf("--url: %w; write for example https://tidetable.example.com", err)
	}
	return nil
}

// secureURL refuses one over which tokens would cross a network in the clear.
func secureURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	switch {
	case text == "":
		return nil, errors.New("it is missing")
	case err != nil || parsed.Host == "":
		return nil, fmt.Errorf("%q is no URL", text)
	case parsed.Scheme != "https" && (parsed.Scheme != "http" || !isLoopback(parsed.Hostname())):
		return nil, fmt.Errorf("%q is not https", text)
	}
	return parsed, nil
}
