package spanner

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/fakespanner"
)

const (
	withKey  = ", credentials: {secretRef: {name: gcp, key: key.json}}"
	keyEmail = "tenant@my-project.iam.gserviceaccount.com"
)

var privateKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// keyFile returns a service-account key with some fields replaced.
func keyFile(t *testing.T, changes map[string]string) []byte {
	der := must(x509.MarshalPKCS8PrivateKey(privateKey()))(t)
	fields := map[string]string{
		"type": "service_account", "client_email": keyEmail, "token_uri": tokenURL, "universe_domain": universe,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
	}
	maps.Copy(fields, changes)
	return must(json.MarshalIndent(fields, "", "  "))(t)
}

func (w *world) storeKey(data []byte) {
	secret := corev1apply.Secret("gcp", w.orders.Namespace).WithData(map[string][]byte{"key.json": data})
	w.check(w.cluster.Client.Apply(w.Context(), secret, client.FieldOwner("test")))
}

// allowSecrets grants the operator what the Helm value spanner.secretNamespaces does: get, and nothing else.
func (w *world) allowSecrets() {
	w.check(w.cluster.Apply(w.Context(), fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: keys, namespace: %s}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: keys, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: keys}
subjects: [{kind: User, name: %q}]
`, w.orders.Namespace, w.operator.Name)))
	controlplane.Eventually(w, func() error {
		return client.IgnoreNotFound(w.operator.Client.Get(w.Context(), w.orders, &corev1.Secret{}))
	})
}

func TestATenantIsRefusedTheOperatorsIdentity(t *testing.T) {
	w, service := newSecureWorld(t, fakespanner.Instance{Size: 1000})
	tenant := w.newKey()
	for _, c := range []struct {
		key        client.ObjectKey
		more, flag string
	}{
		{tenant, "", "--spanner-grant=namespace=" + tenant.Namespace + ",instance=my-project/orders"},
		{tenant, ", credentials: {}", "instance=my-project/orders"},
		{w.orders, ", credentials: {impersonate: " + scaler + "}", "instance=my-project/orders,impersonate=" + scaler},
		{client.ObjectKey{Namespace: w.orders.Namespace, Name: "other"}, ", instance: {projectId: my-project-2, instanceId: orders}", "instance=my-project-2/orders"},
	} {
		w.apply(c.key, floor4k+c.more)
		w.pass(c.key)
		w.want(c.key, false, reasonNotGranted, c.flag)
	}
	w.wantCalls("", 0)
	wantEqual(t, "token requests and discoveries", service.requests+service.discoveries, 0)
}

func TestChecksApplyWithoutTLSAndNoTokenIsSent(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 1000})
	w.reconciler.grants = nil
	expect := func(credentials, reason, says string) {
		t.Helper()
		w.apply(w.orders, floor4k+credentials)
		w.pass(w.orders)
		w.want(w.orders, false, reason, says)
	}
	expect("", reasonNotGranted, "--spanner-grant")
	expect(withKey, reasonSecretForbidden, "spanner.secretNamespaces")
	w.allowSecrets()
	expect(withKey, reasonSecretMissing, "no Secret gcp")
	w.storeKey(keyFile(t, map[string]string{"type": "external_account"}))
	expect(", credentials: {secretRef: {name: gcp, key: other.json}}", reasonSecretMissing, "no entry other.json")
	expect(withKey, reasonKeyRefused, "service_account")
	w.wantCalls("", 0)

	w.storeKey(keyFile(t, nil))
	expect(withKey, "Resizing", "4000")
	for _, call := range w.google.Calls("") {
		wantEqual(t, "the token of "+call.Method, call.Token, "")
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
	if must(parseKey(fromWindows))(t) != must(parseKey(clean))(t) {
		t.Error("a byte-order mark and CRLF changed the key")
	}
}
