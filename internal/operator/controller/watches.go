package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// The order of work on a queue. An edit comes between an edge and the rest.
const (
	edgePriority  = 100
	sweepPriority = -50
	retryPriority = -100
)

// autoscalerPatience is how long the start waits for an autoscaler kind that is installed but does not answer.
const autoscalerPatience = 10 * time.Second

// patience is awaited like a list, and arrives when that time is up.
const patience = "patience"

// watcher fills the picture, on the leader and on a standby.
type watcher struct{ *Controller }

func (watcher) NeedLeaderElection() bool { return false }

func (c watcher) Start(ctx context.Context) error {
	ctx = log.IntoContext(ctx, c.log)
	namespaces := &metav1.PartialObjectMetadataList{}
	namespaces.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	streams := map[string]*kube.Stream{
		v1alpha1.KindSchedule:        c.sourceStream(v1alpha1.KindSchedule, &v1alpha1.ScheduleList{}),
		v1alpha1.KindClusterSchedule: c.sourceStream(v1alpha1.KindClusterSchedule, &v1alpha1.ClusterScheduleList{}),
		v1alpha1.KindOverride:        c.sourceStream(v1alpha1.KindOverride, &v1alpha1.OverrideList{}),
		v1alpha1.KindCalendar:        {List: &v1alpha1.CalendarList{}, Put: c.putCalendar, Remove: c.removeCalendar},
		v1alpha1.KindScheduledTarget: c.recordStream(),
		"Namespace":                  {List: namespaces, Put: c.putNamespace, Remove: c.removeNamespace},
	}
	c.awaited = sets.KeySet(streams).Insert(patience)
	c.jobs.stream(ctx, c.Controller)
	c.kinds.Start(ctx)
	for name, stream := range streams {
		stream.Client = c.client
		stream.Listed = func(err error) {
			if err == nil {
				c.arrived(name)
			}
		}
		go stream.Run(ctx)
	}
	defer time.AfterFunc(autoscalerPatience, func() { c.arrived(patience) }).Stop()
	c.tendMemory(ctx)
	return nil
}

// arrived opens the queues once the picture is whole. A workload must not be written before its autoscaler is known.
func (c *Controller) arrived(list string) {
	c.mu.Lock()
	c.awaited.Delete(list)
	patient := c.awaited.Has(patience)
	whole := !c.isSynced() && c.awaited.Clone().Delete(patience).Len() == 0 && !slices.ContainsFunc(target.Kinds, func(kind *target.Kind) bool {
		state := c.kinds.State(kind)
		if kind == target.HPA {
			return state != nil && !apierrors.IsForbidden(state)
		}
		return patient && errors.Is(state, kube.ErrPending)
	})
	if whole {
		close(c.synced)
	}
	c.mu.Unlock()
	if whole {
		c.touchAll()
	}
}

func (c *Controller) kindChanged(kind schema.GroupKind) {
	c.recompileAmbiguous(kind)
	switch {
	case !c.isSynced():
		c.arrived("")
	case target.Known(kind) != nil:
		c.touchAll()
	default: // any tenant can name a kind, so that must cost the others nothing
		c.mu.RLock()
		defer c.mu.RUnlock()
		for key := range c.targets {
			if key.GroupKind == kind {
				c.edges.Add(key)
			}
		}
		for key, s := range c.sources {
			if s.claim.Covers(kind) {
				c.refresh(key)
			}
		}
	}
}

// touchAll has every target and every status looked at again. What is right costs no request.
func (c *Controller) touchAll() {
	c.mu.RLock()
	keys := sets.KeySet(c.targets).Insert(c.inventory.Marked()...)
	claims := make([]target.ClaimKey, 0, len(c.sources))
	for key, s := range c.sources {
		keys.Insert(c.inventory.Reach(s.claim)...)
		claims = append(claims, key)
	}
	c.mu.RUnlock()
	c.edges.AddWithOpts(priorityqueue.AddOpts{Priority: new(sweepPriority)}, keys.UnsortedList()...)
	c.refresh(append(claims, c.calendars.keys()...)...)
}

// touch has the targets settled that Tidetable has to do with. It needs mu.
func (c *Controller) touch(keys ...target.Ref) {
	if !c.isSynced() {
		return
	}
	keys = slices.DeleteFunc(keys, func(key target.Ref) bool {
		if c.targets[key] != nil {
			return false
		}
		t := c.inventory.Target(key)
		return len(t.Claims) == 0 && !t.Marked()
	})
	c.edges.AddWithOpts(priorityqueue.AddOpts{}, keys...)
}

// refresh has statuses brought up to date.
func (c *Controller) refresh(keys ...target.ClaimKey) {
	for _, key := range keys {
		c.queueOf(key).Add(key)
	}
}

func (c *Controller) queueOf(key target.ClaimKey) priorityqueue.PriorityQueue[target.ClaimKey] {
	if key.Kind == v1alpha1.KindOverride {
		return c.overrides
	}
	return c.statuses
}

func (c *Controller) putObject(o *target.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.inventory.Object(o.Ref())
	if old != nil && old.UID == o.UID && target.Older(o.ResourceVersion, old.ResourceVersion) {
		return // the answer to a write got here first
	}
	c.inventory.Put(o)
	t := c.targets[o.Key()]
	switch {
	case old == nil:
		c.touch(o.Key())
	case old.Key() != o.Key():
		c.touch(old.Key(), o.Key())
	case !old.Like(o) && (t == nil || !t.expects(o)):
		c.touch(o.Key())
	}
	if t != nil && old != nil && old.Ready != o.Ready {
		for _, claim := range t.report.claims {
			if claim.Source.Override {
				c.refreshSoon(claim.ClaimKey)
			}
		}
	}
}

func (c *Controller) removeObject(ref target.Ref, version string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.inventory.Object(ref); old != nil && !target.Older(version, old.ResourceVersion) {
		c.inventory.Remove(ref)
		c.touch(old.Key(), ref)
	}
}

func (c *Controller) putNamespace(o client.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inventory.PutNamespace(o.GetName(), o.GetLabels()) {
		c.touch(c.inventory.KeysIn(o.GetName())...)
	}
}

func (c *Controller) removeNamespace(key client.ObjectKey, _ string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inventory.RemoveNamespace(key.Name)
}

// trim drops what is large and never read.
func trim(o client.Object) {
	o.SetManagedFields(nil)
	o.SetAnnotations(nil)
	o.SetLabels(nil)
}
