package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/internal/engine/object"
)

// downscaledField is where py-kube-downscaler or GoKubeDownscaler puts a kind to sleep. Of several paths, it is the one that is set.
type downscaledField struct {
	paths []string
	read  func(downscaled) *object.DownscalerState
}

func writes(read func(downscaled) *object.DownscalerState, paths ...string) downscaledField {
	return downscaledField{paths, read}
}

// downscaledFields are by kind and group. DaemonSet is missing, since each tool has its own key in the nodeSelector.
var downscaledFields = map[string]downscaledField{
	"Deployment.apps":                         writes(savedCount, "spec.replicas"),
	"StatefulSet.apps":                        writes(savedCount, "spec.replicas"),
	"Rollout.argoproj.io":                     writes(savedCount, "spec.replicas"),
	"Stack.zalando.org":                       writes(savedCount, "spec.replicas"),
	"Prometheus.monitoring.coreos.com":        writes(savedCount, "spec.replicas"),
	"KafkaBridge.kafka.strimzi.io":            writes(savedCount, "spec.replicas"),
	"KafkaConnect.kafka.strimzi.io":           writes(savedCount, "spec.replicas"),
	"KafkaMirrorMaker2.kafka.strimzi.io":      writes(savedCount, "spec.replicas"),
	"postgresql.acid.zalan.do":                writes(savedCount, "spec.numberOfInstances"),
	"HorizontalPodAutoscaler.autoscaling":     writes(savedCount, "spec.minReplicas"),
	"AutoscalingRunnerSet.actions.github.com": writes(savedCount, "spec.minRunners"),
	"ScaledObject.keda.sh":                    writes(savedPause, "metadata.annotations["+KEDAPausedReplicas+"]"),
	"CronJob.batch":                           writes(savedSuspend, "spec.suspend"),
	"Job.batch":                               writes(savedSuspend, "spec.suspend"),
	"PodDisruptionBudget.policy":              writes(savedBudget, "spec.minAvailable", "spec.maxUnavailable"),
	"Service":                                 writes(savedText("ClusterIP"), "spec.type"),
	"Ingress.networking.k8s.io":               writes(savedText("kube-downscaler-ingress-class"), "spec.ingressClassName"),
	"Gateway.gateway.networking.k8s.io":       writes(savedText("kube-downscaler-gateway-class"), "spec.gatewayClassName"),
}

// downscaled is a field that a downscaler has written. Its values are text, without JSON's quotes.
type downscaled struct {
	*object.Object
	live, saved string
	// downtime is the count while asleep, if the object itself gives one.
	downtime string
}

// readDownscaler notes the original that a downscaler left on an object. Controllers copy annotations to what they own,
// and a TargetKind may write other fields, so it counts only for a field that a downscaler writes.
func readDownscaler(o *object.Object, raw object.Raw) {
	annotation := func(name string) string { return strings.TrimSpace(raw.GetAnnotations()["downscaler/"+name]) }
	saved := annotation("original-replicas")
	if saved == "" {
		return
	}
	written := downscaledFields[o.Kind.GroupKind().String()]
	field, ok := lo.Find(o.Fields, func(f object.Field) bool {
		return f.Value != "" && slices.Contains(written.paths, o.Kind.Path(f.Name).String())
	})
	if !ok {
		return
	}
	downtime := cmp.Or(annotation("downtime-replicas"), annotation("downscale-replicas"))
	if o.Downscaler = written.read(downscaled{o, strings.Trim(field.Value, `"`), saved, downtime}); o.Downscaler != nil {
		o.Downscaler.Field = field.Name
	}
}

// loadBalancerDefaults are the fields that the API server drops with a load balancer, and fills in again with the next.
var loadBalancerDefaults = map[string]string{"spec.allocateLoadBalancerNodePorts": "true", "spec.externalTrafficPolicy": `"Cluster"`}

// DroppedByDownscaler returns the original of a field that went with a downscaler's sleep and that it did not save, or "".
func DroppedByDownscaler(o *object.Object, name string) string {
	if o.Downscaler == nil || o.Downscaler.Original != `"LoadBalancer"` {
		return ""
	}
	return loadBalancerDefaults[name]
}

func parseCount(text string) (int32, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int32(n), err == nil
}

// downtimeCount is the count at which a downscaler puts the object to sleep, as far as the object says.
func (d downscaled) downtimeCount(original int32) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(d.downtime)), int(original), true) // 0 is the default too
	return int32(n)
}

func savedCount(d downscaled) *object.DownscalerState {
	live, _ := parseCount(d.live)
	saved, ok := parseCount(d.saved)
	if !ok || saved <= live {
		return nil
	}
	lowest := lo.Ternary[int32](d.Kind.OffAtZero, 1, 0)
	return &object.DownscalerState{Original: strconv.Itoa(int(saved)), Count: live, Asleep: live == max(lowest, d.downtimeCount(saved))}
}

// savedPause reads -1 as not paused.
func savedPause(d downscaled) *object.DownscalerState {
	live, _ := parseCount(d.live)
	saved, ok := parseCount(d.saved)
	if !ok {
		return nil
	}
	original := lo.Ternary(saved < 0, "", strconv.Quote(strconv.Itoa(int(saved))))
	return &object.DownscalerState{Original: original, Count: live, Asleep: live == d.downtimeCount(saved)}
}

// savedSuspend reads "not suspended", which GoKubeDownscaler spells false and py-kube-downscaler 1.
func savedSuspend(d downscaled) *object.DownscalerState {
	if saved, _ := parseCount(d.saved); d.live != "true" || saved <= 0 && d.saved != "false" {
		return nil
	}
	return &object.DownscalerState{Original: "false", Asleep: true}
}

// savedBudget reads a number or a percentage. A count from the Namespace or a flag leaves no trace in a budget's rules,
// so without a count of its own, a budget is asleep if it was lowered or allows every eviction.
func savedBudget(d downscaled) *object.DownscalerState {
	live, _ := parseCount(strings.TrimSuffix(d.live, "%"))
	saved, ok := parseCount(strings.TrimSuffix(d.saved, "%"))
	lowered := live < saved || d.Kind.Values(d.Fields).Max == 0
	if asleep := d.live == d.downtime || d.downtime == "" && lowered; !ok || saved < 0 || !asleep {
		return nil
	}
	original := strconv.Itoa(int(saved))
	if strings.HasSuffix(d.saved, "%") {
		original = strconv.Quote(original + "%")
	}
	return &object.DownscalerState{Original: original, Asleep: true}
}

// savedText is for a field that has one value while asleep.
func savedText(asleep string) func(downscaled) *object.DownscalerState {
	return func(d downscaled) *object.DownscalerState {
		if _, isCount := parseCount(d.saved); d.live != asleep || isCount { // a count was copied from a workload
			return nil
		}
		return &object.DownscalerState{Original: strconv.Quote(d.saved), Asleep: true}
	}
}
