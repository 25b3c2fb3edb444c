//go:build unix

package chaos

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

const namespace = "default"

// lane is one target with its Schedule, its Override, its user and its model. They all have the lane's name.
type lane struct {
	*world
	name string
	// shape is that of the object that takes the settings. An autoscaler has a Deployment beneath it.
	shape *shape

	// These are the user's.
	random        *rand.Rand
	declarations  int
	lastDemand    demand
	oldAnnotation any // a string, or nil for none

	// mu is held across every write to the lane's objects, so that the oracle hears of them in order.
	mu sync.Mutex
	oracle
	live, workload sighting
	record         record
	history        []string
	failed         bool
}

func newLane(w *world, name string, s *shape, random *rand.Rand) *lane {
	return &lane{world: w, name: name, shape: s, random: random, lastDemand: firstDemand, record: record{nextHold: never}, oracle: oracle{
		sources:   sources{versions{{}}, versions{{}}},
		fallbacks: sets.New[values](), ever: sets.New[values](), counts: sets.New[values](), minds: map[*operator]*mind{},
	}}
}

func (l *lane) note(format string, args ...any) {
	l.history = append(l.history, l.stamp(format, args...))
}

// fail reports a lane's first failure only, since the model means nothing after it.
func (l *lane) fail(kind, format string, args ...any) {
	if !l.failed {
		l.failed = true
		l.figures.add(kind)
		l.t.Errorf("%s: %s: %s\n%s", l.name, kind, fmt.Sprintf(format, args...), l.story(l.history))
	}
}

// check is for a request of the test's own, which nothing disturbs.
func (l *lane) check(err error) {
	if err != nil {
		l.fail("failures of the test's own requests", "%v", err)
	}
}

// object returns the empty object of a kind that belongs to the lane.
func (l *lane) object(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(gvk)
	o.SetName(l.name)
	switch {
	case !l.shape.clusterScoped:
		o.SetNamespace(namespace)
	case gvk == overrideKind || gvk == recordKind:
		o.SetNamespace(v1alpha1.DefaultNamespace)
	}
	if gvk == recordKind {
		o.SetName(strings.ToLower(l.main().Kind) + "-" + l.name)
	}
	return o
}

var (
	overrideKind = v1alpha1.GroupVersion.WithKind("Override")
	recordKind   = v1alpha1.GroupVersion.WithKind("ScheduledTarget")
)

func (l *lane) scheduleKind() schema.GroupVersionKind {
	if l.shape.clusterScoped {
		return v1alpha1.GroupVersion.WithKind("ClusterSchedule")
	}
	return v1alpha1.GroupVersion.WithKind("Schedule")
}

// main is the shape of the object that the sources name.
func (l *lane) main() *shape {
	if l.shape.autoscaler {
		return deployment
	}
	return l.shape
}

// build returns one of the lane's objects, with the spec of a manifest.
func (l *lane) build(gvk schema.GroupVersionKind, manifest string) *unstructured.Unstructured {
	if !strings.HasPrefix(manifest, "apiVersion") {
		manifest = "kind: " + gvk.Kind + "\n" + manifest
	}
	decoded, err := controlplane.Decode(manifest)
	if err != nil {
		panic(err)
	}
	o := l.object(gvk)
	o.Object["spec"] = decoded[0].Object["spec"]
	return o
}

// fetch returns nil for an object that is absent.
func (l *lane) fetch(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := l.object(gvk)
	if err := l.Client.Get(l.ctx, client.ObjectKeyFromObject(o), o); err != nil {
		l.check(client.IgnoreNotFound(err))
		return nil
	}
	return o
}

// sighting is an object as the last write left it.
type sighting struct {
	values     values
	budgets    string
	annotation string
	uid        string
	version    int
}

func (l *lane) sight(s *shape, o *unstructured.Unstructured) {
	var seen sighting
	if o != nil {
		seen = sighting{uid: string(o.GetUID()), version: number(o.GetResourceVersion()), budgets: budgets.in(o)}
		seen.annotation = o.GetAnnotations()[v1alpha1.OriginalsAnnotation]
		for i, f := range s.fields {
			seen.values[i] = f.in(o)
		}
	}
	if s == l.shape {
		l.live = seen
	} else {
		l.workload = seen
	}
}

func (f field) in(o *unstructured.Unstructured) string {
	value, found, _ := unstructured.NestedFieldNoCopy(o.Object, f.path...)
	if !found {
		return ""
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return unquote(string(text))
}

func unquote(text string) string { return strings.Trim(text, `"`) }

// number is 0 for an absent one.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// record is what a ScheduledTarget says of the object that takes the settings.
type record struct {
	exists            bool
	uid               string
	version           int
	original, applied values
	held              bool
	nextHold          time.Time
	// The originals of a NodePool's budgets, and of the workload beneath an autoscaler.
	budgets string
	count   values
}

// readRecord returns the record's accounts as text, for the history.
func (l *lane) readRecord() string {
	var stored v1alpha1.ScheduledTarget
	l.check(client.IgnoreNotFound(l.Client.Get(l.ctx, client.ObjectKeyFromObject(l.object(recordKind)), &stored)))
	r, text := record{nextHold: never}, ""
	for _, o := range stored.Spec.Objects {
		text += fmt.Sprintf(" %s@%s", o.Kind, o.ResourceVersion)
		accounts := map[string]v1alpha1.FieldRecord{}
		for _, f := range o.Fields {
			accounts[f.Name] = f
			text += fmt.Sprintf(" {%s original=%.40s held=%t applied=%.40s", f.Name, f.Original, f.Held, f.Applied)
			for _, a := range f.Announced {
				text += fmt.Sprintf(" %s:%.10s", a.NotBefore.UTC().Format("04:05"), a.Value)
			}
			text += "}"
		}
		if o.Kind != l.shape.Kind {
			r.count = values{accounts["replicas"].Original}
			continue
		}
		r.exists, r.uid, r.version, r.budgets = true, o.UID, number(o.ResourceVersion), accounts[budgets.account].Original
		for i, f := range l.shape.fields {
			account := accounts[f.account]
			r.original[i], r.applied[i], r.held = unquote(account.Original), unquote(account.Applied), r.held || account.Held
			for _, a := range account.Announced {
				if a.Held && a.NotBefore.Time.Before(r.nextHold) {
					r.nextHold = a.NotBefore.Time
				}
			}
		}
	}
	l.record = r
	return text
}

// landed hears of an operator's write that the API server accepted.
func (l *lane) landed(op *operator, resource string, arrived time.Time) {
	l.outdo(op)
	switch {
	case resource == "scheduledtargets":
		l.note("%s records:%s", op, l.readRecord())
		l.figures.add("checked: writes of records")
		l.judgeRecord(op)
	case resource == "overrides":
		l.note("%s ends the Override", op)
		l.judgeOverride(op, arrived)
	case resource == "deployments" && l.shape.autoscaler:
		before := l.workload
		l.sight(deployment, l.fetch(deployment.GroupVersionKind))
		l.note("%s leaves the count at %v @%d %s", op, l.workload.values, l.workload.version, l.workload.annotation)
		if l.workload.values != before.values {
			l.figures.add("checked: writes of targets")
			l.judgeCount(op, arrived)
		}
	default:
		before := l.live
		l.sight(l.shape, l.fetch(l.shape.GroupVersionKind))
		l.note("%s leaves it at %v @%d %.60s %.200s", op, l.live.values, l.live.version, l.live.budgets, l.live.annotation)
		if l.live.values != before.values || l.live.budgets != before.budgets {
			l.figures.add("checked: writes of targets")
			l.judgeWrite(op, arrived)
		}
		if l.live.annotation != before.annotation && l.live.annotation != "" {
			l.figures.add("checked: writes of annotations")
			l.judgeAnnotation()
		}
	}
}
