package page

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/samber/lo"
	"golang.org/x/oauth2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

type claims map[string]any

// issuer signs in one user without asking, and holds the client to PKCE.
type issuer struct {
	url string
	key *rsa.PrivateKey
}

func newIssuer(t *testing.T, user claims) *issuer {
	i, routes := &issuer{key: framework.Must(rsa.GenerateKey(rand.Reader, 2048))(t)}, http.NewServeMux()
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	routes.Handle("/", discovery)
	routes.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		answer := url.Values{"state": {r.FormValue("state")}, "code": {r.FormValue("nonce") + " " + r.FormValue("code_challenge")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		nonce, challenge, _ := strings.Cut(r.FormValue("code"), " ")
		if oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != challenge {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "unused", "id_token": %q}`, i.token(lo.Assign(user, claims{"nonce": nonce})))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	i.url = server.URL
	discovery.SetIssuer(i.url)
	return i
}

func (i *issuer) token(given claims) string {
	all := claims{"iss": i.url, "aud": "tidetable", "sub": "1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, given)
	return oidctest.SignIDToken(i.key, "key", oidc.RS256, string(lo.Must(json.Marshal(all))))
}

func TestSignIn(t *testing.T) {
	b := newTab(t)
	manyGroups := lo.Times(150, func(i int) string { return fmt.Sprintf("a-group-with-a-long-name-%d", i) })
	ana := claims{"email": "ana@example.com", "groups": append(manyGroups, "team-a")}
	issuer, listen := newIssuer(t, ana), controlplane.FreeAddress()
	c := newCluster(t, fmt.Sprintf(`ui: {enabled: true, url: "http://%s", oidc: {issuerURL: %q, clientID: tidetable}}`, listen, issuer.url))
	c.In("team-a").Kubectl("create", "rolebinding", "wake", "--clusterrole=tidetable-overrider", "--group=team-a")
	c.In("team-b").Kubectl("create", "rolebinding", "look", "--clusterrole=tidetable-viewer", "--user=bo@example.com")
	c.AwaitAccess("bo@example.com", "can list scheduledtargets.tidetable.dev team-b")

	// The chart's pod, under the chart's account.
	pod, _ := lo.Find(framework.Must(c.Shipped("Deployment"))(t), func(o *unstructured.Unstructured) bool { return o.GetName() == "tidetable-ui" })
	containers, _, _ := unstructured.NestedSlice(pod.Object, "spec", "template", "spec", "containers")
	args, _, _ := unstructured.NestedStringSlice(containers[0].(map[string]any), "args")
	account := framework.Must(c.ServiceAccount(t.Context(), v1alpha1.DefaultNamespace, "tidetable-ui"))(t)
	address, _, err := c.StartUI(t.Context(), account, append(args[1:], "--listen="+listen)...)
	c.Check(err)
	framework.Contains(t, request(t, address+"healthz", "", "Host", "10.0.0.1:8080"), "200")

	b.do(chromedp.Navigate(address + "#span=day"))
	b.expect(texts("h2")+"+ location.href", "[team-a]"+address+"#span=day")
	b.expect(`"cookies: [" + document.cookie + "]"`, "cookies: []")
	b.do(chromedp.Click(button("Wake")))
	c.awaitPods("team-a", 2)
	c.awaitWake("ana@example.com", 2)
	b.expect(body, "Woken by ana@example.com")

	as := func(token, path, body string, headers ...string) string {
		return request(t, address+"api/"+path, body, append(headers, "Authorization", "Bearer "+token)...)
	}
	bo, wake := issuer.token(claims{"email": "bo@example.com"}), c.In("team-a").Kubectl("get", "overrides", "-o", "jsonpath={.items[0].metadata.name}")
	framework.Contains(t, as(bo, "index", ""), `"namespaces":[{"name":"team-b"`, `"mayWake":false}]`)
	framework.Contains(t, as(bo, "plans?namespace=team-a", ""), "200 []")
	framework.Contains(t, as(bo, "wake", `{"namespace": "team-b", "hours": 1}`), "403 you may not create Overrides in team-b")
	framework.Contains(t, as(bo, "end", `{"namespace": "team-a", "name": "`+wake+`"}`), "403 you may not patch Overrides in team-a")
	framework.Contains(t, as(issuer.token(claims{"email": "eve@example.com", "groups": []string{"system:masters"}}), "index", ""), `"namespaces":[]`)

	forger := *issuer
	forger.key = framework.Must(rsa.GenerateKey(rand.Reader, 2048))(t)
	for what, token := range map[string]string{
		"missing":            "",
		"forged":             forger.token(ana),
		"expired":            issuer.token(lo.Assign(ana, claims{"exp": time.Now().Add(-time.Minute).Unix()})),
		"another client's":   issuer.token(lo.Assign(ana, claims{"aud": "other"})),
		"another issuer's":   issuer.token(lo.Assign(ana, claims{"iss": "https://other.example"})),
		"unverified address": issuer.token(lo.Assign(ana, claims{"email_verified": false})),
		"Kubernetes' own":    issuer.token(claims{"email": "system:kube-controller-manager"}),
		"nameless":           issuer.token(claims{"groups": []string{"team-a"}}),
	} {
		for path, body := range map[string]string{"index": "", "plans?namespace=team-a": "", "wake": wakeTeamA} {
			if answer := as(token, path, body); !strings.HasPrefix(answer, "401 sign in first") {
				t.Errorf("%s with a token that is %s: %s", path, what, answer)
			}
		}
	}
	framework.Contains(t, as(issuer.token(ana), "wake", wakeTeamA, "Origin", "https://other.example"), "403 this page takes no request from another origin")
	framework.Contains(t, request(t, address+"callback?state=x&code=y", ""), "401 The sign-in failed")

	t.Log("a page on another port has the browser's cookies sent, and gets nothing")
	b.do(chromedp.Navigate(issuer.url + "/.well-known/openid-configuration"))
	forgery := fmt.Sprintf(`fetch(%q, {method: "POST", mode: "no-cors", credentials: "include", body: %q}).then(() => "sent", () => "blocked")`, address+"api/wake", wakeTeamA)
	framework.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string](forgery, chromedp.EvalAwaitPromise)))(t)
	framework.Equal(t, "the Overrides", c.Kubectl("get", "overrides", "-A", "-o", "jsonpath={.items[*].metadata.name}"), wake)
}
