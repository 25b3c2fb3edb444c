package cache

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/kube"
)

// kindTimeout is how long the start waits for a kind that is installed but does not answer.
const kindTimeout = 10 * time.Second

// NeedLeaderElection is false, so that a standby is ready when it takes over.
func (*Cache) NeedLeaderElection() bool { return false }

// Start watches the cluster until the context ends.
func (c *Cache) Start(ctx context.Context) error {
	c.client.Regained = func(namespace string) {
		c.OnRecheck.Notify(func(key object.Ref) bool { return key.Namespace == namespace })
	}
	// Nothing else can be read until the TargetKinds say how.
	targetKinds := &kube.Watcher{Client: c.client, List: &v1alpha1.TargetKindList{}, ClusterScoped: true, Put: c.putTargetKind, Remove: c.removeTargetKind}
	targetKinds.Listed = func(err error) {
		if err == nil && !c.started {
			c.started = true
			c.startWatches(ctx)
		}
	}
	go targetKinds.Run(ctx)
	return c.compiler.expiries.Start(ctx)
}

func (c *Cache) startWatches(ctx context.Context) {
	watchers := []*kube.Watcher{
		c.compiler.sourceWatcher(v1alpha1.KindSchedule, &v1alpha1.ScheduleList{}),
		c.compiler.sourceWatcher(v1alpha1.KindOverride, &v1alpha1.OverrideList{}),
		{List: &v1alpha1.CalendarList{}, ClusterScoped: true, Put: c.putCalendar, Remove: c.removeCalendar},
		{List: kube.MetadataList(kube.NamespaceKind), Put: c.putNamespace, Remove: c.removeNamespace},
		c.pauseWatcher(v1alpha1.KindPause, &v1alpha1.PauseList{}),
		c.pauseWatcher(v1alpha1.KindClusterPause, &v1alpha1.ClusterPauseList{}),
		c.recordWatcher(),
	}
	if c.client.ReadOnly {
		watchers = append(watchers, c.compiler.sourceWatcher(v1alpha1.KindClusterSchedule, &v1alpha1.PublicClusterScheduleList{}))
	} else if !c.client.Namespaced() {
		watchers = append(watchers, c.compiler.sourceWatcher(v1alpha1.KindClusterSchedule, &v1alpha1.ClusterScheduleList{}))
	}
	c.sync.update(func() { c.sync.unlisted = sets.New(watchers...) })
	c.kinds.Start(ctx, c.Kinds())
	for _, watcher := range watchers {
		watcher.Client = c.client
		watcher.Listed = func(err error) {
			if err == nil {
				c.sync.update(func() { c.sync.unlisted.Delete(watcher) })
			}
		}
		go watcher.Run(ctx)
	}
	time.AfterFunc(kindTimeout, func() { c.sync.update(func() { c.sync.timedOut = true }) })
}

// WaitForSync returns true once everything has been listed, or false if the context ends first.
func (c *Cache) WaitForSync(ctx context.Context) bool {
	select {
	case <-c.sync.done:
		return true
	case <-ctx.Done():
		return false
	}
}

// Ready is the readiness check.
func (c *Cache) Ready(*http.Request) error {
	if !c.sync.isDone() {
		return errors.New("the cluster is still being read")
	}
	return nil
}

// initialSync waits for the first lists. A workload must not be written before its autoscaler is known.
type initialSync struct {
	kinds func() kinds.Table
	state func(schema.GroupKind) error
	done  chan struct{}

	mu       sync.Mutex
	unlisted sets.Set[*kube.Watcher]
	timedOut bool
}

// update makes a change, and ends the wait if nothing is left to wait for.
func (s *initialSync) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	awaited := func(kind *object.Kind) bool {
		state := s.state(kind.GroupKind())
		if kind.InEveryCluster {
			return state != nil && !apierrors.IsForbidden(state)
		}
		return !s.timedOut && errors.Is(state, kube.ErrPending)
	}
	if !s.isDone() && s.unlisted.Len() == 0 && !slices.ContainsFunc(s.kinds(), awaited) {
		close(s.done)
	}
}

func (s *initialSync) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}
