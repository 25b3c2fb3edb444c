package spanner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	"cloud.google.com/go/auth/httptransport"
	"k8s.io/apimachinery/pkg/types"
)

var scopes = []string{"https://www.googleapis.com/auth/cloud-platform"}

// tokens gets access tokens, and keeps each object's until its identity changes.
type tokens struct {
	http *http.Client
	own  func() (*auth.Credentials, error) // discovers the operator's identity

	mu     sync.Mutex
	cached map[types.NamespacedName]cachedProvider
}

type cachedProvider struct {
	identity identity
	provider auth.TokenProvider
}

func newTokens(transport http.RoundTripper) *tokens {
	client := &http.Client{Transport: outageTransport{transport}, Timeout: callTimeout}
	return &tokens{
		http: client,
		own: func() (*auth.Credentials, error) {
			return credentials.DetectDefault(&credentials.DetectOptions{Scopes: scopes, Client: client})
		},
		cached: map[types.NamespacedName]cachedProvider{},
	}
}

func (t *tokens) get(ctx context.Context, object types.NamespacedName, id identity) (bearer, error) {
	t.mu.Lock()
	cached, found := t.cached[object]
	t.mu.Unlock()
	if !found || cached.identity != id {
		provider, err := t.provider(id)
		if err != nil {
			return "", tokenError(err)
		}
		cached = cachedProvider{id, provider}
		t.mu.Lock()
		t.cached[object] = cached
		t.mu.Unlock()
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	token, err := cached.provider.Token(ctx)
	if err != nil {
		return "", tokenError(err)
	}
	return bearer(token.Value), nil
}

func (t *tokens) forget(object types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.cached, object)
}

func (t *tokens) provider(id identity) (auth.TokenProvider, error) {
	base, err := t.base(id.key)
	if err != nil || id.impersonate == "" {
		return base, err
	}
	// Given a client, the impersonate package looks for no credentials of its own.
	client := *t.http
	if err := httptransport.AddAuthorizationMiddleware(&client, base); err != nil {
		return nil, err
	}
	return impersonate.NewCredentials(&impersonate.CredentialsOptions{TargetPrincipal: id.impersonate, Scopes: scopes, Client: &client})
}

func (t *tokens) base(key serviceAccountKey) (*auth.Credentials, error) {
	if key == (serviceAccountKey{}) {
		return t.own()
	}
	provider, err := auth.New2LOTokenProvider(&auth.Options2LO{
		Email: key.Email, PrivateKey: []byte(key.PrivateKey), PrivateKeyID: key.ID,
		TokenURL: tokenURL, Scopes: scopes, Client: t.http,
	})
	if err != nil {
		return nil, err
	}
	return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: auth.NewCachedTokenProvider(provider, nil)}), nil
}

// outageTransport turns a 429 or 5xx response into a failed request, since the impersonate package
// would report it in the same way as a refusal.
type outageTransport struct{ http.RoundTripper }

func (t outageTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil && (response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError) {
		response.Body.Close()
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return response, err
}

func tokenError(err error) *conditionError {
	_, unanswered := errors.AsType[*url.Error](err)
	_, refused := errors.AsType[*auth.Error](err) // a key refused on the way to impersonating is both
	if unanswered && !refused {
		return conditionErrorf(transient, reasonUnavailable, "getting an access token: %v", err)
	}
	return conditionErrorf(unauthorized, reasonCredentialsRejected, "no access token for spec.credentials: %v", err)
}

// bearer is an access token as gRPC's per-call credentials. gRPC refuses to send it in plaintext.
type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return true }
