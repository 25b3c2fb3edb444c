package kube

import (
	"context"
	"fmt"
	"path"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// newList returns a typed list where it can, since that is sent as protobuf.
func (c *Client) newList(kind *object.Kind) client.ObjectList {
	gvk := kind.GroupVersion().WithKind(kind.Kind + "List")
	if kind.NewTyped != nil {
		list, err := c.Scheme().New(gvk)
		utilruntime.Must(err)
		return list.(client.ObjectList)
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(gvk)
	return list
}

// Scope is the part of a cluster to read.
type Scope struct {
	// Namespace is "" for all.
	Namespace string
	// ClusterScoped includes the objects that are in no namespace.
	ClusterScoped bool
}

// ListObjects lists a kind that has been resolved.
func (c *Client) ListObjects(ctx context.Context, kind *object.Kind, scope Scope) (objects []*object.Object, err error) {
	if !kind.ClusterScoped || scope.ClusterScoped {
		_, err = c.Each(ctx, c.newList(kind), scope.Namespace, func(o client.Object) { objects = append(objects, kind.Read(o)) })
	}
	return objects, err
}

// GetObject reads one object, which is nil if it does not exist.
func (c *Client) GetObject(ctx context.Context, kind *object.Kind, namespace, name string) (*object.Object, error) {
	raw := kind.New()
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, raw); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return kind.Read(raw), nil
}

// PatchObject sends a patch, in one request, and returns the object as it then is.
func (c *Client) PatchObject(ctx context.Context, patch object.Patch) (*object.Object, error) {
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
