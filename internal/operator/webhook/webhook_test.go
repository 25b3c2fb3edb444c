package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/test/controlplane"
)

// shipped returns the empty Secret and the configuration of config/install.yaml, with a URL in place of the Service.
func shipped(t *testing.T, address string) (*corev1.Secret, *admissionregistrationv1.ValidatingWebhookConfiguration) {
	manifests, err := os.ReadFile(filepath.Join(controlplane.Root, "config", "install.yaml"))
	must(t, err)
	objects, err := controlplane.Decode(string(manifests))
	must(t, err)
	secret, configuration := &corev1.Secret{}, &admissionregistrationv1.ValidatingWebhookConfiguration{}
	for kind, into := range map[string]client.Object{"Secret": secret, "ValidatingWebhookConfiguration": configuration} {
		i := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == kind })
		must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, into))
	}
	caller := &configuration.Webhooks[0].ClientConfig
	caller.Service, caller.URL = nil, new("https://"+address+*caller.Service.Path)
	return secret, configuration
}

// startReplica runs the webhook, refusing everything, and returns its /readyz.
func startReplica(t *testing.T, user *controlplane.User, address string) string {
	probes := controlplane.FreeAddress()
	mgr, err := manager.New(user.Config, manager.Options{
		Scheme: controlplane.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}, HealthProbeBindAddress: probes,
		Controller: config.Controller{CacheSyncTimeout: time.Second},
	})
	must(t, err)
	must(t, Setup(mgr, v1alpha1.DefaultNamespace, always(problem.Problem{Message: "reviewed"}), nil, Options{BindAddress: address}))
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return "http://" + probes + "/readyz"
}

// trusted checks that every replica's certificate is good under the caBundle, and that the API server gets its review.
func trusted(ctx context.Context, c *controlplane.ControlPlane, addresses []string) (bundle []byte, err error) {
	var configuration admissionregistrationv1.ValidatingWebhookConfiguration
	if err := c.Client.Get(ctx, client.ObjectKey{Name: Name}, &configuration); err != nil {
		return nil, err
	}
	bundle = configuration.Webhooks[0].ClientConfig.CABundle
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	for _, address := range addresses {
		connection, err := tls.Dial("tcp", address, &tls.Config{RootCAs: roots})
		if err != nil {
			return nil, err
		}
		connection.Close()
	}
	calendar := &v1alpha1.Calendar{Spec: v1alpha1.CalendarSpec{Holidays: []string{"US"}}}
	calendar.Name = "holidays"
	if answer := fmt.Sprint(c.Client.Create(ctx, calendar, client.DryRunAll)); !strings.HasSuffix(answer, "denied the request: reviewed") {
		return nil, errors.New("not reviewed: " + answer)
	}
	return bundle, nil
}

func TestReplicasKeepOneCertificate(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an API server")
	}
	ctx := t.Context()
	c := controlplane.New(t, controlplane.Options{Audit: true})
	operator, err := c.OperatorUser()
	must(t, err)
	addresses := []string{controlplane.FreeAddress(), controlplane.FreeAddress()}
	secret, configuration := shipped(t, addresses[0])
	awaitBundle := func(unless []byte) (bundle []byte) {
		t.Helper()
		controlplane.Eventually(t, func() (err error) {
			if bundle, err = trusted(ctx, c, addresses); err == nil && bytes.Equal(bundle, unless) {
				return errors.New("the certificate is still the old one")
			}
			return err
		})
		return bundle
	}

	nobody, err := c.NewUser("nobody")
	must(t, err)
	forbidden := startReplica(t, nobody, controlplane.FreeAddress())

	t.Log("replicas are ready without the webhook's objects, and take them up when they come")
	for _, address := range addresses {
		ready := startReplica(t, operator, address)
		controlplane.Eventually(t, func() error {
			_, err := controlplane.Fetch(ctx, ready)
			return err
		})
	}
	must(t, c.Client.Create(ctx, configuration.DeepCopy()))
	must(t, c.Client.Create(ctx, secret.DeepCopy()))
	first := awaitBundle(nil)

	t.Log("a configuration that is recreated gets the same caBundle")
	must(t, c.Client.Delete(ctx, configuration))
	must(t, c.Client.Create(ctx, configuration.DeepCopy()))
	if !bytes.Equal(awaitBundle(nil), first) {
		t.Error("the certificate changed")
	}

	t.Log("a Secret that is replaced by an empty one gets a new certificate")
	must(t, c.Client.Update(ctx, secret.DeepCopy()))
	awaitBundle(first)

	t.Log("a certificate is renewed when its time comes")
	const backdated = time.Hour
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{
		Host: "127.0.0.1", MaxAge: backdated + renewBefore + 3*time.Second,
	})
	must(t, err)
	secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
	must(t, c.Client.Update(ctx, secret))
	controlplane.Eventually(t, func() error {
		must(t, c.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret))
		if bytes.Equal(secret.Data[corev1.TLSCertKey], chain) {
			return errors.New("not renewed")
		}
		return nil
	})
	awaitBundle(chain)

	t.Log("then they make no more requests")
	audit, err := c.OpenAudit()
	must(t, err)
	controlplane.Eventually(t, func() error {
		time.Sleep(3 * time.Second)
		requests, err := audit.Read()
		if i := slices.IndexFunc(requests, func(r controlplane.Request) bool { return r.User.Username == operator.Name }); i >= 0 {
			return fmt.Errorf("%s %s", requests[i].Verb, requests[i].URI)
		}
		return err
	})

	t.Log("a replica without the roles is still running, and not ready")
	response, err := http.Get(forbidden)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusInternalServerError {
		t.Errorf("/readyz answered %s", response.Status)
	}
}
