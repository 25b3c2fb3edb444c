package kube

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Namespaced reports whether watches follow only some namespaces.
func (c *Client) Namespaced() bool { return len(c.Namespaces) > 0 }

// WatchedNamespaces returns the Namespaces, or else "" for all.
func (c *Client) WatchedNamespaces() []string {
	if c.Namespaced() {
		return c.Namespaces
	}
	return []string{metav1.NamespaceAll}
}

// limited reports whether the caller is other than the operator of a whole cluster, and so may lack any right outside its namespaces.
func (c *Client) limited() bool { return c.Namespaced() || c.ReadOnly }

// hasLost reports whether the caller has no rights in one of its several namespaces, as after that was deleted.
func (c *Client) hasLost(ctx context.Context, namespace string) bool {
	if len(c.Namespaces) < 2 || namespace == "" {
		return false
	}
	allowed, err := c.May(ctx, &authorizationv1.ResourceAttributes{Verb: "list", Group: v1alpha1.GroupVersion.Group, Resource: "schedules", Namespace: namespace})
	return err == nil && !allowed
}

// markUnread notes that a watcher has yet to list a namespace that was lost.
func (c *Client) markUnread(namespace string, w *Watcher) {
	c.unreadMu.Lock()
	defer c.unreadMu.Unlock()
	if len(c.unread[namespace]) == 0 {
		log.Log.Error(errUnread(namespace), "Going on without a namespace")
	}
	c.unread[namespace] = lo.Union(c.unread[namespace], []*Watcher{w})
}

func (c *Client) markRead(namespace string, w *Watcher) {
	c.unreadMu.Lock()
	last := slices.Equal(c.unread[namespace], []*Watcher{w})
	c.unread[namespace] = lo.Without(c.unread[namespace], w)
	c.unreadMu.Unlock()
	if last && c.Regained != nil {
		c.Regained(namespace)
	}
}

func errUnread(namespace string) error {
	return fmt.Errorf("the namespace %s is gone, or may not be read", namespace)
}

// Unread returns an error while what is known of a namespace is incomplete, since the rights there were lost.
func (c *Client) Unread(namespace string) error {
	c.unreadMu.Lock()
	defer c.unreadMu.Unlock()
	if len(c.unread[namespace]) > 0 {
		return errUnread(namespace)
	}
	return nil
}

// NamespaceKind is that of the Namespaces, whose labels a Watcher can follow with no more than a Role in each.
var NamespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")

// ownNamespace lists and watches one Namespace by its path. A Role there allows that, but not a field selector.
type ownNamespace struct {
	client *Client
	name   string
}

func (n ownNamespace) list(ctx context.Context, visit func(client.Object)) (version string, err error) {
	namespace, err := n.client.core.Namespaces().Get(ctx, n.name, metav1.GetOptions{})
	if err == nil {
		visit(namespace)
	}
	return "", err
}

// watch starts from the present state, since the object's own version is soon too old to start from.
func (n ownNamespace) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.ResourceVersion = ""
	return n.client.core.RESTClient().Get().AbsPath("/api/v1/watch/namespaces", n.name).VersionedParams(&options, scheme.ParameterCodec).Watch(ctx)
}
