package webhook

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestReconcile(t *testing.T) {
	const namespace, host = "tides", "tidetable.tides.svc"
	const wroteSecret, wroteMutating, wroteValidating = "Secret", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"
	secret := func(chain, key []byte) client.Object {
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: Name},
			Data:       map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key},
		}
	}
	config := func(bundle []byte) admissionregistrationv1.WebhookClientConfig {
		return admissionregistrationv1.WebhookClientConfig{URL: new("https://" + host), CABundle: bundle}
	}
	validating := func(bundle []byte) client.Object {
		return &admissionregistrationv1.ValidatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: Name},
			Webhooks:   []admissionregistrationv1.ValidatingWebhook{{Name: "validate", ClientConfig: config(bundle)}},
		}
	}
	mutating := func(bundle []byte) client.Object {
		return &admissionregistrationv1.MutatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: Name},
			Webhooks:   []admissionregistrationv1.MutatingWebhook{{Name: "deploy", ClientConfig: config(bundle)}},
		}
	}
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
	must(t, err)
	oldChain, oldKey, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: renewBefore})
	must(t, err)
	fresh := []client.Object{secret(nil, nil), mutating(nil), validating(nil)}
	all := []string{wroteSecret, wroteMutating, wroteValidating}

	for name, c := range map[string]struct {
		objects  []client.Object
		writeErr error

		writes                []string
		serving, ready, fails bool
	}{
		"a fresh install": {objects: fresh, writes: all, serving: true, ready: true},
		"a restart": {
			objects: []client.Object{secret(chain, key), mutating(chain), validating(chain)},
			serving: true, ready: true,
		},
		"a certificate that is due": {
			objects: []client.Object{secret(oldChain, oldKey), mutating(oldChain), validating(oldChain)},
			writes:  all, serving: true, ready: true,
		},
		"one stale caBundle": {
			objects: []client.Object{secret(chain, key), mutating(oldChain), validating(chain)},
			writes:  []string{wroteMutating}, serving: true, ready: true,
		},
		"no mutating configuration": {
			objects: []client.Object{secret(chain, key), validating(nil)},
			writes:  []string{wroteValidating}, serving: true, ready: true,
		},
		"no validating configuration": {objects: []client.Object{secret(nil, nil), mutating(nil)}, ready: true},
		"no Secret":                   {objects: []client.Object{mutating(nil), validating(nil)}, ready: true},
		"a configuration without webhooks": {
			objects: []client.Object{secret(nil, nil), &admissionregistrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: Name}}},
			fails:   true,
		},
		"another replica wrote first": {
			objects: fresh, writeErr: apierrors.NewConflict(schema.GroupResource{}, Name, errors.New("modified")),
			writes: []string{wroteSecret},
		},
		"a forbidden write": {
			objects: fresh, writeErr: apierrors.NewForbidden(schema.GroupResource{}, Name, errors.New("no role")),
			writes: []string{wroteSecret}, fails: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var writes []string
			var bundles [][]byte
			write := func(o client.Object) error {
				writes = append(writes, reflect.TypeOf(o).Elem().Name())
				switch o := o.(type) {
				case *admissionregistrationv1.MutatingWebhookConfiguration:
					bundles = append(bundles, o.Webhooks[0].ClientConfig.CABundle)
				case *admissionregistrationv1.ValidatingWebhookConfiguration:
					bundles = append(bundles, o.Webhooks[0].ClientConfig.CABundle)
				}
				return c.writeErr
			}
			r := &certificateReconciler{namespace: namespace, client: interceptor.NewClient(fake.NewClientBuilder().WithObjects(c.objects...).Build(), interceptor.Funcs{
				Update: func(_ context.Context, _ client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
					return write(o)
				},
				Patch: func(_ context.Context, _ client.WithWatch, o client.Object, _ client.Patch, _ ...client.PatchOption) error {
					return write(o)
				},
			})}

			result, err := r.Reconcile(t.Context(), reconcile.Request{})
			served, _ := r.getCertificate(nil)
			ready := r.checkReady(nil) == nil
			if !slices.Equal(writes, c.writes) || (served != nil) != c.serving || ready != c.ready || (err != nil) != c.fails {
				t.Fatalf("wrote %q, serving is %t, ready is %t, the error is %v", writes, served != nil, ready, err)
			}
			if renews := (result.RequeueAfter - (lifetime - renewBefore)).Abs() < 2*time.Hour; renews != c.serving {
				t.Errorf("requeued after %s", result.RequeueAfter)
			}
			for _, bundle := range bundles {
				certificates, err := certutil.ParseCertsPEM(bundle)
				if must(t, err); !bytes.Equal(certificates[0].Raw, served.Leaf.Raw) {
					t.Error("a caBundle is not the served certificate's chain")
				}
			}
		})
	}
}
