//go:build unix

package chaos

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// standStill holds the users back, kills the operator and closes the proxy. It returns how to let the users go on.
func (w *world) standStill(why string) (resume func()) {
	time.Sleep(between(w.random, 0, spell))
	w.users.Lock()
	w.awaitLanes((*lane).annotated)
	w.kill(w.operator, why)
	w.proxy.open.Lock()
	return w.users.Unlock
}

// restoreBackup backs everything up at the instant of a kill, deletes it, and restores it. In a third of the lanes the
// target comes back only after the operator, and in another third the record does.
func (w *world) restoreBackup() {
	defer w.standStill("for a backup")()
	late := map[*lane]func(){}
	for _, l := range w.lanes {
		l.mu.Lock()
		steps := l.replaceAllButMainAndRecord()
		if i := w.random.IntN(3); i < len(steps) {
			late[l] = steps[i]
			steps = slices.Delete(steps, i, i+1)
		}
		for _, restore := range steps {
			restore()
		}
		l.mu.Unlock()
	}
	w.proxy.open.Unlock()

	w.operator = w.launch(false)
	w.awaitWatching(w.operator)
	time.Sleep(spell / 2)
	for l, restore := range late {
		l.mu.Lock()
		restore()
		l.mu.Unlock()
	}
}

// replaceAllButMainAndRecord deletes those two, and returns how to restore each.
func (l *lane) replaceAllButMainAndRecord() []func() {
	for _, gvk := range []schema.GroupVersionKind{l.scheduleKind(), overrideKind} {
		if o := l.backUp(gvk); o != nil {
			l.check(l.Client.Create(l.ctx, o))
		}
	}
	if l.shape.autoscaler {
		l.restoreTarget(l.shape, l.backUp(l.shape.GroupVersionKind))
	}
	l.scaling = nil // it now looks like a declaration
	main, record := l.backUp(l.main().GroupVersionKind), l.backUp(recordKind)
	l.readRecord()
	return []func(){
		func() { l.restoreTarget(l.main(), main) },
		func() {
			if record != nil {
				l.check(client.IgnoreAlreadyExists(l.Client.Create(l.ctx, record)))
				l.note("its record is restored:%s", l.readRecord())
			}
		},
	}
}

// backUp deletes an object, and returns what a backup keeps of it.
func (l *lane) backUp(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := l.fetch(gvk)
	if o == nil {
		return nil
	}
	l.remove(gvk)
	kept := l.object(gvk)
	kept.SetLabels(o.GetLabels())
	kept.SetAnnotations(o.GetAnnotations())
	kept.Object["spec"] = o.Object["spec"]
	return kept
}

// restoreTarget leaves every field to the restoring tool, or else leaves no managedFields at all.
func (l *lane) restoreTarget(s *shape, o *unstructured.Unstructured) {
	if o == nil {
		return
	}
	l.check(l.Client.Create(l.ctx, o, client.FieldOwner("restore")))
	if l.world.random.IntN(2) == 0 {
		l.check(l.Client.Patch(l.ctx, o, mergePatch(`{"metadata":{"managedFields":[{}]}}`)))
	}
	l.sight(s, o)
	l.note("%s is restored @%s, with %d field managers", s.Kind, o.GetResourceVersion(), len(o.GetManagedFields()))
	l.leaveCount()
}
