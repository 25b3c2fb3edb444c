//go:build unix

package chaos

import (
	"encoding/json"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/test/framework/build"
)

// values are an object's fields as text, in the order of its kind; "" is absent.
type values [3]string

func (v values) String() string { return strings.TrimRight(strings.Join(v[:], "/"), "/") + "." }

// demand is what the sources ask of a target: nothing, sleep, or a number.
type demand int

const (
	free   demand = -1
	asleep demand = 0
	// firstDemand is above every number that a user declares, so that a value shows who chose it.
	firstDemand demand = 1001
)

func (d demand) String() string { return strconv.Itoa(int(d)) }

// field is where a value is in an object, and its name in a record.
type field struct {
	recorded string
	path     []string
}

func inSpec(name string) field { return field{name, []string{"spec", name}} }

// kind is the model of one kind of object.
type kind struct {
	schema.GroupVersionKind
	fields   []field
	manifest func(name string) build.Builder
	// original gives the nth values that a user declares, for n below 500.
	original func(n int) values
	// set asks for a demand, and held is the result.
	set  func(d demand) []build.Setting
	held func(d demand, original values) values

	scalable, autoscaler, clusterScoped bool
}

func (s *kind) answer(d demand, original values) values {
	if d == free {
		return original
	}
	return s.held(d, original)
}

func setReplicas(d demand) []build.Setting { return []build.Setting{build.Replicas(int(d))} }

var (
	deployment  = workload(func(name string) build.Builder { return build.Deployment(name) })
	statefulSet = workload(func(name string) build.Builder { return build.StatefulSet(name) })
)

func workload(manifest func(name string) build.Builder) *kind {
	return &kind{
		GroupVersionKind: manifest("").Manifest().GroupVersionKind(),
		fields:           []field{inSpec("replicas")},
		manifest:         manifest,
		original:         func(n int) values { return values{strconv.Itoa(n)} },
		set:              setReplicas,
		held:             func(d demand, _ values) values { return values{d.String()} },
		scalable:         true,
	}
}

var hpa = &kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"},
	fields:           []field{inSpec("minReplicas"), inSpec("maxReplicas")},
	manifest:         func(name string) build.Builder { return build.HPA(name) },
	original:         func(n int) values { return values{strconv.Itoa(n), strconv.Itoa(n + 500)} },
	set:              setReplicas,
	held: func(d demand, original values) values {
		if d == asleep {
			return original
		}
		return values{d.String(), d.String()}
	},
	autoscaler: true,
}

var pause = field{"autoscaling.keda.sh/paused-replicas", []string{"metadata", "annotations", "autoscaling.keda.sh/paused-replicas"}}

var scaledObject = &kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"},
	fields:           []field{inSpec("minReplicaCount"), inSpec("maxReplicaCount"), pause},
	manifest:         func(name string) build.Builder { return build.ScaledObject(name) },
	original: func(n int) values {
		return []values{{}, {"", strconv.Itoa(n + 500)}, {strconv.Itoa(n%99 + 1)}}[n%3]
	},
	set: setReplicas,
	held: func(d demand, original values) values {
		if d == asleep {
			return values{original[0], original[1], "0"}
		}
		return values{d.String(), d.String()}
	},
	autoscaler: true,
}

// cronJob has only two values, so its user always declares the one, and its sources always ask for the other.
func cronJob(suspended bool) *kind {
	return &kind{
		GroupVersionKind: schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "CronJob"},
		fields:           []field{inSpec("suspend")},
		manifest:         func(name string) build.Builder { return build.CronJob(name).StartingDeadline(60) },
		original:         func(int) values { return values{strconv.FormatBool(suspended)} },
		set:              func(demand) []build.Setting { return []build.Setting{build.SuspendJobs(!suspended)} },
		held:             func(demand, values) values { return values{strconv.FormatBool(!suspended)} },
	}
}

// budgets are written ahead of time, so the model says only that a pool's own are never lost.
var budgets = field{"budgets", []string{"spec", "disruption", "budgets"}}

const ownBudgets = `[{"nodes":"20%"},{"duration":"10m","nodes":"1","schedule":"@daily"}]`

var nodePool = &kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "karpenter.sh", Version: "v1", Kind: "NodePool"},
	fields:           []field{{"limits.cpu", []string{"spec", "limits", "cpu"}}, {"limits.memory", []string{"spec", "limits", "memory"}}},
	manifest: func(name string) build.Builder {
		return build.NodePool(name).Field("spec.template.spec.expireAfter", "Never").Field("spec.disruption.budgets", json.RawMessage(ownBudgets))
	},
	original: func(n int) values { return values{strconv.Itoa(n)} },
	set: func(d demand) []build.Setting {
		return []build.Setting{build.Limit("cpu", d.String()), build.Limit("memory", d.String()), build.Disruption("0")}
	},
	held:          func(d demand, _ values) values { return values{d.String(), d.String()} },
	clusterScoped: true,
}
