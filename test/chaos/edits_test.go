//go:build unix

package chaos

import (
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// nextWindow starts up to two seconds after an instant, and lasts a second or two, or now and then an hour.
func (tg *target) nextWindow(after time.Time, mayLast bool) window {
	w := window{from: after.Truncate(time.Second).Add(time.Duration(tg.random.IntN(3)) * time.Second), demand: tg.nextDemand()}
	if w.until = w.from.Add(time.Duration(1+tg.random.IntN(2)) * time.Second); mayLast && tg.random.IntN(3) == 0 {
		w.until = w.from.Add(time.Hour)
	}
	return w
}

// applySource patches, since an apply would keep the rules that a restoring tool owns.
func (tg *target) applySource(o *unstructured.Unstructured) {
	err := tg.Client.Patch(tg.ctx, o, client.Merge)
	if apierrors.IsNotFound(err) {
		err = tg.Client.Create(tg.ctx, o)
	}
	tg.checkOwn(err)
}

func (tg *target) editSchedule() {
	var windows []window
	for left, after := 1+tg.random.IntN(5), tg.clock.now(); left > 0; left-- {
		w := tg.nextWindow(after, left == 1)
		windows, after = append(windows, w), w.until
	}
	tg.putSchedule(windows...)
}

func (tg *target) putSchedule(windows ...window) {
	schedule := build.Schedule(tg.name).Target(tg.main().Kind, tg.name)
	for i, w := range windows {
		schedule.Rule(fmt.Sprint("r", i), build.Between(w.from, w.until), tg.kind.set(w.demand)...)
	}
	o := tg.withSpec(tg.scheduleKind(), schedule)
	tg.checkOwn(unstructured.SetNestedField(o.Object, false, "spec", "suspend"))
	tg.applySource(o)
	tg.note("user sets the Schedule to %v", windows)
	tg.schedule.add(windows...)
}

func (tg *target) suspendSchedule() {
	tg.checkOwn(client.IgnoreNotFound(tg.Client.Patch(tg.ctx, tg.object(tg.scheduleKind()), framework.MergePatch(`{"spec":{"suspend":true}}`))))
	tg.note("user suspends the Schedule")
	tg.schedule.add()
}

func (tg *target) deleteSchedule() {
	tg.remove(tg.scheduleKind())
	tg.note("user deletes the Schedule")
	tg.schedule.add()
}

func (tg *target) editOverride() { tg.putOverride(tg.nextWindow(tg.clock.now(), true)) }

func (tg *target) putOverride(w window) {
	if len(tg.override.last().windows) == 0 { // one that has ended stays ended
		tg.remove(overrideKind)
	}
	tg.applySource(tg.withSpec(overrideKind, build.Override(tg.name, tg.kind.set(w.demand)...).Target(tg.main().Kind, tg.name).From(w.from).Until(w.until)))
	tg.note("user sets the Override to %v", w)
	tg.override.add(w)
}

func (tg *target) endOverride() {
	if tg.random.IntN(2) == 0 {
		tg.remove(overrideKind)
	} else {
		tg.checkOwn(client.IgnoreNotFound(tg.Client.Patch(tg.ctx, tg.object(overrideKind), framework.MergePatch(`{"spec":{"done":true}}`))))
	}
	tg.note("user ends the Override")
	tg.override.add()
}
