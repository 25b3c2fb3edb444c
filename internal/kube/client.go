// Package kube makes Tidetable's requests to an API server, and watches it.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// pageSize bounds the memory that a list of untrimmed objects takes.
const pageSize = 250

// Concurrency is how many kinds a command reads at once.
const Concurrency = 16

// RequestTimeout ends a request of the operator's, so that one that hangs does not keep its worker.
const RequestTimeout = 10 * time.Second

// Client is an uncached controller-runtime client that also reads and writes trimmed objects and records.
type Client struct {
	client.WithWatch
	// Namespaces are those that watches follow. With none they follow the whole cluster.
	Namespaces []string
	// ReadOnly is true for a caller that follows the kinds of target without writing them.
	ReadOnly bool
	// Regained, if it is set, is told of a namespace that is no longer Unread.
	Regained func(namespace string)

	unreadMu  sync.Mutex
	unread    map[string][]*Watcher
	discovery *discovery.DiscoveryClient
	core      *corev1client.CoreV1Client
}

// Scheme knows Tidetable's kinds and the built-in ones that it reads.
func Scheme() *runtime.Scheme {
	known := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(v1alpha1.AddToScheme, corev1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme,
		batchv1.AddToScheme, coordinationv1.AddToScheme, apiextensionsv1.AddToScheme, authenticationv1.AddToScheme, authorizationv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(known))
	return known
}

// New connects without a client-side rate limit: callers bound their concurrency, and the API server's 429s are honoured.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.DisableCompression, config.UserAgent = -1, true, cmp.Or(config.UserAgent, v1alpha1.FieldManager)
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Client{unread: map[string][]*Watcher{}}
	if c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, connection); err != nil {
		return nil, err
	}
	if c.core, err = corev1client.NewForConfigAndClient(config, connection); err != nil {
		return nil, err
	}
	c.WithWatch, err = client.NewWithWatch(config, client.Options{HTTPClient: connection, Scheme: Scheme(), FieldOwner: v1alpha1.FieldManager})
	return c, err
}

// Each lists page by page, into copies of an empty list, and returns the version of the whole.
func (c *Client) Each(ctx context.Context, empty client.ObjectList, namespace string, visit func(client.Object), options ...client.ListOption) (version string, err error) {
	for next := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := c.List(ctx, page, append(options, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next))...); err != nil {
			return "", err
		}
		err := meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			visit(item.(client.Object))
			return nil
		})
		if next = page.GetContinue(); err != nil || next == "" {
			return page.GetResourceVersion(), err
		}
	}
}

// PatchStatus replaces an object's status in one request, and reads the answer into the object. One that is gone is no error.
func PatchStatus[S any](ctx context.Context, c *Client, obj client.Object, status *S) error {
	text, err := json.Marshal(status)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`, obj.GetUID(), text)
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	return client.IgnoreNotFound(c.Status().Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch)))
}
