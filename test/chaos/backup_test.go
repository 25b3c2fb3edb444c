//go:build unix

package chaos

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/framework"
)

// stopEverything holds the users back, kills the operator and closes the proxy. It returns how to let the users go on.
func (r *run) stopEverything(why string) (resume func()) {
	time.Sleep(between(r.random, 0, faultLength))
	r.users.Lock()
	r.awaitTargets((*target).annotated)
	r.kill(r.operator, why)
	r.proxy.open.Lock()
	return r.users.Unlock
}

// restoreBackup backs everything up at the instant of a kill, deletes it, and restores it. In a third of the targets the
// target comes back only after the operator, and in another third the record does.
func (r *run) restoreBackup() {
	defer r.stopEverything("for a backup")()
	late := map[*target]func(){}
	for _, tg := range r.targets {
		tg.mu.Lock()
		steps := tg.replaceAllButMainAndRecord()
		if i := r.random.IntN(3); i < len(steps) {
			late[tg] = steps[i]
			steps = slices.Delete(steps, i, i+1)
		}
		for _, restore := range steps {
			restore()
		}
		tg.mu.Unlock()
	}
	r.proxy.open.Unlock()

	r.operator = r.launch(false)
	r.awaitWatching(r.operator)
	time.Sleep(faultLength / 2)
	for tg, restore := range late {
		tg.mu.Lock()
		restore()
		tg.mu.Unlock()
	}
}

// replaceAllButMainAndRecord deletes those two, and returns how to restore each.
func (tg *target) replaceAllButMainAndRecord() []func() {
	for _, gvk := range []schema.GroupVersionKind{tg.scheduleKind(), overrideKind} {
		if o := tg.backUp(gvk); o != nil {
			tg.checkOwn(tg.Client.Create(tg.ctx, o))
		}
	}
	if tg.kind.autoscaler {
		tg.restoreTarget(tg.kind, tg.backUp(tg.kind.GroupVersionKind))
	}
	tg.scaling = nil // it now looks like a declaration
	main, record := tg.backUp(tg.main().GroupVersionKind), tg.backUp(recordKind)
	tg.readRecord()
	return []func(){
		func() { tg.restoreTarget(tg.main(), main) },
		func() {
			if record != nil {
				tg.checkOwn(client.IgnoreAlreadyExists(tg.Client.Create(tg.ctx, record)))
				tg.note("its record is restored:%s", tg.readRecord())
			}
		},
	}
}

// backUp deletes an object, and returns what a backup keeps of it.
func (tg *target) backUp(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := tg.fetch(gvk)
	if o == nil {
		return nil
	}
	tg.remove(gvk)
	kept := tg.object(gvk)
	kept.SetLabels(o.GetLabels())
	kept.SetAnnotations(o.GetAnnotations())
	kept.Object["spec"] = o.Object["spec"]
	return kept
}

// restoreTarget leaves every field to the restoring tool, or else leaves no managedFields at all.
func (tg *target) restoreTarget(s *kind, o *unstructured.Unstructured) {
	if o == nil {
		return
	}
	tg.checkOwn(tg.Client.Create(tg.ctx, o, client.FieldOwner("restore")))
	if tg.run.random.IntN(2) == 0 {
		tg.checkOwn(tg.Client.Patch(tg.ctx, o, framework.MergePatch(`{"metadata":{"managedFields":[{}]}}`)))
	}
	tg.observe(s, o)
	tg.note("%s is restored @%s, with %d field managers", s.Kind, o.GetResourceVersion(), len(o.GetManagedFields()))
	tg.leaveCount()
}
