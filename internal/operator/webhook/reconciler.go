package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// certificateReconciler keeps one certificate in the Secret, in both caBundles and in the server.
// Every replica runs one, and resource versions decide which of them writes.
//
// open-policy-agent/cert-controller v0.16 cannot replace it. That lists every Secret of the namespace and every webhook
// configuration, which the shipped roles forbid, and it stops the manager, and so all schedules, when it may not or
// when the Secret is missing. It also leaves the kubelet to bring the certificate, and cannot issue one for an IP address.
type certificateReconciler struct {
	client      client.Client // uncached
	namespace   string
	certificate atomic.Pointer[tls.Certificate]
	ready       atomic.Bool
}

func addCertificateReconciler(mgr manager.Manager, namespace string) (*certificateReconciler, error) {
	uncached, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper(), FieldOwner: v1alpha1.FieldManager,
	})
	if err != nil {
		return nil, err
	}
	watcher, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	r := &certificateReconciler{client: uncached, namespace: namespace}
	c, err := controller.New("webhook-certificate", mgr, controller.Options{
		Reconciler:            r,
		NeedLeaderElection:    new(false), // the Service sends requests to the standby too
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute),
		ReconciliationTimeout: time.Minute,
		SkipNameValidation:    new(true),
	})
	if err != nil {
		return nil, err
	}
	admission := admissionregistrationv1.SchemeGroupVersion
	return r, errors.Join(
		c.Watch(namedSource(watcher, corev1.SchemeGroupVersion.WithResource("secrets"), namespace)),
		c.Watch(namedSource(watcher, admission.WithResource("validatingwebhookconfigurations"), "")),
		c.Watch(namedSource(watcher, admission.WithResource("mutatingwebhookconfigurations"), "")),
	)
}

// namedSource enqueues one request at the start, and whenever the object called Name changes.
// It does not use the manager's cache, which stops the operator when a list is forbidden.
func namedSource(watcher metadata.Interface, resource schema.GroupVersionResource, namespace string) source.Func {
	request := reconcile.Request{NamespacedName: client.ObjectKey{Name: Name}}
	byName := func(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + Name }
	return func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		informer := metadatainformer.NewFilteredMetadataInformer(watcher, resource, namespace, 0, nil, byName).Informer()
		go informer.RunWithContext(ctx)
		queue.Add(request)
		return (&source.Informer{
			Informer:   informer,
			Handler:    handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{request} }),
			Predicates: []predicate.Predicate{predicate.ResourceVersionChangedPredicate{}},
		}).Start(ctx, queue)
	}
}

func (r *certificateReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	switch err := r.sync(ctx); {
	case apierrors.IsConflict(err):
		return reconcile.Result{}, nil // the other write brings another request
	case apierrors.IsNotFound(err):
		log.FromContext(ctx).Info("The webhook is off until the chart is applied again", "cause", err.Error())
		r.ready.Store(true)
		return reconcile.Result{}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	r.ready.Store(true)
	return reconcile.Result{RequeueAfter: max(time.Until(renewalTime(r.certificate.Load())), time.Second)}, nil
}

// sync reads the configurations before the Secret, so that it never puts back an older caBundle.
func (r *certificateReconciler) sync(ctx context.Context) error {
	var validating admissionregistrationv1.ValidatingWebhookConfiguration
	if err := r.client.Get(ctx, client.ObjectKey{Name: Name}, &validating); err != nil {
		return err
	}
	if len(validating.Webhooks) != 1 {
		return fmt.Errorf("ValidatingWebhookConfiguration %s has %d webhooks; apply the chart's, which has one", Name, len(validating.Webhooks))
	}
	var mutating admissionregistrationv1.MutatingWebhookConfiguration
	if err := r.client.Get(ctx, client.ObjectKey{Name: Name}, &mutating); client.IgnoreNotFound(err) != nil {
		return err
	}
	host, err := hostOf(validating.Webhooks[0].ClientConfig)
	if err != nil {
		return err
	}
	chain, err := r.syncSecret(ctx, host)
	if err != nil {
		return err
	}
	if len(mutating.Webhooks) > 0 {
		if err := r.injectCABundle(ctx, &mutating, &mutating.Webhooks[0].ClientConfig, chain); err != nil {
			return err
		}
	}
	return r.injectCABundle(ctx, &validating, &validating.Webhooks[0].ClientConfig, chain)
}

// syncSecret gives the Secret's certificate to the server, after replacing it if need be, and returns its chain.
func (r *certificateReconciler) syncSecret(ctx context.Context, host string) ([]byte, error) {
	var secret corev1.Secret
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: Name}, &secret); err != nil {
		return nil, err
	}
	certificate, err := loadCertificate(secret.Data, host, time.Now())
	if err != nil {
		log.FromContext(ctx).Info("Issuing the webhook's certificate", "host", host, "cause", err.Error())
		if secret.Data, err = issueCertificate(host); err != nil {
			return nil, err
		}
		if certificate, err = loadCertificate(secret.Data, host, time.Now()); err != nil {
			return nil, err
		}
		if err := r.client.Update(ctx, &secret); err != nil {
			return nil, err
		}
	}
	r.certificate.Store(certificate)
	return secret.Data[corev1.TLSCertKey], nil
}

// injectCABundle sets the caBundle of a client config, which points into the configuration.
func (r *certificateReconciler) injectCABundle(ctx context.Context, configuration client.Object, config *admissionregistrationv1.WebhookClientConfig, bundle []byte) error {
	if bytes.Equal(config.CABundle, bundle) {
		return nil
	}
	patch := client.StrategicMergeFrom(configuration.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	config.CABundle = bundle
	return r.client.Patch(ctx, configuration, patch)
}

func (r *certificateReconciler) getCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := r.certificate.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("the webhook has no certificate yet")
}

func (r *certificateReconciler) checkReady(*http.Request) error {
	if !r.ready.Load() {
		return errors.New("the webhook's certificate is not in place yet")
	}
	return nil
}
