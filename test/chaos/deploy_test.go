//go:build unix

package chaos

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

const heldValueMoved = "deploys that the webhook let move a held value"

// serveWebhook stands for the Service: it hands each connection to the newest operator that is alive.
func (w *world) serveWebhook() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	w.t.Cleanup(func() { listener.Close() })
	w.must(w.InstallWebhooks(w.ctx, listener.Addr().String()))
	forward := func(caller net.Conn) {
		defer caller.Close()
		alive := w.operatorsSince(time.Now())
		if len(alive) == 0 {
			return
		}
		pod, err := net.Dial("tcp", alive[len(alive)-1].webhook)
		if err != nil {
			return
		}
		defer pod.Close()
		go func() { _, _ = io.Copy(pod, caller) }() // it ends when either side does
		_, _ = io.Copy(caller, pod)
	}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go forward(caller)
		}
	}()
}

// deploy is a server-side apply, which is forced only after a conflict. Tidetable owns a field from its write until its
// next request, and a kill can come between the two; but it never comes to own a count.
func (l *lane) deploy(s *shape, o *unstructured.Unstructured) {
	err := l.Client.Apply(l.ctx, client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("user"))
	if !apierrors.IsConflict(err) {
		l.check(err)
		return
	}
	if strings.Contains(err.Error(), v1alpha1.FieldManager) {
		l.figures.add("user: a deploy that conflicted with Tidetable over a " + s.Kind)
	}
	l.apply(o, "user")
}

// deployed judges what has become of a user's declaration. Each field has the declared value, or the one that it had.
func (l *lane) deployed(before, declared values) {
	if l.live.values != declared {
		l.figures.add("checked: deploys through the webhook that left a held value")
	}
	for i, value := range l.live.values {
		if value != declared[i] && value != before[i] {
			l.fail(heldValueMoved, "it went from %v to %v, and %v was declared", before, l.live.values, declared)
		}
	}
	l.declared(declared)
}

// replace is `kubectl replace`, which drops the annotation.
func (l *lane) replace() {
	s, before := l.shape, l.live.values
	v := l.nextOriginal(s)
	o := l.fill(l.build(s.GroupVersionKind, s.manifest(l.name)), s, v, false)
	o.SetResourceVersion(l.fetch(s.GroupVersionKind).GetResourceVersion())
	l.check(l.Client.Update(l.ctx, o, client.FieldOwner("kubectl-replace")))
	l.sight(s, o)
	l.note("user replaces it with %v @%d", v, l.live.version)
	l.deployed(before, v)
}

const undoer = "kubectl-rollout"

// undo brings back the annotation that the workload had at the last undo, or none, as `rollout undo` does.
func (l *lane) undo() {
	o := l.fetch(l.main().GroupVersionKind)
	old := l.oldAnnotation
	l.oldAnnotation = nil
	if text, ok := o.GetAnnotations()[v1alpha1.OriginalsAnnotation]; ok {
		l.oldAnnotation = text
	}
	patch := l.object(l.main().GroupVersionKind)
	l.check(unstructured.SetNestedField(patch.Object, old, "metadata", "annotations", v1alpha1.OriginalsAnnotation))
	if len(o.GetManagedFields()) == 0 { // nothing could then tell an old annotation from the webhook's
		return
	}
	l.check(l.Client.Patch(l.ctx, patch, client.Merge, client.FieldOwner(undoer)))
	l.sight(l.main(), patch)
	l.note("user undoes a rollout, which brings back the annotation %v", old)
	// A deploy that the webhook took up is only in the annotation until it is recorded, and no webhook kept that now.
	if l.shape.scalable && l.record.exists && l.live.annotation != o.GetAnnotations()[v1alpha1.OriginalsAnnotation] && !l.originals.Has(l.record.original) {
		l.figures.add("user: undo a rollout, of which over a deploy that no record had")
		l.originals = l.originals.Clone().Insert(l.record.original)
	}
	if l.scaling != nil {
		l.scaling.wasFree = false // the generation has moved
	}
}

// annotated fails until an operator has mended what an undo did to the annotation. Till then only the record has the original.
func (l *lane) annotated() error {
	o := l.fetch(l.main().GroupVersionKind)
	undone := slices.ContainsFunc(o.GetManagedFields(), func(m metav1.ManagedFieldsEntry) bool {
		return m.Manager == undoer && strings.Contains(m.FieldsV1.GetRawString(), v1alpha1.OriginalsAnnotation)
	})
	if _, ok := o.GetAnnotations()[v1alpha1.OriginalsAnnotation]; undone || !ok && l.record.exists {
		return errors.New("its annotation is not the operator's")
	}
	return nil
}

// loseRecords deletes every record at the instant of a kill.
func (w *world) loseRecords() {
	defer w.standStill("to lose the records")()
	for _, l := range w.lanes {
		l.mu.Lock()
		l.remove(recordKind)
		l.note("its record is lost")
		l.readRecord()
		l.scaling = nil // nothing says now whether it was held
		l.leaveCount()
		l.mu.Unlock()
	}
	w.proxy.open.Unlock()
	time.Sleep(between(w.random, 0, spell))
	w.operator = w.launch(false)
	w.awaitLanes((*lane).settled) // an undo before then would take the other copy too
}
