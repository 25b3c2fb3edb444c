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
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// keeper keeps one certificate in the Secret, in the configurations' caBundles and in this process.
// Every replica runs one, and resource versions settle which of them writes.
type keeper struct {
	controller.Controller

	clients   kubernetes.Interface
	namespace string
	serving   atomic.Pointer[tls.Certificate]
	settled   atomic.Bool
}

func newKeeper(mgr manager.Manager, namespace string) (*keeper, error) {
	clients, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	k := &keeper{clients: clients, namespace: namespace}
	k.Controller, err = controller.NewUnmanaged("webhook-certificate", controller.Options{
		Reconciler:            reconcile.Func(k.keep),
		Logger:                mgr.GetLogger(),
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute),
		ReconciliationTimeout: time.Minute,
		SkipNameValidation:    new(true),
	})
	if err != nil {
		return nil, err
	}
	return k, errors.Join(
		k.Watch(changes(clients.CoreV1().RESTClient(), "secrets", namespace, &corev1.Secret{})),
		k.Watch(changes(clients.AdmissionregistrationV1().RESTClient(), "validatingwebhookconfigurations", "",
			&admissionregistrationv1.ValidatingWebhookConfiguration{})),
		k.Watch(changes(clients.AdmissionregistrationV1().RESTClient(), "mutatingwebhookconfigurations", "",
			&admissionregistrationv1.MutatingWebhookConfiguration{})),
	)
}

// changes watches the one object called Name. Unlike the manager's cache it does not stop the operator
// when it cannot sync: schedules matter more than the webhook.
func changes(api rest.Interface, resource, namespace string, kind client.Object) source.Func {
	return func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		wake := func() { queue.Add(reconcile.Request{NamespacedName: types.NamespacedName{Name: Name}}) }
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(api, resource, namespace, fields.OneTermEqualSelector("metadata.name", Name)),
			ObjectType:    kind,
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc:    func(any) { wake() },
				DeleteFunc: func(any) { wake() },
				UpdateFunc: func(before, after any) {
					if before.(client.Object).GetResourceVersion() != after.(client.Object).GetResourceVersion() {
						wake()
					}
				},
			},
		})
		go informer.RunWithContext(ctx)
		wake()
		return nil
	}
}

// NeedLeaderElection is false, because the Service sends reviews to the standby too.
func (*keeper) NeedLeaderElection() bool { return false }

func (k *keeper) keep(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	err := k.sync(ctx)
	switch {
	case apierrors.IsConflict(err):
		return reconcile.Result{}, nil // someone wrote first, and the watch will say so
	case apierrors.IsNotFound(err):
		log.FromContext(ctx).Info("The webhook is off until the chart is applied again", "cause", err.Error())
		k.settled.Store(true)
		return reconcile.Result{}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	k.settled.Store(true)
	return reconcile.Result{RequeueAfter: max(time.Until(renewal(k.serving.Load())), time.Second)}, nil
}

// sync reads the configurations before the Secret, all live, so that it never puts back an older caBundle.
func (k *keeper) sync(ctx context.Context) error {
	api := k.clients.AdmissionregistrationV1()
	validating, err := api.ValidatingWebhookConfigurations().Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(validating.Webhooks) != 1 {
		return fmt.Errorf("ValidatingWebhookConfiguration %s has %d webhooks; apply the chart's, which has one", Name, len(validating.Webhooks))
	}
	mutating, err := api.MutatingWebhookConfigurations().Get(ctx, Name, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	host, err := hostOf(validating.Webhooks[0].ClientConfig)
	if err != nil {
		return err
	}
	chain, err := k.serve(ctx, host)
	if err != nil {
		return err
	}
	if len(mutating.Webhooks) > 0 {
		if err := trust(ctx, api.MutatingWebhookConfigurations().Patch, mutating, &mutating.Webhooks[0].ClientConfig, chain); err != nil {
			return err
		}
	}
	return trust(ctx, api.ValidatingWebhookConfigurations().Patch, validating, &validating.Webhooks[0].ClientConfig, chain)
}

type patchFunc[T any] func(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)

// trust makes a chain the caBundle of a configuration's webhook.
func trust[T client.Object](ctx context.Context, send patchFunc[T], configuration T, caller *admissionregistrationv1.WebhookClientConfig, chain []byte) error {
	if bytes.Equal(caller.CABundle, chain) {
		return nil
	}
	patch := client.StrategicMergeFrom(configuration.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	caller.CABundle = chain
	data, err := patch.Data(configuration)
	if err != nil {
		return err
	}
	_, err = send(ctx, Name, patch.Type(), data, metav1.PatchOptions{FieldManager: v1alpha1.FieldManager})
	return err
}

// serve takes up the Secret's certificate, after replacing one that will not do, and returns its chain.
func (k *keeper) serve(ctx context.Context, host string) ([]byte, error) {
	secrets := k.clients.CoreV1().Secrets(k.namespace)
	secret, err := secrets.Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	certificate, err := load(secret.Data, host, time.Now())
	if err != nil {
		log.FromContext(ctx).Info("Issuing the webhook's certificate", "host", host, "cause", err.Error())
		if secret.Data, err = issue(host); err != nil {
			return nil, err
		}
		if certificate, err = load(secret.Data, host, time.Now()); err != nil {
			return nil, err
		}
		if _, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: v1alpha1.FieldManager}); err != nil {
			return nil, err
		}
	}
	k.serving.Store(certificate)
	return secret.Data[corev1.TLSCertKey], nil
}

func (k *keeper) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := k.serving.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("the webhook has no certificate yet")
}

func (k *keeper) ready(*http.Request) error {
	if !k.settled.Load() {
		return errors.New("the webhook's certificate is not in place yet")
	}
	return nil
}
