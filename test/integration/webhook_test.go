package integration

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator/webhook"
	"tidetable.dev/tidetable/test/controlplane"
)

func TestACallerWhoCannotReadTheObjectLearnsNothing(t *testing.T) {
	t.Parallel()
	s := newRigWithWebhook(t, controlplane.Options{}).scene(t, "default")
	s.at(12)
	s.apply(deployment("web", 3), hpa("web", "web", 3, 30), office("min: 10"))
	s.awaitRecord("web", "min=3 max=30", "min=10 max=30")
	stored := s.fetch(scaler)
	s.mustSay(s.callWebhook(webhook.DeployPath, stored), "Schedule/office/day")
	stored.SetUID("a-guess")
	guessed := s.callWebhook(webhook.DeployPath, stored)
	stored.SetName("absent")
	if absent := s.callWebhook(webhook.DeployPath, stored); guessed != absent {
		s.t.Errorf("an object that exists gives %s, and one that does not %s", guessed, absent)
	}

	s.apply(own("Calendar", "secret", `dates: ["2020-01-01"]`))
	review := func(workload, calendar string) string {
		probe, err := controlplane.Decode(own("Schedule", "probe", fmt.Sprintf(`target: {kind: Deployment, name: %s},
				rules: [{name: a, set: {min: 99}}, {name: b, when: {calendar: %s}, set: {min: 1}}]`, workload, calendar)))
		s.check(err)
		probe[0].SetNamespace(s.namespace)
		return s.callWebhook(webhook.Path, probe[0])
	}
	if existing, absent := review("web", "secret"), review("absent", "absent"); existing != absent {
		s.t.Errorf("objects that exist give %s, and others %s", existing, absent)
	}
}

// callWebhook calls it as anyone who reaches its port can: with a new Schedule, or with a lower minReplicas on an HPA.
func (s scene) callWebhook(path string, o *unstructured.Unstructured) string {
	s.t.Helper()
	request := &admissionv1.AdmissionRequest{Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(o.GroupVersionKind()), Namespace: o.GetNamespace(), Name: o.GetName()}
	proposed := o.DeepCopy()
	if request.Object.Object = proposed; path == webhook.DeployPath {
		request.Operation, request.OldObject.Object = admissionv1.Update, o
		s.check(unstructured.SetNestedField(proposed.Object, int64(1), "spec", "minReplicas"))
	}
	body, err := json.Marshal(admissionv1.AdmissionReview{Request: request})
	s.check(err)
	var secret corev1.Secret
	s.check(s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: v1alpha1.DefaultNamespace, Name: webhook.Name}, &secret))
	roots, err := certutil.NewPoolFromBytes(secret.Data[corev1.TLSCertKey])
	s.check(err)
	caller := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response, err := caller.Post("https://"+s.webhook.BindAddress+path, "application/json", strings.NewReader(string(body)))
	s.check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.check(err)
	return string(answer)
}

// A webhook that never answers costs each caller its whole timeout, so an edge is on time only if it never calls.
func TestAnEdgeNeverCallsTheWebhook(t *testing.T) {
	t.Parallel()
	r := newRig(t, controlplane.Options{})
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	s := r.scene(t, "default")
	s.at(6)
	s.deploy("helm", deployment("web", 3), hpa("web", "web", 3, 30))
	s.apply(office("min: 10"))
	s.awaitReady("Schedule/office")
	s.check(s.InstallWebhooks(t.Context(), silent.Addr().String()))
	calls := func() string {
		metrics := s.Clientset.RESTClient().Get().AbsPath("/metrics")
		text, err := metrics.DoRaw(t.Context())
		s.check(err)
		_, line, _ := strings.Cut(string(text), `apiserver_admission_webhook_fail_open_count{name="deploy.tidetable.dev"`)
		line, _, _ = strings.Cut(line, "\n")
		return line
	}
	controlplane.Eventually(t, func() error {
		if s.deploy("helm", hpa("web", "web", 4, 30)); calls() == "" {
			return fmt.Errorf("the webhook is not called yet")
		}
		return nil
	})
	before := calls()
	s.at(9)
	s.awaitRecord("web", "min=4 max=30", "min=10 max=30")
	s.at(17)
	s.awaitRecord("web", "min=4 max=30", "min=4 max=30")
	if after := calls(); after != before {
		t.Errorf("the calls went from %s to %s", before, after)
	}
}
