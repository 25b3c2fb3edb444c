// Package events writes Events as bookkeeping: after the edge, and a few at a time. client-go's recorder would send each
// at once, drop those of a large edge, and put those of a ClusterSchedule where every reader of "default" sees them.
package events

import (
	"cmp"
	"context"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/queue"
)

const (
	// maxWaiting bounds the memory of Events that cannot be written as fast as they come.
	maxWaiting     = 20_000
	longestMessage = 1024
)

// Event tells of something that happened to an object.
type Event struct {
	Object          corev1.ObjectReference
	Warning         bool
	Reason, Message string
}

// Writer writes each Event once, or not at all.
type Writer struct {
	client   client.Writer
	clock    clock.PassiveClock
	instance string
	queue    *queue.Queue[Event]
}

// NewWriter returns a writer that gives way while the gate is closed.
func NewWriter(c client.Writer, clock clock.PassiveClock, gate *queue.Gate) *Writer {
	host, _ := os.Hostname()
	w := &Writer{client: c, clock: clock, instance: cmp.Or(host, v1alpha1.FieldManager)}
	namespace := func(e Event) string { return e.Object.Namespace }
	w.queue = queue.New("events", queue.BookkeepingWorkers, queue.Behind(gate, w.write)).ShareWorkers(queue.BookkeepingWorkers/2, namespace)
	return w
}

// Start writes until the context ends.
func (w *Writer) Start(ctx context.Context) error { return w.queue.Start(ctx) }

// Add has an Event written.
func (w *Writer) Add(e Event) {
	if len(e.Message) > longestMessage {
		e.Message = strings.ToValidUTF8(e.Message[:longestMessage-3], "") + "..."
	}
	if w.queue.Len() < maxWaiting {
		w.queue.Add(e)
	}
}

func (w *Writer) write(ctx context.Context, e Event) error {
	now := w.clock.Now()
	event := &corev1.Event{
		// Kubernetes takes the Event of a cluster-scoped object only there, or in "default".
		ObjectMeta:     metav1.ObjectMeta{Namespace: cmp.Or(e.Object.Namespace, metav1.NamespaceSystem), GenerateName: "tidetable-"},
		InvolvedObject: e.Object, Type: corev1.EventTypeNormal, Action: "Scale", Reason: e.Reason, Message: e.Message,
		EventTime: metav1.NewMicroTime(now), FirstTimestamp: metav1.NewTime(now), LastTimestamp: metav1.NewTime(now),
		ReportingController: v1alpha1.FieldManager, ReportingInstance: w.instance,
	}
	if e.Warning {
		event.Type = corev1.EventTypeWarning
	}
	request, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	if err := w.client.Create(request, event); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Writing an Event failed", "namespace", event.Namespace, "message", e.Message)
	}
	return nil
}
