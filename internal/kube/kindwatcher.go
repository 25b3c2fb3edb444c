package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Discovery lags behind a CRD, and the authorizer behind a role, so a kind is tried a few times more after a change.
const triesAfterChange = 4

// authorizerDelay is ample time for a role to take effect.
const authorizerDelay = time.Second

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
	w.watchMetadata(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), "", w.crdChanged)
	for name := range operatorRoles {
		w.watchMetadata(rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), name, func(_ string, tries int) {
			w.retryWhere(tries, func(k *kindWatch) bool { return apierrors.IsForbidden(k.state) })
			if tries > 0 {
				time.AfterFunc(authorizerDelay, w.dropRevoked)
			}
		})
	}
}

// watchMetadata tells of each object that changes, and how many more times it is worth looking for the effect.
func (w *KindWatcher) watchMetadata(gvk schema.GroupVersionKind, name string, changed func(name string, tries int)) {
	tries := 0 // the first list shows no change
	watcher := &Watcher{
		Client: w.Client, List: MetadataList(gvk), Name: name,
		Put:    func(o client.Object) { changed(o.GetName(), tries) },
		Remove: func(client.ObjectKey, string) {}, // the kind's own watch ends
		Listed: func(error) { tries = triesAfterChange },
	}
	go watcher.Run(w.ctx)
}

// crdChanged tries only the CRD's own kind, since tenants may have invented any number of others in its group.
func (w *KindWatcher) crdChanged(name string, tries int) {
	resource, group, _ := strings.Cut(name, ".")
	unnamed := false // whether a kind waits whose resource only its CRD can tell
	w.retryWhere(tries, func(k *kindWatch) bool {
		if k.kind.Group != group || k.state == nil {
			return false
		}
		known := w.table.Get(k.kind)
		unnamed = unnamed || known == nil || known.Resource == ""
		return known != nil && known.Resource == resource
	})
	if !unnamed {
		return
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	ctx, cancel := context.WithTimeout(w.ctx, RequestTimeout)
	defer cancel()
	if err := w.Client.Get(ctx, client.ObjectKey{Name: name}, crd); !apierrors.IsNotFound(err) {
		w.retryWhere(tries, func(k *kindWatch) bool {
			return k.kind.Group == group && k.state != nil && (err != nil || k.kind.Kind == crd.Spec.Names.Kind)
		})
	}
}

func (w *KindWatcher) retryWhere(tries int, matches func(*kindWatch) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, k := range w.watches {
		if matches(k) {
			w.retryNow(k, tries)
		}
	}
}

// dropRevoked ends the watches of the kinds that have been turned off, since an open watch outlasts the right to it.
func (w *KindWatcher) dropRevoked() {
	w.mu.RLock()
	watched := lo.Values(w.watches)
	w.mu.RUnlock()
	ctx, cancel := context.WithTimeout(w.ctx, RequestTimeout)
	defer cancel()
	for _, k := range watched {
		if seen := w.lookup(k.kind); seen.listed && apierrors.IsForbidden(w.Client.checkAccess(ctx, seen.resolved)) {
			w.mu.Lock()
			k.revoked = true
			w.restart(k)
			w.mu.Unlock()
		}
	}
}

// Retain stops asking for every kind that is not in use, and forgets those that are neither served nor in the table.
func (w *KindWatcher) Retain(inUse sets.Set[schema.GroupKind]) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for gk, k := range w.watches {
		if inUse.Has(gk) || k.listed {
			continue
		}
		if k.need = unneeded; !k.running && w.table.Get(gk) == nil && k.watcher.known.Len() == 0 {
			delete(w.watches, gk)
		}
	}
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
			w.restart(k)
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
		w.watches[gk] = w.newWatch(gk)
		w.retryNow(w.watches[gk], 0)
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
		w.retryNow(k, 0)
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
