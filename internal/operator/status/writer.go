package status

import (
	"context"
	"slices"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/events"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// Writer writes the statuses and the Events of sources.
type Writer struct {
	*Tracker
	sources *cache.Cache
	emit    func(events.Event)
	// normalEvents bounds the Events that only say that all is well.
	normalEvents *rate.Limiter
}

// NewWriter returns a writer for a tracker's summaries.
func NewWriter(tracker *Tracker, sources *cache.Cache, emit func(events.Event)) *Writer {
	return &Writer{tracker, sources, emit, rate.NewLimiter(1, 100)}
}

// Watch enqueues a source of those kinds whenever it changes, or one of its targets reports.
func (w *Writer) Watch(q *queue.Queue[source.Key], kinds ...string) {
	enqueue := func(r refresh) {
		if slices.Contains(kinds, r.key.Kind) {
			q.AddAfter(r.key, r.after)
		}
	}
	w.onRefresh.Add(enqueue)
	w.sources.OnSource.Add(func(key source.Key) { enqueue(refresh{key: key}) })
}

// Write stores a status if it changed, and then emits the Events. If it fails, the changes wait for the next status.
func Write[S any](ctx context.Context, w *Writer, sum *Summary, before, after *S) error {
	if !equality.Semantic.DeepEqual(before, after) {
		if err := cache.PatchStatus(ctx, w.sources, sum.Source, after); err != nil {
			w.putBack(sum)
			return err
		}
	}
	w.emitEvents(sum)
	return nil
}

func (t *Tracker) putBack(sum *Summary) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if state := t.state(sum.Key); state != nil && state.uid == sum.Object.GetUID() {
		state.changes = append(sum.Changes, state.changes...)
	}
}

// emitEvents tells of every failure and revert and, while Events are few, of the last edge.
func (w *Writer) emitEvents(sum *Summary) {
	regarding := corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: sum.Key.Kind, Namespace: sum.Key.Namespace, Name: sum.Key.Name, UID: sum.Object.GetUID(),
	}
	var last *Change
	for i, c := range sum.Changes {
		if c.Failure != "" || c.Revert {
			w.emit(c.Event(regarding))
		} else if !c.DryRun {
			last = &sum.Changes[i]
		}
	}
	if last != nil && (!last.crowded || last.targets > crowd) && w.normalEvents.Allow() {
		w.emit(last.Event(regarding))
	}
}
