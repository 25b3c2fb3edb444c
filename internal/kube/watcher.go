package kube

import (
	"context"
	"time"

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

// Watcher follows one kind in all namespaces, and keeps no object: each is handed on as it arrives.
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
	Put  func(o client.Object)
	// Remove gets the version at which the object was known to be gone.
	Remove func(key client.ObjectKey, version string)
	// Listed is told the result of each full list, after its objects.
	Listed func(err error)

	known sets.Set[client.ObjectKey]
}

// Run follows the kind until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	_ = retry.DelayWithReset(clock.RealClock{}, time.Minute).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		if err := w.follow(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Watching failed")
		}
		return false, nil
	})
}

// follow lists, then watches until the watch cannot be resumed.
func (w *Watcher) follow(ctx context.Context) error {
	source := &cache.ListWatch{
		// The reflector would hold a whole untrimmed list at once, so it is given none, only the version to watch from.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			version, err := w.list(ctx)
			w.Listed(err)
			return &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return w.Client.Watch(ctx, w.List.DeepCopyObject().(client.ObjectList), &client.ListOptions{Raw: &options}, w.selector())
		},
	}
	options := cache.ReflectorOptions{Name: "tidetable", Backoff: new(retry)}
	return cache.NewReflectorWithOptions(source, nil, store{w}, options).ListAndWatchWithContext(ctx)
}

func (w *Watcher) selector() client.ListOption {
	if w.Name == "" {
		return &client.ListOptions{}
	}
	return client.MatchingFields{metav1.ObjectNameField: w.Name}
}

func (w *Watcher) list(ctx context.Context) (version string, err error) {
	listed := sets.New[client.ObjectKey]()
	version, err = w.Client.Each(ctx, w.List, "", func(o client.Object) {
		listed.Insert(client.ObjectKeyFromObject(o))
		w.put(o)
	}, w.selector())
	if err == nil {
		w.removeAll(w.known.Difference(listed), version)
	}
	return version, err
}

func (w *Watcher) put(o client.Object) {
	if w.known == nil {
		w.known = sets.New[client.ObjectKey]()
	}
	w.known.Insert(client.ObjectKeyFromObject(o))
	w.Put(o)
}

func (w *Watcher) removeAll(keys sets.Set[client.ObjectKey], version string) {
	for key := range keys {
		shrink.Delete(&w.known, key)
		w.Remove(key, version)
	}
}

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
	w.removeAll(sets.New(client.ObjectKeyFromObject(last)), last.GetResourceVersion())
	return nil
}

func (store) Replace([]any, string) error { return nil }
func (store) Resync() error               { return nil }
