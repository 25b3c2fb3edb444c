package controller

import (
	"cmp"
	"context"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/kube"
)

// job is what is known of a Job. One that is absent is the zero value.
type job struct {
	running  bool
	finished time.Time
}

// endsOverride reports whether the Job finished after an Override's start. One from an earlier run counts as absent.
func (j job) endsOverride(start time.Time) bool {
	return !j.finished.IsZero() && !j.finished.Before(start.Truncate(time.Second))
}

// jobs knows which Jobs have finished. It watches them only once an Override asks.
type jobs struct {
	start func()

	mu     sync.RWMutex
	states map[client.ObjectKey]job
	err    error
}

func (j *jobs) state(key client.ObjectKey) (job, error) {
	j.start()
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.states[key], j.err
}

func (j *jobs) stream(ctx context.Context, c *Controller) {
	j.states, j.err = map[client.ObjectKey]job{}, kube.ErrPending
	set := func(key client.ObjectKey, state job) {
		j.mu.Lock()
		before, listed := j.states[key], j.err == nil
		if j.states[key] = state; state == (job{}) {
			delete(j.states, key)
		}
		j.mu.Unlock()
		if listed && before != state {
			if before.running && !state.finished.IsZero() { // seen to end, which needs no other machine's clock
				state.finished = c.clock.Now()
			}
			c.jobChanged(func(job client.ObjectKey) bool { return job == key }, state)
		}
	}
	stream := &kube.Stream{
		Client: c.client, List: &batchv1.JobList{},
		Put:    func(o client.Object) { set(client.ObjectKeyFromObject(o), stateOf(o.(*batchv1.Job))) },
		Remove: func(key client.ObjectKey, _ string) { set(key, job{}) },
		Listed: func(err error) {
			j.mu.Lock()
			j.err = err
			j.mu.Unlock()
			c.jobChanged(func(client.ObjectKey) bool { return true }, job{})
		},
	}
	j.start = sync.OnceFunc(func() { go stream.Run(ctx) })
}

func stateOf(object *batchv1.Job) job {
	for _, c := range object.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			return job{finished: cmp.Or(ptr.Deref(object.Status.CompletionTime, c.LastTransitionTime), object.CreationTimestamp).UTC()}
		}
	}
	return job{running: true}
}

func (c *Controller) jobChanged(matches func(job client.ObjectKey) bool, state job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, s := range c.sources {
		o, ok := s.object.(*v1alpha1.Override)
		if ok && o.Spec.WhileJob != "" && matches(client.ObjectKey{Namespace: o.Namespace, Name: o.Spec.WhileJob}) {
			s.jobFinished = s.jobFinished || state.endsOverride(s.life.From)
			c.refresh(key)
		}
	}
}
