package webhook

import (
	"crypto/tls"
	"fmt"
	"net/url"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
)

const (
	lifetime = 365 * 24 * time.Hour
	// renewBefore leaves months in which to notice that renewals fail.
	renewBefore = lifetime / 3
)

// hostOf returns the name under which the API server calls a webhook.
func hostOf(config admissionregistrationv1.WebhookClientConfig) (string, error) {
	if config.Service != nil {
		return fmt.Sprintf("%s.%s.svc", config.Service.Name, config.Service.Namespace), nil
	}
	address, err := url.Parse(*config.URL) // the API server demands one of the two
	if err != nil {
		return "", err
	}
	return address.Hostname(), nil
}

// issueCertificate returns the Secret's data. The chain ends in a CA whose key is discarded, and is also the caBundle.
func issueCertificate(host string) (map[string][]byte, error) {
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
	return map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}, err
}

// loadCertificate parses the Secret's data, or says why a new certificate is needed.
func loadCertificate(data map[string][]byte, host string, now time.Time) (*tls.Certificate, error) {
	certificate, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	if !now.Before(renewalTime(&certificate)) {
		return nil, fmt.Errorf("the certificate expires at %s", certificate.Leaf.NotAfter.Format(time.RFC3339))
	}
	return &certificate, certificate.Leaf.VerifyHostname(host)
}

func renewalTime(certificate *tls.Certificate) time.Time {
	return certificate.Leaf.NotAfter.Add(-renewBefore)
}
