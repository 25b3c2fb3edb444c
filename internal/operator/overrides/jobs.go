package overrides

import (
	"cmp"
	"context"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/cache"
)

// job is what is known of the Job in an Override's whileJob. One that is absent is the zero value.
type job struct {
	running  bool
	finished time.Time
	// err is why Jobs cannot be read.
	err error
}

// finishedAfter is false for a Job from an earlier run, which counts as absent.
func (j job) finishedAfter(start time.Time) bool {
	return !j.finished.IsZero() && !j.finished.Before(start.Truncate(time.Second))
}

func jobOf(obj *batchv1.Job) job {
	for _, c := range obj.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			return job{finished: cmp.Or(ptr.Deref(obj.Status.CompletionTime, c.LastTransitionTime), obj.CreationTimestamp).UTC()}
		}
	}
	return job{running: true}
}

// jobs watches Jobs, from the time when an Override first names one.
type jobs struct {
	clock     clock.PassiveClock
	overrides func() []cache.Source
	enqueue   func(source.Key)
	needed    chan struct{}

	mu     sync.Mutex
	byName map[client.ObjectKey]job
	err    error
	// ended remembers the Job that ended an Override, since it may be deleted as it finishes.
	ended map[source.Key]endedBy
}

type endedBy struct {
	override types.UID
	job      job
}

func newJobs(clock clock.PassiveClock, overrides func() []cache.Source, enqueue func(source.Key)) *jobs {
	return &jobs{
		clock: clock, overrides: overrides, enqueue: enqueue, needed: make(chan struct{}, 1),
		byName: map[client.ObjectKey]job{}, err: kube.ErrPending, ended: map[source.Key]endedBy{},
	}
}

func jobName(s cache.Source) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Key.Namespace, Name: s.Object.(*v1alpha1.Override).Spec.WhileJob}
}

// of returns the Job that an Override waits for, if any.
func (j *jobs) of(s cache.Source) job {
	if jobName(s).Name == "" || s.State == source.Absent {
		return job{}
	}
	select {
	case j.needed <- struct{}{}:
	default:
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if ended, ok := j.ended[s.Key]; ok && ended.override == s.Object.GetUID() && ended.job.finishedAfter(s.Lifetime.From) {
		return ended.job
	}
	found := j.byName[jobName(s)]
	found.err = j.err
	return found
}

func (j *jobs) forget(key source.Key) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.ended, key)
}

func (j *jobs) watch(ctx context.Context, c *kube.Client) {
	watcher := &kube.Watcher{
		Client: c, List: &batchv1.JobList{}, Listed: j.listed,
		Put:    func(obj client.Object) { j.set(client.ObjectKeyFromObject(obj), jobOf(obj.(*batchv1.Job))) },
		Remove: func(name client.ObjectKey, _ string) { j.set(name, job{}) },
	}
	select {
	case <-j.needed:
		watcher.Run(ctx)
	case <-ctx.Done():
	}
}

func (j *jobs) listed(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.err = err
	for _, s := range j.overrides() {
		if jobName(s).Name != "" {
			j.enqueue(s.Key)
		}
	}
}

func (j *jobs) set(name client.ObjectKey, next job) {
	j.mu.Lock()
	defer j.mu.Unlock()
	before := j.byName[name]
	j.byName[name] = next
	if next == (job{}) {
		delete(j.byName, name)
	}
	if j.err != nil || before == next {
		return
	}
	if before.running && !next.finished.IsZero() { // it was seen to end, which needs no other machine's clock
		next.finished = j.clock.Now()
	}
	for _, s := range j.overrides() {
		if jobName(s) != name {
			continue
		}
		if next.finishedAfter(s.Lifetime.From) {
			j.ended[s.Key] = endedBy{s.Object.GetUID(), next}
		}
		j.enqueue(s.Key)
	}
}
