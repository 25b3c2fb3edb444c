package webhook

import (
	"crypto/x509"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCertificateIsValidForTheWebhooksHost(t *testing.T) {
	for want, config := range map[string]admissionregistrationv1.WebhookClientConfig{
		"tidetable.tides.svc":   {Service: &admissionregistrationv1.ServiceReference{Namespace: "tides", Name: "tidetable"}},
		"tidetable.example.com": {URL: new("https://tidetable.example.com:9443/validate")},
		"::1":                   {URL: new("https://[::1]:9443/validate")},
	} {
		host, err := hostOf(config)
		must(t, err)
		data, err := issueCertificate(host)
		must(t, err)
		certificate, err := loadCertificate(data, host, time.Now())
		must(t, err)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(data[corev1.TLSCertKey])
		if _, err := certificate.Leaf.Verify(x509.VerifyOptions{DNSName: want, Roots: roots, CurrentTime: renewalTime(certificate)}); err != nil {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestWhenACertificateIsReplaced(t *testing.T) {
	const host, month = "tidetable.tides.svc", 30 * 24 * time.Hour
	data, err := issueCertificate(host)
	must(t, err)
	other, err := issueCertificate(host)
	must(t, err)
	other[corev1.TLSCertKey] = data[corev1.TLSCertKey]

	for _, c := range []struct {
		name string
		data map[string][]byte
		host string
		age  time.Duration
		kept bool
	}{
		{"after seven months", data, host, 7 * month, true},
		{"after nine months", data, host, 9 * month, false},
		{"for another host", data, "tidetable.elsewhere.svc", 0, false},
		{"with another's key", other, host, 0, false},
		{"empty", nil, host, 0, false},
	} {
		if _, err := loadCertificate(c.data, c.host, time.Now().Add(c.age)); (err == nil) != c.kept {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}
