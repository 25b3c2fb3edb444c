// Package kube makes Tidetable's requests to an API server.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
)

// pageSize bounds the memory that a list of untrimmed objects takes.
const pageSize = 250

// Client is an uncached controller-runtime client that also speaks in targets.
type Client struct {
	client.WithWatch
	discovery *discovery.DiscoveryClient
}

// Scheme knows Tidetable's kinds and the built-in ones that it reads.
func Scheme() *runtime.Scheme {
	known := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(v1alpha1.AddToScheme, corev1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme,
		batchv1.AddToScheme, coordinationv1.AddToScheme, apiextensionsv1.AddToScheme)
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
	c := &Client{}
	if c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, connection); err != nil {
		return nil, err
	}
	c.WithWatch, err = client.NewWithWatch(config, client.Options{HTTPClient: connection, Scheme: Scheme(), FieldOwner: v1alpha1.FieldManager})
	return c, err
}

// Each lists page by page, into copies of an empty list, and returns the version of the whole.
func (c *Client) Each(ctx context.Context, empty client.ObjectList, namespace string, visit func(client.Object)) (version string, err error) {
	for next := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := c.List(ctx, page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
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

// ListOf returns an empty list for a kind: typed, and so sent as protobuf, where the kind is.
func (c *Client) ListOf(kind *target.Kind) client.ObjectList {
	gvk := kind.GroupVersion().WithKind(kind.Kind + "List")
	if _, untyped := kind.New().(*unstructured.Unstructured); !untyped {
		list, err := c.Scheme().New(gvk)
		utilruntime.Must(err)
		return list.(client.ObjectList)
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(gvk)
	return list
}

// Objects lists a kind in a namespace, or in all for "".
func (c *Client) Objects(ctx context.Context, kind *target.Kind, namespace string) ([]*target.Object, error) {
	var objects []*target.Object
	_, err := c.Each(ctx, c.ListOf(kind), namespace, func(o client.Object) { objects = append(objects, kind.Read(o)) })
	return objects, err
}

// Object reads one object, which is nil if it does not exist.
func (c *Client) Object(ctx context.Context, kind *target.Kind, namespace, name string) (*target.Object, error) {
	raw := kind.New()
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, raw); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return kind.Read(raw), nil
}

// Write sends a patch, in one request, and returns the object as it then is.
func (c *Client) Write(ctx context.Context, patch target.Patch) (*target.Object, error) {
	o := patch.Object
	root := path.Join("/apis", o.Kind.Group)
	if o.Kind.Group == "" {
		root = "/api"
	}
	request := c.discovery.RESTClient().Patch(types.MergePatchType).AbsPath(root, o.Kind.Version).
		NamespaceIfScoped(o.Namespace, !o.Kind.ClusterScoped).Resource(o.Kind.Resource).Name(o.Name).
		Param("fieldManager", v1alpha1.FieldManager).Body(patch.Request())
	if patch.Scales() {
		request.SubResource("scale").SetHeader("Accept", runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON)
	}
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, fmt.Errorf("writing %s: %w", o.Ref().Qualified(), err)
	}
	text, _ := result.Raw()
	if !patch.Scales() {
		return o.Kind.Decode(text, o.Namespace)
	}
	var scale autoscalingv1.Scale
	if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(text, nil, &scale); err != nil {
		return nil, fmt.Errorf("reading the answer to a write of %s: %w", o.Ref().Qualified(), err)
	}
	return patch.Result(scale.ResourceVersion), nil
}
