package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

const (
	// forbiddenRetry is how often a kind that is needed but forbidden is tried again; no event tells of a grant.
	forbiddenRetry = 10 * time.Second
	// Discovery lags behind a CRD, so a kind that is still absent after a change is tried a few times more.
	triesAfterChange = 4
)

// ErrPending is the state of a kind until its first list has ended.
var ErrPending = errors.New("is still being read")

// KindWatcher watches each kind of target on its own, so that one that is absent or forbidden stalls no other.
// A kind's state is nil while it is watched, and otherwise says why it is not.
type KindWatcher struct {
	Client *Client
	Kinds  kinds.Table
	Put    func(o *object.Object)
	Remove func(ref object.Ref, version string)
	// StateChanged is told when a kind's state changes.
	StateChanged func(schema.GroupKind)

	ctx     context.Context // that of Start, for the kinds that are needed later
	mu      sync.RWMutex
	watches map[schema.GroupKind]*kindWatch
}

type kindWatch struct {
	kind   schema.GroupKind
	state  error
	needed bool
	retry  chan struct{}
}

func (k *kindWatch) retryNow() {
	select {
	case k.retry <- struct{}{}:
	default:
	}
}

// Start watches the table's kinds, and the CRDs, until the context ends. It must be called first.
func (w *KindWatcher) Start(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ctx, w.watches = ctx, map[schema.GroupKind]*kindWatch{}
	for _, kind := range w.Kinds {
		w.watches[kind.GroupKind()] = w.startWatch(kind.GroupKind())
	}

	crds := &Watcher{
		Client: w.Client, List: MetadataList(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")),
		Put:    func(crd client.Object) { w.crdChanged(crd.GetName()) },
		Remove: func(client.ObjectKey, string) {}, // the kind's own watch ends
		Listed: func(error) {},
	}
	go crds.Run(ctx)
}

// MetadataList returns an empty list that reads only the metadata of a kind's objects.
func MetadataList(gvk schema.GroupVersionKind) client.ObjectList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	return list
}

func (w *KindWatcher) startWatch(gk schema.GroupKind) *kindWatch {
	k := &kindWatch{kind: gk, state: fmt.Errorf("%s %w", gk.Kind, ErrPending), retry: make(chan struct{}, 1)}
	go w.run(w.ctx, k)
	return k
}

// Need returns a kind's state. From then on the kind is tried until it works.
func (w *KindWatcher) Need(gk schema.GroupKind) error {
	if needed, state := w.lookup(gk); needed {
		return state
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watches[gk] == nil {
		w.watches[gk] = w.startWatch(gk)
	}
	k := w.watches[gk]
	if !k.needed && apierrors.IsForbidden(k.state) {
		k.retryNow()
	}
	k.needed = true
	return k.state
}

// State returns the state of one of the table's kinds, and asks for nothing.
func (w *KindWatcher) State(gk schema.GroupKind) error {
	_, state := w.lookup(gk)
	return state
}

func (w *KindWatcher) lookup(gk schema.GroupKind) (needed bool, state error) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if k := w.watches[gk]; k != nil {
		return k.needed, k.state
	}
	return false, ErrPending
}

func (w *KindWatcher) crdChanged(name string) {
	_, group, _ := strings.Cut(name, ".")
	w.mu.RLock()
	defer w.mu.RUnlock()
	for gk, k := range w.watches {
		if gk.Group == group && k.state != nil {
			k.retryNow()
		}
	}
}

func (w *KindWatcher) run(ctx context.Context, k *kindWatch) {
	var kind *object.Kind
	watcher := &Watcher{
		Client: w.Client,
		Put:    func(o client.Object) { w.Put(kind.Read(o)) },
		Remove: func(key client.ObjectKey, version string) {
			w.Remove(object.Ref{GroupKind: k.kind, Namespace: key.Namespace, Name: key.Name}, version)
		},
		Listed: func(err error) { w.setState(ctx, k, err) },
	}
	delay, tries := retry.DelayWithReset(clock.RealClock{}, time.Minute), 0
	for ctx.Err() == nil {
		resolved, err := w.Client.Resolve(ctx, w.Kinds, k.kind)
		if err == nil {
			kind, watcher.List = resolved, w.Client.newList(resolved)
			err = watcher.follow(ctx)
		} else {
			if errors.Is(err, ErrAbsent) {
				watcher.removeAll(watcher.known.Clone(), "")
			}
			w.setState(ctx, k, err)
		}

		needed, _ := w.lookup(k.kind)
		var again <-chan time.Time // nil makes no request until a CRD changes or the kind is needed
		switch absent := errors.Is(err, ErrAbsent) || errors.Is(err, ErrUnscalable); {
		case apierrors.IsForbidden(err) && needed:
			again = time.After(forbiddenRetry)
		case !apierrors.IsForbidden(err) && (!absent || tries > 0):
			again, tries = time.After(delay()), tries-1
		}
		select {
		case <-ctx.Done():
		case <-again:
		case <-k.retry:
			tries = triesAfterChange
		}
	}
}

func (w *KindWatcher) setState(ctx context.Context, k *kindWatch, state error) {
	w.mu.Lock()
	changed := fmt.Sprint(k.state) != fmt.Sprint(state)
	k.state = state
	w.mu.Unlock()
	if !changed || ctx.Err() != nil {
		return
	}
	if logger := log.FromContext(ctx).WithValues("kind", k.kind); state == nil {
		logger.Info("Watching a kind of target")
	} else {
		logger.Info("Waiting for a kind of target", "reason", state.Error())
	}
	w.StateChanged(k.kind)
}
