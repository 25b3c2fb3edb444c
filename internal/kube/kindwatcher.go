package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Discovery lags behind a CRD, and the authorizer behind a role, so a kind is tried a few times more after a change.
const triesAfterChange = 4

// ErrPending is the state of a kind until its first list has ended.
var ErrPending = errors.New("is still being read")

// KindWatcher watches each kind of target on its own, so that one that is absent or forbidden stalls no other.
// A kind's state is nil while it is watched and can be scheduled, and otherwise says why not.
type KindWatcher struct {
	Client *Client
	Put    func(o *object.Object)
	Remove func(ref object.Ref, version string)
	// StateChanged is told when a kind's state changes.
	StateChanged func(schema.GroupKind)

	ctx     context.Context // that of Start, for the kinds that are needed later
	mu      sync.RWMutex
	table   kinds.Table
	watches map[schema.GroupKind]*kindWatch
}

// Start watches the table's kinds, the CRDs and the operator's roles, until the context ends. It must be called first.
func (w *KindWatcher) Start(ctx context.Context, table kinds.Table) {
	w.ctx = ctx
	w.SetKinds(table)
	w.watchMetadata(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), "", func(crd string, k *kindWatch) bool {
		_, group, _ := strings.Cut(crd, ".")
		return k.kind.Group == group && k.state != nil
	})
	for name := range operatorRoles {
		w.watchMetadata(rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), name, func(_ string, k *kindWatch) bool { return apierrors.IsForbidden(k.state) })
	}
}

// watchMetadata tries the kinds again that a change of an object may have mended.
func (w *KindWatcher) watchMetadata(gvk schema.GroupVersionKind, name string, affects func(name string, k *kindWatch) bool) {
	tries := 0 // the first list shows no change
	watcher := &Watcher{
		Client: w.Client, List: MetadataList(gvk), Name: name,
		Remove: func(client.ObjectKey, string) {}, // the kind's own watch ends
		Listed: func(error) { tries = triesAfterChange },
		Put: func(o client.Object) {
			w.mu.RLock()
			defer w.mu.RUnlock()
			for _, k := range w.watches {
				if affects(o.GetName(), k) {
					k.retryNow(tries)
				}
			}
		},
	}
	go watcher.Run(w.ctx)
}

// MetadataList returns an empty list that reads only the metadata of a kind's objects.
func MetadataList(gvk schema.GroupVersionKind) client.ObjectList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	return list
}

// SetKinds replaces the table. A kind whose description changed is pending until its objects have been read again.
func (w *KindWatcher) SetKinds(table kinds.Table) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for gk, k := range w.watches {
		if w.table.Get(gk) != table.Get(gk) {
			k.restart()
		}
	}
	w.table = table
	for _, kind := range table {
		w.watch(kind.GroupKind())
	}
}

func (w *KindWatcher) watch(gk schema.GroupKind) *kindWatch {
	if w.watches == nil {
		w.watches = map[schema.GroupKind]*kindWatch{}
	}
	if w.watches[gk] == nil {
		w.watches[gk] = &kindWatch{kind: gk, state: pending(gk), retry: make(chan int, 1), interrupt: func() {}}
		go w.run(w.ctx, w.watches[gk])
	}
	return w.watches[gk]
}

func pending(gk schema.GroupKind) error { return fmt.Errorf("%s %w", gk.Kind, ErrPending) }

// Need returns a kind's state. From then on the kind is tried until it works.
func (w *KindWatcher) Need(gk schema.GroupKind) error { return w.need(gk, scheduling).state }

// NeedObjects is Need for objects that are held. It returns nil once they are watched, even if they can only be released.
func (w *KindWatcher) NeedObjects(gk schema.GroupKind) error {
	if k := w.need(gk, releasing); !k.listed {
		return k.state
	}
	return nil
}

func (w *KindWatcher) need(gk schema.GroupKind, purpose need) kindWatch {
	if k := w.lookup(gk); k.need >= purpose {
		return k
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	k := w.watch(gk)
	if k.need < purpose && (apierrors.IsForbidden(k.state) || purpose == releasing && errors.Is(k.state, ErrUndescribed)) {
		k.retryNow(0)
	}
	k.need = max(k.need, purpose)
	return *k
}

// State returns the state of one of the table's kinds, and asks for nothing.
func (w *KindWatcher) State(gk schema.GroupKind) error { return w.lookup(gk).state }

func (w *KindWatcher) lookup(gk schema.GroupKind) kindWatch {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if k := w.watches[gk]; k != nil {
		return *k
	}
	return kindWatch{state: ErrPending}
}
