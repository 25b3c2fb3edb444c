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
	decode := func(part int) []byte { return must(base64.RawURLEncoding.DecodeString(parts[part]))(s.t) }
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	wantEqual(s.t, "the signature's error", rsa.VerifyPKCS1v15(&privateKey().PublicKey, crypto.SHA256, digest[:], decode(2)), nil)
	var claims struct{ Iss string }
	wantEqual(s.t, "the claims' error", json.Unmarshal(decode(1), &claims), nil)
	return claims.Iss
}

func (s *tokenService) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: ownToken}, nil
}

// newSecureWorld calls the fake over TLS, with tokens. The operator's own identity is a stand-in.
func newSecureWorld(t *testing.T, instance fakespanner.Instance) (*world, *tokenService) {
	authority := httptest.NewTLSServer(nil) // for its certificate
	authority.Close()
	w := newWorld(t, instance, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: authority.TLS.Certificates})))
	w.options.Insecure = false
	w.restart()
	service := &tokenService{t: t, failures: map[string]int{}}
	google := w.reconciler.google
	google.transport = credentials.NewTLS(authority.Client().Transport.(*http.Transport).TLSClientConfig)
	google.tokens = newTokens(service)
	google.tokens.own = func() (*auth.Credentials, error) {
		service.discoveries++
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: service}), nil
	}
	return w, service
}

func TestEachIdentityCallsWithItsOwnToken(t *testing.T) {
	w, service := newSecureWorld(t, fakespanner.Instance{Size: 1000, Load: constant(500, 0)})
	w.reconciler.grants = append(w.reconciler.grants, Grant{Namespace: w.orders.Namespace, Instance: "*", Impersonate: scaler})
	w.allowSecrets()
	const rotated = "rotated@my-project.iam.gserviceaccount.com"
	for _, c := range []struct {
		credentials, email, token string
		requests, discoveries     int
	}{
		{withKey, keyEmail, keyEmail, 1, 0},
		{withKey, rotated, rotated, 1, 0},
		{", credentials: {secretRef: {name: gcp, key: key.json}, impersonate: any@other.iam.gserviceaccount.com}", keyEmail, keyEmail + ">any@other.iam.gserviceaccount.com", 2, 0},
		{"", keyEmail, ownToken, 0, 1},
		{", credentials: {impersonate: " + scaler + "}", keyEmail, ownToken + ">" + scaler, 1, 1},
	} {
		service.requests, service.discoveries = 0, 0
		earlier := len(w.google.Calls(""))
		w.storeKey(keyFile(t, map[string]string{"client_email": c.email, "token_uri": legacyTokenURL}))
		w.apply(w.orders, byCPU+c.credentials)
		w.run(2 * time.Minute)
		w.want(w.orders, true, "Steady")
		for _, call := range w.google.Calls("")[earlier:] {
			wantEqual(t, "the token of "+call.Method, call.Token, c.token)
		}
		wantEqual(t, "token requests for "+c.token, service.requests, c.requests)
		wantEqual(t, "discoveries for "+c.token, service.discoveries, c.discoveries)
	}

	w.check(w.cluster.Client.Delete(t.Context(), w.get(w.orders)))
	wantEqual(t, "the wait after deletion", w.pass(w.orders), 0)
	wantEqual(t, "identities kept after deletion", len(w.reconciler.google.tokens.cached), 0)
}

func TestATokenRefusalIsToldFromAnOutage(t *testing.T) {
	for _, host := range []string{"oauth2.googleapis.com", "iamcredentials.googleapis.com"} {
		for code, reason := range map[int]string{http.StatusForbidden: reasonCredentialsRejected, http.StatusServiceUnavailable: reasonUnavailable} {
			t.Run(host+"/"+reason, func(t *testing.T) {
				w, service := newSecureWorld(t, fakespanner.Instance{Size: 1000})
				service.failures[host] = code
				w.allowSecrets()
				w.storeKey(keyFile(t, nil))
				w.apply(w.orders, floor4k+", credentials: {secretRef: {name: gcp, key: key.json}, impersonate: "+scaler+"}")
				w.pass(w.orders)
				w.want(w.orders, false, reason)
				w.wantCalls("", 0)
			})
		}
	}
}
