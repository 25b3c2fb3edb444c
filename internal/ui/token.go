package ui

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strings"

	"tidetable.dev/tidetable/internal/kube"
)

// behindToken serves the caller, who has the URL. The token is in the path, since a cookie would go to every port of this machine.
func behindToken(ctx context.Context, page http.Handler, address net.Addr, c *kube.Client) (_ http.Handler, url string, err error) {
	caller := viewer{isCaller: true}
	if caller.name, err = c.Username(ctx); err != nil {
		return nil, "", err
	}
	token := rand.Text()
	page = http.StripPrefix("/"+token, page)
	_, port, _ := net.SplitHostPort(address.String())
	return onlyFrom("http", []string{address.String(), "localhost:" + port}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _, closed := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if !closed || subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 0 {
			http.Error(w, "open the whole URL that tidetable ui printed", http.StatusForbidden)
			return
		}
		page.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), viewerKey{}, caller)))
	})), "http://" + address.String() + "/" + token + "/", nil
}
