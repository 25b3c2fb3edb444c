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
	"tidetable.dev/tidetable/test/framework/build"
)

// target is one scheduled object with its Schedule, its Override, its user and its model. They all have the target's name.
type target struct {
	*run
	name string
	// kind is that of the object that takes the settings. An autoscaler has a Deployment beneath it.
	kind *kind

	// Only the user uses these.
	random        *rand.Rand
	declarations  int
	lastDemand    demand
	oldAnnotation any // a string, or nil for none

	// mu orders the writes to the target's objects, so that the oracle hears of them as they land.
	mu sync.Mutex
	oracle
	live, workload observed
	record         record
	history        []string
	failed         bool
}

func newTarget(r *run, name string, s *kind, random *rand.Rand) *target {
	return &target{run: r, name: name, kind: s, random: random, lastDemand: firstDemand, record: record{nextHold: never}, oracle: oracle{
		sources:   sources{versions{{}}, versions{{}}},
		fallbacks: sets.New[values](), ever: sets.New[values](), counts: sets.New[values](), knowledge: map[*operator]*knowledge{},
	}}
}

func (tg *target) note(format string, args ...any) {
	tg.history = append(tg.history, tg.stamp(format, args...))
}

// fail reports a target's first failure only, since the model means nothing after it.
func (tg *target) fail(failure, format string, args ...any) {
	if !tg.failed {
		tg.failed = true
		tg.counters.add(failure)
		tg.T.Errorf("%s: %s: %s\n%s", tg.name, failure, fmt.Sprintf(format, args...), tg.timeline(tg.history))
	}
}

// checkOwn is for a request of the test's own, which nothing disturbs.
func (tg *target) checkOwn(err error) {
	if err != nil {
		tg.fail("failures of the test's own requests", "%v", err)
	}
}

// object returns the empty object of a kind that belongs to the target.
func (tg *target) object(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(gvk)
	o.SetName(tg.name)
	switch {
	case !tg.kind.clusterScoped:
		o.SetNamespace(tg.Namespace)
	case gvk == overrideKind || gvk == recordKind:
		o.SetNamespace(v1alpha1.DefaultNamespace)
	}
	if gvk == recordKind {
		o.SetName(strings.ToLower(tg.main().Kind) + "-" + tg.name)
	}
	return o
}

var (
	overrideKind = v1alpha1.GroupVersion.WithKind("Override")
	recordKind   = v1alpha1.GroupVersion.WithKind("ScheduledTarget")
)

func (tg *target) scheduleKind() schema.GroupVersionKind {
	if tg.kind.clusterScoped {
		return v1alpha1.GroupVersion.WithKind("ClusterSchedule")
	}
	return v1alpha1.GroupVersion.WithKind("Schedule")
}

// main is the kind of the object that the sources name.
func (tg *target) main() *kind {
	if tg.kind.autoscaler {
		return deployment
	}
	return tg.kind
}

// withSpec returns one of the target's objects, with a builder's spec.
func (tg *target) withSpec(gvk schema.GroupVersionKind, b build.Builder) *unstructured.Unstructured {
	o := tg.object(gvk)
	o.Object["spec"] = b.Manifest().Object["spec"]
	return o
}

// fetch returns nil for an object that is absent.
func (tg *target) fetch(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	o := tg.object(gvk)
	if err := tg.Client.Get(tg.ctx, client.ObjectKeyFromObject(o), o); err != nil {
		tg.checkOwn(client.IgnoreNotFound(err))
		return nil
	}
	return o
}

// observed is an object as the last write left it.
type observed struct {
	values     values
	budgets    string
	annotation string
	uid        string
	version    int
}

func (tg *target) observe(s *kind, o *unstructured.Unstructured) {
	var seen observed
	if o != nil {
		seen = observed{uid: string(o.GetUID()), version: number(o.GetResourceVersion()), budgets: budgets.in(o)}
		seen.annotation = o.GetAnnotations()[v1alpha1.OriginalsAnnotation]
		for i, f := range s.fields {
			seen.values[i] = f.in(o)
		}
	}
	if s == tg.kind {
		tg.live = seen
	} else {
		tg.workload = seen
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

// readRecord returns the record's fields as text, for the history.
func (tg *target) readRecord() string {
	var stored v1alpha1.ScheduledTarget
	tg.checkOwn(client.IgnoreNotFound(tg.Client.Get(tg.ctx, client.ObjectKeyFromObject(tg.object(recordKind)), &stored)))
	r, text := record{nextHold: never}, ""
	for _, o := range stored.Spec.Objects {
		text += fmt.Sprintf(" %s@%s", o.Kind, o.ResourceVersion)
		fields := map[string]v1alpha1.FieldRecord{}
		for _, f := range o.Fields {
			fields[f.Name] = f
			text += fmt.Sprintf(" {%s original=%.40s held=%t applied=%.40s", f.Name, f.Original, f.Held, f.Applied)
			for _, a := range f.Announced {
				text += fmt.Sprintf(" %s:%.10s", a.NotBefore.UTC().Format("04:05"), a.Value)
			}
			text += "}"
		}
		if o.Kind != tg.kind.Kind {
			r.count = values{fields["replicas"].Original}
			continue
		}
		r.exists, r.uid, r.version, r.budgets = true, o.UID, number(o.ResourceVersion), fields[budgets.recorded].Original
		for i, f := range tg.kind.fields {
			recorded := fields[f.recorded]
			r.original[i], r.applied[i], r.held = unquote(recorded.Original), unquote(recorded.Applied), r.held || recorded.Held
			for _, a := range recorded.Announced {
				if a.Held && a.NotBefore.Time.Before(r.nextHold) {
					r.nextHold = a.NotBefore.Time
				}
			}
		}
	}
	tg.record = r
	return text
}

// landed hears of an operator's write that the API server accepted.
func (tg *target) landed(op *operator, resource string, arrived time.Time) {
	tg.overtakeOthers(op)
	switch {
	case resource == "scheduledtargets":
		tg.note("%s records:%s", op, tg.readRecord())
		tg.counters.add("checked: writes of records")
		tg.judgeRecord(op)
	case resource == "overrides":
		tg.note("%s ends the Override", op)
		tg.judgeOverride(op, arrived)
	case resource == "deployments" && tg.kind.autoscaler:
		before := tg.workload
		tg.observe(deployment, tg.fetch(deployment.GroupVersionKind))
		tg.note("%s leaves the count at %v @%d %s", op, tg.workload.values, tg.workload.version, tg.workload.annotation)
		if tg.workload.values != before.values {
			tg.counters.add("checked: writes of targets")
			tg.judgeCount(op, arrived)
		}
	default:
		before := tg.live
		tg.observe(tg.kind, tg.fetch(tg.kind.GroupVersionKind))
		tg.note("%s leaves it at %v @%d %.60s %.200s", op, tg.live.values, tg.live.version, tg.live.budgets, tg.live.annotation)
		if tg.live.values != before.values || tg.live.budgets != before.budgets {
			tg.counters.add("checked: writes of targets")
			tg.judgeWrite(op, arrived)
		}
		if tg.live.annotation != before.annotation && tg.live.annotation != "" {
			tg.counters.add("checked: writes of annotations")
			tg.judgeAnnotation()
		}
	}
}
