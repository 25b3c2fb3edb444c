package spanner

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const keyEmail = "tenant@my-project.iam.gserviceaccount.com"

func withKey(a autoscaler) autoscaler { return a.Key("gcp", "key.json") }

var privateKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// keyFile returns a service-account key with some fields replaced.
func keyFile(t *testing.T, changes map[string]string) []byte {
	der := framework.Must(x509.MarshalPKCS8PrivateKey(privateKey()))(t)
	fields := map[string]string{
		"type": "service_account", "client_email": keyEmail, "token_uri": tokenURL, "universe_domain": universe,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
	}
	maps.Copy(fields, changes)
	return framework.Must(json.MarshalIndent(fields, "", "  "))(t)
}

func (e *env) storeKey(data []byte) {
	e.Apply(build.Custom("v1", "Secret", "gcp").Field("data", map[string][]byte{"key.json": data}))
}

// allowSecrets grants the operator what the Helm value spanner.secretNamespaces does: get, and nothing else.
func (e *env) allowSecrets() {
	e.Grant(e.Operator().Name, build.Role("keys").Allow("get", "", "secrets"))
}

func TestATenantIsRefusedTheOperatorsIdentity(t *testing.T) {
	e, service := newSecureEnv(t, fakespanner.Instance{Size: 1000})
	tenant := e.newKey()
	for _, c := range []struct {
		key    client.ObjectKey
		object autoscaler
		flag   string
	}{
		{tenant, floor4k(), "--spanner-grant=namespace=" + tenant.Namespace + ",instance=my-project/orders"},
		{tenant, floor4k().Impersonate(""), "instance=my-project/orders"},
		{e.orders, floor4k().Impersonate(scaler), "instance=my-project/orders,impersonate=" + scaler},
		{client.ObjectKey{Namespace: e.orders.Namespace, Name: "other"}, floor4k().Instance("my-project-2", "orders"), "instance=my-project-2/orders"},
	} {
		e.applyAs(c.key, c.object)
		e.reconcile(c.key)
		e.want(c.key, false, reasonNotGranted, c.flag)
	}
	e.wantCalls("", 0)
	framework.Equal(t, "token requests and discoveries", service.requests+service.discoveries, 0)
}

func TestChecksApplyWithoutTLSAndNoTokenIsSent(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.reconciler.grants = nil
	expect := func(a autoscaler, reason, says string) {
		t.Helper()
		e.Apply(a)
		e.reconcile(e.orders)
		e.want(e.orders, false, reason, says)
	}
	expect(floor4k(), reasonNotGranted, "--spanner-grant")
	expect(withKey(floor4k()), reasonSecretForbidden, "spanner.secretNamespaces")
	e.allowSecrets()
	expect(withKey(floor4k()), reasonSecretMissing, "no Secret gcp")
	e.storeKey(keyFile(t, map[string]string{"type": "external_account"}))
	expect(floor4k().Key("gcp", "other.json"), reasonSecretMissing, "no entry other.json")
	expect(withKey(floor4k()), reasonKeyRefused, "service_account")
	e.wantCalls("", 0)

	e.storeKey(keyFile(t, nil))
	expect(withKey(floor4k()), "Resizing", "4000")
	for _, call := range e.google.Calls("") {
		framework.Equal(t, "the token of "+call.Method, call.Token, "")
	}
}

func TestParseKey(t *testing.T) {
	const private = "private-text"
	for field, value := range map[string]string{
		"type":            private,
		"token_uri":       tokenURL + "." + private + ".invalid",
		"universe_domain": private + ".invalid",
		"client_email":    private,
		"private_key":     private,
	} {
		_, err := parseKey(keyFile(t, map[string]string{field: value}))
		if err == nil || !strings.Contains(err.Error(), "its "+field) || strings.Contains(err.Error(), private) {
			t.Errorf("a bad %s: want an error that names it and does not quote it, got %v", field, err)
		}
	}
	clean := keyFile(t, nil)
	for _, data := range [][]byte{nil, []byte("null"), []byte("[]"), clean[:len(clean)/2]} {
		if _, err := parseKey(data); err == nil {
			t.Errorf("%.20q was accepted", data)
		}
	}
	fromWindows := append([]byte("\ufeff"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...)
	if framework.Must(parseKey(fromWindows))(t) != framework.Must(parseKey(clean))(t) {
		t.Error("a byte-order mark and CRLF changed the key")
	}
}
