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
func (r *run) serveWebhook() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.Check(err)
	r.T.Cleanup(func() { listener.Close() })
	r.Check(r.InstallWebhooks(r.ctx, listener.Addr().String()))
	forward := func(caller net.Conn) {
		defer caller.Close()
		alive := r.operatorsSince(time.Now())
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
func (tg *target) deploy(s *kind, o *unstructured.Unstructured) {
	err := tg.Client.Apply(tg.ctx, client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("user"))
	if !apierrors.IsConflict(err) {
		tg.checkOwn(err)
		return
	}
	if strings.Contains(err.Error(), v1alpha1.FieldManager) {
		tg.counters.add("user: a deploy that conflicted with Tidetable over a " + s.Kind)
	}
	tg.apply(o, "user")
}

// deployed judges what has become of a user's declaration. Each field has the declared value, or the one that it had.
func (tg *target) deployed(before, declared values) {
	if tg.live.values != declared {
		tg.counters.add("checked: deploys through the webhook that left a held value")
	}
	for i, value := range tg.live.values {
		if value != declared[i] && value != before[i] {
			tg.fail(heldValueMoved, "it went from %v to %v, and %v was declared", before, tg.live.values, declared)
		}
	}
	tg.declared(declared)
}

// replace is `kubectl replace`, which drops the annotation.
func (tg *target) replace() {
	s, before := tg.kind, tg.live.values
	v := tg.nextOriginal(s)
	o := tg.fill(tg.withSpec(s.GroupVersionKind, s.manifest(tg.name)), s, v, false)
	o.SetResourceVersion(tg.fetch(s.GroupVersionKind).GetResourceVersion())
	tg.checkOwn(tg.Client.Update(tg.ctx, o, client.FieldOwner("kubectl-replace")))
	tg.observe(s, o)
	tg.note("user replaces it with %v @%d", v, tg.live.version)
	tg.deployed(before, v)
}

const undoer = "kubectl-rollout"

// undo brings back the annotation that the workload had at the last undo, or none, as `rollout undo` does.
func (tg *target) undo() {
	o := tg.fetch(tg.main().GroupVersionKind)
	old := tg.oldAnnotation
	tg.oldAnnotation = nil
	if text, ok := o.GetAnnotations()[v1alpha1.OriginalsAnnotation]; ok {
		tg.oldAnnotation = text
	}
	patch := tg.object(tg.main().GroupVersionKind)
	tg.checkOwn(unstructured.SetNestedField(patch.Object, old, "metadata", "annotations", v1alpha1.OriginalsAnnotation))
	if len(o.GetManagedFields()) == 0 { // nothing could then tell an old annotation from the webhook's
		return
	}
	tg.checkOwn(tg.Client.Patch(tg.ctx, patch, client.Merge, client.FieldOwner(undoer)))
	tg.observe(tg.main(), patch)
	tg.note("user undoes a rollout, which brings back the annotation %v", old)
	// A deploy that the webhook took up is only in the annotation until it is recorded, and no webhook kept that now.
	if tg.kind.scalable && tg.record.exists && tg.live.annotation != o.GetAnnotations()[v1alpha1.OriginalsAnnotation] && !tg.originals.Has(tg.record.original) {
		tg.counters.add("user: undo a rollout, of which over a deploy that no record had")
		tg.originals = tg.originals.Clone().Insert(tg.record.original)
	}
	if tg.scaling != nil {
		tg.scaling.wasFree = false // the generation has moved
	}
}

// annotated fails until an operator has mended what an undo did to the annotation. Till then only the record has the original.
func (tg *target) annotated() error {
	o := tg.fetch(tg.main().GroupVersionKind)
	undone := slices.ContainsFunc(o.GetManagedFields(), func(m metav1.ManagedFieldsEntry) bool {
		return m.Manager == undoer && strings.Contains(m.FieldsV1.GetRawString(), v1alpha1.OriginalsAnnotation)
	})
	if _, ok := o.GetAnnotations()[v1alpha1.OriginalsAnnotation]; undone || !ok && tg.record.exists {
		return errors.New("its annotation is not the operator's")
	}
	return nil
}

// loseRecords deletes every record at the instant of a kill.
func (r *run) loseRecords() {
	defer r.stopEverything("to lose the records")()
	for _, tg := range r.targets {
		tg.mu.Lock()
		tg.remove(recordKind)
		tg.note("its record is lost")
		tg.readRecord()
		tg.scaling = nil // nothing says now whether it was held
		tg.leaveCount()
		tg.mu.Unlock()
	}
	r.proxy.open.Unlock()
	time.Sleep(between(r.random, 0, faultLength))
	r.operator = r.launch(false)
	r.awaitTargets((*target).settled) // an undo before then would take the other copy too
}
