package kube

import (
	"context"
	"strings"
	"time"

	"github.com/samber/lo"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Discovery lags behind a CRD, and the authorizer behind a role, so a kind is tried a few times more after a change.
const triesAfterChange = 4

// authorizerDelay is ample time for a role to take effect.
const authorizerDelay = time.Second

// watchCRDsAndRoles tries a kind again when it may have come to be served or permitted.
func (w *KindWatcher) watchCRDsAndRoles() {
	w.watchMetadata(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), "", w.crdChanged)
	// These are the roles through which the chart lets the operator write kinds.
	switch {
	case w.Client.ReadOnly:
	case w.Client.Namespaced():
		w.watchMetadata(roleKind, "tidetable", w.roleChanged)
	default:
		w.watchMetadata(clusterRoleKind, "tidetable", w.roleChanged)
		w.watchMetadata(clusterRoleKind, "tidetable-custom-targets", w.roleChanged)
	}
}

var roleKind, clusterRoleKind = rbacv1.SchemeGroupVersion.WithKind("Role"), rbacv1.SchemeGroupVersion.WithKind("ClusterRole")

func (w *KindWatcher) roleChanged(_ string, tries int) {
	w.retryWhere(tries, func(k *kindWatch) bool { return apierrors.IsForbidden(k.state) })
	if tries > 0 {
		time.AfterFunc(authorizerDelay, w.dropRevoked)
	}
}

// watchMetadata tells of each object that changes, and how many more times it is worth looking for the effect.
func (w *KindWatcher) watchMetadata(gvk schema.GroupVersionKind, name string, changed func(name string, tries int)) {
	tries := 0 // the first list shows no change
	watcher := &Watcher{
		Client: w.Client, List: MetadataList(gvk), Name: name, ClusterScoped: gvk != roleKind,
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

// MetadataList returns an empty list that reads only the metadata of a kind's objects.
func MetadataList(gvk schema.GroupVersionKind) client.ObjectList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	return list
}
