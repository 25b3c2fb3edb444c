package cache

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
)

func (c *Cache) pauseWatcher(kind string, list client.ObjectList) *kube.Watcher {
	change := func(namespace string, edit func()) {
		c.mu.Lock()
		edit()
		c.mu.Unlock()
		c.OnRecheck.Notify(func(key object.Ref) bool { return namespace == "" || key.Namespace == namespace })
	}
	return &kube.Watcher{
		List: list, ClusterScoped: kind == v1alpha1.KindClusterPause,
		Put: func(obj client.Object) {
			change(obj.GetNamespace(), func() { c.inventory.PutPause(source.CompilePause(obj)) })
		},
		Remove: func(name client.ObjectKey, _ string) {
			change(name.Namespace, func() { c.inventory.RemovePause(source.Key{Kind: kind, Namespace: name.Namespace, Name: name.Name}) })
		},
	}
}
