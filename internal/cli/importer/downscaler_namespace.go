package importer

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/cli/manifest"
)

// downscaledNamespace is the settings that workloads inherit from their namespace.
type downscaledNamespace struct {
	*conversion
	scopes    []scope
	downtime  downtime
	selectors map[string]*scheduleBuilder // by kind
	done      bool                        // its Schedules are in the input already
}

// defaultsFlag stands for the file in findings about a default.
const defaultsFlag = "--downscaler-default"

func (in *input) downscalerDefaults() scope {
	flag, defaults := &manifest.Document{File: defaultsFlag}, scope{}
	for name, value := range in.DownscalerDefaults {
		if name != keyWeekframe {
			defaults[name] = setting{value, fieldRef{flag, field.NewPath(name)}}
		}
	}
	if replicas := defaults[keyPythonReplicas]; replicas.given() { // both have --downtime-replicas
		defaults[keyGoReplicas] = replicas
	}
	return defaults
}

func (in *input) readNamespace(doc *manifest.Document, defaults scope) *downscaledNamespace {
	ns := &downscaledNamespace{conversion: &conversion{input: in}, selectors: map[string]*scheduleBuilder{}}
	object, settings := ns.readAnnotations(doc)
	at := fieldRef{doc, annotationsPath}
	if doc.Name == metav1.NamespaceSystem {
		if len(settings) > 0 {
			ns.warn(at, "not imported: the downscalers and Tidetable's selectors all skip this namespace")
		}
		return ns
	}
	ns.scopes = []scope{settings, defaults}
	if ns.downtime = ns.downtimeOf(at, ns.scopes...); len(ns.downtime.windows) == 0 {
		ns.warnIfNeverAsleep(settings)
		return ns
	}
	for _, kind := range downscalerKinds {
		name := kind.Kind.Kind
		if !in.handlesSome(kind) || len(ns.downtimeFor(at, kind, ns.downtime).windows) == 0 {
			continue
		}
		if !in.handlesAll(kind) {
			ns.warn(at, "--downscaler-kinds covers a %s by its annotations, which no selector can; so each in the input gets a Schedule, and no other is covered", name)
			continue
		}
		set, ok := ns.sleepSettings(at, kind, ns.downtime, nil)
		if !ok {
			ns.warn(at, "the count while asleep depends on each %s's own, so each in the input gets a Schedule, and no other is covered", name)
			continue
		}
		sb := newSchedule(doc, targetOf(kind.Kind, ""))
		sb.Target.Selector = &metav1.LabelSelector{}
		sb.name, sb.namespace = "downscaler-"+kind.Resource, doc.Name
		sb.addDowntime(at, ns.downtime, set, selectorPriority+kind.priority)
		ns.selectors[name] = sb
	}
	if len(ns.selectors) > 0 && len(defaults) > 0 {
		ns.addStep(finish, "The downscaler's defaults became a Schedule in each namespace of the input; for future namespaces, make one a ClusterSchedule.")
	}
	ns.addDownscalerSteps(doc, object)
	if in.imported(doc) {
		ns.conversion, ns.done = &conversion{input: in}, true
	}
	return ns
}

func (ns *downscaledNamespace) finish() *conversion {
	for _, kind := range slices.Sorted(maps.Keys(ns.selectors)) {
		if !ns.done {
			ns.addSchedule(ns.selectors[kind])
		}
	}
	return ns.conversion
}
