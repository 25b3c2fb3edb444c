package spanner

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
)

const (
	ownToken = "operator"
	scaler   = "scaler@my-project.iam.gserviceaccount.com"
)

// tokenService answers in process for Google's two token endpoints. Its tokens spell out whose they are.
type tokenService struct {
	t *testing.T

	mu          sync.Mutex
	requests    int
	discoveries int
	failures    map[string]int // an HTTP status by host
}

func (s *tokenService) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	reply := httptest.NewRecorder()
	account, impersonating := strings.CutPrefix(request.URL.String(), "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/")
	var body map[string]any
	switch {
	case s.failures[request.URL.Host] != 0:
		reply.WriteHeader(s.failures[request.URL.Host])
	case request.URL.String() == tokenURL:
		body = map[string]any{"access_token": s.issuer(request.FormValue("assertion")), "expires_in": 3600}
	case impersonating:
		caller := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
		body = map[string]any{"accessToken": caller + ">" + strings.TrimSuffix(account, ":generateAccessToken"), "expireTime": time.Now().Add(time.Hour)}
	default:
		s.t.Errorf("unexpected request to %s", request.URL)
	}
	err := json.NewEncoder(reply).Encode(body)
	return reply.Result(), err
}

// issuer checks that the test's key signed a JWT, and returns whom it names.
func (s *tokenService) issuer(assertion string) string {
	parts := strings.Split(assertion, ".")
	decode := func(part int) []byte { return framework.Must(base64.RawURLEncoding.DecodeString(parts[part]))(s.t) }
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	framework.Equal(s.t, "the signature's error", rsa.VerifyPKCS1v15(&privateKey().PublicKey, crypto.SHA256, digest[:], decode(2)), nil)
	var claims struct{ Iss string }
	framework.Equal(s.t, "the claims' error", json.Unmarshal(decode(1), &claims), nil)
	return claims.Iss
}

func (s *tokenService) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: ownToken}, nil
}

// newSecureEnv calls the fake over TLS, with tokens. The operator's own identity is a stand-in.
func newSecureEnv(t *testing.T, instance fakespanner.Instance) (*env, *tokenService) {
	authority := httptest.NewTLSServer(nil) // for its certificate
	authority.Close()
	e := newEnv(t, instance, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: authority.TLS.Certificates})))
	e.options.Insecure = false
	e.restart()
	service := &tokenService{t: t, failures: map[string]int{}}
	google := e.reconciler.google
	google.transport = credentials.NewTLS(authority.Client().Transport.(*http.Transport).TLSClientConfig)
	google.tokens = newTokens(service)
	google.tokens.own = func() (*auth.Credentials, error) {
		service.discoveries++
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: service}), nil
	}
	return e, service
}

func TestEachIdentityCallsWithItsOwnToken(t *testing.T) {
	e, service := newSecureEnv(t, fakespanner.Instance{Size: 1000, Load: constant(500, 0)})
	e.reconciler.grants = append(e.reconciler.grants, Grant{Namespace: e.orders.Namespace, Instance: "*", Impersonate: scaler})
	e.allowSecrets()
	const rotated = "rotated@my-project.iam.gserviceaccount.com"
	for _, c := range []struct {
		object                autoscaler
		email, token          string
		requests, discoveries int
	}{
		{withKey(byCPU()), keyEmail, keyEmail, 1, 0},
		{withKey(byCPU()), rotated, rotated, 1, 0},
		{withKey(byCPU()).Impersonate("any@other.iam.gserviceaccount.com"), keyEmail, keyEmail + ">any@other.iam.gserviceaccount.com", 2, 0},
		{byCPU(), keyEmail, ownToken, 0, 1},
		{byCPU().Impersonate(scaler), keyEmail, ownToken + ">" + scaler, 1, 1},
	} {
		service.requests, service.discoveries = 0, 0
		earlier := len(e.google.Calls(""))
		e.storeKey(keyFile(t, map[string]string{"client_email": c.email, "token_uri": legacyTokenURL}))
		e.Apply(c.object)
		e.run(2 * time.Minute)
		e.want(e.orders, true, "Steady")
		for _, call := range e.google.Calls("")[earlier:] {
			framework.Equal(t, "the token of "+call.Method, call.Token, c.token)
		}
		framework.Equal(t, "token requests for "+c.token, service.requests, c.requests)
		framework.Equal(t, "discoveries for "+c.token, service.discoveries, c.discoveries)
	}

	e.Delete(ordersRef)
	framework.Equal(t, "the wait after deletion", e.reconcile(e.orders), 0)
	framework.Equal(t, "identities kept after deletion", len(e.reconciler.google.tokens.cached), 0)
}

func TestATokenRefusalIsToldFromAnOutage(t *testing.T) {
	for _, host := range []string{"oauth2.googleapis.com", "iamcredentials.googleapis.com"} {
		for code, reason := range map[int]string{http.StatusForbidden: reasonCredentialsRejected, http.StatusServiceUnavailable: reasonUnavailable} {
			t.Run(host+"/"+reason, func(t *testing.T) {
				e, service := newSecureEnv(t, fakespanner.Instance{Size: 1000})
				service.failures[host] = code
				e.allowSecrets()
				e.storeKey(keyFile(t, nil))
				e.Apply(withKey(floor4k()).Impersonate(scaler))
				e.reconcile(e.orders)
				e.want(e.orders, false, reason)
				e.wantCalls("", 0)
			})
		}
	}
}
