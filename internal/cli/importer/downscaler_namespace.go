package importer

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/cli/manifest"
)

// sleepyNamespace is what a namespace hands down to its workloads.
type sleepyNamespace struct {
	*change
	scopes    []scope
	downtime  downtime
	selectors map[string]*draft // by kind
	done      bool              // its Schedules are in the input already
}

func (in *input) downscalerDefaults() scope {
	flag, defaults := &manifest.Document{File: "--downscaler-default"}, scope{}
	for name, value := range in.DownscalerDefaults {
		if name != keyWeekframe {
			defaults[name] = setting{value, place{flag, field.NewPath(name)}}
		}
	}
	if replicas := defaults[keyPythonReplicas]; replicas.given() { // both have --downtime-replicas
		defaults[keyGoReplicas] = replicas
	}
	return defaults
}

func (in *input) readNamespace(doc *manifest.Document, defaults scope) *sleepyNamespace {
	ns := &sleepyNamespace{change: &change{input: in}, selectors: map[string]*draft{}}
	object, own := ns.readAnnotations(doc)
	at := place{doc, annotationsPath}
	if doc.Name == metav1.NamespaceSystem {
		if len(own) > 0 {
			ns.warn(at, "not imported: the downscalers and Tidetable's selectors all skip this namespace")
		}
		return ns
	}
	ns.scopes = []scope{own, defaults}
	if ns.downtime = ns.downtimeOf(at, ns.scopes...); len(ns.downtime.windows) == 0 {
		ns.warnOfIdle(own)
		return ns
	}
	for _, kind := range in.downscaledKinds() {
		if set, ok := ns.sleepSettings(at, kind, ns.downtime, nil); !ok {
			ns.warn(at, "the count while asleep depends on each %s's own, so each in the input gets a Schedule, and no other is covered", kind)
		} else {
			target := targetRef{APIVersion: scaledKinds[kind].GroupVersion().String(), Kind: kind}.target()
			target.Selector = &metav1.LabelSelector{}
			d := newDraft(doc, target)
			d.name, d.namespace = "downscaler-"+strings.ToLower(kind)+"s", doc.Name
			d.sleep(at, ns.downtime, set)
			d.yield()
			d.rankKind(kind)
			ns.selectors[kind] = d
		}
	}
	if len(ns.selectors) > 0 && len(defaults) > 0 {
		ns.step(finish, "The downscaler's defaults became a Schedule in each namespace of the input; for future namespaces, make one a ClusterSchedule.")
	}
	ns.retireAnnotations(doc, object)
	if in.imported(doc) {
		ns.change, ns.done = &change{input: in}, true
	}
	return ns
}

func (ns *sleepyNamespace) finish() *change {
	for _, kind := range slices.Sorted(maps.Keys(ns.selectors)) {
		if !ns.done {
			ns.schedule(ns.selectors[kind])
		}
	}
	return ns.change
}
