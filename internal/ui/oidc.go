package ui

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/samber/lo"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/kube"
)

const (
	// A token with many groups needs several cookies.
	cookieLength, maxCookies = 3500, 4
	signInTimeout            = 10 * time.Minute
)

// signIn keeps nothing: the browser holds the issuer's ID token, and every request's is verified, on any replica.
type signIn struct {
	OIDCOptions
	issuer   *http.Client
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
	secure   bool
}

// behindSignIn serves whoever has a token of the issuer's, and sends others there.
func behindSignIn(ctx context.Context, page http.Handler, o OIDCOptions, clock clock.PassiveClock) (_ http.Handler, url string, err error) {
	public := lo.Must(secureURL(strings.ToLower(o.URL)))
	if public.Scheme == "https" {
		public.Host = strings.TrimSuffix(public.Host, ":443") // as browsers write it
	}
	s := &signIn{OIDCOptions: o, secure: public.Scheme == "https"}
	s.issuer, err = rest.HTTPClientFor(&rest.Config{Timeout: kube.RequestTimeout, TLSClientConfig: rest.TLSClientConfig{CAFile: o.CAFile}})
	if err != nil {
		return nil, "", fmt.Errorf("--oidc-ca-file: %w", err)
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.issuer), o.IssuerURL)
	if err != nil {
		return nil, "", fmt.Errorf("asking the issuer %s about itself: %w", o.IssuerURL, err)
	}
	url = public.Scheme + "://" + public.Host + "/"
	s.verifier = provider.Verifier(&oidc.Config{ClientID: o.ClientID, Now: clock.Now})
	s.oauth = oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: url + "callback", Scopes: lo.Union([]string{oidc.ScopeOpenID}, o.Scopes),
	}

	signedIn := http.NewServeMux()
	signedIn.HandleFunc("GET /callback", s.finish)
	signedIn.Handle("/", s.require(page))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {}) // the kubelet asks by address
	routes.Handle("/", onlyFrom(public.Scheme, []string{public.Host}, signedIn))
	return routes, url, nil
}

func (s *signIn) require(page http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch v, _, err := s.verify(r.Context(), s.tokenOf(r)); {
		case err == nil:
			page.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), viewerKey{}, v)))
		case r.Method == http.MethodGet && r.URL.Path == "/":
			s.begin(w, r)
		default:
			http.Error(w, "sign in first", http.StatusUnauthorized)
		}
	}
}

func (s *signIn) tokenOf(r *http.Request) string {
	if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
		return token
	}
	return strings.Join(lo.Times(maxCookies, func(i int) string { return s.cookie(r, "token-"+strconv.Itoa(i)) }), "")
}

// begin sends the browser to the issuer. The state, which is the nonce too, ties the answer to this browser.
func (s *signIn) begin(w http.ResponseWriter, r *http.Request) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	s.setCookie(w, "sign-in-"+state, verifier, signInTimeout) // several tabs may sign in at once
	http.Redirect(w, r, s.oauth.AuthCodeURL(state, oidc.Nonce(state), oauth2.S256ChallengeOption(verifier)), http.StatusFound)
}

func (s *signIn) finish(w http.ResponseWriter, r *http.Request) {
	raw, err := s.exchange(w, r)
	if err != nil {
		log.FromContext(r.Context()).Info("A sign-in failed", "cause", err.Error())
		http.Error(w, "The sign-in failed, and the server's log says why. Open the page again to try once more.", http.StatusUnauthorized)
		return
	}
	parts := append(lo.ChunkString(raw, cookieLength), make([]string, maxCookies)...)
	for i, part := range parts[:maxCookies] {
		s.setCookie(w, "token-"+strconv.Itoa(i), part, 0)
	}
	http.Redirect(w, r, "/", http.StatusFound)
}

// exchange returns the ID token that the issuer's answer stands for.
func (s *signIn) exchange(w http.ResponseWriter, r *http.Request) (string, error) {
	state := r.FormValue("state")
	verifier := s.cookie(r, "sign-in-"+state)
	if verifier == "" {
		return "", errors.New("this browser did not begin it, or did so too long ago")
	}
	s.setCookie(w, "sign-in-"+state, "", 0)
	if refused := r.FormValue("error"); refused != "" {
		return "", fmt.Errorf("the issuer refused: %s %s", refused, r.FormValue("error_description"))
	}
	tokens, err := s.oauth.Exchange(oidc.ClientContext(r.Context(), s.issuer), r.FormValue("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", err
	}
	raw, _ := tokens.Extra("id_token").(string)
	switch _, nonce, err := s.verify(r.Context(), raw); {
	case err != nil:
		return "", err
	case subtle.ConstantTimeCompare([]byte(nonce), []byte(state)) == 0:
		return "", errors.New("the token is of another sign-in")
	case len(raw) > cookieLength*maxCookies:
		return "", errors.New("the token is too long for a browser to keep; have the issuer send fewer groups")
	}
	return raw, nil
}

// verify returns the viewer of a token. No issuer may speak for Kubernetes' own users and groups, such as system:masters.
func (s *signIn) verify(ctx context.Context, raw string) (v viewer, nonce string, err error) {
	token, err := s.verifier.Verify(ctx, raw)
	if err != nil {
		return v, "", err
	}
	var text json.RawMessage
	if err := token.Claims(&text); err != nil {
		return v, "", err
	}
	claims, reserved := gjson.ParseBytes(text).Map(), func(name string) bool { return strings.HasPrefix(name, "system:") }
	v.name = s.UsernamePrefix + claims[s.UsernameClaim].Str
	switch verified := claims["email_verified"]; {
	case v.name == s.UsernamePrefix || reserved(v.name):
		return v, "", fmt.Errorf("the token's claim %s is missing, or names one of Kubernetes' own users", s.UsernameClaim)
	case s.UsernameClaim == "email" && verified.Exists() && !verified.Bool():
		return v, "", errors.New("the issuer has not verified the address")
	}
	for _, group := range claims[s.GroupsClaim].Array() {
		if name := s.GroupsPrefix + group.Str; group.Str != "" && !reserved(name) {
			v.groups = append(v.groups, name)
		}
	}
	return v, token.Nonce, nil
}

// cookieName has the prefix that keeps a sibling domain from setting the cookie.
func (s *signIn) cookieName(name string) string {
	return lo.Ternary(s.secure, "__Host-", "") + "tidetable-" + name
}

func (s *signIn) cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(s.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes it for no value. With no age, it lasts until the browser is closed.
func (s *signIn) setCookie(w http.ResponseWriter, name, value string, age time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: lo.Ternary(value == "", -1, int(age.Seconds())),
		Secure: s.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
