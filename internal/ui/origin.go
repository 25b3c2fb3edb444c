package ui

import (
	"net/http"
	"slices"
)

// onlyFrom answers only requests to one of some hosts, which defeats DNS rebinding. Of what another origin has a browser
// send, it takes only the following of a link, which is how one comes to the page.
func onlyFrom(scheme string, hosts []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
		} {
			w.Header().Set(name, value)
		}
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		crossOrigin := origin != "" && origin != scheme+"://"+r.Host || !slices.Contains([]string{"", "none", "same-origin"}, site)
		link := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
		switch {
		case !slices.Contains(hosts, r.Host):
			http.Error(w, "this page is not served under that name", http.StatusForbidden)
		case crossOrigin && !link:
			http.Error(w, "this page takes no request from another origin", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
