//go:build unix

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

type action struct {
	name   string
	weight int
	do     func(*lane)
}

var actions = []action{
	{"declare", 4, (*lane).declare},
	{"replace", 1, (*lane).replace},
	{"undo a rollout", 1, (*lane).undo},
	{"scale", 3, (*lane).scale},
	{"annotate", 1, (*lane).annotate},
	{"delete and recreate a target", 1, (*lane).recreate},
	{"create or edit a Schedule", 5, (*lane).editSchedule},
	{"suspend a Schedule", 1, (*lane).suspendSchedule},
	{"delete a Schedule", 1, (*lane).deleteSchedule},
	{"create or edit an Override", 1, (*lane).editOverride},
	{"end or delete an Override", 3, (*lane).endOverride},
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

// use plays the lane's user until the context ends. It deals the actions like cards, so that a short run has them all.
func (l *lane) use(ctx context.Context) {
	var deck []action
	for _, a := range actions {
		if a.name != "scale" && a.name != "undo a rollout" || l.main().scalable {
			deck = append(deck, slices.Repeat([]action{a}, a.weight)...)
		}
	}
	for {
		l.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, a := range deck {
			if controlplane.SleepUntil(ctx, time.Now().Add(between(l.random, 0, 2500*time.Millisecond))) != nil {
				return
			}
			l.users.RLock()
			l.mu.Lock()
			if !l.failed {
				l.figures.add("user: " + a.name)
				a.do(l)
			}
			l.mu.Unlock()
			l.users.RUnlock()
		}
	}
}

// meanwhile lets the operators write for a while, in the middle of an action.
func (l *lane) meanwhile(d time.Duration) {
	l.mu.Unlock()
	defer l.mu.Lock()
	time.Sleep(d)
}

func (l *lane) nextOriginal(s *shape) values {
	l.declarations++
	return s.original(2 + l.declarations%498)
}

// nextDemand is odd, since a quantity of 2000 is written 2k.
func (l *lane) nextDemand() demand {
	if l.main().scalable && l.random.IntN(3) == 0 {
		return asleep
	}
	l.lastDemand += 2
	return l.lastDemand
}

func (l *lane) apply(o *unstructured.Unstructured, manager string) {
	l.check(l.Client.Apply(l.ctx, client.ApplyConfigurationFromUnstructured(o), client.FieldOwner(manager), client.ForceOwnership))
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func (l *lane) remove(gvk schema.GroupVersionKind) {
	l.check(client.IgnoreNotFound(l.Client.Delete(l.ctx, l.object(gvk))))
}

// fill sets an object's fields, those that are absent to null if it is to be a patch. The pause is left to Tidetable.
func (l *lane) fill(o *unstructured.Unstructured, s *shape, v values, patch bool) *unstructured.Unstructured {
	for i, f := range s.fields {
		var value any
		if v[i] != "" {
			l.check(utiljson.Unmarshal([]byte(v[i]), &value))
		}
		if value != nil || patch && f.account != pause.account {
			l.check(unstructured.SetNestedField(o.Object, value, f.path...))
		}
	}
	return o
}

// applyTarget creates an object, or declares new values on it.
func (l *lane) applyTarget(s *shape) {
	v, before := l.nextOriginal(s), l.live.values
	o := l.fill(l.build(s.GroupVersionKind, s.manifest(l.name)), s, v, false)
	l.deploy(s, o)
	l.sight(s, o)
	l.note("user applies %s %v @%s", s.Kind, v, o.GetResourceVersion())
	if s == l.shape {
		l.deployed(before, v)
	} else {
		l.counts.Insert(v)
	}
}

func (l *lane) declare() {
	if l.shape != scaledObject && l.shape != nodePool {
		l.applyTarget(l.shape)
		return
	}
	// An apply cannot remove a field that Tidetable added, so these are edited.
	v, o, before := l.nextOriginal(l.shape), l.object(l.shape.GroupVersionKind), l.live.values
	l.check(l.Client.Patch(l.ctx, l.fill(o, l.shape, v, true), client.Merge, client.FieldOwner("kubectl-edit")))
	l.sight(l.shape, o)
	l.note("user edits to %v @%d", v, l.live.version)
	l.deployed(before, v)
}

// scale mostly arranges a moment at which its meaning is clear, and gives the operator a while to see it.
func (l *lane) scale() {
	s := l.main()
	v, careful := l.nextOriginal(s), s == l.shape && l.random.IntN(5) > 0
	if careful {
		from := l.clock.now().Truncate(time.Second)
		if l.random.IntN(2) == 0 {
			l.putOverride(window{from, from.Add(time.Hour), l.nextDemand()})
			l.waitAWhile(func() bool { return l.beginScaling(v).wasHeld })
		} else {
			l.endOverride()
			l.putSchedule(window{from.Add(time.Minute), from.Add(time.Hour), l.nextDemand()})
			l.waitAWhile(func() bool { return l.beginScaling(v).wasFree && l.record.nextHold.Sub(from) >= time.Minute })
		}
	}
	scaling := l.beginScaling(v)
	l.check(l.Client.SubResource("scale").Patch(l.ctx, l.object(s.GroupVersionKind), mergePatch(`{"spec":{"replicas":%s}}`, v[0]), client.FieldOwner("kubectl")))
	l.sight(s, l.fetch(s.GroupVersionKind))
	l.note("user scales to %v (held=%t free=%t)", v, scaling.wasHeld, scaling.wasFree)
	if s != l.shape {
		l.counts.Insert(v)
		return
	}
	l.figures.add("user: scale, of which without an autoscaler")
	l.scaled(scaling)
	l.waitAWhile(func() bool { return !careful || l.scaling == nil })
}

// waitAWhile lasts at most eight seconds, and lets a fault that waits for the users go first.
func (l *lane) waitAWhile(done func() bool) {
	for tries := 0; tries < 160 && !done(); tries++ {
		l.mu.Unlock()
		l.users.RUnlock()
		time.Sleep(50 * time.Millisecond)
		l.users.RLock()
		l.mu.Lock()
	}
}

// annotate says nothing about capacity. But the first apply to an object without managedFields gives all its fields an owner.
func (l *lane) annotate() {
	o := l.object(l.shape.GroupVersionKind)
	o.SetAnnotations(map[string]string{"example.com/touched": time.Now().Format(time.RFC3339Nano)})
	l.apply(o, "annotator")
	l.sight(l.shape, o)
	l.note("user annotates @%d", l.live.version)
	if l.scaling != nil {
		l.scaling.wasHeld = false
	}
}

func (l *lane) recreate() {
	s := []*shape{l.shape, l.main()}[l.random.IntN(2)]
	l.remove(s.GroupVersionKind)
	l.note("user deletes %s", s.Kind)
	if s == l.shape {
		l.leaveCount()
		l.ungoverned = never
		defer func() { l.ungoverned = time.Now() }()
	}
	l.meanwhile(between(l.random, 0, 600*time.Millisecond))
	l.applyTarget(s)
}
