package controller

import (
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/internal/engine/window"
	"tidetable.dev/tidetable/internal/kube"
)

// source is a Schedule, a ClusterSchedule or an Override. It is under the controller's mu.
type source struct {
	compiled
	// happenings wait here for the next status.
	happenings []happening
	// waitingSince is when a status was first put off because its targets were not all recorded.
	waitingSince time.Time
	// jobFinished outlasts a Job that is deleted as it finishes.
	jobFinished bool
	reach       atomic.Int32
}

// compiled is one version of a source. None of its parts is ever modified.
type compiled struct {
	object   client.Object
	claim    *target.Claim
	life     plan.Life
	problems problem.List
}

// schedule returns a Schedule, or a ClusterSchedule as one; else nil.
func (s compiled) schedule() *v1alpha1.Schedule {
	if wide, ok := s.object.(*v1alpha1.ClusterSchedule); ok {
		return (*v1alpha1.Schedule)(wide)
	}
	schedule, _ := s.object.(*v1alpha1.Schedule)
	return schedule
}

func (c *Controller) env() validate.Env {
	serves := func(gvk schema.GroupVersionKind) (bool, error) { return kube.Serves(c.kinds.Need(gvk.GroupKind())) }
	return validate.Env{Now: c.clock.Now(), OperatorNamespace: c.namespace, Calendars: c.Calendar, Serves: serves}
}

func (c *Controller) compile(object client.Object) compiled {
	s := compiled{object: object}
	if override, ok := object.(*v1alpha1.Override); ok {
		s.claim, s.life, s.problems = validate.Override(override, c.env())
	} else {
		s.claim, s.problems = validate.Object(object, c.env())
	}
	return s
}

func (c *Controller) sourceStream(kind string, list client.ObjectList) *kube.Stream {
	return &kube.Stream{
		List: list,
		Put: func(o client.Object) {
			c.putSource(target.ClaimKey{Kind: kind, Namespace: o.GetNamespace(), Name: o.GetName()}, o)
		},
		Remove: func(name client.ObjectKey, _ string) {
			c.compiling.Lock()
			defer c.compiling.Unlock()
			c.replaceSources(map[target.ClaimKey]*compiled{{Kind: kind, Namespace: name.Namespace, Name: name.Name}: nil})
		},
	}
}

func (c *Controller) putSource(key target.ClaimKey, object client.Object) {
	trim(object)
	c.compiling.Lock()
	defer c.compiling.Unlock()
	c.mu.Lock()
	s := c.sources[key]
	sameSpec := s != nil && s.object.GetUID() == object.GetUID() && s.object.GetGeneration() == object.GetGeneration()
	if sameSpec && target.Older(s.object.GetResourceVersion(), object.GetResourceVersion()) {
		s.object = object
		c.refreshSoon(key)
	}
	c.mu.Unlock()
	if !sameSpec {
		c.replaceSources(map[target.ClaimKey]*compiled{key: new(c.compile(object))})
	}
}

// replanUsers recompiles the Schedules that use a Calendar. It needs compiling.
func (c *Controller) replanUsers(calendar string) {
	uses := func(r v1alpha1.Rule) bool { return slices.Contains(window.CalendarNames(r.When), calendar) }
	c.recompile(func(s compiled) bool {
		return s.schedule() != nil && slices.ContainsFunc(s.schedule().Spec.Rules, uses)
	})
}

// recompileAmbiguous recompiles the sources whose meaning depends on whether a kind exists.
func (c *Controller) recompileAmbiguous(kind schema.GroupKind) {
	if target.Named(kind.Kind) == nil || target.Known(kind) != nil {
		return
	}
	c.compiling.Lock()
	defer c.compiling.Unlock()
	c.recompile(func(s compiled) bool { return slices.Contains(s.claim.Ambiguous, kind) })
}

func (c *Controller) recompile(affected func(compiled) bool) {
	users := map[target.ClaimKey]*compiled{}
	c.mu.RLock()
	for key, s := range c.sources {
		if affected(s.compiled) {
			users[key] = new(s.compiled)
		}
	}
	c.mu.RUnlock()
	for _, s := range users {
		*s = c.compile(s.object)
	}
	c.replaceSources(users)
}

// replaceSources swaps sources, or removes those that are nil, and has the targets settled that they had or have.
func (c *Controller) replaceSources(versions map[target.ClaimKey]*compiled) {
	var reached []target.Ref
	unknownIn := sets.New[string]()
	synced := false
	for key, next := range versions {
		c.mu.Lock()
		synced = c.isSynced()
		s := c.sources[key]
		if s != nil && synced {
			reached = append(reached, c.inventory.Reach(s.claim)...)
			if s.claim.Unknown != "" { // only the records know whom it held
				unknownIn.Insert(key.Namespace)
			}
		}
		if next == nil {
			delete(c.sources, key)
			c.inventory.RemoveClaim(key)
			c.statusAlarm.set(key, time.Time{}, false)
			c.mu.Unlock()
			continue
		}
		if s == nil || s.object.GetUID() != next.object.GetUID() {
			s = &source{}
			c.sources[key] = s
		} else if target.Older(next.object.GetResourceVersion(), s.object.GetResourceVersion()) && next.object.GetGeneration() == s.object.GetGeneration() {
			next.object = s.object // its status was written meanwhile
		}
		s.compiled = *next
		c.inventory.PutClaim(s.claim)
		if synced {
			reached = append(reached, c.inventory.Reach(s.claim)...)
		}
		c.mu.Unlock()
		for _, gvk := range next.claim.Kinds {
			if next.claim.Unknown == "" {
				_ = c.kinds.Need(gvk.GroupKind()) // its state shows in the status
			}
		}
	}
	if !synced {
		return
	}

	if unknownIn.Len() > 0 {
		c.mu.RLock()
		for key := range c.targets {
			if unknownIn.HasAny("", c.inventory.Home(key)) {
				reached = append(reached, key)
			}
		}
		c.mu.RUnlock()
	}
	c.edges.AddWithOpts(priorityqueue.AddOpts{}, reached...)
	for key := range versions {
		c.refresh(key)
	}
}
