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

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator/webhook"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestACallerWhoCannotReadTheObjectLearnsNothing(t *testing.T) {
	c := start(t, withWebhook, controlplane.Options{})
	c.deployUnderFloor("helm")
	stored := c.Object(hpaRef)
	framework.Contains(t, c.callWebhook(webhook.DeployPath, stored), "Schedule/office/day")
	stored.SetUID("a-guess")
	guessed := c.callWebhook(webhook.DeployPath, stored)
	stored.SetName("absent")
	framework.Equal(t, "the answer for an object that exists", guessed, c.callWebhook(webhook.DeployPath, stored))

	c.Apply(build.Calendar("secret").Dates("2020-01-01"))
	review := func(workload, calendar string) string {
		return c.callWebhook(webhook.Path, build.Schedule("probe").Namespace(c.Namespace).Target("Deployment", workload).
			Rule("a", build.Always, build.Min(99)).Rule("b", build.OnDatesOf(calendar), build.Min(1)).Manifest())
	}
	framework.Equal(t, "the review of a Schedule whose objects exist", review("web", "secret"), review("absent", "absent"))
}

// callWebhook calls it as anyone who reaches its port can: with a new Schedule, or with a lower minReplicas on an HPA.
func (c cluster) callWebhook(path string, o *unstructured.Unstructured) string {
	c.T.Helper()
	request := &admissionv1.AdmissionRequest{Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(o.GroupVersionKind()), Namespace: o.GetNamespace(), Name: o.GetName()}
	proposed := o.DeepCopy()
	if request.Object.Object = proposed; path == webhook.DeployPath {
		request.Operation, request.OldObject.Object = admissionv1.Update, o
		c.Check(unstructured.SetNestedField(proposed.Object, int64(1), "spec", "minReplicas"))
	}
	body := framework.Must(json.Marshal(admissionv1.AdmissionReview{Request: request}))(c.T)
	secret := framework.Read[corev1.Secret](c.In(v1alpha1.DefaultNamespace), "Secret/"+webhook.Name)
	roots := framework.Must(certutil.NewPoolFromBytes(secret.Data[corev1.TLSCertKey]))(c.T)
	caller := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response, err := caller.Post("https://"+c.operator.options.Webhook.BindAddress+path, "application/json", strings.NewReader(string(body)))
	c.Check(err)
	defer response.Body.Close()
	return string(framework.Must(io.ReadAll(response.Body))(c.T))
}

// A webhook that never answers costs each caller its whole timeout, so an edge is on time only if it never calls.
func TestAnEdgeNeverCallsTheWebhook(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{})
	silent := framework.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	c.Deploy("helm", web(3), hpa(3, 30))
	c.Apply(office(build.Min(10)))
	c.AwaitReady(officeRef)
	c.Check(c.InstallWebhooks(t.Context(), silent.Addr().String()))
	calls := func() string {
		_, line, _ := strings.Cut(c.Kubectl("get", "--raw=/metrics"), `apiserver_admission_webhook_fail_open_count{name="deploy.tidetable.dev"`)
		line, _, _ = strings.Cut(line, "\n")
		return line
	}
	c.Eventually(func() error {
		if c.Deploy("helm", hpa(4, 30)); calls() == "" {
			return fmt.Errorf("the webhook is not called yet")
		}
		return nil
	})
	before := calls()
	c.at(9)
	c.AwaitRecord(webRef, "min=4 max=30", "min=10 max=30")
	c.at(17)
	c.AwaitRecord(webRef, "min=4 max=30", "min=4 max=30")
	framework.Equal(t, "calls of the webhook", calls(), before)
}
