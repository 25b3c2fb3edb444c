// Package public keeps a PublicClusterSchedule for each ClusterSchedule.
package public

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// Reconciler writes a copy when it differs from its ClusterSchedule.
type Reconciler struct {
	cache  *cache.Cache
	client *kube.Client
	queue  *queue.Queue[string]
	copies sync.Map // of *v1alpha1.PublicClusterSchedule, by name
}

// New returns a reconciler that gives way while the gate is closed.
func New(c *cache.Cache, client *kube.Client, gate *queue.Gate) *Reconciler {
	r := &Reconciler{cache: c, client: client}
	r.queue = queue.New("public-cluster-schedules", 1, queue.Behind(gate, r.reconcile))
	return r
}

// Start reconciles until the context ends. The cache must have synced.
func (r *Reconciler) Start(ctx context.Context) error {
	enqueue := func(key source.Key) {
		if key.Kind == v1alpha1.KindClusterSchedule {
			r.queue.Add(key.Name)
		}
	}
	listed := make(chan struct{})
	markListed := sync.OnceFunc(func() { close(listed) })
	watcher := &kube.Watcher{
		Client: r.client, List: &v1alpha1.PublicClusterScheduleList{}, ClusterScoped: true,
		Put: func(obj client.Object) {
			r.copies.Store(obj.GetName(), obj)
			r.queue.Add(obj.GetName())
		},
		Remove: func(key client.ObjectKey, _ string) {
			r.copies.Delete(key.Name)
			r.queue.Add(key.Name)
		},
		Listed: func(error) { markListed() },
	}
	go watcher.Run(ctx)
	r.cache.OnSource.Add(enqueue)
	for _, s := range r.cache.Sources(func(s *source.Source) bool { return s.Key.Namespace == "" }) {
		enqueue(s.Key)
	}
	select {
	case <-listed:
	case <-ctx.Done():
	}
	return r.queue.Start(ctx)
}

// reconcile leaves a conflict to the watch, which brings the newer copy.
func (r *Reconciler) reconcile(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	s, exists := r.cache.Source(source.Key{Kind: v1alpha1.KindClusterSchedule, Name: name})
	found, copied := r.copies.Load(name)
	wanted := &v1alpha1.PublicClusterSchedule{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if !exists {
		if !copied {
			return nil
		}
		return client.IgnoreNotFound(r.client.Delete(ctx, wanted))
	}
	wanted.Spec, wanted.Status.Skipped.NotPermitted = *s.Schedule().Spec.DeepCopy(), slices.Clone(source.NotPermitted(s.Object))
	if !copied {
		return client.IgnoreAlreadyExists(r.client.Create(ctx, wanted))
	}
	stored := found.(*v1alpha1.PublicClusterSchedule)
	if equality.Semantic.DeepEqual(stored.Spec, wanted.Spec) && equality.Semantic.DeepEqual(stored.Status, wanted.Status) {
		return nil
	}
	wanted.ResourceVersion = stored.ResourceVersion
	if err := r.client.Update(ctx, wanted); !apierrors.IsConflict(err) {
		return client.IgnoreNotFound(err)
	}
	return nil
}
