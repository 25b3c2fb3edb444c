package kube

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/shrink"
)

// retry is quick, because an edge may be waiting for the API server to come back.
var retry = wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 4, Cap: time.Second}

// slowRetry is for what is forbidden, and may stay so for good.
var slowRetry = wait.Backoff{Duration: 2 * time.Second, Factor: 2, Steps: math.MaxInt, Cap: 5 * time.Minute}

// Watcher follows one kind in its client's namespaces, and keeps no object: each is handed on as it arrives.
// Its functions are never called concurrently.
//
// It is client-go's reflector without the informer around it, whose backoff is fixed: an informer saw its first event up
// to 18 s after an outage of 20 s, and up to 93 s after one of 44 s. Without streaming lists it also holds the whole
// untrimmed list, and peaked at 249 MiB for 10,000 Deployments, against 64.
type Watcher struct {
	Client *Client
	// List is an empty list of the kind.
	List client.ObjectList
	// Name, if it is set, is that of the one object to follow.
	Name string
	// ClusterScoped is true for a kind that is in no namespace. To a limited client, it is empty until it is first allowed.
	ClusterScoped bool
	Put           func(o client.Object)
	// Remove gets the version at which the object was known to be gone.
	Remove func(key client.ObjectKey, version string)
	// Listed is told the result of each full list, after its objects.
	Listed func(err error)

	mu         sync.Mutex
	known      sets.Set[client.ObjectKey]
	everListed bool
	// ofTargets is true for a KindWatcher's.
	ofTargets bool
}

// errEnded stops the watches of a kind in other namespaces, once one has ended.
var errEnded = errors.New("the watch has ended")

// Run follows the kind until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	slowly := slowRetry.DelayFunc()
	_ = retry.DelayWithReset(clock.RealClock{}, time.Minute).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		switch err := w.follow(ctx); {
		case err == nil || ctx.Err() != nil:
		case apierrors.IsForbidden(err) && w.ClusterScoped && w.Client.limited() && !w.everListed:
			log.FromContext(ctx).Info("Going on without a kind", "reason", err.Error())
			w.Listed(nil)
			sleep(ctx, slowly())
		default:
			log.FromContext(ctx).Error(err, "Watching failed")
		}
		return false, nil
	})
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// follow lists, then watches until a watch cannot be resumed.
func (w *Watcher) follow(ctx context.Context) error {
	namespaces := w.Client.WatchedNamespaces()
	if w.ClusterScoped {
		namespaces = []string{metav1.NamespaceAll}
	}
	unlisted := sets.New(namespaces...)
	group, ctx := errgroup.WithContext(ctx)
	for _, namespace := range namespaces {
		group.Go(func() error {
			return w.followIn(ctx, namespace, func(err error) {
				w.mu.Lock()
				defer w.mu.Unlock()
				if ctx.Err() == nil && (err != nil || unlisted.Delete(namespace).Len() == 0) {
					w.everListed = w.everListed || err == nil
					w.Listed(err)
				}
			})
		})
	}
	if err := group.Wait(); !errors.Is(err, errEnded) {
		return err
	}
	return nil
}

// followIn waits for a namespace that is lost, which meanwhile counts as listed, so that the others go on.
func (w *Watcher) followIn(ctx context.Context, namespace string, listed func(error)) error {
	list, watch := w.requests(namespace)
	source := &cache.ListWatch{WatchFuncWithContext: watch}
	// The reflector would hold a whole untrimmed list at once, so it is given none, only the version to watch from.
	source.ListWithContextFunc = func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
		version, err := w.replace(ctx, namespace, list)
		for slowly := slowRetry.DelayFunc(); apierrors.IsForbidden(err) && w.Client.hasLost(ctx, namespace); {
			w.Client.markUnread(namespace, w)
			listed(nil)
			sleep(ctx, slowly())
			version, err = w.replace(ctx, namespace, list)
		}
		// A kind that is forbidden in a namespace that is not lost has been turned off, and its state says so.
		if err == nil || apierrors.IsForbidden(err) && w.ofTargets {
			w.Client.markRead(namespace, w)
		}
		listed(err)
		return &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}, err
	}
	reflector := cache.NewReflectorWithOptions(source, nil, store{w}, cache.ReflectorOptions{Name: "tidetable", Backoff: new(retry)})
	return cmp.Or(reflector.ListAndWatchWithContext(ctx), errEnded)
}

type listFunc func(ctx context.Context, visit func(client.Object)) (version string, err error)

// requests returns those for the kind's objects in one namespace, or in all.
func (w *Watcher) requests(namespace string) (listFunc, cache.WatchFuncWithContext) {
	if namespace != "" && w.List.GetObjectKind().GroupVersionKind().Kind == NamespaceKind.Kind+"List" {
		own := ownNamespace{w.Client, namespace}
		return own.list, own.watch
	}
	var selector client.ListOption = &client.ListOptions{}
	if w.Name != "" {
		selector = client.MatchingFields{metav1.ObjectNameField: w.Name}
	}
	list := func(ctx context.Context, visit func(client.Object)) (string, error) {
		return w.Client.Each(ctx, w.List, namespace, visit, selector)
	}
	return list, func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		return w.Client.Watch(ctx, w.List.DeepCopyObject().(client.ObjectList), &client.ListOptions{Raw: &options, Namespace: namespace}, selector)
	}
}

// replace hands on what a list has, and removes what else was known in its namespace.
func (w *Watcher) replace(ctx context.Context, namespace string, list listFunc) (version string, err error) {
	listed := sets.New[client.ObjectKey]()
	version, err = list(ctx, func(o client.Object) {
		listed.Insert(client.ObjectKeyFromObject(o))
		w.put(o)
	})
	if err == nil {
		w.removeWhere(version, func(key client.ObjectKey) bool {
			return !listed.Has(key) && (namespace == "" || key.Namespace == namespace)
		})
	}
	return version, err
}

func (w *Watcher) put(o client.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.known == nil {
		w.known = sets.New[client.ObjectKey]()
	}
	w.known.Insert(client.ObjectKeyFromObject(o))
	w.Put(o)
}

func (w *Watcher) remove(key client.ObjectKey, version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	shrink.Delete(&w.known, key)
	w.Remove(key, version)
}

func (w *Watcher) removeWhere(version string, gone func(client.ObjectKey) bool) {
	w.mu.Lock()
	known := w.known.UnsortedList()
	w.mu.Unlock()
	for _, key := range known {
		if gone(key) {
			w.remove(key, version)
		}
	}
}

func (w *Watcher) removeAll() { w.removeWhere("", func(client.ObjectKey) bool { return true }) }

// Streaming lists are off for the whole process. The reflector would hold each in memory, untrimmed, and their backoff
// outlasts its context, which can keep the operator from stopping.
func init() {
	gates := features.FeatureGates().(interface {
		Set(features.Feature, bool) error
	})
	utilruntime.Must(gates.Set(features.WatchListClient, false))
}

// store is the reflector's side of a Watcher.
type store struct{ *Watcher }

func (w store) Add(o any) error { return w.Update(o) }

func (w store) Update(o any) error {
	w.put(o.(client.Object))
	return nil
}

func (w store) Delete(o any) error {
	last := o.(client.Object)
	w.remove(client.ObjectKeyFromObject(last), last.GetResourceVersion())
	return nil
}

func (store) Replace([]any, string) error { return nil }
func (store) Resync() error               { return nil }
