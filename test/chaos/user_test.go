//go:build unix

package chaos

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

type action struct {
	name   string
	weight int
	do     func(*target)
}

var actions = []action{
	{"declare", 4, (*target).declare},
	{"replace", 1, (*target).replace},
	{"undo a rollout", 1, (*target).undo},
	{"scale", 3, (*target).scale},
	{"annotate", 1, (*target).annotate},
	{"delete and recreate a target", 1, (*target).recreate},
	{"create or edit a Schedule", 5, (*target).editSchedule},
	{"suspend a Schedule", 1, (*target).suspendSchedule},
	{"delete a Schedule", 1, (*target).deleteSchedule},
	{"create or edit an Override", 1, (*target).editOverride},
	{"end or delete an Override", 3, (*target).endOverride},
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

// use plays the target's user until the context ends. It deals the actions like cards, so that a short run has them all.
func (tg *target) use(ctx context.Context) {
	var deck []action
	for _, a := range actions {
		if a.name != "scale" && a.name != "undo a rollout" || tg.main().scalable {
			deck = append(deck, slices.Repeat([]action{a}, a.weight)...)
		}
	}
	for {
		tg.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, a := range deck {
			if controlplane.SleepUntil(ctx, time.Now().Add(between(tg.random, 0, 2500*time.Millisecond))) != nil {
				return
			}
			tg.users.RLock()
			tg.mu.Lock()
			if !tg.failed {
				tg.counters.add("user: " + a.name)
				a.do(tg)
			}
			tg.mu.Unlock()
			tg.users.RUnlock()
		}
	}
}

// meanwhile lets the operators write for a while, in the middle of an action.
func (tg *target) meanwhile(d time.Duration) {
	tg.mu.Unlock()
	defer tg.mu.Lock()
	time.Sleep(d)
}

func (tg *target) nextOriginal(s *kind) values {
	tg.declarations++
	return s.original(2 + tg.declarations%498)
}

// nextDemand is odd, since a quantity of 2000 is written 2k.
func (tg *target) nextDemand() demand {
	if tg.main().scalable && tg.random.IntN(3) == 0 {
		return asleep
	}
	tg.lastDemand += 2
	return tg.lastDemand
}

func (tg *target) apply(o *unstructured.Unstructured, manager string) {
	tg.checkOwn(tg.Client.Apply(tg.ctx, client.ApplyConfigurationFromUnstructured(o), client.FieldOwner(manager), client.ForceOwnership))
}

func (tg *target) remove(gvk schema.GroupVersionKind) {
	tg.checkOwn(client.IgnoreNotFound(tg.Client.Delete(tg.ctx, tg.object(gvk))))
}

// fill sets an object's fields, those that are absent to null if it is to be a patch. The pause is left to Tidetable.
func (tg *target) fill(o *unstructured.Unstructured, s *kind, v values, patch bool) *unstructured.Unstructured {
	for i, f := range s.fields {
		var value any
		if v[i] != "" {
			tg.checkOwn(utiljson.Unmarshal([]byte(v[i]), &value))
		}
		if value != nil || patch && f.recorded != pause.recorded {
			tg.checkOwn(unstructured.SetNestedField(o.Object, value, f.path...))
		}
	}
	return o
}

// applyTarget creates an object, or declares new values on it.
func (tg *target) applyTarget(s *kind) {
	v, before := tg.nextOriginal(s), tg.live.values
	o := tg.fill(tg.withSpec(s.GroupVersionKind, s.manifest(tg.name)), s, v, false)
	tg.deploy(s, o)
	tg.observe(s, o)
	tg.note("user applies %s %v @%s", s.Kind, v, o.GetResourceVersion())
	if s == tg.kind {
		tg.deployed(before, v)
	} else {
		tg.counts.Insert(v)
	}
}

func (tg *target) declare() {
	if tg.kind != scaledObject && tg.kind != nodePool {
		tg.applyTarget(tg.kind)
		return
	}
	// An apply cannot remove a field that Tidetable added, so these are edited.
	v, o, before := tg.nextOriginal(tg.kind), tg.object(tg.kind.GroupVersionKind), tg.live.values
	tg.checkOwn(tg.Client.Patch(tg.ctx, tg.fill(o, tg.kind, v, true), client.Merge, client.FieldOwner("kubectl-edit")))
	tg.observe(tg.kind, o)
	tg.note("user edits to %v @%d", v, tg.live.version)
	tg.deployed(before, v)
}

// scale mostly arranges a moment at which its meaning is clear, and gives the operator a while to see it.
func (tg *target) scale() {
	s := tg.main()
	v, careful := tg.nextOriginal(s), s == tg.kind && tg.random.IntN(5) > 0
	if careful {
		from := tg.clock.now().Truncate(time.Second)
		if tg.random.IntN(2) == 0 {
			tg.putOverride(window{from, from.Add(time.Hour), tg.nextDemand()})
			tg.waitAWhile(func() bool { return tg.beginScaling(v).wasHeld })
		} else {
			tg.endOverride()
			tg.putSchedule(window{from.Add(time.Minute), from.Add(time.Hour), tg.nextDemand()})
			tg.waitAWhile(func() bool { return tg.beginScaling(v).wasFree && tg.record.nextHold.Sub(from) >= time.Minute })
		}
	}
	scaling := tg.beginScaling(v)
	tg.checkOwn(tg.Client.SubResource("scale").Patch(tg.ctx, tg.object(s.GroupVersionKind), framework.MergePatch(`{"spec":{"replicas":%s}}`, v[0]), client.FieldOwner("kubectl")))
	tg.observe(s, tg.fetch(s.GroupVersionKind))
	tg.note("user scales to %v (held=%t free=%t)", v, scaling.wasHeld, scaling.wasFree)
	if s != tg.kind {
		tg.counts.Insert(v)
		return
	}
	tg.counters.add("user: scale, of which without an autoscaler")
	tg.scaled(scaling)
	tg.waitAWhile(func() bool { return !careful || tg.scaling == nil })
}

// waitAWhile lasts at most eight seconds, and lets a fault that waits for the users go first.
func (tg *target) waitAWhile(done func() bool) {
	for tries := 0; tries < 160 && !done(); tries++ {
		tg.mu.Unlock()
		tg.users.RUnlock()
		time.Sleep(50 * time.Millisecond)
		tg.users.RLock()
		tg.mu.Lock()
	}
}

// annotate says nothing about capacity. But the first apply to an object without managedFields gives all its fields an owner.
func (tg *target) annotate() {
	o := tg.object(tg.kind.GroupVersionKind)
	o.SetAnnotations(map[string]string{"example.com/touched": time.Now().Format(time.RFC3339Nano)})
	tg.apply(o, "annotator")
	tg.observe(tg.kind, o)
	tg.note("user annotates @%d", tg.live.version)
	if tg.scaling != nil {
		tg.scaling.wasHeld = false
	}
}

func (tg *target) recreate() {
	s := []*kind{tg.kind, tg.main()}[tg.random.IntN(2)]
	tg.remove(s.GroupVersionKind)
	tg.note("user deletes %s", s.Kind)
	if s == tg.kind {
		tg.leaveCount()
		tg.ungoverned = never
		defer func() { tg.ungoverned = time.Now() }()
	}
	tg.meanwhile(between(tg.random, 0, 600*time.Millisecond))
	tg.applyTarget(s)
}
